//! Lowers functions and classes.

use ruff_python_ast::helpers::{ReturnStatementVisitor, is_docstring_stmt};
use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, Stmt};
use ruff_text_size::{Ranged, TextRange};

use super::{Lowerer, Origin, Scope};
use crate::analysis::outline::{FunctionBody, Shape};
use crate::lang::python::frontend::parts::Standing;
use crate::lang::python::frontend::source::{annotations, class_header, decorators_and_defaults};
use crate::lang::python::frontend::typing;
use crate::model::hash;

/// Extends the hash of a function's expressions with its name and the way in which it can be called.
fn signature_hash(expressions: u64, function: &ast::StmtFunctionDef) -> u64 {
    let parameters = &function.parameters;
    let annotations_matter = typing::function_annotations_matter(function);
    let each_parameter = Vec::from_iter(parameters.iter().map(|parameter| {
        let is_annotated = annotations_matter && parameter.annotation().is_some();
        (parameter.name().as_str(), parameter.default().is_some(), is_annotated)
    }));
    let groups = (
        parameters.posonlyargs.len(),
        parameters.args.len(),
        parameters.vararg.is_some(),
        parameters.kwonlyargs.len(),
    );
    hash(&(expressions, function.name.as_str(), function.is_async, each_parameter, groups))
}

impl<'a> Lowerer<'a> {
    pub(super) fn function(
        &mut self,
        statement: &'a Stmt,
        function: &'a ast::StmtFunctionDef,
        scope: Scope<'a>,
    ) {
        if self.typing.is_overload(function) {
            return;
        }
        let mut expressions: Vec<_> = decorators_and_defaults(function).collect();
        if typing::function_annotations_matter(function) {
            expressions.extend(annotations(function));
        }
        let origin = Origin::of_statement(statement).evaluating(Standing::VALUE, expressions);
        let range = TextRange::new(self.source.start(statement), function.parameters.end());
        let mut node = self.node(Shape::Function, "def", range, &origin, scope);
        node.own = signature_hash(node.own, function);
        node.words.extend(function.parameters.iter().map(|parameter| hash(&parameter.name().as_str())));
        node.name = Some(function.name.to_string());
        node.entry = self.source.entry(&function.body);
        node.body = self.body_of(function);
        let inside = self.add(node, origin, scope);

        // In `def first[T](items: list[T])`, the function itself binds names that the module does not.
        if function.type_params.is_none() {
            for annotation in annotations(function) {
                self.heed_annotation(inside.parent, annotation, scope);
            }
        }
        if !typing::is_placeholder(function, scope.class) {
            self.block(&function.body, Scope { in_function: true, class: None, ..inside });
        }
    }

    fn body_of(&self, function: &ast::StmtFunctionDef) -> Option<FunctionBody> {
        let first = function.body.iter().find(|statement| !is_docstring_stmt(statement))?;
        let mut returns = ReturnStatementVisitor::default();
        returns.visit_body(&function.body);
        let span = self.source.span(TextRange::new(first.start(), function.end()));
        Some(FunctionBody { span, is_generator: returns.is_generator })
    }

    pub(super) fn class(&mut self, statement: &'a Stmt, class: &'a ast::StmtClassDef, scope: Scope<'a>) {
        let origin = Origin::of_statement(statement).evaluating(Standing::VALUE, class_header(class));
        let end = class.arguments.as_deref().map_or(class.name.end(), Ranged::end);
        let range = TextRange::new(self.source.start(statement), end);
        let mut node = self.node(Shape::Class, "class", range, &origin, scope);
        let keywords: Vec<_> = class.keywords().iter().map(|keyword| keyword.arg.as_deref()).collect();
        node.own = hash(&(node.own, class.name.as_str(), class.decorator_list.len(), keywords));
        node.name = Some(class.name.to_string());
        let inside = self.add(node, origin, scope);
        self.block(&class.body, Scope { class: Some(class), ..inside });
    }
}
