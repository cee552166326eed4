//! Finds the commits of a release that no SAFE report vouches for.

use std::collections::HashMap;
use std::path::Path;

use git2::{Commit, Repository};
use serde::Serialize;

use super::Read;
use crate::commands::replay;
use crate::model::Verdict;
use crate::support::error::{Context, Error, Result};

#[derive(Serialize)]
pub struct Range {
    pub commits: usize,
    pub lacking: Vec<Lacking>,
}

#[derive(Serialize)]
pub struct Lacking {
    pub commit: String,
    pub summary: String,
    pub reason: String,
}

pub fn check(range: &str, reports: &[&Read]) -> Result<Range> {
    let here = Path::new(".").canonicalize().on("open", Path::new("."))?;
    let repository = Repository::discover(&here)
        .map_err(|_| Error::new("--range needs the project's git repository, and this folder is in none"))?;
    let top = repository.workdir().and_then(|top| top.canonicalize().ok());
    let folder = top.and_then(|top| here.strip_prefix(top).ok()).unwrap_or(Path::new(""));
    let commits = replay::commits(&repository, range)?;
    if commits.is_empty() {
        return Err(Error::new(format!("{range} holds no commits")));
    }
    let mut by_tree: HashMap<&str, Vec<&Read>> = HashMap::new();
    for report in reports {
        by_tree.entry(&report.subject.candidate_tree).or_default().push(report);
    }
    let lacking = commits.iter().filter_map(|commit| {
        let reports = by_tree.get(&*commit.tree_id().to_string()).map_or(&[][..], Vec::as_slice);
        let reason = lack(commit, folder, reports)?;
        let summary = String::from_utf8_lossy(commit.summary_bytes().unwrap_or_default()).into_owned();
        Some(Lacking { commit: commit.id().to_string(), summary, reason })
    });
    Ok(Range { commits: commits.len(), lacking: lacking.collect() })
}

/// Why none of the reports for the commit's tree will do, if none will.
fn lack(commit: &Commit, folder: &Path, reports: &[&Read]) -> Option<String> {
    let project = |commit: &Commit| match folder.as_os_str().is_empty() {
        true => Some(commit.tree_id()),
        false => Some(commit.tree().ok()?.get_path(folder).ok()?.id()),
    };
    if commit.parent(0).is_ok_and(|parent| project(&parent) == project(commit)) {
        return None;
    }
    let objection = |report: &Read| {
        // SAFE is said of a change. From a base that never landed, it leaves the rest of the commit unjudged.
        let mut earlier = std::iter::successors(commit.parent(0).ok(), |it| it.parent(0).ok());
        if report.verdict != Verdict::Safe {
            let excused = if report.exit_code == 0 { ", excused by policy" } else { "" };
            Some(format!("{}{excused}", report.verdict))
        } else if !folder.starts_with(&report.subject.folder) {
            Some(format!("SAFE only for the folder {}", report.subject.folder))
        } else if !earlier.any(|it| it.tree_id().to_string() == report.subject.base_tree) {
            Some("SAFE only against a base that is not before it on this branch".to_owned())
        } else {
            None
        }
    };
    let mut objections: Vec<String> =
        reports.iter().map(|report| objection(report)).collect::<Option<_>>()?;
    objections.sort();
    objections.dedup();
    Some(if objections.is_empty() { "no report".to_owned() } else { objections.join("; ") })
}
