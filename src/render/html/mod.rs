//! The report as one page, with no script and no other file. The template escapes every value.

use minijinja::value::{Serde, Value};
use minijinja::{Environment, context};
use serde::Serialize;

use super::{excuse_label, place, remarks, text};
use crate::engine::rules;
use crate::model::Side;
use crate::report::{Finding, Hunk, HunkStatement, HunkStatus, Report};

#[derive(Serialize)]
struct FindingView<'a> {
    #[serde(flatten)]
    finding: &'a Finding,
    place: Option<String>,
    label: &'static str,
    next: &'a str,
}

#[derive(Default, Serialize)]
struct RowView<'a> {
    sign: char,
    text: &'a str,
    old: Option<u32>,
    new: Option<u32>,
    /// Those that start here. A row that has any opens to show them.
    statements: Vec<&'a HunkStatement>,
    findings: Vec<&'a Finding>,
}

#[derive(Serialize)]
struct HunkView<'a> {
    file: &'a str,
    status: HunkStatus,
    rows: Vec<RowView<'a>>,
}

fn hunk<'a>(report: &'a Report, hunk: &'a Hunk) -> HunkView<'a> {
    let rows = place::rows(hunk).map(|row| {
        let (old, new) = (row.line(Side::Base), row.line(Side::Candidate));
        RowView { sign: row.sign, text: row.text, old, new, ..RowView::default() }
    });
    let mut rows: Vec<RowView> = rows.collect();
    let in_file: Vec<&Finding> =
        report.findings.iter().filter(|it| it.file.as_ref() == Some(&hunk.file)).collect();
    for statement in &hunk.statements {
        let is_removed = statement.side == Side::Base;
        let holds = |row: &RowView| {
            let line = if is_removed { row.old } else { row.new };
            line.is_some_and(|line| (statement.line..=statement.end_line).contains(&line))
        };
        // A statement that only moved into another block may lie outside every hunk's lines.
        let at = rows.iter().position(holds).unwrap_or_else(|| {
            let (old, new) = (is_removed.then_some(statement.line), (!is_removed).then_some(statement.line));
            rows.push(RowView { sign: ' ', text: "⋯", old, new, ..RowView::default() });
            rows.len() - 1
        });
        let row = &mut rows[at];
        row.statements.push(statement);
        for &finding in &in_file {
            let is_about = statement.codes.contains(&finding.code) && finding.lines.contains(&statement.line);
            if is_about && !row.findings.contains(&finding) {
                row.findings.push(finding);
            }
        }
    }
    HunkView { file: &hunk.file, status: hunk.status, rows }
}

pub fn report(report: &Report) -> String {
    let findings = report.findings.iter().map(|finding| {
        let (label, next) =
            report.excuse(finding).map_or(("Next", &finding.hint), |it| (excuse_label(it), &it.reason));
        FindingView { finding, place: finding.place(), label, next }
    });
    let values = context! {
        report => Value::from(Serde(report)),
        findings => Value::from(Serde(Vec::from_iter(findings))),
        hunks => Value::from(Serde(Vec::from_iter(report.hunks.iter().map(|it| hunk(report, it))))),
        summary => report.gates.tests.passed.map(|_| text::summary(report)),
        meaning => rules::version(report.engine_version).map(|rules| rules.meaning(report.verdict, report.level)),
        remarks => remarks(report),
        style => Value::from_safe_string(include_str!("report.css").to_owned()),
    };
    let page = Environment::new().render_named_str("report.html", include_str!("report.html"), values);
    page.expect("the embedded template fits every report") + "\n"
}
