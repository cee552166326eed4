//! Looks for a test that fails with one piece taken back, and makes sure that the failure says something.

use std::collections::{BTreeMap, BTreeSet};

use super::Outcome;
use crate::engine::Case;
use crate::engine::inference::results::Results;
use crate::model::{self, Attempt, Cut, Piece, Request, Revert, Run, Selection, Syntax, Test, TestKey, text};

/// A search goes on past a failure that shows nothing, but for no more than this many runs.
const MOST_RUNS: usize = 4;
const MANY_FILES: usize = 3;

/// An answer, or the runs that it takes.
pub type Known<T> = Result<T, Vec<Request>>;

type Tests<'a> = BTreeSet<&'a TestKey>;

/// The tests that could notice a revert: those of which a row passed with the change, and none failed.
pub struct Suite<'a> {
    candidate: &'a Run,
    likely: Tests<'a>,
    rest: Tests<'a>,
}

impl<'a> Suite<'a> {
    pub fn new(candidate: &'a Run, likely: Tests<'a>) -> Self {
        let failing: Tests = candidate.failures().map(|test| &test.key).collect();
        let passing = candidate.passes().map(|test| &test.key).filter(|key| !failing.contains(key));
        let (likely, rest) = passing.partition(|key| likely.contains(key));
        Self { candidate, likely, rest }
    }

    pub fn without(mut self, tests: &BTreeSet<&TestKey>) -> Self {
        self.likely.retain(|key| !tests.contains(key));
        self.rest.retain(|key| !tests.contains(key));
        self
    }

    /// Names a file in place of its tests where all of them are wanted, which keeps the runners' filters short.
    fn selecting(&self, tests: &Tests) -> Selection {
        let others = self.candidate.tests.iter().filter(|test| !tests.contains(&test.key));
        let in_part: BTreeSet<&str> = others.map(|test| test.key.file.as_str()).collect();
        let widened = |key: &&TestKey| {
            if in_part.contains(key.file.as_str()) { (*key).clone() } else { TestKey::whole_file(&key.file) }
        };
        tests.iter().map(widened).collect::<Vec<_>>().iter().collect()
    }
}

/// The tests that pass with all of these files taken back. With many files, as of translations, that one run
/// spares most others.
pub fn tests_that_need_none<'a>(case: &Case, candidate: &'a Run, files: BTreeSet<usize>) -> Known<Tests<'a>> {
    if files.len() < MANY_FILES || !can_begin(case, candidate) {
        return Ok(Tests::new());
    }
    let suite = Suite::new(candidate, Tests::new());
    let joint = Revert { whole_files: files, ..Revert::default() };
    let request = reverted(&joint, suite.selecting(&suite.rest), Attempt::Survey);
    let results = Results::new(case.evidence.answer_to(&request).ok_or_else(|| vec![request])?);
    Ok(suite.rest.into_iter().filter(|key| has_passed(&results, key)).collect())
}

/// Merged evidence holds the runs of several machines, which must not be read as one search.
fn can_begin(case: &Case, candidate: &Run) -> bool {
    candidate.is_complete() && candidate.has_a_pass() && case.evidence.shards.is_empty()
}

/// The search for the pieces of one file.
pub struct Search<'a> {
    case: &'a Case<'a>,
    suite: Suite<'a>,
    /// It takes back all of the pieces at once. `None` if there is only one.
    joint: Option<Revert>,
}

impl<'a> Search<'a> {
    pub fn of_file(case: &'a Case<'a>, suite: Suite<'a>, file: usize, pieces: &[Piece]) -> Self {
        Self { case, suite, joint: (pieces.len() > 1).then(|| Revert::of_file(file)) }
    }

    pub fn of_code<'p>(
        case: &'a Case<'a>,
        suite: Suite<'a>,
        pieces: impl Iterator<Item = &'p Piece>,
    ) -> Self {
        let reverts: Vec<&Revert> = pieces.filter_map(|piece| piece.reverts.first()).collect();
        let mut joint = Revert::default();
        reverts.iter().for_each(|revert| joint.include(revert));
        Self { case, suite, joint: (reverts.len() > 1).then_some(joint) }
    }

    pub fn can_begin(&self) -> bool {
        can_begin(self.case, self.suite.candidate)
    }

    pub fn reverts(&self, piece: &Piece) -> Known<Outcome> {
        self.first_that_works(&piece.reverts, |revert| {
            self.in_stages(piece, revert, || self.suspects_among_the_rest())
        })
    }

    /// One stand-in may happen to act as the real value does, so each is tried until a test notices.
    pub fn erasures(&self, piece: &Piece) -> Known<Outcome> {
        let mut outcome = Outcome::OnlyBreaks;
        for erasure in &piece.erasures {
            outcome = outcome.max(self.in_stages(piece, erasure, || Ok(self.suite.rest.clone()))?);
            if outcome >= Outcome::OutOfBudget {
                break;
            }
        }
        Ok(outcome)
    }

    fn first_that_works(
        &self,
        ways: &[Revert],
        try_one: impl Fn(&Revert) -> Known<Outcome>,
    ) -> Known<Outcome> {
        for revert in ways {
            let outcome = try_one(revert)?;
            if outcome != Outcome::OnlyBreaks {
                return Ok(outcome);
            }
        }
        Ok(Outcome::OnlyBreaks)
    }

    fn in_stages(
        &self,
        piece: &Piece,
        revert: &Revert,
        rest: impl Fn() -> Known<Tests<'a>>,
    ) -> Known<Outcome> {
        let first = self.among(piece, revert, self.suite.likely.clone())?;
        // What keeps the likely tests from loading is better taken back in the next way than tried on others.
        if matches!(first, Outcome::Noticed(_) | Outcome::OutOfBudget | Outcome::OnlyBreaks) {
            return Ok(first);
        }
        Ok(match self.among(piece, revert, rest()?)? {
            Outcome::OnlyBreaks if first == Outcome::Unnoticed => Outcome::OnlyBreaks,
            second => first.max(second),
        })
    }

    /// A test that passes with all of the pieces taken back needs none of them, so one run spares many.
    fn suspects_among_the_rest(&self) -> Known<Tests<'a>> {
        let rest = &self.suite.rest;
        let Some(joint) = self.joint.as_ref().filter(|_| !rest.is_empty()) else { return Ok(rest.clone()) };
        let results =
            Results::new(self.answer(reverted(joint, self.suite.selecting(rest), Attempt::Survey))?);
        Ok(rest.iter().copied().filter(|key| !has_passed(&results, key)).collect())
    }

    fn among(&self, piece: &Piece, revert: &Revert, mut tests: Tests<'a>) -> Known<Outcome> {
        let mut outcome = Outcome::Unnoticed;
        for _ in 0..MOST_RUNS {
            if tests.is_empty() {
                return Ok(outcome);
            }
            let run = self.answer(reverted(revert, self.suite.selecting(&tests), Attempt::Search))?;
            let results = Results::new(run);
            let suspects: Tests =
                tests.iter().copied().filter(|key| self.failure(&results, key).is_some()).collect();
            if !suspects.is_empty() {
                outcome = self.confirmed(piece, revert, &suspects)?;
            } else if run.has_a_failure() {
                outcome = Outcome::OnlyBreaks;
            }
            if matches!(outcome, Outcome::Noticed(_) | Outcome::OutOfBudget) {
                return Ok(outcome);
            }
            if run.cut == Some(Cut::OutOfBudget) {
                return Ok(Outcome::OutOfBudget);
            }
            // A test that is named after the data may be gone with it.
            if run.is_green() {
                return Ok(outcome);
            }
            let before = tests.len();
            tests.retain(|key| !has_ended(&results, key) && results.load_failure(key).is_none());
            if tests.len() == before {
                break;
            }
        }
        Ok(if tests.is_empty() || outcome == Outcome::Unsteady { outcome } else { Outcome::OnlyBreaks })
    }

    /// A failure of the test itself, unless its error says that a name is missing or a text does not parse.
    fn failure<'r>(&self, results: &Results<'r>, key: &TestKey) -> Option<&'r Test> {
        let is_breakage = |test: &Test| {
            let class = test.failure.as_ref().and_then(|failure| failure.error_class.as_deref());
            class.is_some_and(|class| self.case.rules.reverting.breakage.matches(class))
        };
        let has_failed =
            |test: &Test| matches!(test.outcome, model::Outcome::Failed | model::Outcome::Crashed);
        results.rows(key).iter().copied().find(|test| has_failed(test) && !is_breakage(test))
    }

    /// The suspects must fail again by themselves, and pass by themselves without the revert.
    fn confirmed(&self, piece: &Piece, revert: &Revert, suspects: &Tests) -> Known<Outcome> {
        let selection: Selection = suspects.iter().copied().collect();
        let mut requests = vec![
            reverted(revert, selection.clone(), Attempt::Repeat),
            Request::RevertControl(selection.clone()),
        ];
        if let (Syntax::Unknown { .. }, Some(joint)) = (&piece.syntax, &self.joint) {
            requests.push(reverted(joint, selection, Attempt::Survey));
        }
        let runs = self.answers(requests)?;
        let (repeat, control) = (Results::new(runs[0]), Results::new(runs[1]));
        let steady = suspects.iter().filter(|key| has_passed(&control, key));
        let mut failures: BTreeMap<&TestKey, &Test> =
            steady.filter_map(|key| Some((*key, self.failure(&repeat, key)?))).collect();
        let mut otherwise = Outcome::Unsteady;
        if let (Syntax::Unknown { own_words }, Some(whole)) = (&piece.syntax, runs.get(2))
            && !failures.is_empty()
        {
            let whole = Results::new(whole);
            failures.retain(|key, failure| is_no_parse_error(failure, whole.rows(key), own_words));
            otherwise = Outcome::OnlyBreaks;
        }
        Ok(if !failures.is_empty() {
            Outcome::Noticed(failures.into_keys().cloned().collect())
        } else if runs.iter().any(|run| run.cut == Some(Cut::OutOfBudget)) {
            Outcome::OutOfBudget
        } else {
            otherwise
        })
    }

    fn answer(&self, request: Request) -> Known<&'a Run> {
        self.case.evidence.answer_to(&request).ok_or_else(|| vec![request])
    }

    fn answers(&self, requests: Vec<Request>) -> Known<Vec<&'a Run>> {
        let runs = requests.iter().map(|request| self.case.evidence.answer_to(request));
        runs.collect::<Option<_>>().ok_or(requests)
    }
}

fn reverted(revert: &Revert, selection: Selection, attempt: Attempt) -> Request {
    Request::Revert { revert: revert.clone(), selection, attempt }
}

fn has_ended(results: &Results, key: &TestKey) -> bool {
    results.has(key) && results.rows(key).iter().all(|row| row.outcome != model::Outcome::Interrupted)
}

/// In a run that broke off, a row that would have failed may be missing.
fn has_passed(results: &Results, key: &TestKey) -> bool {
    let has_failed = results.rows(key).iter().any(|row| row.outcome.is_failure());
    results.run.is_complete() && results.passed_rows(key) > 0 && !has_failed
}

/// Half of a change to a file may be nonsense, but the base's version is not. So the test must fail on that
/// too, where it gave `on_the_base`. A crash must be the same there, or be about what the revert took away,
/// since a parser can only quote what is left.
fn is_no_parse_error(test: &Test, on_the_base: &[&Test], own_words: &BTreeSet<String>) -> bool {
    let mut failures = on_the_base.iter().filter(|row| row.outcome.is_failure()).peekable();
    let names_the_piece = test
        .failure
        .as_ref()
        .is_some_and(|failure| text::words(&failure.summary).any(|word| own_words.contains(word)));
    failures.peek().is_some()
        && (test.failed_an_assertion()
            || names_the_piece
            || failures.any(|row| row.failure_signature() == test.failure_signature()))
}
