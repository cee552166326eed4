//! Checks an attribute: that its object has it, and that it is used as what it is.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};
use ruff_text_size::Ranged;
use ty_python_semantic::types::Type;
use ty_python_semantic::{HasType, definitions_for_attribute};

use super::Walk;
use crate::analysis::rules::broken_uses::{Certainty, is_named_after};
use crate::lang::python::frontend::source::{dotted, last_name, root_name};
use crate::lang::python::frontend::uses::altered::{Definers, LostMember};
use crate::lang::python::frontend::uses::classes::Lineage;
use crate::lang::python::frontend::uses::definitions::is_self;
use crate::model::UseFault;

impl<'a> Walk<'a> {
    pub(super) fn attribute(&mut self, attribute: &'a ast::ExprAttribute) {
        let name = attribute.attr.as_str();
        let Some(object) = self.type_of(&attribute.value) else { return };
        if matches!(object, Type::Dynamic(_) | Type::Union(_)) {
            self.doubt(attribute);
        }
        let is_updated = matches!(self.surroundings.parent(), Some(AnyNodeRef::StmtAugAssign(_)));
        if attribute.ctx.is_store() && self.is_read_only(attribute) {
            self.report(&attribute.attr, name, UseFault::ReadOnly, Certainty::Certain);
        } else if attribute.ctx.is_store() && !is_updated || self.may_be_supplied(attribute) {
            // An assignment makes the attribute.
        } else if self.complains("unresolved-attribute", attribute) {
            self.unresolved(attribute, object);
        } else if let Some(member) = self.lost_member(attribute, object) {
            let fault = UseFault::LostMember { class: member.class.clone() };
            self.report(&attribute.attr, name, fault, Certainty::IfItWorkedBefore);
        } else if self.is_uncalled_method(attribute) {
            self.report(&attribute.attr, name, UseFault::NotCalled, Certainty::IfItWorkedBefore);
        }
    }

    /// See [`super::Checker::doubted`].
    fn doubt(&mut self, attribute: &ast::ExprAttribute) {
        let name = attribute.attr.as_str();
        if self.checker.altered.names.contains(name) {
            return;
        }
        for misuse in self.checker.doubted.iter().filter(|misuse| misuse.broken.name == name) {
            self.report(&attribute.attr, name, misuse.broken.fault.clone(), Certainty::Certain);
        }
    }

    fn is_read_only(&self, attribute: &ast::ExprAttribute) -> bool {
        // The rule also covers a value that merely has the wrong type.
        self.complains("invalid-assignment", attribute)
            && self.lineage_of(&attribute.value).is_some_and(|lineage| lineage.is_read_only(&attribute.attr))
    }

    /// Whether the member may come from where no checker looks: `setattr`, or another class of the instance.
    fn may_be_supplied(&self, attribute: &ast::ExprAttribute) -> bool {
        let altered = self.checker.altered;
        let mut lost = altered.lost_members.iter().filter(|member| member.name == attribute.attr.as_str());
        altered.new_loose_words.contains(attribute.attr.as_str())
            || is_self(&attribute.value) && lost.any(|member| member.definers == Definers::Related)
    }

    fn unresolved(&mut self, attribute: &ast::ExprAttribute, object: Type<'a>) {
        let name = attribute.attr.as_str();
        let is_lost = self.checker.altered.lost.contains(name);
        // ty also complains when only some of an object's possible types lack the member, as `None` may.
        let is_uncertain =
            matches!(object, Type::Union(_) | Type::Intersection(_)) || object.is_none(self.checker.database);
        if (is_lost || !is_uncertain) && definitions_for_attribute(&self.model, attribute).is_empty() {
            let certainty =
                if is_lost && !is_uncertain { Certainty::Certain } else { Certainty::IfItWorkedBefore };
            self.report(&attribute.attr, name, UseFault::MissingMember, certainty);
        }
    }

    /// The member that the change took away, if that is what the attribute reads though ty cannot say so.
    fn lost_member(&self, attribute: &ast::ExprAttribute, object: Type<'a>) -> Option<&'a LostMember> {
        let members = self.checker.altered.lost_members.iter();
        let mut members = members
            .filter(|member| member.name == attribute.attr.as_str() && member.definers != Definers::Related);
        members.find(|member| {
            let Some(class) = Lineage::of_name(self.checker.database, &member.file, &member.class) else {
                return false;
            };
            // A method of a class with an unknown base may have overridden one that is still there.
            let is_gone = !(class.may_have(&member.name) || member.was_method && class.has_unknown_base);
            let is_instance = match object {
                Type::Dynamic(_) => self.looks_like(&attribute.value, member, &class),
                _ => self
                    .lineage_of(&attribute.value)
                    .is_some_and(|own| own.includes(&class) && !own.may_have(&member.name)),
            };
            is_gone && is_instance && !self.asks_first(attribute)
        })
    }

    /// Whether an object of unknown type is likely to be an instance of the class that lost the member.
    fn looks_like(&self, object: &Expr, member: &LostMember, class: &Lineage) -> bool {
        let is_imported = |name: &str| self.symbols.imports.iter().any(|import| import.bound == name);
        if is_named_after(last_name(object), &member.class) && !is_imported(last_name(object)) {
            return true;
        }
        let variable = dotted(object);
        let reads_what_the_class_lacks = |expression: &Expr| {
            expression.as_attribute_expr().is_some_and(|other| {
                dotted(&other.value) == variable
                    && other.attr.as_str() != member.name
                    && !class.may_have(&other.attr)
            })
        };
        let knows_the_class = *self.source.path == member.file || is_imported(&member.class);
        member.definers == Definers::None
            && knows_the_class
            && variable.is_some()
            && !root_name(object).is_some_and(is_imported)
            && !self.surroundings.function_has(&reads_what_the_class_lacks)
            && !self.checker.database.is_builtin_method(&member.name)
    }

    /// Whether the function asks `hasattr` about the member.
    fn asks_first(&self, attribute: &ast::ExprAttribute) -> bool {
        self.surroundings.function_has(&|expression| match expression {
            Expr::Call(call) if last_name(&call.func) == "hasattr" => {
                let mut names = call.arguments.args.iter().filter_map(Expr::as_string_literal_expr);
                names.any(|name| name.value == *attribute.attr.as_str())
            }
            _ => false,
        })
    }

    fn is_uncalled_method(&self, attribute: &ast::ExprAttribute) -> bool {
        let is_called = matches!(self.surroundings.parent(), Some(AnyNodeRef::ExprCall(call)) if call.func.range() == attribute.range());
        !is_called
            && self.checker.altered.became_methods.contains(attribute.attr.as_str())
            && matches!(attribute.inferred_type(&self.model), Some(Type::BoundMethod(_)))
    }
}
