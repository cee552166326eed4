//! Lowers functions and classes, wherever they stand.

use oxc_ast::ast::{self, ArrowFunctionBody, ClassElement};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};

use super::{Header, Lowerer, Scope};
use crate::analysis::outline::Shape;
use crate::lang::js::frontend::assertions::Block;
use crate::lang::js::frontend::bindings::Binder;
use crate::lang::js::frontend::module::{Body, Kind, Place, Root};
use crate::lang::js::frontend::probes::Insertion;
use crate::lang::js::frontend::scan::{Code, Role, Scanner};
use crate::model::{BodyKind, Probe, Site, hash};

/// A field of a class, with or without `accessor`.
struct Field<'a> {
    range: Span,
    decorators: &'a [ast::Decorator<'a>],
    key: &'a ast::PropertyKey<'a>,
    annotation: Option<&'a ast::TSTypeAnnotation<'a>>,
    value: Option<&'a ast::Expression<'a>>,
    is_static: bool,
    is_computed: bool,
}

macro_rules! field {
    ($it:expr) => {
        Field {
            range: $it.span,
            decorators: &$it.decorators,
            key: &$it.key,
            annotation: $it.type_annotation.as_deref(),
            value: $it.value.as_ref(),
            is_static: $it.r#static,
            is_computed: $it.computed,
        }
    };
}

impl<'s, 'a> Lowerer<'s, 'a> {
    /// `scanner` holds what the declaration around the code adds to it.
    pub(super) fn code(
        &mut self,
        code: Code<'a>,
        role: Role,
        mut header: Header,
        mut scanner: Scanner<'s, 'a>,
        scope: &Scope,
    ) {
        let own_name = match code {
            Code::Function(it) => it.id.as_ref(),
            Code::Class(it) => it.id.as_ref(),
            Code::Arrow(_) => None,
        };
        header.name = match &role {
            Role::Named(name) | Role::Block(_, name) => Some(name.clone()),
            _ => own_name.map(|it| it.name.to_string()),
        };
        let (parameters, block, value, flags) = match code {
            Code::Class(class) => return self.class(class, header, scanner, scope),
            Code::Function(it) if it.body.is_none() => return,
            Code::Function(it) => (&it.params, it.body.as_deref(), None, (false, it.r#async, it.generator)),
            Code::Arrow(it) => match &it.body {
                ArrowFunctionBody::FunctionBody(body) => {
                    (&it.params, Some(&**body), None, (true, it.r#async, false))
                }
                other => (&it.params, None, other.as_expression(), (true, it.r#async, false)),
            },
        };
        let in_function = scope.in_function || !matches!(role, Role::Wrapper);
        let directives =
            Vec::from_iter(block.iter().flat_map(|it| &it.directives).map(|it| it.directive.as_str()));
        let mut signature = self.scanner(scope);
        scanner.in_function = in_function;
        for scanner in [&mut scanner, &mut signature] {
            scanner.token((flags, &directives));
            scanner.visit_formal_parameters(parameters);
        }
        header.facts.behaviour = hash(&(header.facts.behaviour, signature.hash(), &header.name));
        (header.shape, header.tag) =
            (if in_function { Shape::Function } else { Shape::Statement }, "function");
        header.range = Span::new(header.range.start, parameters.span.end.max(header.range.start));
        let name = header.name.clone();
        let inside = self.add(header, scanner, scope);
        // Functions in its defaults and decorators are reached by being called, as no statement makes them.
        for child in self.node(&inside).children.clone() {
            let child = &mut self.module.outline.nodes[child];
            child.site = child.entry.clone().or(child.site.take());
        }
        let mut inside = Scope { in_function, ..inside };
        self.enter(code, role, name, &mut inside);
        if let Some(block) = block {
            self.node(&inside).entry = Some(self.entry(&block.statements, block.span));
            self.block(&block.statements, &inside);
        } else if let Some(value) = value {
            let site =
                self.site(Probe::Statement, value.span(), vec![Insertion::of(Probe::Part, value.span())]);
            self.node(&inside).entry = Some(site.clone());
            self.returned(Some(value), Header::new(Shape::Statement, "return", value.span(), &site), &inside);
        }
    }

    /// Starts a body for a test, or for a named function that is in none.
    fn enter(&mut self, code: Code, role: Role, name: Option<String>, inside: &mut Scope) {
        let kind =
            if matches!(role, Role::Block(Block::Test, _)) { BodyKind::Test } else { BodyKind::Helper };
        let name = match role {
            Role::Block(block, title) if self.holds_tests => {
                inside.titles.push(title);
                inside.in_test |= block == Block::Test;
                (block == Block::Test).then(|| inside.titles.join(" > "))
            }
            _ => name.filter(|_| self.holds_tests && inside.body.is_none()),
        };
        // A callback may never be called.
        inside.is_conditional = name.is_none();
        if let Some(name) = name {
            inside.body = Some(self.module.bodies.len());
            let (node, text) = (inside.parent, self.source.slice(code.span()).to_owned());
            self.module.bodies.push(Body {
                kind,
                node,
                name,
                text,
                assertions: Vec::new(),
                is_conditional: false,
            });
        }
    }

    /// A decorator can read the types of what it is on, so there they are no longer inert.
    fn decorate(
        &self,
        scanner: &mut Scanner<'s, 'a>,
        decorators: &[ast::Decorator<'a>],
        types: &[Option<&ast::TSTypeAnnotation>],
        matter: bool,
    ) {
        decorators.iter().for_each(|it| scanner.visit_decorator(it));
        for annotation in types.iter().flatten().filter(|_| matter || !decorators.is_empty()) {
            scanner.word(&self.source.slice(annotation.span).split_whitespace().collect::<String>());
        }
    }

    fn class(
        &mut self,
        class: &'a ast::Class<'a>,
        mut header: Header,
        mut scanner: Scanner<'s, 'a>,
        scope: &Scope,
    ) {
        let mut behaviour = self.scanner(scope);
        for scanner in [&mut scanner, &mut behaviour] {
            self.decorate(scanner, &class.decorators, &[], false);
            class.heritage.iter().for_each(|it| scanner.visit_expression(&it.expression));
        }
        let range = Span::new(header.range.start.min(class.span.start), class.body.span.start);
        let declared = header.bindings.iter_mut().find(|it| it.declared.kind == Kind::Code);
        let place = declared.map(|binding| {
            // What it extends, and its decorators, matter to whoever uses the class.
            (binding.declared.kind, binding.declared.hash) = (Kind::Value, behaviour.hash());
            binding.value = range;
            binding.declared.place.clone()
        });
        let place = place.or_else(|| {
            let around = self.module.facts[scope.parent].declared.iter();
            let mut named = around.filter(|it| {
                it.kind == Kind::Code && header.name.as_ref().is_some_and(|name| it.name.ends_with(name))
            });
            named.next().map(|it| it.place.clone())
        });
        let (site, name) = (header.site.clone(), header.name.clone().unwrap_or_default());
        let inside = self.add(Header { shape: Shape::Class, tag: "class", range, ..header }, scanner, scope);
        for element in &class.body.body {
            let field = match element {
                ClassElement::StaticBlock(it) => {
                    let block = self.group(Shape::Container, "static", it.span, &inside);
                    self.block(&it.body, &block);
                    continue;
                }
                ClassElement::MethodDefinition(it) => {
                    self.method(it, !class.decorators.is_empty(), &site, &inside);
                    continue;
                }
                ClassElement::PropertyDefinition(it) => field!(it),
                ClassElement::AccessorProperty(it) => field!(it),
                ClassElement::TSIndexSignature(_) => continue,
            };
            self.field(&field, (&name, place.clone()), &site, &inside);
        }
    }

    fn key(&self, key: &ast::PropertyKey) -> String {
        key.name().map_or_else(|| format!("[{}]", self.source.slice(key.span())), |name| name.into_owned())
    }

    fn method(
        &mut self,
        it: &'a ast::MethodDefinition<'a>,
        in_decorated_class: bool,
        site: &Site,
        scope: &Scope,
    ) {
        let parameters = &it.value.params.items;
        let mut types = Vec::from_iter(parameters.iter().map(|it| it.type_annotation.as_deref()));
        types.push(it.value.return_type.as_deref());
        let matter = it.kind.is_constructor() && in_decorated_class
            || parameters.iter().any(|it| !it.decorators.is_empty());
        let mut scanner = self.scanner(scope);
        self.decorate(&mut scanner, &it.decorators, &types, matter);
        scanner.token((it.kind as u8, it.r#static, it.computed));
        scanner.visit_property_key(&it.key);
        let mut header = Header::new(Shape::Function, "function", it.span, site);
        header.facts.behaviour = scanner.hash();
        self.code(Code::Function(&it.value), Role::Named(self.key(&it.key)), header, scanner, scope);
    }

    /// `class` is its name, and where it is kept.
    fn field(&mut self, field: &Field<'a>, class: (&str, Option<Place>), site: &Site, scope: &Scope) {
        if field.value.is_none() && field.decorators.is_empty() && self.source.is_typescript() {
            return;
        }
        let (key, mut scanner, mut binder) =
            (self.key(field.key), self.scanner(scope), Binder::new(self.source));
        self.decorate(&mut scanner, field.decorators, &[field.annotation], false);
        scanner.token((field.is_static, field.is_computed));
        scanner.visit_property_key(field.key);
        let mut header = Header::new(Shape::Statement, "field", field.range, site);
        if let Some(code) = field.value.and_then(Code::of) {
            header.facts.behaviour = scanner.hash();
            return self.code(code, Role::Named(key), header, scanner, scope);
        }
        let (name, place) = (format!("{}.{key}", class.0), class.1.unwrap_or(Place::new(Root::Exports)));
        if let Some(value) = field.value {
            header.facts = self.mutants(|mutator| mutator.visit_expression(value));
            if !field.is_static {
                // Each new instance evaluates it.
                scanner.in_function = true;
                scanner.may_skip("initial value", value);
            }
            scanner.visit_expression(value);
        }
        match field.value {
            Some(value) if field.is_static && field.decorators.is_empty() => {
                binder.value(&name, place.member(&key), value)
            }
            _ if field.decorators.is_empty() => {}
            _ => binder.add(&name, place, Kind::Value, scanner.hash(), field.range),
        }
        self.add(Header { bindings: binder.bindings, ..header }, scanner, scope);
    }
}
