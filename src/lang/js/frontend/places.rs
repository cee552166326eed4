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
        MemberExpression::PrivateFieldExpression(it) => it.field.name.as_str(),
        other => other.static_property_name()?,
    };
    let object = of(source, member.object())?;
    let is_module = object.path.is_empty() && matches!(&object.root, Root::Global(it) if it == "module");
    Some(if is_module && name == "exports" { Place::new(Root::Exports) } else { object.member(name) })
}

pub fn of_target(source: &Source, target: &AssignmentTarget) -> Option<Place> {
    match target {
        AssignmentTarget::AssignmentTargetIdentifier(name) => Some(of_name(source, name)),
        other => of_member(source, other.as_member_expression()?),
    }
}

/// `None` unless the expression is nothing but a name, or an import, and members of it.
pub fn of(source: &Source, expression: &Expression) -> Option<Place> {
    let module = |specifier: &str| Place::new(Root::Module(specifier.to_owned()));
    match expression.get_inner_expression() {
        Expression::Identifier(name) => Some(of_name(source, name)),
        Expression::ThisExpression(_) => Some(Place::new(Root::This)),
        Expression::CallExpression(call) => required(call).map(module),
        Expression::ImportExpression(it) => text(&it.source).map(module),
        Expression::AwaitExpression(it) => {
            of(source, &it.argument).filter(|it| matches!(it.root, Root::Module(_)) && it.path.is_empty())
        }
        other => of_member(source, other.as_member_expression()?),
    }
}

pub fn text<'a>(expression: &Expression<'a>) -> Option<&'a str> {
    match expression {
        Expression::StringLiteral(it) => Some(it.value.as_str()),
        Expression::TemplateLiteral(it) => it.single_quasi().map(|it| it.as_str()),
        _ => None,
    }
}

/// The specifier, if the call loads a module.
pub fn required<'a>(call: &CallExpression<'a>) -> Option<&'a str> {
    let specifier = text(call.arguments.first().and_then(Argument::as_expression)?)?;
    let loads = match &call.callee {
        Expression::Identifier(it) => it.name == "require",
        Expression::StaticMemberExpression(it) => {
            matches!(&*it.property.name, "requireActual" | "importActual")
        }
        _ => false,
    };
    loads.then_some(specifier)
}

/// The names along a chain of members and calls: `test.each(rows)` gives `test` and `each`.
pub fn chain<'a>(expression: &Expression<'a>) -> Vec<&'a str> {
    let member = |member: &MemberExpression<'a>| {
        let mut names = chain(member.object());
        names.extend(member.static_property_name());
        names
    };
    match expression.get_inner_expression() {
        Expression::Identifier(it) => vec![it.name.as_str()],
        Expression::CallExpression(it) => match required(it) {
            Some(specifier) => vec![specifier.trim_start_matches("node:")],
            None => chain(&it.callee),
        },
        Expression::TaggedTemplateExpression(it) => chain(&it.tag),
        Expression::AwaitExpression(it) => chain(&it.argument),
        Expression::ChainExpression(it) => match &it.expression {
            ChainElement::CallExpression(call) => chain(&call.callee),
            other => other.as_member_expression().map_or(Vec::new(), member),
        },
        other => other.as_member_expression().map_or(Vec::new(), member),
    }
}
