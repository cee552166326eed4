//! Parses one JavaScript or TypeScript file, and turns its offsets into lines and sites.

use std::sync::Arc;

use oxc_allocator::Allocator;
use oxc_ast::ast::{Expression, IdentifierReference, Program, Statement, TSType};
use oxc_ast_visit::{Visit, walk};
use oxc_parser::{ParseOptions, Parser};
use oxc_semantic::{Scoping, SemanticBuilder, SymbolId};
use oxc_span::{SourceType, Span};

use super::markup::{Component, Framework};
use crate::model;
use crate::model::{Probe, Site};
use crate::support::limits;

/// The offset at which each line of a text starts.
pub struct Lines(Vec<u32>);

impl Lines {
    pub fn new(text: &str) -> Self {
        Self([0].into_iter().chain(text.match_indices('\n').map(|(offset, _)| offset as u32 + 1)).collect())
    }

    /// Gives the line, counted from 1, and the column in bytes, counted from 0.
    fn position(&self, offset: u32) -> (u32, u32) {
        let line = self.0.partition_point(|&start| start <= offset);
        (line as u32, offset - self.0[line - 1])
    }

    pub fn span(&self, range: Span) -> model::Span {
        let (line, column) = self.position(range.start);
        let (end_line, end_column) = self.position(range.end);
        model::Span { line, column, end_line, end_column }
    }

    pub fn range(&self, span: model::Span) -> Option<Span> {
        let offset = |line: u32, column| Some(self.0.get(line.checked_sub(1)? as usize)? + column);
        Some(Span::new(offset(span.line, span.column)?, offset(span.end_line, span.end_column)?))
    }
}

/// Why a file has no syntax tree.
#[derive(Clone, Debug)]
pub enum Unparsed {
    /// This is the file's first syntax error.
    Invalid { line: u32, message: String },
    /// It is written in Flow, which its own toolchain may well accept.
    Flow,
    /// It may be valid, but is more than verdiff reads. The cause follows "and".
    OverLimit { cause: String },
}

/// The depth of a syntax tree. Generated code has sums of thousands of terms, and each term is a level.
const MOST_LEVELS: usize = 10_000;

/// Finds a tree that is too deep, without going down all of it.
#[derive(Default)]
struct Nesting {
    depth: usize,
    is_too_deep: bool,
}

impl Nesting {
    fn descend(&mut self, walk: impl FnOnce(&mut Self)) {
        self.is_too_deep |= self.depth == MOST_LEVELS;
        if !self.is_too_deep {
            self.depth += 1;
            walk(self);
            self.depth -= 1;
        }
    }
}

impl<'a> Visit<'a> for Nesting {
    fn visit_statement(&mut self, statement: &Statement<'a>) {
        self.descend(|nesting| walk::walk_statement(nesting, statement));
    }

    fn visit_expression(&mut self, expression: &Expression<'a>) {
        self.descend(|nesting| walk::walk_expression(nesting, expression));
    }

    fn visit_ts_type(&mut self, annotation: &TSType<'a>) {
        self.descend(|nesting| walk::walk_ts_type(nesting, annotation));
    }
}

pub struct Source<'a> {
    pub path: Arc<str>,
    pub text: &'a str,
    /// The file's parts, if it is a component. The program then has only its code.
    pub component: Option<Component>,
    pub program: &'a Program<'a>,
    pub scoping: Scoping,
    pub lines: Lines,
}

pub fn is_typescript(path: &str) -> bool {
    [".ts", ".tsx", ".mts", ".cts"].iter().any(|ending| path.ends_with(ending))
}

/// Gives the most generous dialect in which a toolchain might read the file.
fn dialect_of(path: &str) -> SourceType {
    let dialect = SourceType::from_path(path).unwrap_or_default();
    // Babel takes JSX in any file, and a bundler takes `import` whatever the package's type.
    let dialect = if dialect.is_javascript() { dialect.with_jsx(true) } else { dialect };
    if path.ends_with(".mjs") { dialect } else { dialect.with_unambiguous(true) }
}

impl<'a> Source<'a> {
    pub fn parse(allocator: &'a Allocator, path: &str, text: &'a str) -> Result<Self, Unparsed> {
        limits::check_source(text.as_bytes()).map_err(|cause| Unparsed::OverLimit { cause })?;
        match Framework::of(path) {
            Some(framework) => Self::parse_component(allocator, path, text, framework),
            None => Self::parse_code(allocator, path, text, dialect_of(path)),
        }
    }

    fn parse_component(
        allocator: &'a Allocator,
        path: &str,
        text: &'a str,
        framework: Framework,
    ) -> Result<Self, Unparsed> {
        let component = Component::read(framework, text).map_err(|cause| Unparsed::OverLimit { cause })?;
        let dialect = dialect_of(&format!("script.{}", component.language())).with_module(true);
        let parse = |code: &str| Self::parse_code(allocator, path, allocator.alloc_str(code), dialect);
        if let Ok(source) = parse(&component.program(text)) {
            return Ok(Self { text, lines: Lines::new(text), component: Some(component), ..source });
        }
        // Only a script is sure to be at fault. The framework may take more in a template than plain JavaScript.
        for script in &component.scripts {
            let lines_above = text[..script.code.start as usize].matches('\n').count();
            parse(&format!("{}{}", "\n".repeat(lines_above), script.code.source_text(text)))?;
        }
        Err(Unparsed::OverLimit { cause: "its template has code that verdiff cannot parse".to_owned() })
    }

    fn parse_code(
        allocator: &'a Allocator,
        path: &str,
        text: &'a str,
        dialect: SourceType,
    ) -> Result<Self, Unparsed> {
        let options = ParseOptions {
            allow_return_outside_function: true,
            preserve_parens: false,
            ..Default::default()
        };
        let parsed = Parser::new(allocator, text, dialect).with_options(options).parse();
        let program = &*allocator.alloc(parsed.program);
        let mut nesting = Nesting::default();
        nesting.visit_program(program);
        if nesting.is_too_deep {
            return Err(Unparsed::OverLimit { cause: limits::too_deep(MOST_LEVELS) });
        }
        let lines = Lines::new(text);
        // The scripts of a component may declare one name twice.
        let is_component = Framework::of(path).is_some();
        let built = SemanticBuilder::new().with_check_syntax_error(!is_component).build(program);
        // Rules that have a TypeScript code are the type checker's, and transpilers let them pass.
        let mut errors =
            parsed.diagnostics.errors().chain(built.diagnostics.errors().filter(|_| !is_component));
        let every_error_counts = parsed.panicked || dialect.is_javascript();
        if let Some(error) = errors.find(|error| every_error_counts || !error.code.is_some()) {
            if dialect.is_javascript() && (parsed.is_flow_language || text.contains("@flow")) {
                return Err(Unparsed::Flow);
            }
            let offset = error.labels.iter().map(|label| label.offset()).max().unwrap_or_default();
            let message = error.message.trim_end_matches('.').to_owned();

            let (line, _) = lines.position(offset);
            return Err(Unparsed::Invalid { line, message });
        }
        Ok(Self {
            path: path.into(),
            text,
            component: None,
            program,
            scoping: built.semantic.into_scoping(),
            lines,
        })
    }

    pub fn slice(&self, range: Span) -> &'a str {
        range.source_text(self.text)
    }

    /// Gives a piece of the text without white space, and with one kind of quote, for comparing code.
    pub fn compact(&self, range: Span) -> String {
        self.slice(range).split_whitespace().collect::<String>().replace('\'', "\"")
    }

    pub fn site(&self, probe: Probe, range: Span) -> Site {
        Site { file: self.path.clone(), span: self.lines.span(range), probe }
    }

    pub fn is_typescript(&self) -> bool {
        self.program.source_type.is_typescript()
    }

    /// Gives the declaration that a name refers to. A global has none.
    pub fn symbol(&self, name: &IdentifierReference) -> Option<SymbolId> {
        self.scoping.get_reference(name.reference_id.get()?).symbol_id()
    }
}
