//! Lowers an element with its attributes. Each handler is a statement of its own, since rendering does not run it.

use oxc_ast::ast::Expression;
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};

use super::marks;
use crate::analysis::outline::Shape;
use crate::lang::js::frontend::lower::{Header, Lowerer, Scope};
use crate::lang::js::frontend::markup::{Attribute, Element, Value};
use crate::lang::js::frontend::module::{Facts, Place, Root};
use crate::lang::js::frontend::places;
use crate::lang::js::frontend::probes::{Insertion, Spot};
use crate::lang::js::frontend::scan::{Read, Scanner};
use crate::model::Probe;
use crate::model::text::quote;

/// In the value of these, the amount of white space means nothing.
const LISTS: [&str; 3] = ["class", "style", "d"];

impl<'s, 'a> Lowerer<'s, 'a> {
    /// Returns the scope inside the element.
    pub(super) fn with_attributes(&mut self, element: &Element, mut header: Header, scope: &Scope) -> Scope {
        let mut scanner = self.scanner(scope);
        scanner.word(&element.name);
        scanner.token(element.raw.map(|raw| self.source.slice(raw)));
        scanner.reads.extend(self.read_of_tag(element));
        // With its import gone, the same tag is something else.
        scanner.token(scanner.reads.len());
        let (handlers, mut others): (Vec<_>, Vec<_>) =
            element.attributes.iter().partition(|attribute| self.is_handler(attribute, element));
        // Their order decides only where one of them spreads an object.
        if !others.iter().any(|attribute| matches!(&*attribute.name, "..." | "v-bind")) {
            others.sort_by_key(|attribute| &attribute.name);
        }
        for attribute in others {
            self.scan_attribute(attribute, &mut scanner, &mut header.facts);
        }
        let inside = self.add(header, scanner, scope);
        for handler in handlers {
            self.handler(handler, &inside);
        }
        inside
    }

    /// A tag may name an imported component, in either spelling.
    fn read_of_tag(&self, element: &Element) -> Option<Read> {
        let capitalised = |word: &str| {
            word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect::<String>()
        };
        let name: String = element.name.split('.').next()?.split('-').map(capitalised).collect();
        let scoping = &self.source.scoping;
        let symbol = scoping
            .iter_bindings_in(scoping.root_scope_id())
            .find(|&symbol| scoping.symbol_name(symbol) == name)?;
        (!marks::is_plain(element)).then(|| Read {
            place: Place::new(Root::Symbol(symbol)),
            range: element.head,
            part: None,
        })
    }

    fn scan_attribute(&self, attribute: &Attribute, scanner: &mut Scanner<'s, 'a>, facts: &mut Facts) {
        let name = &*attribute.name;
        scanner.word(name);
        for value in &attribute.value {
            match *value {
                Value::Text(text) if LISTS.contains(&name) && attribute.value.len() == 1 => {
                    self.source.slice(text).split_whitespace().for_each(|word| scanner.word(word));
                }
                Value::Text(text) => scanner.word(self.source.slice(text)),
                Value::Code(code) => match self.expression(code) {
                    Some(test) if name == "v-show" => scanner.condition(test),
                    _ => self.scan(code, scanner),
                },
            }
        }
        for value in attribute.code().filter_map(|code| self.expression(code)) {
            let mut made = self.mutants(|mutator| mutator.visit_expression(value)).mutants;
            let is_styling = name.split(':').any(|part| matches!(part, "class" | "style"));
            made.iter_mut().for_each(|mutant| mutant.is_styling = is_styling);
            facts.mutants.extend(made);
        }
    }

    fn is_handler(&self, attribute: &Attribute, element: &Element) -> bool {
        let [Value::Code(code)] = attribute.value[..] else { return false };
        if self.is_vue() {
            return attribute.name.starts_with("v-on:");
        }
        // To a Svelte component, `onclose` is a value like any other. The short form has no room for a probe.
        let is_event =
            attribute.name.starts_with("on:") || attribute.name.starts_with("on") && marks::is_plain(element);
        let is_short = self.source.slice(attribute.range).starts_with('{');
        is_event
            && !is_short
            && self.expression(code).is_some_and(|value| value.is_function() || self.is_a_name(value))
    }

    fn is_a_name(&self, value: &Expression) -> bool {
        places::of(self.source, value).is_some() || value.is_member_expression()
    }

    fn handler(&mut self, attribute: &Attribute, scope: &Scope) {
        let Some(code) = attribute.code().next() else { return };
        let mut scanner = self.scanner(scope);
        scanner.word(&attribute.name);
        let (value, statements) = (self.expression(code), self.parsed(code));
        let fired = match value {
            Some(function) if function.is_function() => Vec::new(),
            Some(name) if self.is_a_name(name) => vec![self.calling(name.span())],
            Some(value) => vec![Insertion::of(Probe::Part, value.span())],
            None => Spot::At(code.start).probe(),
        };
        let mut header = self.header(Shape::Statement, "handler", attribute.range, fired);
        if let Some(value) = value {
            scanner.visit_expression(value);
            header.facts = self.mutants(|mutator| mutator.visit_expression(value));
        }
        let around = self.group(Shape::Clause, "event", attribute.range, scope);
        self.node(&around).guard = Some(format!("{} fires", quote(self.source.slice(attribute.range))));
        let inside = self.add(header, scanner, &around);
        match value {
            // No statement makes the function, so it and the handler are reached by its being called.
            Some(function) if function.is_function() => {
                let nodes = &mut self.module.outline.nodes;
                let entry = nodes.get(inside.parent + 1).and_then(|function| function.entry.clone());
                nodes[inside.parent..].iter_mut().take(2).for_each(|node| node.site.clone_from(&entry));
            }
            Some(_) => {}
            None => self.block(statements, &inside),
        }
    }

    /// Puts a function with a probe in the place of a handler's name. Each framework gives it another `this`.
    fn calling(&self, name: Span) -> Insertion {
        if self.is_vue() {
            Insertion::around(name, "(...__given)=>(HIT,", "?.(...__given))")
        } else {
            Insertion::around(name, "function(...__given){return (HIT,", "?.apply(this,__given))}")
        }
    }
}
