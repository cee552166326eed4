//! Holds the candidate to the base's tests: none removed, disabled or rewritten.

use std::collections::{BTreeMap, BTreeSet};

use super::blame::{Results, cause};
use super::lineage::{Lineage, last_part};
use super::{Case, Finding, runs, scope, weakening};
use crate::change::Side;
use crate::evidence::{Outcome, Purpose, Rows, Test, TestKey};
use crate::obligation::{Role, Strength, TestBody};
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
    findings.extend(removed_unrun(case, &before));
    let reported: BTreeSet<&TestKey> = lost.values().flatten().collect();
    findings.extend(rewritten(case, &lineage, |key| before.contains_key(key) && !reported.contains(key)));
    findings.extend(weakening::findings(case, &lineage, &before, &after, reported.is_empty()));

    findings.extend(uncompared(case, &lineage, &before));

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
        // A new row does not make up for an old one that is switched off.
        let hides_a_row = || {
            let (then, now) = (base.rows(old), candidate.rows(&new));
            let ran = |row: &Test| then.iter().any(|it| it.row == row.row && !it.outcome.is_disabled());
            now.len() - active(now) > then.len() - was_active
                && now.iter().any(|row| row.outcome.is_disabled() && ran(row))
        };
        let (code, what) = match (after.get(&new), off) {
            (None, _) if candidate.obstacle(&whole_file).is_some() => continue,
            (None, None) => (Code::TestRemoved, "is gone from the suite".to_owned()),
            (Some(&left), _) if left < rows => {
                (Code::TestRemoved, format!("lost {}", text::count(rows - left, "parameter row")))
            }
            (_, Some(off)) if active(candidate.rows(&new)) < was_active || hides_a_row() => {
                let now = if off.outcome == Outcome::Skipped { "skipped" } else { "expected to fail" };
                (Code::TestDisabled, format!("ran without the change, and is now {now}"))
            }
            _ => continue,
        };
        lost.entry((code, old.file.clone(), what)).or_default().push(old.clone());
    }
    for old in case.base.failures().map(|test| &test.key).filter(|key| key.name.is_empty()) {
        let new = TestKey { file: case.analysis.renamed(&old.file).to_owned(), name: String::new() };
        if candidate.rows(&new).iter().any(|row| row.outcome.is_disabled()) {
            let what = "failed to load without the change, and is now skipped".to_owned();
            lost.insert((Code::TestDisabled, old.file.clone(), what), vec![old.clone()]);
        }
    }
    lost
}

/// A command such as `a && b` leaves tests unrun on a red base. That matters for those that are
/// switched off now, or whose old version fails on the changed source.
fn uncompared(case: &Case, lineage: &Lineage, before: &Rows) -> Option<Finding> {
    let base = Results::new(case.base);
    let is_unchanged = |key: &TestKey| case.analysis.files.iter().all(|file| file.path() != key.file);
    let off = case.candidate.tests.iter().filter(|test| test.outcome.is_disabled());
    let off = off.map(|test| lineage.before(&test.key));
    let off = off.filter(|key| before.contains_key(key) || (!case.base.is_green() && is_unchanged(key)));
    // A failure to load that stops a test which passed on the base is reported for that test.
    let failed = case.evidence.all(Purpose::Cross).flat_map(|run| {
        let cross = Results::new(run);
        let stopped = (case.base.tests.iter())
            .filter(|test| test.outcome == Outcome::Passed && cross.rows(&test.key).is_empty());
        let explained: BTreeSet<_> =
            stopped.filter_map(|test| Some(&cross.obstacle(&test.key)?.key)).collect();
        run.failures().filter(move |test| !explained.contains(&test.key)).map(|test| test.key.clone())
    });
    let reached: BTreeSet<&str> = case.base.tests.iter().map(|test| test.key.file.as_str()).collect();
    let has_no_result = |key: &TestKey| {
        let whole_file = TestKey { file: key.file.clone(), name: String::new() };
        let is_new = !before.contains_key(key) && reached.contains(&*key.file);
        !is_new
            && base.rows(key).is_empty()
            && base.rows(&whole_file).is_empty()
            && base.obstacle(key).is_none()
    };
    let keys = Vec::from_iter(off.chain(failed).filter(has_no_result).collect::<BTreeSet<_>>());
    let what = "did not run without the change, so the two sides cannot be compared";
    (!keys.is_empty() && case.base.is_complete()).then(|| {
        finding(Code::EvidenceIncomplete, &keys, lineage, what)
            .hint("Give a command that runs every test even after one has failed.")
    })
}

/// No runner names the tests of a file that skips or fails to load, or those that the settings leave
/// out. Their removal shows only in the text.
fn removed_unrun(case: &Case, suite: &Rows) -> Vec<Finding> {
    let key_of = |body: &TestBody| TestKey { file: body.file.clone(), name: body.name.clone() };
    let on = |side| case.analysis.bodies.iter().filter(move |body| body.side == side);
    let [before, after] =
        [Side::Base, Side::Candidate].map(|side| Rows::from_iter(on(side).map(|body| (key_of(body), 1))));
    let known: BTreeSet<(&str, &str)> = suite.keys().map(|key| (&*key.file, last_part(&key.name))).collect();
    let is_unrun_test = |body: &&TestBody| {
        let is_unloaded = case.base.tests.iter().any(|it| it.key.name.is_empty() && it.key.file == body.file);
        let asserts = body.assertions.iter().any(|it| it.strength > Strength::Void);
        last_part(&body.name).starts_with("test")
            && !known.contains(&(&*body.file, last_part(&body.name)))
            && (asserts || is_unloaded)
            && !body.assertions.iter().any(|it| case.base.ran(&it.site))
            && case.roles.of(&body.file) == Role::Test
    };
    let gone = on(Side::Base).filter(|body| !after.contains_key(&key_of(body)));
    let gone: Vec<TestKey> = gone.filter(is_unrun_test).map(key_of).collect();
    if gone.is_empty() {
        return Vec::new();
    }
    let lineage = Lineage::new(case.analysis, &before, &after);
    let gone: Vec<TestKey> =
        gone.into_iter().filter(|key| !after.contains_key(&lineage.after(key))).collect();
    let files = gone.chunk_by(|a, b| a.file == b.file);
    files.map(|keys| finding(Code::TestRemoved, keys, &lineage, "did not run here, and is gone")).collect()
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
    // The new expectation may be in a golden file or a fixture.
    let yielding: BTreeSet<&str> = case.candidate.tests.iter().map(|test| test.key.file.as_str()).collect();
    let support = (case.analysis.files.iter())
        .filter(|file| case.roles.of(file.path()) == Role::Test && !yielding.contains(file.path()));
    for (keys, message) in groups.into_values() {
        let comparisons = keys.iter().filter_map(|key| comparison(lineage, key)).take(COMPARISONS_SHOWN);
        let detail: Vec<String> =
            comparisons.chain([format!("The base's version says:\n{message}")]).collect();
        let what = "passes only as the change has it: the base's version does not on the changed source";
        let finding = finding(Code::TestRewritten, &keys, lineage, what).detail(&detail.join("\n"));
        let subject = [finding.id.clone()].into_iter().chain(support.clone().map(|it| it.digest.clone()));
        findings.push(Finding { id: Finding::new(finding.code, subject, "").id, ..finding });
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
        Some(reverse) if fresh.contains(&test.key) => {
            reverse.failure(&test.key, test, &candidate).is_some()
                || reverse.rows(&test.key).iter().any(|row| row.outcome == Outcome::Interrupted)
        }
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
