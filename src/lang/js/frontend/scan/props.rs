//! What a component's compiler makes of some calls: a default may not apply, and a prop's type takes effect at run time.

use oxc_ast::AstKind;
use oxc_ast::ast::{Argument, Expression, ObjectProperty};

use super::Scanner;
use crate::model::text;
use oxc_span::GetSpan;

fn properties<'b, 'a>(value: &'b Expression<'a>) -> impl Iterator<Item = &'b ObjectProperty<'a>> {
    let object = match value.get_inner_expression() {
        Expression::ObjectExpression(object) => Some(object),
        _ => None,
    };
    object.into_iter().flat_map(|object| &object.properties).filter_map(|property| property.as_property())
}

impl<'a> Scanner<'_, 'a> {
    pub(super) fn note_props(&mut self, node: AstKind<'a>) {
        match node {
            _ if self.source.component.is_none() => {}
            AstKind::ObjectProperty(option) if option.key.is_specific_static_name("props") => {
                properties(&option.value).for_each(|prop| self.note_options(&prop.value));
            }
            AstKind::CallExpression(call) => {
                let Some(name) = call.callee.get_identifier_reference().map(|name| name.name.as_str()) else {
                    return;
                };
                if let ("defineProps" | "defineModel", Some(types)) = (name, &call.type_arguments) {
                    self.token(Vec::from_iter(text::words(self.source.slice(types.span))));
                }
                let Some(last) = call.arguments.last().and_then(Argument::as_expression) else { return };
                match name {
                    "withDefaults" => properties(last).for_each(|prop| self.note_default(&prop.value)),
                    "defineProps" => properties(last).for_each(|prop| self.note_options(&prop.value)),
                    "defineModel" => self.note_options(last),
                    // Svelte computes it only when something reads it.
                    "$derived" => self.may_skip_value("derived value", last),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn note_options(&mut self, options: &Expression<'a>) {
        for option in properties(options).filter(|option| option.key.is_specific_static_name("default")) {
            self.note_default(&option.value);
        }
    }

    /// Any other value may be for a prop that holds a function, and Vue would then not call the probe's.
    fn note_default(&mut self, value: &Expression<'a>) {
        let is_plain = value.is_literal() && !value.is_null()
            || matches!(value, Expression::UnaryExpression(sign) if sign.argument.is_number_literal() && !sign.operator.is_void());
        if is_plain {
            self.may_skip("default", value);
            self.ahead.prop_defaults.push(value.span());
        }
    }
}
