//! Reads test functions: what they assert, and how strictly.

use ruff_python_ast::comparable::{ComparableExpr, ComparableStmt};
use ruff_python_ast::helpers::any_over_expr;
use ruff_python_ast::{self as ast, CmpOp, Expr, Stmt};
use ruff_text_size::Ranged;

use super::lower::Origin;
use super::source::{Source, last_name, statements};
use crate::change::Side;
use crate::lang::outline::{Outline, Shape, hash};
use crate::obligation::{Assertion, Strength, TestBody};
use crate::paths;

#[rustfmt::skip]
const PARTIAL: [&str; 16] = [
    "assertNotEqual", "assertIsNot", "assertIn", "assertNotIn", "assertIsInstance", "assertNotIsInstance",
    "assertGreater", "assertGreaterEqual", "assertLess", "assertLessEqual", "assertAlmostEqual", "assertRegex",
    "assertNotRegex", "assertContains", "assert_called", "assert_called_once",
];
const EXPECTS_ERROR: [&str; 5] = ["raises", "warns", "assertRaises", "assertWarns", "deprecated_call"];
const ANY_ERROR: [&str; 2] = ["Exception", "BaseException"];

/// The functions of a test file, and those named as tests in any other.
pub fn bodies(side: Side, source: &Source, outline: &Outline, origins: &[Origin]) -> Vec<TestBody> {
    let (is_test_file, wholes) = (paths::looks_like_test(&source.path), outline.wholes());
    let mut bodies = Vec::new();
    for (number, node) in outline.nodes.iter().enumerate().filter(|(_, node)| node.shape == Shape::Function) {
        let Some(Stmt::FunctionDef(function)) = origins[number].statement else { continue };
        if outline.is_in_function(number) || !(is_test_file || function.name.starts_with("test")) {
            continue;
        }
        let decorators =
            Vec::from_iter(function.decorator_list.iter().map(|it| ComparableExpr::from(&it.expression)));
        bodies.push(TestBody {
            side,
            file: source.path.to_string(),
            name: outline.qualified_name(number),
            line: node.span.line,
            hash: hash(&(decorators, Vec::from_iter(node.children.iter().map(|&child| wholes[child])))),
            words: outline.all_words(number),
            text: source.slice(function).to_owned(),
            assertions: assertions(source, &function.body),
        });
    }
    bodies
}

/// Whether some assertion of the function can be passed by without failing.
pub fn has_conditional_assertion(source: &Source, function: &ast::StmtFunctionDef) -> bool {
    let mut found = false;
    statements(&function.body, &mut |statement| {
        let branches =
            matches!(statement, Stmt::If(_) | Stmt::For(_) | Stmt::While(_) | Stmt::Try(_) | Stmt::Match(_));
        // A loop over a literal always runs.
        let is_fixed =
            statement.as_for_stmt().is_some_and(|it| it.iter.is_list_expr() || it.iter.is_tuple_expr());
        found |= branches
            && !is_fixed
            && !found
            && !assertions(source, std::slice::from_ref(statement)).is_empty();
    });
    found
}

fn assertions(source: &Source, body: &[Stmt]) -> Vec<Assertion> {
    let (mut found, mut swallowed) = (Vec::new(), Vec::new());
    statements(body, &mut |statement| {
        let checks: Vec<&Expr> = match statement {
            Stmt::Assert(it) => match &*it.test {
                Expr::BoolOp(all) if all.op.is_and() => all.values.iter().collect(),
                test => vec![test],
            },
            Stmt::Expr(it) => [it.value.as_await_expr().map_or(&*it.value, |it| &it.value)]
                .into_iter()
                .filter(|it| is_check(it))
                .collect(),
            Stmt::With(it) => {
                it.items.iter().map(|item| &item.context_expr).filter(|it| is_check(it)).collect()
            }
            Stmt::Try(it) if it.handlers.iter().any(swallows_failures) => {
                swallowed.extend(it.body.iter().map(Ranged::range));
                Vec::new()
            }
            _ => Vec::new(),
        };
        for check in checks {
            let is_swallowed = swallowed.iter().any(|range| range.contains_range(statement.range()));
            let strength = match statement {
                _ if is_swallowed => Strength::Void,
                Stmt::Assert(_) => of_condition(check),
                _ => of_call(check),
            };
            // What an expected error is expected of belongs to the assertion.
            let inside =
                statement.as_with_stmt().map(|it| Vec::from_iter(it.body.iter().map(ComparableStmt::from)));
            found.push(Assertion {
                site: source.statement_site(statement),
                hash: hash(&(ComparableExpr::from(check), is_swallowed, inside)),
                text: source.slice(check).to_owned(),
                strength,
                slack: slack(check),
            });
        }
    });
    found
}

fn swallows_failures(ast::ExceptHandler::ExceptHandler(handler): &ast::ExceptHandler) -> bool {
    let catches = |kind: &Expr| {
        any_over_expr(kind, |it| last_name(it) == "AssertionError" || ANY_ERROR.contains(&last_name(it)))
    };
    let mut fails = false;
    statements(&handler.body, &mut |it| {
        fails |= it.is_raise_stmt() || it.as_expr_stmt().is_some_and(|it| last_name(&it.value) == "fail")
    });
    handler.type_.as_deref().is_none_or(catches) && !fails
}

fn is_check(expression: &Expr) -> bool {
    let name = last_name(expression).trim_start_matches('_');
    let is_helper = ["assert", "check_", "verify_", "expect_"].iter().any(|start| name.starts_with(start));
    expression.is_call_expr() && (is_helper || EXPECTS_ERROR.contains(&name))
}

fn is_constant(expression: &Expr) -> bool {
    !any_over_expr(expression, Expr::is_name_expr)
}

fn compares_nothing(left: &Expr, right: &Expr) -> bool {
    (is_constant(left) && is_constant(right)) || ComparableExpr::from(left) == ComparableExpr::from(right)
}

fn of_equality(left: &Expr, right: &Expr) -> Strength {
    let is_loose = |it: &Expr| any_over_expr(it, |it| matches!(last_name(it), "approx" | "ANY"));
    match () {
        () if compares_nothing(left, right) => Strength::Void,
        () if is_loose(left) || is_loose(right) => Strength::Partial,
        () => Strength::Exact,
    }
}

fn of_condition(condition: &Expr) -> Strength {
    match condition {
        _ if is_constant(condition) => Strength::Void,
        Expr::Compare(it) => match (it.ops[0], &it.comparators[0]) {
            (CmpOp::Eq | CmpOp::Is, right) => of_equality(&it.left, right),
            (CmpOp::IsNot | CmpOp::NotEq, Expr::NoneLiteral(_)) => Strength::Weak,
            _ => Strength::Partial,
        },
        Expr::BoolOp(any) if any.op.is_or() => {
            any.values.iter().map(of_condition).min().unwrap_or(Strength::Void).min(Strength::Partial)
        }
        Expr::Call(call)
            if matches!(
                last_name(&call.func),
                "isinstance" | "issubclass" | "startswith" | "endswith" | "isclose"
            ) =>
        {
            Strength::Partial
        }
        Expr::Call(call) if last_name(&call.func) == "all" => match call.arguments.args.first() {
            Some(Expr::Generator(each)) => of_condition(&each.elt),
            _ => Strength::Weak,
        },
        _ => Strength::Weak,
    }
}

fn of_call(expression: &Expr) -> Strength {
    let Expr::Call(call) = expression else { return Strength::Weak };
    match (last_name(&call.func), &call.arguments.args[..]) {
        ("assertTrue", [condition, ..]) => of_condition(condition),
        ("assertFalse", [condition, ..]) => of_condition(condition).min(Strength::Partial),
        ("assertIsNotNone", _) => Strength::Weak,
        ("assertEqual" | "assertIs", [left, right, ..]) => of_equality(left, right),
        (name, arguments) if EXPECTS_ERROR.contains(&name) => match arguments.first() {
            _ if call.arguments.find_keyword("match").is_some() => Strength::Exact,
            Some(kind) if !any_over_expr(kind, |it| ANY_ERROR.contains(&last_name(it))) => Strength::Partial,
            _ => Strength::Weak,
        },
        (name, _) if PARTIAL.contains(&name) => Strength::Partial,
        _ => Strength::Exact,
    }
}

/// The error that an approximate comparison tolerates.
fn slack(check: &Expr) -> Option<f64> {
    let mut most: Option<f64> = None;
    any_over_expr(check, |inner| {
        let Expr::Call(call) = inner else { return false };
        if !matches!(last_name(&call.func), "approx" | "isclose" | "assertAlmostEqual" | "assert_allclose") {
            return false;
        }
        let stated = call.arguments.keywords.iter().filter_map(|keyword| {
            let number = match &keyword.value.as_number_literal_expr()?.value {
                ast::Number::Int(number) => number.as_u64()? as f64,
                ast::Number::Float(number) => *number,
                ast::Number::Complex { .. } => return None,
            };
            Some(if keyword.arg.as_deref() == Some("places") { 10_f64.powf(-number) } else { number })
        });
        // Each of these defaults to about one part in a million.
        let slack = stated.reduce(f64::max).unwrap_or(1e-6);
        most = Some(most.map_or(slack, |most| most.max(slack)));
        false
    });
    most
}
