//! Private copies of the repository, one for each run.

mod git;
mod packages;
pub mod scratch;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};

use crate::exec::sandbox::{Mount, Sandbox};
use crate::intake::checkout::{Checkout, Entry, Kind};
use crate::intake::files;
use crate::model::{Change, Mode, Version};
use crate::support::error::{Context, Error, Result};

/// Copies the checkout to `top`, with `versions` in place of the change's files.
/// Returns the mounts that show the copy at the checkout's own path.
pub fn make(
    checkout: &Checkout,
    change: &Change,
    versions: &[Version],
    top: &Path,
    sandbox: &Sandbox,
) -> Result<Vec<Mount>> {
    let from_top = |version: &Version| PathBuf::from(format!("{}{}", checkout.prefix, version.path));
    let changed = change
        .files
        .iter()
        .flat_map(|file| file.versions())
        .filter(|version| version.mode != Mode::Submodule);
    let changed: HashSet<PathBuf> = changed.map(from_top).collect();
    fs::create_dir_all(top.join(&checkout.prefix)).on("create", top)?;
    for entry in
        checkout.entries.iter().filter(|entry| entry.kind == Kind::Folder || !changed.contains(&entry.path))
    {
        sandbox.control.check()?;
        let (from, is_known) = (checkout.on_disk(&entry.path), checkout.state.contains_key(entry.key()));
        match copy(entry, &from, &top.join(&entry.path)) {
            Ok(is_as_listed) if is_as_listed || !is_known => {}
            Ok(_) => {
                return Err(Error::new(format!("{} was edited while verdiff ran", entry.path.display()))
                    .cure("Run verdiff again."));
            }
            // What git ignores comes and goes, and is often another user's.
            Err(error) if !is_known && is_out_of_reach(&error) => {}
            Err(error) => return Err(error).on("copy", &from),
        }
    }
    for version in versions.iter().filter(|version| version.mode != Mode::Submodule) {
        files::write(version, top, &from_top(version))?;
    }

    let mut mounts = vec![Mount::Writable { from: top.to_owned(), at: checkout.top.clone() }];
    for (number, folder) in checkout.repositories.iter().enumerate() {
        mounts.extend(git::copy(&checkout.top.join(folder), &top.join(folder), number, sandbox)?);
    }
    for folder in &checkout.shared {
        mounts.extend(share(&checkout.top.join(folder), &top.join(folder), sandbox)?);
    }
    Ok(mounts)
}

fn is_out_of_reach(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied)
}

/// Never a hard link, which would write through. Between files, `io::copy` is a reflink where the
/// file system has them. Returns whether the file is still as it was listed.
fn copy(entry: &Entry, from: &Path, to: &Path) -> io::Result<bool> {
    match entry.kind {
        Kind::Folder => fs::create_dir_all(to)?,
        Kind::Link => symlink(fs::read_link(from)?, to)?,
        Kind::File => {
            let mut original = File::open(from)?;
            let mut copy = File::options().write(true).create_new(true).mode(entry.permissions).open(to)?;
            io::copy(&mut original, &mut copy)?;
            copy.set_modified(entry.modified)?;
            return Ok(original.metadata()?.modified()? == entry.modified);
        }
    }
    Ok(true)
}

/// Removes the folders above a deleted file that are now empty, as git does.
pub fn prune(project: &Path, deleted: &str) {
    for folder in crate::model::paths::folders(deleted) {
        if fs::remove_dir(project.join(folder)).is_err() {
            break;
        }
    }
}

fn share(original: &Path, copy: &Path, sandbox: &Sandbox) -> Result<Vec<Mount>> {
    if original.ends_with("node_modules") {
        return packages::share(original, copy, sandbox);
    }
    if !sandbox.is_confined() {
        symlink(original, copy).on("link", copy)?;
        return Ok(Vec::new());
    }
    fs::create_dir_all(copy).on("create", copy)?;
    Ok(vec![Mount::ReadOnly { from: original.to_owned(), at: original.to_owned() }])
}
