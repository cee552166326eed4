//! Tells a run that failed for want of space from one that failed on its merits.

use std::path::Path;

use super::Finished;
use crate::model::Exit;
use crate::support::error::{Context, Error, Result};

/// With less than this free, any write may have failed, the instruments' too.
const FULL_BYTES: u64 = 1 << 20;
/// With more than this free, a suite that speaks of a full disk is only testing for one.
const TIGHT_BYTES: u64 = 1 << 30;
const SIGNS: [&str; 4] = ["No space left on device", "ENOSPC", "Disk quota exceeded", "disk is full"];

/// Keeps the least free space seen, since a test that fills the disk often cleans up after itself.
pub struct Gauge<'a> {
    folder: &'a Path,
    least_free: u64,
}

impl<'a> Gauge<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self { folder, least_free: u64::MAX }
    }

    pub fn check(&mut self) -> Result<()> {
        let space = rustix::fs::statvfs(self.folder).on("measure", self.folder)?;
        // Some file systems do not count their blocks or their files, and report none of them.
        if space.f_files > 0 && space.f_favail == 0 {
            self.least_free = 0;
        } else if space.f_blocks > 0 {
            self.least_free = self.least_free.min(space.f_bavail.saturating_mul(space.f_frsize));
        }
        if self.least_free < FULL_BYTES { Err(self.full()) } else { Ok(()) }
    }

    pub fn check_after(&mut self, run: &Finished) -> Result<()> {
        self.check()?;
        let complains = run.exit != Exit::Success && SIGNS.iter().any(|sign| run.output.contains(sign));
        if complains && self.least_free < TIGHT_BYTES { Err(self.full()) } else { Ok(()) }
    }

    fn full(&self) -> Error {
        Error::new(format!("the disk that holds {} is full", self.folder.display()))
            .cure("Free some space, or point TMPDIR at another disk.")
    }
}
