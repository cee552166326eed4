//! Reads test functions, and returns what each of them asserts.

mod checks;
mod constants;
mod find;
mod locals;
mod slack;
mod strength;

use std::cell::OnceCell;

use ruff_python_ast::comparable::ComparableExpr;
use ruff_python_ast::{self as ast, Stmt};

use self::find::{Helpers, assertions_in, strongest};
use super::doctests;
use super::lower::Origin;
use super::source::{Source, any_statement};
use crate::analysis::outline::Outline;
use crate::model::{BodyKind, Side, Strength, TestBody, hash, paths};

/// Lists every function of a test file, the functions named as tests in any other file, and all doctests.
pub fn bodies(side: Side, source: &Source, outline: &Outline, origins: &[Origin]) -> Vec<TestBody> {
    let is_test_file = paths::looks_like_test(&source.path);
    let wholes = outline.wholes();
    let helpers = OnceCell::new();
    let mut bodies = doctests::bodies(side, source, outline, origins);
    for (number, node) in outline.nodes.iter().enumerate() {
        let Some(Stmt::FunctionDef(function)) = origins[number].statement else { continue };
        let is_test = function.name.starts_with("test");
        if outline.is_in_function(number) || !(is_test_file || is_test) {
            continue;
        }
        let decorators: Vec<_> = function
            .decorator_list
            .iter()
            .map(|decorator| ComparableExpr::from(&decorator.expression))
            .collect();
        let statements: Vec<u64> = node.children.iter().map(|&child| wholes[child]).collect();
        bodies.push(TestBody {
            side,
            kind: if is_test { BodyKind::Test } else { BodyKind::Helper },
            file: source.path.to_string(),
            name: outline.qualified_name(number).replace('.', "::"),
            line: node.span.line,
            hash: hash(&(decorators, statements)),
            words: outline.all_words(number),
            text: source.slice(function).to_owned(),
            assertions: assertions_in(source, &function.body, helpers.get_or_init(|| Helpers::of(source))),
        });
    }
    bodies
}

/// Whether the function can pass without running one of its assertions.
pub fn has_conditional_assertion(source: &Source, function: &ast::StmtFunctionDef) -> bool {
    any_statement(&function.body, |statement| {
        may_skip_a_block(statement) && asserts(source, std::slice::from_ref(statement))
    })
}

/// Whether a block holds an assertion that can fail.
pub fn asserts(source: &Source, block: &[Stmt]) -> bool {
    strongest(source, block) > Strength::Void
}

fn may_skip_a_block(statement: &Stmt) -> bool {
    match statement {
        // A loop over a literal always runs.
        Stmt::For(for_loop) => !for_loop.iter.is_list_expr() && !for_loop.iter.is_tuple_expr(),
        Stmt::If(_) | Stmt::While(_) | Stmt::Try(_) | Stmt::Match(_) => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests;
