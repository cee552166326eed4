//! Writes results to stdout and to files.

use std::fs::{self, Permissions};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde::Serialize;

use crate::error::{Context, Error, Result};

/// A reader that has had enough, such as `head`, is no error.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = anstream::stdout();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write to stdout: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("reports have only text keys") + "\n"
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(&json(value))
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
