//! Lowers `if`, `match` and the loops. Their probes stand in their blocks, so that patterns stay as they are.

use std::ops::Range;

use ra_ap_syntax::ast::{self, AstNode, HasLoopBody};

use super::statements::Position;
use super::{Lowerer, logic, spot};
use crate::analysis::outline::{Check, PartKind, Shape, Targets};
use crate::lang::rust::frontend::module::{Form, Spot};
use crate::model::text::quote;
use crate::model::{Probe, Site, Way, hash};

/// A pattern with more alternatives than this is a set of values, and is judged as a whole.
const MOST_ALTERNATIVES: usize = 32;

impl Lowerer {
    /// `before` is where control is about to get to the `if`. One inside an expression has no such spot.
    pub(super) fn choice(
        &mut self,
        parent: usize,
        first: &ast::IfExpr,
        position: Position,
        mut before: Option<Spot>,
    ) {
        let extent = self.code(first.syntax());
        let container = self.open(parent, Shape::Container, "if", &(extent.start..extent.start));
        let mut next = Some(first.clone());
        while let Some(choice) = next.take()
            && let (Some(condition), Some(block)) = (choice.condition(), choice.then_branch())
        {
            let otherwise = match choice.else_branch() {
                None => spot(self.extent(block.syntax()), Form::Else),
                Some(ast::ElseBranch::Block(block)) => self.start_of(&block),
                Some(ast::ElseBranch::IfExpr(inner)) => spot(self.extent(inner.syntax()), Form::Block),
            };
            let range = self.code(condition.syntax());
            let header = self.code(choice.syntax()).start..range.end;
            let clause = self.open(container, Shape::Clause, "if", &header);
            let taken = self.start_of(&block);
            let reached =
                before.map_or_else(|| vec![taken.clone(), otherwise.clone()], |before| vec![before]);
            self.node(clause).site = Some(self.probed(&header, Probe::Statement, reached));
            let if_true = self.probed(&range, Probe::IfTrue, [taken]);
            let if_false = self.probed(&range, Probe::IfFalse, [otherwise.clone()]);
            self.node(clause).entry = Some(if_true.clone());
            self.node(clause).guard = Some(format!("{} is true", quote(&self.text(&range))));
            self.add_part(clause, &range, PartKind::Condition { if_true, if_false: if_false.clone() });
            self.condition(clause, &condition, Some(&otherwise));
            self.block(clause, &block, position);
            self.close(clause, header.start..self.extent(block.syntax()).end);
            match choice.else_branch() {
                Some(ast::ElseBranch::IfExpr(inner)) => next = Some(inner),
                Some(ast::ElseBranch::Block(block)) => {
                    self.last_clause(container, &block, &range, if_false, position)
                }
                None => {}
            }
            before = Some(otherwise);
        }
        self.ignore(&extent);
        self.close(container, extent);
    }

    fn last_clause(
        &mut self,
        container: usize,
        block: &ast::BlockExpr,
        condition: &Range<usize>,
        entry: Site,
        position: Position,
    ) {
        let extent = self.extent(block.syntax());
        let clause = self.open(container, Shape::Clause, "else", &(extent.start..extent.start + 1));
        self.node(clause).entry = Some(entry);
        self.node(clause).guard = Some(format!("{} is false", quote(&self.text(condition))));
        self.block(clause, block, position);
        self.close(clause, extent);
    }

    /// `otherwise` is where control goes if a `let` in the condition does not match.
    fn condition(&mut self, number: usize, condition: &ast::Expr, otherwise: Option<&Spot>) {
        self.add_negation(number, condition);
        if logic::is_chain(condition) {
            self.logic(number, condition, otherwise);
        } else {
            self.expression(number, condition);
        }
    }

    /// Requires a condition to go both ways, by probes around it. Returns the site of its being false.
    pub(super) fn both_ways(&mut self, number: usize, range: &Range<usize>) -> Site {
        let if_true = self.probed(range, Probe::IfTrue, [spot(range.clone(), Form::When(true))]);
        let if_false = self.probed(range, Probe::IfFalse, [spot(range.clone(), Form::When(false))]);
        self.add_part(number, range, PartKind::Condition { if_true, if_false: if_false.clone() });
        if_false
    }

    /// The subject belongs to the statement, and each arm is a clause of it.
    pub(super) fn arms(&mut self, number: usize, choice: &ast::MatchExpr, position: Position) {
        let (Some(subject), Some(list)) = (choice.expr(), choice.match_arm_list()) else { return };
        let subject_text = quote(&self.text(&self.code(subject.syntax())));
        self.expression(number, &subject);
        // An arm that goes to another `match` of its statement is another arm.
        let nodes = &self.module.outline.nodes;
        let is_first = nodes[number].children.iter().all(|&child| nodes[child].tag != "arm");
        let place = if is_first { 0 } else { self.hash(&self.code(subject.syntax())) };
        for arm in list.arms() {
            self.scoped(|this| this.arm(number, &arm, &subject_text, place, position));
        }
    }

    fn arm(&mut self, parent: usize, arm: &ast::MatchArm, subject: &str, place: u64, position: Position) {
        let (Some(pattern), Some(body)) = (arm.pat(), arm.expr()) else { return };
        let guard = arm.guard().and_then(|guard| guard.condition());
        let pattern_range = self.code(pattern.syntax());
        let header = pattern_range.start
            ..guard.as_ref().map_or(pattern_range.end, |guard| self.code(guard.syntax()).end);
        let clause = self.open(parent, Shape::Clause, "arm", &header);
        self.node(clause).own = hash(&("arm", place));
        let cfgs = self.attributes(clause, arm.syntax()).cfgs;
        let taken = self.probed(&header, Probe::Statement, [self.start_of_body(&body)]);
        self.node(clause).guard = Some(format!("{subject} matches {}", quote(&self.text(&header))));
        (self.node(clause).site, self.node(clause).entry) = (Some(taken.clone()), Some(taken));
        guard.iter().for_each(|guard| self.guard(clause, guard));
        let start = self.extent(arm.syntax()).start;
        self.alternatives(clause, &pattern, |alone| spot(start..start, Form::Arm(format!("{cfgs}{alone}"))));
        self.body(clause, &body, position);
        self.close(clause, self.extent(arm.syntax()));
    }

    pub(super) fn guard(&mut self, number: usize, guard: &ast::Expr) {
        let range = self.code(guard.syntax());
        if !logic::has_a_pattern(guard) {
            let site = self.both_ways(number, &range);
            self.add_check(number, "guard", &range, Way::False, site);
        }
        self.condition(number, guard, None);
    }

    /// Records the alternatives in the pattern of a `let`.
    pub(super) fn note_alternatives(&mut self, number: usize, pattern: Option<ast::Pat>) {
        let lists =
            pattern.iter().flat_map(|pattern| pattern.syntax().descendants()).filter_map(ast::OrPat::cast);
        for alternative in lists.flat_map(|list| list.pats()) {
            let text = self.module.source.on_one_line(&self.code(alternative.syntax()));
            self.detail(number).alternatives.push(text);
        }
    }

    /// Each side of a `|` in a pattern must match. Its probe is an arm of its own, which `arm_for` places.
    pub(super) fn alternatives(
        &mut self,
        clause: usize,
        pattern: &ast::Pat,
        arm_for: impl Fn(String) -> Spot,
    ) {
        let whole = self.code(pattern.syntax());
        let lists = pattern.syntax().descendants().filter_map(ast::OrPat::cast);
        let short = lists.filter(|list| (2..=MOST_ALTERNATIVES).contains(&list.pats().count()));
        for list in short.filter(|_| self.is_balanced(&whole)).collect::<Vec<_>>() {
            let around = self.code(list.syntax());
            for alternative in list.pats() {
                let range = self.code(alternative.syntax());
                let pieces = [whole.start..around.start, range.clone(), around.end..whole.end];
                let alone = pieces.map(|piece| self.module.source.on_one_line(&piece)).join(" ");
                let site = self.probed(&range, Probe::Part, [arm_for(alone)]);
                self.add_part(
                    clause,
                    &range,
                    PartKind::Skippable { what: "alternative", site: site.clone() },
                );
                self.add_check(clause, "alternative", &range, Way::Reached, site);
            }
        }
    }

    fn add_check(&mut self, number: usize, what: &'static str, range: &Range<usize>, way: Way, site: Site) {
        let code = self.text(range);
        let (test, lost, kept) = (code.clone(), code.clone(), String::new());
        self.node(number).checks.push(Check { what, code, test, lost, kept, way, site, in_function: true });
    }

    pub(super) fn repetition(&mut self, number: usize, repetition: &ast::Expr) {
        let body = match repetition {
            ast::Expr::ForExpr(each) => {
                if let (Some(pattern), Some(body)) = (each.pat(), each.loop_body()) {
                    let range = self.code(pattern.syntax());
                    let bound = self.probed(&range, Probe::Part, [self.start_of(&body)]);
                    self.node(number).targets = Some(Targets { hash: self.hash(&range), bound });
                }
                each.iterable().iter().for_each(|items| self.expression(number, items));
                each.loop_body()
            }
            ast::Expr::WhileExpr(own) => {
                if let (Some(condition), Some(body)) = (own.condition(), own.loop_body()) {
                    self.loop_condition(number, &condition, &body);
                }
                own.loop_body()
            }
            ast::Expr::LoopExpr(own) => own.loop_body(),
            _ => None,
        };
        body.iter().for_each(|body| self.block(number, body, Position::Unused));
    }

    fn loop_condition(&mut self, number: usize, condition: &ast::Expr, body: &ast::BlockExpr) {
        let range = self.code(condition.syntax());
        if logic::has_a_pattern(condition) {
            let site = self.probed(&range, Probe::IfTrue, [self.start_of(body)]);
            self.add_part(number, &range, PartKind::Skippable { what: "body of the loop on", site });
        } else if !matches!(condition, ast::Expr::Literal(_)) {
            self.both_ways(number, &range);
        }
        self.condition(number, condition, None);
    }
}
