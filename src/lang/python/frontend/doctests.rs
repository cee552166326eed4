//! Doctests live in source files: reads their examples, and splices the base's in for the cross run.

use std::cmp::Reverse;
use std::ops::Range;

use ruff_python_ast::Stmt;
use ruff_python_ast::helpers::is_docstring_stmt;
use ruff_text_size::Ranged;

use super::lower::Origin;
use super::source::Source;
use crate::analysis::compare::Compared;
use crate::analysis::outline::Outline;
use crate::model::{Assertion, BodyKind, PerSide, Probe, Side, Site, Strength, TestBody, hash};

const PROMPT: &str = ">>>";

fn docstring<'a>(source: &'a Source, origins: &[Origin<'a>], node: usize) -> Option<&'a Stmt> {
    let body = match origins[node].statement {
        Some(Stmt::FunctionDef(function)) => &function.body,
        Some(Stmt::ClassDef(class)) => &class.body,
        _ if node == Outline::ROOT => &source.module.body,
        _ => return None,
    };
    body.first().filter(|first| is_docstring_stmt(first))
}

/// Gives each docstring that has examples as a test which asserts their outputs.
pub fn bodies(side: Side, source: &Source, outline: &Outline, origins: &[Origin]) -> Vec<TestBody> {
    let body = |node: usize| {
        let docstring =
            docstring(source, origins, node).filter(|found| source.slice(*found).contains(PROMPT))?;
        let text = docstring.as_expr_stmt()?.value.as_string_literal_expr()?.value.to_str();
        // A docstring is never evaluated, so this site says nothing on either side.
        let site = source.site(Probe::Part, docstring);
        let name = format!("{}.__doc__", outline.qualified_name(node));
        Some(TestBody {
            side,
            kind: BodyKind::Examples,
            file: source.path.to_string(),
            name: name.trim_start_matches('.').replace('.', "::"),
            line: source.span(docstring).line,
            hash: hash(&Vec::from_iter(text.split_whitespace())),
            words: Vec::new(),
            text: text.to_owned(),
            assertions: text.split(PROMPT).skip(1).map(|example| assertion(example, site.clone())).collect(),
        })
    };
    (0..outline.nodes.len()).filter_map(body).collect()
}

/// `example` is the text from one prompt to the next.
fn assertion(example: &str, site: Site) -> Assertion {
    let lines = Vec::from_iter(example.lines().map(str::trim).take_while(|line| !line.is_empty()));
    let output = lines.iter().skip(1).skip_while(|line| line.starts_with("... "));
    let strength = match output.last() {
        None => Strength::Void,
        Some(_) if example.contains("+SKIP") => Strength::Void,
        Some(last_line) if last_line.contains("...") => Strength::Partial,
        Some(_) => Strength::Exact,
    };
    Assertion {
        site,
        hash: hash(&lines),
        text: format!("{PROMPT} {}", lines.join(" ")),
        strength,
        slack: None,
        rows: None,
    }
}

/// Gives the candidate's text with the base's version of each docstring whose examples changed.
pub fn with_base_examples(
    sources: &PerSide<Source>,
    origins: &PerSide<Vec<Origin>>,
    compared: &Compared,
) -> Option<String> {
    let mut splices: Vec<(Range<usize>, &str)> = Vec::new();
    for (node, was) in compared.pairing.base_of.iter().enumerate() {
        let Some(before) = was.and_then(|was| docstring(&sources.base, &origins.base, was)) else { continue };
        let Some(after) = docstring(&sources.candidate, &origins.candidate, node) else { continue };
        let base_text = sources.base.slice(before);
        if base_text.contains(PROMPT) && base_text != sources.candidate.slice(after) {
            splices.push((after.range().into(), base_text));
        }
    }
    if splices.is_empty() {
        return None;
    }
    splices.sort_by_key(|(range, _)| Reverse(range.start));
    let mut text = sources.candidate.text.clone();
    for (range, base_text) in splices {
        text.replace_range(range, base_text);
    }
    Some(text)
}
