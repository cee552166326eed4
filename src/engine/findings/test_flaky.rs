//! `test-flaky`: a test failed with the change, and passed when it was run again.

use super::failures::{self, Alike};
use crate::engine::Case;
use crate::engine::inference::blame::{Blame, Blamed};
use crate::model::{Code, Finding};

pub const EXAMPLE: &str = "A test waits 10 milliseconds for a thread, and on a busy machine that is sometimes too \
    short. It fails once and passes on the retry. Make it wait for the thread itself.";

pub fn check(case: &Case, failures: &[Blamed]) -> Vec<Finding> {
    let finding = |tests: Alike| {
        let message = format!("{} failed, then did not in a fresh tree with no probes.", tests.subject());
        tests.finding(case, Code::TestFlaky, message)
    };
    failures::grouped(failures, Blame::Chance).into_iter().map(finding).collect()
}
