//! What a module offers to others: `__all__`, and a package's re-exports.

use ruff_python_ast::{Expr, Stmt};

use super::{Changed, value_of};
use crate::analysis::compare::Edit;
use crate::analysis::rules::exports::{ExportStyle, Facts};
use crate::lang::python::frontend::index::stem_of;
use crate::lang::python::frontend::source::{children, last_name};
use crate::lang::python::frontend::symbols::{Import, declared, imports_of};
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
        let dropped = imports_of(statement).into_iter().filter(|import| self.is_dropped_re_export(import));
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
            && self.symbols.base.bound.contains(name)
            && !self.symbols.base.uses.iter().any(|read| read.name == *name)
            && !self.index.starts(Side::Base, file, import).is_empty();
        was_offered && !self.symbols.candidate.is_open && !self.symbols.candidate.bound.contains(name)
    }

    fn may_define(&self, name: &str) -> bool {
        let submodule = paths::join(stem_of(self.path(Side::Candidate)), name);
        self.symbols.candidate.is_open
            || self.symbols.candidate.bound.contains(name)
            || self.index.locate(Side::Candidate, &submodule).is_some()
    }
}
