//! Walks a file's syntax tree for its [`Summary`]. This part finds what the file defines.

mod uses;

use oxc_ast::AstKind;
use oxc_ast::ast::{self, BindingPattern, ClassElement, Expression, ObjectPropertyKind};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};

use super::summary::{ALL_EXPORTS, Definition, Event, Function, Id, Store, Summary, Value};
use crate::lang::js::frontend::places;
use crate::lang::js::frontend::source::Source;
use crate::model::hash;

pub fn summarise(source: &Source) -> Summary {
    let mut collector = Collector { source, ancestors: Vec::new(), summary: Summary::default() };
    collector.definition(Id::EXPORTS);
    collector.visit_program(source.program);
    let (mut summary, scoping) = (collector.summary, &source.scoping);
    for symbol in scoping.symbol_ids() {
        summary.names.insert(symbol, scoping.symbol_name(symbol).to_owned());
        let flags = scoping.symbol_flags(symbol);
        if flags.is_const_variable() || flags.is_import() {
            summary.constants.insert(symbol);
        }
        if scoping.get_resolved_references(symbol).any(|reference| reference.is_write()) {
            summary.variables.remove(&symbol);
        }
    }
    for comment in &source.program.comments {
        let mut words =
            source.slice(comment.content_span()).split([' ', ',', ':', '\n']).filter(|word| !word.is_empty());
        if matches!(words.next(), Some("global" | "globals")) {
            summary.expected_globals.extend(words.map(str::to_owned));
        }
    }
    summary
}

struct Collector<'s, 'a> {
    source: &'s Source<'a>,
    /// The nodes that hold the current one, outermost first.
    ancestors: Vec<AstKind<'a>>,
    summary: Summary,
}

fn id_of(span: Span) -> Id {
    Id(span.start)
}

impl<'a> Collector<'_, 'a> {
    fn value(&self, expression: &Expression<'a>) -> Value {
        match expression.get_inner_expression() {
            Expression::Identifier(name) => self.variable(name),
            Expression::ThisExpression(_) => self.this(),
            Expression::Super(_) => self.parent_class().unwrap_or(Value::Unknown),
            Expression::FunctionExpression(function) => Value::Defined(id_of(function.span)),
            Expression::ArrowFunctionExpression(arrow) => Value::Defined(id_of(arrow.span)),
            Expression::ClassExpression(class) => Value::Defined(id_of(class.span)),
            Expression::ObjectExpression(object) => Value::Defined(id_of(object.span)),
            Expression::AssignmentExpression(assignment) => self.value(&assignment.right),
            Expression::NewExpression(new) if new.callee.is_specific_id("Promise") => {
                Value::Result(Value::Unknown.into())
            }
            Expression::NewExpression(new) => self.value(&new.callee),
            Expression::CallExpression(call) => self.call_value(call),
            Expression::AwaitExpression(awaited) => match &awaited.argument {
                Expression::ImportExpression(import) => module(places::text(&import.source)),
                _ => Value::Unknown,
            },
            other => other.as_member_expression().map_or(Value::Unknown, |member| self.member_value(member)),
        }
    }

    fn call_value(&self, call: &ast::CallExpression<'a>) -> Value {
        let frozen = call.arguments.first().and_then(ast::Argument::as_expression);
        match (places::required(call), frozen) {
            (Some(specifier), _) => module(Some(specifier)),
            (_, Some(object)) if call.callee.is_specific_member_access("Object", "freeze") => {
                self.value(object)
            }
            _ => Value::Result(self.value(&call.callee).into()),
        }
    }

    fn member_value(&self, member: &ast::MemberExpression<'a>) -> Value {
        match member.static_property_name() {
            Some("exports") if member.object().is_specific_id("module") => Value::Exports,
            Some(name) => self.value(member.object()).member(name),
            None => Value::Unknown,
        }
    }

    fn variable(&self, name: &ast::IdentifierReference) -> Value {
        match self.source.symbol(name) {
            Some(symbol) => Value::Variable(symbol),
            None if name.name == "exports" => Value::Exports,
            None => Value::Global(name.name.to_string()),
        }
    }

    /// What `this` is at the current node.
    fn this(&self) -> Value {
        let binds_this = |node: &AstKind| matches!(node, AstKind::Function(_) | AstKind::ClassBody(_));
        let Some(place) = self.ancestors.iter().rposition(binds_this) else { return Value::Unknown };
        match self.ancestors[..=place] {
            [.., AstKind::Class(class), AstKind::ClassBody(_)]
            | [.., AstKind::Class(class), _, AstKind::MethodDefinition(_), _] => {
                Value::Defined(id_of(class.span))
            }
            [.., AstKind::ObjectExpression(object), AstKind::ObjectProperty(_), _] => {
                Value::Defined(id_of(object.span))
            }
            [.., AstKind::AssignmentExpression(assignment), _] => {
                // As in `Cart.prototype.total = function () {}`.
                let object = assignment.left.as_member_expression().map(ast::MemberExpression::object);
                object.filter(|object| is_named(object)).map_or(Value::Unknown, |object| self.value(object))
            }
            [.., AstKind::Function(function)] if function.is_declaration() => {
                Value::Defined(id_of(function.span))
            }
            _ => Value::Unknown,
        }
    }

    fn parent_class(&self) -> Option<Value> {
        let Value::Defined(class) = self.this() else { return None };
        self.summary.definitions.get(&class)?.parents.first().cloned()
    }

    fn definition(&mut self, id: Id) -> &mut Definition {
        self.summary.definitions.entry(id).or_default()
    }

    /// Notes that the file defines a name, in a way that `form` tells from other ways.
    fn offer(&mut self, name: &str, form: impl std::hash::Hash) {
        let class = self.ancestors.iter().rev().find_map(|node| match node {
            AstKind::Class(class) => class.id.as_ref().map(|id| id.name.as_str()),
            AstKind::VariableDeclarator(variable) => {
                variable.id.get_identifier_name().map(|name| name.as_str())
            }
            _ => None,
        });
        self.summary.offers.insert((name.to_owned(), hash(&(class, form))));
    }

    fn declare(&mut self, name: Option<&ast::BindingIdentifier>, value: Value) {
        self.summary
            .variables
            .extend(name.and_then(|name| name.symbol_id.get()).map(|symbol| (symbol, value)));
    }

    fn function(&mut self, span: Span, is_async: bool, returned: Option<&Expression<'a>>) {
        let returns = returned.map(|value| self.value(value)).into_iter().collect();
        self.definition(id_of(span)).function = Some(Function { is_async, returns });
    }

    fn returned(&mut self, value: &Expression<'a>) {
        let value = self.value(value);
        let around = self.function_around().map(|function| id_of(function.span()));
        if let Some(function) = around.and_then(|id| self.definition(id).function.as_mut()) {
            function.returns.push(value);
        }
    }

    fn function_around(&self) -> Option<AstKind<'a>> {
        let mut ancestors = self.ancestors.iter().rev().copied();
        ancestors.find(|node| matches!(node, AstKind::Function(_) | AstKind::ArrowFunctionExpression(_)))
    }

    fn class(&mut self, class: &ast::Class<'a>) {
        let id = id_of(class.span);
        self.declare(class.id.as_ref(), Value::Defined(id));
        let parent = class.heritage.as_ref().map(|heritage| &heritage.expression);
        // A decorator may add any member.
        let parents = parent.map(|parent| self.value(parent)).into_iter();
        self.definition(id).parents =
            parents.chain(class.decorators.first().map(|_| Value::Unknown)).collect();
        if let Some(name) = &class.id {
            self.offer(&name.name, parent.map(|parent| self.source.slice(parent.span())));
            self.definition(id).class_name = Some(name.name.to_string());
        }
    }

    fn class_body(&mut self, body: &ast::ClassBody<'a>) {
        let Some(id) = self.ancestors.last().map(|class| id_of(class.span())) else { return };
        for element in &body.body {
            let Some(name) = element.static_name() else { continue };
            match element {
                ClassElement::MethodDefinition(method) if method.kind.is_accessor() => {
                    self.accessor(id, &name, method.kind == ast::MethodDefinitionKind::Get);
                }
                ClassElement::MethodDefinition(method) => {
                    self.add_member(
                        id,
                        &name,
                        Value::Defined(id_of(method.value.span)),
                        method.value.r#async,
                    );
                    // TypeScript makes a member of a parameter such as `private total`.
                    let fields =
                        method.value.params.items.iter().filter(|parameter| parameter.has_modifier());
                    for field in fields.filter_map(|parameter| parameter.pattern.get_binding_identifier()) {
                        self.add_member(id, &field.name, Value::Variable(field.symbol_id()), ());
                    }
                }
                ClassElement::PropertyDefinition(field) => {
                    let function = field.value.as_ref().filter(|value| value.is_function());
                    let value = function.map_or(Value::Unknown, |function| self.value(function));
                    self.add_member(id, &name, value, function.is_some_and(is_async));
                }
                _ => self.add_member(id, &name, Value::Unknown, ()),
            }
        }
    }

    fn add_member(&mut self, owner: Id, name: &str, value: Value, form: impl std::hash::Hash) {
        self.offer(name, form);
        self.definition(owner).members.insert(name.to_owned(), value);
    }

    fn accessor(&mut self, owner: Id, name: &str, is_getter: bool) {
        let is_alone = is_getter && !self.definition(owner).members.contains_key(name);
        self.add_member(
            owner,
            name,
            if is_alone { Value::Getter } else { Value::Unknown },
            ("accessor", is_getter),
        );
    }

    fn object(&mut self, object: &ast::ObjectExpression<'a>) {
        let id = id_of(object.span);
        self.definition(id);
        for property in &object.properties {
            let parent = match property {
                ObjectPropertyKind::SpreadProperty(spread) => Some(self.value(&spread.argument)),
                ObjectPropertyKind::ObjectProperty(property) => self.property(id, property),
            };
            self.definition(id).parents.extend(parent);
        }
    }

    /// Returns a source of more members if the property's name is not known.
    fn property(&mut self, owner: Id, property: &ast::ObjectProperty<'a>) -> Option<Value> {
        let Some(name) = property.key.static_name() else { return Some(Value::Unknown) };
        match property.kind {
            ast::PropertyKind::Init => {
                self.add_member(owner, &name, self.value(&property.value), is_async(&property.value))
            }
            kind => self.accessor(owner, &name, kind == ast::PropertyKind::Get),
        }
        None
    }

    fn enumeration(&mut self, enumeration: &ast::TSEnumDeclaration<'a>) {
        let id = id_of(enumeration.span);
        self.declare(Some(&enumeration.id), Value::Defined(id));
        for member in &enumeration.body.members {
            self.add_member(id, &member.id.static_name(), Value::Unknown, enumeration.id.name.as_str());
        }
    }

    fn declarator(&mut self, declarator: &ast::VariableDeclarator<'a>) {
        if let Some((name, value)) = declarator.id.get_identifier_name().zip(declarator.init.as_ref()) {
            self.offer(&name, is_async(value));
        }
        let value = declarator.init.as_ref().map_or(Value::Unknown, |value| self.value(value));
        self.bind(&declarator.id, value);
    }

    fn bind(&mut self, pattern: &BindingPattern<'a>, value: Value) {
        match pattern {
            BindingPattern::BindingIdentifier(name) => self.declare(Some(name), value),
            BindingPattern::ObjectPattern(pattern) => {
                for property in &pattern.properties {
                    let Some(key) = property.key.static_name() else { continue };
                    self.summary
                        .taken
                        .extend(property.value.get_binding_identifier().map(|name| name.symbol_id()));
                    self.bind(&property.value, value.clone().member(&key));
                }
            }
            _ => {}
        }
    }

    /// In `cart: Cart`, the parameter stands for an instance of the class.
    fn parameter(&mut self, parameter: &ast::FormalParameter<'a>) {
        let annotation = parameter.type_annotation.as_ref().map(|annotation| &annotation.type_annotation);
        if let Some(ast::TSType::TSTypeReference(reference)) = annotation
            && let ast::TSTypeName::IdentifierReference(class) = &reference.type_name
        {
            self.bind(&parameter.pattern, self.variable(class));
        }
    }

    fn assignment(&mut self, assignment: &ast::AssignmentExpression<'a>) {
        let Some(target) = assignment.left.as_member_expression() else { return };
        let value = self.value(&assignment.right);
        if self.member_value(target) == Value::Exports {
            self.summary.all_exports = Some(value);
            self.summary.events.push(Event::Exported(ALL_EXPORTS.to_owned()));
        } else if assignment.operator.is_assign() || assignment.operator.is_logical() {
            let (object, name) = (self.value(target.object()), target.static_property_name());
            name.iter().for_each(|name| self.offer(name, is_async(&assignment.right)));
            if object == Value::Exports {
                self.summary.events.extend(name.map(|name| Event::Exported(name.to_owned())));
            }
            // `Cart.prototype = …` gives its instances members that are not listed here.
            let name = name.filter(|name| *name != "prototype").map(str::to_owned);
            self.summary.stores.push(Store { object, name, value });
        }
    }

    /// `Object.assign`, `Object.defineProperty` and their like may give their first argument any member.
    fn reflection(&mut self, call: &ast::CallExpression<'a>) {
        let adds_members = match places::chain(&call.callee)[..] {
            ["Object" | "Reflect", method] => {
                method == "assign" || method.starts_with("define") || method.starts_with("set")
            }
            [.., "inherits"] => true,
            _ => false,
        };
        if adds_members && let Some(object) = call.arguments.first().and_then(ast::Argument::as_expression) {
            self.summary.stores.push(Store { object: self.value(object), name: None, value: Value::Unknown });
        }
    }

    fn import(&mut self, import: &ast::ImportDeclaration<'a>) {
        use ast::ImportDeclarationSpecifier::{
            ImportDefaultSpecifier, ImportNamespaceSpecifier, ImportSpecifier,
        };
        for specifier in import.specifiers.iter().flatten() {
            let whole = module(Some(&import.source.value));
            let value = match specifier {
                ImportSpecifier(named) => whole.member(&named.imported.name()),
                ImportDefaultSpecifier(_) => whole.member("default"),
                ImportNamespaceSpecifier(_) => whole,
            };
            self.summary.taken.insert(specifier.local().symbol_id());
            self.declare(Some(specifier.local()), value);
        }
    }

    /// A function is there before its file runs, and a re-export belongs to another file. Neither is an event.
    fn export(&mut self, name: &str, value: Value) {
        let flags = match value {
            Value::Variable(symbol) => Some(self.source.scoping.symbol_flags(symbol)),
            _ => None,
        };
        if flags.is_some_and(|flags| flags.is_variable() || flags.is_class() || flags.is_enum()) {
            self.summary.events.push(Event::Exported(name.to_owned()));
        }
        self.add_member(Id::EXPORTS, name, value, "export");
    }

    fn module_declaration(&mut self, node: AstKind<'a>) {
        match node {
            AstKind::ImportDeclaration(import) => self.import(import),
            AstKind::ExportDeclaration(export) => {
                let names = match &export.declaration {
                    ast::Declaration::VariableDeclaration(variables) => variables
                        .declarations
                        .iter()
                        .flat_map(|variable| variable.id.get_binding_identifiers())
                        .collect(),
                    other => Vec::from_iter(other.id()),
                };
                for (name, symbol) in names.iter().filter_map(|name| Some((name.name, name.symbol_id.get()?)))
                {
                    self.export(&name, Value::Variable(symbol));
                }
            }
            AstKind::ExportNamedDeclaration(export) => {
                for specifier in &export.specifiers {
                    let ast::ModuleExportName::IdentifierReference(local) = &specifier.local else {
                        continue;
                    };
                    self.export(&specifier.exported.name(), self.variable(local));
                }
            }
            AstKind::ExportFromDeclaration(export) => {
                for specifier in &export.specifiers {
                    let value = module(Some(&export.source.value)).member(&specifier.local.name());
                    self.export(&specifier.exported.name(), value);
                }
            }
            AstKind::ExportAllDeclaration(export) => match &export.exported {
                Some(name) => self.export(&name.name(), module(Some(&export.source.value))),
                None => self.definition(Id::EXPORTS).parents.push(module(Some(&export.source.value))),
            },
            AstKind::ExportDefaultDeclaration(export) => {
                let value = export.declaration.as_expression().map(|value| self.value(value));
                self.export("default", value.unwrap_or(Value::Defined(id_of(export.declaration.span()))));
            }
            _ => return,
        }
        self.summary.is_esm = true;
    }
}

fn module(specifier: Option<&str>) -> Value {
    specifier.map_or(Value::Unknown, |specifier| Value::Module(specifier.to_owned()))
}

fn is_async(value: &Expression) -> bool {
    match value.get_inner_expression() {
        Expression::FunctionExpression(function) => function.r#async,
        Expression::ArrowFunctionExpression(arrow) => arrow.r#async,
        _ => false,
    }
}

/// Whether the expression is a variable, with or without members.
fn is_named(expression: &Expression) -> bool {
    match expression.as_member_expression() {
        Some(member) => is_named(member.object()),
        None => expression.is_identifier_reference(),
    }
}

impl<'a> Visit<'a> for Collector<'_, 'a> {
    fn visit_ts_type(&mut self, _: &ast::TSType<'a>) {}

    fn enter_node(&mut self, node: AstKind<'a>) {
        match node {
            AstKind::Function(function) => {
                self.declare(function.id.as_ref(), Value::Defined(id_of(function.span)));
                function.id.iter().for_each(|name| self.offer(&name.name, function.r#async));
                self.function(function.span, function.r#async && !function.generator, None);
            }
            AstKind::ArrowFunctionExpression(arrow) => {
                self.function(arrow.span, arrow.r#async, arrow.body.as_expression())
            }
            AstKind::ReturnStatement(statement) => {
                statement.argument.iter().for_each(|value| self.returned(value))
            }
            AstKind::Class(class) => self.class(class),
            AstKind::ClassBody(body) => self.class_body(body),
            AstKind::ObjectExpression(object) => self.object(object),
            AstKind::TSEnumDeclaration(enumeration) => self.enumeration(enumeration),
            AstKind::VariableDeclarator(declarator) => self.declarator(declarator),
            AstKind::FormalParameter(parameter) => self.parameter(parameter),
            AstKind::CallExpression(call) => self.reflection(call),
            _ if self.ancestors.len() == 1 => self.module_declaration(node),
            _ => {}
        }
        self.ancestors.push(node);
    }

    /// A node's parts run before it does, so uses and events are noted on the way out.
    fn leave_node(&mut self, node: AstKind<'a>) {
        self.ancestors.pop();
        match node {
            AstKind::AssignmentExpression(assignment) => self.assignment(assignment),
            _ => self.note_use(node),
        }
    }
}
