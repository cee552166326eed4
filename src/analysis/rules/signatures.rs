//! A function whose signature or decorators changed must be called. Defining it proves nothing.

use super::ChangedCode;
use crate::analysis::compare::{Draft, Edit};
use crate::analysis::outline::Shape;
use crate::model::{Criterion, Declaration, Obligation, ObligationKind};

pub trait Facts {
    /// How a finding names a function of the candidate. It is empty for one that has no name.
    fn function_name(&self, node: usize) -> String;

    /// Whether a function of the candidate only describes an interface, and is never meant to be called.
    fn is_placeholder(&self, _node: usize) -> bool {
        false
    }

    /// Whether callers get the same function as before, as when it only moved or gained a type annotation.
    fn keeps_its_signature(&self, edit: Edit) -> bool;
}

pub fn require_call(file: &ChangedCode, draft: &mut Draft) {
    let Some(edit) = draft.edit() else { return };
    let node = &file.compared().candidate.nodes[edit.candidate];
    let (Shape::Function, Some(entry)) = (node.shape, &node.entry) else { return };
    // A new function's body needs its own witness, which says the same.
    let is_implied = edit.base.is_none() && !node.children.is_empty();
    if is_implied || file.facts.keeps_its_signature(edit) || file.facts.is_placeholder(edit.candidate) {
        return;
    }
    let signature = Declaration::Signature { function: file.facts.function_name(edit.candidate) };
    let kind = ObligationKind::Declaration(signature);
    draft.statement.obligations.push(Obligation::new(kind, Criterion::Witnessed(entry.clone())));
}
