//! Lowers the statements that steer control: `if`, loops, `with`, `try` and `match`.

use ruff_python_ast::comparable::ComparablePattern;
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::{Lowerer, Origin, Scope, hash_of, narrowing};
use crate::analysis::outline::{Narrowing, Node, Part, PartKind, Shape, Targets};
use crate::lang::python::frontend::parts::Standing;
use crate::lang::python::frontend::source::{branches, last_name};
use crate::model::text::quote;
use crate::model::{Probe, hash};

/// Makes a clause its own first part: a changed clause must be entered, not just stand in a statement that ran.
fn must_enter(clause: &mut Node, hash: u64, way: PartKind, scope: Scope) {
    clause.parts.insert(0, Part { hash, text: clause.text.clone(), way, in_function: scope.in_function });
}

/// Lists the classes that an `except` clause names. One that names none catches the root of them all.
fn caught_by(error: Option<&Expr>) -> Vec<String> {
    match error {
        None => vec!["BaseException".to_owned()],
        Some(Expr::Tuple(classes)) => classes.iter().flat_map(|class| caught_by(Some(class))).collect(),
        Some(class @ (Expr::Name(_) | Expr::Attribute(_))) => vec![last_name(class).to_owned()],
        Some(_) => Vec::new(),
    }
}

impl<'a> Lowerer<'a> {
    fn quoted(&self, expression: &Expr) -> String {
        quote(self.source.slice(expression))
    }

    /// Lowers a clause that decides nothing itself, such as `else`. `guard` says what holds inside it.
    fn plain_clause(&mut self, tag: &'static str, body: &'a [Stmt], guard: Option<String>, scope: Scope<'a>) {
        let Some(first) = body.first() else { return };
        let inside = self.group(Shape::Clause, tag, first.range(), scope);
        let node = &mut self.outline.nodes[inside.parent];
        node.entry = self.source.entry(body);
        node.guard = guard;
        self.block(body, inside);
    }

    pub(super) fn if_statement(&mut self, branching: &'a ast::StmtIf, scope: Scope<'a>) {
        let branches: Vec<_> = branches(branching)
            .filter(|branch| !branch.test.is_some_and(|test| self.typing.is_type_checking(test)))
            .collect();
        let Some(first) = branches.first() else { return };
        if first.test.is_none() {
            // Only the `else` of `if TYPE_CHECKING` is left, and that always runs.
            return self.block(first.body, scope);
        }
        let inside = self.group(Shape::Container, "if", branching.range(), scope);
        let mut last_test = None;
        for branch in branches {
            let Some(test) = branch.test else {
                let guard = last_test.map(|test| format!("{} is false", self.quoted(test)));
                let clause = self.outline.nodes.len();
                self.plain_clause("else", branch.body, guard, inside);
                self.outline.nodes[clause].narrowing = Some(Narrowing::Fallback);
                continue;
            };
            let origin = Origin::of_clause().evaluating(Standing::CONDITION, [test]);
            let range = TextRange::new(branch.start, test.end());
            let mut node = self.node(Shape::Clause, "if", range, &origin, inside);
            node.entry = self.source.entry(branch.body);
            node.guard = Some(format!("{} is true", self.quoted(test)));
            let clause = self.add(node, origin, inside);
            self.block(branch.body, clause);
            last_test = Some(test);
        }
    }

    pub(super) fn while_loop(
        &mut self,
        statement: &'a Stmt,
        while_loop: &'a ast::StmtWhile,
        scope: Scope<'a>,
    ) {
        let origin = Origin::of_statement(statement).evaluating(Standing::CONDITION, [&*while_loop.test]);
        let range = TextRange::new(statement.start(), while_loop.test.end());
        let mut node = self.node(Shape::Statement, "while", range, &origin, scope);
        node.guard = Some(format!("{} is true", self.quoted(&while_loop.test)));
        let inside = self.add(node, origin, scope);
        self.loop_blocks(&while_loop.body, &while_loop.orelse, inside);
    }

    pub(super) fn for_loop(&mut self, statement: &'a Stmt, for_loop: &'a ast::StmtFor, scope: Scope<'a>) {
        let expressions = [&*for_loop.target, &*for_loop.iter];
        let origin = Origin::of_statement(statement).evaluating(Standing::VALUE, expressions);
        let tag = if for_loop.is_async { "async for" } else { "for" };
        let range = TextRange::new(statement.start(), for_loop.iter.end());
        let mut node = self.node(Shape::Statement, tag, range, &origin, scope);
        node.guard = Some(format!("{} is not empty", self.quoted(&for_loop.iter)));
        let hash = hash_of(&for_loop.target);
        node.targets = self.source.entry(&for_loop.body).map(|bound| Targets { hash, bound });
        let inside = self.add(node, origin, scope);
        self.loop_blocks(&for_loop.body, &for_loop.orelse, inside);
    }

    fn loop_blocks(&mut self, body: &'a [Stmt], otherwise: &'a [Stmt], inside: Scope<'a>) {
        self.block(body, inside);
        self.plain_clause("else", otherwise, Some("the loop ends without `break`".to_owned()), inside);
    }

    pub(super) fn with_statement(&mut self, statement: &'a Stmt, with: &'a ast::StmtWith, scope: Scope<'a>) {
        let mut expressions = Vec::new();
        for item in &with.items {
            expressions.push(&item.context_expr);
            expressions.extend(item.optional_vars.as_deref());
        }
        let origin = Origin::of_statement(statement).evaluating(Standing::VALUE, expressions);
        let range = TextRange::new(statement.start(), with.items.last().map_or(with.end(), Ranged::end));
        let mut node = self.node(Shape::Statement, "with", range, &origin, scope);
        // This tells `with a, b` from `with a as b`.
        let have_targets: Vec<bool> = with.items.iter().map(|item| item.optional_vars.is_some()).collect();
        node.own = hash(&(node.own, with.is_async, have_targets));
        let inside = self.add(node, origin, scope);
        self.block(&with.body, inside);
    }

    pub(super) fn try_statement(&mut self, statement: &'a Stmt, attempt: &'a ast::StmtTry, scope: Scope<'a>) {
        let inside = self.group(Shape::Container, "try", attempt.range(), scope);
        self.plain_clause("try", &attempt.body, None, inside);
        for ast::ExceptHandler::ExceptHandler(handler) in &attempt.handlers {
            let error = handler.type_.as_deref();
            let origin = Origin::of_clause().evaluating(Standing::VALUE, error);
            let end = error.map_or(handler.start() + TextSize::of("except"), Ranged::end);
            let range = TextRange::new(handler.start(), end);
            let mut node = self.node(Shape::Clause, "except", range, &origin, inside);
            let what_it_catches = hash(&(node.own, attempt.is_star));
            node.own = hash(&(what_it_catches, handler.name.as_deref()));
            node.site = Some(self.source.statement_site(statement));
            node.entry = self.source.entry(&handler.body);
            // `except*` takes a group apart, so the error that is under way is not what it catches.
            node.catches = (!attempt.is_star).then(|| caught_by(error));
            let raised = error.map_or("an error".to_owned(), |error| self.quoted(error));
            node.guard = Some(format!("{raised} is raised"));
            if let Some(site) = node.entry.clone() {
                must_enter(&mut node, what_it_catches, PartKind::Skippable { what: "clause", site }, scope);
            }
            let clause = self.add(node, origin, inside);
            self.block(&handler.body, clause);
        }
        self.plain_clause("else", &attempt.orelse, None, inside);
        self.plain_clause("finally", &attempt.finalbody, None, inside);
    }

    pub(super) fn match_statement(
        &mut self,
        statement: &'a Stmt,
        matching: &'a ast::StmtMatch,
        scope: Scope<'a>,
    ) {
        let origin = Origin::of_statement(statement).evaluating(Standing::VALUE, [&*matching.subject]);
        let range = TextRange::new(statement.start(), matching.subject.end());
        let mut node = self.node(Shape::Statement, "match", range, &origin, scope);
        node.narrowing = self.narrowing_of_subject(&matching.subject, scope);
        let inside = self.add(node, origin, scope);
        for case in &matching.cases {
            self.case(statement, case, inside);
        }
    }

    fn case(&mut self, statement: &'a Stmt, case: &'a ast::MatchCase, scope: Scope<'a>) {
        let guard = case.guard.as_deref();
        let origin = Origin::of_clause().evaluating(Standing::CONDITION, guard);
        let range = TextRange::new(case.start(), guard.map_or(case.pattern.end(), Ranged::end));
        let mut node = self.node(Shape::Clause, "case", range, &origin, scope);
        let pattern = hash(&ComparablePattern::from(&case.pattern));
        node.own = hash(&(node.own, pattern));
        node.words.push(pattern);
        node.narrowing = narrowing::of_case(case);
        node.site = Some(self.source.statement_site(statement));
        node.entry = self.source.entry(&case.body);
        node.guard = Some(format!("{} matches", quote(&node.text)));
        if let Some(entry) = node.entry.clone() {
            let way = if case.pattern.is_irrefutable() {
                PartKind::Skippable { what: "clause", site: entry }
            } else {
                let missed = self.source.site(Probe::CaseMissed, &case.pattern);
                PartKind::Condition { if_true: entry, if_false: missed }
            };
            must_enter(&mut node, pattern, way, scope);
        }
        let clause = self.add(node, origin, scope);
        self.block(&case.body, clause);
    }
}
