//! Lowers the statements that steer control: branches, loops, `switch` and `try`.

use oxc_ast::ast::{self, Expression, Statement};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};

use super::{Header, Lowerer, Scope, start_of};
use crate::analysis::outline::{Part, PartKind, Shape};
use crate::lang::js::frontend::probes::{Insertion, Spot};
use crate::model::text::quote;
use crate::model::{Probe, Site};

/// Whether control cannot run off the end of these statements.
fn leaves(statements: &[Statement]) -> bool {
    match statements.last() {
        Some(Statement::BlockStatement(it)) => leaves(&it.body),
        last => last.is_some_and(Statement::is_jump_statement),
    }
}

impl<'s, 'a> Lowerer<'s, 'a> {
    /// A probe at the start of a block. Its span is the opening brace, which no statement has.
    pub(super) fn entry(&mut self, statements: &[Statement], block: Span) -> Site {
        let spot = Spot::At(statements.first().map_or(block.end - 1, start_of));
        self.site(Probe::Statement, Span::sized(block.start, 1), spot.probe())
    }

    /// Lowers the body of the node that `inside` is in, and gives that node its entry.
    fn body(&mut self, body: &'a Statement<'a>, guard: Option<String>, inside: &Scope) -> Site {
        let inside = &Scope { is_conditional: true, ..inside.clone() };
        let spot = Spot::Bare(body.span());
        let entry = match body {
            Statement::BlockStatement(it) => self.entry(&it.body, it.span),
            _ => self.site(Probe::Statement, body.span(), spot.probe()),
        };
        let node = self.node(inside);
        (node.entry, node.guard) = (Some(entry.clone()), guard);
        self.statement(body, spot, spot, inside);
        entry
    }

    fn holds(&self, test: &Expression, way: &str) -> Option<String> {
        Some(format!("{} is {way}", quote(self.source.slice(test.span()))))
    }

    pub(super) fn control(&mut self, statement: &'a Statement<'a>, spot: Spot, site: &Site, scope: &Scope) {
        let mut scanner = self.scanner(scope);
        let before = |body: &Statement| Span::new(statement.span().start, body.span().start);
        let (tag, range, test, body) = match statement {
            Statement::IfStatement(it) => return self.branches(it, site, scope),
            Statement::SwitchStatement(it) => return self.switch(it, spot, site, scope),
            Statement::TryStatement(it) => return self.attempt(it, site, scope),
            Statement::LabeledStatement(it) => {
                scanner.word(&it.label.name);
                let inside =
                    self.add(Header::new(Shape::Statement, "label", it.label.span, site), scanner, scope);
                // Nothing may come between a label and its loop.
                return self.statement(&it.body, spot, spot, &inside);
            }
            Statement::WhileStatement(it) => ("while", before(&it.body), Some(&it.test), &it.body),
            Statement::DoWhileStatement(it) => {
                ("do", Span::new(it.body.span().end, it.span.end), Some(&it.test), &it.body)
            }
            Statement::ForStatement(it) => {
                it.init.iter().for_each(|init| scanner.visit_for_statement_init(init));
                scanner.token("then");
                if let Some(update) = &it.update {
                    scanner.may_skip("step", update);
                    scanner.visit_expression(update);
                }
                scanner.token("while");
                ("for", before(&it.body), it.test.as_ref(), &it.body)
            }
            Statement::ForInStatement(it) => {
                scanner.visit_for_statement_left(&it.left);
                scanner.token("in");
                scanner.visit_expression(&it.right);
                ("for", before(&it.body), None, &it.body)
            }
            Statement::ForOfStatement(it) => {
                scanner.visit_for_statement_left(&it.left);
                scanner.token(("of", it.r#await));
                scanner.visit_expression(&it.right);
                ("for", before(&it.body), None, &it.body)
            }
            Statement::WithStatement(it) => {
                scanner.visit_expression(&it.object);
                ("with", before(&it.body), None, &it.body)
            }
            _ => return,
        };
        test.iter().for_each(|test| scanner.condition(test));
        let facts = self.mutants(|mutator| test.iter().for_each(|test| mutator.condition(test)));
        let inside =
            self.add(Header { facts, ..Header::new(Shape::Statement, tag, range, site) }, scanner, scope);
        let guard = test.and_then(|test| self.holds(test, "true")).or(Some("the loop goes round".to_owned()));
        let entry = self.body(body, guard, &inside);
        self.module.loops.push(entry);
    }

    fn branches(&mut self, mut it: &'a ast::IfStatement<'a>, site: &Site, scope: &Scope) {
        let (group, mut site) = (self.group(Shape::Container, "if", it.span, scope), site.clone());
        loop {
            let mut scanner = self.scanner(scope);
            scanner.condition(&it.test);
            let facts = self.mutants(|mutator| mutator.condition(&it.test));
            let range = Span::new(it.span.start, it.consequent.span().start);
            let inside =
                self.add(Header { facts, ..Header::new(Shape::Clause, "if", range, &site) }, scanner, &group);
            self.body(&it.consequent, self.holds(&it.test, "true"), &inside);
            match &it.alternate {
                Some(Statement::IfStatement(next)) => {
                    (it, site) =
                        (next, self.site(Probe::Statement, next.span, Spot::Bare(next.span).probe()));
                }
                Some(body) => {
                    let inside = self.group(Shape::Clause, "else", body.span(), &group);
                    self.body(body, self.holds(&it.test, "false"), &inside);
                    return;
                }
                None => return,
            }
        }
    }

    /// A changed clause must be entered, and not just stand in a statement that ran.
    fn must_enter(&mut self, entry: Site, guard: String, inside: &Scope) {
        let in_function = inside.in_function;
        let node = self.node(inside);
        let way = PartKind::Skippable { what: "clause", site: entry.clone() };
        node.parts.insert(0, Part { hash: node.own, text: node.text.clone(), way, in_function });
        (node.entry, node.guard) = (Some(entry), Some(guard));
    }

    fn switch(&mut self, it: &'a ast::SwitchStatement<'a>, spot: Spot, site: &Site, scope: &Scope) {
        let mut scanner = self.scanner(scope);
        scanner.visit_expression(&it.discriminant);
        let range = Span::new(it.span.start, it.discriminant.span().end);
        let switch = self.add(Header::new(Shape::Statement, "switch", range, site), scanner, scope);
        // TypeScript narrows `typeof` only by labels that are plain literals.
        let is_typeof =
            matches!(&it.discriminant, Expression::UnaryExpression(it) if it.operator.is_typeof());
        let can_flag = !(is_typeof && self.source.is_typescript());
        for (number, case) in it.cases.iter().enumerate() {
            let mut scanner = self.scanner(scope);
            case.test.iter().for_each(|test| scanner.visit_expression(test));
            let range = Span::new(case.span.start, case.consequent.first().map_or(case.span.end, start_of));
            let first = it.cases[number..].iter().find_map(|it| it.consequent.first());
            let body = Spot::At(first.map_or(it.span.end - 1, start_of));
            let is_shared =
                case.consequent.is_empty() || number > 0 && !leaves(&it.cases[number - 1].consequent);
            let insertions = match &case.test {
                // Other labels lead to the same statements, so a flag says whether this one matched.
                Some(test) if is_shared && can_flag => {
                    let next = it.cases[number + 1..].iter().find_map(|it| it.test.as_ref());
                    let mut insertions = [spot.insert(";FLAG=0;"), body.insert(";FLAG&&(HIT);")].concat();
                    insertions.push(Insertion::around(test.span(), "(FLAG=1,", ")"));
                    insertions.extend(next.map(|next| Insertion::around(next.span(), "(FLAG=0,", ")")));
                    insertions
                }
                _ => body.probe(),
            };
            let entry = self.site(Probe::Statement, range, insertions);
            let inside = self.add(Header::new(Shape::Clause, "case", range, site), scanner, &switch);
            self.must_enter(entry, format!("{} is taken", quote(self.source.slice(range))), &inside);
            self.block(&case.consequent, &Scope { is_conditional: true, ..inside });
        }
    }

    fn attempt(&mut self, it: &'a ast::TryStatement<'a>, site: &Site, scope: &Scope) {
        let group = self.group(Shape::Container, "try", it.span, scope);
        let hides = |handler: &ast::CatchClause| {
            let text = self.source.slice(handler.body.span);
            !["throw", "expect", "assert", "done(", "reject("].iter().any(|sign| text.contains(sign))
        };
        let is_swallowed = scope.is_swallowed || it.handler.as_deref().is_some_and(hides);
        let plain = |this: &mut Self, tag, block: &'a ast::BlockStatement<'a>, is_swallowed| {
            let inside = this.group(Shape::Clause, tag, block.span, &group);
            this.node(&inside).entry = Some(this.entry(&block.body, block.span));
            this.block(&block.body, &Scope { is_swallowed, ..inside });
        };
        plain(self, "try", &it.block, is_swallowed);
        if let Some(handler) = &it.handler {
            let mut scanner = self.scanner(scope);
            handler.param.iter().for_each(|it| scanner.visit_binding_pattern(&it.pattern));
            let range = Span::new(handler.span.start, handler.body.span.start);
            let inside = self.add(Header::new(Shape::Clause, "catch", range, site), scanner, &group);
            let entry = self.entry(&handler.body.body, handler.body.span);
            self.must_enter(entry, "an error is thrown".to_owned(), &inside);
            self.block(&handler.body.body, &Scope { is_conditional: true, ..inside });
        }
        if let Some(block) = &it.finalizer {
            plain(self, "finally", block, scope.is_swallowed);
        }
    }
}
