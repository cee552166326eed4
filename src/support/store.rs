//! Writes files so that a reader never finds half of one, and reads them back.

use std::borrow::Cow;
use std::fs::{self, Permissions};
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;

use crate::model::text;
use crate::support::error::{Context, Error, Result};
use crate::support::limits;

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("reports have only text keys") + "\n"
}

/// Reads a file of at most `limit` bytes. An error does not name the file: pass it to [`about`].
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = fs::File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes));
    read.map_err(|error| Error::new(format!("it cannot be read: {error}")))?;
    if bytes.len() as u64 > limit {
        return Err(Error::new(format!("it is over the limit of {}", limits::in_mib(limit))));
    }
    Ok(bytes)
}

/// Reads UTF-8, or what a byte order mark announces: Windows PowerShell's `>` writes UTF-16 with one.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Parses JSON in any encoding that [`decode`] reads. An error does not name the file: pass it to [`about`].
pub fn parse(bytes: &[u8]) -> Result<Value> {
    let (json, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    match serde_json::from_str(&json) {
        Ok(_) if is_malformed => Err(Error::new("it was altered, or is not text in UTF-8 or UTF-16")),
        Ok(value) => Ok(value),
        Err(error) if error.is_eof() => {
            Err(Error::new(format!("it is cut off after {}", text::count(bytes.len(), "byte"))))
        }
        Err(error) => Err(Error::new(format!("it was altered, or is not JSON: {error}"))),
    }
}

/// Names the file in an error about what it holds.
pub fn about(path: &Path, error: Error) -> Error {
    Error { cause: format!("{}: {}", path.display(), error.cause), ..error }
}

/// A path that is equal for all names of one file, which need not exist yet. A device or a pipe has none.
pub fn identity(path: &Path) -> Option<PathBuf> {
    match path.metadata() {
        Ok(metadata) if metadata.is_file() => path.canonicalize().ok(),
        Ok(_) => None,
        Err(_) => Some(folder_of(path).canonicalize().ok()?.join(path.file_name()?)),
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Fails if [`write`] would, so that the user learns of a bad path before a long run and not after it.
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

/// Replaces a file in one step: a reader finds either the old contents or all of the new.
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

/// Removes the entries of a folder that are `ours`, but for those that were used last and those that are locked.
/// This only saves space, so nothing that goes wrong is an error.
pub fn evict(folder: &Path, kept: usize, is_ours: impl Fn(&fs::DirEntry) -> bool) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().filter(is_ours);
    let mut by_last_use = Vec::from_iter(
        entries.filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()))),
    );
    by_last_use.sort();
    for (_, path) in by_last_use.iter().rev().skip(kept) {
        if let Ok(entry) = fs::File::open(path)
            && entry.try_lock().is_ok()
        {
            fs::remove_file(path).or_else(|_| fs::remove_dir_all(path)).ok();
        }
    }
}
