//! The tests in a changed file, and the files that import it.

mod items;

use std::collections::{BTreeMap, BTreeSet};

use ruff_python_ast::Stmt;

use super::Changed;
use crate::analysis::rules::test_files::{Facts, Item};
use crate::lang::python::frontend::index::{Module, stem_of};
use crate::lang::python::frontend::lower::Origin;
use crate::lang::python::frontend::source::Source;
use crate::lang::python::frontend::{assertions, doctests};
use crate::model::{Side, TestBody};

impl Facts for Changed<'_> {
    fn test_bodies(&self, side: Side) -> Vec<TestBody> {
        assertions::bodies(side, &self.sources[side], self.compared.on(side), &self.origins[side])
    }

    fn importers(&self, side: Side, path: &str) -> BTreeSet<String> {
        // An `__init__.py` at the project's root has no name to be imported by.
        if !self.index.project.has(side, path) || stem_of(path).is_empty() {
            return BTreeSet::new();
        }
        self.index.importers(side, path)
    }

    fn project_imports(&self, side: Side) -> BTreeMap<String, String> {
        let mut files = BTreeMap::new();
        for import in &self.symbols[side].imports {
            for stem in self.index.stems(side, self.path(side), import) {
                let file = match self.index.locate(side, &stem) {
                    Some(Module::File(file)) => file,
                    Some(Module::Namespace | Module::Compiled) => format!("{stem}/__init__.py"),
                    None => continue,
                };
                files.insert(import.bound.clone(), file);
            }
        }
        files
    }

    fn items(&self, text: &str) -> Vec<Item> {
        if let Some(side) = Side::BOTH.into_iter().find(|&side| self.sources[side].text == text) {
            return items::items(&self.sources[side]);
        }
        // Offsets into a text that decoding has altered would be of no use.
        let source = Source::parse(self.path(Side::Candidate), text.as_bytes()).ok();
        source.filter(|source| source.text == text).map_or(Vec::new(), |source| items::items(&source))
    }

    fn line_comment(&self) -> &'static str {
        "#"
    }

    fn with_base_examples(&self) -> Option<String> {
        doctests::with_base_examples(self.sources, &self.origins, &self.compared)
    }
}

/// A method such as `Database.test_connection` is no test: its class must be named for tests too.
pub(super) fn defines_a_test(origin: &Origin) -> bool {
    if origin.statement.is_some_and(items::supports_tests) {
        return true;
    }
    let function = origin.statement.and_then(Stmt::as_function_def_stmt);
    function.is_some_and(|function| function.name.starts_with("test"))
        && origin.class.is_none_or(items::is_test_class)
}
