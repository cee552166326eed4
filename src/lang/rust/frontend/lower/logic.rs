//! Lowers chains of `&&` and `||`, so that each operand can be seen to run and to decide.

use ra_ap_syntax::ast::{self, AstNode, BinaryOp, LogicOp, UnaryOp};

use super::{Lowerer, spot};
use crate::analysis::outline::{self, Logic, Operand, Operator, PartKind};
use crate::lang::rust::frontend::module::{Form, Spot};
use crate::model::Probe;

fn operator_of(expression: &ast::Expr) -> Option<Operator> {
    let ast::Expr::BinExpr(binary) = expression else { return None };
    match binary.op_kind()? {
        BinaryOp::LogicOp(LogicOp::And) => Some(Operator::And),
        BinaryOp::LogicOp(LogicOp::Or) => Some(Operator::Or),
        _ => None,
    }
}

fn unwrapped(expression: &ast::Expr) -> ast::Expr {
    match expression {
        ast::Expr::ParenExpr(outer) => outer.expr().map_or(expression.clone(), |inner| unwrapped(&inner)),
        other => other.clone(),
    }
}

fn negated(expression: &ast::Expr) -> Option<ast::Expr> {
    let ast::Expr::PrefixExpr(prefixed) = expression else { return None };
    prefixed.expr().filter(|_| prefixed.op_kind() == Some(UnaryOp::Not))
}

/// The operands that one operator joins, from left to right.
fn joined(expression: &ast::Expr, operator: Operator) -> Vec<ast::Expr> {
    let mut operands = Vec::new();
    let mut rest = expression.clone();
    while let (ast::Expr::BinExpr(binary), true) = (&rest, operator_of(&rest) == Some(operator))
        && let (Some(left), Some(right)) = binary.sub_exprs()
    {
        operands.push(right);
        rest = left;
    }
    operands.push(rest);
    operands.reverse();
    operands
}

pub fn is_chain(expression: &ast::Expr) -> bool {
    let expression = unwrapped(expression);
    operator_of(&expression).is_some() || negated(&expression).is_some_and(|inner| is_chain(&inner))
}

/// Whether a condition has a `let`. No call can be put around such a condition.
pub fn has_a_pattern(condition: &ast::Expr) -> bool {
    joined(condition, Operator::And).iter().any(|operand| matches!(operand, ast::Expr::LetExpr(_)))
}

impl Lowerer {
    /// `otherwise` is where control goes if a `let` in the chain does not match.
    pub(super) fn logic(&mut self, number: usize, chain: &ast::Expr, otherwise: Option<&Spot>) {
        let whole = self.operand(number, chain, otherwise);
        self.node(number).logic.push(Logic { whole, is_condition: true, in_function: true });
    }

    fn operand(&mut self, number: usize, expression: &ast::Expr, otherwise: Option<&Spot>) -> Operand {
        let expression = &unwrapped(expression);
        let range = self.code(expression.syntax());
        let form = match (operator_of(expression), negated(expression)) {
            (Some(operator), _) => {
                self.add_other_operator(number, expression);
                let mut operands = Vec::new();
                for (place, inner) in joined(expression, operator).iter().enumerate() {
                    let range = self.code(inner.syntax());
                    if place > 0 {
                        let site = self.probed(&range, Probe::Part, [spot(range.clone(), Form::Operand)]);
                        let what = if operator == Operator::And { "`&&` operand" } else { "`||` operand" };
                        self.add_part(number, &range, PartKind::Skippable { what, site });
                    }
                    operands.push(self.operand(number, inner, otherwise));
                }
                outline::Form::Chain(operator, operands)
            }
            (None, Some(inner)) if is_chain(&inner) => {
                outline::Form::Not(Box::new(self.operand(number, &inner, None)))
            }
            _ => {
                if matches!(expression, ast::Expr::LetExpr(_)) {
                    self.probed(&range, Probe::IfFalse, otherwise.cloned());
                } else {
                    self.probed(&range, Probe::IfTrue, [spot(range.clone(), Form::When(true))]);
                    self.probed(&range, Probe::IfFalse, [spot(range.clone(), Form::When(false))]);
                }
                self.expression(number, expression);
                outline::Form::Other
            }
        };
        let source = &self.module.source;
        Operand {
            text: self.text(&range),
            span: source.span(&range),
            words: self.words(source.tokens_in(&range)),
            form,
        }
    }
}
