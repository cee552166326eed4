//! Follows a file's constants to the values that they were given.

use std::collections::HashMap;
use std::iter::successors;

use oxc_ast::AstKind;
use oxc_ast::ast::{BindingPattern, Expression};
use oxc_ast_visit::Visit;
use oxc_semantic::SymbolId;
use oxc_span::GetSpan;

use super::Check;
use crate::lang::js::frontend::source::Source;

/// Names may stand for each other in a circle.
const MOST_ALIASES: usize = 8;

pub struct Constants<'s, 'a> {
    source: &'s Source<'a>,
    values: HashMap<SymbolId, &'a Expression<'a>>,
}

impl<'a> Visit<'a> for Constants<'_, 'a> {
    fn enter_node(&mut self, node: AstKind<'a>) {
        if let AstKind::VariableDeclarator(declarator) = node
            && let BindingPattern::BindingIdentifier(name) = &declarator.id
            && let (Some(symbol), Some(value)) = (name.symbol_id.get(), &declarator.init)
            && !self.source.scoping.symbol_is_mutated(symbol)
        {
            self.values.insert(symbol, value);
        }
    }
}

impl<'s, 'a> Constants<'s, 'a> {
    pub fn of(source: &'s Source<'a>) -> Self {
        let mut constants = Self { source, values: HashMap::new() };
        constants.visit_program(source.program);
        constants
    }

    /// Gives the expression that a name was given, or else the expression itself.
    fn value<'b>(&self, expression: &'b Expression<'a>) -> &'b Expression<'a> {
        let given = |expression: &&'b Expression<'a>| {
            let Expression::Identifier(name) = expression else { return None };
            let symbol = self.source.scoping.get_reference(name.reference_id.get()?).symbol_id()?;
            Some(self.values.get(&symbol)?.get_inner_expression())
        };
        successors(Some(expression.get_inner_expression()), given)
            .take(MOST_ALIASES)
            .last()
            .unwrap_or(expression)
    }

    pub fn number(&self, expression: &Expression<'a>) -> Option<f64> {
        match self.value(expression) {
            Expression::NumericLiteral(number) => Some(number.value),
            Expression::UnaryExpression(unary) if unary.operator.as_str() == "-" => match &unary.argument {
                Expression::NumericLiteral(number) => Some(-number.value),
                _ => None,
            },
            _ => None,
        }
    }

    /// Counts the members of a literal array. One that starts empty under a name is there to be filled.
    pub fn member_count(&self, expression: &Expression<'a>) -> Option<usize> {
        let Expression::ArrayExpression(array) = self.value(expression) else { return None };
        let is_open = array.elements.is_empty() || array.elements.iter().any(|member| member.is_spread());
        (!is_open).then_some(array.elements.len())
    }

    /// Whether the file's own text decides a comparison, as in `const total = 3; expect(total).toBe(3)`.
    pub(super) fn settle(&self, check: &Check<'a, '_>) -> bool {
        let Some(expected) = check.expected.first() else { return false };
        let is_own_copy = self.value(check.subject).span() == self.value(expected).span();
        is_own_copy || (self.is_literal(check.subject) && self.is_literal(expected))
    }

    /// Whether the expression is a literal, or calls a function that returns one.
    fn is_literal(&self, expression: &Expression<'a>) -> bool {
        match self.value(expression) {
            Expression::CallExpression(call) => match self.value(&call.callee) {
                Expression::ArrowFunctionExpression(arrow) => {
                    arrow.body.as_expression().is_some_and(Expression::is_literal)
                }
                _ => false,
            },
            other => other.is_literal(),
        }
    }
}
