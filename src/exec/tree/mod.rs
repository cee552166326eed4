//! Private copies of the repository, one for each run.

mod git;
mod packages;
pub mod scratch;
pub mod siblings;
mod versions;

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

pub use packages::Packages;

use crate::exec::sandbox::{Mount, Sandbox};
use crate::intake::checkout::{Checkout, Kind};
use crate::model::{Change, Mode, Version};
use crate::support::error::{Context, Result};

/// Copies the checkout's snapshot to `top`, with `versions` in place of the change's files.
/// Siblings are left out, for [`siblings::write`]. Returns the mounts that show the copy at the checkout's own path.
pub fn make(
    checkout: &Checkout,
    change: &Change,
    versions: &[Version],
    packages: &Packages,
    top: &Path,
    sandbox: &Sandbox,
) -> Result<Vec<Mount>> {
    let mut mounts = vec![Mount::Writable { from: top.to_owned(), at: checkout.top.clone() }];
    let mut mounted = Vec::new();
    for (number, folder) in checkout.snapshot.large_folders.iter().enumerate() {
        let layer = top.with_file_name(format!("layer-{number}"));
        if let Some(mount) = sandbox.show_large(&checkout.top, folder, &layer)? {
            mounts.push(mount);
            mounted.push(&*folder.path);
        }
    }

    let is_file = |version: &&Version| version.mode != Mode::Submodule;
    let from_top = |version: &Version| PathBuf::from(checkout.path_from_top(&version.path));
    let changed: HashSet<PathBuf> =
        change.files_and_siblings().flat_map(|file| file.versions()).filter(is_file).map(from_top).collect();
    let touched = siblings::TouchedFolders::of(checkout, change);
    fs::create_dir_all(top.join(&checkout.prefix)).on("create", top)?;
    for entry in &checkout.entries {
        let is_replaced = entry.kind != Kind::Folder && changed.contains(&entry.path);
        let is_stale = touched.hold_as_leftover(entry) && !checkout.is_tracked(&entry.path);
        if !is_replaced && !is_stale && !mounted.iter().any(|folder| entry.path.starts_with(folder)) {
            checkout.copy(entry, &top.join(&entry.path), &sandbox.control)?;
        }
    }
    for version in versions.iter().filter(is_file) {
        versions::write(version, top, &from_top(version))?;
    }

    for (number, folder) in checkout.repositories.iter().enumerate() {
        mounts.extend(git::copy(checkout, number, &top.join(folder), sandbox)?);
    }
    for folder in checkout.shared.iter().filter(|folder| !folder.ends_with(packages::FOLDER)) {
        mounts.extend(share(&checkout.top.join(folder), &top.join(folder), sandbox)?);
    }
    mounts.extend(packages.share(top, &checkout.top, sandbox)?);
    packages::open_a_link(&checkout.project, &top.join(&checkout.prefix), top)?;
    Ok(mounts)
}

/// Whether no link leads this path out of the tree.
pub fn stays_inside(tree: &Path, path: &Path) -> bool {
    !path.ancestors().any(|part| tree.join(part).is_symlink())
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
    if !sandbox.is_confined() {
        symlink(original, copy).on("link", copy)?;
        return Ok(Vec::new());
    }
    fs::create_dir_all(copy).on("create", copy)?;
    Ok(vec![Mount::ReadOnly { from: original.to_owned(), at: original.to_owned() }])
}
