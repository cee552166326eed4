//! A macro need not evaluate its arguments, so that a statement can run and a changed argument in it not.

use ra_ap_syntax::ast::{self, AstNode, BinaryOp, LiteralKind};

use super::macro_calls::REPORTING;
use super::{Lowerer, logic, spot};
use crate::analysis::outline::PartKind;
use crate::lang::rust::frontend::module::{Caution, Form};
use crate::lang::rust::frontend::source::tokens_of;
use crate::model::Probe;

/// A message with one of these may panic, or return, as it is made.
const RISKY: [&str; 7] = ["[", "unwrap", "expect", "/", "%", "-", "?"];

/// Whether an argument is surely a value, and not a name, a pattern or a format that the macro takes apart.
fn is_a_value(argument: &ast::Expr, place: usize) -> bool {
    match argument {
        ast::Expr::MethodCallExpr(_) | ast::Expr::IndexExpr(_) => true,
        ast::Expr::BinExpr(binary) => {
            !logic::is_chain(argument) && binary.op_token().is_some_and(|sign| sign.text() != "|")
        }
        ast::Expr::CallExpr(_) => argument.to_string().starts_with(char::is_lowercase),
        ast::Expr::Literal(literal) => place > 0 && !matches!(literal.kind(), LiteralKind::String(_)),
        _ => false,
    }
}

impl Lowerer {
    /// Requires the argument at this place to be evaluated. Of a message, only one that can go wrong must be.
    pub(super) fn watch_argument(&mut self, number: usize, name: &str, place: usize, argument: &ast::Expr) {
        if self.scope.function.is_none() || self.scope.is_in_a_macro_definition {
            return;
        }
        if let ast::Expr::BinExpr(named) = argument
            && matches!(named.op_kind(), Some(BinaryOp::Assignment { .. }))
        {
            return named.rhs().iter().for_each(|value| self.watch_argument(number, name, place, value));
        }
        let range = self.code(argument.syntax());
        let is_a_message = REPORTING.contains(&name);
        let is_watched = match name {
            "ensure" if place == 0 => {
                self.both_ways(number, &range);
                false
            }
            "dbg" => false,
            _ if name.contains("assert") && place < if name.ends_with("assert") { 1 } else { 2 } => false,
            _ if is_a_message => tokens_of(argument.syntax()).any(|token| RISKY.contains(&token.text())),
            _ => is_a_value(argument, place),
        };
        if is_watched {
            let form =
                Form::Seen { by_reference: is_a_message || matches!(argument, ast::Expr::IndexExpr(_)) };
            self.scoped(|this| {
                this.scope.caution = Caution::OnlyIfNeeded;
                let site = this.probed(&range, Probe::Part, [spot(range.clone(), form)]);
                this.add_part(number, &range, PartKind::Skippable { what: "argument", site });
            });
        }
    }
}
