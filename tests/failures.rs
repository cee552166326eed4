//! The causes of failures, as the runtimes report them: what makes one finding, and which hint it gets.

mod support;

use serde_json::Value;
use support::{Judged, Repo};

/// The finding that names the test whose id ends so.
fn finding_of<'a>(judged: &'a Judged, test: &str) -> &'a Value {
    let names_it = |finding: &&Value| {
        finding["tests"].as_array().unwrap().iter().any(|id| id.as_str().unwrap().ends_with(test))
    };
    judged.findings().iter().find(names_it).unwrap_or_else(|| panic!("no finding names {test}"))
}

fn hint_of<'a>(judged: &'a Judged, test: &str) -> &'a str {
    finding_of(judged, test)["hint"].as_str().unwrap()
}

#[test]
fn pytest_failures_are_grouped_by_cause_and_hinted_through_chained_errors() {
    let repo = Repo::depot(&[("tests/test_causes.py", include_str!("programs/failures/test_causes.py"))]);
    let judged = repo.break_total().verify(&[]);
    judged.is("UNSAFE", &["test-regressed"]);

    assert_eq!(finding_of(&judged, "test_compares"), finding_of(&judged, "test_fails_by_hand"));
    assert_ne!(finding_of(&judged, "test_compares"), finding_of(&judged, "test_expects_an_error"));
    assert_eq!(finding_of(&judged, "test_crashes[1]"), finding_of(&judged, "test_crashes[22]"));
    assert_eq!(judged.findings().len(), 5);
    assert!(hint_of(&judged, "test_wraps_a_missing_file").contains("--bind /no-such-folder/rates.csv"));
    assert!(hint_of(&judged, "test_wraps_a_refusal").contains("--allow-network"));
}

#[test]
fn a_javascript_failure_is_hinted_through_its_cause() {
    let repo = Repo::of(&[
        ("stock.js", include_str!("programs/failures/stock.js")),
        ("causes.test.js", include_str!("programs/failures/causes.test.js")),
    ]);
    let judged = repo.edit("stock.js", "one + other", "one - other").verify(&[]);
    judged.is("UNSAFE", &["test-regressed"]);
    assert!(hint_of(&judged, "wraps a missing file").contains("--bind /no-such-folder/rates.csv"));
}
