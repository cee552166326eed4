//! Shows a report. Renderers only arrange what the report holds.

pub mod audit;
pub mod explain;
mod github;
mod html;
mod markdown;
mod place;
mod sarif;
mod spans;
pub mod test_job;
pub mod text;

use clap::ValueEnum;
use serde_json::Value;

use crate::model::text::{count, harmless};
use crate::report::{Excuse, ExcusedBy, Finding, Needs, Report, Scope, Verdict};
use crate::support::store;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// For a terminal
    Text,
    /// The stored report
    Json,
    /// For a pull request comment
    Markdown,
    /// One page that needs no other file
    Html,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

impl Format {
    pub fn render(self, report: &Report) -> String {
        match self {
            Self::Text => text::report(report),
            Self::Json => store::json(report),
            Self::Markdown => markdown::report(&printable(report)),
            Self::Html => html::report(&printable(report)),
            Self::Sarif => store::json(&sarif::log(&printable(report))),
            Self::Github => github::report(&printable(report)),
        }
    }
}

/// The report without control characters, which no format's own escaping deals with.
fn printable(report: &Report) -> Report {
    fn clean(value: &mut Value) {
        match value {
            Value::String(text) => *text = harmless(text),
            Value::Array(items) => items.iter_mut().for_each(clean),
            Value::Object(fields) => fields.values_mut().for_each(clean),
            _ => {}
        }
    }
    let mut value = serde_json::to_value(report).expect("reports have only text keys");
    clean(&mut value);
    serde_json::from_value(value).expect("only free text has changed")
}

/// A project's text, made fit for output that is read line by line. A line break is written as `\n`.
pub fn one_line(text: &str) -> String {
    harmless(text).replace('\n', r"\n").replace('\u{2028}', r"\u2028").replace('\u{2029}', r"\u2029")
}

/// The counts that close a report, on one line. There are none if the suite did not run.
pub fn summary(report: &Report) -> Option<String> {
    report.gates.tests.passed?;
    let outcomes = [
        (report.tests.failed, "failed"),
        (report.tests.skipped, "skipped"),
        (report.tests.expected_failures, "expected to fail"),
        (report.test_scope.left_out, "left out by settings"),
    ];
    let others: String = outcomes
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, outcome)| format!(", {number} {outcome}"))
        .collect();
    let mut parts = vec![format!("{} passed{others}", count(report.tests.passed, "test"))];
    let statements = &report.coverage.changed_statements;
    if statements.total > 0 && report.verdict != Verdict::Unsafe {
        parts.push(format!(
            "{} of {} proven",
            statements.proven,
            count(statements.total, "changed statement")
        ));
    }
    if report.test_scope.scope == Scope::Narrowed {
        parts.push("scope narrowed".to_owned());
    }
    parts.push(format!("level {}", report.level));
    Some(parts.join(" · "))
}

/// For a format that shows no other detail: the test that a finding's hint speaks of, after a blank line.
fn offered_test(finding: &Finding) -> String {
    let offers_one = matches!(finding.code.0.as_str(), "behaviour-changed" | "mutant-survived");
    let detail = finding.detail.as_ref().filter(|_| offers_one);
    detail.map_or(String::new(), |detail| format!("\n\n{detail}"))
}

/// The label and the text that end a finding: what to do next, or why nothing need be done.
fn closing_line<'a>(finding: &'a Finding, excuse: Option<&'a Excuse>) -> (&'static str, &'a str) {
    match excuse {
        None => ("Next", &finding.hint),
        Some(Excuse { by: ExcusedBy::Waiver, reason, .. }) => ("Waived", reason),
        Some(Excuse { by: ExcusedBy::Approval, reason, .. }) => ("Approved by", reason),
        Some(Excuse { by: ExcusedBy::Allow | ExcusedBy::MinProven, reason, .. }) => ("Allowed", reason),
    }
}

/// The heading above a finding, if it is the first of those with its need. A report lists them together.
fn heading(finding: &Finding, previous: &mut Option<Needs>) -> Option<&'static str> {
    let is_first = std::mem::replace(previous, finding.needs) != finding.needs;
    finding.needs.filter(|_| is_first).map(what_it_needs)
}

fn what_it_needs(needs: Needs) -> &'static str {
    match needs {
        Needs::Rerun => "Needs another run",
        Needs::Code => "Needs a test or a fix",
        Needs::Review => "Needs a reviewer's approval",
    }
}

/// Whether listing the finding's tests would tell the reader more than its message does.
fn has_unnamed_tests(finding: &Finding) -> bool {
    finding.tests.iter().any(|test| !finding.message.contains(test))
}

fn is_excused_whole(report: &Report) -> bool {
    report.verdict == Verdict::Unproven && report.policy.exit_code == 0
}

/// The sentences that close a report: its notes, and what policy made of the verdict.
fn remarks(report: &Report) -> Vec<String> {
    let mut remarks = [&report.notes[..], &report.policy.unmet].concat();
    if is_excused_whole(report) {
        remarks.push("Every finding is allowed, approved or waived, so the exit code is 0.".to_owned());
    }
    remarks
}
