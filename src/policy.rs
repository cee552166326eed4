//! Decides the exit code. Policy never changes a verdict, and never excuses UNSAFE.

use std::str::FromStr;

use crate::paths;
use crate::report::{Excuse, ExcusedBy, Finding, Report};
use crate::rules::{Code, Verdict};
use crate::settings::Settings;

/// What `min-proven` speaks for: the findings about changed statements.
const ABOUT_STATEMENTS: [Code; 4] =
    [Code::NotExecuted, Code::BranchNotTaken, Code::ImportTimeOnly, Code::MutantSurvived];

/// A reviewer's approval of one finding.
#[derive(Clone, Debug)]
pub struct Waiver {
    id: String,
    reason: String,
}

impl FromStr for Waiver {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (id, reason) = text.split_once('=').map_or(("", ""), |(id, reason)| (id.trim(), reason.trim()));
        if id.is_empty() || reason.is_empty() {
            return Err("a waiver is a finding's id, `=`, and the reason for it");
        }
        Ok(Self { id: id.to_owned(), reason: reason.to_owned() })
    }
}

pub fn exit_code(verdict: Verdict) -> u8 {
    match verdict {
        Verdict::Safe => 0,
        Verdict::Unsafe => 1,
        Verdict::Unproven => 3,
    }
}

/// Tests that fail for one cause share a finding, so every one of them must be in an allowed place.
fn lies_within(finding: &Finding, covers: impl Fn(&str) -> bool) -> bool {
    let Some(file) = finding.file.as_deref().filter(|file| covers(file)) else { return false };
    let stem = paths::name(file).split('.').next();
    finding.tests.iter().all(|id| match id.split_once("::") {
        Some((file, _)) => covers(file),
        // A file that failed to load, or an id that has dots between its folders.
        None => covers(id) || covers(&id.replace('.', "/")) || id.split('.').any(|part| Some(part) == stem),
    })
}

pub fn apply(report: &mut Report, settings: &Settings, waivers: &[Waiver]) {
    let counts = &report.coverage.changed_statements;
    let proven = 100.0 * counts.proven as f64 / counts.total as f64;
    let is_changed = |finding: &Finding| {
        let hunks = report.hunks.iter().filter(|hunk| Some(&hunk.file) == finding.file.as_ref());
        hunks
            .flat_map(|hunk| &hunk.statements)
            .any(|it| Some(it.line) == finding.line && it.codes.contains(&finding.code))
    };
    let excuse = |finding: &Finding| {
        let allowances = settings.allow.iter().filter(|it| it.code == finding.code);
        let covers = |path: &str| {
            allowances.clone().any(|it| it.paths.as_ref().is_none_or(|paths| paths.covers(path)))
        };
        let is_allowed = allowances.clone().any(|it| it.paths.is_none()) || lies_within(finding, covers);
        let least =
            settings.min_proven.filter(|least| proven >= *least && ABOUT_STATEMENTS.contains(&finding.code));
        let (by, reason) = match waivers.iter().find(|waiver| waiver.id == finding.id) {
            Some(waiver) => (ExcusedBy::Waiver, waiver.reason.clone()),
            None if is_allowed => (ExcusedBy::Allow, format!("{} is allowed", finding.code)),
            None => {
                let least = least.filter(|_| is_changed(finding))?;
                (
                    ExcusedBy::MinProven,
                    format!("{}% of the changed statements are proven, and {least}% must be", proven.floor()),
                )
            }
        };
        Some(Excuse { finding: finding.id.clone(), by, reason })
    };
    let excusable = report.findings.iter().filter(|_| report.verdict == Verdict::Unproven);
    report.policy.excused = excusable.filter_map(excuse).collect();
    for waiver in
        waivers.iter().filter(|waiver| !report.findings.iter().any(|finding| finding.id == waiver.id))
    {
        report
            .notes
            .push(format!("The waiver {} matches no finding: it has lapsed, or is not needed.", waiver.id));
    }
    if settings.require_failing_test && report.proving_tests.is_empty() && report.verdict != Verdict::Unsafe {
        report
            .policy
            .unmet
            .push("No test fails without the change and passes with it (require-failing-test).".to_owned());
    }
    let is_excused = report.policy.excused.len() == report.findings.len() && report.policy.unmet.is_empty();
    report.policy.exit_code = if is_excused { 0 } else { exit_code(report.verdict.max(Verdict::Unproven)) };
}
