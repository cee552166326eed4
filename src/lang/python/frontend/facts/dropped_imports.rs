//! Which imports do nothing but give names.

use super::Changed;
use crate::analysis::compare::Edit;
use crate::analysis::rules::dropped_imports::Facts;
use crate::lang::python::frontend::symbols::{Import, imports_of};
use crate::model::{Side, paths};

impl Facts for Changed<'_> {
    fn is_plain_import(&self, node: usize) -> bool {
        let imports = self.imports_at(Side::Base, node);
        !imports.is_empty() && !imports.iter().any(|import| self.loads_own_module(import))
    }

    fn only_drops_plain_imports(&self, edit: Edit) -> bool {
        let before = edit.base.map_or(Vec::new(), |base| self.imports_at(Side::Base, base));
        let after = self.imports_at(Side::Candidate, edit.candidate);
        let dropped: Vec<&Import> = before.iter().filter(|import| !after.contains(import)).collect();
        !after.is_empty()
            && !dropped.is_empty()
            && after.iter().all(|import| before.contains(import))
            && !dropped.iter().any(|import| self.loads_own_module(import))
    }
}

impl Changed<'_> {
    pub(super) fn imports_at(&self, side: Side, node: usize) -> Vec<Import> {
        self.statement(side, node).map_or(Vec::new(), imports_of)
    }

    /// Whether an import of the base names a whole module of the project. Loading that may be its purpose.
    fn loads_own_module(&self, import: &Import) -> bool {
        let stems = self.index.stems(Side::Base, self.path(Side::Base), import);
        stems.iter().any(|stem| match &import.name {
            Some(name) => self.index.locate(Side::Base, &paths::join(stem, name)).is_some(),
            None => true,
        })
    }
}
