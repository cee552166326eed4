//! Lowers the statements that steer control: branches, loops, `switch` and `try`.

use oxc_ast::ast::{self, Expression, Statement};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};

use super::{Header, Lowerer, Scope, narrowing, start_of};
use crate::analysis::outline::{Narrowing, Part, PartKind, Shape, Targets};
use crate::lang::js::frontend::probes::{Ending, Insertion, Spot};
use crate::lang::js::frontend::scan::Scanner;
use crate::model::text::quote;
use crate::model::{Probe, Site};

/// A `catch` whose text holds one of these is taken to fail the test, and not to hide a failure.
const SIGNS_OF_FAILING: [&str; 5] = ["throw", "expect", "assert", "done(", "reject("];

/// Whether control cannot run off the end of these statements.
fn leaves(statements: &[Statement]) -> bool {
    match statements.last() {
        Some(Statement::BlockStatement(block)) => leaves(&block.body),
        last => last.is_some_and(Statement::is_jump_statement),
    }
}

/// What a loop has once its head is scanned. The old `with` statement is lowered as one too.
struct Loop<'a> {
    tag: &'static str,
    /// The range of the statement without its body.
    head: Span,
    test: Option<&'a Expression<'a>>,
    body: &'a Statement<'a>,
}

impl<'a> Loop<'a> {
    /// Scans all of a loop's head but its test.
    fn scan(statement: &'a Statement<'a>, scanner: &mut Scanner<'_, 'a>) -> Option<Self> {
        let with_head_first = |tag, test, body: &'a Statement<'a>| Self {
            tag,
            head: Span::new(statement.span().start, body.span().start),
            test,
            body,
        };
        Some(match statement {
            Statement::WhileStatement(looping) => {
                with_head_first("while", Some(&looping.test), &looping.body)
            }
            Statement::DoWhileStatement(looping) => {
                let head = Span::new(looping.body.span().end, looping.span.end);
                Self { tag: "do", head, test: Some(&looping.test), body: &looping.body }
            }
            Statement::ForStatement(looping) => {
                if let Some(start) = &looping.init {
                    scanner.visit_for_statement_init(start);
                }
                scanner.token("then");
                if let Some(step) = &looping.update {
                    scanner.may_skip("step", step);
                    scanner.visit_expression(step);
                }
                scanner.token("while");
                with_head_first("for", looping.test.as_ref(), &looping.body)
            }
            Statement::ForInStatement(looping) => {
                scanner.visit_for_statement_left(&looping.left);
                scanner.token("in");
                scanner.visit_expression(&looping.right);
                with_head_first("for", None, &looping.body)
            }
            Statement::ForOfStatement(looping) => {
                scanner.visit_for_statement_left(&looping.left);
                scanner.token(("of", looping.r#await));
                scanner.visit_expression(&looping.right);
                with_head_first("for", None, &looping.body)
            }
            Statement::WithStatement(with) => {
                scanner.visit_expression(&with.object);
                with_head_first("with", None, &with.body)
            }
            _ => return None,
        })
    }
}

impl<'s, 'a> Lowerer<'s, 'a> {
    /// Makes a probe at the start of a block. Its span is the opening brace, which no statement has.
    pub(super) fn entry(&mut self, statements: &[Statement], block: Span) -> Site {
        let spot = Spot::At(start_of_block(statements, block));
        self.site(Probe::Statement, Span::sized(block.start, 1), spot.probe())
    }

    /// Lowers the body of the node that `inside` is in, and gives that node its entry.
    fn body(&mut self, body: &'a Statement<'a>, guard: String, inside: &Scope) -> Site {
        let inside = &Scope { is_conditional: true, ..inside.clone() };
        let spot = Spot::Bare(body.span());
        let entry = match body {
            Statement::BlockStatement(block) => self.entry(&block.body, block.span),
            _ => self.site(Probe::Statement, body.span(), spot.probe()),
        };
        let node = self.node(inside);
        node.entry = Some(entry.clone());
        node.guard = Some(guard);
        self.statement(body, spot, spot, inside);
        entry
    }

    fn quoted(&self, test: &Expression) -> String {
        quote(self.source.slice(test.span()))
    }

    /// Lowers a statement that steers control. `spot` is where another statement can be put before it.
    pub(super) fn control(&mut self, statement: &'a Statement<'a>, spot: Spot, site: &Site, scope: &Scope) {
        match statement {
            Statement::IfStatement(branching) => self.if_statement(branching, spot, site, scope),
            Statement::SwitchStatement(switch) => self.switch(switch, spot, site, scope),
            Statement::TryStatement(attempt) => self.try_statement(attempt, site, scope),
            Statement::LabeledStatement(labelled) => {
                let mut scanner = self.scanner(scope);
                scanner.word(&labelled.label.name);
                let inside = self.add(
                    Header::new(Shape::Statement, "label", labelled.label.span, site),
                    scanner,
                    scope,
                );
                // Nothing may come between a label and its loop.
                self.statement(&labelled.body, spot, spot, &inside);
            }
            _ => self.loop_statement(statement, site, scope),
        }
    }

    fn loop_statement(&mut self, statement: &'a Statement<'a>, site: &Site, scope: &Scope) {
        let mut scanner = self.scanner(scope);
        let Some(Loop { tag, head, test, body }) = Loop::scan(statement, &mut scanner) else { return };
        let mut header = Header::new(Shape::Statement, tag, head, site);
        let mut guard = "the loop goes round".to_owned();
        if let Some(test) = test {
            scanner.condition(test);
            header.facts = self.mutants(|mutator| mutator.condition(test));
            guard = format!("{} is true", self.quoted(test));
        }
        let inside = self.add(header, scanner, scope);
        let entry = self.body(body, guard, &inside);
        let left = match statement {
            Statement::ForInStatement(looping) => Some(&looping.left),
            Statement::ForOfStatement(looping) => Some(&looping.left),
            _ => None,
        };
        if let Some(left) = left {
            let mut targets = self.scanner(scope);
            targets.visit_for_statement_left(left);
            self.node(&inside).targets = Some(Targets { hash: targets.hash(), bound: entry.clone() });
        }
        self.module.loops.push(entry);
    }

    /// Lowers an `if` and each `else if` after it as the clauses of one statement.
    fn if_statement(&mut self, mut branch: &'a ast::IfStatement<'a>, spot: Spot, site: &Site, scope: &Scope) {
        let group = self.group(Shape::Container, "if", branch.span, scope);
        self.branch(branch, spot, site, &group);
        while let Some(Statement::IfStatement(next)) = &branch.alternate {
            branch = next;
            let site = self.site(Probe::Statement, branch.span, Spot::Bare(branch.span).probe());
            self.branch(branch, Spot::Bare(branch.span), &site, &group);
        }
        if let Some(otherwise) = &branch.alternate {
            let inside = self.group(Shape::Clause, "else", otherwise.span(), &group);
            self.node(&inside).narrowing = Some(Narrowing::Fallback);
            self.body(otherwise, format!("{} is false", self.quoted(&branch.test)), &inside);
        }
    }

    fn branch(&mut self, branch: &'a ast::IfStatement<'a>, spot: Spot, site: &Site, scope: &Scope) {
        let mut scanner = self.scanner(scope);
        scanner.condition(&branch.test);
        let facts = self.mutants(|mutator| mutator.condition(&branch.test));
        let range = Span::new(branch.span.start, branch.consequent.span().start);
        let inside =
            self.add(Header { facts, ..Header::new(Shape::Clause, "if", range, site) }, scanner, scope);
        self.watch(inside.parent, branch.span, spot, Ending::Tested(branch.test.span()), scope);
        self.body(&branch.consequent, format!("{} is true", self.quoted(&branch.test)), &inside);
    }

    /// Makes a clause its own first part: a changed clause must be entered, not just stand in a statement that ran.
    fn must_enter(&mut self, entry: Site, guard: String, inside: &Scope) {
        let in_function = inside.in_function;
        let node = self.node(inside);
        let way = PartKind::Skippable { what: "clause", site: entry.clone() };
        node.parts.insert(0, Part { hash: node.own, text: node.text.clone(), way, in_function });
        node.entry = Some(entry);
        node.guard = Some(guard);
    }

    fn switch(&mut self, switch: &'a ast::SwitchStatement<'a>, spot: Spot, site: &Site, scope: &Scope) {
        let mut scanner = self.scanner(scope);
        scanner.visit_expression(&switch.discriminant);
        let range = Span::new(switch.span.start, switch.discriminant.span().end);
        let group = self.add(Header::new(Shape::Statement, "switch", range, site), scanner, scope);
        self.node(&group).narrowing = narrowing::of_subject(self.source, &switch.discriminant);
        for (number, case) in switch.cases.iter().enumerate() {
            let mut scanner = self.scanner(scope);
            if let Some(label) = &case.test {
                scanner.visit_expression(label);
            }
            let range = Span::new(case.span.start, case.consequent.first().map_or(case.span.end, start_of));
            let entry = self.site(Probe::Statement, range, self.case_probe(switch, number, spot));
            let inside = self.add(Header::new(Shape::Clause, "case", range, site), scanner, &group);
            self.must_enter(entry, format!("{} is taken", quote(self.source.slice(range))), &inside);
            self.node(&inside).narrowing = Some(narrowing::of_case(self.source, case));
            self.block(&case.consequent, &Scope { is_conditional: true, ..inside });
        }
    }

    /// Makes the probe that is hit when the case with this number is taken.
    fn case_probe(
        &self,
        switch: &ast::SwitchStatement,
        number: usize,
        before_switch: Spot,
    ) -> Vec<Insertion> {
        let case = &switch.cases[number];
        let first_statement = switch.cases[number..].iter().find_map(|case| case.consequent.first());
        let body = Spot::At(first_statement.map_or(switch.span.end - 1, start_of));
        let is_fallen_into =
            switch.cases[..number].last().is_some_and(|previous| !leaves(&previous.consequent));
        let shares_statements = case.consequent.is_empty() || is_fallen_into;
        // TypeScript narrows `typeof` only by labels that are plain literals.
        let needs_plain_labels = self.source.is_typescript()
            && matches!(&switch.discriminant, Expression::UnaryExpression(unary) if unary.operator.is_typeof());
        match &case.test {
            // Other labels lead to the same statements, so a flag says whether this one matched.
            Some(label) if shares_statements && !needs_plain_labels => {
                let mut insertions =
                    [before_switch.insert(";FLAG=0;"), body.insert(";FLAG&&(HIT);")].concat();
                insertions.push(Insertion::around(label.span(), "(FLAG=1,", ")"));
                if let Some(next_label) =
                    switch.cases[number + 1..].iter().find_map(|case| case.test.as_ref())
                {
                    insertions.push(Insertion::around(next_label.span(), "(FLAG=0,", ")"));
                }
                insertions
            }
            _ => body.probe(),
        }
    }

    fn try_statement(&mut self, attempt: &'a ast::TryStatement<'a>, site: &Site, scope: &Scope) {
        let group = self.group(Shape::Container, "try", attempt.span, scope);
        let hides_failures = attempt.handler.as_ref().is_some_and(|handler| {
            let text = self.source.slice(handler.body.span);
            !SIGNS_OF_FAILING.iter().any(|sign| text.contains(sign))
        });
        let is_swallowed = scope.is_swallowed || hides_failures;
        let region = if scope.in_function { self.region_of_block(&attempt.block.body) } else { None };
        self.plain_clause("try", &attempt.block, &Scope { is_swallowed, region, ..group.clone() });
        if let Some(handler) = &attempt.handler {
            let mut scanner = self.scanner(scope);
            if let Some(error) = &handler.param {
                scanner.visit_binding_pattern(&error.pattern);
            }
            let range = Span::new(handler.span.start, handler.body.span.start);
            let inside = self.add(Header::new(Shape::Clause, "catch", range, site), scanner, &group);
            let entry = self.entry(&handler.body.body, handler.body.span);
            self.must_enter(entry, "an error is thrown".to_owned(), &inside);
            self.block(&handler.body.body, &Scope { is_conditional: true, ..inside });
        }
        if let Some(block) = &attempt.finalizer {
            self.plain_clause("finally", block, &group);
        }
    }

    /// Lowers a clause that decides nothing itself, such as `finally`.
    fn plain_clause(&mut self, tag: &'static str, block: &'a ast::BlockStatement<'a>, scope: &Scope) {
        let inside = self.group(Shape::Clause, tag, block.span, scope);
        self.node(&inside).entry = Some(self.entry(&block.body, block.span));
        self.block(&block.body, &inside);
    }
}

/// The offset at which a statement can be put first in a block, after its directives.
pub(super) fn start_of_block(statements: &[Statement], block: Span) -> u32 {
    statements.first().map_or(block.end - 1, start_of)
}
