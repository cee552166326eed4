//! Lowers the statements that declare variables, functions, classes, enums and namespaces.

use oxc_ast::ast::{self, Declaration};
use oxc_ast_visit::Visit;
use oxc_span::Span;

use super::{Header, Lowerer, Scope};
use crate::analysis::outline::Shape;
use crate::lang::js::frontend::bindings::{Binder, Binding};
use crate::lang::js::frontend::module::{Content, Flow, Place, Root};
use crate::lang::js::frontend::scan::{Definition, Surroundings};
use crate::model::hash;

fn names_of<'a>(declaration: &'a Declaration<'a>) -> Vec<&'a ast::BindingIdentifier<'a>> {
    match declaration {
        Declaration::VariableDeclaration(variables) => {
            variables.declarations.iter().flat_map(|variable| variable.id.get_binding_identifiers()).collect()
        }
        other => Vec::from_iter(other.id()),
    }
}

/// A constant that holds a function is that function, however it is spelled.
fn definition_in<'a>(declaration: &'a Declaration<'a>) -> Option<Definition<'a>> {
    match declaration {
        Declaration::FunctionDeclaration(function) => Some(Definition::Function(function)),
        Declaration::ClassDeclaration(class) => Some(Definition::Class(class)),
        Declaration::VariableDeclaration(constants) if constants.kind.is_const() => {
            match &constants.declarations[..] {
                [only] if only.id.is_binding_identifier() => only.init.as_ref().and_then(Definition::of),
                _ => None,
            }
        }
        _ => None,
    }
}

/// Binds the name of TypeScript's `import name = require("module")`.
fn bind_import_equals(import: &ast::TSImportEqualsDeclaration, binder: &mut Binder) {
    if let ast::TSModuleReference::ExternalModuleReference(module) = &import.module_reference {
        let from = Place::new(Root::Module(module.expression.value.to_string()));
        let place = Place::new(Root::Symbol(import.id.symbol_id()));
        binder.add(&import.id.name, place, Content::Alias(from.clone()), hash(&from), Span::default());
    }
}

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn declaration(
        &mut self,
        declaration: &'a Declaration<'a>,
        is_exported: bool,
        mut header: Header,
        scope: &Scope,
    ) {
        let mut binder = Binder::new(self.source);
        let names = names_of(declaration);
        let is_type = declaration.declare() || declaration.is_type();
        if is_exported {
            for name in &names {
                self.export(name, is_type, &mut binder, scope);
            }
        }
        if is_type {
            return;
        }
        let mut scanner = self.scanner(scope);
        scanner.token(is_exported);
        if let Some((definition, name)) = definition_in(declaration).zip(names.first()) {
            let place = Place::new(Root::Symbol(name.symbol_id()));
            binder.add(&name.name, place, Content::Definition, 0, Span::default());
            scanner.word(&name.name);
            header.bindings = binder.bindings;
            let surroundings = Surroundings::Named(name.name.to_string());
            return self.definition(definition, surroundings, header, scanner, scope);
        }
        match declaration {
            Declaration::VariableDeclaration(variables) => {
                variables.declarations.iter().for_each(|variable| binder.declarator(variable))
            }
            Declaration::TSEnumDeclaration(enumeration) => binder.enumeration(enumeration),
            Declaration::TSNamespaceDeclaration(namespace) => {
                return self.namespace(namespace, binder, header, scope);
            }
            Declaration::TSImportEqualsDeclaration(import) if import.import_kind.is_value() => {
                bind_import_equals(import, &mut binder)
            }
            _ => return,
        }
        if let Declaration::VariableDeclaration(variables) = declaration
            && is_exported
            && scope.in_function
            && !variables.kind.is_const()
        {
            // This is how a Svelte component gives a prop its default.
            for default in variables.declarations.iter().filter_map(|variable| variable.init.as_ref()) {
                scanner.may_skip_value("default", default);
            }
        }
        scanner.visit_declaration(declaration);
        let facts = self.mutants(|mutator| mutator.visit_declaration(declaration));
        self.add(Header { facts, bindings: binder.bindings, ..header }, scanner, scope);
    }

    /// `binder` holds the places under which the namespace is exported.
    fn namespace(
        &mut self,
        namespace: &'a ast::TSNamespaceDeclaration<'a>,
        binder: Binder,
        header: Header,
        scope: &Scope,
    ) {
        let place = Place::new(Root::Symbol(namespace.id.symbol_id()));
        for Binding { declared, .. } in binder.bindings {
            self.module.flow(place.clone(), Flow::Alias(declared.place));
        }
        let inside = self.group(Shape::Container, "namespace", header.range, scope);
        let node = self.node(&inside);
        node.name = Some(namespace.id.name.to_string());
        node.own = hash(&namespace.id.name.as_str());
        let inside = Scope { namespace: Some(place), ..inside };
        match &namespace.body {
            ast::TSNamespaceDeclarationBody::TSModuleBlock(block) => self.block(&block.body, &inside),
            ast::TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => {
                let mut binder = Binder::new(self.source);
                self.export(&inner.id, inner.declare, &mut binder, &inside);
                self.namespace(inner, binder, header, &inside);
            }
        }
    }
}
