//! Compares the two versions of a `package.json` or a lock file with the packages that are installed.

mod imports;
mod locked;
mod locks;
mod manifests;
#[cfg(test)]
mod tests;

pub use manifests::linked_folders;

use super::Installation;
use crate::analysis::dependencies::ManifestChange;
use crate::model::{FileChange, PerSide, paths};
use crate::project::Project;

const MANIFEST: &str = "package.json";

/// Whether a run must report the packages that it loads.
pub fn may_have_changed(project: &Project) -> bool {
    let mut names = project.change().files.iter().map(|file| paths::name(file.path()));
    names.any(|name| name == MANIFEST || locks::NAMES.contains(&name))
}

pub fn compare(
    project: &Project,
    change: &FileChange,
    installations: &PerSide<Installation>,
) -> Option<ManifestChange> {
    match paths::name(change.path()) {
        _ if super::is_sample(change.path()) => None,
        MANIFEST => manifests::compare(project, change, installations),
        _ => locked::compare(project, change, installations),
    }
}

/// Reads both versions of a file. One that a side lacks is empty, and one that cannot be read spoils both.
fn read_both<T: Default>(change: &FileChange, read: impl Fn(&str) -> Option<T>) -> Option<PerSide<T>> {
    let read = PerSide::from_fn(|side| match change.on(side) {
        Some(version) => read(&encoding_rs::UTF_8.decode(&version.contents).0),
        None => Some(T::default()),
    });
    Some(PerSide { base: read.base?, candidate: read.candidate? })
}

/// Whether a range of versions allows this one. What is no range, such as a tag or a path, allows any.
fn allows(range: &str, version: &str) -> bool {
    match (nodejs_semver::Range::parse(range), nodejs_semver::Version::parse(version)) {
        (Ok(range), Ok(version)) => range.satisfies(&version),
        _ => true,
    }
}

/// Parts `name@rest`. The name of a package in a scope starts with the same sign.
fn split_name(entry: &str) -> Option<(&str, &str)> {
    let (at, _) = entry.match_indices('@').find(|(at, _)| *at > 0)?;
    Some((&entry[..at], &entry[at + 1..]))
}

/// The package and the range that an entry asks for. They differ from its own words in `"old": "npm:new@^2"`.
fn unaliased<'a>(name: &'a str, wanted: &'a str) -> (&'a str, &'a str) {
    match wanted.strip_prefix("npm:") {
        Some(rest) => split_name(rest).unwrap_or((name, rest)),
        None => (name, wanted),
    }
}
