//! Rewrites a file so that the runtime sees the calls of some of its functions. Lines stay as they were.

use std::collections::{BTreeMap, HashMap};

use oxc_allocator::Allocator;
use oxc_ast::ast::{
    self, ArrowFunctionBody, ClassElement, Expression, MethodDefinitionKind, ObjectPropertyKind,
    PropertyKind, Statement, TSAccessibility, TSType,
};
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span};
use serde_json::{Value, json};

use super::module::Module;
use super::probes::{global, with_pieces};
use super::source::Source;
use crate::analysis::outline::Shape;

/// `numbers` has the functions to watch by their names. `module` was lowered from `text`.
pub fn watched(text: &str, module: &Module, numbers: &BTreeMap<&str, usize>) -> String {
    let (allocator, outline) = (Allocator::default(), &module.outline);
    // The compiler of a component moves its code about, so no call of it has inputs of its own.
    let source =
        Source::parse(&allocator, &outline.file, text).ok().filter(|source| source.component.is_none());
    let Some(source) = source else { return text.to_owned() };
    let functions = outline.nodes.iter().enumerate().filter(|(_, node)| node.shape == Shape::Function);
    let by_body = functions.filter_map(|(function, node)| {
        let body = source.lines.range(node.entry.as_ref()?.span)?;
        Some((body.start, *numbers.get(outline.name_for_watching(function).as_str())?))
    });
    let mut watcher = Watcher { source: &source, by_body: by_body.collect(), insertions: Vec::new() };
    watcher.visit_program(source.program);
    watcher.insertions.sort_by_key(|(offset, _)| *offset);
    with_pieces(text, watcher.insertions)
}

struct Watcher<'s, 'a> {
    source: &'s Source<'a>,
    /// The number of each function to watch, by the offset at which its body starts.
    by_body: HashMap<u32, usize>,
    /// Those at one offset keep their order.
    insertions: Vec<(u32, String)>,
}

/// A parameter's default or a value of its type, from which other values can be derived.
fn sample(parameter: &ast::FormalParameter) -> Value {
    let annotation = parameter.type_annotation.as_ref().map(|annotation| &annotation.type_annotation);
    match (parameter.initializer.as_deref(), annotation) {
        (Some(Expression::NumericLiteral(number)), _) => json!(number.value),
        (Some(Expression::StringLiteral(text)), _) => json!(text.value.as_str()),
        (Some(Expression::BooleanLiteral(truth)), _) => json!(truth.value),
        (_, Some(TSType::TSNumberKeyword(_))) => json!(2),
        (_, Some(TSType::TSStringKeyword(_))) => json!("x"),
        (_, Some(TSType::TSBooleanKeyword(_))) => json!(true),
        _ => Value::Null,
    }
}

/// The keys of the members that TypeScript calls private, which are public once the code runs.
fn hidden_keys(class: &ast::ClassBody) -> Vec<String> {
    let is_hidden = |access| matches!(access, Some(TSAccessibility::Private | TSAccessibility::Protected));
    let mut keys = Vec::new();
    for member in &class.body {
        keys.extend(member.static_name().filter(|_| is_hidden(member.accessibility())).map(String::from));
        if let ClassElement::MethodDefinition(method) = member {
            let fields = method.value.params.items.iter().filter(|field| is_hidden(field.accessibility));
            keys.extend(
                fields.filter_map(|field| field.pattern.get_identifier_name()).map(|name| name.to_string()),
            );
        }
    }
    keys
}

impl<'a> Watcher<'_, 'a> {
    /// One of the `hooks` in `calls/index.js`.
    fn hook(&self, name: &str) -> String {
        format!("({}.__verdiff_watch_{name}__||Object)", global(&self.source.path))
    }

    /// What the runtime calls a `Subject`, if the function with this body is watched.
    fn describe(&self, body: Span, parameters: &ast::FormalParameters, kind: &str) -> Option<Value> {
        let described = parameters.items.iter().map(|parameter| {
            json!({ "isOptional": parameter.optional || parameter.initializer.is_some(), "like": sample(parameter) })
        });
        Some(
            json!({ "number": self.by_body.get(&body.start)?, "kind": kind, "parameters": Vec::from_iter(described) }),
        )
    }

    fn describe_function(&self, function: &ast::Function, kind: &str) -> Option<Value> {
        self.describe(function.body.as_ref()?.span, &function.params, kind)
    }

    fn describe_member(&self, key: &ast::PropertyKey, function: &ast::Function, kind: &str) -> Option<Value> {
        let mut description = self.describe_function(function, kind)?;
        description["key"] = json!(key.static_name()?);
        Some(description)
    }

    /// The hook that an expression is to be handed to, with its second argument.
    fn wrapping_of(&self, expression: &Expression) -> Option<(&'static str, Value)> {
        match expression {
            Expression::FunctionExpression(function) => {
                Some(("function", self.describe_function(function, "function")?))
            }
            Expression::ArrowFunctionExpression(arrow) => {
                let body = match &arrow.body {
                    ArrowFunctionBody::FunctionBody(block) => block.span,
                    value => value.as_expression()?.span(),
                };
                Some(("function", self.describe(body, &arrow.params, "function")?))
            }
            Expression::ObjectExpression(object) => {
                let members = Vec::from_iter(object.properties.iter().filter_map(|member| {
                    let (property, function) = method_of(member)?;
                    let kind = match property.kind {
                        PropertyKind::Init => "function",
                        PropertyKind::Get => "getter",
                        PropertyKind::Set => "setter",
                    };
                    self.describe_member(&property.key, function, kind)
                }));
                (!members.is_empty()).then(|| ("members", members.into()))
            }
            _ => None,
        }
    }

    /// Only says that the function ran, as it can have no stand-in.
    fn note_entry(&mut self, function: &ast::Function) {
        let Some(body) = &function.body else { return };
        if let Some(number) = self.by_body.get(&body.span.start) {
            self.insertions.push((body.span.start + 1, format!("{}({number});", self.hook("entered"))));
        }
    }
}

/// A method, a getter or a setter, whose function is no expression in the text.
fn method_of<'n, 'a>(
    member: &'n ObjectPropertyKind<'a>,
) -> Option<(&'n ast::ObjectProperty<'a>, &'n ast::Function<'a>)> {
    let property =
        member.as_property().filter(|property| property.method || property.kind != PropertyKind::Init)?;
    match &property.value {
        Expression::FunctionExpression(function) => Some((property, function)),
        _ => None,
    }
}

fn declared_by<'n, 'a>(statement: &'n Statement<'a>) -> Option<&'n ast::Function<'a>> {
    use ast::{Declaration, ExportDefaultDeclarationKind};
    match statement {
        Statement::FunctionDeclaration(function) => Some(function),
        Statement::ExportDeclaration(export) => match &export.declaration {
            Declaration::FunctionDeclaration(function) => Some(function),
            _ => None,
        },
        Statement::ExportDefaultDeclaration(export) => match &export.declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(function) => Some(function),
            _ => None,
        },
        _ => None,
    }
}

impl<'a> Visit<'a> for Watcher<'_, 'a> {
    /// A declared function exists from the start of its block, so that is where its name gets the stand-in.
    fn visit_statements(&mut self, statements: &oxc_allocator::Vec<'a, Statement<'a>>) {
        for function in statements.iter().filter_map(declared_by) {
            let Some(description) = self.describe_function(function, "function") else { continue };
            let hook = self.hook("function");
            match &function.id {
                Some(ast::BindingIdentifier { name, .. }) => {
                    let start = super::lower::start_of(&statements[0]);
                    self.insertions.push((start, format!(";{name}={hook}({name},{description});")));
                }
                None => self.insertions.extend([
                    (function.span.start, format!("({hook}(")),
                    (function.span.end, format!(",{description}));")),
                ]),
            }
        }
        walk::walk_statements(self, statements);
    }

    fn visit_expression(&mut self, expression: &Expression<'a>) {
        let Some((hook, description)) = self.wrapping_of(expression) else {
            return walk::walk_expression(self, expression);
        };
        self.insertions.push((expression.span().start, format!("({}(", self.hook(hook))));
        walk::walk_expression(self, expression);
        self.insertions.push((expression.span().end, format!(",{description}))")));
    }

    fn visit_object_property_kind(&mut self, member: &ObjectPropertyKind<'a>) {
        match method_of(member) {
            Some((property, _)) => walk::walk_expression(self, &property.value),
            None => walk::walk_object_property_kind(self, member),
        }
    }

    fn visit_class_body(&mut self, class: &ast::ClassBody<'a>) {
        let mut set_up = String::new();
        let hidden = hidden_keys(class);
        if !hidden.is_empty() {
            set_up += &format!("{}(this.prototype,{});", self.hook("hidden"), json!(hidden));
        }
        let mut endings = Vec::new();
        for member in &class.body {
            let ClassElement::MethodDefinition(method) = member else { continue };
            let kind = match method.kind {
                MethodDefinitionKind::Constructor => "constructor",
                MethodDefinitionKind::Method => "method",
                MethodDefinitionKind::Get => "getter",
                MethodDefinitionKind::Set => "setter",
            };
            match (self.describe_member(&method.key, &method.value, kind), &method.value.body) {
                (Some(description), Some(body)) if method.kind.is_constructor() => {
                    self.note_entry(&method.value);
                    let ending = format!(";{}(this,{description},Array.from(arguments));", self.hook("made"));
                    endings.push((body.span.end - 1, ending));
                }
                (Some(description), _) => {
                    let holder = if method.r#static { "this" } else { "this.prototype" };
                    set_up += &format!("{}({holder},[{description}]);", self.hook("members"));
                }
                (None, _) => self.note_entry(&method.value),
            }
        }
        if !set_up.is_empty() {
            self.insertions.push((class.span.start + 1, format!("static{{{set_up}}}")));
        }
        walk::walk_class_body(self, class);
        self.insertions.extend(endings);
    }
}
