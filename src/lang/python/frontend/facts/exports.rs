//! What a module offers to others: `__all__`, and a package's re-exports.

use ruff_python_ast::{Expr, Stmt};

use super::{Changed, value_of};
use crate::analysis::compare::Edit;
use crate::analysis::rules::exports::{ExportStyle, Facts};
use crate::lang::python::frontend::index::{Module, stem_of};
use crate::lang::python::frontend::source::{children, last_name};
use crate::lang::python::frontend::symbols::{Import, declared, imports_of};
use crate::lang::python::frontend::usage::definition;
use crate::model::{Side, paths};

/// The names that a statement puts into `__all__`.
pub(super) fn listed_by(statement: &Stmt) -> Vec<&str> {
    fn strings<'a>(expression: &'a Expr, into: &mut Vec<&'a str>) {
        match expression {
            Expr::StringLiteral(literal) => into.extend(literal.value.to_str().split_whitespace()),
            _ => children(expression.into(), &mut |child| strings(child, into)),
        }
    }
    let mut names = Vec::new();
    if let Some(value) = value_of(statement)
        && last_name(value) != "remove"
        && declared(statement) == ["__all__"]
    {
        strings(value, &mut names);
    }
    names
}

impl Facts for Changed<'_> {
    fn export_style(&self) -> ExportStyle {
        ExportStyle::Listed
    }

    fn withdrawn_exports(&self, node: usize) -> Vec<String> {
        let Some(statement) = self.statement(Side::Base, node) else { return Vec::new() };
        // A private module's users are the project's own, and the import gate has checked them.
        let is_private =
            self.path(Side::Base).split('/').any(|part| part.starts_with('_') && !part.starts_with("__"));
        if is_private && !self.index.project.has(Side::Candidate, self.path(Side::Candidate)) {
            return Vec::new();
        }
        let unlisted = listed_by(statement).into_iter().filter(|name| !self.is_still_exported(name));
        let imports = imports_of(statement).into_iter().flat_map(|import| self.spelled_out(import));
        let dropped = imports.filter(|import| self.is_dropped_re_export(import));
        unlisted.map(str::to_owned).chain(dropped.map(|import| import.bound)).collect()
    }

    fn undefined_exports(&self, edit: Edit) -> Vec<String> {
        let listed = self.declaring_statement(edit).map_or(Vec::new(), listed_by);
        let undefined =
            listed.into_iter().filter(|name| !self.exports.base.contains(name) && !self.may_define(name));
        undefined.map(str::to_owned).collect()
    }
}

impl Changed<'_> {
    /// A module without `__all__` exports all that it binds.
    fn is_still_exported(&self, name: &str) -> bool {
        if self.exports.candidate.is_empty() {
            self.symbols.candidate.bound.contains(name)
        } else {
            self.exports.candidate.contains(name)
        }
    }

    /// Whether a package without `__all__` imported a name only to offer it, and no longer has it.
    fn is_dropped_re_export(&self, import: &Import) -> bool {
        let file = self.path(Side::Base);
        let name = &import.bound;
        let was_offered = file.ends_with("__init__.py")
            && self.exports.base.is_empty()
            && import.name.is_some()
            && !name.starts_with('_')
            && (self.symbols.base.bound.contains(name) || import.name.as_deref() == Some("*"))
            && !self.symbols.base.uses.iter().any(|read| read.name == *name)
            && !self.index.starts(Side::Base, file, import).is_empty();
        was_offered && !self.may_still_offer(name)
    }

    fn may_still_offer(&self, name: &str) -> bool {
        let (file, symbols) = (self.path(Side::Candidate), &self.symbols.candidate);
        let mut stars = symbols.imports.iter().filter(|import| import.bound == "*").peekable();
        let has_only_known_stars = stars.peek().is_some()
            && !symbols.bound.contains("__getattr__")
            && stars.all(|star| self.source_of(Side::Candidate, star).is_some());
        symbols.bound.contains(name)
            || (symbols.is_open && !has_only_known_stars)
            || definition(self.index, Side::Candidate, file, name).is_some()
    }

    /// The project's file that an import takes names from.
    fn source_of(&self, side: Side, import: &Import) -> Option<String> {
        let stems = self.index.stems(side, self.path(side), import);
        stems.iter().find_map(|stem| match self.index.locate(side, stem)? {
            Module::File(file) => Some(file),
            _ => None,
        })
    }

    /// Gives one import for each name that a star of the base takes. Any other import stays as it is.
    fn spelled_out(&self, import: Import) -> Vec<Import> {
        if import.bound != "*" {
            return vec![import];
        }
        let Some(file) = self.source_of(Side::Base, &import) else { return Vec::new() };
        let Some((source, symbols)) =
            self.index.source(Side::Base, &file).zip(self.index.symbols(Side::Base, &file))
        else {
            return Vec::new();
        };
        let mut names: Vec<&str> = source.module.body.iter().flat_map(listed_by).collect();
        if names.is_empty() {
            names.extend(symbols.bound.iter().map(String::as_str).filter(|name| symbols.defines(name)));
        }
        names.into_iter().map(|name| Import { bound: name.to_owned(), ..import.clone() }).collect()
    }

    fn may_define(&self, name: &str) -> bool {
        let submodule = paths::join(stem_of(self.path(Side::Candidate)), name);
        self.symbols.candidate.is_open
            || self.symbols.candidate.bound.contains(name)
            || self.index.locate(Side::Candidate, &submodule).is_some()
    }
}
