//! Applies a policy to a report, and records its decision there.

use std::collections::HashSet;

use super::{Code, Excuse, ExcusedBy, Finding, Report};
use crate::engine::policy::{self, Decision, Judged, Policy};
use crate::support::error::Result;

/// Fails if the report has a code that this verdiff lacks, as no policy can speak of that.
pub fn apply(report: &mut Report, policy: &Policy) -> Result<()> {
    let Decision { exit_code, excused, unmet, notes } = policy.decide(&judged(report)?);
    let stored = |policy::Excuse { finding, by, reason }| Excuse { finding, by: by.into(), reason };
    report.policy = super::Policy { exit_code, excused: excused.into_iter().map(stored).collect(), unmet };
    let new_notes = Vec::from_iter(notes.into_iter().filter(|note| !report.notes.contains(note)));
    report.notes.extend(new_notes);
    let blocking = report.findings_with_excuses().find(|(_, excuse)| excuse.is_none());
    if let Some(first) = blocking.map(|(finding, _)| finding).or(report.findings.first()) {
        report.reason = first.headline();
    }
    Ok(())
}

/// What the report's settings decided. Its reviews are left out: one may since have been withdrawn.
fn by_settings(report: &Report) -> Decision {
    let lasting = |Excuse { finding, by, reason }: Excuse| {
        let by = match by {
            ExcusedBy::Allow => policy::ExcusedBy::Allow,
            ExcusedBy::MinProven => policy::ExcusedBy::MinProven,
            ExcusedBy::Waiver | ExcusedBy::Approval => return None,
        };
        Some(policy::Excuse { finding, by, reason })
    };
    let excused = report.policy.excused.iter().cloned().filter_map(lasting).collect();
    Decision { excused, unmet: report.policy.unmet.clone(), ..Decision::default() }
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
        earlier: by_settings(report),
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
