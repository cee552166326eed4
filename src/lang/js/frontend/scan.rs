//! Walks a statement's own expressions for its hash, its skippable parts, its reads and its functions.
//!
//! Finding ids are made from the tokens that are gathered here. What is hashed, and in which order, must
//! stay as it is.

mod definitions;
mod logic;
mod parts;
mod props;
mod reads;
mod tokens;

use std::collections::HashMap;
use std::ops::Range;

use oxc_ast::AstKind;
use oxc_ast::ast::{self, Expression};
use oxc_ast_visit::{Visit, walk};
use oxc_semantic::ScopeFlags;
use oxc_span::{GetSpan, Span};

pub use self::definitions::{Definition, Surroundings};
pub use self::reads::Read;
use super::assertions;
use super::probes::Insertion;
use super::source::Source;
use crate::analysis::outline::{Check, Logic, Part};
use crate::model::{Assertion, Site, hash};

pub struct Scanner<'s, 'a> {
    source: &'s Source<'a>,
    pub in_function: bool,
    /// Where the statement starts, if a parenthesis there could continue the line before.
    pub open_start: Option<u32>,
    /// The hashes of all that gives the code its meaning, in the order of the walk.
    tokens: Vec<u64>,
    /// The hashes of the names and literals among the tokens.
    pub words: Vec<u64>,
    pub parts: Vec<Part>,
    pub logic: Vec<Logic>,
    pub checks: Vec<Check>,
    /// What to insert into the text for each site of a part.
    pub probes: Vec<(Site, Insertion)>,
    pub reads: Vec<Read>,
    /// The functions and classes that were met. The walk does not enter them.
    pub nested: Vec<(Definition<'a>, Surroundings)>,
    /// The assertions, each with the innermost skippable part around it.
    pub assertions: Vec<(Assertion, Option<Site>)>,
    /// The specifier and range of each `require` that runs whenever the statement does.
    pub required: Vec<(&'a str, Span)>,
    ahead: Ahead,
    around: Around,
}

/// What nodes have said about children that the walk has yet to reach. A child is known by its range.
#[derive(Default)]
struct Ahead {
    surroundings: HashMap<Span, Surroundings>,
    /// The expressions that their parent does not always evaluate, each with what a finding calls it.
    skippable: HashMap<Span, &'static str>,
    conditions: Vec<Span>,
    /// The defaults of a Vue component's props. Vue calls one that is a function only when it applies.
    prop_defaults: Vec<Span>,
    /// The operands of `&&`, `||` and `??`, each with its share of the words once it has been walked.
    operands: HashMap<Span, Range<usize>>,
    /// The operand of the latest `delete`, which would mean something else inside a probe.
    deleted: Span,
}

/// What stands around the node that is being walked.
#[derive(Default)]
struct Around {
    /// The innermost skippable part.
    part: Option<Site>,
    /// The optional chain, if a probe may wrap it.
    chain: Option<Span>,
    /// The latest read. What lies inside it is no read of its own.
    read: Span,
    /// The latest assertion. What lies inside it is no assertion of its own.
    assertion: Span,
}

impl<'s, 'a> Scanner<'s, 'a> {
    pub fn new(source: &'s Source<'a>, in_function: bool) -> Self {
        Self { in_function, ..Self::outside_functions(source) }
    }

    pub fn outside_functions(source: &'s Source<'a>) -> Self {
        Self {
            source,
            in_function: false,
            open_start: None,
            tokens: Vec::new(),
            words: Vec::new(),
            parts: Vec::new(),
            logic: Vec::new(),
            checks: Vec::new(),
            probes: Vec::new(),
            reads: Vec::new(),
            nested: Vec::new(),
            assertions: Vec::new(),
            required: Vec::new(),
            ahead: Ahead::default(),
            around: Around::default(),
        }
    }

    fn note_assertion(&mut self, expression: &Expression<'a>) {
        if !self.around.assertion.contains_inclusive(expression.span())
            && let Some(assertion) = assertions::assertion(self.source, expression)
        {
            self.around.assertion = expression.span();
            self.assertions.push((assertion, self.around.part.clone()));
        }
    }
}

impl<'a> Visit<'a> for Scanner<'_, 'a> {
    // Types are inert, and a closing tag only repeats the opening one.
    fn visit_ts_type(&mut self, _: &ast::TSType<'a>) {}
    fn visit_ts_type_annotation(&mut self, _: &ast::TSTypeAnnotation<'a>) {}
    fn visit_ts_type_parameter_instantiation(&mut self, _: &ast::TSTypeParameterInstantiation<'a>) {}
    fn visit_jsx_closing_element(&mut self, _: &ast::JSXClosingElement<'a>) {}

    fn visit_jsx_children(&mut self, children: &oxc_allocator::Vec<'a, ast::JSXChild<'a>>) {
        self.add_jsx_children(children);
    }

    fn visit_function(&mut self, function: &ast::Function<'a>, _: ScopeFlags) {
        self.nest(Definition::Function(self.alloc(function)));
    }

    fn visit_arrow_function_expression(&mut self, arrow: &ast::ArrowFunctionExpression<'a>) {
        self.nest(Definition::Arrow(self.alloc(arrow)));
    }

    fn visit_class(&mut self, class: &ast::Class<'a>) {
        self.nest(Definition::Class(self.alloc(class)));
    }

    fn visit_expression(&mut self, expression: &Expression<'a>) {
        let range = expression.span();
        let first_token = self.tokens.len();
        let first_part = self.parts.len();
        let outer_part = self.around.part.clone();
        let outer_chain = self.around.chain;

        let first_word = self.words.len();
        let is_condition = self.ahead.conditions.last() == Some(&range);
        let is_whole_chain = self.begin_logic(expression);
        let part = self.begin_part(expression);
        self.note_read_of(expression);
        self.note_assertion(expression);
        if let Expression::ChainExpression(_) = expression {
            self.around.chain = (range != self.ahead.deleted).then_some(range);
        }
        walk::walk_expression(self, expression);

        if let Some(words) = self.ahead.operands.get_mut(&range) {
            *words = first_word..self.words.len();
        }
        if is_whole_chain {
            self.end_logic(expression, is_condition);
        }
        self.around.part = outer_part;
        self.around.chain = outer_chain;
        if let Some((what, way)) = part {
            // An outer part comes before the parts inside it, but its hash is known only after them.
            let part = self.part(hash(&(what, &self.tokens[first_token..])), range, way);
            self.parts.insert(first_part, part);
        }
    }

    fn enter_node(&mut self, node: AstKind<'a>) {
        self.open_tokens(node);
        self.note_surroundings(node);
        self.note_reads(node);
        self.note_skippable_children(node);
        self.note_optional_link(node);
        self.note_props(node);
    }

    fn leave_node(&mut self, node: AstKind<'a>) {
        self.close_tokens(node);
    }
}

#[cfg(test)]
mod tests;
