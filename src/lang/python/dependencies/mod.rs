//! Compares the two versions of a manifest or a lock file with the packages that are installed.

mod imports;
mod locks;
mod manifests;
mod requirement;
#[cfg(test)]
mod tests;

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use imports::Imports;
use pep440_rs::Version;
use requirement::{Listed, Requirement};
use serde::Deserialize;
use version_ranges::Ranges;

use crate::analysis::dependencies::ManifestChange;
use crate::model::{ChangedDependency, FileChange, Fit, PerSide, Side};
use crate::project::Project;

/// An installed distribution.
#[derive(Clone, Debug, Deserialize)]
pub struct Package {
    pub version: String,
    /// The modules by which it is imported.
    pub modules: Vec<String>,
}

/// By their normalized names.
pub type Packages = BTreeMap<String, Package>;

/// `None` unless this is a file that lists packages, and each of its versions can be read.
fn read(change: &FileChange) -> Option<PerSide<Listed>> {
    let on = |side| match change.on(side) {
        Some(version) => {
            let text = encoding_rs::UTF_8.decode(&version.contents).0;
            locks::read(&version.path, &text).or_else(|| manifests::read(&version.path, &text))
        }
        None => Some(Listed::default()),
    };
    Some(PerSide { base: on(Side::Base)?, candidate: on(Side::Candidate)? })
}

/// The requirements that one version of a file has and the other lacks.
fn only_on(side: Side, listed: &PerSide<Listed>) -> impl Iterator<Item = &Requirement> {
    listed[side].requirements.iter().filter(move |own| !listed[side.other()].requirements.contains(own))
}

/// The packages that the survey must look for.
pub fn changed_names(project: &Project) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for listed in project.change().files.iter().filter_map(read) {
        let changed = Side::BOTH.into_iter().flat_map(|side| only_on(side, &listed));
        names.extend(changed.map(|requirement| requirement.name.clone()));
    }
    names
}

pub fn compare(
    project: &Project,
    change: &FileChange,
    packages: &PerSide<Packages>,
) -> Option<ManifestChange> {
    let listed = read(change)?;
    let text = project.text(Side::Candidate, change.path()).unwrap_or_default();
    let installed = |side: Side, name: &str| packages[side].get(name)?.version.parse::<Version>().ok();
    let imports = LazyCell::new(|| Imports::of(project));
    let dependency = |old: Option<&Requirement>, new: Option<&Requirement>, about: &Requirement| {
        let name = &about.name;
        let has = |old: &Requirement| {
            installed(Side::Base, name)
                .map_or(old.may_not_apply, |version| old.is_conditional || old.versions.contains(&version))
        };
        let package = packages.candidate.get(name).or(packages.base.get(name));
        let modules = package.map_or_else(|| vec![name.replace('-', "_")], |package| package.modules.clone());
        // Its import then stands behind a guard, which no test here may be able to pass.
        let is_for_some_platforms = new.is_some_and(|new| new.is_conditional);
        // A developer's tool is often imported under a condition, such as `if DEBUG:`.
        let imported = if about.is_for_developers() { &imports.at_the_top } else { &imports.anywhere };
        ChangedDependency {
            file: change.path().to_owned(),
            line: new.and_then(|new| new.line_in(&text)),
            name: name.clone(),
            old: old.map(|old| old.text.clone()),
            new: new.map(|new| new.text.clone()),
            installed: packages.candidate.get(name).map(|package| package.version.clone()),
            fit: new.map_or(Fit::Dropped, |new| fit(old, new, installed(Side::Candidate, name))),
            replaced_folder: None,
            base_has_its_own: old.is_none_or(has),
            is_for_developers: about.is_for_developers(),
            is_imported: !is_for_some_platforms && modules.iter().any(|module| imported.contains(module)),
        }
    };
    let mut dependencies = Vec::new();
    for new in only_on(Side::Candidate, &listed) {
        let namesakes = || listed.base.requirements.iter().filter(|old| old.name == new.name);
        let old = only_on(Side::Base, &listed)
            .find(|old| old.name == new.name && old.marker == new.marker)
            .or(namesakes().next());
        dependencies.push(dependency(old, Some(new), new));
    }
    for old in only_on(Side::Base, &listed) {
        let namesakes = || listed.candidate.requirements.iter().filter(|new| new.name == old.name);
        let mut successors =
            namesakes().filter(|new| old.is_for_developers() || !new.is_for_developers()).peekable();
        // Entries for several platforms are taken to cover them all.
        let is_split = namesakes().filter(|new| new.audience == old.audience).count() > 1;
        if successors.peek().is_none() {
            dependencies.push(dependency(Some(old), None, old));
        } else if !old.may_not_apply && !is_split && successors.all(|new| new.may_not_apply) {
            dependencies
                .push(ChangedDependency { fit: Fit::MadeOptional, ..dependency(Some(old), None, old) });
        }
    }
    let keys = if change.new.is_some() { listed.candidate.keys } else { listed.base.keys };
    Some(ManifestChange {
        dependencies,
        changes_sources: listed.base.sources != listed.candidate.sources,
        keys,
    })
}

fn fit(old: Option<&Requirement>, new: &Requirement, installed: Option<Version>) -> Fit {
    // The environment has just what the old entry pinned, which shows that their marker holds here.
    let was_pinned_to = |version: &Version| {
        let old = old.filter(|old| !old.marker.is_empty() && old.marker == new.marker);
        old.is_some_and(|old| floor_of(&old.versions) == Some(version))
    };
    let installed = match installed {
        Some(version) if new.versions.contains(&version) => version,
        Some(version) if !new.is_conditional || was_pinned_to(&version) => return Fit::Stale,
        None if !new.may_not_apply => return Fit::Stale,
        _ => return Fit::MayNotApply,
    };
    let Some(old) = old else { return Fit::Fits };
    let newly_allowed = new.versions.intersection(&old.versions.complement());
    let (floor, old_floor) = (floor_of(&new.versions), floor_of(&old.versions));
    if !new.extras.is_subset(&old.extras) {
        Fit::NewExtra
    } else if floor < old_floor && floor != Some(&installed) {
        Fit::AboveTheLoweredBound
    } else if newly_allowed.is_empty() || newly_allowed.contains(&installed) {
        Fit::Fits
    } else {
        Fit::OlderThanWhatIsNew
    }
}

/// `None` if there is no lower bound.
fn floor_of(versions: &Ranges<Version>) -> Option<&Version> {
    match versions.bounding_range()?.0 {
        Bound::Included(floor) | Bound::Excluded(floor) => Some(floor),
        Bound::Unbounded => None,
    }
}
