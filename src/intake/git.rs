//! Reads a change from git: a commit against the working tree.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;

use git2::{Commit, ErrorCode, Oid, Repository, Tree};

use super::line_ends;
use crate::intake::checkout::Checkout;
use crate::intake::state::{Blob, State};
use crate::model::{Change, FileChange, Mode, Version, text};
use crate::support::error::{Context, Error, Result};
use crate::support::limits;

const DEEPEN: &str =
    "Fetch it: git fetch --unshallow. In GitHub Actions, give the checkout `fetch-depth: 0`.";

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
        } else if name.contains(['~', '^']) || name.len() >= 7 && name.chars().all(|c| c.is_ascii_hexdigit()) {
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

/// `None` for the first commit of all, but not for the first of a shallow clone.
pub fn parent<'a>(commit: &Commit<'a>) -> Result<Option<Commit<'a>>> {
    let parent = commit.parents().next();
    if parent.is_none() && commit.header_field_bytes("parent").is_ok() {
        return Err(
            Error::new(format!("this shallow clone lacks the parent of {}", commit.id())).cure(DEEPEN)
        );
    }
    Ok(parent)
}

pub fn merge_base<'a>(repository: &'a Repository, other: &Commit, name: &str) -> Result<Commit<'a>> {
    let head = head(repository)?.ok_or_else(|| Error::new("HEAD has no commit to compare with --base"))?;
    match repository.merge_base(other.id(), head.id()) {
        Ok(id) => Ok(repository.find_commit(id)?),
        Err(_) if repository.is_shallow() => {
            Err(Error::new(format!("this shallow clone lacks the merge base of {name} and HEAD"))
                .cure(DEEPEN))
        }
        Err(_) => Err(Error::new(format!("{name} and HEAD have no history in common"))),
    }
}

pub fn file_at(repository: &Repository, commit: &Commit, path: &str) -> Result<Option<Version>> {
    let Ok(entry) = commit.tree()?.get_path(Path::new(path)) else { return Ok(None) };
    check_size(path, size_of(repository, entry.id(), path)?, 0)?;
    let contents = repository.find_blob(entry.id())?.content().to_vec();
    Ok(Some(Version { path: path.to_owned(), mode: Mode::from_git(entry.filemode() as u32), contents }))
}

fn size_of(repository: &Repository, id: Oid, path: &str) -> Result<u64> {
    match repository.odb()?.read_header(id) {
        Ok((size, _)) => Ok(size as u64),
        Err(error) if error.code() == ErrorCode::NotFound => Err(Error::new(format!(
            "this partial clone lacks the base's version of {path}"
        ))
        .cure(format!("Fetch it: git cat-file -s {id}, or all at once: git fetch --refetch --no-filter"))),
        Err(error) => Err(error.into()),
    }
}

fn list(repository: &Repository, tree: &Tree, folder: &[u8], state: &mut State) -> Result<()> {
    for entry in tree {
        let path = [folder, entry.name_bytes()].concat();
        if entry.kind() == Some(git2::ObjectType::Tree) {
            list(repository, &repository.find_tree(entry.id())?, &[&path[..], b"/"].concat(), state)?;
        } else {
            state.insert(path, Blob { mode: Mode::from_git(entry.filemode() as u32), id: entry.id() });
        }
    }
    Ok(())
}

/// Makes the listing show a commit's files, unpacked in `scratch`, beside those that git ignores.
pub fn turn_back(
    checkout: &mut Checkout,
    repository: &Repository,
    commit: &Commit,
    scratch: &Path,
) -> Result<()> {
    let (mut state, folder) = (State::new(), scratch.join("commit"));
    list(repository, &commit.tree()?, b"", &mut state)?;
    let mut unpacked = Vec::new();
    for (key, blob) in state
        .iter()
        .filter(|(key, blob)| checkout.state.get(*key) != Some(blob) && blob.mode != Mode::Submodule)
    {
        let path = checked_path(key)?;
        let contents = repository.find_blob(blob.id)?.content().to_vec();
        super::files::write(
            &Version { path: path.clone(), mode: blob.mode, contents },
            &folder,
            Path::new(&path),
        )?;
        unpacked.push(path.into());
    }
    checkout.replace(state, folder, unpacked)
}

/// A tree can hold what git itself would refuse to check out.
fn checked_path(key: &[u8]) -> Result<String> {
    let path = String::from_utf8(key.to_vec())
        .map_err(|_| Error::new(format!("the name {} is not UTF-8", String::from_utf8_lossy(key))))?;
    if path.split('/').any(|part| matches!(part, "" | "." | "..") || part.eq_ignore_ascii_case(".git")) {
        return Err(Error::new(format!("a commit has a path outside the project or into .git: {path}")));
    }
    Ok(path)
}

/// What the working tree, untracked files included, changes against a commit.
pub fn read(checkout: &Checkout, repository: &Repository, base: Option<&Commit>) -> Result<Change> {
    let mut old = State::new();
    if let Some(base) = base {
        list(repository, &base.tree()?, b"", &mut old)?;
    }
    let paths = old.keys().chain(checkout.state.keys());
    let paths: BTreeSet<&Vec<u8>> =
        paths.filter(|path| old.get(*path) != checkout.state.get(*path)).collect();
    let (mut change, mut outside, mut total) = (Change::default(), Vec::new(), 0);
    for key in paths {
        if !key.starts_with(checkout.prefix.as_bytes()) {
            outside.push(String::from_utf8_lossy(key));
            continue;
        }
        let from_top = checked_path(key)?;
        let path = &from_top[checkout.prefix.len()..];
        let mut version = |blob: &Blob, is_old: bool| -> Result<Version> {
            let on_disk = checkout.on_disk(Path::new(&from_top));
            let size = match blob.mode {
                Mode::Submodule => 0,
                _ if is_old => size_of(repository, blob.id, path)?,
                _ => on_disk.symlink_metadata().on("read", &on_disk)?.len(),
            };
            total += size;
            check_size(path, size, total)?;
            let contents = match blob.mode {
                Mode::Submodule => blob.id.to_string().into_bytes(),
                _ if is_old => repository.find_blob(blob.id)?.content().to_vec(),
                Mode::Link => fs::read_link(&on_disk).on("read", &on_disk)?.into_os_string().into_vec(),
                _ => fs::read(&on_disk).on("read", &on_disk)?,
            };
            Ok(Version { path: path.to_owned(), mode: blob.mode, contents })
        };
        let mut old = old.get(key).map(|blob| version(blob, true)).transpose()?;
        let new = checkout.state.get(key).map(|blob| version(blob, false)).transpose()?;
        if let Some((old, new)) = old.as_mut().zip(new.as_ref()).filter(|(old, _)| old.mode.is_regular()) {
            old.contents =
                line_ends::like_on_disk(repository, key, std::mem::take(&mut old.contents), &new.contents)?;
        }
        change.files.push(FileChange { old, new });
    }
    if !outside.is_empty() {
        change
            .notes
            .push(format!("Changes outside this project were not judged: {}.", text::some_of(outside)));
    }
    Ok(change)
}

fn check_size(path: &str, size: u64, total: u64) -> Result<()> {
    let cause = if size > limits::FILE_BYTES {
        format!("{path} is over the limit of {} for a changed file", limits::in_mib(limits::FILE_BYTES))
    } else if total > limits::CHANGE_BYTES {
        format!("the changed files are over the limit of {}", limits::in_mib(limits::CHANGE_BYTES))
    } else {
        return Ok(());
    };
    Err(Error::new(cause).cure("Have git ignore what is no part of the change."))
}
