//! A whole tree as git records it, with an id for each file, worked out without writing to the repository.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use git2::{Commit, Index, IndexEntry, IndexEntryExtendedFlag, IndexTime, ObjectType, Oid, Repository, Tree};

use super::formats;
use crate::model::{Mode, text};
use crate::support::error::{Context, Error, Result};

const FOLDER_MODE: u32 = 0o40_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blob {
    pub mode: Mode,
    pub id: Oid,
}

/// Each file by its key, which is its path from the top of the repository. The map's order is also git's.
pub type State = BTreeMap<Vec<u8>, Blob>;

pub fn of_index(index: &Index) -> State {
    index.iter().map(keyed).collect()
}

fn keyed(entry: IndexEntry) -> (Vec<u8>, Blob) {
    (entry.path, Blob { mode: Mode::from_git(entry.mode), id: entry.id })
}

/// An index in memory that holds these files.
pub fn to_index<'a>(files: impl IntoIterator<Item = (&'a Vec<u8>, &'a Blob)>) -> Result<Index> {
    let mut index = Index::new()?;
    for (key, blob) in files {
        index.add(&IndexEntry {
            ctime: IndexTime::new(0, 0),
            mtime: IndexTime::new(0, 0),
            dev: 0,
            ino: 0,
            mode: blob.mode.git(),
            uid: 0,
            gid: 0,
            file_size: 0,
            id: blob.id,
            flags: 0,
            flags_extended: 0,
            path: key.clone(),
        })?;
    }
    Ok(index)
}

/// Where there is no commit, as before the first one, there are no files.
pub fn of_commit(repository: &Repository, commit: Option<&Commit>) -> Result<State> {
    let mut state = State::new();
    if let Some(commit) = commit {
        list(repository, &commit.tree()?, b"", &mut state)?;
    }
    Ok(state)
}

fn list(repository: &Repository, tree: &Tree, folder: &[u8], state: &mut State) -> Result<()> {
    for entry in tree {
        let key = [folder, entry.name_bytes()].concat();
        if entry.kind() == Some(ObjectType::Tree) {
            list(repository, &repository.find_tree(entry.id())?, &[&key[..], b"/"].concat(), state)?;
        } else {
            state.insert(key, Blob { mode: Mode::from_git(entry.filemode() as u32), id: entry.id() });
        }
    }
    Ok(())
}

/// The index that a commit hook is to judge, if git names one. `git commit -a` and `git commit PATH` make
/// the commit from a temporary index, and a relative name for it starts at the top of the repository.
pub fn index_named_by_git(top: &Path) -> Option<PathBuf> {
    std::env::var_os("GIT_INDEX_FILE").filter(|name| !name.is_empty()).map(|name| top.join(name))
}

/// The files that `git commit` would record.
pub fn staged(repository: &Repository, top: &Path) -> Result<State> {
    let index = match index_named_by_git(top) {
        // libgit2 would take a missing file for an empty index, in which every file is deleted.
        Some(path) if path != repository.path().join("index") => {
            path.metadata().on("read GIT_INDEX_FILE,", &path)?;
            Index::open(&path)
        }
        _ => repository.index(),
    };
    let index = index.map_err(|error| formats::unreadable_index(error, repository))?;
    if index.has_conflicts() {
        return Err(Error::new(format!("the index has conflicts in {}", text::some_of(conflicts(&index)?)))
            .cure("Resolve them, and stage the result with git add."));
    }
    // `git add --intent-to-add` makes an entry that no commit gets.
    let is_staged = |entry: &IndexEntry| {
        !IndexEntryExtendedFlag::from_bits_truncate(entry.flags_extended).is_intent_to_add()
    };
    Ok(index.iter().filter(is_staged).map(keyed).collect())
}

/// The paths that are in conflict.
pub fn conflicts(index: &Index) -> Result<BTreeSet<String>> {
    let mut paths = BTreeSet::new();
    for conflict in index.conflicts()? {
        let conflict = conflict?;
        let entries = [conflict.ancestor, conflict.our, conflict.their].into_iter().flatten();
        paths.extend(entries.map(|entry| entry.path.to_str_lossy().into_owned()));
    }
    Ok(paths)
}

/// The keys at which two states differ, in order.
pub fn differences(one: &State, other: &State) -> BTreeSet<Vec<u8>> {
    one.keys().chain(other.keys()).filter(|key| one.get(*key) != other.get(*key)).cloned().collect()
}

/// A key as a path that is safe to write. A tree can hold paths that git itself would refuse to check out.
pub fn checked_path(key: &[u8]) -> Result<&str> {
    let path = key.to_str().map_err(|_| Error::new(format!("the name {} is not UTF-8", key.as_bstr())))?;
    if path.split('/').any(|part| matches!(part, "" | "." | "..") || part.eq_ignore_ascii_case(".git")) {
        return Err(Error::new(format!("a commit has a path outside the project or into .git: {path}")));
    }
    Ok(path)
}

/// The id that git gives, or would give, to a tree of these files.
pub fn tree_id(state: &State) -> Result<String> {
    let files = Vec::from_iter(state.iter().map(|(key, blob)| (&key[..], *blob)));
    Ok(hash_folder(&files, 0)?.to_string())
}

/// `files` all lie in one folder, whose path takes up the first `skip` bytes of their keys.
fn hash_folder(files: &[(&[u8], Blob)], skip: usize) -> Result<Oid> {
    let first_part = |key| <[u8]>::split_inclusive(key, |&byte| byte == b'/').next().unwrap_or_default();
    let mut object = Vec::new();
    for group in files.chunk_by(|(key, _), (next, _)| first_part(&key[skip..]) == first_part(&next[skip..])) {
        let (key, blob) = group[0];
        let part = first_part(&key[skip..]);
        let (name, mode, id) = match part.strip_suffix(b"/") {
            Some(name) => (name, FOLDER_MODE, hash_folder(group, skip + part.len())?),
            None => (part, blob.mode.git(), blob.id),
        };
        object.extend([format!("{mode:o} ").as_bytes(), name, b"\0", id.as_bytes()].concat());
    }
    Ok(Oid::hash_object(ObjectType::Tree, &object)?)
}
