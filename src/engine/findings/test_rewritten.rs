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
use crate::model::text::some_of;
use crate::model::{ChangedFile, Code, Finding, RunKind, Side, Test, TestKey, TestKind};

pub const EXAMPLE: &str = "A change raises the refund fee from 2 to 3, and edits the test from expecting 8 to \
    expecting 7. The suite is green, but users will see a difference. If that is meant, have a reviewer confirm \
    the new value and waive the finding.";

const CROSS_RUN: &str = "run of the base's tests on the changed source";
const RED_HINT: &str = "Put the test back as the base has it, and fix the code until it passes. If the test itself \
    was wrong, have its new version reviewed and waive this with --waive.";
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
    on_base: OnBase,
}

/// How a test fared before the change.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum OnBase {
    Green,
    Red,
}

pub fn check(case: &Case, suites: &Suites) -> Vec<Finding> {
    if !suites.runs.candidate.has_a_pass() || !cross::needs_cross_run(case) {
        return Vec::new();
    }
    let Some(cross) = case.evidence.run(RunKind::Cross) else {
        return vec![evidence_incomplete::missing_run(case, CROSS_RUN)];
    };
    let groups = broken_tests(case, suites, &Results::new(cross));
    if groups.is_empty() {
        return broken_off(case, cross, CROSS_RUN).into_iter().collect();
    }
    groups.iter().map(|group| finding(case, suites, group)).collect()
}

fn broken_tests<'a>(case: &'a Case<'a>, suites: &Suites<'a>, cross: &Results<'a>) -> Vec<Group<'a>> {
    let mut groups: BTreeMap<_, Group> = BTreeMap::new();
    let mut add = |key: &TestKey, on_base, breakage: Breakage<'a>| {
        let cause = match breakage {
            Breakage::Fails(failed) => Some(failed.failure_signature()),
            Breakage::DoesNotRun => None,
        };
        let group =
            groups.entry((on_base, cause)).or_insert(Group { keys: Vec::new(), first: breakage, on_base });
        if group.keys.last() != Some(key) {
            group.keys.push(key.clone());
        }
    };
    let is_unreported = |key: &TestKey| !suites.losses.contains_key(key);
    let mut bent = cross::bent_tests(case, suites.runs);
    bent.retain(|bent| is_unreported(bent.key));
    for bent in &bent {
        add(bent.key, OnBase::Red, bent.failure.map_or(Breakage::DoesNotRun, Breakage::Fails));
    }
    let green = suites.runs.base.passes().filter(|test| suites.tests.base.contains_key(&test.key));
    for test in green.filter(|test| is_unreported(&test.key) && bent.iter().all(|bent| *bent.key != test.key))
    {
        if let Some(breakage) = breakage(test, suites, cross) {
            add(&test.key, OnBase::Green, breakage);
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
    // Another row that fails has run, and speaks for itself.
    let ran = |results: &Results, key| {
        results.rows(key).iter().filter(|row| row.has_passed() || row.outcome.is_failure()).count()
    };
    let runs_less = cross.run.is_complete()
        && cross.passed_rows(key) < base.passed_rows(&test.key)
        && ran(cross, key) < ran(base, &test.key);
    runs_less.then_some(Breakage::DoesNotRun)
}

fn finding(case: &Case, suites: &Suites, group: &Group) -> Finding {
    let comparisons = group.keys.iter().filter_map(|key| comparison(&suites.lineage, key));
    let mut detail: Vec<String> = comparisons.take(COMPARISONS_SHOWN).collect();
    if let Breakage::Fails(failed) = group.first {
        detail.extend(failed.failure_message().map(|message| format!("The old version says:\n{message}")));
    }
    // The new expectation may be in a fixture or a file of expected values, so the id covers those too.
    let support = support(case, suites);
    let mut finding =
        about_base_tests(case, Code::TestRewritten, &suites.lineage, &group.keys, &predicate(suites, group))
            .with_detail(&detail.join("\n"))
            .also_about(support.iter().map(|file| file.digest.clone()));
    let suspects = suspects(case, &support, &group.keys);
    if !suspects.is_empty() {
        finding.message += &format!(" The old version ran without the change to {}.", some_of(suspects));
    }
    if group.on_base == OnBase::Red {
        finding.hint = RED_HINT.to_owned();
    }
    finding
}

fn predicate(suites: &Suites, group: &Group) -> String {
    let passes = |key| suites.results.candidate.passed_rows(&suites.lineage.after(key)) > 0;
    let now = match group.on_base {
        OnBase::Green if group.keys.iter().all(passes) => "passes",
        OnBase::Green => "does not fail",
        OnBase::Red => "was red on the base and no longer fails",
    };
    let old = match group.first {
        Breakage::Fails(_) => "fails",
        Breakage::DoesNotRun => "does not run",
    };
    format!("{now}, but its old version {old} on the new code")
}

/// The changed helpers, fixtures and data that the cross run put back.
fn support<'a>(case: &Case<'a>, suites: &Suites) -> Vec<&'a ChangedFile> {
    let yielding: BTreeSet<&str> = suites.runs.candidate.tests.iter().map(|test| &*test.key.file).collect();
    cross::restored_files(case).into_iter().filter(|file| !yielding.contains(file.path())).collect()
}

/// The paths of the support files, with those first that these tests are known to import.
fn suspects<'a>(case: &Case, support: &[&'a ChangedFile], keys: &[TestKey]) -> Vec<&'a str> {
    let is_imported = |path: &str| {
        let importers = case.analysis.importers.get(path);
        importers.is_some_and(|importers| keys.iter().any(|key| importers.contains(&key.file)))
    };
    let mut paths: Vec<&str> = support.iter().map(|file| file.path()).collect();
    paths.retain(|path| keys.iter().all(|key| key.file != *path));
    paths.sort_by_key(|path| !is_imported(path));
    paths
}

/// The old text of a test beside the new one. `None` if they are the same.
fn comparison(lineage: &Lineage, key: &TestKey) -> Option<String> {
    let old = format!("{}\n", lineage.body(Side::Base, key)?.text);
    let new = format!("{}\n", lineage.body(Side::Candidate, &lineage.after(key))?.text);
    let diff = TextDiff::from_lines(&old, &new).unified_diff().context_radius(1).to_string();
    let lines: Vec<&str> = diff.lines().filter(|line| !line.starts_with("@@")).collect();
    (!lines.is_empty()).then(|| format!("{key}\n{}\n", lines.join("\n")))
}
