//! A handler that an edit lets catch more errors must catch one that it did not catch before.

use super::ChangedCode;
use crate::analysis::compare::{Draft, Edit};
use crate::analysis::outline::executed;
use crate::model::{Branch, Obligation, ObligationKind, Probe, Site};

pub fn require_new_error(file: &ChangedCode, draft: &mut Draft) {
    let Some(Edit { base: Some(base), candidate }) = draft.edit() else { return };
    let compared = file.compared();
    let handler = &compared.candidate.nodes[candidate];
    let Some(catches) = &handler.catches else { return };

    // Handlers that were merged into this one caught their errors before too.
    let siblings = &compared.base.nodes[compared.base.nodes[base].parent].children;
    let merged = siblings
        .iter()
        .filter(|&&sibling| sibling == base || compared.pairing.candidate_of[sibling].is_none());
    let lists = merged.filter_map(|&sibling| compared.base.nodes[sibling].catches.as_ref());
    let known: Vec<String> = lists.flatten().cloned().collect();
    if known.is_empty() || catches.iter().all(|error| known.contains(error)) {
        return;
    }
    // Only a run can tell a wider class from a narrower one, so the probe settles that too.
    let probe = Probe::CaughtNew { known: known.clone() };
    let site = Site { file: compared.candidate.file.clone(), span: handler.span, probe };
    let met_by = executed(&site, compared.candidate.is_in_function(candidate));
    let branch = Branch::NewError { code: handler.text.clone(), known };
    draft.statement.obligations.push(Obligation::new(ObligationKind::Branch(branch), met_by));
}
