//! Which tests were red on the base, and pass now only because the change edits them or what they lean on?

use crate::engine::inference::lineage::Lineage;
use crate::engine::inference::results::Results;
use crate::engine::{Case, Runs};
use crate::model::{Outcome, PerSide, Run, Test, TestKey};

/// A test that was red on the base and no longer fails, though its old version does not pass on the new code.
pub struct Bent<'a> {
    /// The name that the base gives it.
    pub key: &'a TestKey,
    /// The name that the candidate gives it.
    pub successor: TestKey,
    /// How its old version failed on the new code. `None` if that did not run.
    pub failure: Option<&'a Test>,
}

/// The base's red tests, ready to be looked up on the candidate.
pub struct RedTests<'a> {
    case: &'a Case<'a>,
    results: PerSide<Results<'a>>,
    lineage: Lineage<'a>,
}

impl<'a> RedTests<'a> {
    /// `None` if the base has no red test.
    pub fn of(case: &'a Case<'a>, runs: Runs<'a>) -> Option<Self> {
        runs.base.tests.iter().find(|test| is_red(test))?;
        let lineage = Lineage::new(case.analysis, &runs.base.rows(), &runs.candidate.rows());
        Some(Self { case, results: runs.map(Results::new), lineage })
    }

    /// The red rows that no longer fail, and the files that failed to load and now do.
    pub fn recovered(&self) -> impl Iterator<Item = &'a Test> {
        let PerSide { base, candidate } = &self.results;
        base.run.tests.iter().filter(|test| is_red(test)).filter(move |test| {
            if test.key.is_whole_file() {
                return !candidate.has(&test.key.moved_to(self.case.analysis.renamed(&test.key.file)));
            }
            let successor = self.lineage.after(&test.key);
            candidate.passed_rows(&successor) > 0 && candidate.failure(&successor, test, base).is_none()
        })
    }

    /// Whether a test of the candidate was red on the base, or was in a file that did not load there.
    pub fn was_red(&self, test: &Test) -> bool {
        self.results.base.failure(&self.lineage.before(&test.key), test, &self.results.candidate).is_some()
    }

    pub fn bent(&self, cross: &'a Run) -> Vec<Bent<'a>> {
        let cross = Results::new(cross);
        let mut bent = Vec::new();
        for red in self.recovered() {
            if red.key.is_whole_file() {
                bent.extend(self.bent_in_unloaded_file(red, &cross));
            } else {
                bent.extend(self.bent_row(red, &cross));
            }
        }
        bent
    }

    fn bent_row(&self, red: &'a Test, cross: &Results<'a>) -> Option<Bent<'a>> {
        let failure = cross.failure(&red.key, red, &self.results.base);
        let rows = cross.rows(&red.key);
        let is_skipped = rows.iter().any(|row| row.row == red.row && row.outcome.is_disabled());
        let did_not_run = cross.run.is_complete() && (rows.is_empty() || is_skipped);
        let is_bent = failure.is_some() || did_not_run;
        is_bent.then(|| Bent { key: &red.key, successor: self.lineage.after(&red.key), failure })
    }

    /// The base's run names no test of such a file, so the cross run is the first to show them.
    fn bent_in_unloaded_file(&self, unloaded: &Test, cross: &Results<'a>) -> Vec<Bent<'a>> {
        let PerSide { base, candidate } = &self.results;
        let lineage = Lineage::new(self.case.analysis, &cross.run.rows(), &candidate.run.rows());
        let was_hidden = |key: &TestKey| {
            *key == unloaded.key
                || (!base.has(key) && base.load_failure(key).is_some_and(|cause| cause.key == unloaded.key))
        };
        let bent = |failure: &'a Test| {
            let key = &failure.key;
            let (successor, is_still_there) = if key.is_whole_file() {
                let successor = key.moved_to(self.case.analysis.renamed(&key.file));
                let is_deleted =
                    self.case.analysis.changed_file(&key.file).is_some_and(|file| file.new.is_none());
                (successor, !is_deleted)
            } else {
                let successor = lineage.after(key);
                let has_result = candidate.has(&successor);
                (successor, has_result)
            };
            // A test that is gone, or that still fails, has a finding of its own.
            let is_bent = is_still_there && candidate.failure(&successor, failure, cross).is_none();
            is_bent.then_some(Bent { key, successor, failure: Some(failure) })
        };
        cross.run.failures().filter(|failure| was_hidden(&failure.key)).filter_map(bent).collect()
    }
}

impl Bent<'_> {
    /// Whether this is the candidate's test, or the file that holds it.
    pub fn covers(&self, test: &Test) -> bool {
        self.successor == test.key || (self.successor.is_whole_file() && self.successor.file == test.key.file)
    }
}

fn is_red(test: &Test) -> bool {
    test.outcome.is_failure() || test.outcome == Outcome::Interrupted
}
