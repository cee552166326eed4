//! Sets aside the functions and classes in an expression, each with what the code around it says about it.

use oxc_ast::AstKind;
use oxc_ast::ast::{self, Expression};
use oxc_span::{GetSpan, Span};

use super::{Scanner, tokens};
use crate::lang::js::frontend::assertions::{self, Block};

/// A function or a class. It has statements of its own, and so gets nodes of its own.
#[derive(Clone, Copy)]
pub enum Definition<'a> {
    Function(&'a ast::Function<'a>),
    Arrow(&'a ast::ArrowFunctionExpression<'a>),
    Class(&'a ast::Class<'a>),
}

impl<'a> Definition<'a> {
    pub fn of(expression: &'a Expression<'a>) -> Option<Self> {
        match expression.get_inner_expression() {
            Expression::FunctionExpression(function) => Some(Self::Function(function)),
            Expression::ArrowFunctionExpression(arrow) => Some(Self::Arrow(arrow)),
            Expression::ClassExpression(class) => Some(Self::Class(class)),
            _ => None,
        }
    }

    pub fn span(self) -> Span {
        match self {
            Self::Function(function) => function.span,
            Self::Arrow(arrow) => arrow.span,
            Self::Class(class) => class.span,
        }
    }

    /// Gives the name that follows `function` or `class`, if there is one.
    pub fn own_name(self) -> Option<&'a str> {
        let identifier = match self {
            Self::Function(function) => function.id.as_ref(),
            Self::Class(class) => class.id.as_ref(),
            Self::Arrow(_) => None,
        };
        identifier.map(|identifier| identifier.name.as_str())
    }
}

/// What the code around a definition says about it.
#[derive(Clone, Debug, Default)]
pub enum Surroundings {
    #[default]
    Anonymous,
    /// It is the value of a variable or a property with this name.
    Named(String),
    /// It is called where it stands, as the wrapper of a UMD module is.
    Wrapper,
    /// It is the callback of a test, or of a group of tests, with this title.
    Block(Block, String),
}

impl<'a> Scanner<'_, 'a> {
    pub(super) fn nest(&mut self, definition: Definition<'a>) {
        self.tokens.push(tokens::DEFINITION);
        let surroundings = self.ahead.surroundings.remove(&definition.span()).unwrap_or_default();
        self.nested.push((definition, surroundings));
    }

    /// Notes what a node says about each of its children that may be a definition.
    pub(super) fn note_surroundings(&mut self, node: AstKind<'a>) {
        match node {
            AstKind::ObjectProperty(property) => {
                if let Some(name) = property.key.static_name() {
                    self.surround(&property.value, Surroundings::Named(name.into_owned()));
                }
            }
            AstKind::VariableDeclarator(declarator) => {
                if let Some(name) = declarator.id.get_identifier_name()
                    && let Some(value) = &declarator.init
                {
                    self.surround(value, Surroundings::Named(name.to_string()));
                }
            }
            AstKind::AssignmentExpression(assignment) => {
                if let Some(name) = assignment.left.get_identifier_name() {
                    self.surround(&assignment.right, Surroundings::Named(name.to_owned()));
                }
            }
            AstKind::CallExpression(call) => self.surround_arguments(call),
            _ => {}
        }
    }

    fn surround_arguments(&mut self, call: &ast::CallExpression<'a>) {
        let invoked = match &call.callee {
            Expression::StaticMemberExpression(method)
                if matches!(&*method.property.name, "call" | "apply") =>
            {
                &method.object
            }
            callee => callee,
        };
        let arguments = call.arguments.iter().filter_map(ast::Argument::as_expression);
        if invoked.get_inner_expression().is_function() {
            for function in arguments.chain([invoked]) {
                self.surround(function, Surroundings::Wrapper);
            }
        } else if let Some((block, title)) = assertions::block(self.source, call) {
            for argument in arguments {
                self.surround(argument, Surroundings::Block(block, title.clone()));
            }
        }
    }

    fn surround(&mut self, expression: &Expression<'a>, surroundings: Surroundings) {
        self.ahead.surroundings.insert(expression.get_inner_expression().span(), surroundings);
    }
}
