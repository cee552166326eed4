//! Says where a Python file's statements, tables and names stand, so that they can be taken back.

use std::ops::Range;

use ruff_python_ast::comparable::ComparableExpr;
use ruff_python_ast::visitor::source_order::{SourceOrderVisitor, TraversalSignal};
use ruff_python_ast::{AnyNodeRef, ArgOrKeyword, DictItem, Expr, ExprCall, Stmt};
use ruff_text_size::Ranged;

use super::source::Source;
use crate::analysis::pieces::{DEEPEST_TABLE, Entry, Extent, Layout, Mention};

pub fn layout(path: &str, text: &str) -> Option<Layout> {
    let source = Source::parse(path, text.as_bytes()).ok().filter(|source| source.text == text)?;
    let layout =
        Layout { statements: Vec::new(), mentions: Vec::new(), no_value: "None", useless_value: "object()" };
    let mut reader = Reader { source: &source, layout, optional_parts: Vec::new() };
    reader.visit_body(&source.module.body);
    Some(reader.layout)
}

fn range_of(ranged: impl Ranged) -> Range<usize> {
    ranged.start().to_usize()..ranged.end().to_usize()
}

struct Reader<'a> {
    source: &'a Source,
    layout: Layout,
    /// The decorators, named arguments and items of dictionaries in the current statement.
    optional_parts: Vec<Range<usize>>,
}

impl<'a> SourceOrderVisitor<'a> for Reader<'a> {
    fn enter_node(&mut self, node: AnyNodeRef<'a>) -> TraversalSignal {
        match node {
            AnyNodeRef::Decorator(decorator) => self.optional_parts.push(range_of(decorator)),
            AnyNodeRef::Keyword(keyword) => self.optional_parts.push(range_of(keyword)),
            AnyNodeRef::ExprDict(dictionary) => {
                let keyed = dictionary.items.iter().filter(|item| item.key.is_some());
                self.optional_parts.extend(keyed.map(range_of));
            }
            AnyNodeRef::ExprName(name) if name.ctx.is_load() => self.mention(&name.id, range_of(name).start),
            AnyNodeRef::ExprAttribute(attribute) if attribute.ctx.is_load() => {
                self.mention(&attribute.attr, range_of(&attribute.attr).start);
            }
            _ => {}
        }
        TraversalSignal::Traverse
    }

    fn visit_stmt(&mut self, statement: &'a Stmt) {
        self.optional_parts.clear();
        self.layout.statements.push(self.extent(statement));
        ruff_python_ast::visitor::source_order::walk_stmt(self, statement);
    }
}

impl Reader<'_> {
    fn mention(&mut self, name: &str, offset: usize) {
        let optional_part = self.optional_parts.iter().rev().find(|part| part.contains(&offset)).cloned();
        self.layout.mentions.push(Mention { name: name.to_owned(), offset, optional_part });
    }

    fn extent(&self, statement: &Stmt) -> Extent {
        let (binds, value) = match statement {
            Stmt::FunctionDef(function) => (vec![function.name.to_string()], None),
            Stmt::ClassDef(class) => (vec![class.name.to_string()], None),
            Stmt::Assign(assignment) => (names(&assignment.targets), Some(&*assignment.value)),
            Stmt::AnnAssign(assignment) => (names([&*assignment.target]), assignment.value.as_deref()),
            Stmt::AugAssign(assignment) => (Vec::new(), Some(&*assignment.value)),
            Stmt::Expr(expression) => (Vec::new(), Some(&*expression.value)),
            Stmt::Return(result) => (Vec::new(), result.value.as_deref()),
            _ => (Vec::new(), None),
        };
        Extent {
            range: range_of(statement),
            after_decorators: self.source.start(statement).to_usize(),
            filler: "pass",
            binds,
            returns_a_name: statement.is_return_stmt() && value.is_some_and(Expr::is_name_expr),
            value: value.map(|value| self.entry(value, 0)),
        }
    }

    fn entry(&self, value: &Expr, depth: usize) -> Entry {
        let range = range_of(value);
        let elements = |values: &[Expr]| values.iter().map(|value| self.entry(value, depth + 1)).collect();
        match value {
            _ if depth > DEEPEST_TABLE => Entry::atom(range, &ComparableExpr::from(value)),
            Expr::List(list) => Entry::group(range, &"list", elements(&list.elts)),
            Expr::Set(set) => Entry::group(range, &"set", elements(&set.elts)),
            // Less one element, `(a, b)` would be no tuple.
            Expr::Tuple(tuple) if tuple.len() != 2 || self.ends_with_a_comma(&range) => {
                Entry::group(range, &"tuple", elements(&tuple.elts))
            }
            Expr::Dict(dictionary) => {
                let items = dictionary.items.iter().map(|item| self.item(item, depth + 1));
                Entry::group(range, &"dictionary", items.collect())
            }
            Expr::Call(call) => self.call(call, depth + 1),
            _ => Entry::atom(range, &ComparableExpr::from(value)),
        }
    }

    fn ends_with_a_comma(&self, tuple: &Range<usize>) -> bool {
        let written = &self.source.text[tuple.clone()];
        written.strip_suffix(')').unwrap_or(written).trim_end().ends_with(',')
    }

    fn item(&self, item: &DictItem, depth: usize) -> Entry {
        let (text, value) = (&self.source.text, self.entry(&item.value, depth));
        match &item.key {
            Some(key) => value.keyed(text[range_of(key)].replace('\'', "\""), range_of(item)),
            // The parser leaves the stars of a spread out of its range.
            None => {
                let range =
                    text[..value.range.start].rfind("**").unwrap_or(value.range.start)..value.range.end;
                value.keyed(&text[range.clone()], range)
            }
        }
    }

    fn call(&self, call: &ExprCall, depth: usize) -> Entry {
        let arguments = call.arguments.iter_source_order().map(|argument| match argument {
            ArgOrKeyword::Arg(value) => self.entry(value, depth),
            ArgOrKeyword::Keyword(keyword) => {
                let name = keyword.arg.as_ref().map_or("**", |name| name.as_str());
                self.entry(&keyword.value, depth).keyed(name, range_of(keyword))
            }
        });
        let group = Entry::group(range_of(call), &ComparableExpr::from(&call.func), arguments.collect());
        Entry { is_new_as_a_whole: true, ..group }
    }
}

fn names<'a>(targets: impl IntoIterator<Item = &'a Expr>) -> Vec<String> {
    targets.into_iter().filter_map(Expr::as_name_expr).map(|name| name.id.to_string()).collect()
}
