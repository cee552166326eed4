//! What a statement declares as its file loads, and who reads that.

mod defaults;
mod effects;
mod tables;

use std::collections::BTreeSet;

use ruff_python_ast::helpers::{any_over_expr, is_dunder};
use ruff_python_ast::{Expr, Stmt};

use super::migrations::is_migration;
use super::{Changed, class_of, value_of};
use crate::analysis::compare::Edit;
use crate::analysis::rules::declarations::{Declared, Facts, Member, Readers, Value};
use crate::lang::python::frontend::lower::Origin;
use crate::lang::python::frontend::source::{dotted, last_name};
use crate::lang::python::frontend::symbols::{Import, declared};
use crate::lang::python::frontend::typing;
use crate::lang::python::frontend::usage::{Usage, definition};
use crate::model::{Declaration, Side};

impl Facts for Changed<'_> {
    fn changed_declarations(&self, edit: Edit) -> Vec<Declared> {
        let outline = &self.compared.candidate;
        let mut imports = self.imports_at(Side::Candidate, edit.candidate);
        if !imports.is_empty() && !outline.is_in_function(edit.candidate) {
            imports.retain(|import| self.is_redirected(import));
            return imports
                .into_iter()
                .map(|import| Declared::RedirectedImport { name: import.bound })
                .collect();
        }
        match self.declaring_statement(edit) {
            Some(Stmt::ClassDef(class)) if !typing::is_shape(class) => {
                vec![Declared::Class { name: outline.qualified_name(edit.candidate) }]
            }
            Some(statement) if assigns_side_by_side(statement) => {
                let values = self.values(statement, edit.candidate).into_iter();
                values.map(|value| Declared::Values(vec![value])).collect()
            }
            Some(statement) => vec![Declared::Values(self.values(statement, edit.candidate))],
            None => Vec::new(),
        }
    }

    fn readers(&self, edit: Edit, declared: &Declared) -> Readers {
        let file = self.path(Side::Candidate);
        let mut usage = Usage::new(self.index, Side::Candidate);
        match declared {
            Declared::Values(values) => return self.readers_of_values(edit, values),
            Declared::Class { name } => usage.instance(file, name),
            Declared::RedirectedImport { name } => {
                usage.name(file, name);
                let is_offered =
                    file.ends_with("__init__.py") || self.exports.candidate.contains(name.as_str());
                if usage.is_empty() && !is_offered {
                    return Readers::LikelyTypeCheckers;
                }
            }
        }
        Readers::Code(usage.into_readers())
    }

    fn changed_members(&self, edit: Edit) -> Vec<Member<Declaration>> {
        let mut members = self.changed_defaults(edit);
        if let Some(statement) = self.declaring_statement(edit) {
            members.extend(self.changed_entries(edit).into_iter().flatten());
            members.extend(self.overwritten(statement));
        }
        members.extend(self.moved_field(edit));
        members
    }

    fn lost_entries(&self, base: usize) -> Vec<Member<String>> {
        self.entries_gone_from(base).into_iter().flatten().collect()
    }

    fn removed_member(&self, base: usize) -> Option<Member<String>> {
        let statement = self.statement(Side::Base, base)?;
        if tables::only_target(statement)?.is_subscript_expr() {
            return self.entries_gone_from(base)?.into_iter().next();
        }
        self.removed_from_class(base, declared(statement).first()?)
    }

    fn is_effect(&self, edit: Edit) -> bool {
        self.acts_on_others(edit)
    }

    fn grown_list(&self, edit: Edit) -> Option<String> {
        let texts = |statement: &Stmt| -> Option<Vec<String>> {
            let elements = match value_of(statement)? {
                Expr::List(list) => &list.elts,
                other => &other.as_tuple_expr()?.elts,
            };
            elements.iter().map(|element| Some(element.as_string_literal_expr()?.value.to_string())).collect()
        };
        let (old, new) =
            (self.statement(Side::Base, edit.base?)?, self.statement(Side::Candidate, edit.candidate)?);
        let mut entries = texts(new)?.into_iter();
        let keeps_all_in_order = texts(old)?.iter().all(|kept| entries.any(|entry| entry == *kept));
        declared(new).pop().filter(|_| keeps_all_in_order && declared(old) == declared(new))
    }

    fn called_names(&self, node: usize) -> Vec<String> {
        let value = self.statement(Side::Candidate, node).and_then(value_of);
        value.filter(|value| value.is_call_expr()).map_or(Vec::new(), effects::chain)
    }
}

impl<'a> Changed<'a> {
    /// The edited statement, if it runs as the file loads and may leave something else behind than before.
    pub(super) fn declaring_statement(&self, edit: Edit) -> Option<&'a Stmt> {
        let origin = &self.origins.candidate[edit.candidate];
        let needs_only_to_load =
            origin.class.is_some_and(|class| typing::is_shape(class) || is_migration(class));
        if needs_only_to_load
            || self.compared.candidate.is_in_function(edit.candidate)
            || self.behaves_as_before(edit)
        {
            return None;
        }
        origin.statement
    }

    /// A field or constant that a class lost, unless the whole class is gone or nothing could read it.
    fn removed_from_class(&self, node: usize, name: &str) -> Option<Member<String>> {
        let (outline, file) = (&self.compared.base, self.path(Side::Base));
        let definition = self.origins.base[node].class?;
        let class = class_of(outline, node);
        let successor = self.symbols.candidate.classes.iter().find(|other| other.name == class)?;
        let is_kept = successor
            .attributes
            .iter()
            .chain(successor.methods.iter().map(|(method, _)| method))
            .any(|own| own == name);
        if is_kept || typing::is_shape(definition) || is_migration(definition) {
            return None;
        }
        let usage = || Usage::new(self.index, Side::Base);
        let mut any = usage();
        let reads = any.reads_of(file, Some(&class), name);
        any.take_if(&reads, |_| true);
        if any.is_empty() || any.is_enum(file, &class) {
            any.this_member(file, &class, name);
        }
        // A read may be of a sibling's member, so the test must also have to do with this class.
        let along_with = any.has_namesake(file, &class, name).then(|| {
            let mut own = usage();
            own.this_member(file, &class, name);
            own.instance(file, &class);
            own.into_readers()
        });
        let readers = any.into_readers();
        (!readers.is_empty()).then(|| Member { what: format!("{class}.{name}"), readers, along_with })
    }

    fn values(&self, statement: &Stmt, node: usize) -> Vec<Value> {
        let mut names = declared(statement);
        let in_class = self.origins.candidate[node].class.is_some();
        if names == ["__all__"] || (!in_class && spares_importing_typing(statement)) {
            return Vec::new();
        }
        if !in_class {
            // Changing another module's object is an effect. A fact about the package needs only to load.
            let symbols = &self.symbols.candidate;
            let is_imported = |name: &str| symbols.imports.iter().any(|import| import.bound == name);
            names.retain(|name| symbols.bound.contains(name) && !is_imported(name) && !is_dunder(name));
        }
        let value = |(place, name): (usize, String)| Value {
            top_level_name: (!in_class).then(|| name.clone()),
            name,
            place,
        };
        names.into_iter().enumerate().map(value).collect()
    }

    fn readers_of_values(&self, edit: Edit, values: &[Value]) -> Readers {
        let file = self.path(Side::Candidate);
        let origin = &self.origins.candidate[edit.candidate];
        let mut usage = Usage::new(self.index, Side::Candidate);
        for Value { name, .. } in values {
            match origin.class {
                Some(_) => usage.member(file, &class_of(&self.compared.candidate, edit.candidate), name),
                None => usage.name(file, name),
            }
        }
        let value = origin.statement.and_then(value_of);
        if usage.is_empty() && self.respells_a_type(edit) {
            return Readers::LikelyTypeCheckers;
        }
        if usage.is_empty() && origin.statement.is_some_and(is_declared_alias) {
            return Readers::OnlyTypeCheckers;
        }
        if value.is_some_and(|value| {
            typing::looks_like_a_type(value) && (usage.is_empty() || value.is_call_expr())
        }) {
            return Readers::LikelyTypeCheckers;
        }
        if let (Some(_), [Value { name, .. }]) = (origin.class, values) {
            let class = class_of(&self.compared.candidate, edit.candidate);
            if usage.is_enum(file, &class) || usage.has_namesake(file, &class, name) {
                let mut own = Usage::new(self.index, Side::Candidate);
                own.this_member(file, &class, name);
                return Readers::AmongOthers(own.into_readers());
            }
        }
        // A table that only a framework reads, such as a list of routes, is used when a new entry is called.
        if usage.is_empty() && origin.class.is_none() && origin.statement.is_some_and(fills_a_table) {
            let before = edit.base.map_or(BTreeSet::new(), |base| dotted_names(&self.origins.base[base]));
            for name in dotted_names(origin).difference(&before) {
                usage.callee(file, name);
            }
        }
        if edit.base.is_some() && usage.forget_defaults() {
            return Readers::AmongOthers(usage.into_readers());
        }
        Readers::Code(usage.into_readers())
    }

    /// The members of a union need not look like types, if what the union replaces did.
    fn respells_a_type(&self, edit: Edit) -> bool {
        let before = edit.base.and_then(|base| value_of(self.statement(Side::Base, base)?));
        let after = self.statement(Side::Candidate, edit.candidate).and_then(value_of);
        before.is_some_and(typing::looks_like_a_type)
            && after.and_then(Expr::as_bin_op_expr).is_some_and(|union| union.op.is_bit_or())
    }

    /// Whether an import gives a name of the base another meaning.
    fn is_redirected(&self, import: &Import) -> bool {
        let name = &import.bound;
        let mut before =
            self.symbols.base.imports.iter().filter(|old| old.bound == *name && !old.in_function);
        name != "*"
            && self.symbols.base.bound.contains(name)
            && !before.any(|old| imports_the_same(old, import))
            && !self.names_the_same_definition(name)
    }

    /// The definition may have moved. It then has obligations of its own.
    fn names_the_same_definition(&self, name: &str) -> bool {
        let on = |side| definition(self.index, side, self.path(side), name);
        let Some((before, after)) = on(Side::Base).zip(on(Side::Candidate)) else { return false };
        let defines = |side, file: &str| {
            self.index.symbols(side, file).is_some_and(|symbols| symbols.defines(&after.name))
        };
        let has_moved = !defines(Side::Candidate, &before.file) && !defines(Side::Base, &after.file);
        before.name == after.name && (before.file == after.file || has_moved)
    }
}

fn imports_the_same(before: &Import, after: &Import) -> bool {
    // These three offer the same types under the same names.
    let is_type = |import: &Import| {
        import.level == 0 && matches!(&*import.module, "typing" | "typing_extensions" | "collections.abc")
    };
    before.origin() == after.origin()
        || (before.binds_the_top && after.binds_the_top)
        || (before.name == after.name && is_type(before) && is_type(after))
}

/// `TYPE_CHECKING = False` stands in for the flag that `typing` has.
fn spares_importing_typing(statement: &Stmt) -> bool {
    let literal = value_of(statement).and_then(Expr::as_boolean_literal_expr);
    literal.is_some_and(|literal| !literal.value) && declared(statement) == ["TYPE_CHECKING"]
}

/// In `LOW, HIGH = 1, 99` each name has a value of its own.
fn assigns_side_by_side(statement: &Stmt) -> bool {
    tables::only_target(statement).is_some_and(Expr::is_tuple_expr)
        && value_of(statement).is_some_and(Expr::is_tuple_expr)
}

fn is_declared_alias(statement: &Stmt) -> bool {
    match statement {
        Stmt::AnnAssign(assignment) => last_name(&assignment.annotation) == "TypeAlias",
        _ => statement.is_type_alias_stmt(),
    }
}

/// Whether a statement assigns a list, or calls a method such as `routes.append(...)`.
fn fills_a_table(statement: &Stmt) -> bool {
    value_of(statement)
        .is_some_and(|value| value.is_list_expr() || (value.is_call_expr() && statement.is_expr_stmt()))
}

fn dotted_names(origin: &Origin) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for own in &origin.expressions {
        any_over_expr(own.expression, |inner| {
            names.extend(dotted(inner));
            false
        });
    }
    names
}
