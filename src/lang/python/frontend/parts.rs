//! Finds the conditions in an expression, and the pieces of it that can be skipped.

use ruff_python_ast::comparable::ComparableExpr;
use ruff_python_ast::helpers::map_starred;
use ruff_python_ast::{Comprehension, Expr};

use super::source::{Source, children};
use crate::analysis::outline::{Part, PartKind};
use crate::model::{Probe, hash};

/// How a child stands in its parent expression.
#[derive(Clone, Copy, Default)]
pub struct Standing {
    /// What to call it, if evaluating the parent need not evaluate it.
    pub skippable: Option<&'static str>,
    pub is_condition: bool,
    /// It runs when something calls it, not when the parent is evaluated.
    pub is_deferred: bool,
}

/// Calls `each` on the expression's children, with how each stands.
pub fn standings<'a>(expression: &'a Expr, each: &mut dyn FnMut(&'a Expr, Standing)) {
    let plain = Standing::default();
    let skippable = |what| Standing { skippable: Some(what), ..plain };
    let mut comprehension = |body: &[Option<&'a Expr>], generators: &'a [Comprehension]| {
        for (place, generator) in generators.iter().enumerate() {
            each(&generator.iter, if place == 0 { plain } else { skippable("inner loop over") });
            let filter = Standing { is_condition: true, ..skippable("filter") };
            generator.ifs.iter().for_each(|test| each(test, filter));
        }
        body.iter().flatten().for_each(|it| each(map_starred(it), skippable("comprehension's body")));
    };
    match expression {
        Expr::ListComp(it) => comprehension(&[Some(&it.elt)], &it.generators),
        Expr::SetComp(it) => comprehension(&[Some(&it.elt)], &it.generators),
        Expr::Generator(it) => comprehension(&[Some(&it.elt)], &it.generators),
        Expr::DictComp(it) => comprehension(&[it.key.as_deref(), Some(&it.value)], &it.generators),
        Expr::If(it) => {
            each(&it.test, Standing { is_condition: true, ..plain });
            each(&it.body, skippable("first arm"));
            each(&it.orelse, skippable("`else` arm"));
        }
        Expr::BoolOp(it) => {
            let what = if it.op.is_and() { "`and` operand" } else { "`or` operand" };
            each(&it.values[0], plain);
            it.values[1..].iter().for_each(|operand| each(operand, skippable(what)));
        }
        Expr::Compare(it) => {
            each(&it.left, plain);
            for (place, operand) in it.comparators.iter().enumerate() {
                each(operand, if place == 0 { plain } else { skippable("comparison with") });
            }
        }
        Expr::Lambda(it) => {
            let defaults = it.parameters.iter().flat_map(|it| it.iter_non_variadic_params());
            defaults.filter_map(|parameter| parameter.default()).for_each(|default| each(default, plain));
            each(&it.body, Standing { is_deferred: true, ..skippable("lambda's body") });
        }
        other => children(other.into(), &mut |child| each(child, plain)),
    }
}

/// Outer parts come before the parts inside them.
pub fn collect(
    source: &Source,
    expression: &Expr,
    standing: Standing,
    in_function: bool,
    parts: &mut Vec<Part>,
) {
    let in_function = in_function || standing.is_deferred;
    let site = |probe| source.site(probe, expression);
    let way = match standing.skippable {
        _ if standing.is_condition && !expression.is_literal_expr() => Some((
            "condition",
            PartKind::Condition { if_true: site(Probe::IfTrue), if_false: site(Probe::IfFalse) },
        )),
        Some(what) => Some((what, PartKind::Skippable { what, site: site(Probe::Part) })),
        None => None,
    };
    if let Some((role, way)) = way {
        let hash = hash(&(role, ComparableExpr::from(expression)));
        parts.push(Part { hash, text: source.slice(expression).to_owned(), way, in_function });
    }
    standings(expression, &mut |child, standing| collect(source, child, standing, in_function, parts));
}
