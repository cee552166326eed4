//! The project on both sides of a change: the checkout, with the change laid over it.

pub mod settings;

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::fs;

use crate::intake::Intake;
use crate::intake::checkout::{Checkout, Kind};
use crate::model::{Change, Side, Version};
use crate::project::settings::Settings;
use crate::support::limits;

#[derive(Clone, Copy, Debug)]
pub struct File {
    base: bool,
    candidate: bool,
    /// Git ignores it: it is generated, or a leftover.
    pub is_ignored: bool,
}

impl File {
    pub fn is_on(self, side: Side) -> bool {
        if side == Side::Base { self.base } else { self.candidate }
    }
}

pub struct Project {
    pub checkout: Checkout,
    pub intake: Intake,
    pub settings: Settings,
    /// Every file on either side, by its path from the project's root.
    pub files: BTreeMap<String, File>,
    /// For each side's changed paths, the file's place in the change.
    changed: [HashMap<String, usize>; 2],
}

impl Project {
    pub fn new(checkout: Checkout, intake: Intake, settings: Settings) -> Self {
        let mut files = BTreeMap::new();
        for entry in
            checkout.entries.iter().filter(|entry| entry.kind != Kind::Folder && !entry.is_left_by_runs())
        {
            if let Some(path) = entry.path.to_str().and_then(|path| path.strip_prefix(&checkout.prefix)) {
                let is_ignored = !checkout.state.contains_key(entry.key());
                files.insert(path.to_owned(), File { base: true, candidate: true, is_ignored });
            }
        }
        let changed = [Side::Base, Side::Candidate].map(|side| {
            let versions = intake.change.files.iter().enumerate();
            versions
                .filter_map(|(number, file)| Some((file.on(side)?.path.clone(), number)))
                .collect::<HashMap<_, _>>()
        });
        for path in changed.iter().flat_map(HashMap::keys) {
            let [base, candidate] = changed.each_ref().map(|paths| paths.contains_key(path));
            files.insert(path.clone(), File { base, candidate, is_ignored: false });
        }
        Self { checkout, intake, settings, files, changed }
    }

    pub fn change(&self) -> &Change {
        &self.intake.change
    }

    pub fn has(&self, side: Side, path: &str) -> bool {
        self.files.get(path).is_some_and(|file| file.is_on(side))
    }

    pub fn changed(&self, side: Side, path: &str) -> Option<&Version> {
        self.change().files[*self.changed[side as usize].get(path)?].on(side)
    }

    /// The files in a folder, at any depth, on either side.
    pub fn under(&self, folder: &str) -> impl Iterator<Item = (&str, File)> + use<'_> {
        let start = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let files = self.files.range(start.clone()..).map(|(path, file)| (path.as_str(), *file));
        files.take_while(move |(path, _)| path.starts_with(&start))
    }

    /// `None` for what is missing, unreadable, too large to be source, or a link, which could lead anywhere.
    pub fn read(&self, side: Side, path: &str) -> Option<Cow<'_, [u8]>> {
        if let Some(version) = self.changed(side, path) {
            return version.mode.is_regular().then(|| Cow::Borrowed(&version.contents[..]));
        }
        let on_disk = self.checkout.on_disk(&std::path::Path::new(&self.checkout.prefix).join(path));
        let is_source =
            || on_disk.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() <= limits::SOURCE_BYTES);
        (self.has(side, path) && is_source()).then(|| fs::read(&on_disk).ok().map(Cow::Owned))?
    }

    pub fn text(&self, side: Side, path: &str) -> Option<String> {
        Some(encoding_rs::UTF_8.decode(&self.read(side, path)?).0.into_owned())
    }
}
