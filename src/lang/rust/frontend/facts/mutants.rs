//! Makes the mutants of a statement from the faults that lowering noted.

use super::Changed;
use crate::analysis::rules::mutants::Facts;
use crate::lang::rust::frontend::module::{Fault, FaultKind, Item, Module};
use crate::model::{Activation, Mutant, Mutation};

impl Facts for Changed<'_> {
    fn mutants(&self, node: usize) -> Vec<Mutant> {
        of(&self.modules.candidate, node)
    }
}

/// From coarse to subtle.
pub fn of(module: &Module, node: usize) -> Vec<Mutant> {
    let detail = &module.details[node];
    // What the compiler works out takes a build for each mutant, so it gets only one.
    let takes_a_build = |fault: &Fault| fault.takes_a_build || matches!(detail.kind, Item::Value { .. });
    let switched = detail.faults.iter().filter(|fault| !takes_a_build(fault));
    let built = detail.faults.iter().find(|fault| takes_a_build(fault));
    let switched = switched.map(|fault| mutant(module, fault, Activation::BetweenTests));
    switched.chain(built.map(|fault| mutant(module, fault, Activation::BeforeLoading))).collect()
}

fn mutant(module: &Module, Fault { range, kind, .. }: &Fault, activation: Activation) -> Mutant {
    let source = &module.source;
    let mutation = match kind {
        FaultKind::Replace(part, text) => {
            let [before, after] =
                [range.start..part.start, part.end..range.end].map(|rest| source.on_one_line(&rest));
            Mutation::Expression(format!("{before} {text} {after}").trim().to_owned())
        }
        FaultKind::Negate => Mutation::Expression(format!("!({})", source.on_one_line(range))),
        FaultKind::Delete => Mutation::Statement("()".to_owned()),
        FaultKind::AlterValue => Mutation::AlteredValue,
    };
    Mutant {
        file: module.outline.file.to_string(),
        span: source.span(range),
        original: source.text[range.clone()].to_owned(),
        mutation,
        activation,
        rest_of_line: Default::default(),
        is_styling: false,
    }
}
