//! Finds what can decide inside an expression: the operands of `&&`, `||` and `??`, and the arms of `?:`.

use oxc_ast::ast::{self, Expression, LogicalOperator};
use oxc_span::{GetSpan, Span};

use super::Scanner;
use crate::analysis::outline::{Check, Form, Logic, Operand, Operator};
use crate::lang::js::frontend::probes::Insertion;
use crate::model::Probe;

fn is_chain(expression: &Expression) -> bool {
    match expression {
        Expression::UnaryExpression(unary) => unary.operator.is_not() && is_chain(&unary.argument),
        other => matches!(other, Expression::LogicalExpression(_)),
    }
}

/// Lists the operands of `a || b || c`, which the parser nests to the left.
fn operands<'b, 'a>(mut logical: &'b ast::LogicalExpression<'a>) -> Vec<&'b Expression<'a>> {
    let mut operands = vec![&logical.right];
    while let Expression::LogicalExpression(left) = &logical.left
        && left.operator == logical.operator
    {
        logical = left;
        operands.push(&logical.right);
    }
    operands.push(&logical.left);
    operands.reverse();
    operands
}

fn is_constant(expression: &Expression) -> bool {
    let value = expression.get_inner_expression();
    value.is_literal()
        || value.is_function()
        || value.is_undefined()
        || matches!(value, Expression::ArrayExpression(_) | Expression::ObjectExpression(_))
}

impl<'a> Scanner<'_, 'a> {
    /// Notes which ranges are operands, before the walk reaches them. Returns whether a whole chain starts here.
    pub(super) fn begin_logic(&mut self, expression: &Expression<'a>) -> bool {
        let is_whole = is_chain(expression) && !self.ahead.operands.contains_key(&expression.span());
        let mut note = |inner: &Expression| self.ahead.operands.insert(inner.span(), 0..0);
        match expression {
            Expression::LogicalExpression(logical) => {
                note(&logical.left);
                note(&logical.right);
            }
            Expression::UnaryExpression(negation) if is_chain(expression) => {
                note(&negation.argument);
            }
            _ => {}
        }
        is_whole
    }

    /// Adds a whole chain once it has been walked, and so the words of each operand are known.
    pub(super) fn end_logic(&mut self, chain: &Expression<'a>, is_condition: bool) {
        let whole = self.operand(chain);
        self.logic.push(Logic { whole, is_condition, in_function: self.in_function });
    }

    fn operand(&mut self, expression: &Expression<'a>) -> Operand {
        let range = expression.span();
        let form = match expression {
            Expression::LogicalExpression(logical) => {
                let operator = match logical.operator {
                    LogicalOperator::And => Operator::And,
                    LogicalOperator::Or => Operator::Or,
                    LogicalOperator::Coalesce => Operator::Coalesce,
                };
                Form::Chain(
                    operator,
                    operands(logical).into_iter().map(|inner| self.operand(inner)).collect(),
                )
            }
            Expression::UnaryExpression(negation) if is_chain(expression) => {
                Form::Not(Box::new(self.operand(&negation.argument)))
            }
            _ => {
                self.tap(range);
                if is_constant(expression) { Form::Constant } else { Form::Other }
            }
        };
        let words =
            self.ahead.operands.get(&range).map_or(Vec::new(), |words| self.words[words.clone()].to_vec());
        Operand {
            text: self.source.slice(range).to_owned(),
            span: self.source.lines.span(range),
            words,
            form,
        }
    }

    /// Lets any probe that looks at a value stand at the range. They all share one insertion.
    pub(super) fn tap(&mut self, range: Span) {
        self.probe(Probe::Truthy, range, Insertion::tap(range));
    }

    pub(super) fn note_arms(&mut self, conditional: &ast::ConditionalExpression<'a>) {
        let ast::ConditionalExpression { test, consequent, alternate, .. } = conditional;
        let text = |expression: &Expression| self.source.slice(expression.span());
        for (arm, other) in [(consequent, alternate), (alternate, consequent)] {
            let site = self.source.site(Probe::Part, arm.span());
            self.checks.push(Check::of_arm(text(arm), text(other), text(test), site, self.in_function));
        }
    }
}
