//! The report as one page, with no script and no other file. The template escapes every value.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use minijinja::value::{Serde, Value};
use minijinja::{Environment, context};
use serde::Serialize;

use super::spans::spans;
use super::{closing_line, heading, place, remarks, summary};
use crate::report::{Code, Finding, Hunk, HunkStatement, HunkStatus, Report, Side};

#[derive(Serialize)]
struct FindingView<'a> {
    #[serde(flatten)]
    finding: &'a Finding,
    heading: Option<&'static str>,
    place: Option<String>,
    label: &'static str,
    next: &'a str,
}

#[derive(Serialize)]
struct HunkView<'a> {
    file: &'a str,
    status: HunkStatus,
    rows: Vec<RowView<'a>>,
}

#[derive(Default, Serialize)]
struct RowView<'a> {
    sign: char,
    text: &'a str,
    base: Option<u32>,
    candidate: Option<u32>,
    /// The statements that start on this row. A row that has any opens to show them.
    statements: Vec<&'a HunkStatement>,
    findings: Vec<Mention<'a>>,
}

/// A finding as a row of the diff shows it.
#[derive(Serialize)]
struct Mention<'a> {
    id: &'a str,
    code: &'a Code,
    message: &'a str,
    /// Only the finding's first line has this. Its other lines link to it, so the page stays small.
    detail: Option<&'a str>,
}

/// The findings by file, line and code.
type FindingsByPlace<'a> = HashMap<(&'a str, u32, &'a Code), Vec<&'a Finding>>;

pub fn report(report: &Report) -> String {
    let mut needs = None;
    let findings = report.findings_with_excuses().map(|(finding, excuse)| {
        let (label, next) = closing_line(finding, excuse);
        FindingView { finding, heading: heading(finding, &mut needs), place: finding.place(), label, next }
    });
    let by_place = findings_by_place(report);
    let hunks = report.hunks.iter().map(|hunk| hunk_view(hunk, &by_place));
    let values = context! {
        report => Value::from(Serde(report)),
        findings => Value::from(Serde(Vec::from_iter(findings))),
        hunks => Value::from(Serde(Vec::from_iter(hunks))),
        summary => summary(report),
        meaning => report.meaning(),
        remarks => remarks(report),
        style => Value::from_safe_string(include_str!("report.css").to_owned()),
    };
    let mut templates = Environment::new();
    templates.add_filter("spans", |sentence: &str| Value::from(Serde(spans(sentence))));
    let page = templates.render_named_str("report.html", include_str!("report.html"), values);
    page.expect("the embedded template fits every report") + "\n"
}

fn findings_by_place(report: &Report) -> FindingsByPlace<'_> {
    let mut by_place = FindingsByPlace::new();
    for finding in &report.findings {
        let Some(file) = finding.file.as_deref() else { continue };
        for &line in &finding.lines {
            by_place.entry((file, line, &finding.code)).or_default().push(finding);
        }
    }
    by_place
}

fn hunk_view<'a>(hunk: &'a Hunk, findings: &FindingsByPlace<'a>) -> HunkView<'a> {
    let mut rows = rows_with_statements(hunk);
    for row in &mut rows {
        row.findings = mentions(&hunk.file, &row.statements, findings);
    }
    HunkView { file: &hunk.file, status: hunk.status, rows }
}

/// Puts each statement on the first of its lines that the hunk shows.
fn rows_with_statements(hunk: &Hunk) -> Vec<RowView<'_>> {
    let mut rows = Vec::new();
    let mut row_numbers: BTreeMap<(Side, u32), usize> = BTreeMap::new();
    for row in place::rows(hunk) {
        for side in [Side::Base, Side::Candidate] {
            row_numbers.extend(row.line(side).map(|line| ((side, line), rows.len())));
        }
        rows.push(RowView {
            sign: row.sign,
            text: row.text,
            base: row.line(Side::Base),
            candidate: row.line(Side::Candidate),
            ..RowView::default()
        });
    }
    for statement in &hunk.statements {
        let start = (statement.side, statement.line);
        let next_row = row_numbers.range(start..).next();
        match next_row.filter(|(place, _)| **place <= (statement.side, statement.end_line)) {
            Some((_, &number)) => rows[number].statements.push(statement),
            None => {
                row_numbers.insert(start, rows.len());
                rows.push(row_outside_the_hunk(statement));
            }
        }
    }
    rows
}

/// A statement that only moved into another block may lie outside every hunk's lines.
fn row_outside_the_hunk(statement: &HunkStatement) -> RowView<'_> {
    let row = RowView { sign: ' ', text: "⋯", statements: vec![statement], ..RowView::default() };
    match statement.side {
        Side::Base => RowView { base: Some(statement.line), ..row },
        Side::Candidate => RowView { candidate: Some(statement.line), ..row },
    }
}

fn mentions<'a>(
    file: &'a str,
    statements: &[&'a HunkStatement],
    findings: &FindingsByPlace<'a>,
) -> Vec<Mention<'a>> {
    let places: BTreeSet<(u32, &Code)> = statements
        .iter()
        .flat_map(|statement| statement.codes.iter().map(|code| (statement.line, code)))
        .collect();
    let mut mentioned = BTreeSet::new();
    let mut mentions = Vec::new();
    for (line, code) in places {
        for finding in findings.get(&(file, line, code)).into_iter().flatten() {
            if mentioned.insert(&finding.id) {
                let detail = if finding.line == Some(line) { finding.detail.as_deref() } else { None };
                mentions.push(Mention { id: &finding.id, code, message: &finding.message, detail });
            }
        }
    }
    mentions
}
