//! Lowers `import` and `export` statements. What only types use is left out, as compilers leave it out.

use oxc_ast::ast::{self, ExportDefaultDeclarationKind, ImportDeclarationSpecifier, Statement};
use oxc_ast_visit::Visit;
use oxc_semantic::SymbolId;
use oxc_span::Span;

use super::{Header, Lowerer, Scope};
use crate::lang::js::frontend::bindings::Binder;
use crate::lang::js::frontend::module::{Content, Import, Place, Root};
use crate::lang::js::frontend::places;
use crate::lang::js::frontend::scan::{Definition, Scanner, Surroundings};
use crate::model::hash;

/// Compiled JSX calls these, though the source never names them.
const JSX_FACTORIES: [&str; 4] = ["React", "h", "jsx", "Fragment"];

fn exports() -> Place {
    Place::new(Root::Exports)
}

fn module(specifier: &ast::StringLiteral) -> Place {
    Place::new(Root::Module(specifier.value.to_string()))
}

/// Binds a name to something that another module exports.
fn alias_of_import(binder: &mut Binder, name: &str, place: Place, from: Place) {
    let meaning = hash(&from);
    binder.add(name, place, Content::Alias(from), meaning, Span::default());
}

/// Binds a name to a variable of this file. The variable's name is hashed and not its place, because
/// the number of a symbol differs between the two sides of a change.
fn alias_of_variable(binder: &mut Binder, name: &str, place: Place, from: Place, variable: &str) {
    binder.add(name, place, Content::Alias(from), hash(&variable), Span::default());
}

/// An `import` or `export` statement while it is being read.
struct Linkage<'s, 'a> {
    scanner: Scanner<'s, 'a>,
    binder: Binder<'s, 'a>,
    /// The specifier of the module that the statement loads.
    from: Option<&'a ast::StringLiteral<'a>>,
    /// The values that it takes from that module by name.
    taken: Vec<String>,
    /// Whether it lists any names. If all of those are types, compilers drop the statement.
    lists_names: bool,
}

impl<'s, 'a> Lowerer<'s, 'a> {
    /// Exports a declared name, from the file or from the namespace around it.
    pub(super) fn export(
        &mut self,
        name: &ast::BindingIdentifier,
        is_type: bool,
        binder: &mut Binder,
        scope: &Scope,
    ) {
        if scope.namespace.is_none() {
            self.module.exported.insert(name.name.to_string());
        }
        if !is_type && let Some(symbol) = name.symbol_id.get() {
            let place = scope.namespace.clone().unwrap_or_else(exports).member(&name.name);
            let from = Place::new(Root::Symbol(symbol));
            alias_of_variable(binder, &format!("exports.{}", name.name), place, from, &name.name);
        }
    }

    fn is_used_as_a_value(&self, symbol: SymbolId) -> bool {
        let scoping = &self.source.scoping;
        // The name of a tag in a template is no reference.
        let may_be_a_tag = self.source.component.is_some() && scoping.symbol_is_unused(symbol);
        !self.source.is_typescript()
            || may_be_a_tag
            || scoping.get_resolved_references(symbol).any(|reference| reference.is_value())
            || self.source.path.ends_with('x') && JSX_FACTORIES.contains(&scoping.symbol_name(symbol))
    }

    pub(super) fn module_statement(&mut self, statement: &'a Statement<'a>, header: Header, scope: &Scope) {
        let mut linkage = Linkage {
            scanner: self.scanner(scope),
            binder: Binder::new(self.source),
            from: None,
            taken: Vec::new(),
            lists_names: false,
        };
        match statement {
            Statement::ImportDeclaration(import) if import.import_kind.is_value() => {
                self.import(import, &mut linkage)
            }
            Statement::ExportFromDeclaration(export) => self.export_from(export, &mut linkage),
            Statement::ExportAllDeclaration(export) => self.export_all(export, &mut linkage),
            Statement::ExportNamedDeclaration(export) => self.export_list(export, &mut linkage),
            Statement::ExportDefaultDeclaration(export) => {
                return self.default_export(&export.declaration, header, scope);
            }
            Statement::TSExportAssignment(assignment) => {
                self.module.is_esm = false;
                linkage.scanner.visit_expression(&assignment.expression);
                linkage.binder.value("exports", exports(), &assignment.expression);
            }
            _ => return,
        }
        let lists_only_types = linkage.lists_names && linkage.binder.bindings.is_empty();
        if !lists_only_types {
            self.add_linkage(linkage, header, scope);
        }
    }

    fn add_linkage(&mut self, linkage: Linkage<'s, 'a>, header: Header, scope: &Scope) {
        let Linkage { mut scanner, binder, from, taken, .. } = linkage;
        // The order of the names in the statement means nothing.
        let mut bound: Vec<_> =
            binder.bindings.iter().map(|binding| (&binding.declared.name, binding.declared.hash)).collect();
        bound.sort();
        for (name, meaning) in bound {
            scanner.word(name);
            scanner.token(meaning);
        }
        if let Some(from) = from {
            scanner.word(&from.value);
            let line = self.source.lines.span(header.range).line;
            self.module.imports.push(Import { specifier: from.value.to_string(), names: taken, line });
        }
        self.add(Header { bindings: binder.bindings, ..header }, scanner, scope);
    }

    fn import(&self, import: &'a ast::ImportDeclaration<'a>, linkage: &mut Linkage<'s, 'a>) {
        linkage.from = Some(&import.source);
        if let Some(attributes) = &import.with_clause {
            linkage.scanner.visit_with_clause(attributes);
        }
        for specifier in import.specifiers.iter().flatten() {
            linkage.lists_names = true;
            let taken = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(named) if named.import_kind.is_type() => continue,
                ImportDeclarationSpecifier::ImportSpecifier(named) => Some(named.imported.name().as_str()),
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => Some("default"),
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => None,
            };
            let local = specifier.local();
            if !self.is_used_as_a_value(local.symbol_id()) {
                continue;
            }
            let mut from = module(&import.source);
            if let Some(name) = taken {
                linkage.taken.push(name.to_owned());
                from = from.member(name);
            }
            alias_of_import(
                &mut linkage.binder,
                &local.name,
                Place::new(Root::Symbol(local.symbol_id())),
                from,
            );
        }
    }

    /// Reads `export { a, b as c } from "module"`.
    fn export_from(&mut self, export: &'a ast::ExportFromDeclaration<'a>, linkage: &mut Linkage<'s, 'a>) {
        linkage.from = Some(&export.source);
        linkage.lists_names = !export.specifiers.is_empty();
        for specifier in &export.specifiers {
            let name = specifier.exported.name();
            self.module.exported.insert(name.to_string());
            if export.export_kind.is_value() && specifier.export_kind.is_value() {
                let taken = specifier.local.name();
                linkage.taken.push(taken.to_string());
                let from = module(&export.source).member(&taken);
                alias_of_import(
                    &mut linkage.binder,
                    &format!("exports.{name}"),
                    exports().member(&name),
                    from,
                );
            }
        }
    }

    /// Reads `export * from "module"` and `export * as name from "module"`.
    fn export_all(&mut self, export: &'a ast::ExportAllDeclaration<'a>, linkage: &mut Linkage<'s, 'a>) {
        linkage.from = Some(&export.source);
        linkage.lists_names = true;
        let (shown, place) = match export.exported.as_ref().map(|exported| exported.name()) {
            Some(name) => {
                self.module.exported.insert(name.to_string());
                (format!("exports.{name}"), exports().member(&name))
            }
            None => {
                self.module.stars.push(export.source.value.to_string());
                (format!("* from {}", export.source.value), exports())
            }
        };
        if export.export_kind.is_value() {
            alias_of_import(&mut linkage.binder, &shown, place, module(&export.source));
        }
    }

    /// Reads `export { a, b as c }`.
    fn export_list(&mut self, export: &'a ast::ExportNamedDeclaration<'a>, linkage: &mut Linkage<'s, 'a>) {
        // An empty list only marks the file as a module, and is dropped like a list of types.
        linkage.lists_names = true;
        for specifier in &export.specifiers {
            let name = specifier.exported.name();
            self.module.exported.insert(name.to_string());
            let ast::ModuleExportName::IdentifierReference(local) = &specifier.local else { continue };
            if export.export_kind.is_value() && specifier.export_kind.is_value() && !self.names_a_type(local)
            {
                let from = places::of_name(self.source, local);
                let shown = format!("exports.{name}");
                alias_of_variable(&mut linkage.binder, &shown, exports().member(&name), from, &local.name);
            }
        }
    }

    fn names_a_type(&self, name: &ast::IdentifierReference) -> bool {
        let Some(symbol) = self.source.symbol(name) else { return false };
        let flags = self.source.scoping.symbol_flags(symbol);
        flags.is_type_import() || (!flags.is_value() && !flags.is_import())
    }

    fn default_export(
        &mut self,
        value: &'a ExportDefaultDeclarationKind<'a>,
        mut header: Header,
        scope: &Scope,
    ) {
        let mut scanner = self.scanner(scope);
        let mut binder = Binder::new(self.source);
        let shown = "exports.default";
        let place = exports().member("default");
        self.module.exported.insert("default".to_owned());
        scanner.word("default");
        let (definition, name) = match value {
            ExportDefaultDeclarationKind::FunctionDeclaration(function) => {
                (Definition::Function(function), &function.id)
            }
            ExportDefaultDeclarationKind::ClassDeclaration(class) => (Definition::Class(class), &class.id),
            other => {
                let Some(value) = other.as_expression() else { return };
                scanner.visit_expression(value);
                binder.value(shown, place, value);
                let facts = self.mutants(|mutator| mutator.visit_expression(value));
                self.add(
                    Header { facts, bindings: binder.bindings, tag: "declare", ..header },
                    scanner,
                    scope,
                );
                return;
            }
        };
        match name {
            Some(name) => {
                let own = Place::new(Root::Symbol(name.symbol_id()));
                binder.add(&name.name, own.clone(), Content::Definition, 0, Span::default());
                alias_of_variable(&mut binder, shown, place, own, &name.name);
            }
            None => binder.add(shown, place, Content::Definition, 0, Span::default()),
        }
        header.bindings = binder.bindings;
        let name = name.as_ref().map_or("default", |identifier| &identifier.name);
        self.definition(definition, Surroundings::Named(name.to_owned()), header, scanner, scope);
    }
}
