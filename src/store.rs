//! Writes files so that a reader never finds half of one.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde::Serialize;

use crate::error::{Context, Error, Result};

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("reports have only text keys") + "\n"
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Fails before a long run, not after it.
pub fn check_writable(path: &Path) -> Result<()> {
    if path.is_dir() {
        return Err(Error::new(format!("cannot write {}: it is a folder", path.display())));
    }
    if is_special(path) { Ok(()) } else { tempfile::tempfile_in(folder_of(path)).on("write", path).map(drop) }
}

/// A device, a pipe or a link is written to, never replaced.
fn is_special(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file())
}

/// A reader finds the old file or the whole new one.
pub fn write(path: &Path, contents: &[u8]) -> Result<()> {
    if is_special(path) {
        return fs::write(path, contents).on("write", path);
    }
    let mut builder = tempfile::Builder::new();
    let mut file =
        builder.permissions(Permissions::from_mode(0o666)).tempfile_in(folder_of(path)).on("write", path)?;
    file.write_all(contents).and_then(|()| file.as_file().sync_all()).on("write", path)?;
    file.persist(path).on("write", path).map(drop)
}
