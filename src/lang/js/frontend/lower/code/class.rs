//! Lowers classes, with their methods and fields.

use oxc_ast::ast::{self, ClassElement};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};

use crate::analysis::outline::Shape;
use crate::lang::js::frontend::bindings::Binder;
use crate::lang::js::frontend::lower::{Header, Lowerer, Scope};
use crate::lang::js::frontend::module::{Content, Place, Root};
use crate::lang::js::frontend::scan::{Definition, Scanner, Surroundings};
use crate::model::Site;

/// What a member needs to know about its class.
struct Class {
    name: String,
    /// Where the class is kept.
    place: Place,
    /// The site of the statement that makes the class.
    site: Site,
    is_decorated: bool,
}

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

/// Makes a [`Field`] from either of the parser's two types for one, which share these names and no trait.
macro_rules! field {
    ($property:expr) => {
        Field {
            range: $property.span,
            decorators: &$property.decorators,
            key: &$property.key,
            annotation: $property.type_annotation.as_deref(),
            value: $property.value.as_ref(),
            is_static: $property.r#static,
            is_computed: $property.computed,
        }
    };
}

fn scan_decorators_and_base<'a>(class: &ast::Class<'a>, scanner: &mut Scanner<'_, 'a>) {
    scan_decorators(&class.decorators, scanner);
    if let Some(base) = &class.heritage {
        scanner.visit_expression(&base.expression);
    }
}

fn scan_decorators<'a>(decorators: &[ast::Decorator<'a>], scanner: &mut Scanner<'_, 'a>) {
    for decorator in decorators {
        scanner.visit_decorator(decorator);
    }
}

impl<'s, 'a> Lowerer<'s, 'a> {
    pub(super) fn class(
        &mut self,
        syntax: &'a ast::Class<'a>,
        mut header: Header,
        mut scanner: Scanner<'s, 'a>,
        scope: &Scope,
    ) {
        scan_decorators_and_base(syntax, &mut scanner);
        let range = Span::new(header.range.start.min(syntax.span.start), syntax.body.span.start);
        let place = match header
            .bindings
            .iter_mut()
            .find(|binding| binding.declared.content == Content::Definition)
        {
            Some(binding) => {
                // What it extends, and its decorators, matter to whoever uses the class.
                let mut behaviour = self.scanner(scope);
                scan_decorators_and_base(syntax, &mut behaviour);
                binding.declared.content = Content::Value;
                binding.declared.hash = behaviour.hash();
                binding.value = range;
                Some(binding.declared.place.clone())
            }
            None => header.name.as_ref().and_then(|name| self.place_of_class_expression(name, scope)),
        };
        let class = Class {
            name: header.name.clone().unwrap_or_default(),
            place: place.unwrap_or(Place::new(Root::Exports)),
            site: header.site.clone(),
            is_decorated: !syntax.decorators.is_empty(),
        };
        let inside = self.add(Header { shape: Shape::Class, tag: "class", range, ..header }, scanner, scope);
        for element in &syntax.body.body {
            match element {
                ClassElement::StaticBlock(block) => {
                    let inside_block = self.group(Shape::Container, "static", block.span, &inside);
                    self.block(&block.body, &inside_block);
                }
                ClassElement::MethodDefinition(method) => self.method(method, &class, &inside),
                ClassElement::PropertyDefinition(property) => self.field(&field!(property), &class, &inside),
                ClassElement::AccessorProperty(property) => self.field(&field!(property), &class, &inside),
                ClassElement::TSIndexSignature(_) => {}
            }
        }
    }

    /// Finds where the statement around a class keeps it, as `exports.Cart = class {}` does.
    fn place_of_class_expression(&self, name: &str, scope: &Scope) -> Option<Place> {
        let mut around = self.module.facts[scope.parent].declared.iter();
        let declared = around
            .find(|declared| declared.content == Content::Definition && declared.name.ends_with(name))?;
        Some(declared.place.clone())
    }

    fn name_of_key(&self, key: &ast::PropertyKey) -> String {
        key.name().map_or_else(|| format!("[{}]", self.source.slice(key.span())), |name| name.into_owned())
    }

    /// Adds a type to a hash. A decorator can read the types of what it is on, so there they are not inert.
    fn scan_type(&self, annotation: Option<&ast::TSTypeAnnotation>, scanner: &mut Scanner) {
        if let Some(annotation) = annotation {
            scanner.word(&self.source.slice(annotation.span).split_whitespace().collect::<String>());
        }
    }

    fn method(&mut self, method: &'a ast::MethodDefinition<'a>, class: &Class, scope: &Scope) {
        let mut scanner = self.scanner(scope);
        scan_decorators(&method.decorators, &mut scanner);
        let parameters = &method.value.params.items;
        let types_matter = !method.decorators.is_empty()
            || (method.kind.is_constructor() && class.is_decorated)
            || parameters.iter().any(|parameter| !parameter.decorators.is_empty());
        if types_matter {
            for parameter in parameters {
                self.scan_type(parameter.type_annotation.as_deref(), &mut scanner);
            }
            self.scan_type(method.value.return_type.as_deref(), &mut scanner);
        }
        scanner.token((method.kind as u8, method.r#static, method.computed));
        scanner.visit_property_key(&method.key);
        let mut header = Header::new(Shape::Function, "function", method.span, &class.site);
        header.facts.behaviour = scanner.hash();
        let named = Surroundings::Named(self.name_of_key(&method.key));
        self.definition(Definition::Function(&method.value), named, header, scanner, scope);
    }

    fn field(&mut self, field: &Field<'a>, class: &Class, scope: &Scope) {
        let is_decorated = !field.decorators.is_empty();
        let is_only_a_type = field.value.is_none() && !is_decorated && self.source.is_typescript();
        if is_only_a_type {
            return;
        }
        let mut scanner = self.scanner(scope);
        if is_decorated {
            scan_decorators(field.decorators, &mut scanner);
            self.scan_type(field.annotation, &mut scanner);
        }
        scanner.token((field.is_static, field.is_computed));
        scanner.visit_property_key(field.key);
        let key = self.name_of_key(field.key);
        let mut header = Header::new(Shape::Statement, "field", field.range, &class.site);
        if let Some(definition) = field.value.and_then(Definition::of) {
            header.facts.behaviour = scanner.hash();
            return self.definition(definition, Surroundings::Named(key), header, scanner, scope);
        }
        if let Some(value) = field.value {
            header.facts = self.mutants(|mutator| mutator.visit_expression(value));
            if !field.is_static {
                // Each new instance evaluates it.
                scanner.in_function = true;
                scanner.may_skip("initial value", value);
            }
            scanner.visit_expression(value);
        }

        let name = format!("{}.{key}", class.name);
        let mut binder = Binder::new(self.source);
        if is_decorated {
            binder.add(&name, class.place.clone(), Content::Value, scanner.hash(), field.range);
        } else if field.is_static
            && let Some(value) = field.value
        {
            binder.value(&name, class.place.clone().member(&key), value);
        }
        self.add(Header { bindings: binder.bindings, ..header }, scanner, scope);
    }
}
