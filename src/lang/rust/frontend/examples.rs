//! Reads the examples in documentation, which rustdoc runs as tests.

use super::module::Module;
use super::source::parse_leniently;
use crate::analysis::outline::Outline;

/// The name of the examples that a file has about itself.
pub const OF_THE_FILE: &str = "(module)";
/// A block with no other word than these after its fence is Rust, and is run.
const RUN_MARKS: [&str; 4] = ["rust", "should_panic", "standalone_crate", "test_harness"];

pub fn name(module: &Module, node: usize) -> String {
    if node == Outline::ROOT { OF_THE_FILE.to_owned() } else { module.path_of(node) }
}

fn is_run_with(marks: &str) -> bool {
    let marks = Vec::from_iter(marks.split([',', ' ', '`']).filter(|mark| !mark.is_empty()));
    let is_rust = marks.contains(&"rust")
        || marks.iter().all(|mark| RUN_MARKS.contains(mark) || mark.starts_with("edition"));
    is_rust && !marks.iter().any(|mark| matches!(*mark, "ignore" | "no_run" | "compile_fail"))
}

/// The code of each example of a node that is run, with the number of its first line.
pub fn of(module: &Module, node: usize) -> Vec<(u32, String)> {
    let mut examples = Vec::new();
    // Inside a block, this says whether the block is run.
    let mut is_run = None;
    for range in &module.details[node].docs {
        let line = module.source.text[range.clone()][3..].trim();
        let fence = line.strip_prefix("```").or(line.strip_prefix("~~~"));
        match (fence, is_run) {
            (Some(_), Some(_)) => is_run = None,
            (Some(marks), None) => {
                is_run = Some(is_run_with(marks));
                examples.extend(
                    (is_run == Some(true)).then(|| (module.source.span(range).line + 1, String::new())),
                );
            }
            (None, Some(true)) => {
                let shown = line.strip_prefix("# ").unwrap_or(if line == "#" { "" } else { line });
                examples.last_mut().into_iter().for_each(|(_, code)| *code += &format!("{shown}\n"));
            }
            (None, _) => {}
        }
    }
    examples
}

/// The statements of an example that assert, each with the number of the lines before it.
pub fn assertions(code: &str) -> Vec<(u32, String, super::module::Check)> {
    use ra_ap_syntax::ast::{AstNode, Expr, ExprStmt, StmtList};
    let text = format!("fn f(){{{code}}}");
    let expressions = parse_leniently(&text).descendants().filter_map(Expr::cast);
    let is_a_statement = |expression: &Expr| {
        expression
            .syntax()
            .parent()
            .is_some_and(|outer| ExprStmt::can_cast(outer.kind()) || StmtList::can_cast(outer.kind()))
    };
    let assertion = |expression: Expr| {
        let lines = text[..expression.syntax().text_range().start().into()].matches('\n').count();
        Some((lines as u32, expression.to_string(), super::checks::of(&expression, true)?))
    };
    expressions.filter(is_a_statement).filter_map(assertion).collect()
}
