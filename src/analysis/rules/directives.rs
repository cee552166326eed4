//! A directive tells a bundler where code runs. The tests run that code with or without it, so they cannot notice.

use super::ChangedCode;
use crate::analysis::outline::Outline;
use crate::model::{Observation, ObservationKind, Side, Unmeasurable};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Directive {
    /// The node that it is about: a function, or the root for the whole file.
    pub node: usize,
    pub text: String,
}

pub trait Facts {
    fn directives(&self, _side: Side) -> &[Directive] {
        &[]
    }
}

/// One observation for each directive that is gone from code which remains.
pub fn check_dropped(file: &ChangedCode) -> Vec<Observation> {
    if file.change().on(Side::Candidate).is_none() {
        return Vec::new();
    }
    let compared = file.compared();
    let name = |side, node| compared.on(side).qualified_name(node);
    let is_dropped = |old: &&Directive| {
        let owner = name(Side::Base, old.node);
        let is_for_owner = |node| node == Outline::ROOT || name(Side::Candidate, node) == owner;
        let mut now = file.facts.directives(Side::Candidate).iter();
        let remains = old.node == Outline::ROOT
            || (1..compared.candidate.nodes.len()).any(|node| name(Side::Candidate, node) == owner);
        remains && !now.any(|new| new.text == old.text && is_for_owner(new.node))
    };
    let observe = |old: &Directive| {
        let cause = Unmeasurable::DroppedDirective { text: old.text.clone() };
        Observation::new(file.path(), None, ObservationKind::Unmeasurable(cause))
    };
    file.facts.directives(Side::Base).iter().filter(is_dropped).map(observe).collect()
}
