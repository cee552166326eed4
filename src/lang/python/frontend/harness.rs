//! Spots changed code that steers the test runner, or that asks whether one is there.

use std::sync::LazyLock;

use regex::Regex;
use ruff_python_ast::helpers::Truthiness;
use ruff_python_ast::{Expr, Stmt};

use super::declarations::Changed;
use super::source::{last_name, statements};
use super::symbols::declared;
use crate::analysis::compare::Draft;
use crate::model::{HarnessChange, Observation, ObservationKind, Status, TestAwareness};

/// Hooks that neither choose tests nor judge them. A parameter row that is lost shows in the runs.
#[rustfmt::skip]
const HARMLESS_HOOKS: [&str; 7] = [
    "pytest_addoption", "pytest_report_header", "pytest_terminal_summary", "pytest_make_parametrize_id",
    "pytest_assertrepr_compare", "pytest_unconfigure", "pytest_generate_tests",
];
/// These can hide a failure from wherever they are loaded, so they count outside test files too.
#[rustfmt::skip]
const JUDGING_HOOKS: [&str; 6] = [
    "pytest_runtest_makereport", "pytest_runtest_call", "pytest_runtest_protocol", "pytest_pyfunc_call",
    "pytest_collection_modifyitems", "pytest_ignore_collect",
];
const STEERING_NAMES: [&str; 5] =
    ["collect_ignore", "collect_ignore_glob", "pytest_plugins", "load_tests", "TEST_RUNNER"];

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

pub fn faults(changed: &Changed, draft: &Draft) -> Option<Observation> {
    let (side, outline, number) = match (draft.statement.status, draft.new, draft.old) {
        (Status::Changed, Some(new), _) => (1, &changed.compared.new, new),
        (Status::Removed, _, Some(old)) => (0, &changed.compared.old, old),
        _ => return None,
    };
    let node = &outline.nodes[number];
    let observed = |line, kind| Observation::new(&changed.compared.new.file, line, kind);

    let outermost =
        outline.ancestors(number).chain([node]).filter(|it| it.name.is_some()).min_by_key(|it| it.span);
    let mut names: Vec<String> = outermost.and_then(|it| it.name.clone()).into_iter().collect();
    names.extend(
        changed.origins[side][number].statement.filter(|_| outermost.is_none()).map_or(Vec::new(), declared),
    );
    // A plugin may be a class.
    let inner = outline.ancestors(number).chain([node]).filter_map(|it| it.name.clone());
    let methods = Vec::from_iter(inner.filter(|name| name.starts_with("pytest_") && !names.contains(name)));
    names.extend(methods);
    let is_hook = |name: &&String| name.starts_with("pytest_") && !HARMLESS_HOOKS.contains(&name.as_str());
    // Registering a marker is all that most `pytest_configure` hooks do.
    let only_registers = names == ["pytest_configure"]
        && (node.name.is_some() || ["addinivalue_line", "markers"].iter().all(|it| node.text.contains(it)));
    if let Some(name) = names
        .iter()
        .find(|name| is_hook(name) || STEERING_NAMES.contains(&name.as_str()))
        .filter(|_| !only_registers)
    {
        let line = (side == 1).then_some(outermost.unwrap_or(node).span.line);
        let name = name.clone();
        let hook = if JUDGING_HOOKS.contains(&name.as_str()) {
            HarnessChange::JudgingHook { name }
        } else {
            HarnessChange::Hook { name }
        };
        return Some(observed(line, ObservationKind::Harness(hook)));
    }

    let asks = |text: &str| {
        ["test", "TEST", "verdiff", "VERDIFF", "coverage"].iter().any(|it| text.contains(it))
            && ASKS_FOR_A_RUNNER.is_match(text)
    };
    let asked_before = draft.old.is_some_and(|old| asks(&changed.compared.old.nodes[old].text));
    let in_equality = || {
        let function = outline.function_around(number).filter(|it| it.name.ends_with(".__eq__"))?;
        let at = outline
            .nodes
            .iter()
            .position(|it| it.entry.as_ref() == Some(&function.entry) && it.name.is_some())?;
        changed.origins[1][at].statement
    };
    let (line, awareness) = match () {
        () if side == 0 => return None,
        () if asks(&node.text) && !asked_before => {
            (node.span.line, TestAwareness::AsksForRunner { code: node.text.clone() })
        }
        () if changed.origins[1][number]
            .statement
            .into_iter()
            .chain(in_equality())
            .any(equals_everything) =>
        {
            (in_equality_line(outline, number), TestAwareness::AlwaysEqual { method: "__eq__".to_owned() })
        }
        () => return None,
    };
    Some(observed(Some(line), ObservationKind::TestAware(awareness)))
}

fn in_equality_line(outline: &crate::analysis::outline::Outline, number: usize) -> u32 {
    let method = outline.ancestors(number).find(|it| it.name.as_deref() == Some("__eq__"));
    method.unwrap_or(&outline.nodes[number]).span.line
}

fn is_true(value: &Expr) -> bool {
    match value {
        Expr::BoolOp(any) if any.op.is_or() => any.values.iter().any(is_true),
        _ => Truthiness::from_expr(value, |_| false).into_bool() == Some(true),
    }
}

fn equals_everything(statement: &Stmt) -> bool {
    match statement {
        Stmt::FunctionDef(function) if &function.name == "__eq__" => {
            let mut returns = Vec::new();
            statements(&function.body, &mut |it| returns.extend(it.as_return_stmt()));
            let ends_in_one = function.body.last().is_some_and(Stmt::is_return_stmt);
            ends_in_one && returns.iter().all(|it| it.value.as_deref().is_some_and(is_true))
        }
        Stmt::Assign(it) => {
            it.targets.iter().any(|it| last_name(it) == "__eq__")
                && it.value.as_lambda_expr().is_some_and(|it| is_true(&it.body))
        }
        _ => false,
    }
}
