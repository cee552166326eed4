//! The packages that a `package.json` asks for, and how a change to them stands to what is installed.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use nodejs_semver::{Range, Version};
use serde_json::Value;

use super::{MANIFEST, allows, imports, read_both, unaliased};
use crate::analysis::dependencies::ManifestChange;
use crate::lang::js::{Installation, is_sample};
use crate::model::{ChangedDependency, FileChange, Fit, PerSide, Side, paths};
use crate::project::Project;

const LISTS: [&str; 4] = ["dependencies", "optionalDependencies", "peerDependencies", "devDependencies"];
/// An entry that starts with one of these names a package of the same repository.
const OWN: [&str; 3] = ["workspace:", "link:", "portal:"];

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    list: &'static str,
    /// The name under which it is imported.
    pub key: String,
    wanted: String,
}

impl Entry {
    /// The package's own name, and the range of its versions.
    pub fn asks_for(&self) -> (&str, &str) {
        unaliased(&self.key, &self.wanted)
    }

    pub fn is_for_developers(&self) -> bool {
        self.list == "devDependencies"
    }

    fn is_own(&self) -> bool {
        OWN.iter().any(|start| self.wanted.starts_with(start))
    }

    fn may_be_missing(&self) -> bool {
        matches!(self.list, "optionalDependencies" | "peerDependencies")
    }

    /// Whether it names a tag or a place, such as a folder or a repository. No version then tells which is installed.
    fn names_a_source(&self) -> bool {
        let (_, range) = self.asks_for();
        let is_a_range = range
            .split_whitespace()
            .all(|word| word.starts_with(|first: char| !first.is_alphabetic() || "vxX".contains(first)));
        range.contains([':', '/']) || !is_a_range || Range::parse(range).is_err() && !range.is_empty()
    }

    /// The place in the project that it names, if it is in the manifest of this folder.
    fn folder(&self, own_folder: &str) -> Option<String> {
        Some(paths::resolve(own_folder, self.wanted.strip_prefix("file:")?))
    }

    fn range(&self) -> Option<Range> {
        Range::parse(self.asks_for().1).ok().filter(|_| !self.names_a_source())
    }

    fn allows(&self, version: &str) -> bool {
        self.names_a_source() || allows(self.asks_for().1, version)
    }

    fn text(&self) -> String {
        format!("{}@{}", self.key, self.wanted)
    }

    fn line_in(&self, text: &str) -> Option<u32> {
        let list = text.find(&format!("\"{}\"", self.list))?;
        let place = list + text[list..].find(&format!("\"{}\"", self.key))?;
        Some(text[..place].matches('\n').count() as u32 + 1)
    }
}

fn read(text: &str) -> Option<Vec<Entry>> {
    let manifest: Value = serde_json::from_str(text).ok()?;
    let mut entries = Vec::new();
    for list in LISTS.into_iter().filter(|list| !manifest[list].is_null()) {
        for (key, wanted) in manifest[list].as_object()? {
            entries.push(Entry { list, key: key.clone(), wanted: wanted.as_str()?.to_owned() });
        }
    }
    Some(entries)
}

/// The texts of the manifests of the project's own packages.
fn all_texts(project: &Project, side: Side) -> impl Iterator<Item = String> {
    let own = project.all_files().filter(|(path, file)| !file.is_ignored && paths::name(path) == MANIFEST);
    let judged = own.filter(|(path, _)| !is_sample(path) && !project.settings.inert.covers(path));
    judged.filter_map(move |(path, _)| project.text(side, path))
}

/// What all of the project's own packages ask for.
pub fn all_entries(project: &Project, side: Side) -> Vec<Entry> {
    all_texts(project, side).filter_map(|text| read(&text)).flatten().collect()
}

fn field(manifest: &str, name: &str) -> Option<String> {
    Some(serde_json::from_str::<Value>(manifest).ok()?[name].as_str()?.to_owned())
}

fn own_names(project: &Project) -> BTreeSet<String> {
    all_texts(project, Side::Candidate).filter_map(|text| field(&text, "name")).collect()
}

/// The project's folders that a changed manifest names as packages. npm links to them, and so they load from there.
pub fn linked_folders(project: &Project) -> Vec<String> {
    let changed =
        project.change().files.iter().map(FileChange::path).filter(|path| paths::name(path) == MANIFEST);
    let folders = |path: &str| {
        let entries = project.text(Side::Candidate, path).and_then(|text| read(&text)).unwrap_or_default();
        Vec::from_iter(entries.iter().filter_map(|entry| entry.folder(paths::parent(path))))
    };
    changed.flat_map(folders).collect()
}

pub fn compare(
    project: &Project,
    change: &FileChange,
    installations: &PerSide<Installation>,
) -> Option<ManifestChange> {
    let listed = read_both(change, read)?;
    let text = project.text(Side::Candidate, change.path()).unwrap_or_default();
    let folder = paths::parent(change.path());
    let imported = LazyCell::new(|| imports::by_source_in(project, folder));
    let installed = |side: Side, entry: &Entry| {
        let place = project.checkout.project.join(folder);
        if let Some(linked) =
            entry.folder(folder).filter(|_| installations[side].links_to_the_project(&place, &entry.key))
        {
            return field(&project.text(side, &paths::join(&linked, MANIFEST))?, "version");
        }
        let versions = installations[side].seen_from(&place, &entry.key, entry.asks_for().0);
        versions.iter().rfind(|version| entry.allows(version)).or(versions.last()).cloned()
    };
    let base_has = |old: &Entry| {
        let is_known = !old.names_a_source() || old.is_own() || installations.base.is_made_for_the_side;
        is_known && installed(Side::Base, old).map_or(old.may_be_missing(), |version| old.allows(&version))
    };
    let dependency = |old: Option<&Entry>, new: Option<&Entry>, about: &Entry| {
        let version = installed(Side::Candidate, about);
        ChangedDependency {
            file: change.path().to_owned(),
            line: new.and_then(|new| new.line_in(&text)),
            name: about.asks_for().0.to_owned(),
            replaced_folder: old
                .and_then(|old| old.folder(folder))
                .filter(|old| Some(old) != new.and_then(|new| new.folder(folder)).as_ref()),
            old: old.map(Entry::text),
            new: new.map(Entry::text),
            fit: new.map_or(Fit::Dropped, |new| fit(old, new, version.as_deref())),
            installed: version,
            base_has_its_own: old.is_none_or(base_has),
            is_for_developers: about.is_for_developers(),
            is_imported: imported.contains(&about.key),
        }
    };
    let only_on = |side: Side| {
        let other = &listed[side.other()];
        listed[side].iter().filter(move |entry| !other.contains(entry))
    };
    // The code of such a package is judged as the change has it, whatever its version.
    let own = LazyCell::new(|| own_names(project));
    let is_linked = |entry: &Entry| {
        let has_a_link =
            installations.candidate.links_to_the_project(&project.checkout.project.join(folder), &entry.key);
        match entry.is_own() {
            true => has_a_link || own.contains(&entry.key),
            false => !entry.names_a_source() && has_a_link && own.contains(&entry.key),
        }
    };
    // Yarn's table gives no version for a package that comes from a place.
    let has_no_version =
        |entry: &Entry| entry.names_a_source() && installations.candidate.plug_and_play.is_some();
    let mut dependencies = Vec::new();
    for new in only_on(Side::Candidate).filter(|new| !is_linked(new) && !has_no_version(new)) {
        let namesakes = || listed.base.iter().filter(|old| old.key == new.key);
        let old = namesakes().find(|old| old.list == new.list).or(namesakes().next());
        dependencies.push(dependency(old, Some(new), new));
    }
    for old in only_on(Side::Base) {
        let successors = Vec::from_iter(listed.candidate.iter().filter(|new| new.key == old.key));
        let keeps_its_users = |new: &&Entry| new.list == old.list || new.list == "dependencies";
        if successors.is_empty() {
            dependencies.push(dependency(Some(old), None, old));
        } else if !old.is_for_developers()
            && !successors.iter().any(keeps_its_users)
            && imported.contains(&old.key)
        {
            dependencies
                .push(ChangedDependency { fit: Fit::MadeOptional, ..dependency(Some(old), None, old) });
        }
    }
    // The version of a catalog's entry is judged in the lock file.
    let changes_the_lock =
        project.change().files.iter().any(|file| paths::name(file.path()) == "pnpm-lock.yaml");
    let is_known_to_be_installed = |new: &Entry| {
        is_linked(new)
            || installations.candidate.is_made_for_the_side && !has_no_version(new)
            || new.wanted.starts_with("catalog:") && changes_the_lock
    };
    let changes_sources =
        only_on(Side::Candidate).any(|new| new.names_a_source() && !is_known_to_be_installed(new));
    Some(ManifestChange { dependencies, changes_sources, keys: &LISTS })
}

fn fit(old: Option<&Entry>, new: &Entry, installed: Option<&str>) -> Fit {
    let installed = match installed {
        Some(version) if new.allows(version) => Version::parse(version).ok(),
        None if new.may_be_missing() => return Fit::MayNotApply,
        _ => return Fit::Stale,
    };
    let old = old.filter(|old| old.asks_for().0 == new.asks_for().0);
    let (Some(old), Some(new), Some(installed)) = (old.and_then(Entry::range), new.range(), installed) else {
        return Fit::Fits;
    };
    let floor = new.min_version();
    if floor < old.min_version() && floor.as_ref() != Some(&installed) {
        Fit::AboveTheLoweredBound
    } else if old.satisfies(&installed) && allows_more(&new, &old) {
        Fit::OlderThanWhatIsNew
    } else {
        Fit::Fits
    }
}

/// Whether one of the alternatives of `new` reaches beyond every alternative of `old`.
fn allows_more(new: &Range, old: &Range) -> bool {
    let alternatives = new.to_string();
    alternatives.split("||").filter_map(|part| Range::parse(part).ok()).any(|part| !old.allows_all(&part))
}
