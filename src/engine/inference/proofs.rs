//! Which obligations of each statement does the evidence meet, and by which tests?

use std::collections::{BTreeSet, HashMap};
use std::ptr;

use super::drift::Drift;
use super::reverts::{PieceProof, Reverts};
use super::{migrations, templates};
use crate::engine::{Case, Runs};
use crate::model::{
    Branch, Code, Criterion, Obligation, ObligationKind, PlatformGuard, Role, Run, Statement, Status, Test,
};

/// What the evidence says of one statement.
pub struct Proof<'a> {
    pub statement: &'a Statement,
    /// The first obligation that is not met, and the others of its finding. The rest follow from it.
    pub unmet: Vec<&'a Obligation>,
    /// If this is set, it is this platform's answer to the guard that kept the tests from `unmet`.
    pub shut_by: Option<&'a PlatformGuard>,
    /// A mutant of the statement went unnoticed.
    pub has_survivor: bool,
    /// Its function answers some call differently than it did, and no test notices.
    pub differs: bool,
    pub witnesses: Vec<&'a Test>,
    /// What reverting showed, if the statement needed it.
    pub pieces: Vec<PieceProof<'a>>,
}

impl Proof<'_> {
    pub fn is_by_reverting(&self) -> bool {
        !self.pieces.is_empty() && self.pieces.iter().all(PieceProof::is_proven)
    }

    /// What the statement lacks. It is proven if this is empty.
    pub fn codes(&self) -> BTreeSet<Code> {
        let unmet = self
            .unmet
            .iter()
            .map(|obligation| self.shut_by.map_or(obligation.code(), |_| Code::OtherPlatform));
        unmet
            .chain(self.has_survivor.then_some(Code::MutantSurvived))
            .chain(self.differs.then_some(Code::BehaviourChanged))
            .collect()
    }
}

/// One proof for each changed or removed statement of source, and for each kept one that lacks something.
pub fn proofs<'a>(case: &Case<'a>, runs: Runs<'a>) -> Vec<Proof<'a>> {
    let drift = Drift::new(case, runs);
    let files = case.analysis.statements.chunk_by(|first, second| first.file == second.file);
    let is_source = |path: &str| case.roles.needs_witnesses(path) && !templates::is_data(case, path);
    let of_source = files.filter(|statements| is_source(&statements[0].file)).flatten();
    of_source
        .filter(|statement| statement.role == Role::Source || !case.roles.yields_tests(&statement.file))
        .map(|statement| proof(statement, runs, &drift))
        .filter(|proof| proof.statement.status != Status::Kept || !proof.unmet.is_empty())
        .collect()
}

fn proof<'a>(statement: &'a Statement, runs: Runs<'a>, drift: &Drift) -> Proof<'a> {
    let run = runs[statement.side()];
    let is_unmet = |obligation: &&Obligation| match obligation.kind {
        ObligationKind::StillRuns { .. } => drift.is_confirmed(obligation),
        _ => is_unmet(obligation, statement, runs),
    };
    let mut unmet: Vec<&Obligation> = statement.obligations.iter().filter(is_unmet).collect();
    let shut_by = |obligation: &Obligation| platform_guard(statement, obligation, run);
    // What a test can cure on this platform comes first.
    if unmet.iter().any(|obligation| shut_by(obligation).is_none()) {
        unmet.retain(|obligation| shut_by(obligation).is_none());
    }
    let shut_by = unmet.first().and_then(|obligation| shut_by(obligation));
    if let Some(first) = unmet.first().map(|obligation| obligation.code()) {
        unmet.retain(|obligation| obligation.code() == first);
    }
    Proof {
        statement,
        unmet,
        shut_by,
        has_survivor: false,
        differs: false,
        witnesses: witnesses(statement, run),
        pieces: Vec::new(),
    }
}

/// The guard that was asked, never gave the answer that the obligation needs, and here never will.
fn platform_guard<'a>(
    statement: &'a Statement,
    obligation: &Obligation,
    run: &Run,
) -> Option<&'a PlatformGuard> {
    let decides = |guard: &PlatformGuard| match &obligation.kind {
        ObligationKind::Use(_) => false,
        _ if !guard.is_inside => true,
        ObligationKind::Branch(Branch::Condition { code, .. } | Branch::Operand { code, .. }) => {
            code.contains(&guard.code)
        }
        ObligationKind::Branch(Branch::Part { .. }) => true,
        _ => false,
    };
    statement
        .platform_guards
        .iter()
        .find(|guard| decides(guard) && run.ran(&guard.shut) && !run.ran(&guard.open))
}

pub fn is_unmet(obligation: &Obligation, statement: &Statement, runs: Runs) -> bool {
    let holds = obligation.given.as_ref().is_none_or(|given| runs.base.meets(given));
    let is_idle =
        obligation.is_about_a_migration_step() && migrations::has_only_idle_steps(runs.candidate, statement);
    holds && !is_idle && !runs[statement.side()].meets(&obligation.met_by)
}

/// A statement whose pieces are all proven lacks nothing, and its witnesses are the tests that missed them.
pub fn add_reverts<'a>(case: &Case, candidate: &'a Run, reverts: &Reverts<'a>, proofs: &mut [Proof<'a>]) {
    let numbered = reverts.statements.iter();
    let by_statement: HashMap<_, _> = numbered
        .map(|(number, pieces)| (ptr::from_ref(&case.analysis.statements[*number]), pieces))
        .collect();
    for proof in proofs {
        if let Some(&pieces) = by_statement.get(&ptr::from_ref(proof.statement)) {
            proof.pieces.clone_from(pieces);
        }
        if proof.is_by_reverting() {
            proof.unmet.clear();
            proof.shut_by = None;
            let is_witness = |test: &&Test| proof.pieces.iter().any(|piece| piece.is_missed_by(test));
            proof.witnesses = candidate.passes().filter(is_witness).collect();
        }
    }
}

/// The passing tests that executed a statement or, if it only loads, that used what it made.
pub fn witnesses<'a>(statement: &Statement, run: &'a Run) -> Vec<&'a Test> {
    let mut criteria = statement.obligations.iter().map(|obligation| &obligation.met_by);
    let telling = criteria
        .find(|criterion| !matches!(criterion, Criterion::Ran(_)) && **criterion != Criterion::IMPOSSIBLE);
    let sites = telling.into_iter().flat_map(Criterion::sites);
    let mut tests: Vec<&Test> = sites.flat_map(|site| run.witnesses(site)).collect();
    // All are elements of `run.tests`, so their addresses give the run's own order.
    tests.sort_by_key(|test| ptr::from_ref(*test));
    tests.dedup_by_key(|test| ptr::from_ref(*test));
    tests
}
