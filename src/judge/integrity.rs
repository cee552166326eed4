//! Holds the candidate to the base's tests: none removed, disabled or rewritten.

use std::collections::{BTreeMap, BTreeSet};

use super::blame::{Results, cause};
use super::lineage::Lineage;
use super::{Case, Finding, runs, scope, weakening};
use crate::change::Side;
use crate::evidence::{Outcome, Purpose, Rows, Test, TestKey};
use crate::plan;
use crate::rules::Code;
use crate::text;

/// Of a group of rewritten tests, this many are shown old beside new.
const COMPARISONS_SHOWN: usize = 3;

fn subject_of(keys: &[TestKey]) -> String {
    match keys {
        [only] => only.to_string(),
        _ => format!("{}, like {},", keys[0], text::count(keys.len() - 1, "other test")),
    }
}

/// One finding for tests that met the same end in one file.
fn finding(code: Code, keys: &[TestKey], lineage: &Lineage, what: &str) -> Finding {
    let finding = Finding::new(
        code,
        keys.iter().map(|key| lineage.subject(key)),
        format!("{} {what}.", subject_of(keys)),
    );
    let after = lineage.after(&keys[0]);
    let finding = match (
        lineage.body(Side::Candidate, &after).filter(|it| it.name == after.name),
        lineage.body(Side::Base, &keys[0]),
    ) {
        (Some(body), _) => finding.at(&body.file, Some(body.line)),
        (None, Some(body)) => Finding { side: Some(Side::Base), ..finding.at(&body.file, Some(body.line)) },
        (None, None) => finding.at(&after.file, None),
    };
    finding.about(keys.iter().map(TestKey::to_string))
}

pub fn findings(case: &Case) -> Vec<Finding> {
    if !case.candidate.is_complete() || case.candidate.runners.is_empty() {
        return Vec::new();
    }
    let (mut before, after) = (scope::suite(case, Side::Base), scope::suite(case, Side::Candidate));
    let asked = case.evidence.runs.iter().rfind(|(request, _)| request.purpose == Purpose::Candidate);
    if let Some(only) = asked.and_then(|(request, _)| request.only.as_ref()) {
        before.retain(|key, _| {
            only.contains(key) || case.analysis.files.iter().any(|it| it.old.as_ref() == Some(&key.file))
        });
    }
    let lineage = Lineage::new(case.analysis, &before, &after);
    let lost = lost(case, &lineage, &before, &after);
    let mut findings: Vec<Finding> =
        lost.iter().map(|((code, _, what), keys)| finding(*code, keys, &lineage, what)).collect();
    let reported: BTreeSet<&TestKey> = lost.values().flatten().collect();
    findings.extend(rewritten(case, &lineage, |key| before.contains_key(key) && !reported.contains(key)));
    findings.extend(weakening::findings(case, &lineage, &before, &after, reported.is_empty()));

    let unlisted = scope::unlisted_languages(case.analysis, case.candidate);
    let is_wanted =
        !case.aim.affected && !unlisted.is_empty() && plan::needs_base_inventory(case.analysis, case.roles);
    if is_wanted && !case.evidence.run(Purpose::BaseInventory).is_some_and(|run| run.is_complete()) {
        findings.push(Finding::new(
            Code::EvidenceIncomplete,
            ["list".to_owned()],
            "The base's tests could not be listed.",
        ));
    }
    findings
}

/// The tests that are removed or disabled, by code, file and what happened.
fn lost(
    case: &Case,
    lineage: &Lineage,
    before: &Rows,
    after: &Rows,
) -> BTreeMap<(Code, String, String), Vec<TestKey>> {
    let (base, candidate) = (Results::new(case.base), Results::new(case.candidate));
    let active = |rows: &[&Test]| rows.iter().filter(|row| !row.outcome.is_disabled()).count();
    let mut lost: BTreeMap<_, Vec<TestKey>> = BTreeMap::new();
    for (old, &rows) in before {
        let new = lineage.after(old);
        let whole_file = TestKey { file: case.analysis.renamed(&old.file).to_owned(), name: String::new() };
        let mut results = candidate.rows(&new).iter().chain(candidate.rows(&whole_file));
        let off = results.find(|row| row.outcome.is_disabled());
        let was_active = active(base.rows(old));
        let (code, what) = match (after.get(&new), off) {
            (None, _) if candidate.obstacle(&whole_file).is_some() => continue,
            (None, None) => (Code::TestRemoved, "is gone from the suite".to_owned()),
            (Some(&left), _) if left < rows => {
                (Code::TestRemoved, format!("lost {}", text::count(rows - left, "parameter row")))
            }
            (_, Some(off)) if active(candidate.rows(&new)) < was_active => {
                let now = if off.outcome == Outcome::Skipped { "skipped" } else { "expected to fail" };
                (Code::TestDisabled, format!("ran without the change, and is now {now}"))
            }
            _ => continue,
        };
        lost.entry((code, old.file.clone(), what)).or_default().push(old.clone());
    }
    lost
}

fn rewritten(case: &Case, lineage: &Lineage, is_open: impl Fn(&TestKey) -> bool) -> Vec<Finding> {
    if !case.candidate.has_a_pass() || !plan::needs_cross_run(case.analysis, case.roles, case.base) {
        return Vec::new();
    }
    let name = "run of the base's tests on the changed source";
    let Some(cross) = case.evidence.run(Purpose::Cross) else {
        return vec![Finding::new(
            Code::EvidenceIncomplete,
            [name.to_owned()],
            format!("The {name} is missing."),
        )];
    };
    let (base, candidate, cross) =
        (Results::new(case.base), Results::new(case.candidate), Results::new(cross));
    let passes = |rows: &[&Test]| rows.iter().filter(|row| row.outcome == Outcome::Passed).count();
    let mut groups: BTreeMap<String, (Vec<TestKey>, &str)> = BTreeMap::new();
    for test in case.base.tests.iter().filter(|test| test.outcome == Outcome::Passed && is_open(&test.key)) {
        let new_key = lineage.after(&test.key);
        // A doctest goes with its function, whatever that is called now.
        let key = if test.is_doctest && cross.rows(&test.key).is_empty() { &new_key } else { &test.key };
        let (cause, message) = match cross.failure(key, test, &base) {
            _ if candidate.failure(&new_key, test, &base).is_some() => continue,
            Some(failure) => (cause(failure), failure.message.as_str()),
            None if cross.run.is_complete() && passes(cross.rows(key)) < passes(base.rows(&test.key)) => {
                ("absent".to_owned(), "It no longer runs.")
            }
            None => continue,
        };
        let (keys, _) = groups.entry(cause).or_insert((Vec::new(), message));
        keys.extend(Some(test.key.clone()).filter(|key| keys.last() != Some(key)));
    }
    let mut findings = Vec::from_iter(runs::unfinished(cross.run, name).filter(|_| groups.is_empty()));
    for (keys, message) in groups.into_values() {
        let comparisons = keys.iter().filter_map(|key| comparison(lineage, key)).take(COMPARISONS_SHOWN);
        let detail: Vec<String> =
            comparisons.chain([format!("The base's version says:\n{message}")]).collect();
        let what = "passes only as the change has it: the base's version does not on the changed source";
        findings.push(finding(Code::TestRewritten, &keys, lineage, what).detail(&detail.join("\n")));
    }
    findings
}

/// The old expectation beside the new one.
fn comparison(lineage: &Lineage, key: &TestKey) -> Option<String> {
    let (old, new) = lineage.body(Side::Base, key).zip(lineage.body(Side::Candidate, &lineage.after(key)))?;
    let (old, new) = (format!("{}\n", old.text), format!("{}\n", new.text));
    let diff = similar::TextDiff::from_lines(&old, &new).unified_diff().context_radius(1).to_string();
    let lines: Vec<&str> = diff.lines().filter(|line| !line.starts_with("@@")).collect();
    (!lines.is_empty()).then(|| format!("{key}\n{}\n", lines.join("\n")))
}

pub fn proving_tests(case: &Case) -> Vec<String> {
    let candidate = Results::new(case.candidate);
    let (base, reverse) = (Results::new(case.base), case.evidence.run(Purpose::Reverse).map(Results::new));
    let fresh = super::new_or_changed(case.analysis, case.base, case.candidate);
    let fails_without = |test: &&Test| match &reverse {
        Some(reverse) if fresh.contains(&test.key) => reverse.failure(&test.key, test, &candidate).is_some(),
        // A test that was there, and red, proves the fix as well.
        _ => {
            !fresh.contains(&test.key)
                && !base.rows(&test.key).is_empty()
                && base.failure(&test.key, test, &candidate).is_some()
        }
    };
    let passing = case.candidate.tests.iter().filter(|test| test.outcome == Outcome::Passed);
    passing.filter(fails_without).map(|test| test.id.clone()).collect()
}
