//! An audit for a terminal.

use std::collections::BTreeMap;

use super::one_line;
use crate::model::text::count;
use crate::report::audit::{Audit, Entry, IntactReport, Outcome, Range, Signature};

pub fn audit(audit: &Audit) -> String {
    let mut lines: Vec<String> = audit.reports.iter().flat_map(entry).collect();
    let intact = audit.reports.iter().filter_map(Entry::intact);
    let one_for_each_meaning: BTreeMap<_, _> =
        intact.map(|report| ((report.engine_version, &report.level, report.verdict), report)).collect();
    let paragraphs = one_for_each_meaning.into_values().map(meaning);
    for paragraph in paragraphs.chain(audit.range.as_ref().map(range)).chain([vec![conclusion(audit)]]) {
        lines.push(String::new());
        lines.extend(paragraph);
    }
    // A stored file's text must not pass for a line of the audit's own.
    lines.iter().map(|line| one_line(line) + "\n").collect()
}

fn entry(Entry { path, outcome }: &Entry) -> Vec<String> {
    let report = match outcome {
        Outcome::Refused { problem } => return vec![format!("REFUSED   {path}: {problem}")],
        Outcome::Intact(report) => report,
    };
    let signature = match &report.signature {
        Signature::Valid { key } => format!("signed by {key}"),
        Signature::Unchecked => "signature NOT checked".to_owned(),
        Signature::Absent => "unsigned".to_owned(),
    };
    let headline = format!(
        "{:9} {path}: tree {:.10}, rules version {}, level {}, {signature}",
        report.verdict, report.subject.candidate_tree, report.engine_version, report.level
    );
    let caveats = report.caveats.iter().map(|caveat| format!("          {caveat}"));
    [headline].into_iter().chain(caveats).collect()
}

fn meaning(report: &IntactReport) -> Vec<String> {
    let IntactReport { verdict, engine_version, level, meant, not_checked, .. } = report;
    let mut lines = vec![
        format!("{verdict} under rules version {engine_version}, at level {level}:"),
        format!("  {meant}"),
    ];
    if not_checked.is_empty() {
        lines.push("  Today's rules check nothing that these did not.".to_owned());
    } else {
        lines.push("  Today's rules also check:".to_owned());
        lines.extend(not_checked.iter().map(|(code, when)| format!("    {code}: {when}")));
    }
    lines
}

fn range(range: &Range) -> Vec<String> {
    let headline =
        format!("{} of {} with no SAFE report.", range.lacking.len(), count(range.commits, "commit"));
    let commits = range
        .lacking
        .iter()
        .map(|lacking| format!("  {:.10}  {:50.50}  {}", lacking.commit, lacking.summary, lacking.reason));
    [headline].into_iter().chain(commits).collect()
}

fn conclusion(audit: &Audit) -> String {
    let refused = audit.reports.iter().filter(|entry| entry.intact().is_none()).count();
    let outcome = if audit.passed { "passes" } else { "FAILS" };
    let unchecked = if audit.checked_signatures { "" } else { " With no --key, no signature was checked." };
    format!("The audit {outcome}: {}, {refused} refused.{unchecked}", count(audit.reports.len(), "report"))
}
