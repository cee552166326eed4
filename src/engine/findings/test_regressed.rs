//! `test-regressed`: a test fails with the change, again on a retry, and does not without it.

use super::failures::{self, Alike};
use crate::engine::Case;
use crate::engine::inference::blame::{Blame, Blamed};
use crate::model::{Code, Finding, Outcome};

pub const EXAMPLE: &str = "A change raises the refund fee from 2 to 3, and the test that expects `refund(10)` to \
    be 8 now fails. Put the fee back or, if the new fee is meant, update the test.";

pub fn check(case: &Case, failures: &[Blamed]) -> Vec<Finding> {
    let finding = |tests: Alike| {
        let before = if tests.first().outcome == Outcome::Uncollectable { "could be" } else { "did not" };
        let message = format!("{} with the change, and {before} without it.", tests.subject_and_verb());
        let finding = tests.finding(case, Code::TestRegressed, message);
        // A failed assertion got its answer, so the sandbox did not keep anything from it.
        match tests.sandbox_hint(case) {
            Some(hint) if !tests.first().failed_an_assertion() => {
                Finding { hint: format!("{} {hint}", finding.hint), ..finding }
            }
            _ => finding,
        }
    };
    failures::grouped(failures, Blame::Change).into_iter().map(finding).collect()
}
