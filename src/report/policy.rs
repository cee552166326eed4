//! Applies a policy to a report, and records its decision there.

use super::{Excuse, Finding, Report};
use crate::engine::policy::{self, Decision, Judged, Policy};

pub fn apply(report: &mut Report, policy: &Policy) {
    let Decision { exit_code, excused, unmet, notes } = policy.decide(&judged(report));
    let stored = |policy::Excuse { finding, by, reason }| Excuse { finding, by: by.into(), reason };
    report.policy = super::Policy { exit_code, excused: excused.into_iter().map(stored).collect(), unmet };
    report.notes.extend(notes);
}

fn judged(report: &Report) -> Judged {
    let counts = &report.coverage.changed_statements;
    let about_changes =
        report.findings.iter().filter(|finding| is_about_a_changed_statement(finding, report));
    Judged {
        verdict: report.verdict,
        findings: report.findings.iter().cloned().map(Into::into).collect(),
        about_changed_statements: about_changes.map(|finding| finding.id.clone()).collect(),
        percent_proven: (counts.total > 0).then(|| 100.0 * counts.proven as f64 / counts.total as f64),
        has_proving_test: !report.proving_tests.is_empty(),
    }
}

fn is_about_a_changed_statement(finding: &Finding, report: &Report) -> bool {
    let hunks = report.hunks.iter().filter(|hunk| Some(&hunk.file) == finding.file.as_ref());
    let mut statements = hunks.flat_map(|hunk| &hunk.statements);
    statements
        .any(|statement| Some(statement.line) == finding.line && statement.codes.contains(&finding.code))
}
