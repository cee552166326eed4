//! Finds the commits of a release that no SAFE report vouches for.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use git2::{Commit, Oid, Repository};

use crate::commands::history;
use crate::report::Verdict;
use crate::report::audit::{IntactReport, Lacking, Range};
use crate::support::error::{Context, Error, Result};

pub fn check(range: &str, reports: &[&IntactReport]) -> Result<Range> {
    let here = Path::new(".").canonicalize().on("open", Path::new("."))?;
    let repository = Repository::discover(&here)
        .map_err(|_| Error::new("--range needs the project's git repository, and this folder is in none"))?;
    let top = repository.workdir().and_then(|top| top.canonicalize().ok());
    let folder = top.and_then(|top| here.strip_prefix(top).ok()).unwrap_or(Path::new(""));
    let commits = history::commits(&repository, range)?;
    let mut by_tree: HashMap<&str, Vec<&IntactReport>> = HashMap::new();
    for report in reports {
        by_tree.entry(&report.subject.candidate_tree).or_default().push(report);
    }
    let lacking = commits.iter().filter_map(|commit| {
        let reports = by_tree.get(&*commit.tree_id().to_string()).map_or(&[][..], Vec::as_slice);
        let reason = why_uncovered(commit, folder, reports)?;
        Some(Lacking { commit: commit.id().to_string(), summary: history::summary(commit), reason })
    });
    Ok(Range { commits: commits.len(), lacking: lacking.collect() })
}

/// Why no report covers the commit, given the reports of its tree. `None` if one does, or none is needed.
fn why_uncovered(commit: &Commit, folder: &Path, reports: &[&IntactReport]) -> Option<String> {
    if commit.parent(0).is_ok_and(|parent| folder_id(&parent, folder) == folder_id(commit, folder)) {
        return None;
    }
    let objections: BTreeSet<String> =
        reports.iter().map(|report| objection(report, commit, folder)).collect::<Option<_>>()?;
    Some(if objections.is_empty() { "no report".to_owned() } else { Vec::from_iter(objections).join("; ") })
}

fn folder_id(commit: &Commit, folder: &Path) -> Option<Oid> {
    if folder.as_os_str().is_empty() {
        return Some(commit.tree_id());
    }
    Some(commit.tree().ok()?.get_path(folder).ok()?.id())
}

fn objection(report: &IntactReport, commit: &Commit, folder: &Path) -> Option<String> {
    // SAFE is said of a change. From a base that never landed, it leaves the rest of the commit unjudged.
    let mut ancestors = std::iter::successors(commit.parent(0).ok(), |child| child.parent(0).ok());
    if report.verdict != Verdict::Safe {
        let excused = if report.exit_code == 0 { ", excused by policy" } else { "" };
        Some(format!("{}{excused}", report.verdict))
    } else if !folder.starts_with(&report.subject.folder) {
        Some(format!("SAFE only for the folder {}", report.subject.folder))
    } else if !ancestors.any(|ancestor| ancestor.tree_id().to_string() == report.subject.base_tree) {
        Some("SAFE only against a base that is not before it on this branch".to_owned())
    } else {
        None
    }
}
