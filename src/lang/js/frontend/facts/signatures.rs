//! What a changed function means to its callers.

use super::Changed;
use crate::analysis::compare::Edit;
use crate::analysis::rules::signatures::Facts;

impl Facts for Changed<'_> {
    fn function_name(&self, node: usize) -> String {
        self.compared.candidate.nodes[node].name.clone().unwrap_or_default()
    }

    fn keeps_its_signature(&self, edit: Edit) -> bool {
        let behaviour = self.modules.candidate.facts[edit.candidate].behaviour;
        // A function without a name is known by its place, as among the arguments of a call.
        let is_another = self.compared.candidate.nodes[edit.candidate].name.is_none()
            && self.compared.pairing.moved[edit.candidate];
        !is_another && edit.base.is_some_and(|base| self.modules.base.facts[base].behaviour == behaviour)
    }
}
