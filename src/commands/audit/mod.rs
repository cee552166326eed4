//! Reads stored reports: whether each is intact, what its verdict meant, and which commits have none.

pub mod envelope;
mod range;
pub mod stored;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;
pub use stored::{Signature, Trusted};
use walkdir::WalkDir;

use crate::engine::rules;
use crate::exec::sandbox::Isolation;
use crate::model::{Code, Level, Verdict};
use crate::report::{Report, Subject};
use crate::support::error::{Context, Error, Result};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Audit {
    /// No report was refused, and no commit of the range lacks a SAFE one.
    pub passed: bool,
    pub checked_signatures: bool,
    pub reports: Vec<Entry>,
    pub range: Option<range::Range>,
}

#[derive(Serialize)]
pub struct Entry {
    pub path: String,
    #[serde(flatten)]
    pub outcome: Outcome,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Outcome {
    Refused { problem: String },
    Read(Box<Read>),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Read {
    pub verdict: Verdict,
    pub exit_code: u8,
    pub level: Level,
    pub report_version: u32,
    pub engine_version: u32,
    pub signature: Signature,
    pub subject: Subject,
    /// What the verdict meant under the rules that gave it.
    pub meant: String,
    /// What today's rules look for and those did not.
    pub not_checked: BTreeMap<Code, String>,
    /// What was excused, and how the sandbox was opened.
    pub caveats: Vec<String>,
}

pub fn audit(paths: &[PathBuf], keys: &[Trusted], range: Option<&str>) -> Result<Audit> {
    let entry = |path: PathBuf| {
        let outcome = match stored::open(&path, keys).and_then(|(report, signature)| read(report, signature))
        {
            Ok(read) => Outcome::Read(Box::new(read)),
            Err(error) => Outcome::Refused { problem: error.cause },
        };
        Entry { path: path.display().to_string(), outcome }
    };
    let reports: Vec<Entry> = files(paths)?.into_iter().map(entry).collect();
    if reports.is_empty() && range.is_none() {
        return Err(Error::new("found no reports").cure("In a folder, a report's name must end in .json."));
    }
    let intact = reports.iter().filter_map(|entry| match &entry.outcome {
        Outcome::Read(read) => Some(&**read),
        Outcome::Refused { .. } => None,
    });
    let intact: Vec<&Read> = intact.collect();
    let range = range.map(|range| range::check(range, &intact)).transpose()?;
    let passed = intact.len() == reports.len() && range.iter().all(|range| range.lacking.is_empty());
    Ok(Audit { passed, checked_signatures: !keys.is_empty(), reports, range })
}

/// Each file that is named, and each `.json` file under each folder.
fn files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        for found in WalkDir::new(path).sort_by_file_name() {
            let found = found.on("read", path)?;
            let is_json = found.path().is_file() && found.path().extension().is_some_and(|it| it == "json");
            if is_json || (found.depth() == 0 && !found.path().is_dir()) {
                files.push(found.into_path());
            }
        }
    }
    Ok(files)
}

fn read(report: Report, signature: Signature) -> Result<Read> {
    let then = rules::version(report.engine_version)
        .ok_or_else(|| Error::new(format!("there are no rules of version {}", report.engine_version)))?;
    let excused = report.findings.iter().filter_map(|finding| {
        Some(format!("Excused {} [{}]: {}", finding.code, finding.id, report.excuse(finding)?.reason))
    });
    let opened = match report.environment.isolation {
        Isolation::Copy => Some("The suite ran with no sandbox."),
        _ => report.environment.network.then_some("The suite had the network."),
    };
    Ok(Read {
        verdict: report.verdict,
        exit_code: report.policy.exit_code,
        level: report.level,
        report_version: report.report_version,
        engine_version: report.engine_version,
        signature,
        meant: then.meaning(report.verdict, report.level),
        not_checked: rules::current().beyond(then, report.level),
        caveats: excused.chain(opened.map(str::to_owned)).collect(),
        subject: report.subject,
    })
}
