//! Dropping an import needs no proof, unless loading the imported module may have had an effect.
//!
//! A use of the dropped name that is left behind is the business of `broken_uses`.

use super::ChangedCode;
use crate::analysis::compare::{Difference, Draft, Edit};

pub trait Facts {
    /// Whether a statement of the base is an import that does nothing but give names to things.
    fn is_plain_import(&self, node: usize) -> bool;

    /// Whether an edit does nothing but take such names out of an import.
    fn only_drops_plain_imports(&self, edit: Edit) -> bool;
}

pub fn excuse(file: &ChangedCode, draft: &mut Draft) {
    let is_excused = match draft.difference {
        Some(Difference::Removed { base }) => file.facts.is_plain_import(base),
        Some(Difference::Changed(edit)) => file.facts.only_drops_plain_imports(edit),
        None => false,
    };
    if is_excused {
        draft.statement.obligations.clear();
    }
}
