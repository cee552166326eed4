//! Walks an expression for what can be skipped in it: blocks, closures, operands and the early return of `?`.

use ra_ap_syntax::ast::{self, AstNode};
use ra_ap_syntax::{SyntaxKind, SyntaxNode};

use super::statements::Position;
use super::{FunctionScope, Lowerer, Returns, logic, spot};
use crate::analysis::outline::{Part, PartKind, Shape};
use crate::lang::rust::frontend::module::Form;
use crate::model::{Probe, hash};

/// A closure that is given to one of these returns an `Option`.
const TAKE_OPTIONS: [&str; 4] = ["filter_map", "find_map", "map_while", "from_fn"];

impl Lowerer {
    /// Lowers an operand of the node with this number.
    pub(super) fn expression(&mut self, number: usize, expression: &ast::Expr) {
        self.value(number, expression, Position::Operand);
    }

    pub(super) fn value(&mut self, number: usize, expression: &ast::Expr, position: Position) {
        use ast::Expr::*;
        self.add_faults_of_expression(number, expression);
        if let LetExpr(binding) = expression {
            self.note_alternatives(number, binding.pat());
        }
        match expression {
            ClosureExpr(closure) => self.closure(number, closure),
            MacroExpr(call) => {
                call.macro_call().iter().for_each(|call| self.macro_in_expression(number, call))
            }
            // The compiler evaluates it, so nothing in it is seen to run.
            _ if self.scope.function.is_none() => self.operands(number, expression.syntax()),
            BlockExpr(block) if block.const_token().is_some() => {}
            BlockExpr(block) => self.block(number, block, position),
            IfExpr(choice) => self.choice(number, choice, position, None),
            MatchExpr(choice) => self.arms(number, choice, position),
            ForExpr(_) | WhileExpr(_) | LoopExpr(_) => self.repetition(number, expression),
            TryExpr(attempt) => self.attempt(number, attempt),
            _ if logic::is_chain(expression) => self.logic(number, expression, None),
            _ => self.scoped(|this| {
                this.scope.is_unasserted |= super::faults::holds_a_message(expression);
                this.operands(number, expression.syntax());
            }),
        }
    }

    /// Walks the expressions directly inside a node. Types and patterns hold none that run.
    fn operands(&mut self, number: usize, syntax: &SyntaxNode) {
        let is_repeated =
            ast::ArrayExpr::cast(syntax.clone()).is_some_and(|array| array.semicolon_token().is_some());
        for child in syntax.children().take(if is_repeated { 1 } else { usize::MAX }) {
            match child.kind() {
                kind if ast::Type::can_cast(kind) || ast::Pat::can_cast(kind) => {}
                SyntaxKind::ATTR | SyntaxKind::PATH | SyntaxKind::GENERIC_ARG_LIST => {}
                SyntaxKind::MACRO_CALL => {}
                kind if ast::Item::can_cast(kind) => self.item(number, &child),
                _ => match ast::Expr::cast(child.clone()) {
                    Some(operand) => self.expression(number, &operand),
                    None => self.operands(number, &child),
                },
            }
        }
    }

    fn closure(&mut self, parent: usize, closure: &ast::ClosureExpr) {
        let Some(body) = closure.body() else { return };
        let header = self.code(closure.syntax()).start..self.extent(body.syntax()).start;
        let number = self.open(parent, Shape::Function, "closure", &header);
        let entry = self.start_of_body(&body);
        self.node(number).site = self.node(parent).site.clone();
        self.node(number).entry = Some(self.probed(&header, Probe::Part, [entry.clone()]));
        let call = closure.syntax().ancestors().nth(2).and_then(ast::MethodCallExpr::cast);
        let method = call.and_then(|call| call.name_ref()).map(|name| name.to_string());
        let gives_an_option =
            method.is_some_and(|name| TAKE_OPTIONS.contains(&&*name)) || body.to_string().contains("Some(");
        self.scoped(|this| {
            let outer = this.scope.function.as_ref().map(|function| function.returns);
            let returns = match outer {
                _ if gives_an_option => Returns::Option,
                Some(inherited @ (Returns::Option | Returns::FormatResult)) => inherited,
                _ => Returns::Other,
            };
            this.scope.function = Some(FunctionScope { entry, returns, is_const: false });
            this.body(number, &body, Position::Operand);
        });
        self.close(number, self.extent(closure.syntax()));
    }

    /// A `?` is a condition: it must return early, and it must go on. `Err(…)?` can only do the first.
    fn attempt(&mut self, number: usize, attempt: &ast::TryExpr) {
        let Some(operand) = attempt.expr() else { return };
        let question = match self.scope.function.as_ref().map(|function| function.returns) {
            Some(Returns::FormatResult) => return self.expression(number, &operand),
            _ if super::faults::holds_a_message(&operand) || operand.to_string() == "None" => {
                return self.expression(number, &operand);
            }
            Some(Returns::Option) => "is_none",
            _ => "is_err",
        };
        let (whole, range) = (self.code(attempt.syntax()), self.code(operand.syntax()));
        let if_true = self.probed(&whole, Probe::Missing, [spot(range.clone(), Form::Returns(true))]);
        let if_false = self.probed(&whole, Probe::Present, [spot(range.clone(), Form::Returns(false))]);
        self.expression(number, &operand);
        let part = Part {
            hash: hash(&(self.hash(&range), "?")),
            text: format!("{}.{question}()", self.text(&range)),
            way: PartKind::Condition { if_true, if_false },
            in_function: true,
        };
        self.node(number).parts.push(part);
    }
}
