//! Doctests live in source files, so the cross run needs them spliced in.

use ruff_python_ast::Stmt;
use ruff_python_ast::helpers::is_docstring_stmt;
use ruff_text_size::Ranged;

use super::declarations::Changed;
use super::source::Source;

/// The candidate's text with the base's version of each docstring whose examples changed.
pub fn with_old_doctests(sources: [&Source; 2], changed: &Changed) -> Option<Vec<u8>> {
    let docstring = |side: usize, node: usize| {
        let body = match changed.origins[side][node].statement {
            Some(Stmt::FunctionDef(it)) => &it.body,
            Some(Stmt::ClassDef(it)) => &it.body,
            _ if node == 0 => &sources[side].module.body,
            _ => return None,
        };
        body.first().filter(|it| is_docstring_stmt(it))
    };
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
    (!splices.is_empty()).then(|| text.into_bytes())
}
