//! Lowers a file to an outline, leaving out comments, layout and types.

mod code;
mod control;
mod exports;

use std::collections::HashSet;
use std::sync::LazyLock;

use oxc_allocator::Allocator;
use oxc_ast::ast::{self, Declaration, Statement};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};
use regex::Regex;

use super::bindings::{Binder, Binding};
use super::module::{Content, Facts, Flow, Import, Module, Place, Root, Use};
use super::mutate::Mutator;
use super::probes::{Insertion, Spot};
use super::scan::{Definition, Read, Scanner, Surroundings};
use super::source::{Source, Unparsed};
use crate::analysis::outline::{Node, Shape};
use crate::model::{Assertion, Probe, Site, Strength, hash};

static ASKS_FOR_A_RUNNER: LazyLock<Regex> = LazyLock::new(|| {
    let test = r#"["'`]test["'`]"#;
    let pattern = format!(
        r"\b(JEST_WORKER_ID|VITEST(_WORKER_ID|_POOL_ID)?|NODE_TEST_CONTEXT|VERDIFF_\w+|asymmetricMatch|__verdiff__|__vitest_\w+)\b|typeof\s+(jest|vi)\b|(NODE_ENV|env\.MODE)\W{{0,2}}\s*[=!]==?\s*{test}|{test}\s*[=!]==?\s*[\w.]*(NODE_ENV|env\.MODE)"
    );
    Regex::new(&pattern).expect("a valid pattern")
});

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
    with_mutants: bool,
}

pub fn lower(path: &str, text: &str, with_mutants: bool) -> Result<Module, Unparsed> {
    let allocator = Allocator::default();
    let source = Source::parse(&allocator, path, text)?;
    let holds_tests = crate::model::paths::looks_like_test(path)
        || ["expect(", "node:test"].iter().any(|it| text.contains(it));
    let mut lowerer = Lowerer {
        source: &source,
        module: Module::empty(path),
        imported: HashSet::new(),
        holds_tests,
        with_mutants,
    };
    let body = &source.program.body;
    // After a last line that is a comment, or a `#!`, only a new line can hold code.
    let end = source.program.directives.last().map(|it| it.span.end);
    let end = end.unwrap_or_else(|| {
        source.program.hashbang.as_ref().map_or(0, |it| text.len().min(it.span.end as usize + 1) as u32)
    });
    lowerer.module.start = body.first().map_or(end, start_of);
    lowerer.module.probes.insert(Site::load(path), Spot::At(lowerer.module.start).probe());
    for directive in &source.program.directives {
        let mut scanner = Scanner::outside_functions(&source);
        scanner.word(&directive.directive);
        let header = Header::new(Shape::Statement, "directive", directive.span, &Site::load(path));
        lowerer.add(header, scanner, &Scope::default());
    }
    lowerer.block(body, &Scope::default());
    let top = source.scoping.iter_bindings_in(source.scoping.root_scope_id());
    lowerer.module.bound = top.map(|symbol| source.scoping.symbol_name(symbol).to_owned()).collect();
    Ok(lowerer.module)
}

/// Decorators may stand before `export`, and so outside the statement's own span.
fn start_of(statement: &Statement) -> u32 {
    let class = match statement {
        Statement::ClassDeclaration(it) => Some(it),
        Statement::ExportDeclaration(it) => match &it.declaration {
            Declaration::ClassDeclaration(it) => Some(it),
            _ => None,
        },
        Statement::ExportDefaultDeclaration(it) => match &it.declaration {
            ast::ExportDefaultDeclarationKind::ClassDeclaration(it) => Some(it),
            _ => None,
        },
        _ => None,
    };
    let decorator = class.and_then(|it| it.decorators.first());
    decorator.map_or(u32::MAX, |it| it.span.start).min(statement.span().start)
}

impl<'s, 'a> Lowerer<'s, 'a> {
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
        if self.with_mutants {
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
        // What is inside a function is its own nodes' to show.
        let end =
            scanner.nested.iter().map(|(definition, _)| definition.span().start).min().unwrap_or(range.end);
        let line_end = self.source.slice(Span::new(end.min(range.end), range.end)).find('\n');
        let shown = Span::new(range.start, line_end.map_or(range.end, |at| end + at as u32));
        node.text = self.source.slice(shown).trim_end_matches(';').to_owned();
        (node.own, node.name, node.site) = (hash(&(tag, scanner.hash())), name, Some(site.clone()));
        (node.words, node.parts) = (scanner.words, scanner.parts);
        facts.asks_for_a_runner = ASKS_FOR_A_RUNNER.is_match(&node.text);
        for (site, insertion) in scanner.probes {
            self.module.probes.entry(site).or_default().push(insertion);
        }
        for (specifier, range) in scanner.required.into_iter().filter(|_| scope.parent == 0) {
            let line = self.source.lines.span(range).line;
            self.module.imports.push(Import { specifier: specifier.to_owned(), names: Vec::new(), line });
        }
        self.assertions(scanner.assertions, &site, scope);
        let reader = Use { site: site.clone(), in_function: scanner.in_function, in_test: scope.in_test };
        self.connect(scanner.reads, bindings, reader, &mut facts, scope);
        let inside = self.push(node, facts, scope);
        for (definition, surroundings) in scanner.nested {
            let header = Header::new(Shape::Function, "function", definition.span(), &site);
            self.definition(definition, surroundings, header, self.scanner(scope), &inside);
        }
        inside
    }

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

    /// Records where each value that a statement reads goes.
    fn connect(
        &mut self,
        reads: Vec<Read>,
        mut bindings: Vec<Binding>,
        reader: Use,
        facts: &mut Facts,
        scope: &Scope,
    ) {
        let is_import = |it: &Binding| matches!(&it.declared.content, Content::Alias(from) if matches!(from.root, Root::Module(_)));
        // What a function binds is its own affair, and changing another module's object needs only to load.
        let is_own = |it: &Binding| match &it.declared.place.root {
            Root::Symbol(_) => !self.imported.contains(&it.declared.place.root),
            root => *root == Root::Exports,
        };
        bindings.retain(|it| is_import(it) || !scope.in_function && is_own(it));
        facts.is_plain_import = !bindings.is_empty()
            && bindings.iter().all(|it| is_import(it) && it.declared.place.root != Root::Exports);
        for read in reads {
            let around = || bindings.iter().filter(|it| it.value.contains_inclusive(read.range));
            let least = around().map(|it| it.value.size()).min();
            let mut is_used = least.is_none();
            for binding in around().filter(|it| Some(it.value.size()) == least) {
                is_used |= binding.is_effect;
                if !matches!(binding.declared.content, Content::Alias(_) | Content::Table) {
                    self.module.flow(read.place.clone(), Flow::Derived(binding.declared.place.clone()));
                }
            }
            if is_used {
                let site = read.part.unwrap_or_else(|| reader.site.clone());
                self.module.flow(read.place, Flow::Used(Use { site, ..reader.clone() }));
            }
        }
        for binding in bindings {
            if is_import(&binding) && binding.declared.place.path.is_empty() {
                self.imported.insert(binding.declared.place.root.clone());
            }
            if let Content::Alias(from) = &binding.declared.content {
                self.module.flow(from.clone(), Flow::Alias(binding.declared.place.clone()));
            }
            facts.declared.extend(Some(binding.declared).filter(|_| !scope.in_function));
        }
    }

    fn block(&mut self, statements: &'a [Statement<'a>], scope: &Scope) {
        let top = Spot::At(statements.first().map_or(0, start_of));
        statements.iter().for_each(|it| self.statement(it, Spot::At(start_of(it)), top, scope));
    }

    /// `top` is the start of its block, where a function declaration takes effect.
    fn statement(&mut self, statement: &'a Statement<'a>, spot: Spot, top: Spot, scope: &Scope) {
        let range = statement.span();
        let declaration = match statement {
            Statement::ExportDeclaration(it) => Some(&it.declaration),
            other => other.as_declaration(),
        };
        let is_hoisted = match statement {
            Statement::ExportDefaultDeclaration(it) => {
                matches!(it.declaration, ast::ExportDefaultDeclarationKind::FunctionDeclaration(_))
            }
            _ => matches!(declaration, Some(Declaration::FunctionDeclaration(_))),
        };
        let site = self.site(Probe::Statement, range, if is_hoisted { top } else { spot }.probe());
        let header = |tag| Header::new(Shape::Statement, tag, range, &site);
        self.module.is_esm |= statement.is_module_declaration() && scope.namespace.is_none();
        match (statement, declaration) {
            (_, Some(declaration)) => {
                self.declaration(declaration, statement.is_module_declaration(), header("declare"), scope);
            }
            (Statement::EmptyStatement(_), _) => {}
            (Statement::BlockStatement(it), _) => self.block(&it.body, scope),
            (Statement::ExpressionStatement(it), _) => {
                let (mut scanner, mut binder) = (self.scanner(scope), Binder::new(self.source));
                scanner.open_start = Some(range.start).filter(|_| matches!(spot, Spot::At(_)));
                scanner.visit_expression(&it.expression);
                binder.expression(&it.expression);
                let facts = self.mutants(|mutator| mutator.simple(statement));
                self.add(Header { facts, bindings: binder.bindings, ..header("expression") }, scanner, scope);
            }
            (Statement::ReturnStatement(it), _) => {
                self.returned(it.argument.as_ref(), header("return"), scope)
            }
            (
                Statement::ThrowStatement(_)
                | Statement::BreakStatement(_)
                | Statement::ContinueStatement(_)
                | Statement::DebuggerStatement(_),
                _,
            ) => {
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

    fn returned(&mut self, value: Option<&'a ast::Expression<'a>>, header: Header, scope: &Scope) {
        let mut scanner = self.scanner(scope);
        value.iter().for_each(|it| scanner.visit_expression(it));
        let facts = self.mutants(|mutator| value.iter().for_each(|it| mutator.returned(it)));
        self.add(Header { facts, ..header }, scanner, scope);
    }

    fn declaration(
        &mut self,
        declaration: &'a Declaration<'a>,
        is_exported: bool,
        mut header: Header,
        scope: &Scope,
    ) {
        let (mut scanner, mut binder) = (self.scanner(scope), Binder::new(self.source));
        let names = match declaration {
            Declaration::VariableDeclaration(it) => {
                it.declarations.iter().flat_map(|it| it.id.get_binding_identifiers()).collect()
            }
            other => Vec::from_iter(other.id()),
        };
        let is_type = declaration.declare() || declaration.is_type();
        for name in names.iter().filter(|_| is_exported) {
            self.export(name, is_type, &mut binder, scope);
        }
        let definition = match declaration {
            _ if is_type => return,
            Declaration::FunctionDeclaration(it) => Some(Definition::Function(it)),
            Declaration::ClassDeclaration(it) => Some(Definition::Class(it)),
            // A constant that holds a function is that function, however it is spelled.
            Declaration::VariableDeclaration(it) if it.kind.is_const() => match &it.declarations[..] {
                [only] if only.id.is_binding_identifier() => only.init.as_ref().and_then(Definition::of),
                _ => None,
            },
            _ => None,
        };
        scanner.token(is_exported);
        if let Some((definition, name)) = definition.zip(names.first()) {
            let place = Place::new(Root::Symbol(name.symbol_id()));
            binder.add(&name.name, place, Content::Definition, 0, Span::default());
            scanner.word(&name.name);
            header.bindings = binder.bindings;
            return self.definition(
                definition,
                Surroundings::Named(name.name.to_string()),
                header,
                scanner,
                scope,
            );
        }
        match declaration {
            Declaration::VariableDeclaration(it) => {
                it.declarations.iter().for_each(|it| binder.declarator(it))
            }
            Declaration::TSEnumDeclaration(it) => binder.enumeration(it),
            Declaration::TSNamespaceDeclaration(it) => return self.namespace(it, binder, header, scope),
            Declaration::TSImportEqualsDeclaration(it) if it.import_kind.is_value() => {
                if let ast::TSModuleReference::ExternalModuleReference(from) = &it.module_reference {
                    let from = Place::new(Root::Module(from.expression.value.to_string()));
                    let place = Place::new(Root::Symbol(it.id.symbol_id()));
                    binder.add(
                        &it.id.name,
                        place,
                        Content::Alias(from.clone()),
                        hash(&from),
                        Span::default(),
                    );
                }
            }
            _ => return,
        }
        scanner.visit_declaration(declaration);
        let facts = self.mutants(|mutator| mutator.visit_declaration(declaration));
        self.add(Header { facts, bindings: binder.bindings, ..header }, scanner, scope);
    }

    fn namespace(
        &mut self,
        it: &'a ast::TSNamespaceDeclaration<'a>,
        binder: Binder,
        header: Header,
        scope: &Scope,
    ) {
        let place = Place::new(Root::Symbol(it.id.symbol_id()));
        for Binding { declared, .. } in binder.bindings {
            self.module.flow(place.clone(), Flow::Alias(declared.place));
        }
        let inside = self.group(Shape::Container, "namespace", header.range, scope);
        let node = self.node(&inside);
        (node.name, node.own) = (Some(it.id.name.to_string()), hash(&it.id.name.as_str()));
        let inside = Scope { namespace: Some(place), ..inside };
        match &it.body {
            ast::TSNamespaceDeclarationBody::TSModuleBlock(block) => self.block(&block.body, &inside),
            ast::TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => {
                let mut binder = Binder::new(self.source);
                self.export(&inner.id, false, &mut binder, &inside);
                self.namespace(inner, binder, header, &inside);
            }
        }
    }
}
