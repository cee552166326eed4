//! Says where a JavaScript file's statements, tables and names stand, so that they can be taken back.

use std::ops::Range;

use oxc_allocator::Allocator;
use oxc_ast::ast::{
    ArrowFunctionExpression, Declaration, Decorator, Expression, IdentifierReference, ObjectProperty,
    ObjectPropertyKind, PropertyDefinition, PropertyKind, Statement, StaticMemberExpression,
};
use oxc_ast_visit::{Visit, walk};
use oxc_span::GetSpan;

use super::source::Source;
use crate::analysis::pieces::{DEEPEST_TABLE, Entry, Extent, Layout, Mention};

const NO_VALUE: &str = "undefined";

pub fn layout(path: &str, text: &str) -> Option<Layout> {
    let allocator = Allocator::default();
    let source = Source::parse(&allocator, path, text).ok()?;
    let layout = Layout {
        statements: Vec::new(),
        mentions: Vec::new(),
        no_value: NO_VALUE,
        useless_value: "Symbol()",
    };
    let mut reader = Reader { text, layout, optional_part: None };
    // The code of a template stands in blocks that its file does not have.
    let scripts = source.component.as_ref().map(|component| &component.scripts);
    let is_in_a_script = |statement: &&Statement| {
        scripts.is_none_or(|scripts| {
            scripts.iter().any(|script| script.code.contains_inclusive(statement.span()))
        })
    };
    source.program.body.iter().filter(is_in_a_script).for_each(|statement| reader.visit_statement(statement));
    // An arrow's body is noted before the functions among its parameters.
    reader.layout.statements.sort_by_key(|extent| extent.range.start);
    Some(reader.layout)
}

fn range_of(node: &impl GetSpan) -> Range<usize> {
    node.span().start as usize..node.span().end as usize
}

struct Reader<'a> {
    text: &'a str,
    layout: Layout,
    /// The decorator or the property of an object that is being read, within the current statement.
    optional_part: Option<Range<usize>>,
}

impl<'a> Visit<'a> for Reader<'_> {
    fn visit_statement(&mut self, statement: &Statement<'a>) {
        let (binds, value) = binding(statement);
        let is_return = matches!(statement, Statement::ReturnStatement(_));
        self.note(range_of(statement), ";", binds, value);
        if is_return {
            self.note_a_return(value);
        }
        self.within(None, |reader| walk::walk_statement(reader, statement));
    }

    fn visit_arrow_function_expression(&mut self, arrow: &ArrowFunctionExpression<'a>) {
        if let Some(value) = arrow.body.as_expression() {
            self.note(range_of(value), NO_VALUE, Vec::new(), Some(value));
            self.note_a_return(Some(value));
        }
        walk::walk_arrow_function_expression(self, arrow);
    }

    fn visit_property_definition(&mut self, field: &PropertyDefinition<'a>) {
        let binds = field.key.name().map(String::from).into_iter().collect();
        self.note(range_of(field), ";", binds, field.value.as_ref());
        walk::walk_property_definition(self, field);
    }

    fn visit_object_property(&mut self, property: &ObjectProperty<'a>) {
        self.within(Some(range_of(property)), |reader| walk::walk_object_property(reader, property));
    }

    fn visit_decorator(&mut self, decorator: &Decorator<'a>) {
        self.within(Some(range_of(decorator)), |reader| walk::walk_decorator(reader, decorator));
    }

    fn visit_identifier_reference(&mut self, name: &IdentifierReference<'a>) {
        self.mention(&name.name, range_of(name).start);
    }

    fn visit_static_member_expression(&mut self, member: &StaticMemberExpression<'a>) {
        self.mention(&member.property.name, range_of(&member.property).start);
        walk::walk_static_member_expression(self, member);
    }
}

impl Reader<'_> {
    fn within(&mut self, optional_part: Option<Range<usize>>, read: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.optional_part, optional_part);
        read(self);
        self.optional_part = outer;
    }

    fn mention(&mut self, name: &str, offset: usize) {
        let optional_part = self.optional_part.clone();
        self.layout.mentions.push(Mention { name: name.to_owned(), offset, optional_part });
    }

    fn note(
        &mut self,
        range: Range<usize>,
        filler: &'static str,
        binds: Vec<String>,
        value: Option<&Expression>,
    ) {
        let value = value.map(|value| self.entry(value, 0));
        let after_decorators = range.start;
        self.layout.statements.push(Extent {
            range,
            after_decorators,
            filler,
            binds,
            value,
            returns_a_name: false,
        });
    }

    /// Says of the statement that was noted last that it returns `value`.
    fn note_a_return(&mut self, value: Option<&Expression>) {
        if let Some(extent) = self.layout.statements.last_mut() {
            extent.returns_a_name =
                matches!(value, Some(Expression::Identifier(_) | Expression::ThisExpression(_)));
        }
    }

    fn as_written(&self, node: &impl GetSpan) -> Entry {
        Entry::atom(range_of(node), &&self.text[range_of(node)])
    }

    fn entry(&self, value: &Expression, depth: usize) -> Entry {
        let range = range_of(value);
        match value {
            _ if depth > DEEPEST_TABLE => self.as_written(value),
            Expression::StringLiteral(string) => Entry::atom(range, &("string", string.value.as_str())),
            Expression::ArrayExpression(array) => {
                let elements = array.elements.iter().map(|element| match element.as_expression() {
                    Some(value) => self.entry(value, depth + 1),
                    None => self.as_written(element),
                });
                Entry::group(range, &"array", elements.collect())
            }
            Expression::ObjectExpression(object) => {
                let properties = object.properties.iter().map(|property| self.property(property, depth + 1));
                Entry::group(range, &"object", properties.collect())
            }
            Expression::CallExpression(call) => self.call(value, &call.arguments, depth + 1),
            Expression::NewExpression(call) => self.call(value, &call.arguments, depth + 1),
            Expression::TSAsExpression(typed) => self.entry(&typed.expression, depth + 1),
            Expression::TSSatisfiesExpression(typed) => self.entry(&typed.expression, depth + 1),
            _ => self.as_written(value),
        }
    }

    fn property(&self, property: &ObjectPropertyKind, depth: usize) -> Entry {
        let ObjectPropertyKind::ObjectProperty(named) = property else { return self.as_written(property) };
        let Some(key) = named.key.static_name() else { return self.as_written(property) };
        let is_plain = named.kind == PropertyKind::Init && !named.method && !named.shorthand;
        let value = if is_plain { self.entry(&named.value, depth) } else { self.as_written(property) };
        value.keyed(key, range_of(property))
    }

    fn call(&self, call: &Expression, arguments: &[oxc_ast::ast::Argument], depth: usize) -> Entry {
        let range = range_of(call);
        let Some(first) = arguments.first() else { return self.as_written(call) };
        let callee = self.text[range.start..range_of(first).start].trim_end();
        let entries = arguments.iter().map(|argument| match argument.as_expression() {
            Some(value) => self.entry(value, depth),
            None => self.as_written(argument),
        });
        Entry { is_new_as_a_whole: true, ..Entry::group(range, &callee, entries.collect()) }
    }
}

/// The names that a statement defines, and its value.
fn binding<'s, 'a>(statement: &'s Statement<'a>) -> (Vec<String>, Option<&'s Expression<'a>>) {
    match statement {
        Statement::ExportDeclaration(export) => declared(&export.declaration),
        Statement::ExportDefaultDeclaration(export) => (Vec::new(), export.declaration.as_expression()),
        Statement::ReturnStatement(result) => (Vec::new(), result.argument.as_ref()),
        Statement::ExpressionStatement(statement) => match &statement.expression {
            Expression::AssignmentExpression(assignment) => (Vec::new(), Some(&assignment.right)),
            value => (Vec::new(), Some(value)),
        },
        _ => statement.as_declaration().map_or((Vec::new(), None), declared),
    }
}

fn declared<'s, 'a>(declaration: &'s Declaration<'a>) -> (Vec<String>, Option<&'s Expression<'a>>) {
    let Declaration::VariableDeclaration(variables) = declaration else {
        return (declaration.id().map(|id| id.name.to_string()).into_iter().collect(), None);
    };
    let bound = variables.declarations.iter().flat_map(|variable| variable.id.get_binding_identifiers());
    let value = match &variables.declarations[..] {
        [only] => only.init.as_ref(),
        _ => None,
    };
    (bound.map(|id| id.name.to_string()).collect(), value)
}
