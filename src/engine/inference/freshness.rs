//! Does a cached base still say what a fresh one would?
//!
//! The cache's key cannot cover all that a test can see. So what would excuse the change is checked again in a
//! short run, and what would be held against it is confirmed on a fresh base.

use std::collections::BTreeSet;

use crate::engine::{Case, Runs};
use crate::model::{
    Code, Criterion, Cut, Finding, Outcome, Request, Run, RunKind, Selection, Side, Status, Test, TestKey,
};

/// The findings that the base's run has no part in. A regression has a recheck of its own.
const OF_THE_CANDIDATE_ALONE: [Code; 8] = [
    Code::NotExecuted,
    Code::BranchNotTaken,
    Code::ImportTimeOnly,
    Code::MutantSurvived,
    Code::UnmeasuredFile,
    Code::HarnessChanged,
    Code::TestAwareCode,
    Code::ScopeNarrowed,
];
/// If the base now takes this many times as long, the time that its cached run allowed the candidate was too short.
const SLOWDOWN: f64 = 2.0;

/// The run that takes the place of a cached base.
pub fn fresh_base(case: &Case) -> Request {
    Request::Remeasure {
        side: Side::Base,
        selection: Selection::All,
        unprobed: case.evidence.unprobed(Side::Base).to_vec(),
    }
}

/// The spot check of a cached base or, once that has shown a difference, a fresh base.
pub fn check_excuses(case: &Case, base: &Run) -> Option<Request> {
    if !base.cached {
        return None;
    }
    let excuses = Excuses::of(case, base);
    let selection = excuses.selection(case);
    if selection.is_empty() {
        return None;
    }
    let request = Request::SpotCheck(selection.clone());
    match case.evidence.answer_to(&request) {
        None => Some(request),
        Some(today) if excuses.hold_in(today, &selection) => None,
        Some(_) => Some(fresh_base(case)),
    }
}

/// A fresh base, if any of these findings may rest on a cached one.
pub fn confirm_findings(case: &Case, base: &Run, findings: &[Finding]) -> Option<Request> {
    let rests_on_the_base = |finding: &Finding| !OF_THE_CANDIDATE_ALONE.contains(&finding.code);
    (base.cached && findings.iter().any(rests_on_the_base)).then(|| fresh_base(case))
}

/// A run that was ended by a cached base's time gets another chance if the base itself has become slower.
pub fn confirm_hang(case: &Case, runs: Runs, suite: &Selection) -> Option<Request> {
    let Some(Cut::Stalled { .. }) = runs.candidate.cut else { return None };
    if runs.base.cached {
        return Some(fresh_base(case));
    }
    let cached = case.evidence.all(RunKind::Base).find(|base| base.cached)?;
    (runs.base.seconds > SLOWDOWN * cached.seconds).then(|| Request::Remeasure {
        side: Side::Candidate,
        selection: suite.clone(),
        unprobed: case.evidence.unprobed(Side::Candidate).to_vec(),
    })
}

/// What a cached base says in the change's favour.
struct Excuses<'a> {
    base: &'a Run,
    /// What the base met, and so proved of the code that the change removes.
    removals: Vec<&'a Criterion>,
}

impl<'a> Excuses<'a> {
    fn of(case: &Case<'a>, base: &'a Run) -> Self {
        let removed = case.analysis.statements.iter().filter(|statement| statement.status == Status::Removed);
        let criteria = removed.flat_map(|statement| &statement.obligations).map(|removal| &removal.met_by);
        let is_by_a_test = |criterion: &&Criterion| {
            base.meets(criterion) && criterion.sites().iter().any(|site| base.is_witnessed(site))
        };
        Self { base, removals: criteria.filter(is_by_a_test).collect() }
    }

    /// The tests that were switched off, a witness of each removal, and the edited files of tests, which may
    /// hold a test by now that they did not then.
    fn selection(&self, case: &Case) -> Selection {
        let disabled = self.base.tests.iter().filter(|test| test.outcome.is_disabled());
        let sites = self.removals.iter().flat_map(|criterion| criterion.sites());
        let quickest = |first: &&Test, second: &&Test| first.seconds.total_cmp(&second.seconds);
        let witnesses = sites.filter_map(|site| self.base.witnesses(site).min_by(quickest));
        let with_tests = case.analysis.bodies_on(Side::Base).map(|body| &body.file);
        let edited = BTreeSet::from_iter(with_tests)
            .into_iter()
            .filter(|file| case.analysis.files.iter().any(|changed| changed.on(Side::Base) == Some(file)));
        let edited: Vec<TestKey> = edited.map(|file| TestKey::whole_file(file)).collect();
        disabled.chain(witnesses).map(|test| &test.key).chain(&edited).collect()
    }

    fn hold_in(&self, today: &Run, selection: &Selection) -> bool {
        today.is_complete()
            && !today.has_a_failure()
            && outcomes(today, selection) == outcomes(self.base, selection)
            && self.removals.iter().all(|criterion| today.meets(criterion))
    }
}

/// How each row of the selected tests ended. The rows' names are left out, as they may differ from run to run.
fn outcomes<'a>(run: &'a Run, selection: &Selection) -> Vec<(&'a TestKey, Outcome)> {
    let selected = run.tests.iter().filter(|test| selection.contains(&test.key));
    let mut outcomes: Vec<_> = selected.map(|test| (&test.key, test.outcome)).collect();
    outcomes.sort();
    outcomes
}
