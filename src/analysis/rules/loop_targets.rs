//! A loop whose targets changed must bind them, which it does only if it goes round.

use super::ChangedCode;
use crate::analysis::compare::Draft;
use crate::analysis::outline::executed;
use crate::model::{Branch, Obligation, ObligationKind};

pub fn require_binding(file: &ChangedCode, draft: &mut Draft) {
    let Some(edit) = draft.edit() else { return };
    let compared = file.compared();
    let node = &compared.candidate.nodes[edit.candidate];
    let (Some(targets), Some(before)) = (&node.targets, compared.predecessor(edit.candidate)) else { return };
    if before.targets.as_ref().is_some_and(|old| old.hash == targets.hash) {
        return;
    }
    // A changed statement in the body needs its own witness, which says the same.
    let is_changed = |&child: &usize| {
        let statement = &compared.candidate.nodes[child];
        statement.site.is_some() && compared.predecessor(child).is_none_or(|old| old.own != statement.own)
    };
    if !node.children.iter().any(is_changed) {
        let branch = Branch::Targets { code: node.text.clone() };
        let met_by = executed(&targets.bound, compared.candidate.is_in_function(edit.candidate));
        draft.statement.obligations.push(Obligation::new(ObligationKind::Branch(branch), met_by));
    }
}
