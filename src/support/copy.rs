//! Copies files as cheaply as the file system allows.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::{SeekFrom, seek};
use rustix::io::Errno;
use walkdir::WalkDir;

use super::control::Control;
use super::error::{Context, Result};

/// How much is copied between two checks for an interruption.
const CHUNK_BYTES: u64 = 16 << 20;

/// Copies a newly opened file into an empty one: by a reflink if it can, and else keeping its holes.
pub fn contents(from: &File, to: &File, control: &Control) -> io::Result<()> {
    if reflink_copy::reflink_file(from, to).is_ok() {
        return Ok(());
    }
    let metadata = from.metadata()?;
    if metadata.blocks() * 512 >= metadata.len() {
        return stretch(from, to, metadata.len(), control);
    }
    let mut end = 0;
    loop {
        let start = match seek(from, SeekFrom::Data(end)) {
            Err(Errno::NXIO) => return to.set_len(metadata.len()),
            start => start?,
        };
        end = seek(from, SeekFrom::Hole(start))?;
        for mut file in [from, to] {
            file.seek(io::SeekFrom::Start(start))?;
        }
        stretch(from, to, end - start, control)?;
    }
}

/// Copies `length` bytes from each file's current position.
fn stretch(from: &File, mut to: &File, length: u64, control: &Control) -> io::Result<()> {
    for done in (0..length).step_by(CHUNK_BYTES as usize) {
        control.check().map_err(io::Error::other)?;
        io::copy(&mut from.take(CHUNK_BYTES.min(length - done)), &mut to)?;
    }
    Ok(())
}

/// Copies one small file, or all those in a folder. What is missing, or vanishes meanwhile, is left out.
pub fn files(from: &Path, to: &Path) -> Result<()> {
    for file in WalkDir::new(from).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
        let inside = file.path().strip_prefix(from).on("copy", file.path())?;
        let to = if file.depth() == 0 { to.to_owned() } else { to.join(inside) };
        fs::create_dir_all(to.with_file_name("")).on("create", &to)?;
        match fs::copy(file.path(), &to) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            copied => drop(copied.on("copy", file.path())?),
        }
    }
    Ok(())
}
