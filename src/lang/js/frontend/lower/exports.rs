//! Lowers `import` and `export` statements. What only types use is left out, as compilers leave it out.

use oxc_ast::ast::{self, ExportDefaultDeclarationKind, ImportDeclarationSpecifier, Statement};
use oxc_ast_visit::Visit;
use oxc_semantic::SymbolId;
use oxc_span::Span;

use super::{Header, Lowerer, Scope};
use crate::lang::js::frontend::bindings::Binder;
use crate::lang::js::frontend::module::{Import, Kind, Place, Root};
use crate::lang::js::frontend::places;
use crate::lang::js::frontend::scan::{Code, Role};
use crate::model::hash;

/// Compiled JSX calls these, though the source never names them.
const JSX_FACTORIES: [&str; 4] = ["React", "h", "jsx", "Fragment"];

fn exports() -> Place {
    Place::new(Root::Exports)
}

fn module(specifier: &ast::StringLiteral) -> Place {
    Place::new(Root::Module(specifier.value.to_string()))
}

/// `meaning` is what the alias stands for, in words that are the same on both sides of a change.
fn alias(binder: &mut Binder, name: &str, place: Place, from: Place, meaning: &str) {
    let own = if let Root::Module(_) = from.root { hash(&from) } else { hash(&meaning) };
    binder.add(name, place, Kind::Alias(from), own, Span::default());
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
        if let Some(symbol) = name.symbol_id.get().filter(|_| !is_type) {
            let place = scope.namespace.clone().unwrap_or_else(exports).member(&name.name);
            let from = Place::new(Root::Symbol(symbol));
            alias(binder, &format!("exports.{}", name.name), place, from, &name.name);
        }
    }

    fn is_used_as_a_value(&self, symbol: SymbolId) -> bool {
        let scoping = &self.source.scoping;
        !self.source.is_typescript()
            || scoping.get_resolved_references(symbol).any(|it| it.is_value())
            || self.source.path.ends_with('x') && JSX_FACTORIES.contains(&scoping.symbol_name(symbol))
    }

    pub(super) fn module_statement(
        &mut self,
        statement: &'a Statement<'a>,
        mut header: Header,
        scope: &Scope,
    ) {
        let (mut scanner, mut binder) = (self.scanner(scope), Binder::new(self.source));
        let (mut from, mut names, mut listed) = (None, Vec::new(), 0);
        match statement {
            Statement::ImportDeclaration(it) if it.import_kind.is_value() => {
                from = Some(&it.source);
                it.with_clause.iter().for_each(|clause| scanner.visit_with_clause(clause));
                for specifier in it.specifiers.iter().flatten() {
                    listed += 1;
                    let (local, name) = match specifier {
                        ImportDeclarationSpecifier::ImportSpecifier(it) if it.import_kind.is_type() => {
                            continue;
                        }
                        ImportDeclarationSpecifier::ImportSpecifier(it) => {
                            (&it.local, Some(it.imported.name().as_str()))
                        }
                        ImportDeclarationSpecifier::ImportDefaultSpecifier(it) => {
                            (&it.local, Some("default"))
                        }
                        ImportDeclarationSpecifier::ImportNamespaceSpecifier(it) => (&it.local, None),
                    };
                    if self.is_used_as_a_value(local.symbol_id()) {
                        names.extend(name.map(str::to_owned));
                        let from = name.into_iter().fold(module(&it.source), Place::member);
                        alias(
                            &mut binder,
                            &local.name,
                            Place::new(Root::Symbol(local.symbol_id())),
                            from,
                            "",
                        );
                    }
                }
            }
            Statement::ExportFromDeclaration(it) => {
                (from, listed) = (Some(&it.source), it.specifiers.len());
                for specifier in &it.specifiers {
                    let (name, local) = (specifier.exported.name(), specifier.local.name());
                    self.module.exported.insert(name.to_string());
                    if it.export_kind.is_value() && specifier.export_kind.is_value() {
                        names.push(local.to_string());
                        let from = module(&it.source).member(&local);
                        alias(&mut binder, &format!("exports.{name}"), exports().member(&name), from, "");
                    }
                }
            }
            Statement::ExportAllDeclaration(it) => {
                let name = it.exported.as_ref().map(|it| it.name().as_str());
                match name {
                    Some(name) => drop(self.module.exported.insert(name.to_owned())),
                    None => self.module.stars.push(it.source.value.to_string()),
                }
                (from, listed) = (Some(&it.source), 1);
                if it.export_kind.is_value() {
                    let shown =
                        name.map_or(format!("* from {}", it.source.value), |name| format!("exports.{name}"));
                    alias(
                        &mut binder,
                        &shown,
                        name.into_iter().fold(exports(), Place::member),
                        module(&it.source),
                        "",
                    );
                }
            }
            Statement::ExportNamedDeclaration(it) => {
                listed = 1;
                for specifier in &it.specifiers {
                    let name = specifier.exported.name();
                    self.module.exported.insert(name.to_string());
                    let ast::ModuleExportName::IdentifierReference(local) = &specifier.local else {
                        continue;
                    };
                    let flags = self.source.symbol(local).map(|it| self.source.scoping.symbol_flags(it));
                    let is_type =
                        flags.is_some_and(|it| it.is_type_import() || !it.is_value() && !it.is_import());
                    if it.export_kind.is_value() && specifier.export_kind.is_value() && !is_type {
                        let from = places::of_name(self.source, local);
                        alias(
                            &mut binder,
                            &format!("exports.{name}"),
                            exports().member(&name),
                            from,
                            &local.name,
                        );
                    }
                }
            }
            Statement::ExportDefaultDeclaration(it) => {
                return self.default_export(&it.declaration, header, scope);
            }
            Statement::TSExportAssignment(it) => {
                self.module.is_esm = false;
                scanner.visit_expression(&it.expression);
                binder.value("exports", exports(), &it.expression);
            }
            _ => return,
        }
        if listed > 0 && binder.bindings.is_empty() {
            return;
        }
        let mut bound =
            Vec::from_iter(binder.bindings.iter().map(|it| (&it.declared.name, it.declared.hash)));
        bound.sort();
        for (name, meaning) in bound {
            scanner.word(name);
            scanner.token(meaning);
        }
        if let Some(from) = from {
            scanner.word(&from.value);
            let line = self.source.lines.span(header.range).line;
            self.module.imports.push(Import { specifier: from.value.to_string(), names, line });
        }
        header.bindings = binder.bindings;
        self.add(header, scanner, scope);
    }

    fn default_export(
        &mut self,
        value: &'a ExportDefaultDeclarationKind<'a>,
        mut header: Header,
        scope: &Scope,
    ) {
        let (mut scanner, mut binder) = (self.scanner(scope), Binder::new(self.source));
        let (shown, place) = ("exports.default", exports().member("default"));
        self.module.exported.insert("default".to_owned());
        scanner.word("default");
        let (code, name) = match value {
            ExportDefaultDeclarationKind::FunctionDeclaration(it) => (Code::Function(it), &it.id),
            ExportDefaultDeclarationKind::ClassDeclaration(it) => (Code::Class(it), &it.id),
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
                binder.add(&name.name, own.clone(), Kind::Code, 0, Span::default());
                alias(&mut binder, shown, place, own, &name.name);
            }
            None => binder.add(shown, place, Kind::Code, 0, Span::default()),
        }
        header.bindings = binder.bindings;
        let name = name.as_ref().map_or("default", |it| &it.name);
        self.code(code, Role::Named(name.to_owned()), header, scanner, scope);
    }
}
