//! Lowers the items of a template: each text, value, element and arm is a statement that a test must render.

use oxc_ast::ast::{Expression, Statement};
use oxc_ast_visit::Visit;
use oxc_span::Span;

use super::marks::{self, Mark};
use crate::analysis::outline::{Part, PartKind, Shape};
use crate::lang::js::frontend::lower::{Header, Lowerer, Scope};
use crate::lang::js::frontend::markup::{Arm, Element, Item, trimmed};
use crate::lang::js::frontend::probes::Insertion;
use crate::lang::js::frontend::scan::Scanner;
use crate::model::Probe;
use crate::model::text::quote;

impl<'s, 'a> Lowerer<'s, 'a> {
    /// The statements that a piece of the template's code was parsed to.
    pub(super) fn parsed(&self, code: Span) -> &'a [Statement<'a>] {
        match self.statements_in(Span::new(code.start - 2, code.start)).last() {
            Some(Statement::BlockStatement(block)) => &block.body,
            _ => &[],
        }
    }

    pub(super) fn expression(&self, code: Span) -> Option<&'a Expression<'a>> {
        match self.parsed(code) {
            [Statement::ExpressionStatement(only)] => Some(&only.expression),
            _ => None,
        }
    }

    pub(super) fn scan(&self, code: Span, scanner: &mut Scanner<'s, 'a>) {
        match self.expression(code) {
            Some(expression) => scanner.visit_expression(expression),
            None => self.parsed(code).iter().for_each(|statement| scanner.visit_statement(statement)),
        }
    }

    pub(super) fn header(&mut self, shape: Shape, tag: &'static str, range: Span, mark: Mark) -> Header {
        let site = self.site(Probe::Statement, range, mark);
        Header::new(shape, tag, range, &site)
    }

    /// `known` is hit whenever these items are rendered, if the code around them has such a place.
    pub(super) fn items(&mut self, items: &[Item], known: Option<&[Insertion]>, scope: &Scope) {
        // What has no mark at all is at least offered when the node around it is rendered.
        let outline = &self.module.outline;
        let around = [&outline.nodes[scope.parent]].into_iter().chain(outline.ancestors(scope.parent));
        let outer = around.filter_map(|node| self.module.probes.get(node.site.as_ref()?)).next().cloned();
        let shared = self.mark_among(items, known).or(outer).unwrap_or_default();
        for (place, item) in items.iter().enumerate() {
            let mark = match item {
                Item::Element(element) if marks::fills_a_slot(element) => {
                    self.own_mark(item).or_else(|| self.mark_among(&element.children, None))
                }
                // A value among static text would change how some elements hold it.
                Item::Text(_) if known.is_some() && !self.is_vue() => None,
                _ => self.own_mark(item),
            };
            let mark = mark.unwrap_or_else(|| shared.clone());
            match item {
                Item::Text(range) => self.text(
                    *range,
                    [place.checked_sub(1), Some(place + 1)].map(|beside| items.get(beside?)),
                    mark,
                    scope,
                ),
                Item::Tag { range, keyword, code } => self.tag(*range, keyword, *code, mark, scope),
                Item::Element(element) => self.element(element, mark, scope),
                Item::Block(arms) => self.arms(arms, mark, scope),
            }
        }
    }

    /// White space counts where it parts a word or a value from what stands `beside` it.
    fn text(&mut self, range: Span, beside: [Option<&Item>; 2], mark: Mark, scope: &Scope) {
        let words = trimmed(range, self.source.text);
        let is_value =
            |item: &Option<&Item>| matches!(item, Some(Item::Tag { keyword, .. }) if keyword.is_empty());
        // Between two elements, a line break is layout.
        let parts_them = beside.iter().any(is_value) || !self.source.slice(range).contains('\n');
        if words.is_empty() && !(beside.iter().all(Option::is_some) && parts_them) {
            return;
        }
        let mut scanner = self.scanner(scope);
        scanner.token([
            beside[0].is_some() && words.start > range.start,
            beside[1].is_some() && words.end < range.end,
        ]);
        self.source.slice(words).split_whitespace().for_each(|word| scanner.word(word));
        let header =
            self.header(Shape::Statement, "text", if words.is_empty() { range } else { words }, mark);
        self.add(header, scanner, scope);
    }

    fn tag(&mut self, range: Span, keyword: &str, code: Span, mark: Mark, scope: &Scope) {
        let mut header = self.header(Shape::Statement, "value", range, mark);
        let mut scanner = self.scanner(scope);
        scanner.token(keyword);
        self.scan(code, &mut scanner);
        if keyword == "render" {
            // It must stay a plain call, so no probe may stand around it.
            scanner.forget_probes_around(code);
        } else if let Some(value) = self.expression(code) {
            header.facts = self.mutants(|mutator| mutator.returned(value));
        }
        self.add(header, scanner, scope);
    }

    fn element(&mut self, element: &Element, mark: Mark, scope: &Scope) {
        let header = self.header(Shape::Statement, "element", element.head, mark.clone());
        let mut inside = self.with_attributes(element, header, scope);
        let is_component = element.name.contains(char::is_uppercase) || element.name.contains('-');
        if (is_component || marks::fills_a_slot(element)) && !element.children.is_empty() {
            let tag = if is_component {
                format!("<{}>", element.name)
            } else {
                self.source.slice(element.head).to_owned()
            };
            inside = self.group(Shape::Clause, "content", element.head, &inside);
            self.node(&inside).guard = Some(format!("what is in {} is rendered", quote(&tag)));
        }
        // To Vue, any name may be a component's, but a lone slot has no better place for its probe.
        let renders_them = match &*element.name {
            _ if self.is_vue() => marks::is_plain(element),
            "svelte:head" | "svelte:element" | "title" => true,
            name => marks::is_plain(element) || name.contains('-'),
        };
        self.items(&element.children, renders_them.then_some(&mark), &inside);
    }

    fn arms(&mut self, arms: &[Arm], mark: Mark, scope: &Scope) {
        if arms[0].keyword == "if" {
            return self.branches(arms, scope);
        }
        let mut holder = scope.clone();
        for (number, arm) in arms.iter().enumerate() {
            let mut scanner = self.scanner(scope);
            scanner.token(&arm.keyword);
            arm.code.iter().for_each(|&code| self.scan(code, &mut scanner));
            scanner.word(&arm.rest.split_whitespace().collect::<String>().replace('\'', "\""));
            let header = self.header(
                if number == 0 { Shape::Statement } else { Shape::Clause },
                "block",
                arm.head,
                mark.clone(),
            );
            let inside = self.add(header, scanner, &holder);
            self.note_pattern(&arm.rest);
            if let Some(body) = self.mark_among(&arm.children, None) {
                let site = self.site(Probe::Part, arm.head, body);
                let node = self.node(&inside);
                let way = PartKind::Skippable { what: "body of", site: site.clone() };
                node.parts
                    .insert(0, Part { hash: node.own, text: node.text.clone(), way, in_function: true });
                node.entry = Some(site);
            }
            let body = self.group(Shape::Clause, "body", arm.head, &inside);
            self.node(&body).guard = self.guard_of(arm, &arms[0]);
            self.items(&arm.children, None, &body);
            if number == 0 {
                holder = inside;
            }
        }
    }

    fn guard_of(&self, arm: &Arm, first: &Arm) -> Option<String> {
        let subject = first.code.map(|code| quote(self.source.slice(code))).unwrap_or_default();
        Some(match (&*arm.keyword, arm.rest.split_whitespace().next()) {
            ("each", _) => format!("{subject} is not empty"),
            ("else", _) => format!("{subject} is empty"),
            ("then", _) | ("await", Some("then")) => format!("{subject} is fulfilled"),
            ("catch", _) | ("await", Some("catch")) => format!("{subject} is rejected"),
            ("await", _) => format!("{subject} is pending"),
            ("snippet", _) => format!("{} is rendered", quote(arm.rest.trim())),
            _ => return None,
        })
    }

    fn branches(&mut self, arms: &[Arm], scope: &Scope) {
        let group = self.group(Shape::Container, "if", arms[0].head, scope);
        let mut last_test = Span::default();
        for arm in arms {
            let test = arm.code.and_then(|code| self.expression(code));
            last_test = arm.code.unwrap_or(last_test);
            let inside = if let Some(test) = test {
                let mut scanner = self.scanner(scope);
                scanner.condition(test);
                let header =
                    self.header(Shape::Clause, "if", arm.head, vec![Insertion::of(Probe::Part, last_test)]);
                self.add(
                    Header { facts: self.mutants(|mutator| mutator.condition(test)), ..header },
                    scanner,
                    &group,
                )
            } else {
                self.group(Shape::Clause, "else", arm.head, &group)
            };
            let taken =
                vec![Insertion::of(if test.is_some() { Probe::IfTrue } else { Probe::IfFalse }, last_test)];
            self.node(&inside).entry = Some(self.site(Probe::Part, arm.head, taken.clone()));
            self.node(&inside).guard =
                Some(format!("{} is {}", quote(self.source.slice(last_test)), test.is_some()));
            self.items(&arm.children, Some(&taken), &inside);
        }
    }
}
