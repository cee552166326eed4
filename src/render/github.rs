//! The report as workflow commands, which GitHub Actions shows as annotations on the lines.

use super::place::Places;
use super::{closing_line, remarks, summary};
use crate::report::{Excuse, Finding, Report};

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

fn annotation(finding: &Finding, excuse: Option<&Excuse>, places: &Places) -> String {
    let mut properties = Vec::new();
    if let Some(file) = &finding.file {
        properties.push(format!("file={}", property(&places.path(file))));
        let lines = places.lines(finding);
        properties.extend(lines.map(|(first, last)| format!("line={first},endLine={last}")));
    }
    let needs = finding.needs.map_or(String::new(), |needs| format!(", needs {needs}"));
    properties.push(format!("title={}", property(&format!("{} [{}]{needs}", finding.code, finding.id))));
    let level = if excuse.is_some() { "warning" } else { "error" };
    let (label, next) = closing_line(finding, excuse);
    format!(
        "::{level} {}::{}\n",
        properties.join(","),
        data(&format!("{}\n{label}: {next}{}", finding.message, super::offered_test(finding)))
    )
}

pub fn report(report: &Report) -> String {
    let mut lines = vec![report.reason.clone()];
    lines.extend(summary(report));
    lines.extend(remarks(report));
    let verdict = format!("::notice title=verdiff {}::{}\n", report.verdict, data(&lines.join("\n")));
    let places = Places::new(report);
    let findings = report.findings_with_excuses();
    findings.map(|(finding, excuse)| annotation(finding, excuse, &places)).chain([verdict]).collect()
}
