//! Makes the listing show other files than the working tree's: the index, a commit or a merge.
//!
//! It is like `git switch`, but only the listing and the snapshot change. Ignored files stay.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use bstr::ByteSlice;

use super::checkout::{Checkout, Entry, Kind, path_of};
use super::line_ends;
use super::snapshot::Origin;
use super::state::{self, State};
use super::stored::{Contents, Unpacker};
use crate::model::{Mode, text};
use crate::support::control::Control;
use crate::support::error::{Context, Result};

/// Lists the files of `target` in place of those that git knows. Returns notes for the user.
pub fn to(
    checkout: &mut Checkout,
    target: State,
    unpacker: &Unpacker,
    control: &Control,
) -> Result<Vec<String>> {
    let mut gone = BTreeSet::new();
    let mut unpacked = Vec::new();
    let mut moved_submodules = Vec::new();
    for key in state::differences(&checkout.state, &target) {
        match target.get(&key) {
            None => drop(gone.insert(path_of(&key).to_owned())),
            Some(blob) if blob.mode == Mode::Submodule => {
                moved_submodules.push(key.to_str_lossy().into_owned())
            }
            Some(_) if is_left_out(checkout, path_of(&key)) => {}
            Some(blob) => unpacked.push(unpack(checkout, &key, *blob, unpacker, control)?),
        }
    }
    checkout.repositories.retain(|folder| !folder.ancestors().any(|path| gone.contains(path)));
    checkout.state = target;
    relist(checkout, gone, unpacked);
    if moved_submodules.is_empty() {
        return Ok(Vec::new());
    }
    let names = text::some_of(moved_submodules);
    Ok(vec![format!(
        "The tests used these submodules as they are on disk, not at the commit that was judged: {names}."
    )])
}

/// Whether the checkout leaves out this file, or a folder above it, on purpose, as a sparse checkout does.
fn is_left_out(checkout: &Checkout, path: &Path) -> bool {
    let mut parts = path.ancestors().filter(|part| *part != "");
    parts.any(|part| checkout.entry(part).is_none() && checkout.is_tracked(part))
}

/// Takes changed files from git where the disk does not have them as git does. A sparse checkout may leave
/// out a whole folder, which is then filled in, since a file without its neighbours would not load.
pub fn fill_in(
    checkout: &mut Checkout,
    changed: &[Vec<u8>],
    unpacker: &Unpacker,
    control: &Control,
) -> Result<()> {
    if checkout.snapshot.unwatched.is_empty() {
        return Ok(());
    }
    let is_absent = |path: &&Path| *path != "" && checkout.entry(path).is_none();
    let outermost = changed.iter().filter_map(|key| path_of(key).ancestors().filter(is_absent).last());
    let absent: BTreeSet<&Path> = outermost.collect();
    let is_wanted = |key: &Vec<u8>| {
        let is_in_git_alone = path_of(key).ancestors().any(|path| absent.contains(path));
        is_in_git_alone || checkout.snapshot.unwatched.contains(key) && changed.binary_search(key).is_ok()
    };
    let files = checkout.state.iter().filter(|(key, blob)| blob.mode != Mode::Submodule && is_wanted(key));
    let mut unpacked = Vec::new();
    for (key, blob) in Vec::from_iter(files.map(|(key, blob)| (key.clone(), *blob))) {
        unpacked.push(unpack(checkout, &key, blob, unpacker, control)?);
    }
    relist(checkout, BTreeSet::new(), unpacked);
    Ok(())
}

/// Puts one of git's files into the snapshot.
fn unpack(
    checkout: &mut Checkout,
    key: &[u8],
    blob: state::Blob,
    unpacker: &Unpacker,
    control: &Control,
) -> Result<Entry> {
    control.check()?;
    let path = PathBuf::from(state::checked_path(key)?);
    let contents = unpacker.unpack(checkout, key, blob)?;
    if blob.mode == Mode::Link {
        return Ok(made(path, Kind::Link, Origin::Link(path_of(&contents.into_bytes()?).to_owned())));
    }
    let file = match contents {
        Contents::File(file) => file,
        Contents::Bytes(stored) => {
            let file = checkout.snapshot.next_copy();
            fs::write(&file, line_ends::as_checked_out(unpacker.repository, key, stored)?)
                .on("write", &file)?;
            file
        }
    };
    let size = file.metadata().on("read", &file)?.len();
    let permissions = blob.mode.git() & 0o777;
    Ok(Entry { permissions, size, space: size, ..made(path, Kind::File, Origin::Copy(file)) })
}

fn made(path: PathBuf, kind: Kind, origin: Origin) -> Entry {
    Entry { path, kind, permissions: 0o755, size: 0, space: 0, modified: SystemTime::now(), origin }
}

/// Takes paths out of the listing, with all that is below them, and puts entries in.
fn relist(checkout: &mut Checkout, mut gone: BTreeSet<PathBuf>, added: Vec<Entry>) {
    gone.extend(added.iter().map(|entry| entry.path.clone()));
    if gone.is_empty() {
        return;
    }
    let touched: BTreeSet<&Path> = gone.iter().flat_map(|path| path.ancestors().skip(1)).collect();
    let is_kept = |entry: &Entry| {
        // Bytecode is matched to its source by time and size, which say nothing about another version.
        let is_stale = entry.is_left_by_runs()
            && entry.path.ancestors().nth(2).is_some_and(|folder| touched.contains(folder))
            && !checkout.state.contains_key(entry.key());
        !is_stale && !entry.path.ancestors().any(|path| gone.contains(path))
    };
    let kept = std::mem::take(&mut checkout.entries).into_iter().filter(is_kept);
    let mut entries: BTreeMap<PathBuf, Entry> = kept.map(|entry| (entry.path.clone(), entry)).collect();
    remove_emptied(&mut entries, &touched);
    for entry in added {
        for folder in entry.path.ancestors().skip(1).filter(|folder| *folder != "") {
            entries.insert(folder.to_owned(), made(folder.to_owned(), Kind::Folder, Origin::Folder));
        }
        entries.insert(entry.path.clone(), entry);
    }
    checkout.entries = entries.into_values().collect();
}

/// Removes those of these folders that have no file left, as git does. Python would import an empty folder.
fn remove_emptied(entries: &mut BTreeMap<PathBuf, Entry>, folders: &BTreeSet<&Path>) {
    for &folder in folders.iter().rev().filter(|folder| **folder != "") {
        let below = || entries.range(folder.to_owned()..).take_while(|(path, _)| path.starts_with(folder));
        if below().all(|(_, entry)| entry.kind == Kind::Folder) {
            for path in Vec::from_iter(below().map(|(path, _)| path.clone())) {
                entries.remove(&path);
            }
        }
    }
}
