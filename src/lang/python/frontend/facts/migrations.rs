//! Tells the steps of a migration, Django's or Alembic's, from what only names and orders it.

use ruff_python_ast::helpers::any_over_expr;
use ruff_python_ast::{Expr, Stmt, StmtClassDef};

use super::{Changed, value_of};
use crate::analysis::outline::Shape;
use crate::analysis::rules::migrations::{Facts, MigrationPart};
use crate::lang::python::frontend::source::{dotted, last_name};
use crate::lang::python::frontend::symbols::declared;
use crate::model::Side;

const ALEMBIC_IDS: [&str; 4] = ["revision", "down_revision", "branch_labels", "depends_on"];

pub(super) fn is_migration(class: &StmtClassDef) -> bool {
    let has = |name: &str| class.body.iter().any(|member| declared(member) == [name]);
    let extends_djangos =
        class.bases().iter().any(|base| dotted(base).is_some_and(|name| name == "migrations.Migration"));
    &class.name == "Migration" && (extends_djangos || (has("dependencies") && has("operations")))
}

impl Facts for Changed<'_> {
    fn migration_part(&self, side: Side, node: usize) -> Option<MigrationPart> {
        let body = &self.sources[side].module.body;
        let class = body.iter().filter_map(Stmt::as_class_def_stmt).find(|class| is_migration(class));
        let bound = &self.symbols[side].bound;
        let is_revision = ["revision", "down_revision", "upgrade"].iter().all(|name| bound.contains(*name));
        if class.is_none() && !is_revision {
            return None;
        }
        let outline = self.compared.on(side);
        let functions = [node].into_iter().chain(outline.lineage(node)).map(|number| &outline.nodes[number]);
        let outermost = functions.filter(|outer| outer.shape == Shape::Function).last();
        let Some(function) = outermost.and_then(|function| function.name.as_deref()) else {
            return self.at_the_top(side, node, is_revision);
        };
        let is_the_way_back = match class {
            Some(class) => only_reverses(class, function),
            None => function.starts_with("downgrade"),
        };
        let own = &outline.nodes[node];
        // A test that fails without a step has called the function that holds it.
        if is_the_way_back || matches!(own.shape, Shape::Filler | Shape::Function) {
            Some(MigrationPart::Bookkeeping)
        } else {
            let is_simple = own.shape == Shape::Statement && own.children.is_empty() && own.tag != "import";
            is_simple.then_some(MigrationPart::Step)
        }
    }
}

impl Changed<'_> {
    fn at_the_top(&self, side: Side, node: usize, is_revision: bool) -> Option<MigrationPart> {
        let origin = &self.origins[side][node];
        let statement = origin.statement?;
        if matches!(statement, Stmt::Import(_) | Stmt::ImportFrom(_)) {
            return Some(MigrationPart::Bookkeeping);
        }
        let names = declared(statement);
        let name = names.first()?.as_str();
        if !origin.class.is_some_and(is_migration) {
            return (is_revision && ALEMBIC_IDS.contains(&name)).then_some(MigrationPart::Bookkeeping);
        }
        let has_steps = |side: Side| {
            let classes = self.sources[side].module.body.iter().filter_map(Stmt::as_class_def_stmt);
            let mut members = classes.filter(|class| is_migration(class)).flat_map(|class| &class.body);
            let steps = members.find(|member| declared(member) == ["operations"]).and_then(value_of);
            steps.is_some_and(|steps| steps.as_list_expr().is_none_or(|list| !list.is_empty()))
        };
        let is_step = name == "operations" && Side::BOTH.into_iter().any(has_steps);
        Some(if is_step { MigrationPart::Step } else { MigrationPart::Bookkeeping })
    }
}

/// Whether the migration gives a function to `RunPython` as the way back, and never as the way forward.
fn only_reverses(class: &StmtClassDef, function: &str) -> bool {
    let is_passed = |keyword: &str, place: usize| {
        let passes = |expression: &Expr| {
            let call = expression.as_call_expr().filter(|call| last_name(&call.func) == "RunPython");
            let argument = call.and_then(|call| call.arguments.find_argument_value(keyword, place));
            argument.is_some_and(|argument| last_name(argument) == function)
        };
        class.body.iter().filter_map(value_of).any(|value| any_over_expr(value, passes))
    };
    is_passed("reverse_code", 1) && !is_passed("code", 0)
}
