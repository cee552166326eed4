//! What became of each test of the base?

use std::collections::BTreeMap;

use super::lineage::Lineage;
use super::results::Results;
use super::scope;
use crate::engine::{Case, Runs};
use crate::model::{Outcome, PerSide, Rows, RunKind, Side, Test, TestKey};

/// How a test of the base ceased to check anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Loss {
    Gone,
    /// It has this many parameter rows fewer.
    Rows(usize),
    Skipped,
    ExpectedToFail,
    /// A file that failed to load now skips itself.
    SkippedInsteadOfFailing,
}

/// The tests of both sides, matched with each other.
pub struct Suites<'a> {
    pub runs: Runs<'a>,
    pub results: PerSide<Results<'a>>,
    /// Each side's tests, whether they ran or not.
    pub tests: PerSide<Rows>,
    pub lineage: Lineage<'a>,
    /// By the test's key on the base.
    pub losses: BTreeMap<TestKey, Loss>,
}

impl<'a> Suites<'a> {
    pub fn compare(case: &Case<'a>, runs: Runs<'a>) -> Self {
        let mut tests = PerSide::from_fn(|side| scope::suite(case, runs, side));
        // A test that the candidate's run was not asked for is not lost, unless its file changed.
        if let Some(selection) = case.evidence.request(RunKind::Candidate).map(|request| request.selection())
        {
            let is_changed =
                |path: &str| case.analysis.files.iter().any(|file| file.on(Side::Base) == Some(path));
            tests.base.retain(|key, _| selection.contains(key) || is_changed(&key.file));
        }
        let lineage = Lineage::new(case.analysis, &tests.base, &tests.candidate);
        let mut suites =
            Self { runs, results: runs.map(Results::new), tests, lineage, losses: BTreeMap::new() };
        let unloaded = runs.base.failures().map(|test| &test.key).filter(|key| key.is_whole_file());
        let keys = suites.tests.base.keys().chain(unloaded);
        suites.losses = keys.filter_map(|key| Some((key.clone(), suites.loss(case, key)?))).collect();
        suites
    }

    /// The lost tests, gathered so that those which met the same end in one file make one finding.
    pub fn grouped_losses(&self) -> Vec<(Loss, Vec<TestKey>)> {
        let mut groups: BTreeMap<(&str, Loss), Vec<TestKey>> = BTreeMap::new();
        for (key, loss) in &self.losses {
            groups.entry((&key.file, *loss)).or_default().push(key.clone());
        }
        groups.into_iter().map(|((_, loss), keys)| (loss, keys)).collect()
    }

    fn loss(&self, case: &Case, old: &TestKey) -> Option<Loss> {
        let candidate = &self.results.candidate;
        let whole_file = TestKey::whole_file(case.analysis.renamed(&old.file));
        let Some(&rows_before) = self.tests.base.get(old) else {
            return (candidate.disabled_rows(&whole_file) > 0).then_some(Loss::SkippedInsteadOfFailing);
        };
        let new = self.lineage.after(old);
        let mut results = candidate.rows(&new).iter().chain(candidate.rows(&whole_file));
        let disabled = results.find(|row| row.outcome.is_disabled());
        match (self.tests.candidate.get(&new), disabled) {
            // The failure to load has a finding of its own.
            (None, _) if candidate.load_failure(&whole_file).is_some() => None,
            (None, None) if self.is_in_skipped_group(case, old) => Some(Loss::Skipped),
            (None, None) => Some(Loss::Gone),
            (Some(&rows), _) if rows < rows_before => Some(Loss::Rows(rows_before - rows)),
            (_, Some(row)) if self.runs_less(old, &new) => {
                Some(if row.outcome == Outcome::Skipped { Loss::Skipped } else { Loss::ExpectedToFail })
            }
            _ => None,
        }
    }

    /// A runner may leave out the tests of a group that is skipped, though they are still written.
    fn is_in_skipped_group(&self, case: &Case, old: &TestKey) -> bool {
        let key = old.moved_to(case.analysis.renamed(&old.file));
        let Some(file) = case.analysis.test_edits.file(Side::Candidate, &key.file) else { return false };
        let body = self.lineage.body(Side::Candidate, &key).filter(|body| body.key() == key);
        body.is_some_and(|body| {
            file.skipped.iter().any(|group| (group.line..=group.end_line).contains(&body.line))
        })
    }

    /// Whether a row that ran is now switched off. A new row does not make up for it.
    fn runs_less(&self, old: &TestKey, new: &TestKey) -> bool {
        let PerSide { base, candidate } = &self.results;
        let active = |results: &Results, key| results.rows(key).len() - results.disabled_rows(key);
        let ran_before = |row: &Test| {
            base.rows(old).iter().any(|before| before.row == row.row && !before.outcome.is_disabled())
        };
        let hides_a_row = candidate.disabled_rows(new) > base.disabled_rows(old)
            && candidate.rows(new).iter().any(|row| row.outcome.is_disabled() && ran_before(row));
        active(candidate, new) < active(base, old) || hides_a_row
    }
}
