//! Finds the repository and its commits, and says how to fetch those that it lacks.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use git2::{Commit, ErrorCode, Oid, Repository};

use super::formats;
use crate::support::error::{Context, Error, Result};

const DEEPEN: &str =
    "Fetch it: git fetch --unshallow. In GitHub Actions, give the checkout `fetch-depth: 0`.";

/// The repository that the folder belongs to. One that ignores the folder is not its repository.
pub fn discover(project: &Path) -> Result<Option<Repository>> {
    let repository = match Repository::discover(project) {
        Ok(repository) => repository,
        Err(error) if error.code() == ErrorCode::NotFound => return Ok(None),
        Err(error) if error.code() == ErrorCode::Owner => {
            return Err(
                Error::from(error).cure("If you trust it: git config --global --add safe.directory PATH")
            );
        }
        Err(error) => return Err(formats::unreadable_repository(error, project)),
    };
    let top = repository.workdir().and_then(|top| top.canonicalize().ok());
    let Some(inside) = top.and_then(|top| Some(project.strip_prefix(top).ok()?.to_owned())) else {
        return Err(Error::new("this git repository has no working tree").cure("Run verdiff in a checkout."));
    };
    let is_ignored = !inside.as_os_str().is_empty() && repository.is_path_ignored(&inside)?;
    Ok((!is_ignored).then_some(repository))
}

/// `None` in a repository with no commits yet.
pub fn head(repository: &Repository) -> Result<Option<Commit<'_>>> {
    match repository.head() {
        Ok(head) => Ok(Some(head.peel_to_commit()?)),
        Err(error) if error.code() == ErrorCode::UnbornBranch => Ok(None),
        Err(error) => Err(error.into()),
    }
}

pub fn resolve<'a>(repository: &'a Repository, name: &str) -> Result<Commit<'a>> {
    repository.revparse_single(name).and_then(|object| object.peel_to_commit()).map_err(|_| {
        let branch = name.trim_start_matches("origin/");
        let cure = if repository.revparse_single(&format!("origin/{name}")).is_ok() {
            format!("Did you mean origin/{name}?")
        } else if name.contains(['~', '^']) || name.len() >= 7 && name.chars().all(|digit| digit.is_ascii_hexdigit()) {
            if repository.is_shallow() { DEEPEN } else { "Check the name, or run: git fetch" }.to_owned()
        } else {
            let deepen = if repository.is_shallow() { " --unshallow" } else { "" };
            format!(
                "Check the name, or fetch it: git fetch{deepen} origin {branch}:refs/remotes/origin/{branch}, \
                 then use origin/{branch}."
            )
        };
        Error::new(format!("git knows no commit `{name}` here")).cure(cure)
    })
}

/// The first parent. A repository's first commit has none; the oldest commit of a shallow clone is an error.
pub fn parent<'a>(commit: &Commit<'a>) -> Result<Option<Commit<'a>>> {
    let parent = commit.parents().next();
    if parent.is_none() && commit.header_field_bytes("parent").is_ok() {
        return Err(
            Error::new(format!("this shallow clone lacks the parent of {}", commit.id())).cure(DEEPEN)
        );
    }
    Ok(parent)
}

/// The commits that a merge in progress is about to bring in.
pub fn merge_heads(repository: &Repository) -> Result<Vec<Oid>> {
    let path = repository.path().join("MERGE_HEAD");
    match fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        text => text.on("read", &path)?.lines().map(|line| Ok(Oid::from_str(line)?)).collect(),
    }
}

/// The commits at which the user's work left `other`, the best first. There is at least one. A merge that
/// is not yet committed counts as made, since its files are already in the working tree.
pub fn merge_bases<'a>(repository: &'a Repository, other: &Commit, name: &str) -> Result<Vec<Commit<'a>>> {
    let head = head(repository)?.ok_or_else(|| Error::new("HEAD has no commit to compare with --base"))?;
    let commits = [vec![other.id(), head.id()], merge_heads(repository)?].concat();
    match repository.merge_bases_many(&commits) {
        Ok(ids) if !ids.is_empty() => ids.iter().map(|id| Ok(repository.find_commit(*id)?)).collect(),
        _ if repository.is_shallow() => {
            Err(Error::new(format!("this shallow clone lacks the merge base of {name} and HEAD"))
                .cure(DEEPEN))
        }
        _ => Err(Error::new(format!("{name} and HEAD have no history in common"))),
    }
}
