//! Tells the user how far the runs have come.

use std::collections::{BTreeMap, HashMap};
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::Mutex;

use bstr::ByteSlice;

use super::output::OutputFile;
use crate::support::control::Control;
use crate::support::error::{Context, Result};
use crate::support::limits;

/// One line with a few words on each run that is going on.
pub struct StatusLine<'a> {
    control: &'a Control,
    by_run: Mutex<BTreeMap<usize, String>>,
}

impl<'a> StatusLine<'a> {
    pub fn new(control: &'a Control) -> Self {
        Self { control, by_run: Mutex::default() }
    }

    pub fn show(&self, run: usize, words: String) {
        if let Ok(mut by_run) = self.by_run.lock() {
            by_run.insert(run, words);
            self.say(&by_run);
        }
    }

    pub fn clear(&self, run: usize) {
        if let Ok(mut by_run) = self.by_run.lock() {
            by_run.remove(&run);
            self.say(&by_run);
        }
    }

    fn say(&self, by_run: &BTreeMap<usize, String>) {
        self.control.say(&Vec::from_iter(by_run.values().map(String::as_str)).join(" · "));
    }
}

/// Counts a run's finished tests. It only scans the events, since parsing them would take CPU from the run.
#[derive(Default)]
pub struct TestCounter {
    bytes_read: HashMap<PathBuf, u64>,
    tests: usize,
    /// A hint for ending a run early. What the run showed is still read from its events.
    pub has_seen_a_failure: bool,
}

impl TestCounter {
    pub fn count(&mut self, event_files: &[OutputFile]) -> Result<usize> {
        for events in event_files {
            let offset = self.bytes_read.entry(events.path.clone()).or_default();
            if events.size <= *offset {
                continue;
            }
            let mut file = events.open()?;
            let mut unread = Vec::new();
            file.seek(SeekFrom::Start(*offset)).on("read", &events.path)?;
            file.take(limits::EVENT_BYTES).read_to_end(&mut unread).on("read", &events.path)?;
            *offset += unread.len() as u64;
            self.has_seen_a_failure |= unread.contains_str(r#""outcome":"failed""#);
            self.tests += unread.find_iter(r#""event":"finish""#).count();
            self.tests = self.tests.saturating_sub(unread.find_iter(r#""outcome":"notRun""#).count());
        }
        Ok(self.tests)
    }
}
