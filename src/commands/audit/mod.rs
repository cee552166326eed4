//! Reads stored reports: whether each is intact, what its verdict meant, and which commits have none.

pub mod envelope;
mod range;
pub mod stored;

use std::path::{Path, PathBuf};

pub use stored::Trusted;
use walkdir::WalkDir;

use crate::engine::rules;
use crate::model::Level;
use crate::report::audit::{Audit, Entry, IntactReport, Outcome};
use crate::report::{Isolation, Report};
use crate::support::error::{Context, Error, Result};

pub fn audit(paths: &[PathBuf], keys: &[Trusted], range: Option<&str>) -> Result<Audit> {
    let entry = |path: PathBuf| {
        let outcome = match examine(&path, keys) {
            Ok(report) => Outcome::Intact(Box::new(report)),
            Err(error) => Outcome::Refused { problem: error.cause },
        };
        Entry { path: path.display().to_string(), outcome }
    };
    let reports: Vec<Entry> = files(paths)?.into_iter().map(entry).collect();
    if reports.is_empty() && range.is_none() {
        return Err(Error::new("found no reports").cure("In a folder, a report's name must end in .json."));
    }
    let intact: Vec<&IntactReport> = reports.iter().filter_map(Entry::intact).collect();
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
            let is_json =
                found.path().is_file() && found.path().extension().is_some_and(|ending| ending == "json");
            if is_json || (found.depth() == 0 && !found.path().is_dir()) {
                files.push(found.into_path());
            }
        }
    }
    Ok(files)
}

fn examine(path: &Path, keys: &[Trusted]) -> Result<IntactReport> {
    let (report, signature) = stored::open(path, keys)?;
    let Some((its_rules, meant)) = report.rules().zip(report.meaning()) else {
        let Report { engine_version, level, .. } = report;
        return Err(Error::new(format!("the rules of version {engine_version} have no level `{level}`")));
    };
    let not_checked = rules::current().beyond(its_rules, Level::try_from(&report.level)?);
    Ok(IntactReport {
        caveats: caveats(&report),
        verdict: report.verdict,
        exit_code: report.policy.exit_code,
        level: report.level,
        report_version: report.report_version,
        engine_version: report.engine_version,
        signature,
        subject: report.subject,
        meant,
        not_checked: not_checked.into_iter().map(|(code, when)| (code.into(), when)).collect(),
    })
}

fn caveats(report: &Report) -> Vec<String> {
    let excused = report.findings_with_excuses().filter_map(|(finding, excuse)| {
        Some(format!("Excused {} [{}]: {}", finding.code, finding.id, excuse?.reason))
    });
    let opened = match report.environment.isolation {
        Isolation::Copy => Some("The suite ran with no sandbox."),
        Isolation::Bubblewrap => report.environment.network.then_some("The suite had the network."),
    };
    let forwarded =
        report.environment.forwarded.iter().map(|port| format!("The suite could reach port {port}."));
    let carried = report.tests.carried_over.map(|number| {
        format!(
            "--reuse carried over {number} of the {} passes from the base, without running them.",
            report.tests.passed
        )
    });
    excused.chain(opened.map(str::to_owned)).chain(forwarded).chain(carried).collect()
}
