//! The report as a SARIF 2.1.0 log, for code scanning.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::place::Places;
use crate::report::{Code, Finding, Report, Verdict};

/// In a message, brackets would make a link and braces a placeholder.
fn message(text: &str) -> Value {
    let text = text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    json!({ "text": text.replace('{', "{{").replace('}', "}}") })
}

fn uri(path: &str) -> String {
    let encoded = path.bytes().map(|byte| match byte {
        b'/' | b'-' | b'.' | b'_' | b'~' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    });
    encoded.collect()
}

fn level(effect: Verdict) -> &'static str {
    if effect == Verdict::Unsafe { "error" } else { "warning" }
}

/// Describes a code as the report's own rules did. A code that they lack is only named.
fn rule(report: &Report, code: &Code) -> Value {
    let Some(rule) = report.rule(code) else { return json!({ "id": code }) };
    json!({
        "id": code,
        "shortDescription": message(&rule.when),
        "help": message(&rule.cure),
        "defaultConfiguration": { "level": level(rule.effect.into()) },
    })
}

fn result(report: &Report, finding: &Finding, places: &Places) -> Value {
    // Code scanning refuses a result with no place, so one about the whole run goes on the first changed file.
    let location = finding.file.as_ref().or(report.changed_files.first()).map(|file| {
        let (first, last) = places.lines(finding).unwrap_or((1, 1));
        json!({ "physicalLocation": {
            "artifactLocation": { "uri": uri(&places.path(file)), "uriBaseId": "%SRCROOT%" },
            "region": { "startLine": first, "endLine": last },
        }})
    });
    json!({
        "ruleId": finding.code,
        "level": level(finding.effect),
        "message": message(&format!("{} {}{}", finding.message, finding.hint, super::offered_test(finding))),
        "locations": Vec::from_iter(location),
        "partialFingerprints": { "verdiffFinding/v1": finding.id },
        "properties": { "tags": Vec::from_iter(finding.needs.map(|needs| format!("needs-{needs}"))) },
    })
}

pub fn log(report: &Report) -> Value {
    let codes: BTreeSet<&Code> = report.findings.iter().map(|finding| &finding.code).collect();
    let places = Places::new(report);
    // GitHub ignores a result's suppressions, and would open an alert for each excused finding.
    // So those are kept apart from the results.
    let results = |is_excused: bool| {
        let chosen = report.findings_with_excuses().filter(|(_, excuse)| excuse.is_some() == is_excused);
        Vec::from_iter(chosen.map(|(finding, _)| result(report, finding, &places)))
    };
    json!({
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "verdiff",
                "version": report.tool_version,
                "rules": Vec::from_iter(codes.into_iter().map(|code| rule(report, code))),
            }},
            "results": results(false),
            "properties": {
                "verdict": report.verdict,
                "reason": report.reason,
                "level": report.level,
                "engineVersion": report.engine_version,
                "subject": report.subject,
                "excused": report.policy.excused,
                "excusedResults": results(true),
            },
        }],
    })
}
