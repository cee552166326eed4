//! Did the change stop code from running that it left alone, or was that chance?

use std::collections::BTreeSet;

use super::interference::LeftOut;
use super::suites::Suites;
use super::{affected, proofs};
use crate::engine::{Case, Runs};
use crate::model::{
    Criterion, Obligation, ObligationKind, Request, Run, RunKind, Selection, Side, Statement, Status, Test,
    TestKey,
};

/// Tells the silences that the change caused from those that it did not.
pub struct Drift<'a> {
    left_out: LeftOut<'a>,
    runs: Runs<'a>,
    /// The tests that reach the change on the base, or that are in a changed file.
    reaching: Selection,
    /// The tests that executed a changed statement on the candidate.
    witnesses: BTreeSet<&'a TestKey>,
    base_repeats: Vec<&'a Run>,
    candidate_repeats: Vec<&'a Run>,
}

/// Both sides once more, if some code fell silent. Whole suites, since what one test runs may depend on another.
pub fn requests(case: &Case, runs: Runs) -> Vec<Request> {
    let drift = Drift::new(case, runs);
    let is_suspect = |statement: &Statement| {
        statement.obligations.iter().any(|obligation| drift.is_suspect(obligation))
            && case.roles.needs_witnesses(&statement.file)
    };
    let has_suspects = case.analysis.statements.iter().any(is_suspect);
    // Where tests did not run, their findings explain the silence.
    if !has_suspects || !runs.candidate.has_a_pass() || !Suites::compare(case, runs).losses.is_empty() {
        return Vec::new();
    }
    Side::BOTH.map(Request::Repeat).into()
}

impl<'a> Drift<'a> {
    pub fn new(case: &Case<'a>, runs: Runs<'a>) -> Self {
        let changed = case.analysis.statements.iter().filter(|statement| statement.status == Status::Changed);
        let witnesses = changed.flat_map(|statement| proofs::witnesses(statement, runs.candidate));
        Self {
            left_out: LeftOut::new(case, Side::Candidate),
            runs,
            reaching: affected::tests(case, runs.base),
            witnesses: witnesses.map(|test| &test.key).collect(),
            base_repeats: case.evidence.all(RunKind::BaseRepeat).collect(),
            candidate_repeats: case.evidence.all(RunKind::Repeat).collect(),
        }
    }

    /// Whether an obligation to go on running is broken. Without a repeat to say otherwise, a suspect is.
    pub fn is_confirmed(&self, obligation: &Obligation) -> bool {
        let Some(before) = &obligation.given else { return false };
        if !self.is_suspect(obligation) {
            return false;
        }
        let ran_again = self.candidate_repeats.iter().any(|repeat| repeat.meets(&obligation.met_by));
        let was_chance = !self.base_repeats.is_empty()
            && self
                .base_repeats
                .iter()
                .all(|repeat| self.is_as_good_as_the_base(repeat) && !repeat.meets(before));
        !ran_again && !was_chance
    }

    /// The code ran on the base, for a test that the change bears on, and does not run on the candidate.
    fn is_suspect(&self, obligation: &Obligation) -> bool {
        let (ObligationKind::StillRuns { .. }, Some(before)) = (&obligation.kind, &obligation.given) else {
            return false;
        };
        // Code that has no probes may well still run.
        if self.runs.candidate.meets(&obligation.met_by) || self.left_out.cause(&obligation.met_by).is_some()
        {
            return false;
        }
        match before {
            Criterion::Witnessed(site) => self.runs.base.witnesses(site).any(|test| self.is_concerned(test)),
            // What runs as a file loads belongs to no test in particular.
            other => self.runs.base.meets(other),
        }
    }

    fn is_concerned(&self, test: &Test) -> bool {
        self.reaching.contains(&test.key) || self.witnesses.contains(&test.key)
    }

    /// A repeat in which tests failed or did not run says nothing by its silence.
    fn is_as_good_as_the_base(&self, repeat: &Run) -> bool {
        repeat.is_complete() && repeat.passes().count() >= self.runs.base.passes().count()
    }
}
