//! Says what a statement tells TypeScript about the values that can get to it.

use oxc_ast::ast::{self, Argument, Expression, Statement, TSType};
use oxc_span::{GetSpan, Span};

use crate::analysis::outline::Narrowing;
use crate::lang::js::frontend::places;
use crate::lang::js::frontend::source::Source;

/// The language has no such function, so projects write their own, with one of these in its name.
const SIGNS_OF_NEVER: [&str; 3] = ["never", "unreachable", "exhaustive"];

fn is_never(annotation: &TSType) -> bool {
    matches!(annotation, TSType::TSNeverKeyword(_))
}

/// Recognises `const rest: never = value`, `value satisfies never` and `assertNever(value)`.
pub fn of_statement(source: &Source, statement: &Statement) -> Option<Narrowing> {
    if !source.is_typescript() {
        return None;
    }
    let subject = match statement {
        Statement::VariableDeclaration(variables) => match &variables.declarations[..] {
            [only] if is_never(&only.type_annotation.as_ref()?.type_annotation) => only.init.as_ref()?,
            _ => return None,
        },
        Statement::ExpressionStatement(evaluated) => claimed_never(&evaluated.expression)?,
        Statement::ReturnStatement(returned) => claimed_never(returned.argument.as_ref()?)?,
        Statement::ThrowStatement(thrown) => claimed_never(&thrown.argument)?,
        _ => return None,
    };
    // After a cast, as in `value as never`, the compiler checks nothing.
    let is_plain = matches!(subject, Expression::Identifier(_) | Expression::StaticMemberExpression(_));
    is_plain.then(|| Narrowing::AssertsNever { subject: source.slice(subject.span()).to_owned() })
}

fn claimed_never<'b, 'a>(expression: &'b Expression<'a>) -> Option<&'b Expression<'a>> {
    let (callee, arguments) = match expression {
        Expression::TSSatisfiesExpression(claim) if is_never(&claim.type_annotation) => {
            return Some(&claim.expression);
        }
        Expression::CallExpression(call) => (&call.callee, &call.arguments),
        Expression::NewExpression(construction) => (&construction.callee, &construction.arguments),
        _ => return None,
    };
    let name = places::chain(callee).last()?.to_lowercase();
    if SIGNS_OF_NEVER.iter().any(|sign| name.contains(sign)) {
        arguments.first().and_then(Argument::as_expression)
    } else {
        None
    }
}

pub fn of_case(source: &Source, case: &ast::SwitchCase) -> Narrowing {
    match &case.test {
        Some(label) => Narrowing::Covers { labels: vec![source.compact(label.span())] },
        None => Narrowing::Fallback,
    }
}

/// Gives the type of a `switch` statement's subject, if that is a variable whose type is a plain name.
pub fn of_subject(source: &Source, subject: &Expression) -> Option<Narrowing> {
    let Expression::Identifier(name) = subject else { return None };
    let declared = source.scoping.symbol_span(source.symbol(name)?);
    let after_name =
        Span::new(declared.start + name.name.len() as u32, subject.span().start.max(declared.end));
    let annotation = source.slice(after_name).trim_start().strip_prefix(':')?;
    let type_name = annotation.split([',', ')', '=', ';']).next()?.trim();
    let is_plain = type_name.chars().all(|sign| sign.is_alphanumeric() || sign == '_');
    is_plain.then(|| Narrowing::Selects { type_name: type_name.to_owned() })
}
