//! Reads the commits of a range, for `replay` and `audit`.

use git2::{Commit, Repository, Sort};

use crate::intake::git;
use crate::support::error::{Error, Result};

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

/// The first paragraph of a commit's message, on one line.
pub fn summary(commit: &Commit) -> String {
    String::from_utf8_lossy(commit.summary_bytes().unwrap_or_default()).into_owned()
}
