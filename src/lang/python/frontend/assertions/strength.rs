//! Says how much one check pins down, from its own text alone.

use ruff_python_ast::comparable::ComparableExpr;
use ruff_python_ast::helpers::any_over_expr;
use ruff_python_ast::{CmpOp, Expr};

use super::checks::{ANY_ERROR, EXPECTS_ERROR};
use super::slack::number;
use crate::lang::python::frontend::source::last_name;
use crate::model::Strength;

/// The asserting methods that more than one value can satisfy.
#[rustfmt::skip]
const PARTIAL_METHODS: [&str; 24] = [
    "assertNotEqual", "assertIsNot", "assertIn", "assertNotIn", "assertIsInstance", "assertNotIsInstance",
    "assertGreater", "assertGreaterEqual", "assertLess", "assertLessEqual", "assertAlmostEqual", "assertRegex",
    "assertNotRegex", "assertContains", "assertCountEqual", "assertNotAlmostEqual", "assertStartsWith",
    "assertEndsWith", "assertHasAttr", "assert_called", "assert_called_once", "assert_any_call",
    "assert_allclose", "assert_almost_equal",
];
/// The functions that ask about one property of a value.
const PREDICATES: [&str; 5] = ["isinstance", "issubclass", "startswith", "endswith", "isclose"];
/// The functions that keep only a part of the value that they are given.
const SUMMARIES: [&str; 4] = ["len", "type", "bool", "round"];

/// Weighs a condition that is asserted to be true.
pub fn of_condition(condition: &Expr) -> Strength {
    if is_constant(condition) {
        return Strength::Void;
    }
    match condition {
        Expr::Compare(comparison) => match (&comparison.ops[..], &comparison.comparators[..]) {
            ([CmpOp::Eq | CmpOp::Is, ..], [right, ..]) => of_equality(&comparison.left, right),
            ([CmpOp::IsNot | CmpOp::NotEq, ..], [Expr::NoneLiteral(_), ..]) => Strength::Weak,
            _ => Strength::Partial,
        },
        // These are true whatever is in them.
        Expr::Tuple(tuple) if tuple.iter().any(|member| !member.is_starred_expr()) => Strength::Void,
        Expr::List(list) if list.iter().any(|member| !member.is_starred_expr()) => Strength::Void,
        Expr::Lambda(_) | Expr::Generator(_) => Strength::Void,
        Expr::BoolOp(alternatives) if alternatives.op.is_or() => {
            alternatives.values.iter().map(of_condition).fold(Strength::Partial, Strength::min)
        }
        Expr::Call(call) if PREDICATES.contains(&last_name(&call.func)) => Strength::Partial,
        Expr::Call(call) if last_name(&call.func) == "all" => match call.arguments.args.first() {
            Some(Expr::Generator(generator)) => of_condition(&generator.elt),
            _ => Strength::Weak,
        },
        _ => Strength::Weak,
    }
}

/// Weighs a call whose name says that it asserts. One that is not known is taken to be exact.
pub fn of_call(expression: &Expr) -> Strength {
    let Expr::Call(call) = expression else { return Strength::Weak };
    let is_any_error = |error: &Expr| ANY_ERROR.contains(&last_name(error));
    match (last_name(&call.func), &call.arguments.args[..]) {
        ("assertTrue", [condition, ..]) => of_condition(condition),
        ("assertFalse", [condition, ..]) => of_condition(condition).min(Strength::Partial),
        ("assertIsNotNone", _) => Strength::Weak,
        ("assertEqual" | "assertIs", [left, right, ..]) => of_equality(left, right),
        (name, arguments) if EXPECTS_ERROR.contains(&name) => match arguments.first() {
            Some(errors) if !any_over_expr(errors, is_any_error) => Strength::Partial,
            _ => Strength::Weak,
        },
        (name, _) if PARTIAL_METHODS.contains(&name) => Strength::Partial,
        _ => Strength::Exact,
    }
}

fn of_equality(left: &Expr, right: &Expr) -> Strength {
    let is_same_code = ComparableExpr::from(left) == ComparableExpr::from(right);
    if is_same_code || (is_constant(left) && is_constant(right)) {
        Strength::Void
    } else if is_loose(left, right) || is_loose(right, left) {
        Strength::Partial
    } else {
        Strength::Exact
    }
}

/// Whether one operand of an equality lets many values through, as `len(items)` and `approx(1.5)` do.
fn is_loose(operand: &Expr, other: &Expr) -> bool {
    let is_summary = operand.is_call_expr() && SUMMARIES.contains(&last_name(operand));
    // A length of zero leaves one value.
    let loses_detail = is_summary && number(other) != Some(0.0);
    loses_detail || any_over_expr(operand, |inner| matches!(last_name(inner), "approx" | "ANY"))
}

fn is_constant(expression: &Expr) -> bool {
    !any_over_expr(expression, Expr::is_name_expr)
}
