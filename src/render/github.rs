//! The report as workflow commands, which GitHub Actions shows as annotations on the lines.

use super::{excuse_label, place, remarks, text};
use crate::report::{Finding, Report};

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

fn annotation(report: &Report, finding: &Finding) -> String {
    let mut properties = Vec::new();
    if let Some(file) = &finding.file {
        properties.push(format!("file={}", property(&place::from_top(report, file))));
        let lines = place::lines(report, finding);
        properties.extend(lines.map(|(first, last)| format!("line={first},endLine={last}")));
    }
    properties.push(format!("title={}", property(&format!("{} [{}]", finding.code, finding.id))));
    let (level, next) = match report.excuse(finding) {
        Some(excuse) => ("warning", format!("{}: {}", excuse_label(excuse), excuse.reason)),
        None => ("error", format!("Next: {}", finding.hint)),
    };
    format!("::{level} {}::{}\n", properties.join(","), data(&format!("{}\n{next}", finding.message)))
}

pub fn report(report: &Report) -> String {
    let mut lines = vec![report.reason.clone()];
    lines.extend(report.gates.tests.passed.map(|_| text::summary(report)));
    lines.extend(remarks(report));
    let verdict = format!("::notice title=verdiff {}::{}\n", report.verdict, data(&lines.join("\n")));
    report.findings.iter().map(|finding| annotation(report, finding)).chain([verdict]).collect()
}
