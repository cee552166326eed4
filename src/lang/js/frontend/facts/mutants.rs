//! A statement's mutants, which are made as its file is lowered.

use super::Changed;
use crate::analysis::rules::mutants::Facts;
use crate::model::Mutant;

impl Facts for Changed<'_> {
    fn mutants(&self, node: usize) -> Vec<Mutant> {
        self.modules.candidate.facts[node].mutants.clone()
    }
}
