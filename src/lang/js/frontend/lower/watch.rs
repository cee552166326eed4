//! Works out how to tell, for each statement in a function, whether it completes or crashes.

use oxc_ast::ast::{self, Expression, Statement};
use oxc_span::{GetSpan, Span};

use super::{Lowerer, Scope, start_of};
use crate::analysis::outline::PartKind;
use crate::lang::js::frontend::probes::{Ending, Region, Spot, Watch};

fn calls_super(statement: &Statement) -> bool {
    let Statement::ExpressionStatement(evaluated) = statement else { return false };
    matches!(&evaluated.expression, Expression::CallExpression(call) if call.callee.is_super())
}

/// `None` for a statement that evaluates nothing itself. The clauses of an `if` are watched one by one.
pub fn ending_of(statement: &Statement) -> Option<Ending> {
    let after_loop = |body: &Statement| Ending::Loop { body: body.span() };
    Some(match statement {
        Statement::ExpressionStatement(_) => Ending::After,
        Statement::VariableDeclaration(variables) if !variables.declare => Ending::After,
        Statement::ReturnStatement(_) => Ending::Leaves,
        Statement::ThrowStatement(thrown) => Ending::Thrown(thrown.argument.span()),
        Statement::WhileStatement(looping) if !looping.test.is_literal() => {
            Ending::Tested(looping.test.span())
        }
        Statement::ForOfStatement(looping) => after_loop(&looping.body),
        Statement::ForInStatement(looping) => after_loop(&looping.body),
        Statement::ForStatement(looping) if looping.test.is_some() => after_loop(&looping.body),
        _ => return None,
    })
}

impl Lowerer<'_, '_> {
    /// Gives the statements of a block that can be put inside a `try` with no change to what they mean.
    pub(super) fn region_of_block(&self, statements: &[Statement]) -> Option<Region> {
        // A function may share its name with a variable only at the top of its function.
        let is_redeclared = |statement: &Statement| match statement {
            Statement::FunctionDeclaration(function) => function
                .id
                .as_ref()
                .is_some_and(|name| !self.source.scoping.symbol_redeclarations(name.symbol_id()).is_empty()),
            _ => false,
        };
        // TypeScript wants `super()` at the top level of its constructor.
        let first = statements.iter().position(calls_super).map_or(0, |place| place + 1);
        let is_hoisted_above = first > 0
            && statements.iter().any(|statement| matches!(statement, Statement::FunctionDeclaration(_)));
        if is_hoisted_above || statements.iter().any(is_redeclared) {
            return None;
        }
        Some(Region::Statements(Span::new(start_of(statements.get(first)?), statements.last()?.span().end)))
    }

    /// Gives the value of an arrow function without braces, with any parentheses around it.
    pub(super) fn region_of_value(&self, arrow: Span, value: &ast::Expression) -> Option<Region> {
        let head = self.source.slice(Span::new(arrow.start, value.span().start));
        let (before, after) = head.rsplit_once("=>")?;
        // A comment may hold an arrow too.
        let is_plain = after.chars().all(|sign| sign.is_whitespace() || sign == '(');
        let is_in_comment = before.rsplit('\n').next().is_some_and(|line| line.contains("//"));
        (is_plain && !is_in_comment)
            .then(|| Region::Value(Span::new(value.span().start - after.len() as u32, arrow.end)))
    }

    /// Notes how to watch the statement at `range`, which was lowered to `node`. Its parts share its fate.
    pub(super) fn watch(&mut self, node: usize, range: Span, spot: Spot, ending: Ending, scope: &Scope) {
        let (Some(region), Some(node)) = (scope.region, self.module.outline.nodes.get(node)) else { return };
        if !region.range().contains_inclusive(range) {
            return;
        }
        let parts = node.parts.iter().filter_map(|part| match &part.way {
            PartKind::Skippable { site, .. } => Some(site.span),
            PartKind::Condition { .. } => None,
        });
        for span in parts.chain([self.source.lines.span(range)]) {
            self.module.watches.insert(span, Watch { region, range, spot, ending });
        }
    }
}
