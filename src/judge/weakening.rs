//! Finds tests that assert less than they did.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::lineage::{Lineage, last_part};
use super::{Case, Finding};
use crate::change::Side;
use crate::evidence::{Outcome, Rows, TestKey};
use crate::obligation::{Assertion, Need, Role, Strength, TestBody};
use crate::rules::Code;
use crate::text::quote;

/// What is in `these` and has no twin in `those`.
fn unmatched<'a>(these: &'a [Assertion], those: &[Assertion]) -> Vec<&'a Assertion> {
    let mut twins: Vec<u64> = those.iter().map(|it| it.hash).collect();
    let has_no_twin = |it: &&Assertion| {
        twins.iter().position(|&hash| hash == it.hash).map(|at| twins.swap_remove(at)).is_none()
    };
    these.iter().filter(has_no_twin).collect()
}

/// `all_tests_run` is false when a lost test may be why a helper no longer runs.
pub fn findings(
    case: &Case,
    lineage: &Lineage,
    before: &Rows,
    after: &Rows,
    all_tests_run: bool,
) -> Vec<Finding> {
    let on = |side| case.analysis.bodies.iter().filter(move |body| body.side == side);
    let key_of = |body: &TestBody| TestKey { file: body.file.clone(), name: body.name.clone() };
    let new_bodies: BTreeMap<TestKey, &TestBody> =
        on(Side::Candidate).map(|body| (key_of(body), body)).collect();
    let successor = |old: &TestBody| {
        let in_place = TestKey { file: case.analysis.renamed(&old.file).to_owned(), name: old.name.clone() };
        new_bodies.get(&in_place).or_else(|| new_bodies.get(&lineage.after(&key_of(old)))).copied()
    };
    // Of two functions with one name, the later stands.
    let old_bodies: BTreeMap<TestKey, &TestBody> = on(Side::Base).map(|body| (key_of(body), body)).collect();
    let pairs: Vec<(&TestBody, &TestBody)> =
        old_bodies.values().filter_map(|&old| Some((old, successor(old)?))).collect();
    // An assertion that the change adds anywhere, and that runs, may be one that was moved there.
    let predecessors: BTreeMap<TestKey, &TestBody> =
        pairs.iter().map(|(old, new)| (key_of(new), *old)).collect();
    let runs = |it: &Assertion| case.candidate.meets(&Need::Witnessed(it.site.clone()));
    let mut arrivals: HashMap<u64, bool> = HashMap::new();
    for (key, new) in &new_bodies {
        let added = unmatched(&new.assertions, predecessors.get(key).map_or(&[], |old| &old.assertions));
        added.into_iter().for_each(|it| *arrivals.entry(it.hash).or_default() |= runs(it));
    }

    let results = case.candidate.by_key();
    let doctests = case.base.tests.iter().filter(|test| test.is_doctest);
    let documented: BTreeSet<&str> = doctests.map(|test| test.key.file.as_str()).collect();
    let is_new_helper = |key: &TestKey| !predecessors.contains_key(key) && !after.contains_key(key);
    let helpers = Vec::from_iter(new_bodies.iter().filter(|(key, _)| is_new_helper(key)).map(|(_, it)| *it));
    let mut findings = Vec::new();
    for (old, new) in pairs {
        let (old_key, new_key) = (key_of(old), key_of(new));
        let is_test = before.contains_key(&old_key);
        if !is_test && case.roles.of(&old.file) != Role::Test && !documented.contains(&*old.file) {
            continue;
        }
        let is_observed = match results.get(&new_key) {
            Some(rows) => {
                rows.iter().all(|row| !row.outcome.is_failure())
                    && rows.iter().any(|row| row.outcome == Outcome::Passed)
            }
            None => !is_test && all_tests_run && !case.aim.affected && case.candidate.is_green(),
        };
        let ran = |it: &Assertion| is_observed && case.base.meets(&Need::Witnessed(it.site.clone()));
        // One assertion over more parameter rows stands for as many.
        let rows = after.get(&new_key).unwrap_or(&1).div_ceil(*before.get(&old_key).unwrap_or(&1).max(&1));
        let added = unmatched(&new.assertions, &old.assertions);
        let mut offered: Vec<&Assertion> =
            added.iter().flat_map(|it| std::iter::repeat_n(*it, rows.min(old.assertions.len()))).collect();
        offered.retain(|it| it.strength > Strength::Void);
        // The call of a new helper stands for the helper's assertions.
        for helper in &helpers {
            let call = format!("{}(", last_part(&helper.name));
            let own = || helper.assertions.iter().filter(|it| it.strength > Strength::Void);
            for calling in added.iter().filter(|it| it.text.contains(&call) && own().next().is_some()) {
                offered.retain(|it| !std::ptr::eq(*it, *calling));
                offered.extend(std::iter::repeat_n(own(), rows).flatten().filter(|_| runs(calling)));
            }
        }
        offered.sort_by_key(|it| it.strength);
        let mut lost = unmatched(&old.assertions, &new.assertions);
        lost.retain(|it| {
            it.strength > Strength::Void && arrivals.get(&it.hash).is_none_or(|runs| !runs && ran(it))
        });
        lost.sort_by_key(|it| std::cmp::Reverse(it.strength));

        let mut complaints = Vec::new();
        for gone in lost {
            let is_as_strict = |it: &&Assertion| {
                it.strength >= gone.strength && it.slack.zip(gone.slack).is_none_or(|(new, old)| new <= old)
            };
            let void = || added.iter().copied().find(|it| it.text == gone.text);
            match offered.iter().position(|it| is_as_strict(it) && (runs(it) || !ran(gone))) {
                Some(at) => drop(offered.remove(at)),
                None => complaints.push(match offered.pop().or_else(void) {
                    Some(new) if new.strength == Strength::Void => {
                        (new.site.span.line, format!("{} can no longer fail", quote(&new.text)))
                    }
                    Some(new) if is_as_strict(&new) => {
                        (new.site.span.line, format!("{} never executes", quote(&new.text)))
                    }
                    Some(new) => (
                        new.site.span.line,
                        format!("{} is looser than {}", quote(&new.text), quote(&gone.text)),
                    ),
                    None => (new.line, format!("{} is gone", quote(&gone.text))),
                }),
            }
        }
        for kept in old.assertions.iter().filter(|it| it.strength > Strength::Void && ran(it)) {
            let twins: Vec<&Assertion> = new.assertions.iter().filter(|it| it.hash == kept.hash).collect();
            if !twins.is_empty() && !twins.iter().any(|it| runs(it)) {
                complaints
                    .push((twins[0].site.span.line, format!("{} no longer executes", quote(&kept.text))));
            }
        }
        if let Some((line, first)) = complaints.first() {
            let subject = [format!("{old_key} {} {}", old.hash, new.hash)];
            let finding =
                Finding::new(Code::TestWeakened, subject, format!("{new_key} asserts less: {first}."));
            let rest: Vec<&str> =
                complaints.iter().skip(1).map(|(_, complaint)| complaint.as_str()).collect();
            findings.push(
                finding.at(&new.file, Some(*line)).about([new_key.to_string()]).detail(&rest.join("\n")),
            );
        }
    }

    // Nothing calls a fixture by name, so no test shows the loss of one that asserted.
    let is_called = |body: &TestBody| {
        let call = format!("{}(", last_part(&body.name));
        on(Side::Base).any(|other| other.name != body.name && other.text.contains(&call))
    };
    for (key, old) in
        old_bodies.iter().filter(|(key, old)| !before.contains_key(key) && successor(old).is_none())
    {
        let is_lost = |it: &&Assertion| {
            it.strength > Strength::Void
                && !arrivals.contains_key(&it.hash)
                && case.base.meets(&Need::Witnessed(it.site.clone()))
        };
        let is_inherited_test = || before.keys().any(|test| last_part(&test.name) == last_part(&key.name));
        if let Some(gone) = old.assertions.iter().find(is_lost)
            && all_tests_run
            && case.roles.of(&old.file) == Role::Test
            && !is_called(old)
            && !is_inherited_test()
        {
            let message = format!("{key} is gone, and with it {}.", quote(&gone.text));
            let finding = Finding::new(Code::TestWeakened, [format!("{key} {}", old.hash)], message);
            let finding = finding.at(&old.file, Some(gone.site.span.line)).about([key.to_string()]);
            findings.push(Finding { side: Some(Side::Base), ..finding });
        }
    }
    findings
}
