//! The values and guards in a file of tests, and the mutants of a file of source.

use std::collections::BTreeSet;

use ruff_python_ast::helpers::any_over_expr;
use ruff_python_ast::visitor::{Visitor, walk_expr, walk_stmt};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::Files;
use crate::analysis::rules::test_edits::{Facts, TestText};
use crate::lang::python::frontend::lower::lower;
use crate::lang::python::frontend::source::{Source, any_statement, branches, last_name};
use crate::lang::python::frontend::{assertions, mutate};
use crate::model::{Activation, Guard, Mutant, Side, Site};

/// The marks that let a test off, here or on another machine.
const EXCUSING_MARKS: [&str; 4] = ["skipif", "skipIf", "skipUnless", "xfail"];
/// What ends a test without failing it, when it is called or raised.
const SKIPS: [&str; 4] = ["skip", "skipTest", "SkipTest", "xfail"];

impl Facts for Files<'_> {
    fn test_text(&self, side: Side, path: &str) -> Option<TestText> {
        let source = self.index.source(side, path)?;
        let mut reader = Reader { source: &source, end: source.module.end(), text: TestText::default() };
        reader.visit_body(&source.module.body);
        Some(reader.text)
    }

    fn mutable_statements(&self, path: &str) -> Vec<(Site, Vec<Mutant>)> {
        let Some(source) = self.index.source(Side::Candidate, path) else { return Vec::new() };
        let no_names = BTreeSet::new();
        let (outline, origins) = lower(&source, &no_names);
        let with_mutants = |number: usize| {
            let site = outline.nodes[number].site.clone()?;
            Some((site, mutate::mutants(&source, &origins[number], Activation::BetweenTests)))
        };
        (0..outline.nodes.len())
            .filter(|&number| outline.is_in_function(number))
            .filter_map(with_mutants)
            .collect()
    }
}

struct Reader<'a> {
    source: &'a Source,
    /// Where the function, class or file that is being read ends.
    end: TextSize,
    text: TestText,
}

impl Reader<'_> {
    fn value(&mut self, literal: &Expr, value: String) {
        self.text.values.push((self.source.span(literal).line, value));
    }

    /// The scope runs from `start` to `end`.
    fn guard(&mut self, condition: impl Ranged + Copy, start: TextSize, end: TextSize) {
        self.text.guards.push(Guard {
            text: self.source.slice(condition).to_owned(),
            line: self.source.span(condition).line,
            scope: self.source.span(TextRange::new(start, end.max(start))),
        });
    }

    fn definition(&mut self, definition: &Stmt, decorators: &[ast::Decorator]) {
        for mark in decorators.iter().filter(|mark| EXCUSING_MARKS.contains(&last_name(&mark.expression))) {
            self.guard(mark, definition.start(), definition.end());
        }
        let outer_end = std::mem::replace(&mut self.end, definition.end());
        walk_stmt(self, definition);
        self.end = outer_end;
    }

    fn branching(&mut self, branching: &ast::StmtIf) {
        let asserts = |block| assertions::asserts(self.source, block);
        let always_asserts = branches(branching).any(|branch| branch.test.is_none())
            && branches(branching).all(|branch| asserts(branch.body));
        if !always_asserts {
            self.guard(&*branching.test, branching.test.end(), branching.end());
        }
        if branches(branching).any(|branch| self.gives_up(branch.body)) {
            self.guard(&*branching.test, branching.end(), self.end);
        }
    }

    /// Whether a block can leave the test, or a round of its loop, having asserted nothing.
    fn gives_up(&self, block: &[Stmt]) -> bool {
        let leaves =
            |statement: &Stmt| matches!(statement, Stmt::Return(_) | Stmt::Continue(_) | Stmt::Break(_));
        any_statement(block, |statement| leaves(statement) || skips(statement))
            && !assertions::asserts(self.source, block)
    }

    /// Notes a statement that may skip all that follows it.
    fn simple(&mut self, statement: &Stmt, value: &Expr) {
        let is_marks =
            statement.as_assign_stmt().is_some_and(|marks| last_name(&marks.targets[0]) == "pytestmark");
        if is_marks && any_over_expr(value, |mark| EXCUSING_MARKS.contains(&last_name(mark))) {
            self.guard(value, statement.end(), self.end);
        }
        if last_name(value) == "importorskip" {
            self.guard(value, statement.end(), self.end);
        }
    }
}

fn skips(statement: &Stmt) -> bool {
    match statement {
        Stmt::Expr(ast::StmtExpr { value, .. }) | Stmt::Raise(ast::StmtRaise { exc: Some(value), .. }) => {
            SKIPS.contains(&last_name(value))
        }
        _ => false,
    }
}

impl<'a> Visitor<'a> for Reader<'_> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(function) => return self.definition(statement, &function.decorator_list),
            Stmt::ClassDef(class) => return self.definition(statement, &class.decorator_list),
            // A docstring and an assertion's message are for a reader.
            Stmt::Expr(docstring) if docstring.value.is_string_literal_expr() => return,
            Stmt::Assert(assertion) => return self.visit_expr(&assertion.test),
            Stmt::Expr(ast::StmtExpr { value, .. }) | Stmt::Assign(ast::StmtAssign { value, .. }) => {
                self.simple(statement, value);
            }
            Stmt::If(branching) => self.branching(branching),
            Stmt::Try(attempt) => {
                for ast::ExceptHandler::ExceptHandler(handler) in &attempt.handlers {
                    if self.gives_up(&handler.body) {
                        self.guard(handler, attempt.start(), self.end);
                    }
                }
            }
            _ => {}
        }
        walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        let is_number = match expression {
            Expr::UnaryOp(signed) => signed.operand.is_number_literal_expr(),
            other => other.is_number_literal_expr(),
        };
        match expression {
            _ if is_number => self.value(expression, self.source.slice(expression).to_owned()),
            Expr::StringLiteral(text) => self.value(expression, format!("{:?}", text.value.to_str())),
            Expr::BytesLiteral(_) => self.value(expression, self.source.slice(expression).to_owned()),
            // The names of the parameters and of the rows are no values.
            Expr::Call(call) if last_name(expression) == "parametrize" && call.arguments.args.len() > 1 => {
                self.visit_expr(&call.arguments.args[1]);
            }
            _ => walk_expr(self, expression),
        }
    }
}
