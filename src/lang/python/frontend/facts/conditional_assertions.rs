//! Which untouched tests have an assertion in a branch or a loop.

use std::collections::BTreeSet;

use ruff_python_ast::Stmt;

use super::Files;
use crate::analysis::rules::conditional_assertions::Facts;
use crate::lang::python::frontend::assertions;
use crate::lang::python::frontend::lower::lower;
use crate::model::{Side, TestBody};

impl Facts for Files<'_> {
    fn conditional_tests(&self, path: &str) -> Option<Vec<TestBody>> {
        let source = self.index.source(Side::Base, path)?;
        let no_names = BTreeSet::new();
        let (outline, origins) = lower(&source, &no_names);
        let mut lines = BTreeSet::new();
        for (node, origin) in outline.nodes.iter().zip(&origins) {
            if let Some(Stmt::FunctionDef(function)) = origin.statement
                && assertions::has_conditional_assertion(&source, function)
            {
                lines.insert(node.span.line);
            }
        }
        if lines.is_empty() {
            return Some(Vec::new());
        }
        let mut bodies = assertions::bodies(Side::Base, &source, &outline, &origins);
        bodies.retain(|body| lines.contains(&body.line));
        Some(bodies)
    }
}
