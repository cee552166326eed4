//! Doctests live in source files: reads their examples, and splices the base's in for the cross run.

use ruff_python_ast::Stmt;
use ruff_python_ast::helpers::is_docstring_stmt;
use ruff_text_size::Ranged;

use super::declarations::Changed;
use super::lower::Origin;
use super::source::Source;
use crate::analysis::outline::Outline;
use crate::model::{Assertion, BodyKind, Probe, Side, Strength, TestBody, hash};

fn docstring<'a>(source: &'a Source, origins: &[Origin<'a>], node: usize) -> Option<&'a Stmt> {
    let body = match origins[node].statement {
        Some(Stmt::FunctionDef(it)) => &it.body,
        Some(Stmt::ClassDef(it)) => &it.body,
        _ if node == 0 => &source.module.body,
        _ => return None,
    };
    body.first().filter(|it| is_docstring_stmt(it))
}

/// Each docstring with examples, as a function that asserts their outputs.
pub fn bodies(side: Side, source: &Source, outline: &Outline, origins: &[Origin]) -> Vec<TestBody> {
    let body = |node: usize| {
        let docstring = docstring(source, origins, node).filter(|it| source.slice(*it).contains(">>>"))?;
        let text = docstring.as_expr_stmt()?.value.as_string_literal_expr()?.value.to_str();
        let assertion = |example: &str| {
            let lines = Vec::from_iter(example.lines().map(str::trim).take_while(|line| !line.is_empty()));
            let output = Vec::from_iter(lines.iter().skip(1).skip_while(|line| line.starts_with("... ")));
            let strength = match () {
                () if output.is_empty() || example.contains("+SKIP") => Strength::Void,
                () if output.last().is_some_and(|line| line.contains("...")) => Strength::Partial,
                () => Strength::Exact,
            };
            // A docstring is never evaluated, so this site says nothing on either side.
            let site = source.site(Probe::Part, docstring);
            Assertion {
                site,
                hash: hash(&lines),
                text: format!(">>> {}", lines.join(" ")),
                strength,
                slack: None,
            }
        };
        Some(TestBody {
            side,
            kind: BodyKind::Examples,
            file: source.path.to_string(),
            name: format!("{}.__doc__", outline.qualified_name(node))
                .trim_start_matches('.')
                .replace('.', "::"),
            line: source.span(docstring).line,
            hash: hash(&Vec::from_iter(text.split_whitespace())),
            words: Vec::new(),
            text: text.to_owned(),
            assertions: text.split(">>>").skip(1).map(assertion).collect(),
        })
    };
    (0..outline.nodes.len()).filter_map(body).collect()
}

/// The candidate's text with the base's version of each docstring whose examples changed.
pub fn with_old_doctests(sources: [&Source; 2], changed: &Changed) -> Option<String> {
    let docstring = |side: usize, node: usize| docstring(sources[side], &changed.origins[side], node);
    let mut splices = Vec::new();
    for (new, old) in changed.compared.pairing.old_of.iter().enumerate() {
        if let Some((old, new)) = old.and_then(|old| docstring(0, old)).zip(docstring(1, new))
            && sources[0].slice(old).contains(">>>")
            && sources[0].slice(old) != sources[1].slice(new)
        {
            splices.push((new.range(), sources[0].slice(old)));
        }
    }
    splices.sort_by_key(|(range, _)| std::cmp::Reverse(range.start()));
    let mut text = sources[1].text.clone();
    splices.iter().for_each(|(range, old)| text.replace_range(std::ops::Range::<usize>::from(*range), old));
    (!splices.is_empty()).then_some(text)
}
