//! `scope-narrowed`: a test of the suite did not run.

use crate::engine::Case;
use crate::model::text::{count, some_of};
use crate::model::{Code, Finding, Scope, TestScope};

pub const EXAMPLE: &str = "The test command names one folder, so 12 of the suite's 340 tests run. A test that \
    the change breaks may be among the rest. Run the whole suite.";

pub fn check(case: &Case, scope: &TestScope) -> Option<Finding> {
    if scope.scope != Scope::Narrowed {
        return None;
    }
    let why = scope.signals.join("; ");
    let message = if case.options.affected && scope.run >= scope.found {
        format!(
            "The change reaches every test, and {} ran. But --affected leaves out the checks that SAFE takes.",
            scope.run
        )
    } else if scope.run < scope.found {
        format!("{} of {} ran: {why}.", scope.run, count(scope.found, "test"))
    } else {
        format!("{} did not run: {why}.", some_of(&scope.missed))
    };
    let subject = scope.missed.iter().cloned().chain([(scope.found - scope.run).to_string()]);
    let finding = case.finding(Code::ScopeNarrowed, subject, message).with_tests(scope.missed.clone());
    Some(if case.options.affected {
        finding.with_hint("Before merging, run verdiff without --affected.")
    } else {
        finding
    })
}
