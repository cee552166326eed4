//! The part of the walk that finds what a file uses, and what it does with each value.

use oxc_ast::AstKind;
use oxc_ast::ast::{self, Expression};
use oxc_span::{GetSpan, Span};

use super::Collector;
use crate::lang::js::frontend::places;
use crate::lang::js::frontend::uses::summary::{ALL_EXPORTS, Action, Event, Load, Outcome, Use, Value};

/// Whether the node only wraps an expression, and leaves its value as it is.
fn is_wrapper(node: &AstKind) -> bool {
    use AstKind::{ChainExpression, TSAsExpression, TSNonNullExpression, TSSatisfiesExpression};
    matches!(node, ChainExpression(_) | TSAsExpression(_) | TSNonNullExpression(_) | TSSatisfiesExpression(_))
}

impl<'a> Collector<'_, 'a> {
    pub(super) fn note_use(&mut self, node: AstKind<'a>) {
        match node {
            AstKind::IdentifierReference(name) => self.name(name),
            AstKind::StaticMemberExpression(member) => self.member(member),
            AstKind::CallExpression(call) => self.load(places::required(call), call.span),
            AstKind::ImportExpression(import) => self.load(places::text(&import.source), import.span),
            AstKind::VariableDeclarator(declarator) => self.destructure(declarator),
            _ => {}
        }
    }

    /// The nodes around the current one that are not mere wrappers, innermost first.
    fn around(&self) -> impl Iterator<Item = AstKind<'a>> {
        self.ancestors.iter().rev().copied().filter(|node| !is_wrapper(node))
    }

    fn name(&mut self, name: &ast::IdentifierReference<'a>) {
        let Some(reference) = name.reference_id.get().map(|id| self.source.scoping.get_reference(id)) else {
            return;
        };
        let parent = self.around().next();
        match parent {
            Some(AstKind::UnaryExpression(unary)) if unary.operator.is_typeof() => {
                self.summary.expected_globals.insert(name.name.to_string());
            }
            Some(AstKind::ExportSpecifier(_)) => {}
            _ if !reference.is_value() => {}
            _ if reference.is_write() => {
                self.add_use(&name.name, self.variable(name), Action::Assigned, name.span)
            }
            _ => {
                if self.outcome(name.span, 0) == Outcome::Awaited {
                    self.summary.awaited.extend(reference.symbol_id());
                }
                self.add_use(&name.name, self.variable(name), self.action(name.span), name.span);
            }
        }
    }

    fn member(&mut self, member: &ast::StaticMemberExpression<'a>) {
        let (object, name) = (self.value(&member.object), member.property.name.as_str());
        let action = self.action(member.span);
        if action != Action::Assigned && self.is_at_load() {
            self.take(&object, name, member.span);
        }
        self.add_use(name, Value::Member(object.into(), name.to_owned()), action, member.property.span);
    }

    fn add_use(&mut self, name: &str, value: Value, action: Action, range: Span) {
        let (span, is_at_load) = (self.source.lines.span(range), self.is_at_load());
        self.summary.uses.push(Use { name: name.to_owned(), value, action, span, is_at_load });
    }

    fn is_at_load(&self) -> bool {
        !self.ancestors.iter().any(|node| {
            use AstKind::*;
            matches!(node, PropertyDefinition(field) if !field.r#static)
                || matches!(node, Function(_) | ArrowFunctionExpression(_) | IfStatement(_) | TryStatement(_))
                || matches!(node, SwitchStatement(_) | ConditionalExpression(_) | LogicalExpression(_))
        })
    }

    /// What is done with the expression at `range`, which is the current node.
    fn action(&self, range: Span) -> Action {
        match self.around().next() {
            Some(AstKind::CallExpression(call)) if call.callee.span().contains_inclusive(range) => {
                Action::Called(self.outcome(call.span, 1))
            }
            Some(AstKind::AssignmentExpression(assignment)) if assignment.left.span() == range => {
                if assignment.operator.is_assign() || assignment.operator.is_logical() {
                    Action::Assigned
                } else {
                    Action::Read
                }
            }
            _ => Action::Read,
        }
    }

    /// What is done with the value of the expression at `range`, which is `height` nodes above the current one.
    fn outcome(&self, range: Span, height: usize) -> Outcome {
        let is_for_promises = |node: AstKind| matches!(node, AstKind::CallExpression(call) if places::chain(&call.callee).first() == Some(&"Promise"));
        let is_test = |test: &Expression| test.span().contains_inclusive(range);
        match self.around().nth(height) {
            _ if self.around().any(is_for_promises) => Outcome::Awaited,
            Some(AstKind::AwaitExpression(_) | AstKind::YieldExpression(_)) => Outcome::Awaited,
            Some(AstKind::UnaryExpression(unary)) if unary.operator.is_void() => Outcome::Awaited,
            Some(AstKind::ReturnStatement(_) | AstKind::ArrowFunctionExpression(_)) if self.is_in_async() => {
                Outcome::Awaited
            }
            Some(AstKind::StaticMemberExpression(member)) => match member.property.name.as_str() {
                "then" | "catch" | "finally" => Outcome::Awaited,
                _ => Outcome::Inspected,
            },
            Some(AstKind::IfStatement(_) | AstKind::WhileStatement(_) | AstKind::ForOfStatement(_))
            | Some(
                AstKind::UnaryExpression(_) | AstKind::BinaryExpression(_) | AstKind::TemplateLiteral(_),
            )
            | Some(AstKind::ComputedMemberExpression(_) | AstKind::SpreadElement(_)) => Outcome::Inspected,
            Some(AstKind::ConditionalExpression(choice)) if is_test(&choice.test) => Outcome::Inspected,
            Some(AstKind::LogicalExpression(logical)) if is_test(&logical.left) => Outcome::Inspected,
            Some(AstKind::ConditionalExpression(choice)) => self.outcome(choice.span, height + 1),
            Some(AstKind::LogicalExpression(logical)) => self.outcome(logical.span, height + 1),
            Some(AstKind::VariableDeclarator(declarator)) => match declarator.id.get_binding_identifier() {
                Some(name) => Outcome::Kept(name.symbol_id()),
                None => Outcome::Inspected,
            },
            _ => Outcome::Other,
        }
    }

    fn is_in_async(&self) -> bool {
        match self.function_around() {
            Some(AstKind::Function(function)) => function.r#async,
            Some(AstKind::ArrowFunctionExpression(arrow)) => arrow.r#async,
            _ => false,
        }
    }

    fn load(&mut self, specifier: Option<&str>, range: Span) {
        let Some(specifier) = specifier else { return };
        let span = self.source.lines.span(range);
        self.summary.loads.push(Load { specifier: specifier.to_owned(), span });
        if self.is_at_load() && !self.source.slice(range).starts_with("import") {
            self.summary.events.push(Event::Required(specifier.to_owned()));
            // Whoever keeps the result misses an object that is assigned to `module.exports` later.
            if !matches!(self.around().next(), Some(AstKind::ExpressionStatement(_))) {
                self.take(&Value::Module(specifier.to_owned()), ALL_EXPORTS, range);
            }
        }
    }

    fn destructure(&mut self, declarator: &ast::VariableDeclarator<'a>) {
        if let (ast::BindingPattern::ObjectPattern(pattern), Some(value)) = (&declarator.id, &declarator.init)
            && self.is_at_load()
        {
            let object = self.value(value);
            let names = pattern.properties.iter().filter_map(|property| property.key.static_name());
            names.for_each(|name| self.take(&object, &name, value.span()));
        }
    }

    /// Notes that a member is read as the file loads, if its object is another module.
    fn take(&mut self, object: &Value, name: &str, range: Span) {
        let object = match object {
            Value::Variable(symbol) => self.summary.variables.get(symbol),
            other => Some(other),
        };
        if let Some(Value::Module(specifier)) = object {
            let (specifier, span) = (specifier.clone(), self.source.lines.span(range));
            self.summary.events.push(Event::Taken { specifier, name: name.to_owned(), span });
        }
    }
}
