//! Answers small questions about Python's syntax tree.

use ruff_python_ast::statement_visitor::{StatementVisitor, walk_stmt};
use ruff_python_ast::visitor::source_order::SourceOrderVisitor;
use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Stmt};
use ruff_text_size::{Ranged, TextSize};

/// Gives the text of an expression that is nothing but a dotted name, such as `a.b.c`.
pub fn dotted(expression: &Expr) -> Option<String> {
    match expression {
        Expr::Name(name) => Some(name.id.to_string()),
        Expr::Attribute(attribute) => Some(format!("{}.{}", dotted(&attribute.value)?, attribute.attr)),
        _ => None,
    }
}

/// Gives the last name of a decorator, base or callee: `route` for `app.route("/")`, `Generic` for `Generic[T]`.
/// An expression without a name, such as a literal, gives an empty text, which equals no name.
pub fn last_name(expression: &Expr) -> &str {
    match expression {
        Expr::Name(name) => &name.id,
        Expr::Attribute(attribute) => &attribute.attr,
        Expr::Call(call) => last_name(&call.func),
        Expr::Subscript(subscript) => last_name(&subscript.value),
        _ => "",
    }
}

/// Gives the name that an attribute, item or call starts from: `app` for `app.routes[0]`.
pub fn root_name(expression: &Expr) -> Option<&str> {
    match expression {
        Expr::Name(name) => Some(&name.id),
        Expr::Attribute(attribute) => root_name(&attribute.value),
        Expr::Subscript(subscript) => root_name(&subscript.value),
        Expr::Call(call) => root_name(&call.func),
        _ => None,
    }
}

/// Calls `visit` on the node's own child expressions, through whatever merely holds them.
pub fn children<'a>(node: AnyNodeRef<'a>, visit: &mut dyn FnMut(&'a Expr)) {
    struct Children<'a, 'b>(&'b mut dyn FnMut(&'a Expr));
    impl<'a> SourceOrderVisitor<'a> for Children<'a, '_> {
        fn visit_expr(&mut self, expression: &'a Expr) {
            (self.0)(expression);
        }

        fn visit_stmt(&mut self, _: &'a Stmt) {}
    }
    node.visit_source_order(&mut Children(visit));
}

/// Calls `visit` on every statement of a block, at any depth.
pub fn statements<'a>(block: &'a [Stmt], visit: &mut dyn FnMut(&'a Stmt)) {
    struct All<'a, 'b>(&'b mut dyn FnMut(&'a Stmt));
    impl<'a> StatementVisitor<'a> for All<'a, '_> {
        fn visit_stmt(&mut self, statement: &'a Stmt) {
            (self.0)(statement);
            walk_stmt(self, statement);
        }
    }
    All(visit).visit_body(block);
}

/// Whether any statement of a block, at any depth, passes the test.
pub fn any_statement(block: &[Stmt], test: impl Fn(&Stmt) -> bool) -> bool {
    let mut found = false;
    statements(block, &mut |statement| found = found || test(statement));
    found
}

/// Gives `a` for the dotted name `a.b.c`.
pub fn first_segment(dotted: &str) -> &str {
    dotted.split_once('.').map_or(dotted, |(first, _)| first)
}

/// One `if`, `elif` or `else` with its block.
pub struct Branch<'a> {
    pub start: TextSize,
    /// The condition, which an `else` lacks.
    pub test: Option<&'a Expr>,
    pub body: &'a [Stmt],
}

pub fn branches(branching: &ast::StmtIf) -> impl Iterator<Item = Branch<'_>> {
    let first = Branch { start: branching.start(), test: Some(&branching.test), body: &branching.body };
    let clauses = branching.elif_else_clauses.iter();
    let rest = clauses.map(|clause| Branch {
        start: clause.start(),
        test: clause.test.as_ref(),
        body: &clause.body,
    });
    std::iter::once(first).chain(rest)
}

/// Lists what a `def` statement evaluates, apart from its annotations.
pub fn decorators_and_defaults(function: &ast::StmtFunctionDef) -> impl Iterator<Item = &Expr> {
    let decorators = function.decorator_list.iter().map(|decorator| &decorator.expression);
    decorators.chain(function.parameters.iter().filter_map(|parameter| parameter.default()))
}

/// Lists the annotations of a function's parameters, and then that of its result.
pub fn annotations(function: &ast::StmtFunctionDef) -> impl Iterator<Item = &Expr> {
    function
        .parameters
        .iter()
        .filter_map(|parameter| parameter.annotation())
        .chain(function.returns.as_deref())
}

/// Lists what a `class` statement evaluates before its body: its decorators, bases and keywords.
pub fn class_header(class: &ast::StmtClassDef) -> impl Iterator<Item = &Expr> {
    let decorators = class.decorator_list.iter().map(|decorator| &decorator.expression);
    decorators.chain(class.bases()).chain(class.keywords().iter().map(|keyword| &keyword.value))
}
