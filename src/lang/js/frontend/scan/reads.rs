//! Notes the places that an expression reads, and the modules that it requires.

use oxc_ast::AstKind;
use oxc_ast::ast::{self, Expression};
use oxc_span::{GetSpan, Span};

use super::Scanner;
use crate::lang::js::frontend::module::Place;
use crate::lang::js::frontend::places;
use crate::lang::js::frontend::usage::COMPUTED_KEY;
use crate::model::Site;

pub struct Read {
    pub place: Place,
    pub range: Span,
    /// The innermost skippable part around the read.
    pub part: Option<Site>,
}

/// Gives the object in a call such as `jest.spyOn(object, "name")` or `mock.method(object, "name")`.
fn spied_object<'a, 'b>(call: &'b ast::CallExpression<'a>) -> Option<&'b Expression<'a>> {
    match &call.callee {
        Expression::StaticMemberExpression(method)
            if matches!(&*method.property.name, "spyOn" | "method") =>
        {
            call.arguments.iter().find_map(ast::Argument::as_expression)
        }
        _ => None,
    }
}

impl<'a> Scanner<'_, 'a> {
    pub(super) fn note_read_of(&mut self, expression: &Expression<'a>) {
        if let Some(place) = places::of(self.source, expression) {
            self.note_read(place, expression.span());
        }
    }

    /// Notes the reads that are no expression of their own, and rules out what only looks like a read.
    pub(super) fn note_reads(&mut self, node: AstKind<'a>) {
        match node {
            AstKind::IdentifierReference(name) => {
                self.note_read(places::of_name(self.source, name), name.span)
            }
            AstKind::ComputedMemberExpression(lookup) if lookup.static_property_name().is_none() => {
                if let Some(table) = places::of(self.source, &lookup.object) {
                    self.note_read(table.member(COMPUTED_KEY), lookup.object.span());
                }
            }
            // Making an instance reads no static member.
            AstKind::NewExpression(construction) => {
                if let Some(class) = places::of(self.source, &construction.callee) {
                    self.note_read(class.member("prototype"), construction.callee.span());
                }
            }
            // `=` fills its target without reading it.
            AstKind::AssignmentExpression(assignment)
                if assignment.operator.is_assign()
                    && places::of_target(self.source, &assignment.left).is_some() =>
            {
                self.around.read = assignment.left.span();
            }
            AstKind::CallExpression(call) => {
                if self.around.part.is_none()
                    && let Some(specifier) = places::required(call)
                {
                    self.required.push((specifier, call.span));
                }
                // Naming an object to a spy reads none of its members.
                if let Some(object) = spied_object(call) {
                    self.around.read = Span::new(call.span.start, object.span().end);
                }
            }
            _ => {}
        }
    }

    fn note_read(&mut self, place: Place, range: Span) {
        if !self.around.read.contains_inclusive(range) {
            self.around.read = range;
            self.reads.push(Read { place, range, part: self.around.part.clone() });
        }
    }
}
