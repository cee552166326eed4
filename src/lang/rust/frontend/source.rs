//! A file's text as the compiler sees it, with its tokens and the places of its lines.

use std::ops::Range;

use ra_ap_syntax::ast::{self, AstToken};
use ra_ap_syntax::{Edition, SourceFile, SyntaxKind, SyntaxNode, SyntaxToken};

use crate::model::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A name or a keyword.
    Word,
    Literal,
    Sign,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub range: Range<usize>,
    pub kind: Kind,
    /// It is a comma that a formatter may add or drop.
    pub is_optional: bool,
    /// A string of several lines, written on one. A formatter may indent the lines that follow a backslash.
    joined: Option<String>,
}

pub struct Source {
    pub text: String,
    /// Without comments and white space.
    pub tokens: Vec<Token>,
    line_starts: Vec<usize>,
}

/// The compiler drops a byte order mark, and reads every line ending as a line feed.
pub fn normalized(text: &str) -> String {
    text.strip_prefix('\u{feff}').unwrap_or(text).replace("\r\n", "\n")
}

/// `None` if the text has an error. Words such as `try` and `dyn` are plain names in the first edition.
pub fn parse(text: &str) -> Option<SyntaxNode> {
    let parses = [Edition::Edition2021, Edition::Edition2015].into_iter();
    let mut parses = parses.map(|edition| SourceFile::parse(text, edition));
    parses.find(|parse| parse.errors().is_empty()).map(|parse| parse.syntax_node())
}

/// The tree of a text that may have errors, or the line endings of another system.
pub fn parse_leniently(text: &str) -> SyntaxNode {
    parse(text).unwrap_or_else(|| SourceFile::parse(text, Edition::Edition2021).syntax_node())
}

pub fn is_comment(token: &SyntaxToken) -> bool {
    token.text().starts_with("//") || token.text().starts_with("/*")
}

/// The tokens of a node, without comments and white space.
pub fn tokens_of(node: &SyntaxNode) -> impl Iterator<Item = SyntaxToken> + use<> {
    let tokens = node.descendants_with_tokens().filter_map(|element| element.into_token());
    tokens.filter(|token| {
        !token.kind().is_trivia() && !is_comment(token) && token.kind() != SyntaxKind::SHEBANG
    })
}

/// Where a node stands, without the comments before it.
pub fn extent_of(node: &SyntaxNode) -> Range<usize> {
    let whole = Range::<usize>::from(node.text_range());
    tokens_of(node).next().map_or(whole.end, |first| first.text_range().start().into())..whole.end
}

/// The same, without its attributes too.
pub fn code_of(node: &SyntaxNode) -> Range<usize> {
    let is_in_an_attribute = |token: &SyntaxToken| {
        let mut around = token.parent_ancestors().take_while(|outer| outer != node);
        around.any(|outer| outer.kind() == SyntaxKind::ATTR)
    };
    let whole = Range::<usize>::from(node.text_range());
    let first = tokens_of(node).find(|token| !is_in_an_attribute(token));
    first.map_or(whole.start, |first| first.text_range().start().into())..whole.end
}

fn is_optional_comma(token: &SyntaxToken, next: Option<&SyntaxToken>) -> bool {
    let Some(list) = token.parent().filter(|_| token.text() == ",") else { return false };
    let is_tuple =
        matches!(list.kind(), SyntaxKind::TUPLE_EXPR | SyntaxKind::TUPLE_PAT | SyntaxKind::TUPLE_TYPE);
    let ends_a_list = next.is_some_and(|next| matches!(next.text(), ")" | "]" | "}" | ">"));
    matches!(list.kind(), SyntaxKind::MATCH_ARM | SyntaxKind::WHERE_CLAUSE | SyntaxKind::VARIANT_LIST)
        || list.kind() == SyntaxKind::RECORD_FIELD_LIST
        || ends_a_list && !(is_tuple && list.children().count() == 1)
}

impl Source {
    pub fn new(text: String, tree: &SyntaxNode) -> Self {
        let all = Vec::from_iter(tokens_of(tree));
        let token = |(place, token): (usize, &SyntaxToken)| {
            let kind = match token.kind() {
                kind if kind.is_literal() => Kind::Literal,
                _ if token.text().starts_with(|sign: char| sign.is_alphabetic() || sign == '_') => Kind::Word,
                _ => Kind::Sign,
            };
            Token {
                range: token.text_range().into(),
                kind,
                is_optional: is_optional_comma(token, all.get(place + 1)),
                joined: ast::String::cast(token.clone())
                    .filter(|_| token.text().contains('\n'))
                    .and_then(|string| Some(format!("{:?}", string.value().ok()?))),
            }
        };
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { tokens: all.iter().enumerate().map(token).collect(), text, line_starts }
    }

    /// The text of the token with this number. It is empty past the last.
    pub fn token(&self, number: usize) -> &str {
        self.tokens
            .get(number)
            .map_or("", |token| token.joined.as_deref().unwrap_or(&self.text[token.range.clone()]))
    }

    /// The numbers of the tokens that start in a range of the text.
    pub fn tokens_in(&self, range: &Range<usize>) -> Range<usize> {
        let place = |offset| self.tokens.partition_point(|token| token.range.start < offset);
        place(range.start)..place(range.end)
    }

    /// The texts of those tokens, without the commas that mean nothing.
    pub fn texts_in(&self, range: &Range<usize>) -> impl Iterator<Item = &str> + use<'_> {
        self.tokens_in(range)
            .filter(|&number| !self.tokens[number].is_optional)
            .map(|number| self.token(number))
    }

    /// A range's code with its comments left out, and a space wherever its tokens stand apart.
    pub fn on_one_line(&self, range: &Range<usize>) -> String {
        let mut line = String::new();
        let mut end = range.start;
        for token in &self.tokens[self.tokens_in(range)] {
            line += if token.range.start > end && !line.is_empty() { " " } else { "" };
            line += &self.text[token.range.clone()];
            end = token.range.end;
        }
        line
    }

    /// The number of the token that closes the bracket with this number.
    pub fn closing(&self, opening: usize) -> usize {
        let mut depth = 0;
        let closes = |&number: &usize| {
            depth += nesting(self.token(number));
            depth == 0
        };
        (opening..self.tokens.len()).find(closes).unwrap_or(self.tokens.len() - 1)
    }

    pub fn span(&self, range: &Range<usize>) -> Span {
        let place = |offset: usize| {
            let line = self.line_starts.partition_point(|&start| start <= offset);
            (line as u32, (offset - self.line_starts[line - 1]) as u32)
        };
        let ((line, column), (end_line, end_column)) = (place(range.start), place(range.end));
        Span { line, column, end_line, end_column }
    }

    /// `None` if the span is of another text.
    pub fn range(&self, span: Span) -> Option<Range<usize>> {
        let offset = |line: u32, column: u32| {
            Some(self.line_starts.get((line as usize).checked_sub(1)?)? + column as usize)
        };
        let range = offset(span.line, span.column)?..offset(span.end_line, span.end_column)?;
        self.text.get(range.clone()).and(Some(range))
    }
}

/// 1 for an opening bracket, and -1 for a closing one.
pub fn nesting(token: &str) -> i32 {
    i32::from(matches!(token, "(" | "[" | "{")) - i32::from(matches!(token, ")" | "]" | "}"))
}
