//! Finds the names that code gives values to.

use std::collections::HashSet;

use ruff_python_ast::visitor::source_order::{SourceOrderVisitor, walk_expr, walk_pattern, walk_stmt};
use ruff_python_ast::{self as ast, Expr, Stmt};

use crate::lang::python::frontend::source::{children, root_name};
use crate::lang::python::frontend::typing::Typing;

/// The names that a block binds in its own scope, other than by importing them.
#[derive(Default)]
pub struct Bindings<'a> {
    pub names: HashSet<&'a str>,
    /// The names that the block declares `global`.
    pub globals: HashSet<&'a str>,
    /// If this is given, what stands under `if TYPE_CHECKING` binds nothing.
    typing: Option<&'a Typing>,
}

impl<'a> Bindings<'a> {
    pub fn of_module(body: &'a [Stmt], typing: &'a Typing) -> Self {
        let mut bindings = Self { typing: Some(typing), ..Self::default() };
        bindings.visit_body(body);
        bindings
    }

    pub fn of_function(function: &'a ast::StmtFunctionDef) -> Self {
        let mut bindings = Self::default();
        bindings.visit_body(&function.body);
        bindings.add_parameters(&function.parameters);
        bindings
    }

    /// Finds what a comprehension or a lambda binds for the expressions inside it.
    pub fn of_expression(expression: &'a Expr) -> Self {
        let mut bindings = Self::default();
        match expression {
            Expr::ListComp(list) => bindings.add_targets(&list.generators),
            Expr::SetComp(set) => bindings.add_targets(&set.generators),
            Expr::DictComp(dict) => bindings.add_targets(&dict.generators),
            Expr::Generator(generator) => bindings.add_targets(&generator.generators),
            Expr::Lambda(ast::ExprLambda { parameters: Some(parameters), .. }) => {
                bindings.add_parameters(parameters);
            }
            _ => {}
        }
        bindings
    }

    fn add(&mut self, name: &'a str) {
        self.names.insert(name);
    }

    fn add_parameters(&mut self, parameters: &'a ast::Parameters) {
        self.names.extend(parameters.iter().map(|parameter| parameter.name().as_str()));
    }

    fn add_targets(&mut self, loops: &'a [ast::Comprehension]) {
        for each_loop in loops {
            self.visit_expr(&each_loop.target);
        }
    }
}

impl<'a> SourceOrderVisitor<'a> for Bindings<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(function) => self.add(&function.name),
            Stmt::ClassDef(class) => self.add(&class.name),
            Stmt::Global(global) => self.globals.extend(global.names.iter().map(|name| name.as_str())),
            Stmt::AnnAssign(assignment) if assignment.value.is_none() => {}
            Stmt::If(branching)
                if self.typing.is_some_and(|typing| typing.is_type_checking(&branching.test)) =>
            {
                for clause in &branching.elif_else_clauses {
                    self.visit_body(&clause.body);
                }
            }
            _ => walk_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Name(name) if name.ctx.is_store() => self.add(&name.id),
            _ => walk_expr(self, expression),
        }
    }

    /// A comprehension keeps its targets to itself, but `:=` in a filter binds in the block around it.
    fn visit_comprehension(&mut self, comprehension: &'a ast::Comprehension) {
        for filter in &comprehension.ifs {
            self.visit_expr(filter);
        }
    }

    fn visit_pattern(&mut self, pattern: &'a ast::Pattern) {
        self.names.extend(pattern.as_match_as().and_then(|capture| capture.name.as_deref()));
        walk_pattern(self, pattern);
    }
}

/// Lists the names that a statement gives a value to, or whose value it may change, as `RATES.update(more)` does.
pub fn declared(statement: &Stmt) -> Vec<String> {
    let calls_a_method =
        |value: &Expr| value.as_call_expr().is_some_and(|call| call.func.is_attribute_expr());
    let targets: Vec<&Expr> = match statement {
        Stmt::Assign(assignment) => assignment.targets.iter().collect(),
        Stmt::AnnAssign(assignment) => vec![&assignment.target],
        Stmt::AugAssign(assignment) => vec![&assignment.target],
        Stmt::TypeAlias(alias) => vec![&alias.name],
        Stmt::Expr(expression) if calls_a_method(&expression.value) => vec![&expression.value],
        _ => Vec::new(),
    };
    let mut names = Vec::new();
    for target in targets {
        collect_roots(target, &mut names);
    }
    names
}

fn collect_roots(target: &Expr, names: &mut Vec<String>) {
    match target {
        Expr::Tuple(_) | Expr::List(_) | Expr::Starred(_) => {
            children(target.into(), &mut |member| collect_roots(member, names));
        }
        _ => names.extend(root_name(target).map(str::to_owned)),
    }
}
