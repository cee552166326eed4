//! Lowers functions, wherever they stand.

mod class;

use oxc_ast::ast::{self, ArrowFunctionBody};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};

use super::control::start_of_block;
use super::{Header, Lowerer, Scope};
use crate::analysis::outline::{self, Shape};
use crate::lang::js::frontend::assertions::Block;
use crate::lang::js::frontend::module::Body;
use crate::lang::js::frontend::probes::{Ending, Insertion, Spot};
use crate::lang::js::frontend::scan::{Definition, Scanner, Surroundings};
use crate::model::{BodyKind, Probe, hash};

/// A function that has a body, in either of its spellings.
struct Function<'a> {
    range: Span,
    parameters: &'a ast::FormalParameters<'a>,
    body: FunctionBody<'a>,
    is_arrow: bool,
    is_async: bool,
    is_generator: bool,
}

#[derive(Clone, Copy)]
enum FunctionBody<'a> {
    Block(&'a ast::FunctionBody<'a>),
    /// The value that an arrow function without braces returns.
    Value(&'a ast::Expression<'a>),
}

impl<'a> Function<'a> {
    /// Gives nothing for a class, or for the signature of an overload.
    fn of(definition: Definition<'a>) -> Option<Self> {
        match definition {
            Definition::Function(function) => Some(Self {
                range: function.span,
                parameters: &function.params,
                body: FunctionBody::Block(function.body.as_deref()?),
                is_arrow: false,
                is_async: function.r#async,
                is_generator: function.generator,
            }),
            Definition::Arrow(arrow) => Some(Self {
                range: arrow.span,
                parameters: &arrow.params,
                body: match &arrow.body {
                    ArrowFunctionBody::FunctionBody(block) => FunctionBody::Block(block),
                    value => FunctionBody::Value(value.as_expression()?),
                },
                is_arrow: true,
                is_async: arrow.r#async,
                is_generator: false,
            }),
            Definition::Class(_) => None,
        }
    }

    fn scan_signature(&self, scanner: &mut Scanner<'_, 'a>) {
        let directives: Vec<&str> = match self.body {
            FunctionBody::Block(block) => {
                block.directives.iter().map(|line| line.directive.as_str()).collect()
            }
            FunctionBody::Value(_) => Vec::new(),
        };
        scanner.token((self.is_arrow, self.is_async, self.is_generator, directives));
        scanner.visit_formal_parameters(self.parameters);
    }
}

impl<'s, 'a> Lowerer<'s, 'a> {
    /// Lowers a function or a class. `scanner` holds what the declaration around it adds to its hash.
    pub(super) fn definition(
        &mut self,
        definition: Definition<'a>,
        surroundings: Surroundings,
        mut header: Header,
        scanner: Scanner<'s, 'a>,
        scope: &Scope,
    ) {
        header.name = match &surroundings {
            Surroundings::Named(name) | Surroundings::Block(_, name) => Some(name.clone()),
            Surroundings::Anonymous | Surroundings::Wrapper => definition.own_name().map(str::to_owned),
        };
        if let Definition::Class(class) = definition {
            self.class(class, header, scanner, scope);
        } else if let Some(function) = Function::of(definition) {
            self.function(&function, surroundings, header, scanner, scope);
        }
    }

    fn function(
        &mut self,
        function: &Function<'a>,
        surroundings: Surroundings,
        mut header: Header,
        mut scanner: Scanner<'s, 'a>,
        scope: &Scope,
    ) {
        // A wrapper at the top of a file runs as the file loads, like any other statement there.
        let in_function = scope.in_function || !matches!(surroundings, Surroundings::Wrapper);
        scanner.in_function = in_function;
        function.scan_signature(&mut scanner);
        self.probe_defaults_in_body(function, &mut scanner);
        let mut signature = self.scanner(scope);
        function.scan_signature(&mut signature);
        header.facts.behaviour = hash(&(header.facts.behaviour, signature.hash(), &header.name));
        header.shape = if in_function { Shape::Function } else { Shape::Statement };
        header.tag = "function";
        header.facts.mutants.extend(self.mutants(|mutator| mutator.defaults(function.parameters)).mutants);
        header.range = Span::new(header.range.start, function.parameters.span.end.max(header.range.start));
        let mut inside = Scope { in_function, ..self.add(header, scanner, scope) };

        // Functions in its defaults and decorators are reached by being called, as no statement makes them.
        for child in self.node(&inside).children.clone() {
            let child = &mut self.module.outline.nodes[child];
            child.site = child.entry.clone().or(child.site.take());
        }
        // A callback may never be called.
        inside.is_conditional = true;
        if self.holds_tests {
            self.enter_test_code(function, surroundings, &mut inside);
        }
        inside.region = match function.body {
            _ if !in_function => None,
            FunctionBody::Block(block) => self.region_of_block(&block.statements),
            FunctionBody::Value(value) => self.region_of_value(function.range, value),
        };
        if in_function {
            let span = self.source.lines.span(match function.body {
                FunctionBody::Block(block) => block.span,
                FunctionBody::Value(value) => value.span(),
            });
            self.node(&inside).body =
                Some(outline::FunctionBody { span, is_generator: function.is_generator });
        }
        self.function_body(function.body, &inside);
    }

    /// Injectors read the names of parameters from a function's text, so probes stay out of it where they can.
    fn probe_defaults_in_body(&self, function: &Function<'a>, scanner: &mut Scanner<'s, 'a>) {
        // An arrow function has no `arguments` of its own.
        let (FunctionBody::Block(block), false) = (function.body, function.is_arrow) else { return };
        let start = start_of_block(&block.statements, block.span);
        for (position, parameter) in function.parameters.items.iter().enumerate() {
            let Some(default) = &parameter.initializer else { continue };
            let applies = self.source.site(Probe::Part, default.span());
            if let Some((_, insertion)) = scanner.probes.iter_mut().find(|(site, _)| *site == applies) {
                *insertion = Insertion::if_left_out(start, position);
            }
        }
    }

    fn function_body(&mut self, body: FunctionBody<'a>, inside: &Scope) {
        match body {
            FunctionBody::Block(block) => {
                self.node(inside).entry = Some(self.entry(&block.statements, block.span));
                self.note_directives(&block.directives, inside.parent);
                self.block(&block.statements, inside);
            }
            FunctionBody::Value(value) => {
                let range = value.span();
                let site = self.site(Probe::Statement, range, vec![Insertion::of(Probe::Part, range)]);
                self.node(inside).entry = Some(site.clone());
                let node = self.module.outline.nodes.len();
                self.returned(Some(value), Header::new(Shape::Statement, "return", range, &site), inside);
                self.watch(node, range, Spot::At(range.start), Ending::Leaves, inside);
            }
        }
    }

    /// Starts a [`Body`] for a test, or for a named function that stands in none, to gather its assertions.
    fn enter_test_code(&mut self, function: &Function, surroundings: Surroundings, inside: &mut Scope) {
        let (kind, name) = match surroundings {
            Surroundings::Block(Block::Suite, title) => return inside.titles.push(title),
            Surroundings::Block(Block::Test, title) => {
                inside.titles.push(title);
                inside.in_test = true;
                (BodyKind::Test, inside.titles.join(" > "))
            }
            _ => match &self.node(inside).name {
                Some(name) if inside.body.is_none() => (BodyKind::Helper, name.clone()),
                _ => return,
            },
        };
        inside.is_conditional = false;
        inside.body = Some(self.module.bodies.len());
        self.module.bodies.push(Body {
            kind,
            node: inside.parent,
            name,
            text: self.source.slice(function.range).to_owned(),
            assertions: Vec::new(),
            is_conditional: false,
        });
    }
}
