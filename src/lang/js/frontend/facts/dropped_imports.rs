//! Which imports do nothing but give names.

use super::Changed;
use crate::analysis::compare::Edit;
use crate::analysis::rules::dropped_imports::Facts;

impl Facts for Changed<'_> {
    fn is_plain_import(&self, node: usize) -> bool {
        self.modules.base.facts[node].is_plain_import
    }

    fn only_drops_plain_imports(&self, edit: Edit) -> bool {
        let after = &self.modules.candidate.facts[edit.candidate];
        after.is_plain_import
            && after.declared.iter().all(|declared| self.is_on_base(declared))
            && edit
                .base
                .is_some_and(|base| self.modules.base.facts[base].declared.len() > after.declared.len())
    }
}
