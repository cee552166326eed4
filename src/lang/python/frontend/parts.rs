//! Finds the conditions in an expression, and the pieces of it that can be skipped.

use ruff_python_ast::comparable::{ComparableExpr, ComparableParameters};
use ruff_python_ast::helpers::map_starred;
use ruff_python_ast::{Comprehension, Expr};

use super::source::{Source, children};
use crate::analysis::outline::{Part, PartKind};
use crate::model::{Probe, hash};

/// How an expression is evaluated by the expression or statement around it.
#[derive(Clone, Copy)]
pub struct Standing {
    /// What a finding calls the expression, if evaluating its parent need not evaluate it.
    pub skippable: Option<&'static str>,
    /// Whether its truth decides what runs next.
    pub is_condition: bool,
    /// Whether it runs when something calls it, and not when its parent is evaluated.
    pub is_deferred: bool,
    /// A hash of the parameters or targets that are bound for it. It is other code if they change.
    pub bindings: Option<u64>,
}

impl Standing {
    /// The expression is always evaluated, for its value.
    pub const VALUE: Self = Self { skippable: None, is_condition: false, is_deferred: false, bindings: None };
    /// The expression is always evaluated, to decide what runs next.
    pub const CONDITION: Self = Self { is_condition: true, ..Self::VALUE };

    /// `what` is part of the hash from which a finding's id is made, so it cannot be reworded.
    fn skippable(what: &'static str) -> Self {
        Self { skippable: Some(what), ..Self::VALUE }
    }
}

/// Calls `visit` on each child of the expression, with how that child stands.
pub fn standings<'a>(expression: &'a Expr, visit: &mut dyn FnMut(&'a Expr, Standing)) {
    match expression {
        Expr::ListComp(list) => comprehension(&list.generators, [&*list.elt], visit),
        Expr::SetComp(set) => comprehension(&set.generators, [&*set.elt], visit),
        Expr::Generator(generator) => comprehension(&generator.generators, [&*generator.elt], visit),
        Expr::DictComp(dict) => {
            comprehension(&dict.generators, dict.key.as_deref().into_iter().chain([&*dict.value]), visit);
        }
        Expr::If(conditional) => {
            visit(&conditional.test, Standing::CONDITION);
            visit(&conditional.body, Standing::skippable("first arm"));
            visit(&conditional.orelse, Standing::skippable("`else` arm"));
        }
        Expr::BoolOp(operation) => {
            let what = if operation.op.is_and() { "`and` operand" } else { "`or` operand" };
            short_circuit(&operation.values, what, visit);
        }
        Expr::Compare(comparison) => {
            visit(&comparison.left, Standing::VALUE);
            short_circuit(&comparison.comparators, "comparison with", visit);
        }
        Expr::Lambda(lambda) => {
            let parameters = lambda.parameters.iter().flat_map(|list| list.iter_non_variadic_params());
            for default in parameters.filter_map(|parameter| parameter.default()) {
                visit(default, Standing::VALUE);
            }
            let bindings = lambda.parameters.as_deref().map(|list| hash(&ComparableParameters::from(list)));
            visit(
                &lambda.body,
                Standing { is_deferred: true, bindings, ..Standing::skippable("lambda's body") },
            );
        }
        other => children(other.into(), &mut |child| visit(child, Standing::VALUE)),
    }
}

/// Visits operands of which only the first is sure to be evaluated.
fn short_circuit<'a>(operands: &'a [Expr], what: &'static str, visit: &mut dyn FnMut(&'a Expr, Standing)) {
    for (position, operand) in operands.iter().enumerate() {
        visit(operand, if position == 0 { Standing::VALUE } else { Standing::skippable(what) });
    }
}

/// Visits a comprehension. Its first loop may be empty, so all the rest of it can be skipped.
fn comprehension<'a>(
    loops: &'a [Comprehension],
    body: impl IntoIterator<Item = &'a Expr>,
    visit: &mut dyn FnMut(&'a Expr, Standing),
) {
    for (position, each_loop) in loops.iter().enumerate() {
        let standing = if position == 0 { Standing::VALUE } else { Standing::skippable("inner loop over") };
        visit(&each_loop.iter, standing);
        for filter in &each_loop.ifs {
            visit(filter, Standing { is_condition: true, ..Standing::skippable("filter") });
        }
    }
    let targets = Vec::from_iter(loops.iter().map(|each_loop| ComparableExpr::from(&each_loop.target)));
    let bindings = Some(hash(&targets));
    for element in body {
        visit(map_starred(element), Standing { bindings, ..Standing::skippable("comprehension's body") });
    }
}

/// Adds the expression's parts to `parts`. An outer part comes before the parts inside it.
pub fn collect(
    source: &Source,
    expression: &Expr,
    standing: Standing,
    in_function: bool,
    parts: &mut Vec<Part>,
) {
    let in_function = in_function || standing.is_deferred;
    let site = |probe| source.site(probe, expression);
    let part = |what: &str, way| Part {
        hash: hash(&(what, ComparableExpr::from(expression), standing.bindings)),
        text: source.slice(expression).to_owned(),
        way,
        in_function,
    };
    // A literal, as in `while True`, can go only one way.
    if standing.is_condition && !expression.is_literal_expr() {
        let both_ways = PartKind::Condition { if_true: site(Probe::IfTrue), if_false: site(Probe::IfFalse) };
        parts.push(part("condition", both_ways));
    } else if let Some(what) = standing.skippable {
        parts.push(part(what, PartKind::Skippable { what, site: site(Probe::Part) }));
    }
    standings(expression, &mut |child, standing| collect(source, child, standing, in_function, parts));
}
