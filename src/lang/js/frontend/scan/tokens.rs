//! Turns syntax into tokens that are equal for code that differs only in layout, quotes or types.

use std::hash::Hash;

use oxc_ast::AstKind;
use oxc_ast::ast::{JSXChild, JSXExpression};
use oxc_ast_visit::Visit;

use super::Scanner;
use crate::model::hash;

/// The token that ends a node. A node starts with the number of its kind, plus one.
const END_OF_NODE: u64 = 0;
/// The token that stands in for a function or class, which is hashed as a node of its own.
pub const DEFINITION: u64 = u64::MAX;

/// Whether the node leaves no mark of its own kind: it is typing, or a spelling that means the same.
fn is_transparent(node: AstKind) -> bool {
    matches!(
        node,
        AstKind::TSAsExpression(_)
            | AstKind::TSSatisfiesExpression(_)
            | AstKind::TSTypeAssertion(_)
            | AstKind::TSNonNullExpression(_)
            | AstKind::TSInstantiationExpression(_)
            | AstKind::IdentifierName(_)
            | AstKind::StringLiteral(_)
            | AstKind::JSXClosingElement(_)
            | AstKind::JSXEmptyExpression(_)
            | AstKind::JSXExpressionContainer(_)
    )
}

/// Gives JSX text as every compiler does: without line breaks and indentation, but with the spaces in a line.
fn without_layout(text: &str) -> String {
    let last = text.matches('\n').count();
    let lines = text.split('\n').enumerate().map(|(number, line)| {
        let line = if number > 0 { line.trim_start_matches([' ', '\t']) } else { line };
        if number < last { line.trim_end_matches([' ', '\t', '\r']) } else { line }
    });
    Vec::from_iter(lines.filter(|line| !line.is_empty())).join(" ")
}

/// Gives the text that a child stands for. Formatters write `{" "}` to keep a space at the end of a line.
fn text_of(child: &JSXChild) -> Option<String> {
    match child {
        JSXChild::Text(text) => Some(without_layout(&text.value)),
        JSXChild::ExpressionContainer(container) => match &container.expression {
            JSXExpression::StringLiteral(space) if space.value == " " => Some(" ".to_owned()),
            _ => None,
        },
        _ => None,
    }
}

/// Says which slots of an array pattern are filled, which tells `[a]` from `[, a]`.
fn filled_slots<T>(slots: &[Option<T>]) -> Vec<bool> {
    slots.iter().map(Option::is_some).collect()
}

impl<'a> Scanner<'_, 'a> {
    /// Gives the hash of all the tokens so far.
    pub fn hash(&self) -> u64 {
        hash(&self.tokens)
    }

    pub fn token(&mut self, token: impl Hash) {
        self.tokens.push(hash(&token));
    }

    /// Adds a name or a literal. These also serve to tell which statement another was edited from.
    pub fn word(&mut self, word: &str) {
        self.token(word);
        self.words.push(hash(&word));
    }

    /// Text that stands together is one word, however it is spelled.
    pub(super) fn add_jsx_children(&mut self, children: &[JSXChild<'a>]) {
        for run in children.chunk_by(|one, next| text_of(one).is_some() && text_of(next).is_some()) {
            match run.iter().map(text_of).collect::<Option<String>>() {
                Some(text) if text.is_empty() => {}
                Some(text) => self.word(&text),
                None => self.visit_jsx_child(&run[0]),
            }
        }
    }

    pub(super) fn open_tokens(&mut self, node: AstKind<'a>) {
        if !is_transparent(node) {
            self.tokens.push(1 + node.ty() as u64);
        }
        self.add_word_of(node);
        self.add_modifiers_of(node);
    }

    pub(super) fn close_tokens(&mut self, node: AstKind<'a>) {
        if !is_transparent(node) {
            self.tokens.push(END_OF_NODE);
        }
    }

    fn add_word_of(&mut self, node: AstKind<'a>) {
        match node {
            AstKind::IdentifierReference(identifier) => self.word(&identifier.name),
            AstKind::IdentifierName(identifier) => self.word(&identifier.name),
            AstKind::BindingIdentifier(identifier) => self.word(&identifier.name),
            AstKind::LabelIdentifier(identifier) => self.word(&identifier.name),
            AstKind::PrivateIdentifier(identifier) => self.word(&identifier.name),
            AstKind::JSXIdentifier(identifier) => self.word(&identifier.name),
            AstKind::StringLiteral(literal) => self.word(&literal.value),
            AstKind::TemplateElement(element) => self.word(&element.value.raw),
            AstKind::BigIntLiteral(literal) => self.word(&literal.value),
            AstKind::NumericLiteral(literal) => self.word(&literal.value.to_string()),
            AstKind::RegExpLiteral(literal) => self.word(self.source.slice(literal.span)),
            _ => {}
        }
    }

    /// Adds what changes a node's meaning and is no child of it, such as its operator.
    fn add_modifiers_of(&mut self, node: AstKind<'a>) {
        match node {
            AstKind::BooleanLiteral(literal) => self.token(literal.value),
            AstKind::UnaryExpression(unary) => self.token(unary.operator.as_str()),
            AstKind::UpdateExpression(update) => self.token((update.operator.as_str(), update.prefix)),
            AstKind::BinaryExpression(binary) => self.token(binary.operator.as_str()),
            AstKind::LogicalExpression(logical) => self.token(logical.operator.as_str()),
            AstKind::AssignmentExpression(assignment) => self.token(assignment.operator.as_str()),
            AstKind::YieldExpression(yielded) => self.token(yielded.delegate),
            AstKind::VariableDeclaration(declaration) => self.token(declaration.kind.as_str()),
            AstKind::ArrayPattern(pattern) => self.token(filled_slots(&pattern.elements)),
            AstKind::ArrayAssignmentTarget(target) => self.token(filled_slots(&target.elements)),
            AstKind::BindingProperty(property) => self.token(property.computed),
            AstKind::AssignmentTargetPropertyProperty(property) => self.token(property.computed),
            AstKind::ObjectProperty(property) => self.token((property.computed, property.kind as u8)),
            AstKind::FormalParameter(parameter) => {
                let declares_a_field =
                    parameter.accessibility.is_some() || parameter.readonly || parameter.r#override;
                self.token(declares_a_field);
            }
            AstKind::CallExpression(call) => self.token(call.optional),
            AstKind::PrivateFieldExpression(member) if member.optional => self.token("?."),
            AstKind::StaticMemberExpression(member) if member.optional => self.token("?."),
            AstKind::ComputedMemberExpression(member) if member.optional => self.token("?."),
            _ => {}
        }
    }
}
