//! Which untouched tests may call a changed function, and have an assertion in a branch or a loop.

use std::collections::{BTreeMap, BTreeSet};

use ruff_python_ast::Stmt;

use super::Files;
use crate::analysis::rules::conditional_assertions::{ConditionalTests, Facts, Touched};
use crate::lang::python::frontend::assertions;
use crate::lang::python::frontend::lower::lower;
use crate::model::Side;

impl Facts for Files<'_> {
    fn possible_callers<'p>(&self, files: &[&'p str], touched: &Touched) -> BTreeMap<&'p str, Vec<String>> {
        let names: BTreeSet<&str> =
            touched.functions.iter().filter_map(|name| name.rsplit('.').next()).collect();
        let caller = |&path: &&'p str| {
            let mentioned = names.iter().filter(|name| self.index.mentions(Side::Base, path, name));
            let mentioned: Vec<String> = mentioned.map(ToString::to_string).collect();
            (!mentioned.is_empty()).then_some((path, mentioned))
        };
        files.iter().filter_map(caller).collect()
    }

    fn conditional_tests(&self, path: &str) -> Option<ConditionalTests> {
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
        let mut bodies = assertions::bodies(Side::Base, &source, &outline, &origins);
        bodies.retain(|body| lines.contains(&body.line));
        Some(ConditionalTests { bodies, sites: outline.statement_sites().collect() })
    }
}
