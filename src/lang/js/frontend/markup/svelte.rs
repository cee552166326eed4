//! Reads what Svelte writes in braces: values, tags such as `{@html}`, and blocks such as `{#if}`.

use std::sync::LazyLock;

use oxc_allocator::Allocator;
use oxc_parser::Parser;
use oxc_span::{SourceType, Span};
use regex::Regex;

use super::reader::Reader;
use super::{Arm, Item, trimmed};

/// Where the expression of a block may end, and its variables begin.
static BEFORE_VARIABLES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\s(as|then|catch)\b|,").expect("a valid pattern"));
/// A string, a comment or a pattern may hold a brace, so only a parser can tell which one ends the code.
const MOST_BRACES: usize = 500;

fn is_code(code: &str) -> bool {
    let allocator = Allocator::default();
    let program = format!("async()=>{{_=({code})}}");
    !Parser::new(&allocator, &program, SourceType::ts()).parse().diagnostics.has_errors()
}

impl Reader<'_> {
    /// Goes past the brace that ends an expression, and gives the expression.
    pub fn code_through_brace(&mut self) -> Option<Span> {
        self.through_brace(is_code)
    }

    fn through_brace(&mut self, is_whole: impl Fn(&str) -> bool) -> Option<Span> {
        let rest = self.rest();
        let mut ends = rest.match_indices('}').take(MOST_BRACES).map(|(end, _)| end);
        let end = ends.find(|&end| is_whole(&rest[..end]))?;
        let code = trimmed(Span::sized(self.offset as u32, end as u32), self.text);
        self.offset += end + 1;
        Some(code)
    }

    /// Reads a brace, a sign such as `#`, and the keyword after it. Reads nothing if the sign is another.
    fn keyword_after(&mut self, sign: char) -> Option<&str> {
        let inside = self.rest().strip_prefix('{')?.trim_start().strip_prefix(sign)?;
        self.offset = self.text.len() - inside.len();
        Some(self.take_while(char::is_alphabetic))
    }

    pub fn svelte_item(&mut self) -> Option<Item> {
        let start = self.offset;
        if let Some(keyword) = self.keyword_after('#').map(str::to_owned) {
            return self.block(start, keyword);
        }
        let keyword = self.keyword_after('@').unwrap_or_default().to_owned();
        let code = match &*keyword {
            "" => self.take("{").then(|| self.code_through_brace())??,
            // With its keyword it is a declaration.
            "const" => {
                self.offset -= keyword.len();
                self.through_brace(|code| is_code(&format!("()=>{{{code}}}")))?
            }
            _ => self.through_brace(|code| code.trim().is_empty() || is_code(code))?,
        };
        Some(Item::Tag { range: self.since(start), keyword, code })
    }

    fn block(&mut self, start: usize, keyword: String) -> Option<Item> {
        let mut arms = vec![self.arm(start, keyword)?];
        loop {
            let start = self.offset;
            let Some(mut keyword) = self.keyword_after(':').map(str::to_owned) else { break };
            if keyword == "else" && self.rest().trim_start().starts_with("if") {
                self.take_while(char::is_whitespace);
                keyword = self.take_while(char::is_alphabetic).to_owned();
            }
            arms.push(self.arm(start, keyword)?);
        }
        let is_closed = self.keyword_after('/')? == arms[0].keyword;
        self.through_brace(|inside| inside.trim().is_empty()).filter(|_| is_closed)?;
        Some(Item::Block(arms))
    }

    fn arm(&mut self, start: usize, keyword: String) -> Option<Arm> {
        let is_balanced = |code: &str| code.matches('{').count() == code.matches('}').count();
        let (code, rest) = match &*keyword {
            "if" | "key" => (Some(self.code_through_brace()?), ""),
            "each" | "await" => {
                let inside = self.through_brace(is_balanced)?;
                let head = inside.source_text(self.text);
                // `as const` belongs to the expression.
                let cuts = BEFORE_VARIABLES.find_iter(head).map(|found| found.start());
                let mut cuts = cuts.filter(|&cut| !head[cut..].starts_with(" as const")).chain([head.len()]);
                let cut = cuts.find(|&cut| is_code(&head[..cut]))?;
                (Some(trimmed(Span::sized(inside.start, cut as u32), self.text)), &head[cut..])
            }
            _ => (None, self.through_brace(is_balanced)?.source_text(self.text)),
        };
        let (head, rest) = (self.since(start), rest.to_owned());
        Some(Arm { keyword, head, code, rest, children: self.items()? })
    }
}
