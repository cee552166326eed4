//! Does a passing test fail when a piece of the change, which no probe can prove, is taken back alone?

mod search;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use search::{Search, Suite};

use super::{interference, migrations, templates};
use crate::engine::{Case, Runs};
use crate::model::{
    ChangedFile, Criterion, Declaration, FileKind, Obligation, ObligationKind, Piece, Request, Role, Run,
    Side, Split, Statement, Test, TestKey, paths,
};

/// Once this many pieces of a file are unproven, its others are not tried: they could not change the verdict.
const ENOUGH_UNPROVEN: usize = 5;

/// Ordered so that, of two outcomes for one piece, the greater stands.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// No process of the suite's run opened its file, so no revert could be noticed.
    Unread,
    Untried,
    /// Every way to take it back kept the project from parsing, building or loading, or made the tests hang.
    OnlyBreaks,
    /// Every test still passed.
    Unnoticed,
    /// A test failed, but passed the next time, or fails alone without the revert too.
    Unsteady,
    OutOfBudget,
    /// These tests failed twice, and passed without the revert.
    Noticed(BTreeSet<TestKey>),
}

/// What the evidence says of one piece.
#[derive(Clone)]
pub struct PieceProof<'a> {
    pub piece: &'a Piece,
    pub outcome: Outcome,
}

impl PieceProof<'_> {
    pub fn is_proven(&self) -> bool {
        matches!(self.outcome, Outcome::Noticed(_))
    }

    /// Whether this is one of the tests that failed without the piece.
    pub fn is_missed_by(&self, test: &Test) -> bool {
        matches!(&self.outcome, Outcome::Noticed(keys) if keys.contains(&test.key))
    }
}

/// All that was learned by reverting, and what is still to learn.
#[derive(Default)]
pub struct Reverts<'a> {
    /// By the file's path. A file that is absent needs no proof, or cannot have one.
    pub files: BTreeMap<&'a str, Vec<PieceProof<'a>>>,
    /// By the statement's place in the analysis.
    pub statements: BTreeMap<usize, Vec<PieceProof<'a>>>,
    pub wanted: Vec<Request>,
}

impl<'a> Reverts<'a> {
    pub fn weigh(case: &Case<'a>) -> Self {
        let Some(runs) = case.runs() else { return Self::default() };
        let mut reverts = Self::default();
        let files = case.analysis.files.iter().enumerate().filter(|(_, file)| lacks_proof(case, file));
        let files = Vec::from_iter(files.filter_map(|(number, file)| match &file.split {
            Some(Split::Pieces(pieces)) => Some((number, &pieces[..])),
            _ => None,
        }));
        let read = files
            .iter()
            .filter(|(number, pieces)| !pieces.is_empty() && !is_unread(runs, &case.analysis.files[*number]));
        let indifferent =
            search::tests_that_need_none(case, runs.candidate, read.map(|(number, _)| *number).collect());
        for (number, pieces) in files {
            let proofs = match &indifferent {
                Ok(indifferent) => reverts.try_file(case, runs, number, pieces, indifferent),
                Err(_) => {
                    pieces.iter().map(|piece| PieceProof { piece, outcome: Outcome::Untried }).collect()
                }
            };
            reverts.files.insert(case.analysis.files[number].path(), proofs);
        }
        reverts.wanted.extend(indifferent.err().into_iter().flatten());
        let numbered = case.analysis.statements.iter().enumerate();
        let due: Vec<_> = numbered.filter(|(_, statement)| is_due(case, runs, statement)).collect();
        for statements in due.chunk_by(|(_, first), (_, second)| first.file == second.file) {
            reverts.try_statements(case, runs, statements);
        }
        reverts.take_from_shards(case);
        reverts
    }

    fn try_file(
        &mut self,
        case: &Case,
        runs: Runs,
        number: usize,
        pieces: &'a [Piece],
        indifferent: &BTreeSet<&TestKey>,
    ) -> Vec<PieceProof<'a>> {
        let file = &case.analysis.files[number];
        if is_unread(runs, file) {
            return pieces.iter().map(|piece| PieceProof { piece, outcome: Outcome::Unread }).collect();
        }
        let suite =
            Suite::new(runs.candidate, likely_tests(case, runs.candidate, file.path())).without(indifferent);
        let mut trial = Trial::new(Search::of_file(case, suite, number, pieces), &mut self.wanted);
        pieces.iter().map(|piece| trial.next(piece, Standard::Revert)).collect()
    }

    /// The statements are of one file.
    fn try_statements(&mut self, case: &Case, runs: Runs, statements: &[(usize, &'a Statement)]) {
        let suite = Suite::new(runs.candidate, likely_tests(case, runs.candidate, &statements[0].1.file));
        let pieces = statements.iter().flat_map(|(_, statement)| &statement.pieces);
        let mut trial = Trial::new(Search::of_code(case, suite, pieces), &mut self.wanted);
        for (number, statement) in statements {
            let needs_a_revert = |obligation: &Obligation| {
                matches!(&obligation.kind, ObligationKind::Declaration(declaration) if !declaration.needs_only_a_read())
                    || lacks_a_probe(case, statement, obligation)
            };
            let standard =
                if unmet(runs, statement).any(needs_a_revert) { Standard::Revert } else { Standard::Use };
            let pieces = statement
                .pieces
                .iter()
                .filter(|piece| !migrations::is_idle(runs.candidate, statement, piece));
            let proofs = pieces.map(|piece| trial.next(piece, standard));
            self.statements.insert(*number, proofs.collect());
        }
    }

    /// A failure and its control count only if one machine ran both, so each shard is weighed by itself.
    fn take_from_shards(&mut self, case: &Case<'a>) {
        for evidence in &case.evidence.shards {
            let mut shard = Self::weigh(&Case::new(case.rules, case.analysis, evidence, case.options));
            let improve = |own: &mut Vec<PieceProof>, theirs: Option<Vec<PieceProof>>| {
                for (own, theirs) in own.iter_mut().zip(theirs.into_iter().flatten()) {
                    own.outcome = theirs.outcome.max(own.outcome.clone());
                }
            };
            self.files.iter_mut().for_each(|(path, own)| improve(own, shard.files.remove(path)));
            self.statements
                .iter_mut()
                .for_each(|(number, own)| improve(own, shard.statements.remove(number)));
        }
    }
}

/// What a test must do to prove a piece.
#[derive(Clone, Copy, PartialEq)]
enum Standard {
    /// It fails with the piece reverted.
    Revert,
    /// It does that, or fails without what the piece made. This stands in for executing the piece.
    Use,
}

/// Tries the pieces of one file in order.
struct Trial<'a, 'w> {
    search: Search<'a>,
    wanted: &'w mut Vec<Request>,
    /// The pieces so far that are unproven, or waiting for a run.
    unproven: usize,
}

impl<'a, 'w> Trial<'a, 'w> {
    fn new(search: Search<'a>, wanted: &'w mut Vec<Request>) -> Self {
        Self { search, wanted, unproven: 0 }
    }

    fn next<'p>(&mut self, piece: &'p Piece, standard: Standard) -> PieceProof<'p> {
        if self.unproven >= ENOUGH_UNPROVEN || !self.search.can_begin() {
            return PieceProof { piece, outcome: Outcome::Untried };
        }
        let outcome = self.outcome(piece, standard).unwrap_or_else(|missing| {
            for request in missing {
                if !self.wanted.contains(&request) {
                    self.wanted.push(request);
                }
            }
            Outcome::Untried
        });
        let proof = PieceProof { piece, outcome };
        self.unproven += usize::from(!proof.is_proven());
        proof
    }

    fn outcome(&self, piece: &Piece, standard: Standard) -> search::Known<Outcome> {
        let reverted = self.search.reverts(piece)?;
        if standard == Standard::Use && reverted <= Outcome::Unnoticed {
            return Ok(reverted.max(self.search.erasures(piece)?));
        }
        Ok(reverted)
    }
}

/// Whether a changed file that is not measured may affect behaviour.
pub fn lacks_proof(case: &Case, file: &ChangedFile) -> bool {
    let is_code = case.analysis.code_files.contains(file.path());
    match &file.kind {
        FileKind::Unmeasured(_) if templates::is_judged_by_rendering(case, file) => false,
        FileKind::Unmeasured(_) => {
            let is_test_data = !is_code && file.paths().all(|path| case.roles.of(path) == Role::Test);
            !is_test_data && file.paths().any(|path| case.roles.needs_witnesses(path))
        }
        FileKind::Inert => !is_code && case.roles.opened_by(file).is_some(),
        FileKind::Measured | FileKind::Settings => false,
    }
}

/// Whether the suite is known to have left the file alone. It can only open a path that its side has.
pub fn is_unread(runs: Runs, file: &ChangedFile) -> bool {
    let is_unopened = |side: Side| file.on(side).is_none_or(|path| runs[side].unopened.contains(path));
    is_unopened(Side::Candidate) && (file.old == file.new || is_unopened(Side::Base))
}

fn unmet<'a>(runs: Runs, statement: &'a Statement) -> impl Iterator<Item = &'a Obligation> {
    statement
        .obligations
        .iter()
        .filter(move |obligation| super::proofs::is_unmet(obligation, statement, runs))
}

/// A revert stands in only for a use that nothing saw, or for a test's execution of code that ran at load.
fn is_due(case: &Case, runs: Runs, statement: &Statement) -> bool {
    let candidate = runs.candidate;
    let is_run_by_a_test =
        || statement.function.is_some() && !super::proofs::witnesses(statement, candidate).is_empty();
    let may_be_reverted = |obligation: &Obligation| match &obligation.kind {
        ObligationKind::Declaration(Declaration::UndefinedExports { .. }) => false,
        // A test that goes through the statement another way would miss it too, and say nothing of this branch.
        ObligationKind::Branch(_) if is_run_by_a_test() => lacks_a_probe(case, statement, obligation),
        ObligationKind::Declaration(Declaration::Signature { .. })
        | ObligationKind::Execution(_)
        | ObligationKind::Branch(_) => {
            ran_at_load(candidate, &obligation.met_by) || lacks_a_probe(case, statement, obligation)
        }
        ObligationKind::Declaration(_) => true,
        _ => false,
    };
    !statement.pieces.is_empty()
        && unmet(runs, statement).next().is_some()
        && unmet(runs, statement).all(may_be_reverted)
        && case.roles.needs_witnesses(&statement.file)
        && !candidate.other_copies.contains_key(&statement.file)
}

fn ran_at_load(run: &Run, criterion: &Criterion) -> bool {
    let mut places = criterion.sites().into_iter().filter_map(|site| run.sites.binary_search(site).ok());
    places.any(|place| run.outside.contains(&(place as u32)))
}

/// The tests that the change touches, that opened the file or ran its code, or that are named after it.
fn likely_tests<'a>(case: &Case, candidate: &'a Run, path: &str) -> BTreeSet<&'a TestKey> {
    let stem = paths::name(path).split('.').find(|part| !part.is_empty());
    let openers = candidate.opened.get(path);
    let is_likely = |test: &&Test| {
        let file = &test.key.file;
        case.analysis.changed_file(file).is_some()
            || openers.is_some_and(|openers| openers.contains(file))
            || stem.is_some_and(|stem| paths::name(file).contains(stem))
            || test.hits.iter().any(|&hit| *candidate.sites[hit as usize].file == *path)
    };
    candidate.passes().filter(is_likely).map(|test| &test.key).collect()
}

/// Whether the obligation lies in code that probes break.
fn lacks_a_probe(case: &Case, statement: &Statement, obligation: &Obligation) -> bool {
    interference::left_out(case, statement.side(), &obligation.met_by).is_some()
}
