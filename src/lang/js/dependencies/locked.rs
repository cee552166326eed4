//! How a change to a lock file stands to what is installed.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use super::locks::{self, Lock};
use super::{allows, imports, manifests, read_both};
use crate::analysis::dependencies::ManifestChange;
use crate::lang::js::Installation;
use crate::model::{ChangedDependency, FileChange, Fit, PerSide, Side, paths};
use crate::project::Project;

/// A name and a version.
type Release = (String, String);

pub fn compare(
    project: &Project,
    change: &FileChange,
    installations: &PerSide<Installation>,
) -> Option<ManifestChange> {
    let name = locks::NAMES.into_iter().find(|name| *name == paths::name(change.path()))?;
    // A new or deleted lock file changes which package manager decides, and that is no one package's affair.
    let locks =
        read_both(change, |text| locks::read(name, text)).filter(|_| change.versions().count() == 2)?;
    let installed = LazyCell::new(|| PerSide::from_fn(|side| installations[side].versions()));
    let imported = LazyCell::new(|| imports::by_source_in(project, paths::parent(change.path())));
    let entries = LazyCell::new(|| PerSide::from_fn(|side| manifests::all_entries(project, side)));
    let shipped = LazyCell::new(|| PerSide::from_fn(|side| shipped(&entries[side], &locks[side], &imported)));
    let is_direct = |(name, version): &Release| {
        entries.candidate.iter().any(|entry| entry.key == *name && allows(entry.asks_for().1, version))
    };
    let has = |side: Side, (name, version): &Release| {
        installed[side].get(name).is_some_and(|all| all.contains(version))
    };
    let text = |(name, version): &Release| format!("{name}@{version}");
    let dependency = |old: Option<&Release>, new: Option<&Release>, side: Side, about: &Release| {
        let is_optional = |side: Side, release| locks[side].packages[release].is_optional;
        let at_hand = new.into_iter().chain(old).find(|release| has(Side::Candidate, release));
        let any_version = || installed.candidate.get(&about.0)?.last();
        ChangedDependency {
            file: change.path().to_owned(),
            line: None,
            name: about.0.clone(),
            replaced_folder: None,
            old: old.map(text),
            new: new.map(text),
            installed: at_hand.map(|(_, version)| version).or_else(any_version).cloned(),
            fit: match new {
                None => Fit::Dropped,
                Some(new) if has(Side::Candidate, new) => Fit::Fits,
                // The command left it out, though it had this very file to go by.
                Some(_) if installations.candidate.is_made_for_the_side && any_version().is_none() => {
                    Fit::MayNotApply
                }
                Some(new) if is_optional(Side::Candidate, new) && at_hand.is_none() => Fit::MayNotApply,
                Some(_) => Fit::Stale,
            },
            base_has_its_own: installations.base.is_made_for_the_side
                || old.is_none_or(|old| has(Side::Base, old) || is_optional(Side::Base, old)),
            is_for_developers: !shipped[side].contains(about),
            is_imported: imported.contains(&about.0) && (new.is_none() || is_direct(about)),
        }
    };
    let only_on = |side: Side| {
        let other = &locks[side.other()].packages;
        locks[side].packages.keys().filter(move |release| !other.contains_key(*release))
    };
    let mut dependencies = Vec::new();
    for new in only_on(Side::Candidate) {
        let old = only_on(Side::Base).find(|old| old.0 == new.0);
        dependencies.push(dependency(old, Some(new), Side::Candidate, new));
    }
    for old in only_on(Side::Base).filter(|old| !only_on(Side::Candidate).any(|new| new.0 == old.0)) {
        // Those who had this version now get one that was there already, if they still need any.
        let was_for_it = |(name, wanted): &Release| *name == old.0 && allows(wanted, &old.1);
        let users = locks.base.packages.iter().filter(|(_, user)| user.needs.iter().any(was_for_it));
        let needs = Vec::from_iter(
            users.filter_map(|(user, _)| locks.candidate.packages.get(user)).flat_map(|user| &user.needs),
        );
        let direct = Vec::from_iter(entries.candidate.iter().map(release_of).filter(was_for_it));
        let mut namesakes = locks.candidate.packages.keys().filter(|new| new.0 == old.0).peekable();
        if namesakes.peek().is_none() {
            dependencies.push(dependency(Some(old), None, Side::Base, old));
        }
        let takes_over = |new: &&Release| {
            needs
                .iter()
                .copied()
                .chain(&direct)
                .any(|(name, wanted)| *name == new.0 && allows(wanted, &new.1))
        };
        dependencies.extend(
            namesakes.rfind(takes_over).map(|new| dependency(Some(old), Some(new), Side::Candidate, new)),
        );
    }
    let changes_sources =
        !locks.candidate.sources.is_subset(&locks.base.sources) || changes_a_checksum(&locks);
    Some(ManifestChange { dependencies, changes_sources, keys: &[] })
}

fn release_of(entry: &manifests::Entry) -> Release {
    let (name, range) = entry.asks_for();
    (name.to_owned(), range.to_owned())
}

/// Whether a version that both sides have is now another archive.
fn changes_a_checksum(locks: &PerSide<Lock>) -> bool {
    let method = |sum: &str| sum.split_once(['-', '/']).map(|(method, _)| method.to_owned());
    locks.candidate.packages.iter().any(|(release, new)| {
        let old = locks.base.packages.get(release).and_then(|old| old.checksum.as_ref());
        old.zip(new.checksum.as_ref()).is_some_and(|(old, new)| old != new && method(old) == method(new))
    })
}

/// The packages that the product needs, at any remove. Only developers need the others.
fn shipped(entries: &[manifests::Entry], lock: &Lock, imported: &BTreeSet<String>) -> BTreeSet<Release> {
    let (bundled, listed): (Vec<_>, Vec<_>) = entries.iter().partition(|entry| entry.is_for_developers());
    let bundled = bundled.into_iter().filter(|entry| imported.contains(&entry.key));
    // A range may allow a version that another package got, and the file's own mark is surer.
    let mut found = needed_by(listed.into_iter().map(release_of).collect(), lock);
    found.retain(|release| !lock.packages[release].is_marked_for_developers);
    &found | &needed_by(bundled.map(release_of).collect(), lock)
}

fn needed_by(mut waiting: Vec<Release>, lock: &Lock) -> BTreeSet<Release> {
    let mut found = BTreeSet::new();
    while let Some((name, wanted)) = waiting.pop() {
        let namesakes = || {
            lock.packages.range((name.clone(), String::new())..).take_while(|((other, _), _)| *other == name)
        };
        // An override may give a package a version that it did not ask for.
        let is_overridden = !namesakes().any(|((_, version), _)| allows(&wanted, version));
        for (release, locked) in
            namesakes().filter(|((_, version), _)| is_overridden || allows(&wanted, version))
        {
            if found.insert(release.clone()) {
                waiting.extend(locked.needs.iter().cloned());
            }
        }
    }
    found
}
