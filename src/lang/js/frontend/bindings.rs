//! Finds the places that a statement fills, and the expression that fills each.

use oxc_ast::ast::{self, BindingPattern, Expression, ObjectPropertyKind};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};

use super::module::{Content, Declared, Place, Root};
use super::places;
use super::scan::{Definition, Scanner};
use super::source::Source;
use crate::model::hash;

/// A place that a statement fills.
pub struct Binding {
    pub declared: Declared,
    /// The range of the expression that fills the place.
    pub value: Span,
    /// Whether the statement acts on an object that exists, so what it reads may be used there and then.
    pub is_effect: bool,
}

/// Gathers the bindings of one statement.
pub struct Binder<'s, 'a> {
    source: &'s Source<'a>,
    pub bindings: Vec<Binding>,
}

/// Gives the object literal in an expression, if it is one or merely freezes one.
fn table<'a, 'b>(value: &'b Expression<'a>) -> Option<&'b ast::ObjectExpression<'a>> {
    match value.get_inner_expression() {
        Expression::ObjectExpression(object) => Some(object),
        Expression::CallExpression(call) if call.callee.is_specific_member_access("Object", "freeze") => {
            table(call.arguments.first()?.as_expression()?)
        }
        _ => None,
    }
}

fn place_of(name: &ast::BindingIdentifier) -> Place {
    Place::new(Root::Symbol(name.symbol_id()))
}

/// Gives the object that a call may change: the one whose method it is, or the first given to `Object.assign`.
fn changed_object<'a, 'b>(call: &'b ast::CallExpression<'a>) -> Option<&'b Expression<'a>> {
    match places::chain(&call.callee)[..] {
        ["Object", "assign" | "defineProperty" | "defineProperties"] => {
            call.arguments.first()?.as_expression()
        }
        _ => call.callee.as_member_expression().map(ast::MemberExpression::object),
    }
}

impl<'s, 'a> Binder<'s, 'a> {
    pub fn new(source: &'s Source<'a>) -> Self {
        Self { source, bindings: Vec::new() }
    }

    pub fn add(&mut self, name: &str, place: Place, content: Content, hash: u64, value: Span) {
        let declared = Declared { name: name.to_owned(), place, content, hash };
        self.bindings.push(Binding { declared, value, is_effect: false });
    }

    pub fn hashed(&self, value: &Expression<'a>) -> u64 {
        let mut scanner = Scanner::outside_functions(self.source);
        scanner.visit_expression(value);
        scanner.hash()
    }

    /// Gives the place for which the value is just another name. A global is never one: its value is
    /// whatever the environment made it.
    fn aliased(&self, value: &Expression<'a>) -> Option<Place> {
        places::of(self.source, value).filter(|place| !matches!(place.root, Root::Global(_) | Root::This))
    }

    /// Binds a place to a value. Each key of an object literal is bound by itself.
    pub fn value(&mut self, name: &str, place: Place, value: &'a Expression<'a>) {
        if let Some(object) = table(value).filter(|object| !object.properties.is_empty()) {
            return self.table(name, place, object);
        }
        let content = match self.aliased(value) {
            Some(from) => Content::Alias(from),
            None if Definition::of(value).is_some() => Content::Definition,
            None => Content::Value,
        };
        self.add(name, place, content, self.hashed(value), value.span());
    }

    fn table(&mut self, name: &str, place: Place, object: &'a ast::ObjectExpression<'a>) {
        let mut keys = Vec::new();
        for property in &object.properties {
            match property {
                ObjectPropertyKind::ObjectProperty(property) => match property.key.static_name() {
                    Some(key) => {
                        keys.push(hash(&(&key, property.kind as u8)));
                        self.value(&format!("{name}.{key}"), place.clone().member(&key), &property.value);
                    }
                    None => {
                        let computed_key = property.key.as_expression().map(|key| self.hashed(key));
                        let entry = hash(&(computed_key, self.hashed(&property.value)));
                        keys.push(entry);
                        self.add(name, place.clone(), Content::Value, entry, property.span);
                    }
                },
                ObjectPropertyKind::SpreadProperty(spread) => {
                    keys.push(self.hashed(&spread.argument));
                    self.value(name, place.clone(), &spread.argument);
                }
            }
        }
        self.add(name, place, Content::Table, hash(&keys), object.span);
    }

    pub fn declarator(&mut self, declarator: &'a ast::VariableDeclarator<'a>) {
        let Some(value) = &declarator.init else { return };
        if let BindingPattern::BindingIdentifier(variable) = &declarator.id {
            return self.value(&variable.name, place_of(variable), value);
        }
        let mut unbound = declarator.id.get_binding_identifiers();
        // In `const { low } = RATES`, `low` is another name for `RATES.low`.
        if let BindingPattern::ObjectPattern(pattern) = &declarator.id
            && let Some(object) = self.aliased(value)
        {
            for property in &pattern.properties {
                let Some(key) = property.key.static_name() else { continue };
                let BindingPattern::BindingIdentifier(variable) = &property.value else { continue };
                let alias = Content::Alias(object.clone().member(&key));
                self.add(
                    &variable.name,
                    place_of(variable),
                    alias,
                    hash(&(&key, self.hashed(value))),
                    value.span(),
                );
                unbound.retain(|other| other.span != variable.span);
            }
        }
        let mut scanner = Scanner::outside_functions(self.source);
        scanner.visit_variable_declarator(declarator);
        for variable in unbound {
            self.add(&variable.name, place_of(variable), Content::Value, scanner.hash(), declarator.span);
        }
    }

    /// Binds what an expression statement fills or changes: an assignment's target, or a method's object.
    pub fn expression(&mut self, expression: &'a Expression<'a>) {
        match expression.get_inner_expression() {
            Expression::AssignmentExpression(assignment) => {
                let Some(place) = places::of_target(self.source, &assignment.left) else { return };
                let name = self.source.slice(assignment.left.span());
                if assignment.operator.is_assign() {
                    self.assignment(name, place, &assignment.right);
                } else {
                    self.effect(name, place, expression);
                }
            }
            Expression::CallExpression(call) => {
                if let Some(object) = changed_object(call)
                    && let Some(place) = places::of(self.source, object)
                {
                    self.effect(self.source.slice(object.span()), place, expression);
                }
            }
            _ => {}
        }
    }

    fn assignment(&mut self, name: &str, place: Place, mut value: &'a Expression<'a>) {
        // In `module.exports = exports = value`, both take the value.
        if let Expression::AssignmentExpression(_) = value {
            self.expression(value);
        }
        while let Expression::AssignmentExpression(inner) = value {
            value = &inner.right;
        }
        self.value(name, place, value);
    }

    /// Binds a place whose value an expression changes, as `count += 1` and `routes.push(route)` do.
    fn effect(&mut self, name: &str, place: Place, expression: &Expression<'a>) {
        let declared =
            Declared { name: name.to_owned(), place, content: Content::Value, hash: self.hashed(expression) };
        self.bindings.push(Binding { declared, value: expression.span(), is_effect: true });
    }

    pub fn enumeration(&mut self, enumeration: &'a ast::TSEnumDeclaration<'a>) {
        let name = &enumeration.id.name;
        let place = place_of(&enumeration.id);
        let mut keys = Vec::new();
        let mut value = 0_u64;
        for member in &enumeration.body.members {
            let key = member.id.static_name();
            value = match &member.initializer {
                Some(initializer) => self.hashed(initializer),
                // A member with no value of its own takes it from the one before.
                None => hash(&value),
            };
            self.add(
                &format!("{name}.{key}"),
                place.clone().member(&key),
                Content::Value,
                value,
                member.span,
            );
            keys.push(key.to_string());
        }
        self.add(name, place, Content::Table, hash(&keys), enumeration.span);
    }
}
