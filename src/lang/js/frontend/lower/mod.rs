//! Lowers a file to an outline, leaving out comments, layout and types.

mod callers;
mod code;
mod component;
mod control;
mod declarations;
mod exports;
mod flows;
mod narrowing;
mod roles;
mod watch;

use std::collections::HashSet;

use oxc_allocator::Allocator;
use oxc_ast::ast::{self, Declaration, Statement};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};

use super::bindings::{Binder, Binding};
use super::module::{Facts, Import, Module, Place, Root, Use};
use super::mutate::Mutator;
use super::probes::{Insertion, Region, Spot};
use super::scan::Scanner;
use super::source::{Source, Unparsed};
use crate::analysis::outline::{Node, Outline, Shape};
use crate::analysis::rules::directives::Directive;
use crate::model::{Assertion, Probe, Site, Strength, hash, paths};

/// Whether lowering makes each statement's mutants too. Only a changed file needs them, from level `compared`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mutants {
    Made,
    Skipped,
}

/// Where a statement stands.
#[derive(Clone, Default)]
struct Scope {
    parent: usize,
    /// It runs when something calls it, and not as the file loads.
    in_function: bool,
    in_test: bool,
    /// It runs, if at all, on some condition.
    is_conditional: bool,
    /// A `catch` would hide a failed assertion.
    is_swallowed: bool,
    /// The titles of the tests and groups around it.
    titles: Vec<String>,
    /// The entry in [`Module::bodies`] that its assertions belong to.
    body: Option<usize>,
    /// What `export` adds to, inside a namespace.
    namespace: Option<Place>,
    /// The code around it in which a crash would be seen. There is none outside functions.
    region: Option<Region>,
}

/// A node, before its hash and parts are filled in from its expressions.
struct Header {
    shape: Shape,
    tag: &'static str,
    range: Span,
    site: Site,
    name: Option<String>,
    facts: Facts,
    bindings: Vec<Binding>,
}

impl Header {
    fn new(shape: Shape, tag: &'static str, range: Span, site: &Site) -> Self {
        Self {
            shape,
            tag,
            range,
            site: site.clone(),
            name: None,
            facts: Facts::default(),
            bindings: Vec::new(),
        }
    }
}

struct Lowerer<'s, 'a> {
    source: &'s Source<'a>,
    module: Module,
    /// Names for what other modules export.
    imported: HashSet<Root>,
    /// Whether to keep each function's text and assertions.
    holds_tests: bool,
    mutants: Mutants,
}

pub fn lower(path: &str, text: &str, mutants: Mutants) -> Result<Module, Unparsed> {
    let allocator = Allocator::default();
    let source = Source::parse(&allocator, path, text)?;
    let holds_tests =
        paths::looks_like_test(path) || ["expect(", "node:test"].iter().any(|sign| text.contains(sign));
    let mut lowerer = Lowerer {
        source: &source,
        module: Module::empty(path),
        imported: HashSet::new(),
        holds_tests,
        mutants,
    };
    match &source.component {
        Some(component) => lowerer.component(component),
        None => lowerer.program(),
    }

    let mut module = lowerer.module;
    let top = source.scoping.iter_bindings_in(source.scoping.root_scope_id());
    module.bound = top.map(|symbol| source.scoping.symbol_name(symbol).to_owned()).collect();
    if holds_tests {
        super::assertions::weigh(&source, &mut module);
    }
    roles::mark_tests(&mut module);
    callers::note(&mut module);
    Ok(module)
}

/// Where a file's first statement stands, or where one could be put.
fn start_of_code(program: &ast::Program) -> u32 {
    if let Some(first) = program.body.first() {
        start_of(first)
    } else if let Some(directive) = program.directives.last() {
        directive.span.end
    } else if let Some(hashbang) = &program.hashbang {
        // Only the line after a `#!` can hold code.
        (hashbang.span.end + 1).min(program.source_text.len() as u32)
    } else {
        0
    }
}

/// Decorators may stand before `export`, and so outside the statement's own span.
pub(super) fn start_of(statement: &Statement) -> u32 {
    let class = match statement {
        Statement::ClassDeclaration(class) => Some(class),
        Statement::ExportDeclaration(export) => match &export.declaration {
            Declaration::ClassDeclaration(class) => Some(class),
            _ => None,
        },
        Statement::ExportDefaultDeclaration(export) => match &export.declaration {
            ast::ExportDefaultDeclarationKind::ClassDeclaration(class) => Some(class),
            _ => None,
        },
        _ => None,
    };
    let start = statement.span().start;
    class
        .and_then(|class| class.decorators.first())
        .map_or(start, |decorator| decorator.span.start.min(start))
}

fn declaration_in<'a>(statement: &'a Statement<'a>) -> Option<&'a Declaration<'a>> {
    match statement {
        Statement::ExportDeclaration(export) => Some(&export.declaration),
        other => other.as_declaration(),
    }
}

/// A function declaration takes effect at the start of its block.
fn is_hoisted<'a>(statement: &'a Statement<'a>) -> bool {
    match statement {
        Statement::ExportDefaultDeclaration(export) => {
            matches!(export.declaration, ast::ExportDefaultDeclarationKind::FunctionDeclaration(_))
        }
        _ => matches!(declaration_in(statement), Some(Declaration::FunctionDeclaration(_))),
    }
}

impl<'s, 'a> Lowerer<'s, 'a> {
    fn program(&mut self) {
        let Source { program, path, .. } = self.source;
        self.module.start = start_of_code(program);
        self.module.probes.insert(Site::load(path), Spot::At(self.module.start).probe());
        for directive in &program.directives {
            let mut scanner = Scanner::outside_functions(self.source);
            scanner.word(&directive.directive);
            let header = Header::new(Shape::Statement, "directive", directive.span, &Site::load(path));
            self.add(header, scanner, &Scope::default());
        }
        self.note_directives(&program.directives, Outline::ROOT);
        self.block(&program.body, &Scope::default());
    }

    fn scanner(&self, scope: &Scope) -> Scanner<'s, 'a> {
        Scanner::new(self.source, scope.in_function)
    }

    fn site(&mut self, probe: Probe, range: Span, insertions: Vec<Insertion>) -> Site {
        let site = self.source.site(probe, range);
        self.module.probes.insert(site.clone(), insertions);
        site
    }

    fn mutants(&self, make: impl FnOnce(&mut Mutator<'s, 'a>)) -> Facts {
        let mut mutator = Mutator::new(self.source);
        if self.mutants == Mutants::Made {
            make(&mut mutator);
        }
        Facts { mutants: mutator.mutants, ..Facts::default() }
    }

    fn push(&mut self, node: Node, facts: Facts, scope: &Scope) -> Scope {
        self.module.facts.push(facts);
        Scope { parent: self.module.outline.add(scope.parent, node), ..scope.clone() }
    }

    /// A node that only holds others.
    fn group(&mut self, shape: Shape, tag: &'static str, range: Span, scope: &Scope) -> Scope {
        self.push(Node::new(shape, tag, self.source.lines.span(range)), Facts::default(), scope)
    }

    fn node(&mut self, inside: &Scope) -> &mut Node {
        &mut self.module.outline.nodes[inside.parent]
    }

    /// Adds a node, and below it the functions and classes in its expressions. Returns the scope inside it.
    fn add(&mut self, header: Header, scanner: Scanner<'s, 'a>, scope: &Scope) -> Scope {
        let Header { shape, tag, range, site, name, mut facts, bindings } = header;
        let mut node = Node::new(shape, tag, self.source.lines.span(range));
        node.text = self.shown_text(range, &scanner).to_owned();
        node.own = hash(&(tag, scanner.hash()));
        node.name = name;
        node.site = Some(site.clone());
        node.words = scanner.words;
        node.parts = scanner.parts;
        node.logic = scanner.logic;
        node.checks = scanner.checks;
        for (site, insertion) in scanner.probes {
            self.module.probes.entry(site).or_default().push(insertion);
        }
        if scope.parent == Outline::ROOT {
            for (specifier, range) in scanner.required {
                let line = self.source.lines.span(range).line;
                self.module.imports.push(Import { specifier: specifier.to_owned(), names: Vec::new(), line });
            }
        }
        self.assertions(scanner.assertions, &site, scope);
        let reader = Use { site: site.clone(), in_test: scope.in_test };
        self.connect(scanner.reads, bindings, reader, &mut facts, scope);
        let inside = self.push(node, facts, scope);
        for (definition, surroundings) in scanner.nested {
            let header = Header::new(Shape::Function, "function", definition.span(), &site);
            self.definition(definition, surroundings, header, self.scanner(scope), &inside);
        }
        inside
    }

    /// A statement's text up to the end of the line on which a function starts. That has nodes of its own.
    fn shown_text(&self, range: Span, scanner: &Scanner) -> &'a str {
        let nested_starts = scanner.nested.iter().map(|(definition, _)| definition.span().start);
        let start = nested_starts.min().unwrap_or(range.end);
        let line_end = self.source.slice(Span::new(start.min(range.end), range.end)).find('\n');
        let end = line_end.map_or(range.end, |offset| start + offset as u32);
        self.source.slice(Span::new(range.start, end)).trim_end_matches(';')
    }

    /// Adds a statement's assertions to the test or helper that the statement is in.
    fn assertions(&mut self, found: Vec<(Assertion, Option<Site>)>, site: &Site, scope: &Scope) {
        let Some(body) = scope.body.map(|body| &mut self.module.bodies[body]) else { return };
        for (assertion, part) in found {
            body.is_conditional |= scope.is_conditional || part.is_some();
            let strength = if scope.is_swallowed { Strength::Void } else { assertion.strength };
            let assertion = Assertion { hash: hash(&(assertion.hash, scope.is_swallowed)), ..assertion };
            body.assertions.push(Assertion {
                site: part.unwrap_or_else(|| site.clone()),
                strength,
                ..assertion
            });
        }
    }

    /// The engine itself obeys `"use strict"`, so tests can notice that one.
    fn note_directives(&mut self, directives: &[ast::Directive], node: usize) {
        let texts = directives.iter().map(|line| line.expression.value.as_str());
        let for_bundlers = texts.filter(|text| text.starts_with("use ") && *text != "use strict");
        self.module.directives.extend(for_bundlers.map(|text| Directive { node, text: text.to_owned() }));
    }

    fn block(&mut self, statements: &'a [Statement<'a>], scope: &Scope) {
        let top = Spot::At(statements.first().map_or(0, start_of));
        for statement in statements {
            self.statement(statement, Spot::At(start_of(statement)), top, scope);
        }
    }

    /// `spot` is where the statement's probe goes, and `top` is the start of its block.
    fn statement(&mut self, statement: &'a Statement<'a>, spot: Spot, top: Spot, scope: &Scope) {
        let number = self.module.outline.nodes.len();
        self.lower_statement(statement, spot, top, scope);
        let Some(ending) = watch::ending_of(statement) else { return };
        self.watch(number, statement.span(), spot, ending, scope);
        if let Some(node) = self.module.outline.nodes.get_mut(number) {
            node.narrowing = narrowing::of_statement(self.source, statement);
            node.only_fails = matches!(statement, Statement::ThrowStatement(_));
        }
    }

    fn lower_statement(&mut self, statement: &'a Statement<'a>, spot: Spot, top: Spot, scope: &Scope) {
        let range = statement.span();
        let site = self.site(Probe::Statement, range, if is_hoisted(statement) { top } else { spot }.probe());
        let header = |tag| Header::new(Shape::Statement, tag, range, &site);
        self.module.is_esm |= statement.is_module_declaration() && scope.namespace.is_none();
        if let Some(declaration) = declaration_in(statement) {
            return self.declaration(
                declaration,
                statement.is_module_declaration(),
                header("declare"),
                scope,
            );
        }
        match statement {
            Statement::EmptyStatement(_) => {}
            Statement::BlockStatement(block) => self.block(&block.body, scope),
            Statement::ExpressionStatement(evaluated) => {
                let mut scanner = self.scanner(scope);
                scanner.open_start = matches!(spot, Spot::At(_)).then_some(range.start);
                scanner.visit_expression(&evaluated.expression);
                let mut binder = Binder::new(self.source);
                binder.expression(&evaluated.expression);
                let facts = self.mutants(|mutator| mutator.simple(statement));
                self.add(Header { facts, bindings: binder.bindings, ..header("expression") }, scanner, scope);
            }
            Statement::ReturnStatement(returned) => {
                self.returned(returned.argument.as_ref(), header("return"), scope)
            }
            Statement::ThrowStatement(_)
            | Statement::BreakStatement(_)
            | Statement::ContinueStatement(_)
            | Statement::DebuggerStatement(_) => {
                let mut scanner = self.scanner(scope);
                scanner.visit_statement(statement);
                let facts = self.mutants(|mutator| mutator.simple(statement));
                self.add(Header { facts, ..header("jump") }, scanner, scope);
            }
            _ if statement.is_module_declaration() => {
                self.module_statement(statement, header("import"), scope)
            }
            _ => self.control(statement, spot, &site, scope),
        }
    }

    fn returned(&mut self, value: Option<&'a ast::Expression<'a>>, mut header: Header, scope: &Scope) {
        let mut scanner = self.scanner(scope);
        if let Some(value) = value {
            scanner.visit_expression(value);
            header.facts = self.mutants(|mutator| mutator.returned(value));
        }
        self.add(header, scanner, scope);
    }
}
