//! What it takes when a name that a file had is gone, or now means something else.

use std::collections::BTreeSet;

use super::{Changed, unused};
use crate::analysis::outline::executed;
use crate::lang::python::frontend::symbols::{Holder, Import, Owner, is_builtin};
use crate::lang::python::frontend::usage::Usage;
use crate::model::{
    Declaration, Execution, Obligation, ObligationKind, Role, Side, Statement, Status, paths,
};

impl<'a> Changed<'a> {
    /// Dropping an import of the project's own module may drop what loading it does.
    pub(super) fn imports_nothing_of_effect(&self, imports: &[Import]) -> bool {
        let old = &self.compared.old.file;
        imports.iter().all(|import| {
            let stems = self.index.stems(Side::Base, old, import);
            let is_module = |stem: &String| {
                import
                    .name
                    .as_ref()
                    .is_none_or(|name| self.index.locate(Side::Base, &paths::join(stem, name)).is_some())
            };
            !stems.iter().any(is_module)
        })
    }

    /// An import that gives a name of the base another meaning must be read.
    pub(super) fn redirected(&self, import: &Import) -> Option<Obligation> {
        let (old_file, file, name) = (&*self.compared.old.file, &*self.compared.new.file, &import.bound);
        let mut before = self.symbols[0].imports.iter().filter(|old| old.bound == *name && !old.in_function);
        // These three offer the same types under the same names.
        let is_type = |it: &Import| {
            it.level == 0 && matches!(&*it.module, "typing" | "typing_extensions" | "collections.abc")
        };
        let is_same = |old: &Import| {
            old.origin() == import.origin()
                || (old.binds_the_top && import.binds_the_top)
                || (old.name == import.name && is_type(old) && is_type(import))
        };
        if name == "*" || !self.symbols[0].bound.contains(name) || before.any(is_same) {
            return None;
        }
        let old = Usage::new(self.index, Side::Base).definition(old_file, name, 0);
        let mut usage = Usage::new(self.index, Side::Candidate);
        if let Some(((old_file, _, old_name), (new_file, _, new_name))) =
            old.zip(usage.definition(file, name, 0))
        {
            // It names the same definition, which may have moved and then has obligations of its own.
            let has_moved = self.index.project.changed(Side::Candidate, &new_file).is_some()
                && self.index.project.changed(Side::Base, &old_file).is_some();
            if old_name == new_name && (old_file == new_file || has_moved) {
                return None;
            }
        }
        usage.name(file, name);
        let is_only_annotation =
            usage.is_empty() && !file.ends_with("__init__.py") && !self.exports[1].contains(name.as_str());
        (!is_only_annotation)
            .then(|| unused(Declaration::RedirectedImport { name: name.clone() }, usage.need(file)))
    }

    /// The names that the file had from a definition or an import, and may no longer have.
    fn lost_names(&self) -> BTreeSet<&'a str> {
        let [old, new] = self.symbols;
        let mut names: BTreeSet<&str> =
            old.bound.iter().chain(old.imports.iter().map(|it| &it.bound)).map(String::as_str).collect();
        let is_dropped = |import: &&Import| !new.imports.iter().any(|it| it.origin() == import.origin());
        let dropped = || old.imports.iter().filter(is_dropped);
        if dropped().any(|import| import.bound == "*") {
            let bare = new.uses.iter().filter(|it| it.owner == Owner::Module);
            names.extend(bare.map(|it| it.name.as_str()).filter(|name| !is_builtin(name)));
        }
        names.retain(|name| !new.bound.contains(*name));
        names
    }

    /// When a module-level name is gone, each read of it that is left must be shown to work.
    pub fn remaining_uses(&self) -> Vec<Statement> {
        let (usage, file) = (Usage::new(self.index, Side::Candidate), &*self.compared.new.file);
        let mut statements = Vec::new();
        for name in self.lost_names() {
            for (user, read) in
                usage.uses_of(file, name).into_iter().filter(|(_, read)| !read.is_imported_locally)
            {
                let kind = ObligationKind::Execution(Execution::UseOfLostName {
                    name: name.to_owned(),
                    file: file.to_owned(),
                });
                let need = executed(&read.site, read.holder == Holder::Code);
                statements.push(Statement {
                    status: Status::Kept,
                    file: user.to_owned(),
                    span: read.span,
                    digest: name.to_owned(),
                    function: None,
                    guard: None,
                    role: Role::Source,
                    depends_on_platform: false,
                    obligations: vec![Obligation::new(kind, need)],
                    mutants: Vec::new(),
                    before: None,
                });
            }
        }
        statements
    }
}
