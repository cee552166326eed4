//! Which imports fail, and in which files to look for them.

use std::collections::BTreeSet;

use super::Files;
use crate::analysis::rules::imports::{Facts, FailingImport, ImportFault};
use crate::lang::python::frontend::imports::Importer;
use crate::lang::python::frontend::index::stem_of;
use crate::lang::python::frontend::symbols::Import;
use crate::model::{Side, hash, paths};

impl Facts for Files<'_> {
    fn files_with_imports_at_risk(&self) -> BTreeSet<String> {
        let changed_on = |side| {
            let versions = self.index.project.change().files.iter().filter_map(move |file| file.on(side));
            versions.map(|version| version.path.as_str()).filter(|path| path.ends_with(".py"))
        };
        let lost: BTreeSet<&str> =
            changed_on(Side::Base).flat_map(|path| self.words_lost_with(path)).collect();
        let mentions_one =
            |path: &&str| lost.iter().any(|word| self.index.mentions(Side::Candidate, path, word));
        let users = self.index.own_files(Side::Candidate).filter(mentions_one);
        changed_on(Side::Candidate).chain(users).map(str::to_owned).collect()
    }

    fn failing_imports(&self, side: Side, path: &str) -> Vec<FailingImport> {
        let Some(symbols) = self.index.symbols(side, path) else { return Vec::new() };
        let importer =
            Importer { index: &self.index, installation: self.installation, side, file: path, symbols };
        let failing = |import: &Import| {
            let fault = ImportFault { wanted: hash(&import.origin()), cause: importer.failure(import)? };
            Some(FailingImport { line: import.line, faults: vec![fault] })
        };
        symbols.imports.iter().filter(|import| import.is_certain).filter_map(failing).collect()
    }
}

impl Files<'_> {
    /// An import that the change to a file of the base has broken has one of these words in it.
    fn words_lost_with<'s>(&'s self, path: &'s str) -> Vec<&'s str> {
        let before = self.index.symbols(Side::Base, path);
        if let Some(before) = before
            && let Some(after) = self.index.symbols(Side::Candidate, path)
            && before.is_open == after.is_open
        {
            return before.bound.difference(&after.bound).map(String::as_str).collect();
        }
        let mut words = vec![paths::name(stem_of(path))];
        // `from . import name` does not spell the package's own name.
        if path.ends_with("__init__.py") {
            words.extend(before.into_iter().flat_map(|symbols| &symbols.bound).map(String::as_str));
        }
        words
    }
}
