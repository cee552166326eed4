//! Reads test functions: what they assert, and how strictly.

use std::cell::OnceCell;
use std::collections::HashMap;

use ruff_python_ast::comparable::{ComparableExpr, ComparableStmt};
use ruff_python_ast::helpers::any_over_expr;
use ruff_python_ast::visitor::{Visitor, walk_expr};
use ruff_python_ast::{self as ast, CmpOp, Expr, Stmt};
use ruff_text_size::Ranged;

use super::doctests;
use super::lower::Origin;
use super::source::{Source, last_name, statements};
use crate::analysis::outline::{Outline, Shape};
use crate::model::text::count;
use crate::model::{Assertion, BodyKind, Side, Strength, TestBody, hash, paths};

#[rustfmt::skip]
const PARTIAL: [&str; 24] = [
    "assertNotEqual", "assertIsNot", "assertIn", "assertNotIn", "assertIsInstance", "assertNotIsInstance",
    "assertGreater", "assertGreaterEqual", "assertLess", "assertLessEqual", "assertAlmostEqual", "assertRegex",
    "assertNotRegex", "assertContains", "assertCountEqual", "assertNotAlmostEqual", "assertStartsWith",
    "assertEndsWith", "assertHasAttr", "assert_called", "assert_called_once", "assert_any_call",
    "assert_allclose", "assert_almost_equal",
];
#[rustfmt::skip]
const EXPECTS_ERROR: [&str; 7] =
    ["raises", "warns", "assertRaises", "assertWarns", "assertRaisesRegex", "assertWarnsRegex", "deprecated_call"];
const ANY_ERROR: [&str; 2] = ["Exception", "BaseException"];
/// These keep only a part of the value that they are given.
const SUMMARIES: [&str; 4] = ["len", "type", "bool", "round"];

/// For each function of the file, by its last name, how much a call of it asserts.
type Helpers<'a> = HashMap<&'a str, Strength>;

/// The functions of a test file, those named as tests in any other, and all doctests.
pub fn bodies(side: Side, source: &Source, outline: &Outline, origins: &[Origin]) -> Vec<TestBody> {
    let (is_test_file, wholes) = (paths::looks_like_test(&source.path), outline.wholes());
    let (mut bodies, helpers) = (doctests::bodies(side, source, outline, origins), OnceCell::new());
    for (number, node) in outline.nodes.iter().enumerate().filter(|(_, node)| node.shape == Shape::Function) {
        let Some(Stmt::FunctionDef(function)) = origins[number].statement else { continue };
        if outline.is_in_function(number) || !(is_test_file || function.name.starts_with("test")) {
            continue;
        }
        let decorators =
            Vec::from_iter(function.decorator_list.iter().map(|it| ComparableExpr::from(&it.expression)));
        bodies.push(TestBody {
            side,
            kind: if function.name.starts_with("test") { BodyKind::Test } else { BodyKind::Helper },
            file: source.path.to_string(),
            name: outline.qualified_name(number).replace('.', "::"),
            line: node.span.line,
            hash: hash(&(decorators, Vec::from_iter(node.children.iter().map(|&child| wholes[child])))),
            words: outline.all_words(number),
            text: source.slice(function).to_owned(),
            assertions: assertions(source, &function.body, helpers.get_or_init(|| helpers_of(source))),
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
            && strongest(source, std::slice::from_ref(statement)) > Strength::Void;
    });
    found
}

fn strongest(source: &Source, body: &[Stmt]) -> Strength {
    assertions(source, body, &Helpers::new()).iter().map(|it| it.strength).max().unwrap_or(Strength::Void)
}

fn helpers_of(source: &Source) -> Helpers<'_> {
    let mut helpers = Helpers::new();
    statements(&source.module.body, &mut |statement| {
        let Stmt::FunctionDef(function) = statement else { return };
        // A function with a check's name is taken at its word, unless it plainly does nothing.
        let mut acts = false;
        statements(&function.body, &mut |inner| {
            let value = inner.as_expr_stmt().map(|it| &*it.value);
            let value = value.or(inner.as_return_stmt().and_then(|it| it.value.as_deref()));
            acts |= inner.is_raise_stmt() || value.is_some_and(|it| it.is_call_expr() || it.is_await_expr());
        });
        let strength = match strongest(source, &function.body) {
            Strength::Void if acts => return,
            strength => strength,
        };
        let known = helpers.entry(&function.name).or_insert(strength);
        *known = strength.max(*known);
    });
    helpers
}

/// The name of what is called, if that can be a function of the same file.
fn own_callee(expression: &Expr) -> Option<&str> {
    let callee = &*expression.as_call_expr()?.func;
    let is_own =
        callee.as_attribute_expr().map_or(callee.is_name_expr(), |it| last_name(&it.value) == "self");
    is_own.then(|| last_name(callee))
}

/// A call that may be a helper's is listed even if it is void, so that moving the helper loses nothing.
fn assertions(source: &Source, body: &[Stmt], helpers: &Helpers) -> Vec<Assertion> {
    let (mut found, mut swallowed, mut tables) = (Vec::new(), Vec::new(), Vec::new());
    let locals = Locals::of(body);
    statements(body, &mut |statement| {
        let checks: Vec<&Expr> = match statement {
            Stmt::Assert(it) => match &*it.test {
                Expr::BoolOp(all) if all.op.is_and() => all.values.iter().collect(),
                test => vec![test],
            },
            Stmt::Expr(it) => [it.value.as_await_expr().map_or(&*it.value, |it| &it.value)]
                .into_iter()
                .filter(|it| is_check(it) || is_failure(it) || own_callee(it).is_some())
                .collect(),
            Stmt::Raise(it) => it.exc.as_deref().into_iter().filter(|it| is_failure(it)).collect(),
            Stmt::With(it) => {
                let contexts = it.items.iter().map(|item| &item.context_expr);
                if contexts.clone().any(|it| last_name(it) == "suppress" && catches_failures(it)) {
                    swallowed.extend(it.body.iter().map(Ranged::range));
                }
                contexts.filter(|it| is_check(it)).collect()
            }
            Stmt::Try(it) if it.handlers.iter().any(swallows_failures) => {
                swallowed.extend(it.body.iter().map(Ranged::range));
                Vec::new()
            }
            Stmt::For(it) => {
                tables.extend(members(&it.iter).map(|rows| (it.range(), rows)));
                Vec::new()
            }
            _ => Vec::new(),
        };
        for check in checks {
            let helper = own_callee(check).and_then(|name| helpers.get(name)).copied();
            let is_void = swallowed.iter().any(|range| range.contains_range(statement.range()))
                || locals.settle(check, statement)
                || (is_check(check) && helper == Some(Strength::Void));
            let strength = match statement {
                _ if is_void => Strength::Void,
                Stmt::Assert(_) => of_condition(check),
                _ if is_failure(check) => Strength::Weak,
                _ if is_check(check) => helper.unwrap_or_else(|| of_call(check)),
                _ => helper.unwrap_or(Strength::Void),
            };
            // What an expected error is expected of belongs to the assertion.
            let inside =
                statement.as_with_stmt().map(|it| Vec::from_iter(it.body.iter().map(ComparableStmt::from)));
            let around = tables.iter().filter(|(range, _)| range.contains_range(statement.range()));
            let rows = around.map(|(_, rows)| *rows).reduce(usize::saturating_mul);
            let text = source.slice(check);
            let assertion = Assertion {
                site: source.statement_site(statement),
                hash: hash(&(ComparableExpr::from(check), is_void, inside, rows)),
                text: rows
                    .map_or_else(|| text.to_owned(), |rows| format!("{} of {text}", count(rows, "row"))),
                strength,
                slack: slack(check).or(rows.map(|rows| -(rows as f64))),
            };
            // An error's type and its message are two things asserted.
            if let Some(pattern) = expected_message(check).filter(|_| !is_void) {
                let (hash, text) = (hash(&ComparableExpr::from(pattern)), source.slice(pattern).to_owned());
                found.push(Assertion {
                    hash,
                    text,
                    strength: Strength::Partial,
                    slack: None,
                    ..assertion.clone()
                });
            }
            found.push(assertion);
        }
    });
    found
}

/// How often a function binds each name, and the value of each that it assigns just once.
#[derive(Default)]
struct Locals<'a> {
    bindings: HashMap<&'a str, usize>,
    values: HashMap<&'a str, &'a Expr>,
}

impl<'a> Visitor<'a> for Locals<'a> {
    fn visit_expr(&mut self, expression: &'a Expr) {
        if let Some(name) = expression.as_name_expr().filter(|it| !it.ctx.is_load()) {
            *self.bindings.entry(&name.id).or_default() += 1;
        }
        walk_expr(self, expression);
    }
}

impl<'a> Locals<'a> {
    fn of(body: &'a [Stmt]) -> Self {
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

    /// The name that this one is merely another name for, else itself.
    fn original<'b>(&'b self, name: &'b str) -> &'b str {
        let other = self.values.get(name).and_then(|it| it.as_name_expr()).map(|it| &*it.id);
        other.filter(|other| self.values.contains_key(other)).unwrap_or(name)
    }

    /// Whether the function's own text decides a comparison, whatever the code under test does.
    fn settle(&self, check: &Expr, statement: &Stmt) -> bool {
        let (left, right) = match check {
            Expr::Compare(it) if statement.is_assert_stmt() && it.ops.len() == 1 => {
                (&*it.left, &it.comparators[0])
            }
            Expr::Call(it) if last_name(check) == "assertEqual" && it.arguments.args.len() > 1 => {
                (&it.arguments.args[0], &it.arguments.args[1])
            }
            _ => return false,
        };
        let is_open = |part: &Expr| {
            let Some(name) = part.as_name_expr() else { return false };
            let value = self.values.get(self.original(&name.id));
            !value.is_some_and(|it| it.as_lambda_expr().map_or(*it, |it| &it.body).is_literal_expr())
        };
        match (left, right) {
            (Expr::Name(left), Expr::Name(right)) if self.original(&left.id) == self.original(&right.id) => {
                true
            }
            _ => !any_over_expr(left, is_open) && !any_over_expr(right, is_open),
        }
    }
}

fn members(literal: &Expr) -> Option<usize> {
    let members = match literal {
        Expr::List(ast::ExprList { elts, .. })
        | Expr::Tuple(ast::ExprTuple { elts, .. })
        | Expr::Set(ast::ExprSet { elts, .. }) => elts,
        _ => return None,
    };
    (!members.iter().any(Expr::is_starred_expr)).then_some(members.len())
}

fn expected_message(check: &Expr) -> Option<&Expr> {
    let call = check.as_call_expr().filter(|_| EXPECTS_ERROR.contains(&last_name(check)))?;
    let pattern = match last_name(check).ends_with("Regex") {
        true => call.arguments.args.get(1)?,
        false => &call.arguments.find_keyword("match")?.value,
    };
    let matches_all = |it: &ast::ExprStringLiteral| it.value.chars().all(|sign| ".*+^$".contains(sign));
    (!pattern.as_string_literal_expr().is_some_and(matches_all)).then_some(pattern)
}

fn is_failure(expression: &Expr) -> bool {
    matches!(last_name(expression), "fail" | "AssertionError")
}

fn catches_failures(kind: &Expr) -> bool {
    any_over_expr(kind, |it| last_name(it) == "AssertionError" || ANY_ERROR.contains(&last_name(it)))
}

fn swallows_failures(ast::ExceptHandler::ExceptHandler(handler): &ast::ExceptHandler) -> bool {
    let mut fails = false;
    statements(&handler.body, &mut |it| {
        fails |= it.is_raise_stmt() || it.as_expr_stmt().is_some_and(|it| is_failure(&it.value))
    });
    handler.type_.as_deref().is_none_or(catches_failures) && !fails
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
    // A length of zero leaves one value.
    let is_summary = |it: &Expr, other: &Expr| {
        it.is_call_expr() && SUMMARIES.contains(&last_name(it)) && number(other) != Some(0.0)
    };
    match () {
        () if compares_nothing(left, right) => Strength::Void,
        () if is_summary(left, right) || is_summary(right, left) => Strength::Partial,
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
            Some(kind) if !any_over_expr(kind, |it| ANY_ERROR.contains(&last_name(it))) => Strength::Partial,
            _ => Strength::Weak,
        },
        (name, _) if PARTIAL.contains(&name) => Strength::Partial,
        _ => Strength::Exact,
    }
}

fn number(expression: &Expr) -> Option<f64> {
    match expression {
        Expr::UnaryOp(it) if it.op == ast::UnaryOp::USub => number(&it.operand).map(|number| -number),
        _ => match &expression.as_number_literal_expr()?.value {
            ast::Number::Int(number) => Some(number.as_u64()? as f64),
            ast::Number::Float(number) => Some(*number),
            ast::Number::Complex { .. } => None,
        },
    }
}

/// A figure that grows as the check lets more through: a tolerance, a bound, a number of alternatives.
fn slack(check: &Expr) -> Option<f64> {
    let below = |small: &Expr, large: &Expr| number(large).or(number(small).map(|it| -it));
    let choices = |it: &Expr| members(it).map(|count| count as f64);
    tolerance(check).or_else(|| match check {
        Expr::Compare(it) => match (&*it.ops, &*it.comparators) {
            ([CmpOp::Lt | CmpOp::LtE], [right]) => below(&it.left, right),
            ([CmpOp::Gt | CmpOp::GtE], [right]) => below(right, &it.left),
            ([CmpOp::Lt | CmpOp::LtE, CmpOp::Lt | CmpOp::LtE], [_, high]) => {
                Some(number(high)? - number(&it.left)?)
            }
            ([CmpOp::In], [right]) => choices(right),
            _ => None,
        },
        Expr::Call(call) => match (last_name(check), &call.arguments.args[..]) {
            ("assertTrue", [condition, ..]) => slack(condition),
            ("assertLess" | "assertLessEqual", [left, right, ..]) => below(left, right),
            ("assertGreater" | "assertGreaterEqual", [left, right, ..]) => below(right, left),
            ("assertIn", [_, right, ..]) => choices(right),
            ("isinstance" | "assertIsInstance", [_, kinds, ..]) => choices(kinds).or(Some(1.0)),
            (name, [kinds, ..]) if EXPECTS_ERROR.contains(&name) => choices(kinds).or(Some(1.0)),
            _ => None,
        },
        _ => None,
    })
}

/// The error that an approximate comparison tolerates.
fn tolerance(check: &Expr) -> Option<f64> {
    let mut most: Option<f64> = None;
    any_over_expr(check, |inner| {
        let Expr::Call(call) = inner else { return false };
        let by_position = match last_name(&call.func) {
            "approx" => call.arguments.args.get(1).and_then(number),
            "assertAlmostEqual" => call.arguments.args.get(2).and_then(number).map(|it| 10_f64.powf(-it)),
            "isclose" | "assert_allclose" => call.arguments.args.get(2).and_then(number),
            _ => return false,
        };
        let by_name = call.arguments.keywords.iter().filter_map(|keyword| {
            let number = number(&keyword.value)?;
            Some(if keyword.arg.as_deref() == Some("places") { 10_f64.powf(-number) } else { number })
        });
        // Each of these defaults to about one part in a million.
        let stated = by_name.chain(by_position).reduce(f64::max).unwrap_or(1e-6);
        most = Some(most.map_or(stated, |most| most.max(stated)));
        false
    });
    most
}
