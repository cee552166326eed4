//! The working tree as git would record it, worked out without writing to the repository.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use bstr::ByteSlice;
use git2::{Delta, DiffOptions, IndexEntryExtendedFlag, ObjectType, Oid, Repository, StatusOptions};

use super::checkout::{Checkout, Entry, Kind, is_left_by_runs};
use crate::intake::line_ends;
use crate::model::{Change, Mode, Side};
use crate::support::error::{Context, Result};
use crate::support::limits;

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
            let blob = hash(&checkout.top, entry, None)?;
            checkout.state.insert(entry.key().to_vec(), blob);
        }
        return Ok(());
    };
    let files: HashMap<&[u8], &Entry> = files.map(|entry| (entry.key(), entry)).collect();
    let (index, trusts_modes) =
        (repository.index()?, repository.config()?.get_bool("core.filemode") != Ok(false));
    let mut options = DiffOptions::new();
    options.include_untracked(true).recurse_untracked_dirs(true).include_typechange(true);
    for delta in repository.diff_index_to_workdir(Some(&index), Some(&mut options))?.deltas() {
        let file = delta.new_file();
        let (Some(key), Some(path)) = (file.path_bytes(), file.path()) else { continue };
        let indexed = index.get_path(path, 0);
        let flags = indexed.as_ref().map_or(0, |entry| entry.flags_extended);
        let is_untracked = delta.status() == Delta::Untracked;
        let is_nested = (is_untracked || Mode::from_git(file.mode().into()) == Mode::Submodule)
            && checkout.repositories.iter().any(|folder| folder == path);
        if IndexEntryExtendedFlag::from_bits_truncate(flags).is_skip_worktree() {
            continue;
        } else if is_nested {
            let blob = Blob { mode: Mode::Submodule, id: submodule_id(&checkout.top.join(path))? };
            checkout.state.insert(key.trim_end_with(|c| c == '/').to_vec(), blob);
        } else if let Some(entry) = files.get(key).filter(|it| !(is_untracked && is_by_product(&it.path))) {
            let mut blob = hash(&checkout.top, entry, Some(repository))?;
            if blob.mode.is_regular() && !trusts_modes {
                let known = indexed.map(|entry| Mode::from_git(entry.mode)).filter(|mode| mode.is_regular());
                blob.mode = known.unwrap_or(Mode::File);
            }
            checkout.state.insert(key.to_vec(), blob);
        } else {
            checkout.state.remove(key);
        }
    }
    Ok(())
}

/// Its commit. Uncommitted work inside it has no id, and must still show as a change.
fn submodule_id(folder: &Path) -> Result<Oid> {
    let repository = Repository::open(folder)?;
    let statuses = repository.statuses(Some(StatusOptions::new().include_untracked(true)))?;
    let is_clean = statuses
        .iter()
        .all(|it| it.status().is_wt_new() && is_by_product(Path::new(OsStr::from_bytes(it.path_bytes()))));
    Ok(repository.refname_to_id("HEAD").ok().filter(|_| is_clean).unwrap_or(Oid::ZERO_SHA1))
}

fn is_by_product(path: &Path) -> bool {
    is_left_by_runs(path) || path.iter().any(|part| part.as_bytes().ends_with(b".egg-info"))
}

fn hash(top: &Path, entry: &Entry, repository: Option<&Repository>) -> Result<Blob> {
    let path = top.join(&entry.path);
    let (mode, id) = if entry.kind == Kind::Link {
        let target = fs::read_link(&path).on("read", &path)?;
        (Mode::Link, Oid::hash_object(ObjectType::Blob, target.as_os_str().as_bytes())?)
    } else if repository.is_some() && entry.size <= limits::FILE_BYTES {
        let contents = fs::read(&path).on("read", &path)?;
        (Mode::from_git(entry.permissions), hash_contents(repository, entry.key(), &contents)?)
    } else {
        (Mode::from_git(entry.permissions), Oid::hash_file(ObjectType::Blob, &path).on("read", &path)?)
    };
    Ok(Blob { mode, id })
}

fn hash_contents(repository: Option<&Repository>, key: &[u8], contents: &[u8]) -> Result<Oid> {
    let stored = repository.map(|it| line_ends::as_stored(it, key, contents)).transpose()?;
    Ok(Oid::hash_object(ObjectType::Blob, stored.as_deref().unwrap_or(contents))?)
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
    let repository = checkout.repository()?;
    for (path, version) in &come {
        let id = match version.mode {
            Mode::Submodule => {
                Oid::from_str(version.contents.to_str_lossy().trim()).unwrap_or(Oid::ZERO_SHA1)
            }
            _ => hash_contents(repository.as_ref(), path.as_bytes(), &version.contents)?,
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
