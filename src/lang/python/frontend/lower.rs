//! Lowers a Python file to an outline, leaving out comments, docstrings, layout and typing.
//!
//! Finding ids are made from the hashes that are computed here. What is hashed, and in which order, must
//! stay as it is.

mod control;
mod definitions;
mod logic;
mod narrowing;
mod simple;

use std::collections::BTreeSet;

use ruff_python_ast::comparable::ComparableExpr;
use ruff_python_ast::helpers::{any_over_expr, is_docstring_stmt};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::TextRange;

use super::parts::{self, Standing};
use super::source::Source;
use super::symbols::is_builtin;
use super::typing::Typing;
use crate::analysis::outline::{Node, Outline, Shape};
use crate::model::hash;

/// The syntax that a node of the outline was lowered from.
#[derive(Clone, Default)]
pub struct Origin<'a> {
    /// The node's statement. A clause has none, and nor has a node that only groups others.
    pub statement: Option<&'a Stmt>,
    /// The expressions that the node evaluates itself, without those in its blocks.
    pub expressions: Vec<OwnExpression<'a>>,
    /// The class in whose body the node stands.
    pub class: Option<&'a ast::StmtClassDef>,
    /// The node's hash without the annotations that could only fail as the file loads.
    pub behaviour: u64,
}

/// An expression that a statement or clause evaluates itself.
#[derive(Clone, Copy)]
pub struct OwnExpression<'a> {
    pub expression: &'a Expr,
    pub standing: Standing,
}

impl<'a> Origin<'a> {
    fn of_statement(statement: &'a Stmt) -> Self {
        Self { statement: Some(statement), ..Self::default() }
    }

    fn of_clause() -> Self {
        Self::default()
    }

    fn evaluating(mut self, standing: Standing, expressions: impl IntoIterator<Item = &'a Expr>) -> Self {
        let own = expressions.into_iter().map(|expression| OwnExpression { expression, standing });
        self.expressions.extend(own);
        self
    }
}

/// Where a statement stands.
#[derive(Clone, Copy, Default)]
struct Scope<'a> {
    /// The node that the statement's node is added to.
    parent: usize,
    in_function: bool,
    class: Option<&'a ast::StmtClassDef>,
}

struct Lowerer<'a> {
    source: &'a Source,
    typing: Typing,
    /// The names that the file binds at module level.
    bound: &'a BTreeSet<String>,
    /// Whether `from __future__ import annotations` keeps annotations from being evaluated.
    postpones_annotations: bool,
    outline: Outline,
    origins: Vec<Origin<'a>>,
}

/// Returns the outline, and the origin of each of its nodes. `bound` are the file's module-level names.
pub fn lower<'a>(source: &'a Source, bound: &'a BTreeSet<String>) -> (Outline, Vec<Origin<'a>>) {
    let mut lowerer = Lowerer {
        source,
        typing: Typing::new(source),
        bound,
        postpones_annotations: postpones_annotations(source),
        outline: Outline::new(&source.path),
        origins: vec![Origin::default()],
    };
    lowerer.block(&source.module.body, Scope::default());
    (lowerer.outline, lowerer.origins)
}

fn postpones_annotations(source: &Source) -> bool {
    source.module.body.iter().filter_map(Stmt::as_import_from_stmt).any(|import| {
        import.module.as_deref() == Some("__future__")
            && import.names.iter().any(|feature| &feature.name == "annotations")
    })
}

/// Hashes an expression without its layout.
fn hash_of(expression: &Expr) -> u64 {
    hash(&ComparableExpr::from(expression))
}

/// Adds the hash of each name and literal in the expression to `words`.
fn collect_words(expression: &Expr, words: &mut Vec<u64>) {
    any_over_expr(expression, |inner| {
        match inner {
            Expr::Name(name) => words.push(hash(&name.id.as_str())),
            Expr::Attribute(attribute) => words.push(hash(&attribute.attr.as_str())),
            literal if literal.is_literal_expr() => words.push(hash_of(literal)),
            _ => {}
        }
        false
    });
}

impl<'a> Lowerer<'a> {
    fn block(&mut self, block: &'a [Stmt], scope: Scope<'a>) {
        for statement in block.iter().filter(|statement| !is_docstring_stmt(statement)) {
            self.statement(statement, scope);
        }
    }

    fn statement(&mut self, statement: &'a Stmt, scope: Scope<'a>) {
        match statement {
            Stmt::FunctionDef(function) => self.function(statement, function, scope),
            Stmt::ClassDef(class) => self.class(statement, class, scope),
            Stmt::If(branching) => self.if_statement(branching, scope),
            Stmt::Try(attempt) => self.try_statement(statement, attempt, scope),
            Stmt::While(while_loop) => self.while_loop(statement, while_loop, scope),
            Stmt::For(for_loop) => self.for_loop(statement, for_loop, scope),
            Stmt::With(with) => self.with_statement(statement, with, scope),
            Stmt::Match(matching) => self.match_statement(statement, matching, scope),
            Stmt::AnnAssign(assignment) => self.annotated_assignment(statement, assignment, scope),
            _ => self.simple_statement(statement, scope),
        }
    }

    /// Makes a node whose hash, words and parts come from the origin's expressions.
    fn node(&self, shape: Shape, tag: &'static str, range: TextRange, origin: &Origin, scope: Scope) -> Node {
        let hashes: Vec<u64> = origin.expressions.iter().map(|own| hash_of(own.expression)).collect();
        let mut node = Node::new(shape, tag, self.source.span(range));
        node.text = self.source.slice(range).to_owned();
        node.site = Some(self.source.site_at(range.start()));
        node.own = hash(&(tag, hashes));
        for own in &origin.expressions {
            collect_words(own.expression, &mut node.words);
            parts::collect(self.source, own.expression, own.standing, scope.in_function, &mut node.parts);
            // No passing test can make an assertion's operand false.
            if !origin.statement.is_some_and(Stmt::is_assert_stmt) {
                let mut finder = logic::Finder { source: self.source, node: &mut node };
                finder.visit(own.expression, own.standing, scope.in_function);
            }
        }
        node
    }

    /// Adds a node to the outline, and returns the scope inside it.
    fn add(&mut self, node: Node, origin: Origin<'a>, scope: Scope<'a>) -> Scope<'a> {
        self.origins.push(Origin { class: scope.class, behaviour: node.own, ..origin });
        Scope { parent: self.outline.add(scope.parent, node), ..scope }
    }

    /// Adds a node that only holds others, and returns the scope inside it.
    fn group(&mut self, shape: Shape, tag: &'static str, range: TextRange, scope: Scope<'a>) -> Scope<'a> {
        self.add(Node::new(shape, tag, self.source.span(range)), Origin::default(), scope)
    }

    /// Adds an annotation to a node's hash if it could raise a `NameError` as the file loads.
    /// Any other annotation is inert.
    fn heed_annotation(&mut self, node: usize, annotation: &Expr, scope: Scope) {
        let is_evaluated_on_load = !self.postpones_annotations && !scope.in_function;
        let is_unknown = |inner: &Expr| {
            inner.as_name_expr().is_some_and(|name| !self.bound.contains(&*name.id) && !is_builtin(&name.id))
        };
        if is_evaluated_on_load && any_over_expr(annotation, is_unknown) {
            let node = &mut self.outline.nodes[node];
            node.own = hash(&(node.own, hash_of(annotation)));
        }
    }
}

#[cfg(test)]
mod tests;
