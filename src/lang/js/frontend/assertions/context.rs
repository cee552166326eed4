//! Weighs each assertion with the rest of its file: the constants that it reads, the tables around it, the
//! helpers that assert for it and the hooks that assert after it.

use std::collections::HashMap;

use oxc_ast::AstKind;
use oxc_ast::ast::{ArrowFunctionExpression, CallExpression, Expression};
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span};

use super::constants::Constants;
use super::{Check, is_asserting_name, slack, strength_of_condition};
use crate::analysis::outline::Shape;
use crate::lang::js::frontend::module::{Body, Module};
use crate::lang::js::frontend::places;
use crate::lang::js::frontend::source::Source;
use crate::model::text::count;
use crate::model::{Assertion, BodyKind, Probe, Strength, hash};

/// The functions that hand a runner code to run around tests.
const HOOKS: [&str; 6] = ["before", "beforeAll", "beforeEach", "after", "afterAll", "afterEach"];

/// An expression that is evaluated for its effect, and the statement that it makes up.
struct Step<'a> {
    expression: &'a Expression<'a>,
    statement: Span,
}

#[derive(Default)]
struct Survey<'a> {
    steps: Vec<Step<'a>>,
    /// The range of each loop, and what it goes over.
    loops: Vec<(Span, &'a Expression<'a>)>,
    /// The name of each hook, and the range of its callback.
    hooks: Vec<(&'a str, Span)>,
}

impl<'a> Visit<'a> for Survey<'a> {
    fn visit_arrow_function_expression(&mut self, arrow: &ArrowFunctionExpression<'a>) {
        if let Some(value) = self.alloc(arrow).body.as_expression() {
            self.steps.push(Step { expression: value, statement: value.span() });
        }
        walk::walk_arrow_function_expression(self, arrow);
    }

    fn enter_node(&mut self, node: AstKind<'a>) {
        match node {
            AstKind::ExpressionStatement(statement) => {
                self.steps.push(Step { expression: &statement.expression, statement: statement.span });
            }
            AstKind::ForOfStatement(looping) => self.loops.push((looping.span, &looping.right)),
            AstKind::CallExpression(call) => self.call(call),
            _ => {}
        }
    }
}

impl<'a> Survey<'a> {
    fn call(&mut self, call: &'a CallExpression<'a>) {
        let Some(callback) = call.arguments.first() else { return };
        match (&call.callee, &places::chain(&call.callee)[..]) {
            (Expression::StaticMemberExpression(method), _) if method.property.name == "forEach" => {
                self.loops.push((callback.span(), &method.object));
            }
            (_, [name] | ["test", name]) if HOOKS.contains(name) => self.hooks.push((name, callback.span())),
            _ => {}
        }
    }
}

struct Weigher<'s, 'a> {
    source: &'s Source<'a>,
    survey: Survey<'a>,
    constants: Constants<'s, 'a>,
}

pub fn weigh(source: &Source, module: &mut Module) {
    let mut survey = Survey::default();
    survey.visit_program(source.program);
    let weigher = Weigher { source, survey, constants: Constants::of(source) };
    let ranges: Vec<Option<Span>> = module.bodies.iter().map(|body| weigher.range_of(body, module)).collect();
    let mut calls = Vec::new();
    for step in &weigher.survey.steps {
        let is_around =
            |range: &Option<Span>| range.is_some_and(|range| range.contains_inclusive(step.statement));
        let body = ranges.iter().rposition(is_around);
        match (Check::of(awaited(step.expression)), body) {
            (Some(check), Some(body)) => weigher.refine(step, &check, &mut module.bodies[body]),
            (Some(_), None) => weigher.add_to_hook(step, module),
            (None, Some(body)) => calls.push((step, body)),
            (None, None) => {}
        }
    }
    let helpers = helper_strengths(module);
    for (step, body) in calls {
        weigher.add_call(step, &helpers, &mut module.bodies[body]);
    }
}

fn awaited<'a, 'b>(expression: &'b Expression<'a>) -> &'b Expression<'a> {
    match expression {
        Expression::AwaitExpression(awaiting) => &awaiting.argument,
        other => other,
    }
}

/// How much a call of each of the file's own functions asserts.
fn helper_strengths(module: &Module) -> HashMap<String, Strength> {
    let helpers = module.bodies.iter().filter(|body| body.kind == BodyKind::Helper);
    let strongest = |body: &Body| body.assertions.iter().map(|assertion| assertion.strength).max();
    let known = helpers.filter_map(|body| {
        let does_nothing = module.outline.is_empty(body.node);
        Some((body.name.clone(), strongest(body).or(does_nothing.then_some(Strength::Void))?))
    });
    known.collect()
}

/// Lists what must all be true in `a && b && c`.
fn operands<'a, 'b>(condition: &'b Expression<'a>) -> Vec<&'b Expression<'a>> {
    match condition {
        Expression::LogicalExpression(both) if both.operator.is_and() => {
            [operands(&both.left), operands(&both.right)].concat()
        }
        other => vec![other],
    }
}

impl<'a> Weigher<'_, 'a> {
    fn range_of(&self, body: &Body, module: &Module) -> Option<Span> {
        let declared = self.source.lines.range(module.outline.nodes[body.node].span)?.start;
        let start =
            declared + self.source.program.source_text.get(declared as usize..)?.find(&body.text)? as u32;
        Some(Span::sized(start, body.text.len() as u32))
    }

    fn loops_around(&self, step: &Step) -> impl Iterator<Item = &'a Expression<'a>> {
        let around = self.survey.loops.iter().filter(|(range, _)| range.contains_inclusive(step.statement));
        around.map(|(_, table)| *table)
    }

    /// Gives the assertion as often as the tables around it run it.
    fn in_its_tables(&self, step: &Step, assertion: Assertion) -> Assertion {
        let tables = self.loops_around(step).filter_map(|table| self.constants.member_count(table));
        let Some(rows) = tables.reduce(usize::saturating_mul) else { return assertion };
        let text = format!("{} of {}", count(rows, "row"), assertion.text);
        Assertion { hash: hash(&(assertion.hash, rows)), text, rows: Some(rows), ..assertion }
    }

    /// Replaces what lowering made of an assertion, which it saw alone.
    fn refine(&self, step: &Step, check: &Check<'a, 'a>, body: &mut Body) {
        let text = self.source.slice(awaited(step.expression).span());
        let site = self.source.site(Probe::Statement, step.statement);
        let Some(place) = body.assertions.iter().position(|seen| seen.site == site && seen.text == text)
        else {
            return;
        };
        let seen = body.assertions[place].clone();
        let all = operands(check.subject);
        let refined: Vec<Assertion> = if seen.can_fail() && check.asks_for_truth() && all.len() > 1 {
            let of_operand = |operand: &Expression<'a>| Assertion {
                hash: hash(&self.source.compact(operand.span())),
                text: self.source.slice(operand.span()).to_owned(),
                strength: strength_of_condition(operand),
                slack: slack::of_condition(operand, &self.constants),
                ..seen.clone()
            };
            all.into_iter().map(of_operand).collect()
        } else {
            let strength = if self.constants.settle(check) { Strength::Void } else { seen.strength };
            let slack = slack::of_check(check, &self.constants);
            vec![Assertion { hash: hash(&(seen.hash, strength as u8)), strength, slack, ..seen }]
        };
        let in_tables =
            refined.into_iter().map(|assertion| self.in_its_tables(step, assertion.with_slack_in_hash()));
        body.assertions.splice(place..=place, in_tables);
    }

    /// The hooks of one name make one body, as nothing else tells them apart.
    fn add_to_hook(&self, step: &Step, module: &mut Module) {
        let mut hooks = self.survey.hooks.iter();
        let Some(&(name, range)) = hooks.find(|(_, range)| range.contains_inclusive(step.statement)) else {
            return;
        };
        let Some(assertion) = super::assertion(self.source, awaited(step.expression)) else { return };
        let line = self.source.lines.span(range).line;
        let mut nodes = module.outline.nodes.iter();
        let Some(node) = nodes.position(|node| node.shape == Shape::Function && node.span.line == line)
        else {
            return;
        };
        let assertion = Assertion { site: self.source.site(Probe::Statement, step.statement), ..assertion };
        match module.bodies.iter_mut().find(|body| body.kind == BodyKind::Helper && body.name == name) {
            Some(body) => body.assertions.push(assertion),
            None => module.bodies.push(Body {
                kind: BodyKind::Helper,
                node,
                name: name.to_owned(),
                text: self.source.slice(range).to_owned(),
                assertions: vec![assertion],
                is_conditional: false,
            }),
        }
    }

    /// A call is listed even if it asserts nothing, so that moving its helper to another file loses no assertion.
    fn add_call(&self, step: &Step, helpers: &HashMap<String, Strength>, body: &mut Body) {
        let Expression::CallExpression(call) = awaited(step.expression) else { return };
        let Expression::Identifier(callee) = &call.callee else { return };
        let name = callee.name.as_str();
        let by_name =
            if name != "expect" && is_asserting_name(name) { Strength::Exact } else { Strength::Void };
        let strength = helpers.get(name).copied().unwrap_or(by_name);
        body.is_conditional |= strength > Strength::Void && self.loops_around(step).next().is_some();
        let assertion = Assertion {
            site: self.source.site(Probe::Statement, step.statement),
            hash: hash(&self.source.compact(call.span)),
            text: self.source.slice(call.span).to_owned(),
            strength,
            slack: None,
            rows: None,
        };
        body.assertions.push(self.in_its_tables(step, assertion));
    }
}
