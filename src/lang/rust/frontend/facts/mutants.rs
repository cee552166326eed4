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
    // The compiler works out a constant, so each of its mutants takes a build, and it gets only one.
    let (activation, most) = match detail.kind {
        Item::Value { .. } => (Activation::BeforeLoading, 1),
        _ => (Activation::BetweenTests, usize::MAX),
    };
    detail.faults.iter().take(most).map(|fault| mutant(module, fault, activation)).collect()
}

fn mutant(module: &Module, Fault { range, kind }: &Fault, activation: Activation) -> Mutant {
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
