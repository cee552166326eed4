//! Measures how much a check lets through, so that a wider bound or tolerance can be told from a narrower one.

use ruff_python_ast::helpers::any_over_expr;
use ruff_python_ast::{self as ast, CmpOp, Expr};

use super::checks::EXPECTS_ERROR;
use crate::lang::python::frontend::source::last_name;

/// Each approximate comparison tolerates about one part in a million unless it is told otherwise.
const DEFAULT_TOLERANCE: f64 = 1e-6;

/// Gives a figure that grows as the check lets more through: a tolerance, a bound or a number of alternatives.
pub fn slack(check: &Expr) -> Option<f64> {
    largest_tolerance(check).or_else(|| match check {
        Expr::Compare(comparison) => slack_of_comparison(comparison),
        Expr::Call(call) => slack_of_call(call),
        _ => None,
    })
}

fn slack_of_comparison(comparison: &ast::ExprCompare) -> Option<f64> {
    let left = &comparison.left;
    match (&*comparison.ops, &*comparison.comparators) {
        ([CmpOp::Lt | CmpOp::LtE], [right]) => bound(left, right),
        ([CmpOp::Gt | CmpOp::GtE], [right]) => bound(right, left),
        ([CmpOp::Lt | CmpOp::LtE, CmpOp::Lt | CmpOp::LtE], [_, high]) => Some(number(high)? - number(left)?),
        ([CmpOp::In], [right]) => alternatives(right),
        _ => None,
    }
}

fn slack_of_call(call: &ast::ExprCall) -> Option<f64> {
    match (last_name(&call.func), &call.arguments.args[..]) {
        ("assertTrue", [condition, ..]) => slack(condition),
        ("assertLess" | "assertLessEqual", [left, right, ..]) => bound(left, right),
        ("assertGreater" | "assertGreaterEqual", [left, right, ..]) => bound(right, left),
        ("assertIn", [_, right, ..]) => alternatives(right),
        ("isinstance" | "assertIsInstance", [_, classes, ..]) => alternatives(classes).or(Some(1.0)),
        (name, [errors, ..]) if EXPECTS_ERROR.contains(&name) => alternatives(errors).or(Some(1.0)),
        _ => None,
    }
}

/// Gives the slack of `smaller < larger`. It grows as an upper bound rises, or as a lower bound falls.
fn bound(smaller: &Expr, larger: &Expr) -> Option<f64> {
    number(larger).or(number(smaller).map(|lower_bound| -lower_bound))
}

fn alternatives(literal: &Expr) -> Option<f64> {
    member_count(literal).map(|count| count as f64)
}

fn largest_tolerance(check: &Expr) -> Option<f64> {
    let mut tolerances = Vec::new();
    any_over_expr(check, |inner| {
        tolerances.extend(inner.as_call_expr().and_then(tolerance));
        false
    });
    tolerances.into_iter().reduce(f64::max)
}

/// Gives the error that a call tolerates, if it is an approximate comparison.
fn tolerance(call: &ast::ExprCall) -> Option<f64> {
    let argument = |position: usize| call.arguments.args.get(position).and_then(number);
    let of_decimal_places = |places: f64| 10_f64.powf(-places);
    let by_position = match last_name(&call.func) {
        "approx" => argument(1),
        "assertAlmostEqual" => argument(2).map(of_decimal_places),
        "isclose" | "assert_allclose" => argument(2),
        _ => return None,
    };
    let by_name = call.arguments.keywords.iter().filter_map(|keyword| {
        let value = number(&keyword.value)?;
        Some(if keyword.arg.as_deref() == Some("places") { of_decimal_places(value) } else { value })
    });
    Some(by_name.chain(by_position).reduce(f64::max).unwrap_or(DEFAULT_TOLERANCE))
}

/// Counts the members of a literal list, tuple or set, unless it unpacks others into itself.
pub fn member_count(literal: &Expr) -> Option<usize> {
    let members = match literal {
        Expr::List(list) => &list.elts,
        Expr::Tuple(tuple) => &tuple.elts,
        Expr::Set(set) => &set.elts,
        _ => return None,
    };
    if members.iter().any(Expr::is_starred_expr) { None } else { Some(members.len()) }
}

/// Gives the value of a literal real number, with its sign.
pub fn number(expression: &Expr) -> Option<f64> {
    match expression {
        Expr::UnaryOp(negation) if negation.op == ast::UnaryOp::USub => Some(-number(&negation.operand)?),
        Expr::NumberLiteral(literal) => match &literal.value {
            ast::Number::Int(integer) => Some(integer.as_u64()? as f64),
            ast::Number::Float(float) => Some(*float),
            ast::Number::Complex { .. } => None,
        },
        _ => None,
    }
}
