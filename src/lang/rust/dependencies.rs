//! Compares the two versions of a `Cargo.toml` or a `Cargo.lock`, package by package.
//!
//! Cargo builds each side with the versions that the side asks for, so none is ever stale. A package is proven
//! when a passing test is linked with it.

use std::collections::BTreeMap;

use semver::{Version, VersionReq};
use toml::{Table, Value};

use super::manifests::{LOCK, NAME, folders_above};
use crate::analysis::dependencies::ManifestChange;
use crate::model::{ChangedDependency, FileChange, Fit, PerSide, Side, paths};
use crate::project::Project;

const LISTS: [&str; 3] = ["dependencies", "build-dependencies", "dev-dependencies"];
const KEYS: &[&str] =
    &["dependencies", "build-dependencies", "dev-dependencies", "workspace.dependencies", "target"];

/// One entry of a list of packages.
#[derive(Clone, PartialEq)]
struct Entry {
    name: String,
    /// A requirement in a manifest, and an exact version in a lock file.
    version: String,
    /// Where it comes from, if not from the usual registry.
    source: Option<String>,
    features: String,
    is_optional: bool,
    is_for_developers: bool,
}

/// The entries of a file, each by its place there.
type Entries = BTreeMap<String, Entry>;

fn of_manifest(manifest: &Table) -> Entries {
    let targets = manifest.get("target").and_then(Value::as_table).into_iter().flatten();
    let groups = targets
        .chain(manifest.get_key_value("workspace"))
        .filter_map(|(key, group)| Some((key.as_str(), group.as_table()?)));
    let mut entries = Entries::new();
    for ((group_name, group), list) in
        groups.chain([("", manifest)]).flat_map(|group| LISTS.map(|list| (group, list)))
    {
        for (key, value) in group.get(list).and_then(Value::as_table).into_iter().flatten() {
            let text = |key: &str| value.get(key).and_then(Value::as_str);
            let shown = |keys: &[&str]| {
                Vec::from_iter(keys.iter().filter_map(|key| Some(format!("{key} {}", value.get(key)?))))
                    .join(", ")
            };
            let entry = Entry {
                name: text("package").unwrap_or(key).to_owned(),
                // The version of a folder is whatever that holds.
                version: value
                    .as_str()
                    .or(text("version").filter(|_| text("path").is_none()))
                    .unwrap_or("*")
                    .to_owned(),
                source: Some(shown(&["git", "branch", "tag", "rev", "path", "registry"]))
                    .filter(|source| !source.is_empty()),
                features: shown(&["features", "default-features", "default_features"]),
                is_optional: value.get("optional") == Some(&Value::Boolean(true)),
                is_for_developers: list == "dev-dependencies",
            };
            entries.insert(format!("{group_name} {list} {key}"), entry);
        }
    }
    entries
}

/// The workspace's own packages have no source, and are left out.
fn of_lock(lock: &Table) -> Entries {
    let entry = |package: &Value| {
        let text = |key: &str| package.get(key).and_then(Value::as_str);
        let (name, version, source) = (text("name")?, text("version")?, text("source")?);
        let entry = Entry {
            name: name.to_owned(),
            version: format!("={version}"),
            source: Some(source.to_owned()).filter(|source| !source.ends_with("/crates.io-index")),
            features: String::new(),
            is_optional: false,
            is_for_developers: false,
        };
        Some((format!("{name} {version}"), entry))
    };
    lock.get("package").and_then(Value::as_array).into_iter().flatten().filter_map(entry).collect()
}

fn read(path: &str, text: &str) -> Option<Entries> {
    match paths::name(path) {
        NAME => Some(of_manifest(&text.parse().ok()?)),
        LOCK => Some(of_lock(&text.parse().ok()?)),
        _ => None,
    }
}

fn floor_of(requirement: &str) -> Option<Version> {
    let first = VersionReq::parse(requirement).ok()?.comparators.into_iter().next()?;
    Some(Version::new(first.major, first.minor.unwrap_or(0), first.patch.unwrap_or(0)))
}

/// The version that the candidate's lock file has for an entry of the manifest at `path`.
fn locked(project: &Project, path: &str, entry: &Entry) -> Option<Version> {
    let mut locks = folders_above(project, path)
        .filter_map(|folder| project.text(Side::Candidate, &paths::join(folder, LOCK)));
    let (lock, requirement) = (read(LOCK, &locks.next()?)?, VersionReq::parse(&entry.version).ok()?);
    let versions = lock
        .values()
        .filter(|locked| locked.name == entry.name)
        .filter_map(|locked| locked.version[1..].parse().ok());
    versions.filter(|version| requirement.matches(version)).max()
}

/// Whether a version that was built is the one that a report calls `installed`.
pub fn fits(installed: &str, built: &str) -> bool {
    let requirement = installed.strip_prefix("a version of ").and_then(|rest| VersionReq::parse(rest).ok());
    installed == built
        || requirement.zip(built.parse().ok()).is_some_and(|(requirement, built)| {
            requirement == VersionReq::STAR || requirement.matches(&built)
        })
}

pub fn compare(project: &Project, change: &FileChange) -> Option<ManifestChange> {
    let path = change.path();
    let is_a_lock = paths::name(path) == LOCK;
    let on = |side| read(path, &change.on(side).map_or(Some(String::new()), |_| project.text(side, path))?);
    let entries = PerSide { base: on(Side::Base)?, candidate: on(Side::Candidate)? };
    let text = project.text(Side::Candidate, path).unwrap_or_default();
    let mut manifest = ManifestChange {
        dependencies: Vec::new(),
        changes_sources: false,
        keys: if is_a_lock { &[] } else { KEYS },
    };
    // The compiler rejects any use of a package that is dropped, so only what comes or changes is judged.
    for (place, new) in entries.candidate.iter().filter(|(place, new)| entries.base.get(*place) != Some(new))
    {
        let old = entries.base.get(place).or(entries.base.values().find(|old| old.name == new.name));
        let is_own_folder =
            new.source.as_ref().is_some_and(|source| source.starts_with("path ") && old.is_none());
        manifest.changes_sources |=
            old.and_then(|old| old.source.as_ref()) != new.source.as_ref() && !is_own_folder;
        let version = if is_a_lock { new.version[1..].parse().ok() } else { locked(project, path, new) };
        let is_lowered = !is_a_lock
            && old.is_some_and(|old| new.version != "*" && floor_of(&new.version) < floor_of(&old.version));
        let fit = match old {
            Some(old) if new.is_optional && !old.is_optional => Fit::MadeOptional,
            _ if is_lowered && version != floor_of(&new.version) => Fit::AboveTheLoweredBound,
            _ => Fit::Fits,
        };
        let shown = |entry: &Entry| format!("{} {}", entry.name, entry.version.trim_start_matches('='));
        let names_it = |line: &str| {
            line.starts_with(&new.name)
                || line.ends_with(&format!("\"{}\"", new.name))
                || line.ends_with(&format!(".{}]", new.name))
        };
        manifest.dependencies.push(ChangedDependency {
            file: path.to_owned(),
            line: text.lines().position(names_it).map(|index| index as u32 + 1),
            name: new.name.clone(),
            old: old.map(shown),
            new: Some(shown(new)),
            replaced_folder: None,
            installed: Some(
                version
                    .map_or_else(|| format!("a version of {}", new.version), |version| version.to_string()),
            ),
            fit,
            base_has_its_own: true,
            is_for_developers: new.is_for_developers,
            is_imported: false,
        });
    }
    Some(manifest)
}
