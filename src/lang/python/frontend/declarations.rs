//! What Python's declarations need beyond loading, and which of them need nothing.

mod exports;
mod names;
mod reach;

use std::collections::BTreeSet;

use ruff_python_ast::helpers::{any_over_expr, is_dunder};
use ruff_python_ast::{Expr, Stmt, StmtClassDef};

use super::index::Index;
use super::lower::Origin;
use super::source::{dotted, last_name};
use super::symbols::{Import, Symbols, declared, imports_of};
use super::typing;
use super::usage::Usage;
use crate::analysis::compare::{Compared, Draft};
use crate::analysis::outline::{Outline, Shape};
use crate::model::{Criterion, Declaration, Obligation, ObligationKind, Removal, Side, Status};

/// A changed file, with what its outlines were lowered from.
pub struct Changed<'a> {
    pub index: &'a Index<'a>,
    pub compared: &'a Compared,
    pub origins: &'a [Vec<Origin<'a>>; 2],
    pub symbols: [&'a Symbols; 2],
    /// The names in each side's `__all__`.
    exports: [BTreeSet<&'a str>; 2],
}

fn value_of(statement: &Stmt) -> Option<&Expr> {
    match statement {
        Stmt::Assign(it) => Some(&it.value),
        Stmt::AnnAssign(it) => it.value.as_deref(),
        Stmt::AugAssign(it) => Some(&it.value),
        Stmt::TypeAlias(it) => Some(&it.value),
        Stmt::Expr(it) => Some(&it.value),
        _ => None,
    }
}

/// The name of the class that a node stands in, qualified within the file.
fn class_of(outline: &Outline, node: usize) -> String {
    outline.qualified_name(outline.nodes[node].parent)
}

/// Django loads a migration in order to apply it, which it does before any test runs.
fn is_migration(class: &StmtClassDef) -> bool {
    &class.name == "Migration"
        && class.bases().iter().any(|base| dotted(base).is_some_and(|it| it == "migrations.Migration"))
}

fn unused(declaration: Declaration, met_by: Criterion) -> Obligation {
    Obligation::new(ObligationKind::Declaration(declaration), met_by)
}

impl<'a> Changed<'a> {
    pub fn new(
        index: &'a Index<'a>,
        compared: &'a Compared,
        origins: &'a [Vec<Origin<'a>>; 2],
        symbols: [&'a Symbols; 2],
    ) -> Self {
        let exports = origins
            .each_ref()
            .map(|it| it.iter().filter_map(|it| it.statement).flat_map(exports::exported).collect());
        Self { index, compared, origins, symbols, exports }
    }

    /// Adds to, or excuses, a statement's shared obligations.
    pub fn refine(&self, draft: &mut Draft) {
        let old = draft.old.and_then(|old| self.origins[0][old].statement);
        let withdrawn = old.map_or(Vec::new(), |old| self.withdrawn(old));
        match (draft.statement.status, draft.new) {
            (Status::Kept, _) => return,
            (Status::Changed, Some(new)) => self.changed(draft, new, old),
            _ if old.is_some_and(|old| {
                self.imports_nothing_of_effect(&imports_of(old)) && !imports_of(old).is_empty()
            }) =>
            {
                draft.statement.obligations.clear();
            }
            _ => {}
        }
        if !withdrawn.is_empty() {
            let kind = ObligationKind::Removal(Removal::Exports { names: withdrawn });
            draft.statement.obligations.insert(0, Obligation::new(kind, Criterion::IMPOSSIBLE));
        }
    }

    /// Among several definitions of one name, the order decides which of them holds.
    fn is_redefined(&self, new: usize) -> bool {
        let outline = &self.compared.new;
        let names = |node: usize| {
            let declared = self.origins[1][node].statement.map_or(Vec::new(), declared);
            declared.into_iter().chain(outline.nodes[node].name.clone()).collect::<Vec<_>>()
        };
        let (own, mut siblings) = (names(new), outline.nodes[outline.nodes[new].parent].children.iter());
        self.compared.pairing.moved[new]
            && siblings.any(|&other| other != new && names(other).iter().any(|it| own.contains(it)))
    }

    fn changed(&self, draft: &mut Draft, new: usize, old: Option<&Stmt>) {
        let (outline, origin) = (&self.compared.new, &self.origins[1][new]);
        let (Some(statement), node, file) = (origin.statement, &outline.nodes[new], &*outline.file) else {
            return;
        };
        let behaves_as_before =
            draft.old.is_some_and(|old| self.origins[0][old].behaviour == origin.behaviour)
                && !self.is_redefined(new);
        let obligations = &mut draft.statement.obligations;
        let mut usage = Usage::new(self.index, Side::Candidate);
        match statement {
            Stmt::Import(_) | Stmt::ImportFrom(_) => {
                let (before, after) = (old.map_or(Vec::new(), imports_of), imports_of(statement));
                let dropped: Vec<Import> = before.iter().filter(|it| !after.contains(it)).cloned().collect();
                if !dropped.is_empty()
                    && after.iter().all(|it| before.contains(it))
                    && self.imports_nothing_of_effect(&dropped)
                {
                    obligations.clear();
                } else if !outline.is_in_function(new) {
                    obligations.extend(after.iter().filter_map(|import| self.redirected(import)));
                }
            }
            _ if behaves_as_before => {}
            Stmt::FunctionDef(function) => {
                // A new function's body needs its own witness, which says the same.
                let is_implied = draft.old.is_none() && !node.children.is_empty();
                if let Some(entry) = node
                    .entry
                    .as_ref()
                    .filter(|_| !is_implied && !typing::is_placeholder(function, origin.class))
                {
                    let signature = Declaration::Signature { function: outline.qualified_name(new) };
                    obligations.push(unused(signature, Criterion::Witnessed(entry.clone())));
                }
            }
            _ if outline.is_in_function(new)
                || origin.class.is_some_and(|it| typing::is_shape(it) || is_migration(it)) => {}
            Stmt::ClassDef(class) if !typing::is_shape(class) => {
                let name = outline.qualified_name(new);
                // With a method to witness, or a member to use, those say the same of a new class.
                let has_more = |&child: &usize| outline.nodes[child].shape != Shape::Filler;
                if draft.old.is_some() || !node.children.iter().any(has_more) {
                    usage.instance(file, &name);
                    obligations.push(unused(Declaration::Class { name }, usage.need(file)));
                }
            }
            _ => self.assignment(statement, new, usage, obligations),
        }
    }

    fn assignment(&self, statement: &Stmt, new: usize, mut usage: Usage, obligations: &mut Vec<Obligation>) {
        let (outline, file) = (&self.compared.new, &*self.compared.new.file);
        let in_class = self.origins[1][new].class.is_some();
        let mut names = declared(statement);
        if names == ["__all__"] {
            obligations.extend(self.unresolved_exports(statement));
            return;
        }
        let is_false = |it: &Expr| it.as_boolean_literal_expr().is_some_and(|literal| !literal.value);
        // The stand-in for `typing`'s flag, by which a module spares itself that import.
        if names == ["TYPE_CHECKING"] && !in_class && value_of(statement).is_some_and(is_false) {
            return;
        }
        // Changing another module's object, or a fact about the package, needs only to load.
        let is_version = |name: &str| {
            matches!(&*name.trim_matches('_').to_lowercase(), "version" | "version_info" | "version_tuple")
        };
        let is_own = |name: &str| {
            !self.symbols[1].imports.iter().any(|it| it.bound == name) && self.symbols[1].bound.contains(name)
        };
        names.retain(|name| in_class || (is_own(name) && !is_dunder(name) && !is_version(name)));
        for name in &names {
            if in_class { usage.member(file, &class_of(outline, new), name) } else { usage.name(file, name) }
        }
        let is_declared_alias = match statement {
            Stmt::AnnAssign(it) => last_name(&it.annotation) == "TypeAlias",
            _ => statement.is_type_alias_stmt(),
        };
        // The members of a union need not look like types, if what it replaces did.
        let old = self.compared.pairing.old_of[new].and_then(|old| value_of(self.origins[0][old].statement?));
        let is_respelled = old.is_some_and(typing::looks_like_a_type)
            && value_of(statement).and_then(Expr::as_bin_op_expr).is_some_and(|it| it.op.is_bit_or());
        if names.is_empty() || (usage.is_empty() && is_respelled) {
            return;
        } else if usage.is_empty() && is_declared_alias {
            return obligations.clear();
        } else if value_of(statement)
            .is_some_and(|it| typing::looks_like_a_type(it) && (usage.is_empty() || it.is_call_expr()))
        {
            return;
        } else if usage.is_empty() && !in_class {
            self.through_callees(new, &mut usage);
        }
        obligations.push(unused(Declaration::Value { names }, usage.need(file)));
    }

    /// A table that only a framework reads, such as a list of routes, is used when what it newly names is called.
    fn through_callees(&self, new: usize, usage: &mut Usage) {
        let named = |origin: &Origin| {
            let mut names = BTreeSet::new();
            for own in &origin.expressions {
                any_over_expr(own.expression, |inner| {
                    names.extend(dotted(inner));
                    false
                });
            }
            names
        };
        let before =
            self.compared.pairing.old_of[new].map(|old| named(&self.origins[0][old])).unwrap_or_default();
        let is_table = self.origins[1][new].statement.and_then(value_of).is_some_and(|it| {
            it.is_list_expr()
                || it.is_call_expr() && self.origins[1][new].statement.is_some_and(Stmt::is_expr_stmt)
        });
        let fresh = named(&self.origins[1][new]);
        fresh
            .difference(&before)
            .filter(|_| is_table)
            .for_each(|name| usage.callee(&self.compared.new.file, name));
    }
}
