//! Tells whether a statement of a test asserts, and how much it pins down.

use ra_ap_syntax::SyntaxKind;
use ra_ap_syntax::ast::{self, AstNode};

use super::module::Check;
use super::source::{nesting, tokens_of};
use crate::model::Strength;

/// These fail the test unless a value has the expected variant.
const UNWRAPPING: [&str; 4] = ["unwrap", "unwrap_err", "expect", "expect_err"];
const PARTIAL_QUESTIONS: [&str; 7] =
    ["contains", "starts_with", "ends_with", "matches", "is_empty", "all", "any"];

/// `is_unused` says that nothing takes the expression's value.
pub fn of(expression: &ast::Expr, is_unused: bool) -> Option<Check> {
    let with = |strength| Some(Check { strength, slack: None });
    match expression {
        ast::Expr::MacroExpr(call) => {
            let call = call.macro_call()?;
            let tokens =
                Vec::from_iter(tokens_of(call.token_tree()?.syntax()).map(|token| token.text().to_owned()));
            of_macro(&call.path()?.segment()?.to_string(), &tokens[1..tokens.len() - 1])
        }
        ast::Expr::CallExpr(_) | ast::Expr::MethodCallExpr(_)
            if is_unused && names_an_assertion(expression) =>
        {
            with(Strength::Exact)
        }
        ast::Expr::MethodCallExpr(call)
            if is_unused && UNWRAPPING.contains(&&*call.name_ref()?.to_string()) =>
        {
            with(Strength::Weak)
        }
        ast::Expr::TryExpr(_) if is_unused => with(Strength::Weak),
        _ => None,
    }
}

/// Whether one of the calls in a chain is named as an assertion is.
fn names_an_assertion(expression: &ast::Expr) -> bool {
    let is_a_callee = |name: &ast::NameRef| {
        name.syntax().ancestors().all(|outer| {
            outer.kind() != SyntaxKind::ARG_LIST
                || outer.text_range().contains_range(expression.syntax().text_range())
        })
    };
    let names = expression.syntax().descendants().filter_map(ast::NameRef::cast).filter(is_a_callee);
    names
        .map(|name| name.to_string())
        .any(|name| ["assert", "check", "verify", "expect_that"].iter().any(|start| name.starts_with(start)))
}

fn of_macro(name: &str, tokens: &[String]) -> Option<Check> {
    let mut depth = 0;
    let arguments = Vec::from_iter(tokens.split(|token| {
        depth += nesting(token);
        depth == 0 && token == ","
    }));
    let name = name.trim_start_matches("prop_").trim_start_matches("debug_");
    let strength = match (name, &arguments[..]) {
        ("assert_eq", [left, right, ..]) if left == right && !left.iter().any(|token| token == "(") => {
            Strength::Void
        }
        ("assert_ne", _) => Strength::Weak,
        ("assert", [condition, ..]) => return Some(of_condition(condition)),
        ("assert_matches", _) => Strength::Partial,
        _ if name.starts_with("assert") || name.starts_with("expect") || name.starts_with("check") => {
            Strength::Exact
        }
        _ => return None,
    };
    let stated = tokens.windows(3).find(|three| matches!(&*three[0], "epsilon" | "max_relative"));
    Some(Check { strength, slack: stated.and_then(|three| number(&three[2])) })
}

fn of_condition(tokens: &[String]) -> Check {
    let mut depth = 0;
    let outer = tokens.iter().filter(|token| {
        depth += nesting(token);
        depth == 0
    });
    let signs = String::from_iter(outer.map(String::as_str));
    let has = |word: &str| tokens.iter().any(|token| token == word);
    let strength = if signs == "true" || signs.ends_with("||true") || signs.starts_with("true||") {
        Strength::Void
    } else if signs.contains("||") || signs.contains("!=") {
        Strength::Weak
    } else if signs.contains("==") {
        Strength::Exact
    } else if signs.contains(['<', '>']) || PARTIAL_QUESTIONS.iter().any(|word| has(word)) {
        Strength::Partial
    } else {
        Strength::Weak
    };
    Check {
        strength,
        slack: tokens.last().filter(|_| has("abs") && signs.contains('<')).and_then(|last| number(last)),
    }
}

fn number(token: &str) -> Option<f64> {
    token.replace('_', "").trim_end_matches("f32").trim_end_matches("f64").parse().ok()
}
