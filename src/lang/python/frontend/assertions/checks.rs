//! Recognises a statement's checks: the expressions by which it can make a test fail.

use ruff_python_ast::helpers::any_over_expr;
use ruff_python_ast::{self as ast, Expr, Stmt};

use crate::lang::python::frontend::source::{any_statement, last_name};

/// The calls that expect an error or a warning.
#[rustfmt::skip]
pub const EXPECTS_ERROR: [&str; 7] =
    ["raises", "warns", "assertRaises", "assertWarns", "assertRaisesRegex", "assertWarnsRegex", "deprecated_call"];
/// The classes that stand for an error of any kind.
pub const ANY_ERROR: [&str; 2] = ["Exception", "BaseException"];
/// A function whose name starts with one of these is taken to assert something.
const ASSERTING_PREFIXES: [&str; 4] = ["assert", "check_", "verify_", "expect_"];

/// Lists the checks of the statement itself, without those in its blocks. `assert a and b` has two.
///
/// A call that may be a helper's is listed even if it asserts nothing, so that moving the helper to
/// another file loses no assertion.
pub fn checks_of(statement: &Stmt) -> Vec<&Expr> {
    match statement {
        Stmt::Assert(assertion) => match &*assertion.test {
            Expr::BoolOp(all) if all.op.is_and() => all.values.iter().collect(),
            test => vec![test],
        },
        Stmt::Expr(ast::StmtExpr { value, .. }) => {
            let call = value.as_await_expr().map_or(&**value, |awaited| &awaited.value);
            let is_check = is_asserting_call(call) || is_failure(call) || own_callee(call).is_some();
            if is_check { vec![call] } else { Vec::new() }
        }
        Stmt::Raise(ast::StmtRaise { exc: Some(error), .. }) if is_failure(error) => vec![error],
        Stmt::With(with) => contexts(with).filter(|context| is_asserting_call(context)).collect(),
        _ => Vec::new(),
    }
}

fn contexts(with: &ast::StmtWith) -> impl Iterator<Item = &Expr> {
    with.items.iter().map(|item| &item.context_expr)
}

/// Whether the expression calls a function whose name says that it asserts, such as `self.assertEqual`.
pub fn is_asserting_call(expression: &Expr) -> bool {
    let name = last_name(expression).trim_start_matches('_');
    let has_prefix = ASSERTING_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
    expression.is_call_expr() && (has_prefix || EXPECTS_ERROR.contains(&name))
}

/// Whether the expression fails a test outright, as `pytest.fail()` does.
pub fn is_failure(expression: &Expr) -> bool {
    matches!(last_name(expression), "fail" | "AssertionError")
}

/// Gives the name of what is called, if that can be a function of the same file.
pub fn own_callee(expression: &Expr) -> Option<&str> {
    match &*expression.as_call_expr()?.func {
        Expr::Name(function) => Some(&function.id),
        Expr::Attribute(method) if last_name(&method.value) == "self" => Some(&method.attr),
        _ => None,
    }
}

/// Gives the pattern that an expected error's message must match, unless any message would match it.
pub fn expected_message(check: &Expr) -> Option<&Expr> {
    let call = check.as_call_expr()?;
    let name = last_name(check);
    if !EXPECTS_ERROR.contains(&name) {
        return None;
    }
    let pattern = if name.ends_with("Regex") {
        call.arguments.args.get(1)?
    } else {
        &call.arguments.find_keyword("match")?.value
    };
    let matches_anything = pattern
        .as_string_literal_expr()
        .is_some_and(|text| text.value.chars().all(|sign| ".*+^$".contains(sign)));
    if matches_anything { None } else { Some(pattern) }
}

/// Gives the statement's block, if a check that fails there is caught and the test goes on.
pub fn block_with_swallowed_failures(statement: &Stmt) -> Option<&[Stmt]> {
    let suppresses_failures = |context: &Expr| last_name(context) == "suppress" && covers_failures(context);
    match statement {
        Stmt::With(with) if contexts(with).any(suppresses_failures) => Some(&with.body),
        Stmt::Try(attempt) if attempt.handlers.iter().any(swallows_failures) => Some(&attempt.body),
        _ => None,
    }
}

/// Whether the expression names a class of errors to which a failed assertion belongs.
fn covers_failures(errors: &Expr) -> bool {
    any_over_expr(errors, |error| {
        last_name(error) == "AssertionError" || ANY_ERROR.contains(&last_name(error))
    })
}

fn swallows_failures(ast::ExceptHandler::ExceptHandler(handler): &ast::ExceptHandler) -> bool {
    let fails_again = any_statement(&handler.body, |statement| match statement {
        Stmt::Raise(_) => true,
        Stmt::Expr(expression) => is_failure(&expression.value),
        _ => false,
    });
    handler.type_.as_deref().is_none_or(covers_failures) && !fails_again
}
