//! Follows a test's own variables, to find comparisons that the code under test has no part in.

use std::collections::HashMap;

use ruff_python_ast::helpers::any_over_expr;
use ruff_python_ast::visitor::{Visitor, walk_expr};
use ruff_python_ast::{Expr, Stmt};

use crate::lang::python::frontend::source::last_name;

#[derive(Default)]
pub struct Locals<'a> {
    /// How often the function binds or deletes each name.
    bindings: HashMap<&'a str, usize>,
    /// The value of each name that the function assigns just once, under no condition.
    values: HashMap<&'a str, &'a Expr>,
}

impl<'a> Visitor<'a> for Locals<'a> {
    fn visit_expr(&mut self, expression: &'a Expr) {
        if let Expr::Name(name) = expression
            && !name.ctx.is_load()
        {
            *self.bindings.entry(&name.id).or_default() += 1;
        }
        walk_expr(self, expression);
    }
}

impl<'a> Locals<'a> {
    pub fn of(body: &'a [Stmt]) -> Self {
        let mut locals = Self::default();
        locals.visit_body(body);
        for assignment in body.iter().filter_map(Stmt::as_assign_stmt) {
            if let [Expr::Name(name)] = &assignment.targets[..]
                && locals.bindings[&*name.id] == 1
            {
                locals.values.insert(&name.id, &assignment.value);
            }
        }
        locals
    }

    /// Whether the function's own text decides a comparison, as in `total = 3; assert total == 3`.
    pub fn settle(&self, check: &Expr, statement: &Stmt) -> bool {
        let Some((left, right)) = operands(check, statement) else { return false };
        if let (Expr::Name(left), Expr::Name(right)) = (left, right)
            && self.original(&left.id) == self.original(&right.id)
        {
            return true;
        }
        let is_unknown = |inner: &Expr| inner.as_name_expr().is_some_and(|name| !self.is_literal(&name.id));
        !any_over_expr(left, is_unknown) && !any_over_expr(right, is_unknown)
    }

    /// Gives the variable of which this name is a mere copy, or else the name itself.
    fn original<'b>(&'b self, name: &'b str) -> &'b str {
        match self.values.get(name) {
            Some(Expr::Name(other)) if self.values.contains_key(&*other.id) => &other.id,
            _ => name,
        }
    }

    /// Whether the name holds a literal, or a lambda that returns one.
    fn is_literal(&self, name: &str) -> bool {
        match self.values.get(self.original(name)) {
            Some(Expr::Lambda(lambda)) => lambda.body.is_literal_expr(),
            Some(value) => value.is_literal_expr(),
            None => false,
        }
    }
}

/// Gives the two values that a check compares.
fn operands<'a>(check: &'a Expr, statement: &Stmt) -> Option<(&'a Expr, &'a Expr)> {
    match check {
        Expr::Compare(comparison) if statement.is_assert_stmt() => {
            let [right] = &comparison.comparators[..] else { return None };
            Some((&comparison.left, right))
        }
        Expr::Call(call) if last_name(check) == "assertEqual" => {
            let [left, right, ..] = &call.arguments.args[..] else { return None };
            Some((left, right))
        }
        _ => None,
    }
}
