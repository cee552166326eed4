//! Which code is a test and which is source, and which files are inert, going by what the runs showed?

use std::collections::{BTreeMap, BTreeSet};

use crate::engine::rules::Rules;
use crate::model::{
    Aid, Analysis, ChangedFile, Convention, Evidence, FileKind, Role, Run, RunKind, Site, Statement, Test,
    TestCode, TestKind, paths,
};

pub struct Roles<'a> {
    rules: &'a Rules,
    analysis: &'a Analysis,
    /// The base's and the candidate's, as far as they have been made.
    runs: Vec<&'a Run>,
    /// The files in which a runner found a test. A test that it derived from code does not count.
    yielding: BTreeSet<&'a str>,
    /// The folders that are named for tests and hold some.
    test_folders: BTreeSet<&'a str>,
    /// By their paths on either side.
    changed: BTreeMap<&'a str, &'a ChangedFile>,
    pub test_code: TestCode<'a>,
}

impl<'a> Roles<'a> {
    pub fn new(rules: &'a Rules, analysis: &'a Analysis, evidence: &'a Evidence) -> Self {
        let kinds = [RunKind::Base, RunKind::Candidate];
        let runs: Vec<&Run> = kinds.into_iter().filter_map(|kind| evidence.run(kind)).collect();
        let yielding: BTreeSet<&str> = runs.iter().flat_map(|run| files_with_tests(analysis, run)).collect();
        let folders = yielding.iter().flat_map(|file| paths::folders(file));
        let test_folders = folders.filter(|folder| paths::is_named_for_tests(folder)).collect();
        let changed =
            analysis.files.iter().flat_map(|file| file.paths().map(move |path| (path, file))).collect();
        Self {
            rules,
            analysis,
            runs,
            yielding,
            test_folders,
            changed,
            test_code: TestCode::of(&analysis.observations),
        }
    }

    /// The role of a file as a whole. With no run yet, this is a guess from its name.
    pub fn of(&self, path: &str) -> Role {
        let is_test = if self.test_code.mixed_files.contains(path) {
            false
        } else if self.runs.is_empty() {
            paths::looks_like_test(path)
        } else if !self.analysis.code_files.contains(path) {
            self.is_test_data(path)
        } else if self.yields_tests(path) {
            paths::looks_like_test(path) || self.importers(path).next().is_none()
        } else {
            self.is_among_tests(path) && !self.is_imported_by_source(path)
        };
        if is_test { Role::Test } else { Role::Source }
    }

    /// A file of source may hold tests too. Their own lines count as tests once a runner has found them.
    pub fn of_statement(&self, statement: &Statement) -> Role {
        if statement.role == Role::Test && self.yields_tests(&statement.file) {
            Role::Test
        } else {
            self.of(&statement.file)
        }
    }

    /// How a module outside the tests is known to serve them, if only tests import it.
    pub fn aid(&self, path: &str) -> Option<Aid> {
        let is_test = |importer: &String| self.of(importer) == Role::Test;
        let only_tests_import_it = self.importers(path).next().is_some() && self.importers(path).all(is_test);
        let aid = *self.test_code.aids.get(path)?;
        (only_tests_import_it && !self.yields_tests(path)).then_some(aid)
    }

    /// Whether a file of code is part of the product, and neither holds tests nor serves them.
    pub fn is_only_source(&self, path: &str) -> bool {
        self.of(path) == Role::Source && !self.is_among_tests(path) && self.aid(path).is_none()
    }

    /// Source may have assertions, and examples in its docstrings, that are no part of any test.
    pub fn may_serve_tests(&self, path: &str) -> bool {
        self.yields_tests(path) || !self.is_only_source(path)
    }

    pub fn yields_tests(&self, path: &str) -> bool {
        self.yielding.contains(path)
    }

    /// Lines in test files need no witness, unless source runs them too.
    pub fn needs_witnesses(&self, path: &str) -> bool {
        let is_inert = self.changed.get(path).is_some_and(|file| self.is_inert(file));
        !is_inert && (self.of(path) == Role::Source || self.is_imported_by_source(path))
    }

    pub fn is_inert(&self, file: &ChangedFile) -> bool {
        let is_run = |path| self.yields_tests(path) || self.runs.iter().any(|run| run.ran(&Site::load(path)));
        let is_loaded = || file.paths().any(is_run);
        match file.kind {
            FileKind::Settings => !file.is_harness,
            FileKind::Inert => self.opened_by(file).is_none() && !is_loaded(),
            FileKind::Measured | FileKind::Unmeasured(_) => false,
        }
    }

    /// A file of the project's source that opened this one.
    pub fn opened_by(&self, file: &ChangedFile) -> Option<&'a str> {
        file.paths().flat_map(|path| self.openers(path)).find(|opener| !self.is_among_tests(opener))
    }

    /// Whether a file that is not code holds the tests' inputs or expected values.
    fn is_test_data(&self, path: &str) -> bool {
        let is_snapshot = self.analysis.convention(path) == Some(Convention::Snapshot);
        let is_beside_tests = paths::folders(path).any(|folder| self.holds_only_tests(folder));
        let openers = self.openers(path);
        let only_tests_open_it =
            !openers.is_empty() && openers.iter().all(|opener| self.is_among_tests(opener));
        (self.is_among_tests(path) || is_snapshot || is_beside_tests || only_tests_open_it)
            && !self.rules.inert.never.matches(path)
    }

    fn is_among_tests(&self, path: &str) -> bool {
        self.yields_tests(path)
            || self.analysis.convention(path) == Some(Convention::TestSupport)
            || paths::folders(path).any(|folder| self.test_folders.contains(folder))
    }

    /// Whether a folder has code, and all of it belongs to tests.
    fn holds_only_tests(&self, folder: &str) -> bool {
        let from_here = self.analysis.code_files.range(format!("{folder}/")..);
        let inside = from_here.take_while(|file| paths::is_under(file, folder));
        let mut code = inside
            .filter(|file| self.analysis.convention(file) != Some(Convention::PackageMarker))
            .peekable();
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
}

fn files_with_tests<'a>(analysis: &Analysis, run: &'a Run) -> BTreeSet<&'a str> {
    let marks_its_file = |test: &&Test| {
        let is_derived_from_code =
            test.kind == TestKind::Derived && analysis.code_files.contains(&test.key.file);
        !test.key.is_whole_file() && !is_derived_from_code
    };
    let mut files: BTreeSet<&str> =
        run.tests.iter().filter(marks_its_file).map(|test| &*test.key.file).collect();
    // What was collected and did not run could be derived from source, so its file's name must agree.
    let unloaded = run.tests.iter().map(|test| &test.key).filter(|key| key.is_whole_file());
    let doubtful: BTreeSet<&str> = run.listed().chain(unloaded).map(|key| &*key.file).collect();
    files.extend(doubtful.into_iter().filter(|file| paths::looks_like_test(paths::name(file))));
    files
}
