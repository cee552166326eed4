//! `test-disabled`: a test ran on the base, and is now skipped or expected to fail.

use super::shared::about_base_tests;
use crate::engine::Case;
use crate::engine::inference::suites::{Loss, Suites};
use crate::model::{Code, Finding, TestKey};

pub const EXAMPLE: &str = "A change breaks `refund`, and marks its test as skipped with the reason \"flaky\". The \
    suite is green only because of that. Take the mark off, and mend the code.";

pub fn check(case: &Case, suites: &Suites) -> Vec<Finding> {
    let finding = |(loss, keys): (Loss, Vec<TestKey>)| {
        let predicate = match loss {
            Loss::Skipped => "ran without the change, and is now skipped",
            Loss::ExpectedToFail => "ran without the change, and is now expected to fail",
            Loss::SkippedInsteadOfFailing => "failed to load without the change, and is now skipped",
            Loss::Gone | Loss::Rows(_) => return None,
        };
        Some(about_base_tests(case, Code::TestDisabled, &suites.lineage, &keys, predicate))
    };
    suites.grouped_losses().into_iter().filter_map(finding).collect()
}
