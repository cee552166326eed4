//! Opens the files in a run's `out` folder.
//!
//! The suite can write there, so a link or a pipe is never followed or waited for, and sizes are limited.

use std::fs::{self, File};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use rustix::fs::OFlags;

use crate::support::error::{Context, Error, Result};
use crate::support::limits;

pub struct OutputFile {
    pub path: PathBuf,
    pub size: u64,
}

impl OutputFile {
    pub fn open(&self) -> Result<File> {
        let flags = OFlags::NOFOLLOW | OFlags::NONBLOCK;
        File::options().read(true).custom_flags(flags.bits() as i32).open(&self.path).on("read", &self.path)
    }
}

pub fn event_files(folder: &Path) -> Result<Vec<OutputFile>> {
    files(folder, "events-")
}

/// The events of the tests that a runner tried again by itself.
pub fn retry_files(folder: &Path) -> Result<Vec<OutputFile>> {
    files(folder, "retry-")
}

pub fn probe_maps(folder: &Path) -> Result<Vec<OutputFile>> {
    files(folder, "hits-")
}

fn files(folder: &Path, start: &str) -> Result<Vec<OutputFile>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).on("read", folder)?.flatten() {
        if entry.file_name().to_string_lossy().starts_with(start)
            && let Ok(metadata) = entry.metadata()
            && metadata.is_file()
        {
            found.push(OutputFile { path: entry.path(), size: metadata.len() });
        }
    }
    if found.iter().map(|file| file.size).sum::<u64>() > limits::EVIDENCE_BYTES {
        let limit = limits::in_mib(limits::EVIDENCE_BYTES);
        return Err(Error::new(format!("the run wrote over {limit} of evidence"))
            .cure("Split the suite into shards."));
    }
    found.sort_by(|one, other| one.path.cmp(&other.path));
    Ok(found)
}
