//! Finds the places that a statement fills, and the expression that fills each.

use oxc_ast::ast::{self, BindingPattern, Expression, ObjectPropertyKind};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};

use super::module::{Declared, Kind, Place, Root};
use super::places;
use super::scan::{Code, Scanner};
use super::source::Source;
use crate::model::hash;

pub struct Binding {
    pub declared: Declared,
    /// Of the expression that fills it.
    pub value: Span,
    /// The statement acts on an object that exists, so what it reads may be used there and then.
    pub is_effect: bool,
}

pub struct Binder<'s, 'a> {
    source: &'s Source<'a>,
    pub bindings: Vec<Binding>,
}

/// The object literal in an expression, if it is one or merely freezes one.
fn table<'a, 'b>(value: &'b Expression<'a>) -> Option<&'b ast::ObjectExpression<'a>> {
    match value.get_inner_expression() {
        Expression::ObjectExpression(it) => Some(it),
        Expression::CallExpression(it) if it.callee.is_specific_member_access("Object", "freeze") => {
            table(it.arguments.first()?.as_expression()?)
        }
        _ => None,
    }
}

impl<'s, 'a> Binder<'s, 'a> {
    pub fn new(source: &'s Source<'a>) -> Self {
        Self { source, bindings: Vec::new() }
    }

    pub fn add(&mut self, name: &str, place: Place, kind: Kind, hash: u64, value: Span) {
        let declared = Declared { name: name.to_owned(), place, kind, hash };
        self.bindings.push(Binding { declared, value, is_effect: false });
    }

    pub fn hashed(&self, value: &Expression<'a>) -> u64 {
        let mut scanner = Scanner::new(self.source, false);
        scanner.visit_expression(value);
        scanner.hash()
    }

    /// A global's value is whatever the environment made it, so naming one is no mere alias.
    fn aliased(&self, value: &Expression<'a>) -> Option<Place> {
        places::of(self.source, value).filter(|it| !matches!(it.root, Root::Global(_) | Root::This))
    }

    pub fn value(&mut self, name: &str, place: Place, value: &'a Expression<'a>) {
        if let Some(object) = table(value).filter(|it| !it.properties.is_empty()) {
            return self.table(name, place, object);
        }
        let kind = match self.aliased(value) {
            Some(from) => Kind::Alias(from),
            None if Code::of(value).is_some() => Kind::Code,
            None => Kind::Value,
        };
        self.add(name, place, kind, self.hashed(value), value.span());
    }

    fn table(&mut self, name: &str, place: Place, object: &'a ast::ObjectExpression<'a>) {
        let mut keys = Vec::new();
        for property in &object.properties {
            match property {
                ObjectPropertyKind::ObjectProperty(it) => match it.key.static_name() {
                    Some(key) => {
                        keys.push(hash(&(&key, it.kind as u8)));
                        self.value(&format!("{name}.{key}"), place.clone().member(&key), &it.value);
                    }
                    None => {
                        let own =
                            hash(&(it.key.as_expression().map(|it| self.hashed(it)), self.hashed(&it.value)));
                        keys.push(own);
                        self.add(name, place.clone(), Kind::Value, own, it.span);
                    }
                },
                ObjectPropertyKind::SpreadProperty(it) => {
                    keys.push(self.hashed(&it.argument));
                    self.value(name, place.clone(), &it.argument);
                }
            }
        }
        self.add(name, place, Kind::Table, hash(&keys), object.span);
    }

    pub fn declarator(&mut self, declarator: &'a ast::VariableDeclarator<'a>) {
        let Some(value) = &declarator.init else { return };
        let symbol = |it: &ast::BindingIdentifier| Place::new(Root::Symbol(it.symbol_id()));
        let mut others = declarator.id.get_binding_identifiers();
        match (&declarator.id, self.aliased(value)) {
            (BindingPattern::BindingIdentifier(it), _) => return self.value(&it.name, symbol(it), value),
            (BindingPattern::ObjectPattern(pattern), Some(from)) => {
                for property in &pattern.properties {
                    if let (Some(key), BindingPattern::BindingIdentifier(it)) =
                        (property.key.static_name(), &property.value)
                    {
                        let (kind, own) =
                            (Kind::Alias(from.clone().member(&key)), hash(&(&key, self.hashed(value))));
                        self.add(&it.name, symbol(it), kind, own, value.span());
                        others.retain(|other| other.span != it.span);
                    }
                }
            }
            _ => {}
        }
        let mut scanner = Scanner::new(self.source, false);
        scanner.visit_variable_declarator(declarator);
        others
            .iter()
            .for_each(|it| self.add(&it.name, symbol(it), Kind::Value, scanner.hash(), declarator.span));
    }

    /// An assignment fills its target. A call of a method changes the object that it is called on.
    pub fn expression(&mut self, expression: &'a Expression<'a>) {
        let (name, target) = match expression.get_inner_expression() {
            Expression::AssignmentExpression(it) => {
                let (name, target) =
                    (self.source.slice(it.left.span()), places::of_target(self.source, &it.left));
                if let Some(place) = target.clone().filter(|_| it.operator.is_assign()) {
                    // In `module.exports = exports = value`, both take the value.
                    let mut value = &it.right;
                    if let Expression::AssignmentExpression(_) = value {
                        self.expression(value);
                    }
                    while let Expression::AssignmentExpression(inner) = value {
                        value = &inner.right;
                    }
                    return self.value(name, place, value);
                }
                (name, target)
            }
            Expression::CallExpression(it) => {
                let assigned = it.arguments.first().and_then(ast::Argument::as_expression);
                let object = match places::chain(&it.callee)[..] {
                    ["Object", "assign" | "defineProperty" | "defineProperties"] => assigned,
                    _ => it.callee.as_member_expression().map(ast::MemberExpression::object),
                };
                let Some(object) = object else { return };
                (self.source.slice(object.span()), places::of(self.source, object))
            }
            _ => return,
        };
        if let Some(place) = target {
            let declared =
                Declared { name: name.to_owned(), place, kind: Kind::Value, hash: self.hashed(expression) };
            self.bindings.push(Binding { declared, value: expression.span(), is_effect: true });
        }
    }

    /// A member with no value of its own takes it from those before.
    pub fn enumeration(&mut self, it: &'a ast::TSEnumDeclaration<'a>) {
        let (whole, mut value) = (Place::new(Root::Symbol(it.id.symbol_id())), 0);
        let mut names = Vec::new();
        for member in &it.body.members {
            let key = member.id.static_name();
            value = member.initializer.as_ref().map_or(hash(&value), |it| self.hashed(it));
            self.add(
                &format!("{}.{key}", it.id.name),
                whole.clone().member(&key),
                Kind::Value,
                value,
                member.span,
            );
            names.push(key.to_string());
        }
        self.add(&it.id.name, whole, Kind::Table, hash(&names), it.span);
    }
}
