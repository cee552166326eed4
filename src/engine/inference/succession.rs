//! Do the tests that a change leaves catch every fault that the tests which it edits or removes caught?
//!
//! Old tests and new meet the same mutants of the candidate's source. The new ones go first, since only a
//! fault that they miss needs to be shown to the old ones. Mutants are a sample, and blind to an input that
//! is no longer tried, so they excuse a loss only where the text agrees: see [`Comparison::keeps_its_checks`].

use std::collections::{BTreeSet, HashSet};

use super::assertions::{Comparison, Doubt};
use super::results::Results;
use super::suites::{Loss, Suites};
use super::{cross, mutants};
use crate::engine::{Case, Runs};
use crate::model::{
    Activation, Convention, Cut, Fault, MixedTree, MutantOutcome, Request, Role, RunKind, Selection, Side,
    Site, Test, TestKey, Trial, paths,
};

/// The most faults to try, among those that share a run and among those that each need their own.
const MOST_IN_ONE_RUN: usize = 24;
const MOST_ALONE: usize = 4;
/// The most old tests that meet one fault.
const MOST_WITNESSES: usize = 12;

/// A fault that was chosen, with the tests of each side that execute its statement.
pub struct Question<'a> {
    number: usize,
    pub fault: &'a Fault,
    pub old_tests: Vec<&'a Test>,
    new_tests: Vec<&'a Test>,
}

#[derive(Default)]
pub struct Succession<'a> {
    /// The base's tests that are gone or lost assertions, and whose work other tests do now.
    pub excused: BTreeSet<TestKey>,
    /// The faults that old tests catch and new ones miss.
    pub missed: Vec<Question<'a>>,
    /// The faults of which it is not known whether they are missed.
    pub open: Vec<Question<'a>>,
    pub wanted: Vec<Request>,
}

pub fn requests(case: &Case, runs: Runs) -> Vec<Request> {
    if !runs.candidate.is_complete() {
        return Vec::new();
    }
    let suites = Suites::compare(case, runs);
    let comparison = Comparison::new(case, &suites);
    let mut wanted = Succession::weigh(case, &suites, &comparison).wanted;
    if !case.options.affected && comparison.may_be_silent_by_chance() {
        wanted.extend(Side::BOTH.map(Request::Repeat));
    }
    wanted
}

impl<'a> Succession<'a> {
    pub fn weigh(case: &Case<'a>, suites: &Suites<'a>, comparison: &Comparison) -> Self {
        let mut succession = Self::default();
        if case.analysis.test_edits.faults.is_empty() || !suites.runs.candidate.is_green() {
            return succession;
        }
        let Doubted { edited, replaced } = Doubted::find(case, suites, comparison);
        let old: BTreeSet<&TestKey> = edited.union(&replaced).copied().collect();
        let questions = choose(case, suites, &old);
        succession.wanted = trials(&questions, Side::Candidate);

        let outcome = |question: &Question| mutants::outcome(case.evidence, question.number);
        let has_caught_one = questions.iter().any(|question| outcome(question) == MutantOutcome::Killed);
        let uncaught: Vec<Question> =
            questions.into_iter().filter(|question| outcome(question) < MutantOutcome::Crashed).collect();
        if succession.is_answered(case) {
            let tree = base_tests(case);
            let requests = trials(&uncaught, Side::Base).into_iter();
            succession.wanted.extend(requests.map(|request| request.with_base_tests(&tree)));
        }
        let was_cut_short = !succession.is_answered(case)
            || case.evidence.all(RunKind::Mutants).any(|run| run.cut == Some(Cut::OutOfBudget));
        let mut unsettled = BTreeSet::new();
        for question in uncaught {
            let before = mutants::outcome_with_base_tests(case.evidence, question.number);
            if before != MutantOutcome::Survived {
                unsettled.extend(question.old_tests.iter().map(|test| &test.key));
            }
            match (before, outcome(&question)) {
                (MutantOutcome::Survived, _) => {}
                // A test that does not pass on its own shows nothing, now or before.
                (MutantOutcome::Untried, _) if !was_cut_short => {}
                (MutantOutcome::Untried, _) | (_, MutantOutcome::Untried) => succession.open.push(question),
                _ => succession.missed.push(question),
            }
        }
        if has_caught_one {
            succession.excused = replaced.difference(&unsettled).map(|&key| key.clone()).collect();
        }
        succession
    }

    /// Each shard chose the faults for its own tests, so merged evidence answers other requests than these.
    fn is_answered(&self, case: &Case) -> bool {
        !case.evidence.shards.is_empty()
            || self.wanted.iter().all(|request| case.evidence.answer_to(request).is_some())
    }
}

/// The base's passing tests of which the text does not say whether anything was lost.
#[derive(Default)]
struct Doubted<'a> {
    /// They seem to assert as much as they did.
    edited: BTreeSet<&'a TestKey>,
    /// They are gone or lost assertions, and other tests seem to have taken over.
    replaced: BTreeSet<&'a TestKey>,
}

impl<'a> Doubted<'a> {
    fn find(case: &Case, suites: &Suites<'a>, comparison: &Comparison) -> Self {
        let mut doubted = Self::default();
        let cross = case.evidence.run(RunKind::Cross).map(Results::new);
        let needs_cross_run = cross::needs_cross_run(case);
        let passes_on_new_code = |key: &TestKey| {
            let passed_before = suites.results.base.passed_rows(key);
            !needs_cross_run || cross.as_ref().is_some_and(|cross| cross.passed_rows(key) >= passed_before)
        };
        let keys: BTreeSet<&TestKey> = suites.runs.base.passes().map(|test| &test.key).collect();
        let mut lost = BTreeSet::new();
        for key in
            keys.into_iter().filter(|key| suites.tests.base.contains_key(key) && passes_on_new_code(key))
        {
            match (suites.losses.get(key), comparison.doubt(key)) {
                (Some(Loss::Gone), _) | (None, Some(Doubt::MayHaveMoved)) => drop(lost.insert(key)),
                (None, None) if is_edited(case, suites, key) => drop(doubted.edited.insert(key)),
                _ => {}
            }
        }
        if !lost.is_empty() && comparison.keeps_its_checks() {
            let heirs = heirs(suites, &lost);
            let executed = executed_by(suites, &heirs);
            lost.retain(|key| {
                keeps_its_values(case, suites, key) && runs_as_much(case, suites, key, &executed)
            });
            doubted.replaced = lost;
        }
        doubted
    }
}

/// Whether the test, or something that it may read, was changed other than by adding to it.
fn is_edited(case: &Case, suites: &Suites, key: &TestKey) -> bool {
    let analysis = case.analysis;
    let old_body = suites.lineage.body(Side::Base, key);
    let new_body = suites.lineage.body(Side::Candidate, &suites.lineage.after(key));
    let edited_body = old_body.filter(|old| new_body.is_none_or(|new| new.hash != old.hash));
    analysis.test_edits.files.iter().any(|file| {
        let Some(path) = &file.paths.base else { return false };
        let folder = paths::parent(path);
        let is_read = *path == key.file
            || analysis.importers.get(analysis.renamed(path)).is_some_and(|files| files.contains(&key.file))
            || (analysis.convention(path) == Some(Convention::TestSupport)
                && (folder.is_empty() || paths::is_under(&key.file, folder)));
        (file.has_edited_support && is_read && case.roles.of(path) == Role::Test)
            || edited_body.is_some_and(|body| body.file == *path && file.edited_tests.contains(&body.name))
    })
}

/// The candidate's passing tests that are new or edited, or that one of the old tests became.
fn heirs<'a>(suites: &Suites<'a>, old: &BTreeSet<&TestKey>) -> BTreeSet<&'a TestKey> {
    let is_heir = |key: &&TestKey| {
        let before = suites.lineage.before(key);
        let hash = |side, key| suites.lineage.body(side, key).map(|body| body.hash);
        old.contains(&before)
            || !suites.tests.base.contains_key(&before)
            || hash(Side::Base, &before) != hash(Side::Candidate, key)
    };
    suites.runs.candidate.passes().map(|test| &test.key).filter(is_heir).collect()
}

fn executed_by<'a>(suites: &Suites<'a>, keys: &BTreeSet<&TestKey>) -> HashSet<&'a Site> {
    let run = suites.runs.candidate;
    let hits = run.passes().filter(|test| keys.contains(&test.key)).flat_map(|test| &test.hits);
    hits.map(|&hit| &run.sites[hit as usize]).collect()
}

/// Whether every number and string that the change takes out of the test's file comes back among the tests.
/// A test with no function of its own is a row of some table, and nothing shows where a row went.
fn keeps_its_values(case: &Case, suites: &Suites, key: &TestKey) -> bool {
    let edits = &case.analysis.test_edits;
    let comes_back = |value: &String| edits.files.iter().any(|file| file.values.candidate.contains(value));
    suites.lineage.body(Side::Base, key).is_some()
        && edits.file(Side::Base, &key.file).is_some_and(|file| file.values.base.iter().all(comes_back))
}

/// Whether `executed` holds every statement of source that the old test executed.
fn runs_as_much(case: &Case, suites: &Suites, key: &TestKey, executed: &HashSet<&Site>) -> bool {
    let base = suites.runs.base;
    let hits = suites.results.base.rows(key).iter().flat_map(|row| &row.hits);
    let before: HashSet<&Site> = hits.map(|&hit| &base.sites[hit as usize]).collect();
    let faults = case.analysis.test_edits.faults.iter();
    faults
        .filter(|fault| before.contains(&fault.sites.base))
        .all(|fault| executed.contains(&fault.sites.candidate))
}

/// One fault of each statement comes before a second of any, and what few tests execute before what many do.
fn choose<'a>(case: &Case<'a>, suites: &Suites<'a>, old: &BTreeSet<&TestKey>) -> Vec<Question<'a>> {
    let Runs { base, candidate } = suites.runs;
    let numbered = (case.analysis.mutants().count()..).zip(&case.analysis.test_edits.faults);
    let mut faults: Vec<(usize, &Fault)> = numbered
        .filter(|(_, fault)| base.witnesses(&fault.sites.base).any(|test| old.contains(&test.key)))
        // A statement that no test executes any more is a finding of its own.
        .filter(|(_, fault)| candidate.is_witnessed(&fault.sites.candidate))
        .filter(|(_, fault)| case.roles.of(&fault.mutant.file) == Role::Source)
        .collect();
    faults.sort_by_cached_key(|(_, fault)| (fault.rank, base.witnesses(&fault.sites.base).count()));
    let (alone, together): (Vec<_>, Vec<_>) =
        faults.into_iter().partition(|(_, fault)| fault.mutant.activation == Activation::BeforeLoading);
    let question = |(number, fault): (usize, &'a Fault)| {
        let witnesses = base.witnesses(&fault.sites.base).filter(|test| old.contains(&test.key));
        let old_tests: Vec<&Test> = witnesses.take(MOST_WITNESSES).collect();
        let heirs = heirs(suites, &old_tests.iter().map(|test| &test.key).collect());
        let witnesses = || candidate.witnesses(&fault.sites.candidate);
        let mut new_tests: Vec<&Test> = witnesses().filter(|test| heirs.contains(&test.key)).collect();
        // A test may turn to other code, if the rest of the suite still checks what it leaves.
        if new_tests.is_empty() {
            new_tests = witnesses().collect();
        }
        Question { number, fault, old_tests, new_tests }
    };
    together
        .into_iter()
        .take(MOST_IN_ONE_RUN)
        .chain(alone.into_iter().take(MOST_ALONE))
        .map(question)
        .collect()
}

/// The runs in which one side's tests meet the faults.
fn trials(questions: &[Question], side: Side) -> Vec<Request> {
    let tests = |question: &Question<'_>| {
        mutants::timed(
            if side == Side::Base { &question.old_tests } else { &question.new_tests }.iter().copied(),
        )
    };
    let (alone, together): (Vec<&Question>, Vec<&Question>) =
        questions.iter().partition(|question| question.fault.mutant.activation == Activation::BeforeLoading);
    let mut requests = Vec::new();
    if !together.is_empty() {
        let trial = |question: &&Question| Trial { number: question.number, witnesses: tests(question) };
        requests.push(Request::Mutants(together.iter().map(trial).collect()));
    }
    if !alone.is_empty() {
        // With one selection for all, one control serves all.
        let witnesses: Vec<_> = alone.iter().flat_map(|question| tests(question)).collect();
        let selection: Selection = witnesses.iter().map(|witness| &witness.test).collect();
        requests.push(Request::MutantControl(selection.clone()));
        let lone = |question: &&Question| Request::LoneMutant {
            number: question.number,
            selection: selection.clone(),
        };
        requests.extend(alone.iter().map(lone));
    }
    requests
}

/// The candidate's source with the base's tests.
fn base_tests(case: &Case) -> MixedTree {
    let files = case.analysis.files.iter().enumerate();
    let (tests, source): (Vec<_>, Vec<_>) =
        files.partition(|(_, file)| file.is_harness || case.roles.of(file.path()) == Role::Test);
    let mixed = source
        .into_iter()
        .filter(|(_, file)| file.with_base_tests.is_some() && case.roles.yields_tests(file.path()));
    MixedTree {
        from_base: tests.into_iter().map(|(number, _)| number).collect(),
        with_base_tests: mixed.map(|(number, _)| number).collect(),
    }
}
