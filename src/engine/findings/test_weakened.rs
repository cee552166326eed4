//! `test-weakened`: a test would miss a fault that it caught before.

use std::collections::BTreeMap;

use super::shared::about_base_tests;
use crate::engine::Case;
use crate::engine::inference::assertions::{Comparison, Weakened};
use crate::engine::inference::succession::{Question, Succession};
use crate::engine::inference::suites::Suites;
use crate::model::text::{count, quote};
use crate::model::{Assertion, Code, Finding, Mutant, PerSide, Side, TestBody, TestKey};

pub const EXAMPLE: &str = "A test asserted that `refund(10)` is 8, and now asserts only that it is above 0. It \
    would miss a wrong fee. Restore the exact value.";

const MISSED_HINT: &str = "Restore what the test checked, or add an assertion that fails on this fault. If the loss is meant, have it \
    reviewed and waive it with --waive.";
const OPEN_HINT: &str =
    "Raise --mutant-budget. Faults are tried only by tests that pass on their own, so check that these do.";

pub fn check(case: &Case, suites: &Suites) -> Vec<Finding> {
    let comparison = Comparison::new(case, suites);
    let succession = Succession::weigh(case, suites, &comparison);
    let weakened = comparison.weakened.iter().filter(|(key, _)| !succession.excused.contains(key));
    let mut findings: Vec<Finding> = weakened
        .filter(|(_, weakened)| !only_lost_rows_with_titles(suites, weakened.pair))
        .map(|(key, weakened)| asserts_less(case, weakened, &faults_missed_for(&succession, key)))
        .collect();
    findings.extend(comparison.lost_fixtures().map(|(fixture, lost)| lost_fixture(case, fixture, lost)));

    // Where an old test has a finding already, the fault is shown there.
    let has_a_finding =
        |key: &TestKey| suites.losses.contains_key(key) || comparison.weakened.contains_key(key);
    let mut by_file: BTreeMap<&str, Vec<&Question>> = BTreeMap::new();
    for question in &succession.missed {
        if !question.old_tests.iter().any(|test| has_a_finding(&test.key)) {
            by_file.entry(&question.old_tests[0].key.file).or_default().push(question);
        }
    }
    findings.extend(by_file.values().map(|questions| misses_a_fault(case, suites, questions)));
    if succession.missed.is_empty() && !succession.open.is_empty() {
        findings.push(not_compared(case, suites, &Vec::from_iter(&succession.open)));
    }
    findings
}

/// A row that has a title of its own is a test, and its loss is `test-removed`.
fn only_lost_rows_with_titles(suites: &Suites, PerSide { base, candidate }: PerSide<&TestBody>) -> bool {
    let lost_a_titled_row = |old: &Assertion| {
        suites.runs.base.witnesses(&old.site).any(|test| suites.losses.contains_key(&test.key))
    };
    let only_lost_rows = |(old, new): (&Assertion, &Assertion)| {
        old.strength == new.strength
            && old.slack == new.slack
            && new.rows < old.rows
            && lost_a_titled_row(old)
    };
    base.assertions.len() == candidate.assertions.len()
        && base.assertions.iter().zip(&candidate.assertions).all(only_lost_rows)
}

fn asserts_less(case: &Case, weakened: &Weakened, missed: &[String]) -> Finding {
    let PerSide { base, candidate } = weakened.pair;
    let first = &weakened.complaints[0];
    let rest = weakened.complaints[1..].iter().map(|complaint| &complaint.text);
    let detail: Vec<&str> = rest.chain(missed).map(String::as_str).collect();
    let subject = format!("{} {} {}", base.key(), base.hash, candidate.hash);
    let message = format!("{} asserts less: {}.", candidate.key(), first.text);
    let mut finding = case.finding(Code::TestWeakened, [subject], message).at(&candidate.file, [first.line]);
    // What changed is a constant, and a waiver must not cover its next value too.
    if base.hash == candidate.hash && base.assertions.iter().zip(&candidate.assertions).any(is_remeasured) {
        let measures = candidate.assertions.iter().map(|new| format!("{:?} {:?}", new.slack, new.rows));
        finding = finding.also_about(measures);
    }
    finding.with_tests([candidate.key().to_string()]).with_detail(&detail.join("\n"))
}

fn is_remeasured((old, new): (&Assertion, &Assertion)) -> bool {
    old.slack != new.slack || old.rows != new.rows
}

fn lost_fixture(case: &Case, fixture: &TestBody, lost: &Assertion) -> Finding {
    let key = fixture.key();
    let message = format!("{key} is gone, and with it {}.", quote(&lost.text));
    let finding = case.finding(Code::TestWeakened, [format!("{key} {}", fixture.hash)], message);
    finding.at(&fixture.file, [lost.site.span.line]).on_side(Side::Base).with_tests([key.to_string()])
}

fn misses_a_fault(case: &Case, suites: &Suites, questions: &[&Question]) -> Finding {
    let keys = old_keys(&questions[..1]);
    let fault = in_words(&questions[0].fault.mutant);
    let message = match &keys[..] {
        [only] => format!("{} no longer notices {fault}.", suites.lineage.after(only)),
        _ => format!("Together, {} no longer notice {fault}.", count(keys.len(), "test")),
    };
    let others: Vec<String> = questions[1..].iter().map(|question| no_longer_noticed(question)).collect();
    let finding = about_base_tests(case, Code::TestWeakened, &suites.lineage, &keys, "asserts less");
    Finding { message, ..finding }.with_hint(MISSED_HINT).with_detail(&others.join("\n"))
}

fn not_compared(case: &Case, suites: &Suites, questions: &[&Question]) -> Finding {
    let predicate = format!("may catch less than it did: {} went untried", count(questions.len(), "mutant"));
    about_base_tests(case, Code::EvidenceIncomplete, &suites.lineage, &old_keys(questions), &predicate)
        .with_hint(OPEN_HINT)
}

fn old_keys(questions: &[&Question]) -> Vec<TestKey> {
    let tests = questions.iter().flat_map(|question| &question.old_tests);
    let mut keys: Vec<TestKey> = tests.map(|test| test.key.clone()).collect();
    keys.sort();
    keys.dedup();
    keys
}

/// One sentence for each missed fault in a statement that this test of the base executed.
pub(super) fn faults_missed_for(succession: &Succession, key: &TestKey) -> Vec<String> {
    let is_its_own = |question: &&Question| question.old_tests.iter().any(|test| test.key == *key);
    succession.missed.iter().filter(is_its_own).map(no_longer_noticed).collect()
}

fn no_longer_noticed(question: &Question) -> String {
    format!("The old tests notice {}, and the new ones do not.", in_words(&question.fault.mutant))
}

fn in_words(mutant: &Mutant) -> String {
    let place = format!("{} at {}:{}", quote(&mutant.original), mutant.file, mutant.span.line);
    if mutant.is_last_resort() {
        format!("a wrong value for {place}")
    } else {
        format!("{} in place of {place}", quote(&mutant.replacement()))
    }
}
