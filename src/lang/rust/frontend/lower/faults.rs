//! Notes the ways to make a statement wrong. Each keeps its types as far as the text can tell, as all share one build.

use std::ops::Range;

use ra_ap_syntax::ast::{self, AstNode, BinaryOp, HasArgList, LiteralKind, UnaryOp};

use super::statements::Position;
use super::{Lowerer, logic};
use crate::lang::rust::frontend::module::{Fault, FaultKind};

#[rustfmt::skip]
const OTHER_OPERATORS: [(&str, &str); 22] = [
    ("<", "<="), ("<=", "<"), (">", ">="), (">=", ">"), ("==", "!="), ("!=", "=="), ("&&", "||"), ("||", "&&"),
    ("+", "-"), ("-", "+"), ("*", "/"), ("/", "*"), ("%", "/"), ("<<", ">>"), (">>", "<<"), ("&", "|"), ("|", "&"),
    ("^", "|"), ("+=", "-="), ("-=", "+="), ("*=", "/="), ("|=", "&="),
];
/// The arguments of these are for a reader, or only save time.
const UNASSERTED_CALLS: [&str; 7] =
    ["expect", "expect_err", "context", "with_context", "with_capacity", "reserve", "drop"];

fn callee(expression: &ast::Expr) -> Option<String> {
    match expression {
        ast::Expr::MethodCallExpr(call) => Some(call.name_ref()?.to_string()),
        ast::Expr::CallExpr(call) => Some(call.expr()?.to_string().rsplit("::").next()?.to_owned()),
        _ => None,
    }
}

/// Whether the strings in an expression are those of an error.
pub fn holds_a_message(expression: &ast::Expr) -> bool {
    callee(expression).is_some_and(|name| name == "Err")
}

fn is_unasserted_argument(expression: &ast::Expr) -> bool {
    let lists = expression
        .syntax()
        .ancestors()
        .take_while(|outer| !ast::StmtList::can_cast(outer.kind()))
        .filter_map(ast::ArgList::cast);
    let mut calls = lists.filter_map(|list| callee(&ast::Expr::cast(list.syntax().parent()?)?));
    calls.any(|name| UNASSERTED_CALLS.contains(&&*name))
}

/// The compiler makes a constant of `&[1, 2]`, and code may rely on its living for ever.
fn may_be_promoted(expression: &ast::Expr) -> bool {
    use ra_ap_syntax::SyntaxKind::*;
    let mut around = expression.syntax().ancestors().skip(1);
    let borrow =
        around.find(|outer| !matches!(outer.kind(), ARRAY_EXPR | TUPLE_EXPR | PAREN_EXPR | PREFIX_EXPR));
    borrow.filter(|outer| outer.kind() == REF_EXPR).is_some_and(|borrow| {
        let is_an_argument = borrow.parent().is_some_and(|outer| outer.kind() == ARG_LIST);
        !is_an_argument && borrow.descendants().all(|inner| inner.kind() != PATH_EXPR)
    })
}

fn other_literal(literal: &ast::Literal) -> Option<String> {
    match literal.kind() {
        LiteralKind::Bool(value) => Some((!value).to_string()),
        LiteralKind::IntNumber(number) => {
            Some(format!("{}{}", number.value().ok()?.checked_add(1)?, number.suffix().unwrap_or("")))
        }
        LiteralKind::FloatNumber(number) => Some(format!("({number} + 1.0)")),
        LiteralKind::String(text) => {
            Some(if text.to_string() == "\"\"" { "\"x\"" } else { "\"\"" }.to_owned())
        }
        _ => None,
    }
}

impl Lowerer {
    fn add_fault(&mut self, number: usize, range: Range<usize>, kind: FaultKind) {
        if !self.scope.is_unasserted && !self.scope.is_in_a_macro_definition {
            self.detail(number).faults.push(Fault { range, kind, takes_a_build: false });
        }
    }

    pub(super) fn add_negation(&mut self, number: usize, condition: &ast::Expr) {
        if !logic::has_a_pattern(condition) {
            self.add_fault(number, self.code(condition.syntax()), FaultKind::Negate);
        }
    }

    pub(super) fn add_other_operator(&mut self, number: usize, expression: &ast::Expr) {
        let ast::Expr::BinExpr(binary) = expression else { return };
        let Some(sign) = binary.op_token().filter(|_| !logic::has_a_pattern(expression)) else { return };
        let range = self.code(expression.syntax());
        let is_negated = |fault: &Fault| fault.range == range && matches!(fault.kind, FaultKind::Negate);
        let would_repeat =
            matches!(sign.text(), "==" | "!=") && self.detail(number).faults.iter().any(is_negated);
        if let Some((_, other)) = OTHER_OPERATORS.iter().find(|(own, _)| *own == sign.text() && !would_repeat)
        {
            self.add_fault(
                number,
                range,
                FaultKind::Replace(self.in_file(sign.text_range().into()), (*other).to_owned()),
            );
        }
    }

    pub(super) fn add_faults_of_expression(&mut self, number: usize, expression: &ast::Expr) {
        let can_be_wrong =
            matches!(expression, ast::Expr::BinExpr(_) | ast::Expr::PrefixExpr(_) | ast::Expr::Literal(_));
        if !can_be_wrong || logic::is_chain(expression) || is_unasserted_argument(expression) {
            return;
        }
        let (range, known) = (self.code(expression.syntax()), self.detail(number).faults.len());
        match expression {
            ast::Expr::PrefixExpr(prefixed) if prefixed.op_kind() != Some(UnaryOp::Deref) => {
                if self.detail(number).faults.iter().all(|fault| fault.range != range) {
                    self.add_fault(
                        number,
                        range.clone(),
                        FaultKind::Replace(range.start..range.start + 1, String::new()),
                    );
                }
            }
            ast::Expr::Literal(literal) => {
                if let Some(other) = other_literal(literal) {
                    self.add_fault(number, range.clone(), FaultKind::Replace(range, other));
                }
            }
            _ => self.add_other_operator(number, expression),
        }
        for fault in &mut self.detail(number).faults[known..] {
            fault.takes_a_build = may_be_promoted(expression);
        }
    }

    pub(super) fn add_faults_of_statement(
        &mut self,
        number: usize,
        expression: &ast::Expr,
        position: Position,
    ) {
        let acts = match expression {
            ast::Expr::BinExpr(binary) => matches!(binary.op_kind(), Some(BinaryOp::Assignment { .. })),
            ast::Expr::CallExpr(_) | ast::Expr::MethodCallExpr(_) => {
                callee(expression).is_none_or(|name| !matches!(&*name, "reserve" | "drop"))
            }
            ast::Expr::TryExpr(_) | ast::Expr::AwaitExpr(_) | ast::Expr::ContinueExpr(_) => true,
            _ => false,
        };
        match expression {
            ast::Expr::ReturnExpr(exit) => {
                exit.expr().iter().for_each(|value| self.add_altered_value(number, value))
            }
            _ if position != Position::Unused => self.add_altered_value(number, expression),
            _ if acts => self.add_fault(number, self.code(expression.syntax()), FaultKind::Delete),
            _ => {}
        }
    }

    /// The last resort, for a value that no other fault makes wrong.
    pub(super) fn add_altered_value(&mut self, number: usize, value: &ast::Expr) {
        use ast::Expr::*;
        match value {
            _ if self.scope.function.as_ref().is_none_or(|function| function.is_const) => {}
            CallExpr(call) if callee(value).is_some_and(|name| name == "Ok" || name == "Some") => {
                call.arg_list()
                    .iter()
                    .flat_map(ast::ArgList::args)
                    .for_each(|inner| self.add_altered_value(number, &inner));
            }
            TupleExpr(tuple) => tuple.fields().for_each(|inner| self.add_altered_value(number, &inner)),
            CallExpr(_) | MethodCallExpr(_) | PathExpr(_) | FieldExpr(_) | IndexExpr(_) | BinExpr(_)
            | CastExpr(_) | TryExpr(_) | AwaitExpr(_) | MacroExpr(_)
                if !self.node(number).only_fails && !holds_a_message(value) =>
            {
                self.add_fault(number, self.code(value.syntax()), FaultKind::AlterValue);
            }
            _ => {}
        }
    }
}
