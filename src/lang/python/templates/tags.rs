//! Cuts a template into tags and the text between them, and pairs each opening tag with its end.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::Engine;

/// A comment, a block of raw text, a statement or an expression. A closing sign between quotes closes nothing.
static DELIMITED: LazyLock<Regex> = LazyLock::new(|| {
    let inside = r#"(?:"[^"\n]*"|'[^'\n]*'|.)*?"#;
    let raw = r"\{%[-+]?\s*raw\s*[-+]?%\}.*?\{%[-+]?\s*endraw\s*[-+]?%\}";
    Regex::new(&format!(r"(?s)\{{#.*?#\}}|(?<raw>{raw})|\{{%{inside}%\}}|\{{\{{{inside}\}}\}}"))
        .expect("a valid pattern")
});
/// A file in which one of these has no end cannot be outlined.
const NEED_AN_END: [&str; 7] = ["if", "for", "block", "with", "macro", "comment", "verbatim"];

pub struct Tag<'a> {
    pub range: Range<usize>,
    /// The first word of a statement. An expression has none.
    pub name: Option<&'a str>,
    /// What follows the name, or the whole expression.
    pub rest: &'a str,
    /// The place of the tag that ends this one's block, if it opens one.
    pub end: Option<usize>,
}

pub struct Cut<'a> {
    pub tags: Vec<Tag<'a>>,
    /// The stretches of text in each gap, without its comments. There is one gap more than there are tags.
    pub gaps: Vec<Vec<Range<usize>>>,
}

impl Cut<'_> {
    pub fn without_tags(text: &str) -> Self {
        Self { tags: Vec::new(), gaps: vec![Vec::from_iter(std::iter::once(0..text.len()))] }
    }
}

/// `None` if the blocks do not nest.
pub fn cut(text: &str, engine: Engine) -> Option<Cut<'_>> {
    let mut cut = Cut { tags: Vec::new(), gaps: vec![Vec::new()] };
    let mut done = 0;
    for found in DELIMITED.captures_iter(text) {
        let whole = found.get_match();
        let is_comment = whole.as_str().starts_with("{#");
        let tag = tag(whole.as_str(), whole.range());
        let is_verbatim = cut.tags.last().is_some_and(|last| last.name == Some("verbatim"))
            && tag.name != Some("endverbatim");
        // Django knows no tag or comment of several lines, and prints it as text.
        let is_printed = engine == Engine::Django && whole.as_str().contains('\n');
        if found.name("raw").is_some() || is_verbatim || is_printed {
            continue;
        }
        cut.gaps.last_mut()?.push(done..whole.start());
        done = whole.end();
        if !is_comment {
            cut.tags.push(tag);
            cut.gaps.push(Vec::new());
        }
    }
    cut.gaps.last_mut()?.push(done..text.len());
    pair(&mut cut.tags)?;
    Some(cut)
}

fn tag(text: &str, range: Range<usize>) -> Tag<'_> {
    let inside = text[2..text.len() - 2].trim_matches(['-', '+']).trim();
    if !text.starts_with("{%") {
        return Tag { range, name: None, rest: inside, end: None };
    }
    let (name, rest) = inside
        .split_at(inside.find(|sign: char| !sign.is_alphanumeric() && sign != '_').unwrap_or(inside.len()));
    Tag { range, name: Some(name), rest: rest.trim(), end: None }
}

/// Any statement may open a block, since projects add tags of their own. It does if an end names it.
fn pair(tags: &mut [Tag]) -> Option<()> {
    let needs_an_end = |tag: &Tag| tag.name.is_some_and(|name| NEED_AN_END.contains(&name));
    let mut open: Vec<usize> = Vec::new();
    for place in 0..tags.len() {
        let Some(name) = tags[place].name else { continue };
        let is_commented_out =
            open.last().is_some_and(|&last| tags[last].name == Some("comment")) && name != "endcomment";
        if is_commented_out || (name == "set" && tags[place].rest.contains('=')) {
            continue;
        }
        let Some(ended) = name.strip_prefix("end").map(|ended| ended.trim_start_matches('_')) else {
            open.push(place);
            continue;
        };
        let inner = open.split_off(open.iter().rposition(|&opener| tags[opener].name == Some(ended))?);
        if inner[1..].iter().any(|&unclosed| needs_an_end(&tags[unclosed])) {
            return None;
        }
        tags[inner[0]].end = Some(place);
    }
    (!open.iter().any(|&unclosed| needs_an_end(&tags[unclosed]))).then_some(())
}
