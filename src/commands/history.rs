//! Reads the commits of a range, for `replay` and `audit`.

use std::path::{Path, PathBuf};

use git2::{Commit, DiffOptions, Repository, Sort};

use crate::intake::git;
use crate::model::{paths, text};
use crate::support::error::{Context, Error, Result};

/// The commits of `A..B`, oldest first. A merge stands for the branch that it brought in.
pub fn commits<'a>(repository: &'a Repository, range: &str) -> Result<Vec<Commit<'a>>> {
    let Some((from, to)) =
        range.split_once("..").filter(|(from, to)| !from.is_empty() && !to.starts_with('.'))
    else {
        return Err(Error::new(format!("`{range}` is no range of commits"))
            .cure("Write it as A..B, such as HEAD~20..HEAD."));
    };
    let mut walk = repository.revwalk()?;
    walk.set_sorting(Sort::TOPOLOGICAL | Sort::REVERSE)?;
    walk.simplify_first_parent()?;
    walk.push(git::resolve(repository, if to.is_empty() { "HEAD" } else { to })?.id())?;
    walk.hide(git::resolve(repository, from)?.id())?;
    let commits: Vec<Commit> = walk.map(|id| Ok(repository.find_commit(id?)?)).collect::<Result<_>>()?;
    if commits.is_empty() {
        return Err(Error::new(format!("{range} holds no commits")));
    }
    Ok(commits)
}

/// Those of the commits that change one of the paths, which start at `folder`.
pub fn that_change<'a>(
    repository: &Repository,
    commits: Vec<Commit<'a>>,
    folder: &Path,
    paths: &[PathBuf],
) -> Result<Vec<Commit<'a>>> {
    let top = repository.workdir().unwrap_or(repository.path());
    let (top, folder) = (top.canonicalize().on("open", top)?, folder.canonicalize().on("open", folder)?);
    let mut options = DiffOptions::new();
    for path in paths {
        let whole = folder.join(path);
        let inside = whole.strip_prefix(&top).on("find in the repository", path)?;
        let pattern = paths::resolve("", &inside.to_string_lossy());
        options.pathspec(if pattern.is_empty() { "*" } else { &pattern });
    }
    let mut changing = Vec::new();
    for commit in commits {
        let before = commit.parents().next().map(|parent| parent.tree()).transpose()?;
        let diff =
            repository.diff_tree_to_tree(before.as_ref(), Some(&commit.tree()?), Some(&mut options))?;
        if diff.deltas().len() > 0 {
            changing.push(commit);
        }
    }
    if changing.is_empty() {
        let named = text::some_of(paths.iter().map(|path| path.display()));
        return Err(Error::new(format!("no commit of the range changes {named}")));
    }
    Ok(changing)
}

/// The first paragraph of a commit's message, on one line.
pub fn summary(commit: &Commit) -> String {
    String::from_utf8_lossy(commit.summary_bytes().unwrap_or_default()).into_owned()
}
