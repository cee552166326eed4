//! Which statements at the top of a file of tests do nothing to other files.

use ruff_python_ast::name::UnqualifiedName;
use ruff_python_ast::{Decorator, Expr, Stmt, helpers};

use super::Changed;
use crate::analysis::compare::Difference;
use crate::analysis::rules::footprint::Facts;

/// The decorators that start with these only mark or wrap what they stand on.
const HARMLESS: [&str; 7] =
    ["pytest", "unittest", "mock", "patch", "staticmethod", "classmethod", "property"];

impl Facts for Changed<'_> {
    fn only_binds_names(&self, difference: Difference) -> bool {
        let (side, node) = difference.node();
        match self.statement(side, node) {
            Some(Stmt::FunctionDef(function)) => are_harmless(&function.decorator_list),
            // Any other class may keep a list of those that extend it.
            Some(Stmt::ClassDef(class)) => {
                are_harmless(&class.decorator_list)
                    && class.keywords().is_empty()
                    && class.bases().iter().all(is_test_case)
            }
            // A module that is no longer imported may have registered something. One that is new shows as it loads.
            Some(Stmt::Import(_) | Stmt::ImportFrom(_)) => match difference {
                Difference::Removed { .. } => false,
                Difference::Changed(edit) => edit.base.is_none_or(|base| {
                    let words = &self.compared.candidate.nodes[node].words;
                    !self.compared.has_moved(node)
                        && self.compared.base.nodes[base].words.iter().all(|word| words.contains(word))
                }),
            },
            _ => false,
        }
    }
}

fn are_harmless(decorators: &[Decorator]) -> bool {
    decorators.iter().all(|decorator| {
        let name = UnqualifiedName::from_expr(helpers::map_callable(&decorator.expression));
        name.is_some_and(|name| HARMLESS.contains(&name.segments()[0]))
    })
}

fn is_test_case(base: &Expr) -> bool {
    UnqualifiedName::from_expr(base).is_some_and(|name| name.segments().last() == Some(&"TestCase"))
}
