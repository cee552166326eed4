//! Finds the conditions in an expression and the pieces of it that can be skipped, and gives each a probe.

use oxc_ast::AstKind;
use oxc_ast::ast::{self, Expression};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};

use super::Scanner;
use crate::analysis::outline::{Check, Part, PartKind};
use crate::lang::js::frontend::probes::Insertion;
use crate::model::{Probe, Site, Way, hash};

impl<'a> Scanner<'_, 'a> {
    /// Walks an expression whose truth decides what runs next.
    pub fn condition(&mut self, test: &Expression<'a>) {
        self.ahead.conditions.push(test.span());
        self.visit_expression(test);
    }

    /// Marks an expression, before the walk reaches it, as one that may not be evaluated.
    ///
    /// `what` is what a finding calls it. It is part of the finding's id, so it cannot be reworded.
    pub fn may_skip(&mut self, what: &'static str, expression: &Expression<'a>) {
        self.ahead.skippable.insert(expression.span(), what);
    }

    /// Marks a value that may not be assigned. A function is left alone: it takes its name from what it
    /// is assigned to, and would have none inside a probe.
    pub fn may_skip_value(&mut self, what: &'static str, value: &Expression<'a>) {
        if let Expression::CallExpression(call) = value
            && call.callee.is_specific_id("$bindable")
        {
            // Svelte wants this call to be the default itself.
            call.arguments
                .iter()
                .filter_map(ast::Argument::as_expression)
                .for_each(|inner| self.may_skip_value(what, inner));
        } else if !value.get_inner_expression().is_anonymous_function_definition() {
            self.may_skip(what, value);
        }
    }

    pub(super) fn note_skippable_children(&mut self, node: AstKind<'a>) {
        match node {
            AstKind::LogicalExpression(logical) => {
                let what = match logical.operator {
                    ast::LogicalOperator::And => "`&&` operand",
                    ast::LogicalOperator::Or => "`||` operand",
                    ast::LogicalOperator::Coalesce => "`??` operand",
                };
                self.may_skip(what, &logical.right);
            }
            AstKind::ConditionalExpression(conditional) => {
                self.ahead.conditions.push(conditional.test.span());
                self.note_arms(conditional);
                self.may_skip("first arm", &conditional.consequent);
                self.may_skip("second arm", &conditional.alternate);
            }
            AstKind::AssignmentExpression(assignment) if assignment.operator.is_logical() => {
                self.may_skip_value("assigned value", &assignment.right);
            }
            AstKind::FormalParameter(ast::FormalParameter { initializer: Some(default), .. }) => {
                self.may_skip_value("default", default);
            }
            AstKind::AssignmentPattern(ast::AssignmentPattern { right: default, .. })
            | AstKind::AssignmentTargetWithDefault(ast::AssignmentTargetWithDefault {
                init: default, ..
            })
            | AstKind::AssignmentTargetPropertyIdentifier(ast::AssignmentTargetPropertyIdentifier {
                init: Some(default),
                ..
            }) => self.may_skip_value("default", default),
            _ => {}
        }
    }

    /// If the expression was marked as a part, probes it and returns what it is called and how it is proven.
    pub(super) fn begin_part(&mut self, expression: &Expression<'a>) -> Option<(&'static str, PartKind)> {
        let range = expression.span();
        let is_condition = self.ahead.conditions.pop_if(|condition| *condition == range).is_some();
        // A literal, as in `while (true)`, can go only one way.
        if is_condition && !expression.is_literal() {
            let if_true = self.probe(Probe::IfTrue, range, Insertion::of(Probe::IfTrue, range));
            let if_false = self.probe(Probe::IfFalse, range, Insertion::of(Probe::IfFalse, range));
            return Some(("condition", PartKind::Condition { if_true, if_false }));
        }
        let what = self.ahead.skippable.remove(&range)?;
        let is_factory = self.ahead.prop_defaults.contains(&range);
        let insertion = if is_factory {
            Insertion::around(range, "()=>(HIT,", ")")
        } else {
            Insertion::of(Probe::Part, range)
        };
        let site = self.probe(Probe::Part, range, insertion);
        self.around.part = Some(site.clone());
        Some((what, PartKind::Skippable { what, site }))
    }

    /// Drops the probes that would stand around a range, with the parts and checks that need them.
    pub fn forget_probes_around(&mut self, range: Span) {
        let around = self.probes.extract_if(.., |(_, insertion)| insertion.start() == range.start);
        let sites = Vec::from_iter(around.map(|(site, _)| site));
        self.parts
            .retain(|part| !matches!(&part.way, PartKind::Skippable { site, .. } if sites.contains(site)));
        self.checks.retain(|check| !sites.iter().any(|site| site.span == check.site.span));
    }

    pub(super) fn part(&self, hash: u64, range: Span, way: PartKind) -> Part {
        Part { hash, text: self.source.slice(range).to_owned(), way, in_function: self.in_function }
    }

    pub(super) fn probe(&mut self, probe: Probe, range: Span, insertion: Insertion) -> Site {
        let site = self.source.site(probe, range);
        if self.open_start == Some(insertion.start()) {
            self.probes.push((site.clone(), Insertion::statement(insertion.start(), ";")));
        }
        self.probes.push((site.clone(), insertion));
        site
    }

    /// Makes a part of what follows `?.`, which runs only if there is a value before it.
    pub(super) fn note_optional_link(&mut self, node: AstKind<'a>) {
        match node {
            AstKind::UnaryExpression(unary) if unary.operator.is_delete() => {
                self.ahead.deleted = unary.argument.span();
            }
            AstKind::PrivateFieldExpression(member) if member.optional => {
                self.optional_link(&member.object, member.span.end, None);
            }
            AstKind::StaticMemberExpression(member) if member.optional => {
                let inside = Insertion::as_computed_key(member.property.span);
                self.optional_link(&member.object, member.span.end, Some(inside));
            }
            AstKind::ComputedMemberExpression(member) if member.optional => {
                let inside = Insertion::of(Probe::Part, member.expression.span());
                self.optional_link(&member.object, member.span.end, Some(inside));
            }
            AstKind::CallExpression(call) if call.optional => {
                let inside = match call.arguments.first() {
                    Some(ast::Argument::SpreadElement(spread)) => {
                        Insertion::of(Probe::Part, spread.argument.span())
                    }
                    Some(first) => Insertion::of(Probe::Part, first.span()),
                    None => Insertion::as_no_arguments(call.span.end - 1, self.source),
                };
                self.optional_link(&call.callee, call.span.end, Some(inside));
            }
            _ => {}
        }
    }

    /// Notes the check that `?.` makes of the object before it. The link runs from `object` to `end`.
    fn note_missing_object(&mut self, object: &Expression<'a>, end: u32) {
        let Some(chain) = self.around.chain else { return };
        let site = if let Expression::Identifier(name) = object {
            self.probe(Probe::Missing, name.span, Insertion::if_nullish(chain, name.span))
        } else {
            // Any other object could not be looked at without breaking the chain, so its result must do.
            self.tap(chain);
            self.source.site(Probe::Missing, chain)
        };
        let code = self.source.slice(object.span());
        self.checks.push(Check {
            what: "check of",
            code: code.to_owned(),
            test: code.to_owned(),
            lost: self.source.slice(Span::new(object.span().start, end)).to_owned(),
            kept: code.to_owned(),
            way: Way::Missing,
            site,
            in_function: self.in_function,
        });
    }

    /// Probes the link that runs from `object` to `end`. `inside` is a probe within the link, if one fits there.
    fn optional_link(&mut self, object: &Expression<'a>, end: u32, inside: Option<Insertion>) {
        self.note_missing_object(object, end);
        let insertion = match (object, self.around.chain, inside) {
            // A plain name can be looked at twice, and that leaves the chain as TypeScript knows it.
            (Expression::Identifier(name), Some(chain), _) => Insertion::unless_nullish(chain, name.span),
            (_, _, Some(inside)) => inside,
            _ => return,
        };
        let site = self.probe(Probe::Part, Span::new(object.span().end, end), insertion);
        let whole = Span::new(object.span().start, self.around.chain.map_or(end, |chain| chain.end.max(end)));
        let way = PartKind::Skippable { what: "optional access in", site };
        self.parts.push(self.part(hash(&self.source.compact(whole)), whole, way));
    }
}
