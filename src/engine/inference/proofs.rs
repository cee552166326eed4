//! Which obligations of each statement does the evidence meet, and by which tests?

use std::collections::{BTreeSet, HashMap};
use std::ptr;

use super::drift::Drift;
use super::reverts::{PieceProof, Reverts};
use crate::engine::{Case, Runs};
use crate::model::{Code, Criterion, Obligation, ObligationKind, Role, Run, Statement, Status, Test};

/// What the evidence says of one statement.
pub struct Proof<'a> {
    pub statement: &'a Statement,
    /// The first obligation that is not met, and the others of its finding. The rest follow from it.
    pub unmet: Vec<&'a Obligation>,
    /// A mutant of the statement went unnoticed.
    pub has_survivor: bool,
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
        let unmet = self.unmet.iter().map(|obligation| obligation.code());
        unmet.chain(self.has_survivor.then_some(Code::MutantSurvived)).collect()
    }
}

/// One proof for each changed or removed statement of source, and for each kept one that lacks something.
pub fn proofs<'a>(case: &Case<'a>, runs: Runs<'a>) -> Vec<Proof<'a>> {
    let drift = Drift::new(case, runs);
    let files = case.analysis.statements.chunk_by(|first, second| first.file == second.file);
    let of_source = files.filter(|statements| case.roles.needs_witnesses(&statements[0].file)).flatten();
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
    if let Some(first) = unmet.first().map(|obligation| obligation.code()) {
        unmet.retain(|obligation| obligation.code() == first);
    }
    Proof { statement, unmet, has_survivor: false, witnesses: witnesses(statement, run), pieces: Vec::new() }
}

pub fn is_unmet(obligation: &Obligation, statement: &Statement, runs: Runs) -> bool {
    let holds = obligation.given.as_ref().is_none_or(|given| runs.base.meets(given));
    holds && !runs[statement.side()].meets(&obligation.met_by)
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
