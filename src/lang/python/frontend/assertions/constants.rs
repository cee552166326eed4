//! Puts a file's constants in place of their names, so that a tolerance or a table is seen wherever it is kept.

use std::collections::HashMap;

use ruff_python_ast::visitor::transformer::{Transformer, walk_expr};
use ruff_python_ast::{self as ast, Expr, Stmt};

use super::slack::{member_count, number};
use crate::lang::python::frontend::source::last_name;

/// The value of each name, or `None` if it is assigned twice or is no number or table.
#[derive(Clone, Default)]
pub struct Constants<'a>(HashMap<&'a str, Option<&'a Expr>>);

impl<'a> Constants<'a> {
    /// Adds what a block and the classes in it assign. These hide the names that were known.
    pub fn with(mut self, block: &'a [Stmt]) -> Self {
        let classes = block.iter().filter_map(Stmt::as_class_def_stmt).flat_map(|class| &class.body);
        let mut own: HashMap<&str, Option<&Expr>> = HashMap::new();
        for (name, value) in block.iter().chain(classes).filter_map(assigned) {
            // A list that starts empty is there to be filled.
            let is_constant = number(value).is_some() || member_count(value).is_some_and(|count| count > 0);
            own.entry(name).and_modify(|known| *known = None).or_insert(is_constant.then_some(value));
        }
        self.0.extend(own);
        self
    }

    pub fn put_into(&self, expression: &Expr) -> Expr {
        let mut copy = expression.clone();
        self.visit_expr(&mut copy);
        copy
    }
}

fn assigned(statement: &Stmt) -> Option<(&str, &Expr)> {
    let (target, value) = match statement {
        Stmt::Assign(assignment) => (assignment.targets.first()?, &assignment.value),
        Stmt::AnnAssign(ast::StmtAnnAssign { target, value: Some(value), .. })
        | Stmt::AugAssign(ast::StmtAugAssign { target, value, .. }) => (&**target, value),
        _ => return None,
    };
    Some((&target.as_name_expr()?.id, value))
}

impl Transformer for Constants<'_> {
    fn visit_expr(&self, expression: &mut Expr) {
        let may_be_constant = match &*expression {
            Expr::Attribute(attribute) => last_name(&attribute.value) == "self",
            other => other.is_name_expr(),
        };
        match self.0.get(last_name(expression)) {
            Some(Some(value)) if may_be_constant => *expression = (*value).clone(),
            _ => walk_expr(self, expression),
        }
    }
}
