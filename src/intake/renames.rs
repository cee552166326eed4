//! Pairs a deleted file with the added file that it became, so that a rename is judged alike however it was given.

use std::collections::{HashMap, HashSet};

use bstr::ByteSlice;

use crate::model::{Change, Side, Version, paths};

/// A line that this many added files share says nothing about which of them a file became.
const COMMON_LINE: usize = 50;

fn lines(version: &Version) -> HashSet<&[u8]> {
    version.contents.lines().map(|line| line.trim()).filter(|line| !line.is_empty()).collect()
}

/// Endings that a file can trade for each other and stay in its language count as one.
fn ending(path: &str) -> Option<&str> {
    let (_, ending) = paths::name(path).rsplit_once('.')?;
    Some(if matches!(ending, "jsx" | "ts" | "tsx") { "js" } else { ending })
}

/// A deleted and an added file that are alike, by their places in the change. The best match sorts first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Match {
    percent_different: usize,
    has_another_name: bool,
    deleted: usize,
    added: usize,
}

pub fn pair(change: &mut Change) {
    let mut matches = matches(change);
    matches.sort_unstable();
    for Match { deleted, added, .. } in matches {
        if change.files[deleted].old.is_some() && change.files[added].old.is_none() {
            change.files[added].old = change.files[deleted].old.take();
        }
    }
    change.files.retain(|file| file.versions().next().is_some());
}

/// The regular files that exist on this side alone, with their places in the change.
fn only_on(change: &Change, side: Side) -> impl Iterator<Item = (usize, &Version)> {
    let files = change.files.iter().enumerate().filter(|(_, file)| file.versions().count() == 1);
    let versions = files.filter_map(move |(number, file)| Some((number, file.on(side)?)));
    versions.filter(|(_, version)| version.mode.is_regular())
}

/// The pairs that have the same ending and share at least half of their lines.
fn matches(change: &Change) -> Vec<Match> {
    if only_on(change, Side::Base).next().is_none() {
        return Vec::new();
    }
    let mut added_with: HashMap<&[u8], Vec<usize>> = HashMap::new();
    let mut line_counts = HashMap::new();
    for (added, version) in only_on(change, Side::Candidate) {
        let lines = lines(version);
        line_counts.insert(added, lines.len());
        lines.into_iter().for_each(|line| added_with.entry(line).or_default().push(added));
    }
    let mut matches = Vec::new();
    for (deleted, version) in only_on(change, Side::Base) {
        let lines = lines(version);
        let mut shared: HashMap<usize, usize> = HashMap::new();
        let holders = lines.iter().filter_map(|line| added_with.get(line));
        for &added in holders.filter(|files| files.len() < COMMON_LINE).flatten() {
            *shared.entry(added).or_default() += 1;
        }
        for (added, count) in shared {
            let percent_alike = 100 * count / lines.len().max(line_counts[&added]);
            let path = change.files[added].path();
            if percent_alike >= 50 && ending(path) == ending(&version.path) {
                let has_another_name = paths::name(path) != paths::name(&version.path);
                matches.push(Match {
                    percent_different: 100 - percent_alike,
                    has_another_name,
                    deleted,
                    added,
                });
            }
        }
    }
    matches
}
