//! The tests in a changed file, and the files that import it.

use std::collections::BTreeSet;

use ruff_python_ast::{Stmt, StmtClassDef};

use super::Changed;
use crate::analysis::rules::test_files::Facts;
use crate::lang::python::frontend::index::stem_of;
use crate::lang::python::frontend::lower::Origin;
use crate::lang::python::frontend::source::last_name;
use crate::lang::python::frontend::{assertions, doctests};
use crate::model::{Side, TestBody};

impl Facts for Changed<'_> {
    fn test_bodies(&self, side: Side) -> Vec<TestBody> {
        assertions::bodies(side, &self.sources[side], self.compared.on(side), &self.origins[side])
    }

    fn importers(&self, side: Side) -> BTreeSet<String> {
        let path = self.path(Side::Candidate);
        // An `__init__.py` at the project's root has no name to be imported by.
        if !self.index.project.has(side, path) || stem_of(path).is_empty() {
            return BTreeSet::new();
        }
        self.index.importers(side, path)
    }

    fn with_base_tests(&self) -> Option<String> {
        doctests::with_base_examples(self.sources, &self.origins, &self.compared)
    }
}

/// A method such as `Database.test_connection` is no test: its class must be named for tests too.
pub(super) fn defines_a_test(origin: &Origin) -> bool {
    let is_test_class = |class: &StmtClassDef| {
        class.name.starts_with("Test")
            || class.bases().iter().any(|base| last_name(base).ends_with("TestCase"))
    };
    let function = origin.statement.and_then(Stmt::as_function_def_stmt);
    function.is_some_and(|function| function.name.starts_with("test"))
        && origin.class.is_none_or(is_test_class)
}
