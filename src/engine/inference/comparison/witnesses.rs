//! Chooses the tests whose calls are compared.

use std::collections::BTreeSet;

use crate::engine::{Case, Runs};
use crate::model::{FunctionChange, Run, Test, TestKey};

/// For each changed function, tests are added until they take this share of the suite's time, or this long.
const SHARE_OF_THE_SUITE: f64 = 0.15;
const LEAST_SECONDS: f64 = 0.5;
const MOST_TESTS: usize = 60;

/// The passing tests that ran the function's changed statements, or that called it if it has none.
pub fn of<'a>(case: &Case, candidate: &'a Run, change: &FunctionChange) -> Vec<&'a Test> {
    let statements = super::statements_of(case, change);
    let tests = Vec::from_iter(
        statements.flat_map(|statement| crate::engine::inference::proofs::witnesses(statement, candidate)),
    );
    if tests.is_empty() { candidate.witnesses(&change.entry).collect() } else { tests }
}

/// Every test that could fail on the old code, and a sample of the others that goes many ways through the code.
pub fn chosen<'a>(case: &Case, runs: Runs<'a>, changes: &[&FunctionChange]) -> BTreeSet<&'a TestKey> {
    let candidate = runs.candidate;
    let files = case.analysis.files.iter().filter(|file| !case.roles.is_inert(file));
    let is_a_test_file = |path: &str| candidate.tests.iter().any(|test| test.key.file == path);
    // A changed helper or golden file may make any test expect something new.
    let changes_any_expectation =
        files.map(|file| file.path()).any(|path| !case.roles.needs_witnesses(path) && !is_a_test_file(path));
    let passed_before = BTreeSet::from_iter(runs.base.passes().map(|test| (&test.key, &test.row)));
    let may_fail = |test: &Test| {
        changes_any_expectation
            || case.analysis.changed_file(&test.key.file).is_some()
            || !passed_before.contains(&(&test.key, &test.row))
    };
    let rows = candidate.by_key();
    let seconds = |key: &TestKey| rows[key].iter().map(|row| row.seconds).sum::<f64>();
    let allowance = (SHARE_OF_THE_SUITE * candidate.tests.iter().map(|test| test.seconds).sum::<f64>())
        .max(LEAST_SECONDS);
    let mut chosen = BTreeSet::new();
    for change in changes {
        chosen.extend(candidate.witnesses(&change.entry).filter(|test| may_fail(test)).map(|test| &test.key));
        let (mut ways, mut sample, mut spent) = (BTreeSet::new(), BTreeSet::new(), 0.0);
        let way = |test: &Test| {
            Vec::from_iter(
                test.hits
                    .iter()
                    .copied()
                    .filter(|&hit| candidate.sites[hit as usize].file == change.entry.file),
            )
        };
        let (novel, others): (Vec<_>, Vec<_>) =
            of(case, candidate, change).into_iter().partition(|test| ways.insert(way(test)));
        // A test that stops short of the changed statements may get there with a nearby input.
        let passing_by = candidate.witnesses(&change.entry).filter(|test| ways.insert(way(test)));
        for key in novel.into_iter().chain(passing_by).chain(others).map(|test| &test.key) {
            let fits = sample.len() < MOST_TESTS && spent + seconds(key) <= allowance;
            if fits && sample.insert(key) {
                spent += seconds(key);
            }
        }
        let quickest = of(case, candidate, change)
            .into_iter()
            .min_by(|one, other| seconds(&one.key).total_cmp(&seconds(&other.key)));
        chosen.extend(quickest.filter(|_| sample.is_empty()).map(|test| &test.key).into_iter().chain(sample));
    }
    chosen.retain(|key| !key.is_whole_file());
    chosen
}
