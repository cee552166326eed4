//! Writes the changed files into a tree.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::Path;

use crate::model::{Mode, Version};
use crate::support::error::{Context, Error, Result};

/// Writes a version at `path` below `top`, in place of whatever is there.
pub fn write(version: &Version, top: &Path, path: &Path) -> Result<()> {
    let to = top.join(path);
    // A mixed tree can hold one side's link where the other side has a folder.
    if path.ancestors().skip(1).any(|folder| top.join(folder).is_symlink()) {
        return Err(Error::new(format!("{} would be written through a link", version.path)));
    }
    fs::create_dir_all(to.with_file_name("")).on("create", &to)?;
    if to.is_symlink() || to.is_file() {
        fs::remove_file(&to).on("replace", &to)?;
    } else if to.is_dir() {
        fs::remove_dir_all(&to).on("replace", &to)?;
    }
    if version.mode == Mode::Link {
        return symlink(OsStr::from_bytes(&version.contents), &to).on("write", &to);
    }
    let permissions = if version.mode == Mode::Executable { 0o755 } else { 0o644 };
    let mut file =
        File::options().write(true).create_new(true).mode(permissions).open(&to).on("write", &to)?;
    io::Write::write_all(&mut file, &version.contents).on("write", &to)
}
