//! Measures how much a check lets through, so that a wider bound or tolerance can be told from a narrower one.

use oxc_ast::ast::Expression;

use super::Check;
use super::constants::Constants;

/// `toBeCloseTo` tolerates half of its last digit, of which there are this many unless it is told otherwise.
const DEFAULT_DIGITS: f64 = 2.0;

/// Gives a figure that grows as the check lets more through: a tolerance, a bound or a number of alternatives.
pub(super) fn of_check<'a>(check: &Check<'a, '_>, constants: &Constants<'_, 'a>) -> Option<f64> {
    if check.is_negated {
        return None;
    }
    if check.asks_for_truth() {
        return of_condition(check.subject, constants);
    }
    let of_digits = |digits: f64| 10_f64.powf(-digits) / 2.0;
    match (check.matcher, &check.expected[..]) {
        ("toBeCloseTo", [_]) => Some(of_digits(DEFAULT_DIGITS)),
        ("toBeCloseTo", [_, digits]) => constants.number(digits).map(of_digits),
        ("closeTo" | "approximately", [_, delta, ..]) => constants.number(delta),
        ("toBeLessThan" | "toBeLessThanOrEqual" | "below" | "most", [limit]) => constants.number(limit),
        ("toBeGreaterThan" | "toBeGreaterThanOrEqual" | "above" | "least", [limit]) => {
            Some(-constants.number(limit)?)
        }
        ("toBeOneOf" | "oneOf", [choices]) => alternatives(choices, constants),
        ("toContain", [_]) if matches!(check.subject, Expression::ArrayExpression(_)) => {
            alternatives(check.subject, constants)
        }
        _ => None,
    }
}

pub(super) fn of_condition<'a>(condition: &Expression<'a>, constants: &Constants<'_, 'a>) -> Option<f64> {
    let bound = |smaller, larger| constants.number(larger).or(constants.number(smaller).map(|lower| -lower));
    match condition {
        Expression::BinaryExpression(comparison) => match comparison.operator.as_str() {
            "<" | "<=" => bound(&comparison.left, &comparison.right),
            ">" | ">=" => bound(&comparison.right, &comparison.left),
            _ => None,
        },
        Expression::CallExpression(call) => match &call.callee {
            Expression::StaticMemberExpression(method) if method.property.name == "includes" => {
                alternatives(&method.object, constants)
            }
            _ => None,
        },
        _ => None,
    }
}

fn alternatives<'a>(choices: &Expression<'a>, constants: &Constants<'_, 'a>) -> Option<f64> {
    constants.member_count(choices).map(|count| count as f64)
}
