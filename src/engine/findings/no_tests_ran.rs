//! `no-tests-ran`: no runner that verdiff knows reported a passing test.

use super::command_failed;
use super::shared::output_tail;
use crate::engine::{Case, Runs};
use crate::model::{Code, Exit, Finding};

pub const EXAMPLE: &str = "The test command is `echo ok`. It exits with 0, and proves nothing. Give the command \
    that runs the suite with --test-cmd.";

pub const UNKNOWN_RUNNER_HINT: &str =
    "If the project has tests for one of those, give their command with --test-cmd.";

pub fn check(case: &Case, runs: Runs) -> Option<Finding> {
    let candidate = runs.candidate;
    if candidate.has_a_pass() || candidate.exit == Exit::TimedOut || case.options.affected {
        return None;
    }
    // The command is the right one, and the change keeps it from getting to the tests.
    if runs.base.has_a_pass() && command_failed::check(case, runs).is_some() {
        return None;
    }
    if let Some(sentence) = case.analysis.unknown_runner.as_ref().filter(|_| candidate.runners.is_empty()) {
        return Some(case.finding(Code::NoTestsRan, [], sentence).with_hint(UNKNOWN_RUNNER_HINT));
    }
    let message = if candidate.runners.is_empty() {
        "The command started no test runner that verdiff knows."
    } else {
        "No test passed."
    };
    let finding = case.finding(Code::NoTestsRan, [], message);
    let another_finding_shows_why =
        candidate.has_a_failure() || !candidate.is_complete() || command_failed::check(case, runs).is_some();
    Some(if another_finding_shows_why { finding } else { finding.with_detail(&output_tail(candidate)) })
}
