//! Splits a report's sentence into prose and code.
//!
//! Backticks mark code as they do in CommonMark: a run of them opens a span, and the next run of the same
//! length closes it. So code that has backticks of its own stands between longer runs.

use serde::Serialize;

#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "kind", content = "text", rename_all = "camelCase")]
pub enum Span<'a> {
    /// A backtick that nothing closes is part of the prose.
    Prose(&'a str),
    Code(&'a str),
}

pub fn spans(sentence: &str) -> Vec<Span<'_>> {
    let runs = backtick_runs(sentence);
    let mut spans = Vec::new();
    let mut prose_start = 0;
    for (number, opening) in runs.iter().enumerate() {
        if opening.start < prose_start {
            continue;
        }
        if let Some(closing) = runs[number + 1..].iter().find(|run| run.len() == opening.len()) {
            spans.push(Span::Prose(&sentence[prose_start..opening.start]));
            spans.push(Span::Code(without_padding(&sentence[opening.end..closing.start])));
            prose_start = closing.end;
        }
    }
    spans.push(Span::Prose(&sentence[prose_start..]));
    spans.retain(|span| *span != Span::Prose(""));
    spans
}

fn backtick_runs(sentence: &str) -> Vec<std::ops::Range<usize>> {
    let mut runs: Vec<std::ops::Range<usize>> = Vec::new();
    for (place, _) in sentence.match_indices('`') {
        match runs.last_mut() {
            Some(run) if run.end == place => run.end += 1,
            _ => runs.push(place..place + 1),
        }
    }
    runs
}

/// A space at each end keeps the code's own backticks apart from those around it.
fn without_padding(code: &str) -> &str {
    let inner = code.strip_prefix(' ').and_then(|rest| rest.strip_suffix(' '));
    inner.filter(|inner| !inner.trim().is_empty()).unwrap_or(code)
}

#[cfg(test)]
mod tests {
    use super::Span::{Code, Prose};
    use super::*;
    use crate::model::text::quote;

    #[test]
    fn quoted_code_comes_back_whole() {
        for code in ["take(1)", "return `a ${b}`", "`", "`a` + ``b``", "x = '```'"] {
            let sentence = format!("Test {} and `more`.", quote(code));
            assert_eq!(
                spans(&sentence),
                [Prose("Test "), Code(code), Prose(" and "), Code("more"), Prose(".")]
            );
        }
    }

    #[test]
    fn backticks_that_nothing_closes_are_prose() {
        assert_eq!(spans("a `` b `c` d `"), [Prose("a `` b "), Code("c"), Prose(" d `")]);
    }
}
