//! Lowers an element with its attributes. Each handler is a statement of its own, since rendering does not run it.

use oxc_ast::ast::Expression;
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use super::marks;
use crate::analysis::outline::Shape;
use crate::lang::js::frontend::lower::{Header, Lowerer, Scope};
use crate::lang::js::frontend::markup::{Attribute, Element, Item, Value};
use crate::lang::js::frontend::module::{Facts, Place, Root};
use crate::lang::js::frontend::places;
use crate::lang::js::frontend::probes::{Insertion, Spot};
use crate::lang::js::frontend::scan::{Read, Scanner};
use crate::model::text::quote;
use crate::model::{Probe, hash};

/// In the value of these, the amount of white space means nothing.
const LISTS: [&str; 3] = ["class", "style", "d"];

impl<'s, 'a> Lowerer<'s, 'a> {
    /// Returns the scope inside the element.
    pub(super) fn with_attributes(&mut self, element: &Element, mut header: Header, scope: &Scope) -> Scope {
        let mut scanner = self.scanner(scope);
        scanner.word(&element.name);
        scanner.token(element.raw.map(|raw| self.source.slice(raw)));
        if matches!(&*element.name, "pre" | "textarea") {
            let texts = element.children.iter().filter_map(|child| {
                if let Item::Text(text) = child { Some(self.source.slice(*text)) } else { None }
            });
            scanner.token(Vec::from_iter(texts.flat_map(str::lines)));
        }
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
            self.note_lazy_values(attribute, element, &mut scanner);
            self.note_pattern(
                attribute
                    .name
                    .starts_with("v-slot")
                    .then(|| self.source.slice(attribute.range).split_once('='))
                    .flatten()
                    .map_or("", |(_, pattern)| pattern),
            );
            self.scan_attribute(attribute, &mut scanner, &mut header.facts);
        }
        let inside = self.add(header, scanner, scope);
        for handler in handlers {
            self.handler(handler, element, &inside);
        }
        inside
    }

    /// Svelte computes a prop only when the component reads it, and the settings of a transition only as that plays.
    fn note_lazy_values(&self, attribute: &Attribute, element: &Element, scanner: &mut Scanner<'s, 'a>) {
        let is_lazy = match attribute.name.split_once(':') {
            Some((directive, _)) => matches!(directive, "in" | "out" | "transition" | "animate"),
            None => is_component(element) && !self.source.slice(attribute.range).starts_with('{'),
        };
        for value in
            attribute.code().filter_map(|code| self.expression(code)).filter(|_| is_lazy && !self.is_vue())
        {
            if !value.is_literal() && !value.is_identifier_reference() {
                scanner.may_skip_value("value", value);
            }
        }
    }

    /// No probe can stand in the variables of a loop, a snippet or a slot, so a default among them is not measured.
    pub(super) fn note_pattern(&mut self, pattern: &str) {
        let pattern: String = pattern.split_whitespace().collect();
        if pattern.replace("=>", "").replace("==", "").contains('=') {
            self.module
                .other_blocks
                .push(("the defaults of its template's variables".to_owned(), hash(&pattern)));
        }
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
        let name = &*attribute.name;
        if self.is_vue() {
            return element.raw.is_none()
                && (name.starts_with("v-on:") || name.split('.').next() == Some("v-model"));
        }
        // To a Svelte component, `onclose` is a value like any other. The short form has no room for a probe.
        let is_short = self.source.slice(attribute.range).starts_with('{');
        match attribute.value[..] {
            [] => name.starts_with("on:"),
            [Value::Code(_)] => {
                name.starts_with("on:") || name.starts_with("on") && !is_short && !is_component(element)
            }
            _ => false,
        }
    }

    fn is_a_name(&self, value: &Expression) -> bool {
        places::of(self.source, value).is_some() || value.is_member_expression()
    }

    fn handler(&mut self, attribute: &Attribute, element: &Element, scope: &Scope) {
        let mut scanner = self.scanner(scope);
        scanner.word(&attribute.name);
        let code = attribute.code().next();
        let value = code.and_then(|code| self.expression(code));
        let statements = code.map_or(&[][..], |code| self.parsed(code));
        let fired = self.mark_of_firing(attribute, element, value);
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

    fn mark_of_firing(
        &self,
        attribute: &Attribute,
        element: &Element,
        value: Option<&Expression>,
    ) -> Vec<Insertion> {
        let range = attribute.range;
        let insertion = match (value, attribute.code().next(), self.is_vue()) {
            _ if attribute.name.starts_with("v-model") && is_component(element) => {
                Insertion::around(range, "", " v-on:update:modelValue=\"HIT\"")
            }
            // The modifiers keep these apart from the element's own listeners.
            _ if attribute.name.starts_with("v-model") => Insertion::around(
                range,
                "",
                " v-on:input.capture.passive=\"HIT\" v-on:change.capture.passive=\"HIT\"",
            ),
            (Some(function), ..) if function.is_function() => return Vec::new(),
            // Vue goes by the number of a hook's parameters, and takes only a member or a function for a handler's name.
            (Some(name), _, true) if self.is_a_name(name) => Insertion::around_a_name(
                name.span(),
                "[NAME&&Object.defineProperty((...__given)=>(HIT,",
                "(...__given)),`length`,{value:NAME.length})][0]",
            ),
            (Some(statement), _, true) => Insertion::of(Probe::Part, statement.span()),
            (Some(name), ..) if self.is_a_name(name) => {
                Insertion::around(name.span(), "function(...__given){return (HIT,", "?.apply(this,__given))}")
            }
            (Some(made), ..) => Insertion::around(
                made.span(),
                "((__made)=>function(...__given){return (HIT,__made?.apply(this,__given))})(",
                ")",
            ),
            (None, Some(statements), _) => return Spot::At(statements.start).probe(),
            (None, None, true) if !self.source.slice(range).contains('=') => {
                Insertion::around(range, "", "=\"HIT\"")
            }
            (None, None, true) => return Vec::new(),
            // With no value it passes the event on, so a second listener goes before it.
            (None, None, false) => Insertion::around_a_name(range, "NAME={()=>HIT} ", ""),
        };
        vec![insertion]
    }
}

/// Svelte's own elements, such as `<svelte:window>`, take listeners as those of the page do.
fn is_component(element: &Element) -> bool {
    element.name.contains(char::is_uppercase)
        || element.name.contains('.')
        || matches!(&*element.name, "svelte:component" | "svelte:self")
}
