//! A statement's mutants, and when they can be switched on.

use super::Changed;
use crate::analysis::rules::mutants::Facts;
use crate::lang::python::frontend::mutate;
use crate::model::{Activation, Mutant};

impl Facts for Changed<'_> {
    fn mutants(&self, node: usize) -> Vec<Mutant> {
        let activation = if self.compared.candidate.is_in_function(node) {
            Activation::BetweenTests
        } else {
            Activation::BeforeLoading
        };
        mutate::mutants(&self.sources.candidate, &self.origins.candidate[node], activation)
    }
}
