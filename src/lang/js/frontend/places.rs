//! Reads names out of expressions: the place that one denotes, and the chain that a call is made on.

use oxc_ast::ast::{
    Argument, AssignmentTarget, CallExpression, ChainElement, Expression, IdentifierReference,
    MemberExpression,
};

use super::module::{Place, Root};
use super::source::Source;

pub fn of_name(source: &Source, name: &IdentifierReference) -> Place {
    Place::new(match source.symbol(name) {
        Some(symbol) => Root::Symbol(symbol),
        None if name.name == "exports" => Root::Exports,
        None => Root::Global(name.name.to_string()),
    })
}

fn of_member(source: &Source, member: &MemberExpression) -> Option<Place> {
    let name = match member {
        MemberExpression::PrivateFieldExpression(private) => private.field.name.as_str(),
        other => other.static_property_name()?,
    };
    let object = of(source, member.object())?;
    let is_module =
        object.path.is_empty() && matches!(&object.root, Root::Global(global) if global == "module");
    Some(if is_module && name == "exports" { Place::new(Root::Exports) } else { object.member(name) })
}

/// Gives the place that an assignment fills, unless it is a pattern or is computed.
pub fn of_target(source: &Source, target: &AssignmentTarget) -> Option<Place> {
    match target {
        AssignmentTarget::AssignmentTargetIdentifier(name) => Some(of_name(source, name)),
        other => of_member(source, other.as_member_expression()?),
    }
}

/// Gives the place that an expression denotes, if it is only a name or an import, with or without members.
pub fn of(source: &Source, expression: &Expression) -> Option<Place> {
    let module = |specifier: &str| Place::new(Root::Module(specifier.to_owned()));
    match expression.get_inner_expression() {
        Expression::Identifier(name) => Some(of_name(source, name)),
        Expression::ThisExpression(_) => Some(Place::new(Root::This)),
        Expression::CallExpression(call) => required(call).map(module),
        Expression::ImportExpression(import) => text(&import.source).map(module),
        Expression::AwaitExpression(awaited) => of(source, &awaited.argument)
            .filter(|place| matches!(place.root, Root::Module(_)) && place.path.is_empty()),
        other => of_member(source, other.as_member_expression()?),
    }
}

/// Gives the value of a string, or of a template without placeholders.
pub fn text<'a>(expression: &Expression<'a>) -> Option<&'a str> {
    match expression {
        Expression::StringLiteral(literal) => Some(literal.value.as_str()),
        Expression::TemplateLiteral(template) => template.single_quasi().map(|text| text.as_str()),
        _ => None,
    }
}

/// Gives the specifier, if the call loads a module.
pub fn required<'a>(call: &CallExpression<'a>) -> Option<&'a str> {
    let specifier = text(call.arguments.first().and_then(Argument::as_expression)?)?;
    let loads = match &call.callee {
        Expression::Identifier(identifier) => identifier.name == "require",
        Expression::StaticMemberExpression(method) => {
            matches!(&*method.property.name, "requireActual" | "importActual")
        }
        _ => false,
    };
    loads.then_some(specifier)
}

/// Lists the names along a chain of members and calls: `test.each(rows)` gives `test` and `each`.
pub fn chain<'a>(expression: &Expression<'a>) -> Vec<&'a str> {
    let member = |member: &MemberExpression<'a>| {
        let mut names = chain(member.object());
        names.extend(member.static_property_name());
        names
    };
    match expression.get_inner_expression() {
        Expression::Identifier(identifier) => vec![identifier.name.as_str()],
        Expression::CallExpression(call) => match required(call) {
            Some(specifier) => vec![specifier.trim_start_matches("node:")],
            None => chain(&call.callee),
        },
        Expression::TaggedTemplateExpression(template) => chain(&template.tag),
        Expression::AwaitExpression(awaited) => chain(&awaited.argument),
        Expression::ChainExpression(optional) => match &optional.expression {
            ChainElement::CallExpression(call) => chain(&call.callee),
            other => other.as_member_expression().map_or(Vec::new(), member),
        },
        other => other.as_member_expression().map_or(Vec::new(), member),
    }
}
