//! Parses a Python file, and gives positions in it as CPython counts them.

mod syntax;

use std::sync::{Arc, LazyLock};

use bstr::ByteSlice;
use encoding_rs::Encoding;
use regex::bytes::Regex;
use ruff_python_ast::visitor::source_order::{SourceOrderVisitor, TraversalSignal};
use ruff_python_ast::{self as ast, AnyNodeRef, Stmt};
use ruff_source_file::LineIndex;
use ruff_text_size::{Ranged, TextRange, TextSize};

pub use self::syntax::*;
use crate::model::{Probe, Site, Span};
use crate::support::limits;

/// Matches a comment such as `# coding: latin-1` on one of the first two lines.
/// The depth of a syntax tree. CPython gives up at about this depth too.
const MOST_LEVELS: usize = 1_000;

static DECLARED_ENCODING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\A(?:[ \t\f]*(?:#.*)?\r?\n)??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)")
        .expect("a valid pattern")
});

pub struct Source {
    pub path: Arc<str>,
    pub text: String,
    pub module: ast::ModModule,
    lines: LineIndex,
}

/// Gives the label of the encoding that the file declares, if that can make a difference.
fn declared_encoding(bytes: &[u8]) -> Option<String> {
    let start = &bytes[..bytes.len().min(1024)];
    // These tests spare nearly every run the cost of compiling the pattern.
    if bytes.is_ascii() || !start.contains_str("coding") {
        return None;
    }
    let label = DECLARED_ENCODING.captures(start)?[1].to_ascii_lowercase();
    Some(label.to_str_lossy().replace('_', "-"))
}

/// Decodes a file as Python would. The columns of its sites depend on getting this right.
fn decode(bytes: &[u8]) -> String {
    let label = declared_encoding(bytes);
    if matches!(label.as_deref(), Some("latin-1" | "latin1" | "iso-8859-1")) {
        // Python's latin-1 is the real one; the web's is windows-1252.
        return encoding_rs::mem::decode_latin1(bytes).into_owned();
    }
    let encoding = label.and_then(|label| Encoding::for_label(label.as_bytes()));
    let (text, ..) = encoding.unwrap_or(encoding_rs::UTF_8).decode(bytes);
    text.into_owned()
}

/// Finds code that is nested so deeply that walking it could overflow the stack.
#[derive(Default)]
struct Nesting {
    depth: usize,
    is_too_deep: bool,
}

impl SourceOrderVisitor<'_> for Nesting {
    fn enter_node(&mut self, _: AnyNodeRef) -> TraversalSignal {
        self.depth += 1;
        self.is_too_deep |= self.depth > MOST_LEVELS;
        if self.is_too_deep { TraversalSignal::Skip } else { TraversalSignal::Traverse }
    }

    fn leave_node(&mut self, _: AnyNodeRef) {
        self.depth -= 1;
    }
}

impl Source {
    /// Parses a file. An error says why the file cannot be measured.
    pub fn parse(path: &str, bytes: &[u8]) -> Result<Self, String> {
        limits::check_source(bytes)?;
        let text = decode(bytes);
        let parsed = ruff_python_parser::parse_module(&text);
        let module = parsed.map_err(|error| format!("it does not parse ({})", error.error))?.into_syntax();
        let mut nesting = Nesting::default();
        nesting.visit_body(&module.body);
        if nesting.is_too_deep {
            return Err(limits::too_deep(MOST_LEVELS));
        }
        Ok(Self { path: path.into(), lines: LineIndex::from_source_text(&text), text, module })
    }

    pub fn slice(&self, ranged: impl Ranged) -> &str {
        &self.text[ranged.range()]
    }

    pub fn span(&self, ranged: impl Ranged) -> Span {
        let position = |offset: TextSize| {
            let line = self.lines.line_index(offset);
            (line.get() as u32, (offset - self.lines.line_start(line, &self.text)).to_u32())
        };
        let (line, column) = position(ranged.start());
        let (end_line, end_column) = position(ranged.end());
        Span { line, column, end_line, end_column }
    }

    pub fn site(&self, probe: Probe, ranged: impl Ranged) -> Site {
        Site { file: self.path.clone(), span: self.span(ranged), probe }
    }

    /// Gives the site of the statement that starts at this offset. The runtime finds it by its start alone.
    pub fn site_at(&self, start: TextSize) -> Site {
        self.site(Probe::Statement, TextRange::empty(start))
    }

    pub fn statement_site(&self, statement: &Stmt) -> Site {
        self.site_at(self.start(statement))
    }

    /// Gives the site that is hit whenever the block is entered.
    pub fn entry(&self, block: &[Stmt]) -> Option<Site> {
        block.first().map(|first| self.statement_site(first))
    }

    /// Gives a statement's start as CPython sees it: a decorated definition starts at its keyword.
    pub fn start(&self, statement: &Stmt) -> TextSize {
        let decorators = match statement {
            Stmt::FunctionDef(function) => &function.decorator_list[..],
            Stmt::ClassDef(class) => &class.decorator_list[..],
            _ => &[],
        };
        let Some(last) = decorators.last() else { return statement.start() };
        let mut offset = last.end().to_usize();
        for line in self.text[offset..].split_inclusive(['\n', '\r']) {
            let code = line.trim_start();
            if code.starts_with(char::is_alphabetic) {
                return TextSize::new((offset + line.len() - code.len()) as u32);
            }
            offset += line.len();
        }
        statement.start()
    }
}
