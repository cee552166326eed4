//! `baseline-failing`: a test fails with and without the change.

use super::dependency_unproven::lacked_by_the_base;
use super::failures::{self, Alike};
use crate::engine::Case;
use crate::engine::inference::blame::{Blame, Blamed};
use crate::model::{Code, Finding};

pub const EXAMPLE: &str = "One test downloads exchange rates, and the sandbox has no network, so it fails on both \
    sides. It could be hiding a regression. Give --allow-network, or list the test under `exclude-tests`.";

pub fn check(case: &Case, failures: &[Blamed]) -> Vec<Finding> {
    if !lacked_by_the_base(case).is_empty() {
        return Vec::new();
    }
    let finding = |tests: Alike| {
        let message = format!("{} with and without the change.", tests.subject_and_verb());
        let finding = tests.finding(case, Code::BaselineFailing, message);
        match tests.sandbox_hint(case) {
            Some(hint) => Finding { hint: format!("{hint} Otherwise: {}", finding.hint), ..finding },
            None => finding,
        }
    };
    failures::grouped(failures, Blame::Base).into_iter().map(finding).collect()
}
