//! Lowers the statements that have no block.

use ruff_python_ast::comparable::ComparableStmt;
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;

use super::{Lowerer, Origin, Scope, narrowing};
use crate::analysis::outline::Shape;
use crate::lang::python::frontend::parts::Standing;
use crate::lang::python::frontend::source::children;
use crate::lang::python::frontend::typing;
use crate::model::hash;

/// Whether the statement is `pass` or `...`, which mean the same.
fn is_filler(statement: &Stmt) -> bool {
    statement.is_pass_stmt()
        || statement.as_expr_stmt().is_some_and(|statement| statement.value.is_ellipsis_literal_expr())
}

fn tag_of(statement: &Stmt) -> &'static str {
    match statement {
        Stmt::Assign(_) | Stmt::AugAssign(_) | Stmt::TypeAlias(_) => "assign",
        Stmt::Import(_) | Stmt::ImportFrom(_) => "import",
        Stmt::Return(_) => "return",
        Stmt::Raise(_) => "raise",
        Stmt::Assert(_) => "assert",
        Stmt::Expr(_) => "expression",
        _ => "other",
    }
}

fn evaluated_by(statement: &Stmt) -> Vec<&Expr> {
    if let Stmt::Assert(assertion) = statement {
        // No passing test can evaluate an assertion's message.
        return vec![&assertion.test];
    }
    let mut expressions = Vec::new();
    children(statement.into(), &mut |expression| expressions.push(expression));
    expressions
}

impl<'a> Lowerer<'a> {
    pub(super) fn simple_statement(&mut self, statement: &'a Stmt, scope: Scope<'a>) {
        let origin = Origin::of_statement(statement);
        if is_filler(statement) {
            let node = self.node(Shape::Filler, "pass", statement.range(), &origin, scope);
            self.add(node, origin, scope);
            return;
        }
        let origin = origin.evaluating(Standing::VALUE, evaluated_by(statement));
        let mut node = self.node(Shape::Statement, tag_of(statement), statement.range(), &origin, scope);
        node.narrowing = narrowing::of_statement(statement);
        node.only_fails = narrowing::only_fails(statement);
        // An assignment is hashed by its expressions alone, so that `a = 1` equals `a: int = 1`.
        if !statement.is_assign_stmt() {
            node.own = hash(&ComparableStmt::from(statement));
        }
        // An import has no expressions to take words from.
        if matches!(statement, Stmt::Import(_) | Stmt::ImportFrom(_)) {
            let pieces = node.text.split(|sign: char| !sign.is_alphanumeric() && sign != '_');
            node.words.extend(pieces.filter(|piece| !piece.is_empty()).map(|name| hash(&name)));
        }
        self.add(node, origin, scope);
    }

    /// Lowers `name: type = value`. The type counts only in a class that may read it, such as a dataclass.
    pub(super) fn annotated_assignment(
        &mut self,
        statement: &'a Stmt,
        assignment: &'a ast::StmtAnnAssign,
        scope: Scope<'a>,
    ) {
        let annotation_matters = scope.class.is_some_and(typing::field_annotations_matter);
        if assignment.value.is_none() && !annotation_matters {
            return;
        }
        let mut expressions = vec![&*assignment.target];
        expressions.extend(assignment.value.as_deref());
        if annotation_matters {
            expressions.push(&assignment.annotation);
        }
        let origin = Origin::of_statement(statement).evaluating(Standing::VALUE, expressions);
        let mut node = self.node(Shape::Statement, "assign", statement.range(), &origin, scope);
        if assignment.value.is_none() {
            // Without this, `a: int` would have the hash of `a = int`.
            node.own = hash(&(node.own, "bare annotation"));
        }
        let inside = self.add(node, origin, scope);
        if !annotation_matters {
            self.heed_annotation(inside.parent, &assignment.annotation, scope);
        }
    }
}
