//! Finds what can decide inside an expression: operands of `and` and `or`, arms and filters.

use ruff_python_ast::{self as ast, Comprehension, Expr, UnaryOp};

use super::collect_words;
use crate::analysis::outline::{Check, Form, Logic, Node, Operand, Operator};
use crate::lang::python::frontend::parts::{Standing, standings};
use crate::lang::python::frontend::source::Source;
use crate::model::{Probe, Way};

/// Adds the logic and the checks of a statement's expressions to its node.
pub struct Finder<'a> {
    pub source: &'a Source,
    pub node: &'a mut Node,
}

fn is_chain(expression: &Expr) -> bool {
    match expression {
        Expr::UnaryOp(unary) => unary.op == UnaryOp::Not && is_chain(&unary.operand),
        other => other.is_bool_op_expr(),
    }
}

fn loops_of(expression: &Expr) -> &[Comprehension] {
    match expression {
        Expr::ListComp(list) => &list.generators,
        Expr::SetComp(set) => &set.generators,
        Expr::DictComp(dict) => &dict.generators,
        Expr::Generator(generator) => &generator.generators,
        _ => &[],
    }
}

impl Finder<'_> {
    pub fn visit(&mut self, expression: &Expr, standing: Standing, in_function: bool) {
        let in_function = in_function || standing.is_deferred;
        if is_chain(expression) {
            let whole = self.operand(expression, in_function);
            self.node.logic.push(Logic { whole, is_condition: standing.is_condition, in_function });
            return;
        }
        if let Expr::If(conditional) = expression {
            self.arms(conditional, in_function);
        }
        for each_loop in loops_of(expression) {
            self.filters(each_loop, in_function);
        }
        standings(expression, &mut |child, standing| self.visit(child, standing, in_function));
    }

    fn operand(&mut self, expression: &Expr, in_function: bool) -> Operand {
        let form = match expression {
            Expr::BoolOp(chain) => {
                let operator = if chain.op.is_and() { Operator::And } else { Operator::Or };
                Form::Chain(
                    operator,
                    chain.values.iter().map(|inner| self.operand(inner, in_function)).collect(),
                )
            }
            Expr::UnaryOp(negation) if is_chain(expression) => {
                Form::Not(Box::new(self.operand(&negation.operand, in_function)))
            }
            _ => {
                self.visit(expression, Standing::VALUE, in_function);
                let is_display = matches!(expression, Expr::List(_) | Expr::Dict(_) | Expr::Tuple(_));
                if is_display || expression.is_literal_expr() { Form::Constant } else { Form::Other }
            }
        };
        let mut words = Vec::new();
        collect_words(expression, &mut words);
        Operand {
            text: self.source.slice(expression).to_owned(),
            span: self.source.span(expression),
            words,
            form,
        }
    }

    fn arms(&mut self, conditional: &ast::ExprIf, in_function: bool) {
        let ast::ExprIf { test, body, orelse, .. } = conditional;
        let text = |expression: &Expr| self.source.slice(expression);
        for (arm, other) in [(&**body, &**orelse), (&**orelse, &**body)] {
            let site = self.source.site(Probe::Part, arm);
            self.node.checks.push(Check::of_arm(text(arm), text(other), text(test), site, in_function));
        }
    }

    fn filters(&mut self, each_loop: &Comprehension, in_function: bool) {
        for filter in &each_loop.ifs {
            let code = self.source.slice(filter);
            self.node.checks.push(Check {
                what: "filter",
                code: code.to_owned(),
                test: code.to_owned(),
                lost: format!("if {code}"),
                kept: format!("in {}", self.source.slice(&each_loop.iter)),
                way: Way::False,
                site: self.source.site(Probe::IfFalse, filter),
                in_function,
            });
        }
    }
}
