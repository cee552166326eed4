//! Makes a project from two lists of files, with no disk and no git.

use std::collections::{BTreeMap, BTreeSet};

use super::settings::{self, Options, Settings};
use super::{File, Project};
use crate::intake::checkout::Checkout;
use crate::intake::{Intake, renames};
use crate::model::{Change, FileChange, Level, Mode, PerSide, Side, Version};

/// No file can be under this path, so nothing on disk is taken for part of the project.
const ROOT: &str = "/dev/null/project";

impl Project {
    /// Each side is a whole tree, as pairs of a path and a text. The base may hold a settings file.
    pub fn from_texts(trees: PerSide<&[(&str, &str)]>, level: Level) -> Self {
        let trees: PerSide<BTreeMap<&str, &str>> = trees.map(|files| files.iter().copied().collect());
        let mut change = Change::default();
        let mut unchanged = BTreeMap::new();
        for path in BTreeSet::from_iter(trees.base.keys().chain(trees.candidate.keys())) {
            let version = |side: Side| {
                let contents = trees[side].get(path)?.as_bytes().to_vec();
                Some(Version { path: path.to_string(), mode: Mode::File, contents })
            };
            match (version(Side::Base), version(Side::Candidate)) {
                (Some(old), Some(new)) if old == new => drop(unchanged.insert(old.path, old.contents)),
                (old, new) => change.files.push(FileChange { old, new }),
            }
        }
        renames::pair(&mut change);

        let settings_file = trees.base.get(settings::FILE).map(|text| text.as_bytes().to_vec());
        let options = Options { level: Some(level), ..Options::default() };
        let settings = Settings::new(&options, settings_file.as_deref()).expect("valid settings");
        let intake = Intake { change, settings: settings_file, ..Intake::default() };
        let mut checkout = Checkout::default();
        checkout.top = ROOT.into();
        checkout.project = ROOT.into();

        let mut project = Self::new(checkout, intake, settings);
        let file = File { exists: File::ON_BOTH_SIDES, is_ignored: false };
        project.files.extend(unchanged.keys().map(|path| (path.clone(), file)));
        project.in_memory = unchanged;
        project
    }
}
