//! Finds the ignored folders that are too large to copy for each run, such as data sets and build output.

use std::path::PathBuf;

use super::checkout::{Checkout, Entry, Kind};
use crate::model::{Change, Mode};

/// A smaller folder is copied in a moment.
const LARGE_BYTES: u64 = 64 << 20;

#[derive(Clone, Debug)]
pub struct LargeFolder {
    /// The path from the top of the repository.
    pub path: PathBuf,
    /// The space that its files take on disk.
    pub space: u64,
}

/// The outermost large folders that a suite may be shown just as they are on disk.
pub fn folders(checkout: &Checkout, change: &Change) -> Vec<LargeFolder> {
    let versions = change.files_and_siblings().flat_map(|file| file.versions());
    let changed = versions.map(|version| PathBuf::from(checkout.path_from_top(&version.path)));
    // A folder that holds one of these must differ from the disk. A `.git` may hold credentials.
    let special =
        Vec::from_iter(changed.chain(checkout.withheld.clone()).chain(checkout.repositories.clone()));

    let mut large = Vec::new();
    let mut rest = &checkout.entries[..];
    while let Some(entry) = rest.split_off_first() {
        if entry.kind != Kind::Folder {
            continue;
        }
        let is_submodule = checkout.state.get(entry.key()).is_some_and(|blob| blob.mode == Mode::Submodule);
        if checkout.is_tracked(&entry.path) && !is_submodule {
            continue;
        }
        let (inside, after) = rest.split_at(rest.partition_point(|next| next.path.starts_with(&entry.path)));
        let space = inside.iter().map(|file: &Entry| file.space).sum();
        if is_submodule || space < LARGE_BYTES {
            rest = after;
        } else if !special.iter().any(|path| path.starts_with(&entry.path)) {
            large.push(LargeFolder { path: entry.path.clone(), space });
            rest = after;
        }
    }
    large
}
