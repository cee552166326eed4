//! Says what each statement at the top of a Python file is.

use ruff_python_ast::helpers::is_docstring_stmt;
use ruff_python_ast::{Alias, Expr, Stmt, StmtClassDef, StmtFunctionDef};
use ruff_text_size::Ranged;

use crate::analysis::rules::test_files::{Item, ItemKind};
use crate::lang::python::frontend::facts::value_of;
use crate::lang::python::frontend::source::{Source, first_segment, last_name};
use crate::lang::python::frontend::symbols::declared;

pub fn items(source: &Source) -> Vec<Item> {
    let statements = source.module.body.iter().filter(|statement| !is_docstring_stmt(statement));
    let item = |statement: &Stmt| Item {
        range: statement.range().into(),
        kind: kind(statement),
        names: names(statement),
    };
    statements.map(item).collect()
}

pub fn is_test_class(class: &StmtClassDef) -> bool {
    class.name.starts_with("Test") || class.bases().iter().any(|base| last_name(base).ends_with("TestCase"))
}

/// Whether a statement is a fixture, or a class with tests in it.
pub fn supports_tests(statement: &Stmt) -> bool {
    let is_test = |function: &StmtFunctionDef| function.name.starts_with("test");
    match statement {
        Stmt::FunctionDef(function) => {
            function.decorator_list.iter().any(|decorator| last_name(&decorator.expression) == "fixture")
        }
        Stmt::ClassDef(class) => {
            is_test_class(class) && class.body.iter().filter_map(Stmt::as_function_def_stmt).any(is_test)
        }
        _ => false,
    }
}

fn kind(statement: &Stmt) -> ItemKind {
    match statement {
        Stmt::FunctionDef(function) if function.name.starts_with("test") => ItemKind::Tests,
        _ if supports_tests(statement) => ItemKind::Tests,
        Stmt::FunctionDef(_) | Stmt::ClassDef(_) => ItemKind::Definition,
        Stmt::Import(_) | Stmt::ImportFrom(_) => ItemKind::Import,
        Stmt::Assign(_) | Stmt::AnnAssign(_) if is_data(statement) => ItemKind::Data,
        _ => ItemKind::Other,
    }
}

/// A name such as `__version__` describes its module, and is no value of the tests'.
fn is_data(assignment: &Stmt) -> bool {
    let is_literal = |value: &Expr| {
        value.is_literal_expr()
            || matches!(
                value,
                Expr::List(_) | Expr::Tuple(_) | Expr::Dict(_) | Expr::Set(_) | Expr::UnaryOp(_)
            )
            || matches!(last_name(value), "Decimal" | "Fraction" | "dict" | "frozenset")
    };
    value_of(assignment).is_some_and(is_literal)
        && declared(assignment).iter().all(|name| !name.ends_with("__"))
}

fn names(statement: &Stmt) -> Vec<String> {
    let bound = |alias: &Alias| first_segment(alias.asname.as_ref().unwrap_or(&alias.name)).to_owned();
    match statement {
        Stmt::FunctionDef(function) => vec![function.name.to_string()],
        Stmt::ClassDef(class) => vec![class.name.to_string()],
        Stmt::Import(import) => import.names.iter().map(bound).collect(),
        Stmt::ImportFrom(import) => import.names.iter().map(bound).collect(),
        _ => declared(statement),
    }
}
