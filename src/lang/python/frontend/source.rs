//! A parsed Python file, and positions in it as CPython counts them.

use std::sync::{Arc, LazyLock};

use encoding_rs::Encoding;
use regex::bytes::Regex;
use ruff_python_ast::visitor::source_order::{SourceOrderVisitor, TraversalSignal};
use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Stmt};
use ruff_source_file::LineIndex;
use ruff_text_size::{Ranged, TextRange, TextSize};

use crate::model::{Probe, Site, Span};
use crate::support::limits;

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

/// The file's text in the encoding that it declares. Columns depend on getting this right.
fn decode(bytes: &[u8]) -> String {
    let start = &bytes[..bytes.len().min(1024)];
    let is_declared = !bytes.is_ascii() && bstr::ByteSlice::contains_str(start, "coding");
    let label = is_declared
        .then(|| DECLARED_ENCODING.captures(start))
        .flatten()
        .map(|found| found[1].to_ascii_lowercase());
    let label = String::from_utf8_lossy(&label.unwrap_or_default()).replace('_', "-");
    if matches!(&*label, "latin-1" | "latin1" | "iso-8859-1") {
        // Python's latin-1 is the real one; the web's is windows-1252.
        return encoding_rs::mem::decode_latin1(bytes).into_owned();
    }
    Encoding::for_label(label.as_bytes()).unwrap_or(encoding_rs::UTF_8).decode(bytes).0.into_owned()
}

#[derive(Default)]
struct Nesting {
    depth: usize,
    is_too_deep: bool,
}

impl SourceOrderVisitor<'_> for Nesting {
    fn enter_node(&mut self, _: AnyNodeRef) -> TraversalSignal {
        self.depth += 1;
        self.is_too_deep |= self.depth > limits::NESTING;
        if self.is_too_deep { TraversalSignal::Skip } else { TraversalSignal::Traverse }
    }

    fn leave_node(&mut self, _: AnyNodeRef) {
        self.depth -= 1;
    }
}

impl Source {
    /// The error says why the file cannot be measured.
    pub fn parse(path: &str, bytes: &[u8]) -> Result<Self, String> {
        if bytes.len() as u64 > limits::SOURCE_BYTES {
            return Err(format!(
                "it is over the limit of {} for source",
                limits::in_mib(limits::SOURCE_BYTES)
            ));
        }
        let text = decode(bytes);
        let parsed = ruff_python_parser::parse_module(&text);
        let module = parsed.map_err(|error| format!("it does not parse ({})", error.error))?.into_syntax();
        let mut nesting = Nesting::default();
        nesting.visit_body(&module.body);
        if nesting.is_too_deep {
            return Err(format!("its code is nested over the limit of {} levels", limits::NESTING));
        }
        Ok(Self { path: path.into(), lines: LineIndex::from_source_text(&text), text, module })
    }

    pub fn slice(&self, ranged: impl Ranged) -> &str {
        &self.text[ranged.range()]
    }

    pub fn span(&self, ranged: impl Ranged) -> Span {
        let place = |offset: TextSize| {
            let line = self.lines.line_index(offset);
            (line.get() as u32, (offset - self.lines.line_start(line, &self.text)).to_u32())
        };
        let ((line, column), (end_line, end_column)) = (place(ranged.start()), place(ranged.end()));
        Span { line, column, end_line, end_column }
    }

    pub fn site(&self, probe: Probe, ranged: impl Ranged) -> Site {
        Site { file: self.path.clone(), span: self.span(ranged), probe }
    }

    /// Statements are found by where they start.
    pub fn site_at(&self, start: TextSize) -> Site {
        self.site(Probe::Statement, TextRange::empty(start))
    }

    pub fn statement_site(&self, statement: &Stmt) -> Site {
        self.site_at(self.start(statement))
    }

    /// Hit whenever the block is entered.
    pub fn entry(&self, block: &[Stmt]) -> Option<Site> {
        block.first().map(|first| self.statement_site(first))
    }

    /// For CPython a decorated definition starts at its keyword.
    pub fn start(&self, statement: &Stmt) -> TextSize {
        let decorators = match statement {
            Stmt::FunctionDef(function) => &function.decorator_list[..],
            Stmt::ClassDef(class) => &class.decorator_list[..],
            _ => &[],
        };
        let Some(last) = decorators.last() else { return statement.start() };
        let mut at = last.end().to_usize();
        for line in self.text[at..].split_inclusive(['\n', '\r']) {
            let code = line.trim_start();
            if code.starts_with(char::is_alphabetic) {
                return TextSize::new((at + line.len() - code.len()) as u32);
            }
            at += line.len();
        }
        statement.start()
    }
}

/// `a.b.c` as text, if the expression is nothing else.
pub fn dotted(expression: &Expr) -> Option<String> {
    match expression {
        Expr::Name(name) => Some(name.id.to_string()),
        Expr::Attribute(attribute) => Some(format!("{}.{}", dotted(&attribute.value)?, attribute.attr)),
        _ => None,
    }
}

/// The last name of a decorator, base or callee: `route` for `app.route("/")`, `Generic` for `Generic[T]`.
pub fn last_name(expression: &Expr) -> &str {
    match expression {
        Expr::Name(name) => &name.id,
        Expr::Attribute(attribute) => &attribute.attr,
        Expr::Call(call) => last_name(&call.func),
        Expr::Subscript(subscript) => last_name(&subscript.value),
        _ => "",
    }
}

/// The name that an attribute, item or call starts from.
pub fn root_name(expression: &Expr) -> Option<&str> {
    match expression {
        Expr::Name(name) => Some(&name.id),
        Expr::Attribute(attribute) => root_name(&attribute.value),
        Expr::Subscript(subscript) => root_name(&subscript.value),
        Expr::Call(call) => root_name(&call.func),
        _ => None,
    }
}

/// Calls `each` on the node's own child expressions, through whatever merely holds them.
pub fn children<'a>(node: AnyNodeRef<'a>, each: &mut dyn FnMut(&'a Expr)) {
    struct Children<'a, 'b>(&'b mut dyn FnMut(&'a Expr));
    impl<'a> SourceOrderVisitor<'a> for Children<'a, '_> {
        fn visit_expr(&mut self, expression: &'a Expr) {
            (self.0)(expression);
        }

        fn visit_stmt(&mut self, _: &'a Stmt) {}
    }
    node.visit_source_order(&mut Children(each));
}

/// Calls `each` on every statement of a block, at any depth.
pub fn statements<'a>(block: &'a [Stmt], each: &mut dyn FnMut(&'a Stmt)) {
    use ast::statement_visitor::{StatementVisitor, walk_stmt};
    struct All<'a, 'b>(&'b mut dyn FnMut(&'a Stmt));
    impl<'a> StatementVisitor<'a> for All<'a, '_> {
        fn visit_stmt(&mut self, statement: &'a Stmt) {
            (self.0)(statement);
            walk_stmt(self, statement);
        }
    }
    All(each).visit_body(block);
}
