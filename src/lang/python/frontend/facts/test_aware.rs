//! Spots code that asks whether a test runner is there, and an `__eq__` that is always true.

use std::sync::LazyLock;

use regex::Regex;
use ruff_python_ast::helpers::Truthiness;
use ruff_python_ast::{Expr, Stmt};

use super::Changed;
use crate::analysis::rules::test_aware::{AlwaysEqual, Facts};
use crate::lang::python::frontend::source::{last_name, statements};
use crate::model::Side;

const EQUALITY: &str = "__eq__";

static ASKS_FOR_A_RUNNER: LazyLock<Regex> = LazyLock::new(|| {
    let runner = r#"["'](_?pytest|unittest|test|coverage)["']"#;
    let sign = r#"["'](_?py\.?test|unittest|PYTEST|test_["'])"#;
    let process = r"sys\.(modules|argv|orig_argv)|stack\(|_getframe|co_(file)?name|\bin\s+os\.environ";
    let patterns = [
        format!(r"{runner}\s+(not\s+)?in\s+[\w.]*(modules|argv)|modules(\.get\(|\[)\s*{runner}"),
        format!(r"(?s:{sign}.*({process})|({process}).*{sign})"),
        "PYTEST_(CURRENT_TEST|VERSION|XDIST_WORKER)|_called_from_test|__verdiff__|VERDIFF_RUN".to_owned(),
    ];
    Regex::new(&patterns.join("|")).expect("a valid pattern")
});
/// Every match has one of these in it. Most changes have none, and so never pay for building the pattern.
const TELLTALES: [&str; 5] = ["test", "TEST", "verdiff", "VERDIFF", "coverage"];

impl Facts for Changed<'_> {
    fn asks_for_runner(&self, side: Side, node: usize) -> bool {
        let text = &self.compared.on(side).nodes[node].text;
        TELLTALES.iter().any(|word| text.contains(word)) && ASKS_FOR_A_RUNNER.is_match(text)
    }

    fn always_equal(&self, node: usize) -> Option<AlwaysEqual> {
        let outline = &self.compared.candidate;
        let is_method = |&function: &usize| outline.qualified_name(function).ends_with(".__eq__");
        let method_around = outline.enclosing_function(node).filter(is_method);
        let defines_one =
            |&node: &usize| self.statement(Side::Candidate, node).is_some_and(equals_everything);
        let definition = method_around.into_iter().chain([node]).find(defines_one)?;
        Some(AlwaysEqual { method: EQUALITY.to_owned(), line: outline.nodes[definition].span.line })
    }
}

fn is_true(value: &Expr) -> bool {
    match value {
        Expr::BoolOp(any) if any.op.is_or() => any.values.iter().any(is_true),
        _ => Truthiness::from_expr(value, |_| false).into_bool() == Some(true),
    }
}

fn equals_everything(statement: &Stmt) -> bool {
    match statement {
        Stmt::FunctionDef(function) if &function.name == EQUALITY => {
            let mut returns = Vec::new();
            statements(&function.body, &mut |inner| returns.extend(inner.as_return_stmt()));
            let ends_in_one = function.body.last().is_some_and(Stmt::is_return_stmt);
            ends_in_one && returns.iter().all(|returned| returned.value.as_deref().is_some_and(is_true))
        }
        Stmt::Assign(assignment) => {
            assignment.targets.iter().any(|target| last_name(target) == EQUALITY)
                && assignment.value.as_lambda_expr().is_some_and(|lambda| is_true(&lambda.body))
        }
        _ => false,
    }
}
