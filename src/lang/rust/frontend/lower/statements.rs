//! Lowers the statements of a block.

use std::ops::Range;

use ra_ap_syntax::ast::{self, AstNode};
use ra_ap_syntax::{SyntaxKind, SyntaxNode};

use super::{Lowerer, Returns, spot, spot_at};
use crate::analysis::outline::{Part, PartKind, Shape};
use crate::lang::rust::frontend::module::{Form, Spot};
use crate::lang::rust::frontend::{checks, source};
use crate::model::Probe;
use crate::model::text::quote;

const FAILING_MACROS: [&str; 4] = ["panic", "unreachable", "unimplemented", "todo"];

/// What becomes of the value of a block or an expression.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Position {
    Unused,
    Operand,
    /// The function returns it.
    Result,
}

impl Returns {
    pub(super) fn position(self) -> Position {
        if self == Self::Nothing { Position::Unused } else { Position::Result }
    }
}

pub(super) fn macro_name(expression: &ast::Expr) -> Option<String> {
    let ast::Expr::MacroExpr(call) = expression else { return None };
    Some(call.macro_call()?.path()?.segment()?.to_string())
}

fn is_plain(block: &ast::BlockExpr) -> bool {
    source::tokens_of(block.syntax()).next().is_some_and(|first| first.text() == "{")
}

impl Lowerer {
    /// Where a block's first statement would stand.
    pub(super) fn start_of(&self, block: &ast::BlockExpr) -> Spot {
        let list = block.stmt_list().expect("a block that parses has braces");
        let attribute = list.syntax().children().filter(|child| child.kind() == SyntaxKind::ATTR).last();
        spot_at(attribute.map_or(self.extent(list.syntax()).start + 1, |last| self.extent(&last).end), "")
    }

    pub(super) fn block(&mut self, parent: usize, block: &ast::BlockExpr, position: Position) {
        let Some(list) = block.stmt_list() else { return };
        for statement in list.statements() {
            match &statement {
                ast::Stmt::Item(item) => self.item(parent, item.syntax()),
                ast::Stmt::LetStmt(binding) => self.binding(parent, binding),
                ast::Stmt::ExprStmt(own) => {
                    if let Some(expression) = own.expr() {
                        self.statement(parent, own.syntax(), &expression, Position::Unused, None);
                    }
                }
            }
        }
        if let Some(tail) = list.tail_expr() {
            self.statement(parent, tail.syntax(), &tail, position, None);
        }
    }

    /// Where the body of an arm or a closure begins. It need not be a block.
    pub(super) fn start_of_body(&self, body: &ast::Expr) -> Spot {
        match body {
            ast::Expr::BlockExpr(block) if is_plain(block) => self.start_of(block),
            _ => spot(self.extent(body.syntax()), Form::Block),
        }
    }

    /// Lowers such a body alike with and without braces, which a formatter adds and drops.
    pub(super) fn body(&mut self, parent: usize, body: &ast::Expr, position: Position) {
        match body {
            ast::Expr::BlockExpr(block) if is_plain(block) => {
                self.block(parent, block, position);
                let braces = self.extent(block.syntax());
                self.ignore(&(braces.start..braces.start + 1));
                self.ignore(&(braces.end - 1..braces.end));
            }
            _ => self.statement(parent, body.syntax(), body, position, Some(self.start_of_body(body))),
        }
    }

    /// The spot before a statement. In a macro's definition, that may be before a repetition with which it begins.
    pub(super) fn before(&self, extent: &Range<usize>, cfgs: &str) -> Option<Spot> {
        let source = &self.module.source;
        let mut range = extent.clone();
        while !self.is_balanced(&range) {
            let first = source.tokens_in(&range).start.checked_sub(2)?;
            if (source.token(first), source.token(first + 1)) != ("$", "(") {
                return None;
            }
            range = source.tokens[first].range.start
                ..range.end.max(source.tokens[source.closing(first + 1)].range.end);
        }
        Some(spot_at(range.start, cfgs))
    }

    /// Opens a statement's node, with its probe before it unless another spot is `given`.
    fn open_statement(
        &mut self,
        parent: usize,
        syntax: &SyntaxNode,
        tag: &'static str,
        given: Option<Spot>,
    ) -> usize {
        let shown = self.code(syntax);
        let number = self.open(parent, Shape::Statement, tag, &shown);
        let mut cfgs = self.attributes(number, syntax).cfgs;
        if let Some(expression) = ast::ExprStmt::cast(syntax.clone()).and_then(|statement| statement.expr()) {
            cfgs += &self.attributes(number, expression.syntax()).cfgs;
        }
        for call in syntax.descendants().take(3).filter(|inner| inner.kind() == SyntaxKind::MACRO_CALL) {
            cfgs += &self.attributes(number, &call).cfgs;
        }
        let spot = given.or_else(|| self.before(&self.extent(syntax), &cfgs));
        self.node(number).site = Some(self.probed(&shown, Probe::Statement, spot));
        number
    }

    fn statement(
        &mut self,
        parent: usize,
        syntax: &SyntaxNode,
        expression: &ast::Expr,
        position: Position,
        given: Option<Spot>,
    ) {
        let has_attributes = self.extent(syntax).start != self.code(syntax).start;
        if let (ast::Expr::IfExpr(choice), false) = (expression, has_attributes) {
            let before = given.or_else(|| self.before(&self.extent(syntax), ""));
            self.choice(parent, choice, position, before);
            return self.ignore(&self.extent(syntax));
        }
        let only_fails = macro_name(expression).is_some_and(|name| FAILING_MACROS.contains(&&*name));
        let tag = match expression {
            _ if only_fails => "raise",
            ast::Expr::MatchExpr(_) => "match",
            ast::Expr::ForExpr(_) | ast::Expr::WhileExpr(_) | ast::Expr::LoopExpr(_) => "loop",
            ast::Expr::ReturnExpr(_) => "return",
            _ if position == Position::Result => "return",
            _ => "expression",
        };
        self.scoped(|this| {
            let number = this.open_statement(parent, syntax, tag, given);
            this.node(number).only_fails = only_fails;
            this.detail(number).check = checks::of(expression, position == Position::Unused);
            let (extent, code) = (this.extent(syntax), this.code(expression.syntax()));
            let leaves = matches!(
                expression,
                ast::Expr::ReturnExpr(_) | ast::Expr::BreakExpr(_) | ast::Expr::ContinueExpr(_)
            );
            if leaves || only_fails || position == Position::Unused {
                this.ignore(&(code.end..extent.end));
                this.node(number).text = this.text(&code);
            }
            this.add_faults_of_statement(number, expression, position);
            this.value(number, expression, position);
            this.close(number, extent);
        });
    }

    fn binding(&mut self, parent: usize, binding: &ast::LetStmt) {
        self.scoped(|this| {
            let number = this.open_statement(parent, binding.syntax(), "let", None);
            let extent = this.extent(binding.syntax());
            this.note_alternatives(number, binding.pat());
            if let Some(value) = binding.initializer() {
                if let Some(otherwise) = binding.let_else().and_then(|otherwise| otherwise.block_expr()) {
                    let condition = this.code(binding.syntax()).start..this.code(value.syntax()).end;
                    this.otherwise(number, &condition, &otherwise, extent.end);
                } else {
                    this.add_altered_value(number, &value);
                }
                this.expression(number, &value);
            }
            this.close(number, extent);
        });
    }

    /// The `else` of a `let` that ends at `end`.
    fn otherwise(&mut self, binding: usize, condition: &Range<usize>, block: &ast::BlockExpr, end: usize) {
        let cfgs = String::from_iter(
            self.detail(binding).attributes.iter().filter(|text| text.starts_with("#[cfg(")).cloned(),
        );
        let if_true = self.probed(condition, Probe::IfTrue, [spot_at(end, &cfgs)]);
        let if_false = self.probed(condition, Probe::IfFalse, [self.start_of(block)]);
        let extent = self.extent(block.syntax());
        let clause = self.open(binding, Shape::Clause, "else", &(extent.start..extent.start + 1));
        self.node(clause).guard = Some(format!("{} does not match", quote(&self.text(condition))));
        self.node(clause).entry = Some(if_false.clone());
        self.add_part(binding, condition, PartKind::Condition { if_true, if_false });
        self.block(clause, block, Position::Unused);
        self.close(clause, extent);
    }

    pub(super) fn add_part(&mut self, number: usize, range: &Range<usize>, way: PartKind) {
        let part = Part { hash: self.hash(range), text: self.text(range), way, in_function: true };
        self.node(number).parts.push(part);
    }
}
