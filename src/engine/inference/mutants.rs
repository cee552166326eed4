//! Does an assertion notice when a changed statement is made wrong?

use std::collections::{BTreeMap, HashSet};
use std::ptr;

use super::comparison::examples::{self, Telling};
use super::proofs;
use crate::engine::Case;
use crate::model::{
    Activation, Evidence, Exit, Mutant, MutantOutcome, Request, Role, Run, Selection, Statement, Test,
    TestKey, TimedTest, Trial,
};

/// A hung mutant is given up after this many times its witness's measured time, plus the floor.
const SLOWDOWN: f64 = 5.0;
const FLOOR_SECONDS: f64 = 2.0;
/// Finding the input that tells a mutant from the code takes four runs, so only this many get one.
const MOST_TOLD: usize = 3;

/// A mutant that must be tried, with how that has gone so far.
pub struct DueMutant<'a> {
    /// Its place in [`crate::model::Analysis::mutants`].
    pub number: usize,
    pub statement: &'a Statement,
    pub mutant: &'a Mutant,
    pub outcome: MutantOutcome,
}

/// A last resort falls due only when all the other mutants of its statement have crashed.
pub fn due<'a>(case: &Case<'a>) -> Vec<DueMutant<'a>> {
    let mut mutants = Vec::new();
    for (number, (statement, mutant)) in case.analysis.mutants().enumerate() {
        mutants.push(DueMutant { number, statement, mutant, outcome: outcome(case.evidence, number) });
    }
    let telling =
        mutants.iter().filter(|due| !due.mutant.is_last_resort() && due.outcome != MutantOutcome::Crashed);
    let settled: HashSet<*const Statement> = telling.map(|due| ptr::from_ref(due.statement)).collect();
    mutants.retain(|due| !due.mutant.is_last_resort() || !settled.contains(&ptr::from_ref(due.statement)));
    mutants
}

/// The best that any run showed of a mutant.
pub fn outcome(evidence: &Evidence, wanted: usize) -> MutantOutcome {
    best_outcome(&Vec::from_iter(evidence.runs.iter().map(|(request, run)| (request, run))), wanted)
}

/// The best that any run of the base's tests showed of a mutant.
pub fn outcome_with_base_tests(evidence: &Evidence, wanted: usize) -> MutantOutcome {
    let runs = evidence.runs.iter().filter_map(|(request, run)| match request {
        Request::WithBaseTests { request, .. } => Some((&**request, run)),
        _ => None,
    });
    best_outcome(&Vec::from_iter(runs), wanted)
}

fn best_outcome(runs: &[(&Request, &Run)], wanted: usize) -> MutantOutcome {
    let outcomes = runs.iter().filter_map(|(request, run)| match request {
        Request::Mutants(_) => run.mutants.get(&wanted).copied(),
        Request::LoneMutant { number, selection } if *number == wanted && run.exit != Exit::TimedOut => {
            let control = Request::MutantControl(selection.clone());
            let (_, control) = runs.iter().find(|(made, _)| **made == control)?;
            Some(lone_outcome(run, control))
        }
        _ => None,
    });
    outcomes.max().unwrap_or(MutantOutcome::Untried)
}

/// A test is believed only if it passes in `control`, the same run with no mutant.
fn lone_outcome(run: &Run, control: &Run) -> MutantOutcome {
    let is_new = |failure: &&Test| control.failures().all(|test| test.key != failure.key);
    let ran_in_control = |failure: &Test| control.tests.iter().any(|test| test.key == failure.key);
    let new_failures: Vec<&Test> = run.failures().filter(is_new).collect();
    if new_failures.iter().any(|failure| failure.failed_an_assertion() && ran_in_control(failure)) {
        MutantOutcome::Killed
    } else if !new_failures.is_empty() {
        MutantOutcome::Crashed
    } else if run.has_a_pass() {
        MutantOutcome::Survived
    } else {
        MutantOutcome::Untried
    }
}

/// The runs that try the mutants of each wanted statement that is otherwise proven.
pub fn requests(case: &Case, candidate: &Run, is_wanted: impl Fn(&Statement) -> bool) -> Vec<Request> {
    let mut batches = vec![Vec::new(); case.options.cores.max(1)];
    // Those that fall due later are kept apart, so that the first batches stay as they were made.
    let mut later = Vec::new();
    let mut lone = Vec::new();
    for DueMutant { number, statement, mutant, .. } in
        due(case).into_iter().filter(|due| is_wanted(due.statement))
    {
        let is_proven = statement.obligations.iter().all(|obligation| candidate.meets(&obligation.met_by));
        let witnesses = timed(proofs::witnesses(statement, candidate));
        if case.roles.of_statement(statement) == Role::Test || !is_proven || witnesses.is_empty() {
            continue;
        }
        let trial = Trial { number, witnesses };
        if mutant.activation == Activation::BeforeLoading {
            request_alone(&trial, &mut lone);
        } else if mutant.is_last_resort() && !statement.mutants.iter().all(Mutant::is_last_resort) {
            later.push(trial);
        } else if let Some(shortest) = batches.iter_mut().min_by_key(|batch| batch.len()) {
            shortest.push(trial);
        }
    }
    let batches = batches.into_iter().chain([later]).filter(|trials| !trials.is_empty());
    batches.map(Request::Mutants).chain(lone).collect()
}

/// For the first survivor of a few statements, by its number, an input that tells it from the code.
/// The runs that are still to be made are added to `wanted`.
pub fn telling_inputs<'a>(
    case: &Case<'a>,
    candidate: &Run,
    wanted: &mut Vec<Request>,
) -> BTreeMap<usize, Telling<'a>> {
    let mut survivors = due(case);
    survivors.retain(|due| due.outcome == MutantOutcome::Survived);
    survivors.sort_by_key(|due| due.mutant.is_styling);
    let mut seen = HashSet::new();
    let firsts = survivors.iter().filter(|due| seen.insert(ptr::from_ref(due.statement))).take(MOST_TOLD);
    let told = |due: &DueMutant<'a>| {
        Some((due.number, examples::against_a_mutant(case, candidate, (due.number, due.statement), wanted)?))
    };
    firsts.filter_map(told).collect()
}

/// Adds the run of a mutant that must be on before anything loads, and its control.
pub fn request_alone(trial: &Trial, requests: &mut Vec<Request>) {
    let selection: Selection = trial.witnesses.iter().map(|witness| &witness.test).collect();
    let control = Request::MutantControl(selection.clone());
    requests.push(Request::LoneMutant { number: trial.number, selection });
    if !requests.contains(&control) {
        requests.push(control);
    }
}

/// Each test once, the fastest first, with a limit that allows for its slowest row.
pub fn timed<'a>(tests: impl IntoIterator<Item = &'a Test>) -> Vec<TimedTest> {
    let mut slowest: BTreeMap<&TestKey, f64> = BTreeMap::new();
    for test in tests {
        let seconds = slowest.entry(&test.key).or_default();
        *seconds = seconds.max(test.seconds);
    }
    let with_limit = |(key, seconds): (&TestKey, f64)| TimedTest {
        test: key.clone(),
        limit: FLOOR_SECONDS + seconds * SLOWDOWN,
    };
    let mut tests: Vec<TimedTest> = slowest.into_iter().map(with_limit).collect();
    tests.sort_by(|first, second| first.limit.total_cmp(&second.limit));
    tests
}
