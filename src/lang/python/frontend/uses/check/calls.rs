//! Checks a call: its arguments, what it calls, and whether it is awaited.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};
use ruff_text_size::Ranged;
use ty_python_semantic::HasType;
use ty_python_semantic::types::Type;

use super::Walk;
use crate::analysis::rules::broken_uses::{Certainty, is_named_after};
use crate::lang::python::frontend::source::{dotted, last_name};
use crate::lang::python::frontend::uses::classes::Lineage;
use crate::model::UseFault;

/// ty's rules about an argument that no parameter takes. Each is reported at the argument.
const SURPLUS_ARGUMENT: [&str; 4] = [
    "unknown-argument",
    "too-many-positional-arguments",
    "parameter-already-assigned",
    "positional-only-parameter-as-kwarg",
];

impl<'a> Walk<'a> {
    pub(super) fn call(&mut self, call: &'a ast::ExprCall) {
        let name = match &*call.func {
            Expr::Name(_) | Expr::Attribute(_) => last_name(&call.func),
            _ => return,
        };
        let Some(callee) = self.type_of(&call.func) else { return };
        let is_class = matches!(callee, Type::ClassLiteral(_) | Type::GenericAlias(_));
        let is_function = matches!(callee, Type::FunctionLiteral(_) | Type::BoundMethod(_));
        // Any other callee is known only by an annotation, or may be one of several things.
        if is_class || is_function || matches!(callee, Type::SubclassOf(_)) {
            self.arguments(call, name);
        }
        if is_class {
            self.instantiation(call, name);
        } else if is_function {
            self.awaiting(call, name);
        } else if self.is_not_callable(call, callee) {
            self.report(call, name, UseFault::NotCallable, Certainty::IfItWorkedBefore);
        } else if let (Type::Dynamic(_), Expr::Attribute(method)) = (callee, &*call.func) {
            self.awaiting_by_name(call, method);
        }
    }

    fn arguments(&mut self, call: &ast::ExprCall, name: &str) {
        if self.complains("missing-argument", call) {
            self.report(call, name, UseFault::MissingArgument, self.certainty(name));
        }
        let positional = call.arguments.args.iter().map(Ranged::range);
        let mut places = positional.chain(call.arguments.keywords.iter().map(Ranged::range));
        if places.any(|place| SURPLUS_ARGUMENT.iter().any(|rule| self.complains(rule, place))) {
            self.report(call, name, UseFault::SurplusArgument, self.certainty(name));
        }
    }

    fn instantiation(&mut self, call: &ast::ExprCall, name: &str) {
        let altered = self.checker.altered;
        if altered.names.contains(name) || altered.lost_members.iter().any(|member| member.class == name) {
            let methods =
                self.lineage_of(&call.func).map_or(Vec::new(), |lineage| lineage.abstract_methods());
            if !methods.is_empty() {
                self.report(call, name, UseFault::Abstract { methods }, Certainty::Certain);
            }
        }
    }

    fn is_not_callable(&self, call: &ast::ExprCall, callee: Type<'a>) -> bool {
        if !self.checker.altered.names.contains(last_name(&call.func)) {
            return false;
        }
        // A property with no annotation has no known type, but what was a method's result is no function.
        let is_property = |member: &ast::ExprAttribute| {
            self.lineage_of(&member.value).is_some_and(|lineage| lineage.is_property(&member.attr))
        };
        match callee {
            Type::Dynamic(_) => call.func.as_attribute_expr().is_some_and(is_property),
            Type::Union(_) | Type::Intersection(_) => false,
            _ => self.complains("call-non-callable", call),
        }
    }

    fn awaiting(&mut self, call: &'a ast::ExprCall, name: &str) {
        let changed_protocol = self.checker.altered.changed_protocol.contains(name);
        let result = call.inferred_type(&self.model);
        let is_coroutine = matches!(result, Some(Type::NominalInstance(instance))
            if instance.class_name(self.checker.database, &self.model.program_environment()) == "CoroutineType");
        if let Some(AnyNodeRef::ExprAwait(_)) = self.surroundings.parent() {
            let is_unknown = matches!(result, Some(Type::Dynamic(_)));
            if changed_protocol && (is_unknown || self.complains("invalid-await", call)) {
                self.report(call, name, UseFault::NotAwaitable, Certainty::IfItWorkedBefore);
            }
        } else if self.complains("unused-awaitable", call) {
            self.report(call, name, UseFault::NotAwaited, Certainty::Certain);
        } else if is_coroutine && changed_protocol && !self.is_awaited_later() {
            // A statement that was written for the result itself cannot do with a coroutine.
            self.report(call, name, UseFault::NotAwaited, Certainty::IfItWorkedBefore);
        }
    }

    /// Checks a call on an object of unknown type that is named after a class, as `mailer` is after `Mailer`.
    fn awaiting_by_name(&mut self, call: &ast::ExprCall, method: &ast::ExprAttribute) {
        let (altered, name) = (self.checker.altered, method.attr.as_str());
        if !altered.changed_protocol.contains(name) {
            return;
        }
        let mut classes = altered.changed_protocol_in.iter();
        let class = classes.find(|(class, _)| is_named_after(last_name(&method.value), class));
        let lineage = class.and_then(|(class, file)| Lineage::of_name(self.checker.database, file, class));
        let is_awaited = matches!(self.surroundings.parent(), Some(AnyNodeRef::ExprAwait(_)));
        let fault = match lineage.and_then(|lineage| lineage.is_async(name)) {
            Some(true) if !is_awaited && !self.is_awaited_later() => UseFault::NotAwaited,
            Some(false) if is_awaited => UseFault::NotAwaitable,
            _ => return,
        };
        self.report(call, name, fault, Certainty::IfItWorkedBefore);
    }

    /// Whether the current call's result is kept in a variable that the function awaits.
    fn is_awaited_later(&self) -> bool {
        let Some(AnyNodeRef::StmtAssign(assign)) = self.surroundings.parent() else { return false };
        let variables = Vec::from_iter(assign.targets.iter().filter_map(dotted));
        let is_one = |expression: &Expr| dotted(expression).is_some_and(|name| variables.contains(&name));
        self.surroundings.function_has(&|expression| {
            let awaited = expression.as_await_expr();
            awaited.is_some_and(|awaited| ruff_python_ast::helpers::any_over_expr(&awaited.value, is_one))
        })
    }
}
