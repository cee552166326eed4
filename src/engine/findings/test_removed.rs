//! `test-removed`: a test of the base is gone, or lost parameter rows.

use std::collections::BTreeSet;

use super::shared::about_base_tests;
use super::test_weakened::faults_missed_for;
use crate::engine::Case;
use crate::engine::inference::assertions::Comparison;
use crate::engine::inference::lineage::Lineage;
use crate::engine::inference::succession::Succession;
use crate::engine::inference::suites::{Loss, Suites};
use crate::model::text::count;
use crate::model::{
    Assertion, BodyKind, Code, Finding, PerSide, Role, Rows, Side, TestBody, TestKey, short_name,
};

pub const EXAMPLE: &str = "A change breaks `refund`, and deletes the test that would have failed. Restore the \
    test. If the feature itself is gone, have a reviewer confirm that and waive the finding.";

pub fn check(case: &Case, suites: &Suites) -> Vec<Finding> {
    if suites.losses.is_empty() {
        return never_listed(case, suites);
    }
    let succession = Succession::weigh(case, suites, &Comparison::new(case, suites));
    let finding = |(loss, mut keys): (Loss, Vec<TestKey>)| {
        keys.retain(|key| !succession.excused.contains(key));
        let missed = faults_missed_for(&succession, keys.first()?);
        let predicate = match loss {
            Loss::Gone => "is gone from the suite".to_owned(),
            Loss::Rows(rows) => format!("lost {}", count(rows, "parameter row")),
            Loss::Skipped | Loss::ExpectedToFail | Loss::SkippedInsteadOfFailing => return None,
        };
        Some(
            about_base_tests(case, Code::TestRemoved, &suites.lineage, &keys, &predicate)
                .with_detail(&missed.join("\n")),
        )
    };
    suites.grouped_losses().into_iter().filter_map(finding).chain(never_listed(case, suites)).collect()
}

/// No runner names the tests of a file that skips or fails to load, or those that the settings leave out.
/// Their removal shows only in the text.
fn never_listed(case: &Case, suites: &Suites) -> Vec<Finding> {
    let written: PerSide<Rows> =
        PerSide::from_fn(|side| case.analysis.bodies_on(side).map(|body| (body.key(), 1)).collect());
    let listed: BTreeSet<(&str, Option<&str>)> =
        suites.tests.base.keys().map(|key| (&*key.file, key.short_name())).collect();
    let is_unlisted_test = |body: &&TestBody| {
        let did_not_load = suites.results.base.has(&TestKey::whole_file(&body.file));
        body.kind == BodyKind::Test
            && !listed.contains(&(&*body.file, Some(short_name(&body.name))))
            && (did_not_load || body.assertions.iter().any(Assertion::can_fail))
            && !body.assertions.iter().any(|assertion| suites.runs.base.ran(&assertion.site))
            && case.roles.of(&body.file) == Role::Test
    };
    let mut gone: Vec<TestKey> =
        case.analysis.bodies_on(Side::Base).filter(is_unlisted_test).map(TestBody::key).collect();
    gone.retain(|key| !written.candidate.contains_key(key));
    if gone.is_empty() {
        return Vec::new();
    }
    let lineage = Lineage::new(case.analysis, &written.base, &written.candidate);
    gone.retain(|key| !written.candidate.contains_key(&lineage.after(key)));
    let files = gone.chunk_by(|first, second| first.file == second.file);
    files
        .map(|keys| {
            about_base_tests(case, Code::TestRemoved, &lineage, keys, "did not run here, and is gone")
        })
        .collect()
}
