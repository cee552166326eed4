//! What a module offers to others: `__all__`, and a package's re-exports.

use ruff_python_ast::{Expr, Stmt};

use super::{Changed, value_of};
use crate::lang::python::frontend::index::stem_of;
use crate::lang::python::frontend::source::{children, last_name};
use crate::lang::python::frontend::symbols::{Import, declared, imports_of};
use crate::model::{Criterion, Declaration, Obligation, Side, paths};

pub(super) fn exported(statement: &Stmt) -> Vec<&str> {
    fn strings<'a>(expression: &'a Expr, into: &mut Vec<&'a str>) {
        match expression {
            Expr::StringLiteral(it) => into.extend(it.value.to_str().split_whitespace()),
            _ => children(expression.into(), &mut |child| strings(child, into)),
        }
    }
    let mut names = Vec::new();
    if let Some(value) =
        value_of(statement).filter(|it| last_name(it) != "remove" && declared(statement) == ["__all__"])
    {
        strings(value, &mut names);
    }
    names
}

impl Changed<'_> {
    /// The public names that an old statement offered and the file no longer does.
    pub(super) fn withdrawn(&self, old: &Stmt) -> Vec<String> {
        let is_deleted = !self.index.project.has(Side::Candidate, &self.compared.new.file);
        let lost = |name: &&str| {
            !self.exports[1].contains(name)
                && (!self.exports[1].is_empty() || !self.symbols[1].bound.contains(*name))
        };
        let mut names: Vec<String> = exported(old).into_iter().filter(lost).map(str::to_owned).collect();
        let file = &self.compared.old.file;
        if file.ends_with("__init__.py") && self.exports[0].is_empty() && !self.symbols[1].is_open {
            let is_own = |import: &Import| !self.index.starts(Side::Base, file, import).is_empty();
            let was_only_offered = |name: &str| !self.symbols[0].uses.iter().any(|it| it.name == name);
            let offered =
                imports_of(old).into_iter().filter(|it| it.name.is_some() && is_own(it)).map(|it| it.bound);
            let offered =
                offered.filter(|name| self.symbols[0].bound.contains(name) && !name.starts_with('_'));
            names.extend(
                offered.filter(|name| !self.symbols[1].bound.contains(name) && was_only_offered(name)),
            );
        }
        // A private module's users are the project's own, and the import gate has checked them.
        let is_private = file.split('/').any(|part| part.starts_with('_') && !part.starts_with("__"));
        if is_private && is_deleted { Vec::new() } else { names }
    }

    pub(super) fn unresolved_exports(&self, statement: &Stmt) -> Option<Obligation> {
        let is_submodule = |name: &str| {
            self.index.locate(Side::Candidate, &paths::join(stem_of(&self.compared.new.file), name)).is_some()
        };
        let resolves = |name: &str| {
            self.symbols[1].is_open || self.symbols[1].bound.contains(name) || is_submodule(name)
        };
        let unresolved: Vec<_> = exported(statement)
            .into_iter()
            .filter(|it| !self.exports[0].contains(it) && !resolves(it))
            .collect();
        let names: Vec<String> = unresolved.into_iter().map(str::to_owned).collect();
        (!names.is_empty())
            .then(|| super::unused(Declaration::UndefinedExports { names }, Criterion::IMPOSSIBLE))
    }
}
