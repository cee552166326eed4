//! Tells test files from source, and inert files from live ones, by what the runs showed.

use std::collections::{BTreeMap, BTreeSet};

use crate::evidence::{Evidence, Purpose, Run};
use crate::obligation::{Analysis, ChangedFile, FileKind, Role, Site};
use crate::{paths, rules};

pub struct Roles<'a> {
    analysis: &'a Analysis,
    runs: Vec<&'a Run>,
    /// Files that yield a test. Of code, a doctest does not count.
    yielding: BTreeSet<&'a str>,
    test_folders: BTreeSet<&'a str>,
    changed: BTreeMap<&'a str, &'a ChangedFile>,
}

impl<'a> Roles<'a> {
    pub fn new(analysis: &'a Analysis, evidence: &'a Evidence) -> Self {
        let runs: Vec<&Run> =
            [Purpose::Base, Purpose::Candidate].into_iter().filter_map(|it| evidence.run(it)).collect();
        let mut yielding = BTreeSet::new();
        for run in &runs {
            let tests = run.tests.iter().filter(|test| !test.key.name.is_empty());
            let proper =
                tests.filter(|test| !test.is_doctest || !analysis.code_files.contains(&test.key.file));
            yielding.extend(proper.map(|test| test.key.file.as_str()));
            // What was collected and did not run could be a doctest, so its file's name must agree.
            let listed = run.listings.iter().flat_map(|listing| &listing.tests).map(|(key, _)| key);
            let files =
                listed.chain(run.tests.iter().map(|test| &test.key).filter(|key| key.name.is_empty()));
            let named: BTreeSet<&str> = files.map(|key| key.file.as_str()).collect();
            yielding.extend(named.into_iter().filter(|file| is_named_as_a_test(file)));
        }
        let test_folders = yielding
            .iter()
            .flat_map(|file| paths::folders(file))
            .filter(|it| paths::is_named_for_tests(it))
            .collect();
        let changed =
            analysis.files.iter().flat_map(|file| file.paths().map(move |path| (path, file))).collect();
        Self { analysis, runs, yielding, test_folders, changed }
    }

    fn is_among_tests(&self, path: &str) -> bool {
        let supports =
            paths::name(path) == "conftest.py" || self.changed.get(path).is_some_and(|it| it.supports_tests);
        self.yielding.contains(path)
            || supports
            || paths::folders(path).any(|it| self.test_folders.contains(it))
    }

    /// Whether a folder has code, and all of it yields tests.
    fn holds_only_tests(&self, folder: &str) -> bool {
        let code = self
            .analysis
            .code_files
            .range(format!("{folder}/")..)
            .take_while(|it| paths::is_under(it, folder));
        let mut code = code.filter(|file| paths::name(file) != "__init__.py").peekable();
        code.peek().is_some() && code.all(|file| self.is_among_tests(file))
    }

    fn importers(&self, path: &str) -> impl Iterator<Item = &'a String> + use<'a> {
        self.analysis.importers.get(path).into_iter().flatten()
    }

    fn is_imported_by_source(&self, path: &str) -> bool {
        self.importers(path).any(|importer| !self.is_among_tests(importer))
    }

    fn openers(&self, path: &str) -> Vec<&'a str> {
        self.runs.iter().filter_map(|run| run.opened.get(path)).flatten().map(String::as_str).collect()
    }

    /// With no run yet, this is a guess from the name.
    pub fn of(&self, path: &str) -> Role {
        let is_test = if self.runs.is_empty() {
            paths::looks_like_test(path)
        } else if !self.analysis.code_files.contains(path) {
            let is_beside_tests = paths::folders(path).any(|folder| match paths::name(folder) {
                "__snapshots__" => true,
                _ => self.holds_only_tests(folder),
            });
            let openers = self.openers(path);
            let is_golden = !openers.is_empty() && openers.iter().all(|opener| self.is_among_tests(opener));
            (self.is_among_tests(path) || is_beside_tests || is_golden)
                && !rules::current().inert.never.matches(path)
        } else if self.yielding.contains(path) {
            paths::looks_like_test(path) || self.importers(path).next().is_none()
        } else {
            self.is_among_tests(path) && !self.is_imported_by_source(path)
        };
        if is_test { Role::Test } else { Role::Source }
    }

    /// The project's source that opened a file which would otherwise be inert.
    pub fn opened_by(&self, file: &ChangedFile) -> Option<&'a str> {
        file.paths().flat_map(|path| self.openers(path)).find(|opener| !self.is_among_tests(opener))
    }

    pub fn is_inert(&self, file: &ChangedFile) -> bool {
        let is_loaded = || file.paths().any(|path| self.runs.iter().any(|run| run.ran(&Site::load(path))));
        match file.kind {
            FileKind::Settings => !file.is_harness,
            FileKind::Inert => self.opened_by(file).is_none() && !is_loaded(),
            _ => false,
        }
    }

    /// Lines in test files need no witness, unless source runs them too.
    pub fn needs_witnesses(&self, path: &str) -> bool {
        let is_inert = self.changed.get(path).is_some_and(|file| self.is_inert(file));
        !is_inert && (self.of(path) == Role::Source || self.is_imported_by_source(path))
    }
}

fn is_named_as_a_test(file: &str) -> bool {
    paths::looks_like_test(paths::name(file))
}
