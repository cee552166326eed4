//! The ways of making a finding that several kinds have in common.

use super::{evidence_incomplete, timeout};
use crate::engine::Case;
use crate::engine::inference::lineage::Lineage;
use crate::model::text::count;
use crate::model::{Code, Exit, Finding, Observation, Run, Side, TestKey};

const OUTPUT_LINES: usize = 25;

/// The last lines that a run printed.
pub fn output_tail(run: &Run) -> String {
    let lines: Vec<&str> = run.output.lines().collect();
    lines[lines.len().saturating_sub(OUTPUT_LINES)..].join("\n")
}

/// The subject of a sentence about `total` tests: "a", or "a, like 2 other tests,".
pub fn first_of(first: &str, total: usize) -> String {
    if total == 1 { first.to_owned() } else { format!("{first}, like {},", count(total - 1, "other test")) }
}

/// Why a run's silence about a test means nothing, if it does. `name` follows "the".
pub fn broken_off(case: &Case, run: &Run, name: &str) -> Option<Finding> {
    if run.exit == Exit::TimedOut {
        Some(timeout::of_run(case, run, name))
    } else {
        evidence_incomplete::ended_early(case, run, name)
    }
}

/// A finding about something that the text shows. Its id changes with any edit of the file.
pub fn observed(case: &Case, code: Code, observation: &Observation, message: String) -> Finding {
    let digest = case.analysis.changed_file(&observation.file).map(|file| file.digest.clone());
    let subject = [observation.file.clone(), message.clone()].into_iter().chain(digest);
    case.finding(code, subject, message).at(&observation.file, observation.line)
}

/// One finding for tests of the base that met the same end. `predicate` says what that was.
pub fn about_base_tests(
    case: &Case,
    code: Code,
    lineage: &Lineage,
    keys: &[TestKey],
    predicate: &str,
) -> Finding {
    let first = &keys[0];
    let message = format!("{} {predicate}.", first_of(&first.to_string(), keys.len()));
    let finding = case.finding(code, keys.iter().map(|key| lineage.subject(key)), message);
    let after = lineage.after(first);
    let body_now = lineage.body(Side::Candidate, &after).filter(|body| body.key() == after);
    let finding = match body_now.or(lineage.body(Side::Base, first)) {
        Some(body) => finding.at(&body.file, [body.line]).on_side(body.side),
        None => finding.in_file(&after.file),
    };
    finding.with_tests(keys.iter().map(TestKey::to_string))
}
