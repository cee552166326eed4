//! Writes files so that a reader never finds half of one, and reads them back.

use std::fs::{self, Permissions};
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;

use crate::support::error::{Context, Error, Result};
use crate::support::limits;

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("reports have only text keys") + "\n"
}

/// As with [`parse`], an error's cause says "it", and [`about`] says what.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = fs::File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes));
    read.map_err(|error| Error::new(format!("it cannot be read: {error}")))?;
    if bytes.len() as u64 > limit {
        return Err(Error::new(format!("it is over the limit of {}", limits::in_mib(limit))));
    }
    Ok(bytes)
}

pub fn parse(bytes: &[u8]) -> Result<Value> {
    serde_json::from_slice(bytes).map_err(|error| match error.is_eof() {
        true => Error::new(format!("it is cut off after {}", crate::model::text::count(bytes.len(), "byte"))),
        false => Error::new(format!("it was altered, or is not JSON: {error}")),
    })
}

/// Names the file in an error about what it holds.
pub fn about(path: &Path, error: Error) -> Error {
    Error { cause: format!("{}: {}", path.display(), error.cause), ..error }
}

/// The same for every name of one file, whether it exists yet or not. `None` for a device or a pipe.
pub fn identity(path: &Path) -> Option<PathBuf> {
    match path.metadata() {
        Ok(metadata) => path.canonicalize().ok().filter(|_| metadata.is_file()),
        Err(_) => Some(folder_of(path).canonicalize().ok()?.join(path.file_name()?)),
    }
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
