//! How did a test of one run fare in another?

use std::collections::BTreeMap;

use crate::model::{Run, Test, TestKey, paths};

/// A run's tests, ready to be looked up by their keys.
pub struct Results<'a> {
    pub run: &'a Run,
    by_key: BTreeMap<&'a TestKey, Vec<&'a Test>>,
    load_failures: Vec<&'a Test>,
}

impl<'a> Results<'a> {
    pub fn new(run: &'a Run) -> Self {
        let load_failures = run.failures().filter(|test| test.key.is_whole_file()).collect();
        Self { run, by_key: run.by_key(), load_failures }
    }

    pub fn rows(&self, key: &TestKey) -> &[&'a Test] {
        self.by_key.get(key).map_or(&[], Vec::as_slice)
    }

    pub fn has(&self, key: &TestKey) -> bool {
        self.by_key.contains_key(key)
    }

    pub fn passed_rows(&self, key: &TestKey) -> usize {
        self.rows(key).iter().filter(|row| row.has_passed()).count()
    }

    pub fn disabled_rows(&self, key: &TestKey) -> usize {
        self.rows(key).iter().filter(|row| row.outcome.is_disabled()).count()
    }

    /// The failure to load, of the test's file or of a folder above it, that kept the test from running.
    pub fn load_failure(&self, key: &TestKey) -> Option<&'a Test> {
        let stopped_everything =
            self.run.tests.len() == self.load_failures.len() && self.run.listings.is_empty();
        self.load_failures.iter().copied().find(|failure| {
            let place = &failure.key.file;
            *place == key.file || place == "." || paths::is_under(&key.file, place) || stopped_everything
        })
    }

    /// This run's failure of the test that is `test` in the run `other`, and goes by `key` here.
    pub fn failure(&self, key: &TestKey, test: &Test, other: &Results) -> Option<&'a Test> {
        let rows = self.rows(key);
        if rows.is_empty() {
            return self.load_failure(key);
        }
        // A row's name may differ from run to run, and then any row that has no twin may be the one.
        let has_no_twin = |row: &Test| other.rows(&test.key).iter().all(|twin| twin.row != row.row);
        let namesake = rows.iter().find(|row| row.row == test.row);
        let found = namesake.or_else(|| rows.iter().find(|row| row.outcome.is_failure() && has_no_twin(row)));
        found.copied().filter(|row| row.outcome.is_failure())
    }
}
