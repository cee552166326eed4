//! Pairs a deleted file with the added file that it became, so that every form of a rename is one.

use std::collections::{HashMap, HashSet};

use bstr::ByteSlice;

use crate::model::{Change, FileChange, Version, paths};

/// A line that this many added files share says nothing about which of them a file became.
const COMMON_LINE: usize = 50;

fn lines(version: &Version) -> HashSet<&[u8]> {
    version.contents.lines().map(|line| line.trim()).filter(|line| !line.is_empty()).collect()
}

fn ending(path: &str) -> Option<&str> {
    paths::name(path).rsplit_once('.').map(|(_, ending)| ending)
}

pub fn pair(change: &mut Change) {
    let only = |pick: fn(&FileChange) -> Option<&Version>| {
        let files = change.files.iter().enumerate().filter(|(_, file)| file.versions().count() == 1);
        files.filter_map(move |(number, file)| Some((number, pick(file).filter(|it| it.mode.is_regular())?)))
    };
    let mut added_with: HashMap<&[u8], Vec<usize>> = HashMap::new();
    let mut sizes = HashMap::new();
    if only(|file| file.old.as_ref()).next().is_none() {
        return;
    }
    for (number, version) in only(|file| file.new.as_ref()) {
        let lines = lines(version);
        sizes.insert(number, lines.len());
        lines.into_iter().for_each(|line| added_with.entry(line).or_default().push(number));
    }
    let mut pairs = Vec::new();
    for (old, version) in only(|file| file.old.as_ref()) {
        let lines = lines(version);
        let mut shared: HashMap<usize, usize> = HashMap::new();
        let telling =
            lines.iter().filter_map(|line| added_with.get(line)).filter(|it| it.len() < COMMON_LINE);
        telling.flatten().for_each(|&new| *shared.entry(new).or_default() += 1);
        for (new, count) in shared {
            let (percent, path) = (100 * count / lines.len().max(sizes[&new]), change.files[new].path());
            if percent >= 50 && ending(path) == ending(&version.path) {
                pairs.push((100 - percent, paths::name(path) != paths::name(&version.path), old, new));
            }
        }
    }
    pairs.sort_unstable();
    for (_, _, old, new) in pairs {
        if change.files[old].old.is_some() && change.files[new].old.is_none() {
            change.files[new].old = change.files[old].old.take();
        }
    }
    change.files.retain(|file| file.versions().next().is_some());
}
