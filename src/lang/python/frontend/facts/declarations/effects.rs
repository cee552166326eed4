//! What a statement does, as its file loads, to things that are not the file's own.

use ruff_python_ast::helpers::is_dunder;
use ruff_python_ast::{Expr, Stmt};

use super::tables::only_target;
use crate::analysis::compare::Edit;
use crate::analysis::rules::declarations::Member;
use crate::lang::python::frontend::facts::{Changed, value_of};
use crate::lang::python::frontend::source::{dotted, last_name};
use crate::lang::python::frontend::symbols::declared;
use crate::lang::python::frontend::usage::{Usage, definition};
use crate::model::{Declaration, Side};

/// Lists the names along a chain of attributes and calls: `a.b(c).d()` gives `a`, `b` and `d`.
pub(super) fn chain(expression: &Expr) -> Vec<String> {
    match expression {
        Expr::Name(name) => vec![name.id.to_string()],
        Expr::Attribute(member) => [chain(&member.value), vec![member.attr.to_string()]].concat(),
        Expr::Call(call) => chain(&call.func),
        _ => Vec::new(),
    }
}

impl Changed<'_> {
    /// The constant or function of another of the project's modules or classes that a statement overwrites.
    pub(super) fn overwritten(&self, statement: &Stmt) -> Option<Member<Declaration>> {
        let name = dotted(only_target(statement)?)?;
        let (object, attribute) = name.rsplit_once('.')?;
        if !self.changes_what_is_imported(statement) {
            return None;
        }
        let find = |name| definition(self.index, Side::Candidate, self.path(Side::Candidate), name);
        let mut usage = Usage::new(self.index, Side::Candidate);
        if let Some(found) = find(&name) {
            usage.name(&found.file, &found.name);
        } else {
            let class = find(object)?;
            usage.this_member(&class.file, &class.name, attribute);
        }
        Some(Member::new(Declaration::Member { names: vec![name] }, usage.into_readers()))
    }

    /// Setting `__module__` and its like only describes a thing.
    fn changes_what_is_imported(&self, statement: &Stmt) -> bool {
        let is_imported = |name: &String| !self.symbols.candidate.defines(name);
        !only_target(statement).is_some_and(|target| is_dunder(last_name(target)))
            && declared(statement).iter().any(is_imported)
    }

    pub(super) fn acts_on_others(&self, edit: Edit) -> bool {
        let Some(statement) = self.declaring_statement(edit) else { return false };
        let is_bare_call = statement.is_expr_stmt()
            && value_of(statement).is_some_and(Expr::is_call_expr)
            && declared(statement).is_empty();
        let changes_an_object = !only_target(statement).is_some_and(Expr::is_name_expr)
            && !statement.is_type_alias_stmt()
            && self.changes_what_is_imported(statement);
        self.origins.candidate[edit.candidate].class.is_none() && (is_bare_call || changes_an_object)
    }
}
