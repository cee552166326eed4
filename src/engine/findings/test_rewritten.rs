//! `test-rewritten`: the old version of a test fails on the new code.

use std::collections::{BTreeMap, BTreeSet};

use similar::TextDiff;

use super::evidence_incomplete;
use super::shared::{about_base_tests, broken_off};
use crate::engine::Case;
use crate::engine::inference::cross;
use crate::engine::inference::lineage::Lineage;
use crate::engine::inference::results::Results;
use crate::engine::inference::suites::Suites;
use crate::model::{Code, Finding, Role, RunKind, Side, Test, TestKey, TestKind};

pub const EXAMPLE: &str = "A change raises the refund fee from 2 to 3, and edits the test from expecting 8 to \
    expecting 7. The suite is green, but users will see a difference. If that is meant, have a reviewer confirm \
    the new value and waive the finding.";

const CROSS_RUN: &str = "run of the base's tests on the changed source";
/// Of a group of rewritten tests, this many are shown old beside new.
const COMPARISONS_SHOWN: usize = 3;

/// How the old version of a test fared on the new code, if not as it did on the old.
enum Breakage<'a> {
    Fails(&'a Test),
    DoesNotRun,
}

/// Tests whose old versions broke in the same way.
struct Group<'a> {
    keys: Vec<TestKey>,
    first: Breakage<'a>,
}

pub fn check(case: &Case, suites: &Suites) -> Vec<Finding> {
    if !suites.runs.candidate.has_a_pass() || !cross::needs_cross_run(case) {
        return Vec::new();
    }
    let Some(cross) = case.evidence.run(RunKind::Cross) else {
        return vec![evidence_incomplete::missing_run(case, CROSS_RUN)];
    };
    let groups = broken_tests(suites, &Results::new(cross));
    if groups.is_empty() {
        return broken_off(case, cross, CROSS_RUN).into_iter().collect();
    }
    groups.iter().map(|group| finding(case, suites, group)).collect()
}

fn broken_tests<'a>(suites: &Suites, cross: &Results<'a>) -> Vec<Group<'a>> {
    let is_unreported =
        |key: &TestKey| suites.tests.base.contains_key(key) && !suites.losses.contains_key(key);
    let mut groups: BTreeMap<_, Group> = BTreeMap::new();
    for test in suites.runs.base.passes().filter(|test| is_unreported(&test.key)) {
        let Some(breakage) = breakage(test, suites, cross) else { continue };
        let cause = match breakage {
            Breakage::Fails(failed) => Some(failed.failure_signature()),
            Breakage::DoesNotRun => None,
        };
        let group = groups.entry(cause).or_insert(Group { keys: Vec::new(), first: breakage });
        if group.keys.last() != Some(&test.key) {
            group.keys.push(test.key.clone());
        }
    }
    groups.into_values().collect()
}

fn breakage<'a>(test: &Test, suites: &Suites, cross: &Results<'a>) -> Option<Breakage<'a>> {
    let base = &suites.results.base;
    let new_key = suites.lineage.after(&test.key);
    // If the new version fails too, that failure has the finding.
    if suites.results.candidate.failure(&new_key, test, base).is_some() {
        return None;
    }
    // A test that is derived from a function goes with it, whatever it is called now.
    let key = if test.kind == TestKind::Derived && !cross.has(&test.key) { &new_key } else { &test.key };
    if let Some(failed) = cross.failure(key, test, base) {
        return Some(Breakage::Fails(failed));
    }
    let runs_less = cross.run.is_complete() && cross.passed_rows(key) < base.passed_rows(&test.key);
    runs_less.then_some(Breakage::DoesNotRun)
}

fn finding(case: &Case, suites: &Suites, group: &Group) -> Finding {
    let comparisons = group.keys.iter().filter_map(|key| comparison(&suites.lineage, key));
    let mut detail: Vec<String> = comparisons.take(COMPARISONS_SHOWN).collect();
    let predicate = match group.first {
        Breakage::Fails(failed) => {
            detail
                .extend(failed.failure_message().map(|message| format!("The old version says:\n{message}")));
            "passes, but its old version fails on the new code"
        }
        Breakage::DoesNotRun => "passes, but its old version does not run on the new code",
    };
    // The new expectation may be in a fixture or a file of expected values, so the id covers those too.
    let yielding: BTreeSet<&str> = suites.runs.candidate.tests.iter().map(|test| &*test.key.file).collect();
    let files = case.analysis.files.iter();
    let support =
        files.filter(|file| case.roles.of(file.path()) == Role::Test && !yielding.contains(file.path()));
    about_base_tests(case, Code::TestRewritten, &suites.lineage, &group.keys, predicate)
        .with_detail(&detail.join("\n"))
        .also_about(support.map(|file| file.digest.clone()))
}

/// The old text of a test beside the new one. `None` if they are the same.
fn comparison(lineage: &Lineage, key: &TestKey) -> Option<String> {
    let old = format!("{}\n", lineage.body(Side::Base, key)?.text);
    let new = format!("{}\n", lineage.body(Side::Candidate, &lineage.after(key))?.text);
    let diff = TextDiff::from_lines(&old, &new).unified_diff().context_radius(1).to_string();
    let lines: Vec<&str> = diff.lines().filter(|line| !line.starts_with("@@")).collect();
    (!lines.is_empty()).then(|| format!("{key}\n{}\n", lines.join("\n")))
}
