//! Says what a statement tells a type checker about the values that can get to it.

use ruff_python_ast::{self as ast, Expr, Pattern, Stmt};

use super::{Lowerer, Scope};
use crate::analysis::outline::Narrowing;
use crate::lang::python::frontend::source::{dotted, last_name};

/// Recognises `assert_never(value)`, alone or after `return` or `raise`.
pub fn of_statement(statement: &Stmt) -> Option<Narrowing> {
    let value = match statement {
        Stmt::Expr(evaluated) => &evaluated.value,
        Stmt::Return(returned) => returned.value.as_ref()?,
        Stmt::Raise(raised) => raised.exc.as_ref()?,
        _ => return None,
    };
    let call = value.as_call_expr()?;
    match (last_name(&call.func), &call.arguments.args[..]) {
        ("assert_never", [subject]) => Some(Narrowing::AssertsNever { subject: dotted(subject)? }),
        _ => None,
    }
}

/// Whether the statement can do nothing but raise an error.
pub fn only_fails(statement: &Stmt) -> bool {
    match statement {
        Stmt::Assert(assertion) => assertion.test.as_boolean_literal_expr().is_some_and(|test| !test.value),
        other => other.is_raise_stmt(),
    }
}

pub fn of_case(case: &ast::MatchCase) -> Option<Narrowing> {
    if case.guard.is_some() {
        None
    } else if case.pattern.is_irrefutable() {
        Some(Narrowing::Fallback)
    } else {
        Some(Narrowing::Covers { labels: labels(&case.pattern) })
    }
}

fn labels(pattern: &Pattern) -> Vec<String> {
    match pattern {
        Pattern::MatchValue(label) => Vec::from_iter(dotted(&label.value)),
        Pattern::MatchOr(alternatives) => alternatives.patterns.iter().flat_map(labels).collect(),
        _ => Vec::new(),
    }
}

impl Lowerer<'_> {
    /// Gives the type of a `match` statement's subject, if that is a parameter with a plain annotation.
    pub(super) fn narrowing_of_subject(&self, subject: &Expr, scope: Scope) -> Option<Narrowing> {
        let name = &subject.as_name_expr()?.id;
        let mut around = [scope.parent].into_iter().chain(self.outline.lineage(scope.parent));
        let function = around.find_map(|node| self.origins[node].statement?.as_function_def_stmt())?;
        let parameter = function.parameters.find(name)?;
        if parameter.default().is_some_and(Expr::is_none_literal_expr) {
            return None;
        }
        Some(Narrowing::Selects { type_name: dotted(parameter.annotation()?)? })
    }
}
