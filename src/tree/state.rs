//! The working tree as git would record it, worked out without writing to the repository.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::os::unix::ffi::OsStrExt;

use bstr::ByteSlice;
use git2::{Delta, DiffOptions, IndexEntryExtendedFlag, ObjectType, Oid, Repository};

use super::checkout::{Checkout, Entry, Kind};
use crate::change::{Change, Mode, Side};
use crate::error::{Context, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blob {
    pub mode: Mode,
    pub id: Oid,
}

/// By path from the top. The map's order is also git's.
pub type State = BTreeMap<Vec<u8>, Blob>;

pub fn of_index(repository: &Repository) -> Result<State> {
    let index = repository.index()?;
    Ok(index
        .iter()
        .map(|entry| (entry.path, Blob { mode: Mode::from_git(entry.mode), id: entry.id }))
        .collect())
}

/// Brings the index's state up to date with the files on disk.
pub fn refresh(checkout: &mut Checkout, repository: Option<&Repository>) -> Result<()> {
    let files = checkout.entries.iter().filter(|entry| entry.kind != Kind::Folder);
    let Some(repository) = repository else {
        for entry in files.filter(|entry| !entry.is_left_by_runs()) {
            let blob = hash(&checkout.top, entry, false)?;
            checkout.state.insert(entry.key().to_vec(), blob);
        }
        return Ok(());
    };
    let files: HashMap<&[u8], &Entry> = files.map(|entry| (entry.key(), entry)).collect();
    let (config, index) = (repository.config()?, repository.index()?);
    let converts = config.get_string("core.autocrlf").is_ok_and(|value| matches!(&*value, "true" | "input"));
    let mut options = DiffOptions::new();
    options.include_untracked(true).recurse_untracked_dirs(true).include_typechange(true);
    for delta in repository.diff_index_to_workdir(Some(&index), Some(&mut options))?.deltas() {
        let file = delta.new_file();
        let (Some(key), Some(path)) = (file.path_bytes(), file.path()) else { continue };
        let flags = index.get_path(path, 0).map_or(0, |entry| entry.flags_extended);
        let is_untracked = delta.status() == Delta::Untracked;
        if IndexEntryExtendedFlag::from_bits_truncate(flags).is_skip_worktree() {
            continue;
        } else if Mode::from_git(file.mode().into()) == Mode::Submodule {
            // Uncommitted work inside a submodule has no id, and must still show as a change.
            let id = if file.id() == delta.old_file().id() { Oid::ZERO_SHA1 } else { file.id() };
            checkout.state.insert(key.to_vec(), Blob { mode: Mode::Submodule, id });
        } else if let Some(entry) = files.get(key).filter(|entry| !(is_untracked && is_by_product(entry))) {
            let mut blob = hash(&checkout.top, entry, converts)?;
            if blob.mode.is_regular() && delta.status() == Delta::Modified {
                blob.mode = Mode::from_git(file.mode().into());
            }
            checkout.state.insert(key.to_vec(), blob);
        } else {
            checkout.state.remove(key);
        }
    }
    Ok(())
}

fn is_by_product(entry: &Entry) -> bool {
    entry.is_left_by_runs() || entry.key().contains_str(".egg-info/")
}

fn hash(top: &std::path::Path, entry: &Entry, converts_line_ends: bool) -> Result<Blob> {
    let path = top.join(&entry.path);
    if entry.kind == Kind::Link {
        let target = fs::read_link(&path).on("read", &path)?;
        return Ok(Blob {
            mode: Mode::Link,
            id: Oid::hash_object(ObjectType::Blob, target.as_os_str().as_bytes())?,
        });
    }
    let mode = Mode::from_git(entry.permissions);
    if converts_line_ends && entry.size <= crate::limits::FILE_BYTES {
        let contents = fs::read(&path).on("read", &path)?;
        if !contents.contains(&0) {
            return Ok(Blob {
                mode,
                id: Oid::hash_object(ObjectType::Blob, &contents.replace("\r\n", "\n"))?,
            });
        }
    }
    Ok(Blob { mode, id: Oid::hash_file(ObjectType::Blob, &path).on("read", &path)? })
}

/// The id that git gives, or would give, to the repository's tree on one side of a change.
pub fn tree_id(checkout: &Checkout, change: &Change, on_disk: Side, side: Side) -> Result<Oid> {
    let mut blobs: BTreeMap<&[u8], Blob> =
        checkout.state.iter().map(|(path, blob)| (&path[..], *blob)).collect();
    let named = |side| {
        let versions = change.files.iter().filter_map(move |file| file.on(side));
        versions.map(|version| (format!("{}{}", checkout.prefix, version.path), version)).collect::<Vec<_>>()
    };
    let (gone, come) = if side == on_disk { Default::default() } else { (named(on_disk), named(side)) };
    for (path, _) in &gone {
        blobs.remove(path.as_bytes());
    }
    for (path, version) in &come {
        let id = match version.mode {
            Mode::Submodule => {
                Oid::from_str(version.contents.to_str_lossy().trim()).unwrap_or(Oid::ZERO_SHA1)
            }
            _ => Oid::hash_object(ObjectType::Blob, &version.contents)?,
        };
        blobs.insert(path.as_bytes(), Blob { mode: version.mode, id });
    }
    hash_folder(&Vec::from_iter(blobs), 0)
}

/// `files` all lie in one folder, whose path takes up their first `skip` bytes.
fn hash_folder(files: &[(&[u8], Blob)], skip: usize) -> Result<Oid> {
    let first_part = |path| <[u8]>::split_inclusive(path, |&byte| byte == b'/').next().unwrap_or_default();
    let mut object = Vec::new();
    for group in files.chunk_by(|a, b| first_part(&a.0[skip..]) == first_part(&b.0[skip..])) {
        let (path, blob) = group[0];
        let part = first_part(&path[skip..]);
        let (name, mode, id) = match part.strip_suffix(b"/") {
            Some(name) => (name, 0o40_000, hash_folder(group, skip + part.len())?),
            None => (part, blob.mode.git(), blob.id),
        };
        object.extend([format!("{mode:o} ").as_bytes(), name, b"\0", id.as_bytes()].concat());
    }
    Ok(Oid::hash_object(ObjectType::Tree, &object)?)
}
