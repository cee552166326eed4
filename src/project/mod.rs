//! The project on both sides of a change: the checkout, with the change laid over it.

#[cfg(any(test, fuzzing))]
mod in_memory;
pub mod settings;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use crate::intake::Intake;
use crate::intake::checkout::{Checkout, Kind};
use crate::model::{Change, PerSide, Side, Version, paths};
use crate::project::settings::Settings;
use crate::support::limits;

#[derive(Clone, Copy, Debug)]
pub struct File {
    exists: PerSide<bool>,
    /// It is not the project's to answer for: git ignores it, or it lies unchanged outside the project.
    pub is_ignored: bool,
}

impl File {
    const ON_BOTH_SIDES: PerSide<bool> = PerSide { base: true, candidate: true };

    pub fn is_on(self, side: Side) -> bool {
        self.exists[side]
    }
}

pub struct Project {
    pub checkout: Checkout,
    pub intake: Intake,
    pub settings: Settings,
    /// Every file on either side, by its path from the project's root.
    pub files: BTreeMap<String, File>,
    /// The contents of unchanged files that are not on disk. Only a project made in memory has any.
    pub in_memory: BTreeMap<String, Vec<u8>>,
    /// For each side's changed paths, the file's place in the change.
    changed: PerSide<HashMap<String, usize>>,
}

impl Project {
    pub fn new(checkout: Checkout, intake: Intake, settings: Settings) -> Self {
        let mut files = BTreeMap::new();
        for entry in
            checkout.entries.iter().filter(|entry| entry.kind != Kind::Folder && !entry.is_left_by_runs())
        {
            if let Some(path) = entry.path.to_str().and_then(|path| path.strip_prefix(&checkout.prefix)) {
                let is_ignored = !checkout.state.contains_key(entry.key());
                files.insert(path.to_owned(), File { exists: File::ON_BOTH_SIDES, is_ignored });
            }
        }
        files.extend(neighbours(&checkout, &intake.change));
        let changed: PerSide<HashMap<String, usize>> = PerSide::from_fn(|side| {
            let numbered = intake.change.files.iter().enumerate();
            numbered.filter_map(|(number, file)| Some((file.on(side)?.path.clone(), number))).collect()
        });
        for path in changed.base.keys().chain(changed.candidate.keys()) {
            let exists = changed.as_ref().map(|paths| paths.contains_key(path));
            files.insert(path.clone(), File { exists, is_ignored: false });
        }
        Self { checkout, intake, settings, files, in_memory: BTreeMap::new(), changed }
    }

    pub fn change(&self) -> &Change {
        &self.intake.change
    }

    pub fn has(&self, side: Side, path: &str) -> bool {
        self.files.get(path).is_some_and(|file| file.is_on(side))
    }

    /// A side's version of a file, if the change touches that file.
    pub fn changed(&self, side: Side, path: &str) -> Option<&Version> {
        self.change().files[*self.changed[side].get(path)?].on(side)
    }

    /// The project's files, and those outside it that are judged or lie near one that is.
    pub fn all_files(&self) -> impl Iterator<Item = (&str, File)> {
        self.files.iter().map(|(path, file)| (path.as_str(), *file))
    }

    /// Whether the repository has a path of this kind outside the project, on either side.
    pub fn has_outside(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        let listed = self.checkout.entries.iter().filter_map(|entry| entry.path.to_str());
        let listed = listed.filter(|path| !path.starts_with(&self.checkout.prefix));
        listed.chain(self.change().siblings.iter().map(|sibling| sibling.path.as_str())).any(is_wanted)
    }

    /// The files in a folder, at any depth, on either side. The root holds none from outside the project.
    pub fn under(&self, folder: &str) -> impl Iterator<Item = (&str, File)> + use<'_> {
        let start = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let files = self.files.range(start.clone()..).map(|(path, file)| (path.as_str(), *file));
        let is_root = folder.is_empty();
        let inside = files.take_while(move |(path, _)| path.starts_with(&start));
        inside.filter(move |(path, _)| !(is_root && paths::is_outside(path)))
    }

    /// `None` for what is missing, unreadable, too large to be source, or a link, which could lead anywhere.
    pub fn read(&self, side: Side, path: &str) -> Option<Cow<'_, [u8]>> {
        if let Some(version) = self.changed(side, path) {
            return version.mode.is_regular().then(|| Cow::Borrowed(&version.contents[..]));
        }
        if !self.has(side, path) {
            return None;
        }
        if let Some(contents) = self.in_memory.get(path) {
            return Some(Cow::Borrowed(contents));
        }
        let entry = self.checkout.entry(Path::new(&self.checkout.path_from_top(path)))?;
        if entry.kind != Kind::File || entry.size > limits::SOURCE_BYTES {
            return None;
        }
        self.checkout.read(entry).ok().map(Cow::Owned)
    }

    pub fn text(&self, side: Side, path: &str) -> Option<String> {
        Some(encoding_rs::UTF_8.decode(&self.read(side, path)?).0.into_owned())
    }
}

/// The files of each folder beside the project that holds a judged file. Imports of that file lead through them.
fn neighbours(checkout: &Checkout, change: &Change) -> Vec<(String, File)> {
    let judged = change.files.iter().flat_map(|file| file.versions()).map(|version| version.path.as_str());
    let outermost = |path| paths::folders(path).filter(|folder| paths::name(folder) != "..").last();
    let folders = judged.filter(|path| paths::is_outside(path)).filter_map(outermost);
    let folders: BTreeSet<String> = folders.map(|folder| checkout.path_from_top(folder)).collect();
    let files =
        checkout.entries.iter().filter(|entry| entry.kind != Kind::Folder && !entry.is_left_by_runs());
    let near = files
        .filter_map(|entry| entry.path.to_str())
        .filter(|path| folders.iter().any(|folder| paths::is_under(path, folder)));
    let file = File { exists: File::ON_BOTH_SIDES, is_ignored: true };
    near.map(|path| (paths::relative(&checkout.prefix, path), file)).collect()
}
