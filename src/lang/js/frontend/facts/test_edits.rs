//! The values and guards in a file of tests, and the mutants of a file of source.

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::{Argument, CallExpression, Expression, IfStatement, ObjectPropertyKind, TryStatement};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};

use crate::analysis::rules::test_edits::{Facts, TestText};
use crate::lang::js::frontend::index::Index;
use crate::lang::js::frontend::lower::{Mutants, lower};
use crate::lang::js::frontend::source::Source;
use crate::lang::js::frontend::{assertions, places};
use crate::model::{Guard, Mutant, Side, Site};

impl Facts for Index<'_> {
    fn test_text(&self, side: Side, path: &str) -> Option<TestText> {
        // The index refuses what is too large or too deep to walk.
        self.module(side, path)?;
        let text = self.project.text(side, path)?;
        let allocator = Allocator::default();
        let source = Source::parse(&allocator, path, &text).ok()?;
        let mut reader =
            Reader { source: &source, functions: Vec::new(), unread: Vec::new(), text: TestText::default() };
        reader.visit_program(source.program);
        Some(reader.text)
    }

    fn mutable_statements(&self, path: &str) -> Vec<(Site, Vec<Mutant>)> {
        let text = self.module(Side::Candidate, path).and(self.project.text(Side::Candidate, path));
        let Some(Ok(module)) = text.map(|text| lower(path, &text, Mutants::Made)) else { return Vec::new() };
        let nodes = module.outline.nodes.iter().zip(module.facts).enumerate();
        let in_functions = nodes.filter(|(number, _)| module.outline.is_in_function(*number));
        in_functions.filter_map(|(_, (node, facts))| Some((node.site.clone()?, facts.mutants))).collect()
    }
}

struct Reader<'s, 'a> {
    source: &'s Source<'a>,
    /// The functions around the node that is being read, outermost first.
    functions: Vec<Span>,
    /// The literals that are no values of a test, such as titles.
    unread: Vec<Span>,
    text: TestText,
}

impl<'a> Reader<'_, 'a> {
    fn value(&mut self, range: Span, value: String) {
        if !self.unread.contains(&range) {
            self.text.values.push((self.source.lines.span(range).line, value));
        }
    }

    fn guard(&mut self, condition: Span, scope: Span) {
        let lines = &self.source.lines;
        let text = self.source.slice(condition).to_owned();
        self.text.guards.push(Guard { text, line: lines.span(condition).line, scope: lines.span(scope) });
    }

    fn rest_of_function(&self, start: u32) -> Span {
        Span::new(start, self.functions.last().unwrap_or(&self.source.program.span).end)
    }

    fn branches(&mut self, branching: &IfStatement<'a>) {
        let mut taken = Contents::default();
        taken.visit_statement(&branching.consequent);
        let mut other = Contents::default();
        branching.alternate.iter().for_each(|alternate| other.visit_statement(alternate));
        let condition = branching.test.span();
        if !(taken.asserts && other.asserts) {
            self.guard(condition, Span::new(condition.end, branching.span.end));
        }
        if taken.gives_up() || other.gives_up() {
            self.guard(condition, self.rest_of_function(branching.span.end));
        }
    }

    fn attempt(&mut self, attempt: &TryStatement<'a>) {
        let Some(handler) = &attempt.handler else { return };
        let mut contents = Contents::default();
        contents.visit_block_statement(&handler.body);
        if contents.gives_up() {
            self.guard(handler.span, self.rest_of_function(attempt.span.start));
        }
    }

    fn call(&mut self, call: &CallExpression<'a>) {
        let names = places::chain(&call.callee);
        let first_argument = call.arguments.first().map(GetSpan::span);
        if assertions::block(self.source, call).is_none() {
            // `context.skip(condition)` ends the test only if the condition holds.
            if let ([_, "skip"], Some(condition)) = (&names[..], call.arguments.first())
                && !matches!(condition, Argument::StringLiteral(_) | Argument::TemplateLiteral(_))
            {
                self.guard(call.span, self.rest_of_function(call.span.end));
            }
            return;
        }
        self.unread.extend(first_argument);
        if names.iter().any(|name| matches!(*name, "skipIf" | "runIf")) {
            self.guard(call.callee.span(), call.span);
        }
        let option = skip_option(call);
        if names.contains(&"skip") || option.is_some_and(is_always) {
            self.text.skipped.push(self.source.lines.span(call.span));
        } else if let Some(condition) = option.filter(|condition| !condition.is_literal()) {
            self.guard(condition.span(), call.span);
        }
    }
}

/// Gives the value of `skip` in `test(title, { skip }, …)`.
fn skip_option<'a, 'b>(call: &'b CallExpression<'a>) -> Option<&'b Expression<'a>> {
    let Argument::ObjectExpression(options) = call.arguments.get(1)? else { return None };
    options.properties.iter().find_map(|property| match property {
        ObjectPropertyKind::ObjectProperty(option) if option.key.is_specific_static_name("skip") => {
            Some(&option.value)
        }
        _ => None,
    })
}

fn is_always(condition: &Expression) -> bool {
    condition.is_string_literal() || matches!(condition, Expression::BooleanLiteral(flag) if flag.value)
}

impl<'a> Visit<'a> for Reader<'_, 'a> {
    fn enter_node(&mut self, node: AstKind<'a>) {
        match node {
            AstKind::Function(_) | AstKind::ArrowFunctionExpression(_) => self.functions.push(node.span()),
            AstKind::ImportDeclaration(import) => self.unread.push(import.source.span),
            AstKind::UnaryExpression(unary) if unary.argument.is_number_literal() => {
                self.value(unary.span, self.source.compact(unary.span));
                self.unread.push(unary.argument.span());
            }
            AstKind::NumericLiteral(number) => self.value(number.span, number.value.to_string()),
            AstKind::StringLiteral(text) => self.value(text.span, format!("{:?}", text.value.as_str())),
            AstKind::RegExpLiteral(pattern) => self.value(pattern.span, self.source.compact(pattern.span)),
            AstKind::IfStatement(branching) => self.branches(branching),
            AstKind::TryStatement(attempt) => self.attempt(attempt),
            AstKind::LogicalExpression(logical) => self.guard(logical.left.span(), logical.right.span()),
            AstKind::CallExpression(call) => self.call(call),
            _ => {}
        }
    }

    fn leave_node(&mut self, node: AstKind<'a>) {
        if matches!(node, AstKind::Function(_) | AstKind::ArrowFunctionExpression(_)) {
            self.functions.pop();
        }
    }
}

/// What a branch does.
#[derive(Default)]
struct Contents {
    asserts: bool,
    leaves: bool,
}

impl Contents {
    fn gives_up(&self) -> bool {
        self.leaves && !self.asserts
    }
}

impl<'a> Visit<'a> for Contents {
    fn enter_node(&mut self, node: AstKind<'a>) {
        match node {
            AstKind::ReturnStatement(_) | AstKind::ContinueStatement(_) | AstKind::BreakStatement(_) => {
                self.leaves = true;
            }
            AstKind::ThrowStatement(_) => self.asserts = true,
            AstKind::CallExpression(call) => {
                let names = places::chain(&call.callee);
                self.leaves |= matches!(names.last(), Some(&("skip" | "todo")));
                self.asserts |= names.iter().any(|name| assertions::is_asserting_name(name));
            }
            _ => {}
        }
    }
}
