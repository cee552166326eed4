//! Applies a policy to a report, and records its decision there.

use std::collections::HashSet;

use super::{Code, Excuse, Finding, Report};
use crate::engine::policy::{self, Decision, Judged, Policy};
use crate::support::error::Result;

/// Fails if the report has a code that this verdiff lacks, as no policy can speak of that.
pub fn apply(report: &mut Report, policy: &Policy) -> Result<()> {
    let Decision { exit_code, excused, unmet, notes } = policy.decide(&judged(report)?);
    let stored = |policy::Excuse { finding, by, reason }| Excuse { finding, by: by.into(), reason };
    report.policy = super::Policy { exit_code, excused: excused.into_iter().map(stored).collect(), unmet };
    report.notes.extend(notes);
    Ok(())
}

fn judged(report: &Report) -> Result<Judged> {
    let counts = &report.coverage.changed_statements;
    Ok(Judged {
        verdict: report.verdict.into(),
        findings: report.findings.iter().cloned().map(TryInto::try_into).collect::<Result<_>>()?,
        about_changed_statements: about_changed_statements(report)
            .map(|finding| finding.id.clone())
            .collect(),
        percent_proven: (counts.total > 0).then(|| 100.0 * counts.proven as f64 / counts.total as f64),
        has_proving_test: !report.proving_tests.is_empty(),
    })
}

fn about_changed_statements(report: &Report) -> impl Iterator<Item = &Finding> {
    let mut unproven: HashSet<(&str, u32, &Code)> = HashSet::new();
    for hunk in &report.hunks {
        for statement in &hunk.statements {
            unproven.extend(statement.codes.iter().map(|code| (hunk.file.as_str(), statement.line, code)));
        }
    }
    report.findings.iter().filter(move |finding| {
        let place = finding.file.as_deref().zip(finding.line);
        place.is_some_and(|(file, line)| unproven.contains(&(file, line, &finding.code)))
    })
}
