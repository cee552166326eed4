//! Gives a tree one side's version of the changed files outside the project, and sees which of them a run uses.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{prune, versions};
use crate::exec::openings::Openings;
use crate::intake::checkout::{Checkout, Entry, is_left_by_runs};
use crate::model::{Change, Mode, Side, paths};
use crate::support::error::Result;

/// Writes the side's version of each sibling into the tree at `top`.
pub fn write(checkout: &Checkout, change: &Change, side: Side, top: &Path) -> Result<()> {
    let files = || change.readable_siblings();
    for deleted in files().filter(|file| file.on(side).is_none()) {
        let path = checkout.path_from_top(deleted.path());
        if !paths::folders(&path).any(|folder| top.join(folder).is_symlink()) {
            prune(top, &path);
        }
    }
    for version in files().filter_map(|file| file.on(side)).filter(|version| version.mode != Mode::Submodule)
    {
        versions::write(version, top, Path::new(&checkout.path_from_top(&version.path)))?;
    }
    Ok(())
}

/// The folders outside the project that hold a changed file.
pub(super) struct TouchedFolders(HashSet<PathBuf>);

impl TouchedFolders {
    pub fn of(checkout: &Checkout, change: &Change) -> Self {
        let own = change.files.iter().flat_map(|file| file.versions()).map(|version| &version.path);
        let changed = own.chain(change.siblings.iter().map(|sibling| &sibling.path));
        let outside = changed.filter(|path| paths::is_outside(path)).map(|path| checkout.path_from_top(path));
        Self(outside.map(|path| paths::parent(&path).into()).collect())
    }

    /// Whether this is what earlier runs left in such a folder. Bytecode would be loaded in place of its
    /// source, which would then look unused.
    pub fn hold_as_leftover(&self, entry: &Entry) -> bool {
        let holder = entry.path.ancestors().find(|folder| !is_left_by_runs(folder));
        entry.is_left_by_runs() && holder.is_some_and(|folder| self.0.contains(folder))
    }
}

/// Watches the siblings in one tree.
pub struct Watch<'a> {
    openings: Openings,
    /// For each sibling's path, the files whose opening is a use of it.
    files: BTreeMap<&'a str, Vec<String>>,
}

impl<'a> Watch<'a> {
    pub fn begin(checkout: &Checkout, change: &'a Change, top: &Path) -> Self {
        let mut files = BTreeMap::new();
        for sibling in &change.siblings {
            // One that cannot be watched is left out, and so counts as used.
            if let Some(behind) = files_behind(top, &checkout.path_from_top(&sibling.path)) {
                files.insert(sibling.path.as_str(), behind);
            }
        }
        let watched: BTreeSet<&str> = files.values().flatten().map(String::as_str).collect();
        Self { openings: Openings::watch(top, watched), files }
    }

    /// The paths of the siblings that nothing has opened, with those that the tree lacks.
    pub fn unused(self) -> impl Iterator<Item = String> {
        let unopened = self.openings.unopened();
        let unused =
            self.files.into_iter().filter(move |(_, files)| files.iter().all(|file| unopened.contains(file)));
        unused.map(|(path, _)| path.to_owned())
    }
}

/// The files that a path stands for: itself, what it links to, or those of a submodule.
/// `None` if it leads out of the tree.
fn files_behind(top: &Path, path: &str) -> Option<Vec<String>> {
    let top = top.canonicalize().ok()?;
    let place = top.join(path);
    let Ok(real) = place.canonicalize() else { return Some(Vec::new()) };
    if !real.starts_with(&top) {
        return None;
    }
    let files = WalkDir::new(real).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files.map(|entry| Some(entry.path().strip_prefix(&top).ok()?.to_str()?.to_owned())).collect()
}
