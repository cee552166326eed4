//! An audit for a terminal.

use std::collections::BTreeMap;

use crate::commands::audit::{Audit, Outcome, Signature};
use crate::model::text::{count, harmless};

pub fn audit(audit: &Audit) -> String {
    let mut lines = Vec::new();
    let mut meanings = BTreeMap::new();
    for entry in &audit.reports {
        let path = &entry.path;
        match &entry.outcome {
            Outcome::Refused { problem } => lines.push(format!("REFUSED   {path}: {problem}")),
            Outcome::Read(read) => {
                let signature = match &read.signature {
                    Signature::Valid { key } => format!("signed by {key}"),
                    Signature::Unchecked => "signature NOT checked".to_owned(),
                    Signature::Absent => "unsigned".to_owned(),
                };
                let tree: String = read.subject.candidate_tree.chars().take(10).collect();
                let rules = format!("rules version {}, level {}", read.engine_version, read.level);
                lines.push(format!(
                    "{:9} {path}: tree {tree}, {rules}, {signature}",
                    read.verdict.to_string()
                ));
                lines.extend(read.caveats.iter().map(|caveat| format!("          {caveat}")));
                meanings.insert((read.engine_version, read.level, read.verdict), read);
            }
        }
    }
    for ((version, level, verdict), read) in meanings {
        lines.push(String::new());
        lines.push(format!("{verdict} under rules version {version}, at level {level}:"));
        lines.push(format!("  {}", read.meant));
        lines.push(match read.not_checked.len() {
            0 => "  Today's rules check nothing that these did not.".to_owned(),
            _ => "  Today's rules also check:".to_owned(),
        });
        lines.extend(read.not_checked.iter().map(|(code, when)| format!("    {code}: {when}")));
    }
    if let Some(range) = &audit.range {
        lines.push(String::new());
        lines.push(format!(
            "{} of {} with no SAFE report.",
            range.lacking.len(),
            count(range.commits, "commit")
        ));
        for commit in &range.lacking {
            lines.push(format!("  {:.10}  {:50.50}  {}", commit.commit, commit.summary, commit.reason));
        }
    }
    let refused =
        audit.reports.iter().filter(|entry| matches!(entry.outcome, Outcome::Refused { .. })).count();
    let outcome = if audit.passed { "passes" } else { "FAILS" };
    let unchecked = if audit.checked_signatures { "" } else { " With no --key, no signature was checked." };
    lines.push(String::new());
    lines.push(format!(
        "The audit {outcome}: {}, {refused} refused.{unchecked}",
        count(audit.reports.len(), "report")
    ));
    // A stored file's text must not pass for a line of the audit's own.
    lines.iter().map(|line| harmless(&line.replace('\n', " ")) + "\n").collect()
}
