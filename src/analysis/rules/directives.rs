//! A directive tells a bundler where code runs. The tests run that code with or without it, so they cannot notice.

use std::collections::BTreeSet;

use super::ChangedCode;
use crate::analysis::outline::Outline;
use crate::model::{Observation, ObservationKind, PerSide, Side, Unmeasurable};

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

/// One observation for each kind of directive that the file has fewer of, or that is gone from code which remains.
pub fn check_dropped(file: &ChangedCode) -> Vec<Observation> {
    if file.change().on(Side::Candidate).is_none() {
        return Vec::new();
    }
    let compared = file.compared();
    let is_dropped = |text: &&str| {
        let owners = PerSide::from_fn(|side| {
            let alike = file.facts.directives(side).iter().filter(|directive| directive.text == *text);
            Vec::from_iter(alike.map(|directive| directive.node))
        });
        // A directive for the whole file stands for that of each function.
        if owners.candidate.contains(&Outline::ROOT) {
            return false;
        }
        let has_lost_it = |&old: &usize| {
            let name = compared.base.qualified_name(old);
            let is_namesake = |&node: &usize| compared.candidate.qualified_name(node) == name;
            let remains = (0..compared.candidate.nodes.len()).any(|node| is_namesake(&node));
            old == Outline::ROOT || remains && !owners.candidate.iter().any(is_namesake)
        };
        owners.candidate.len() < owners.base.len() || owners.base.iter().any(has_lost_it)
    };
    let observe = |text: &str| {
        let cause = Unmeasurable::DroppedDirective { text: text.to_owned() };
        Observation::new(file.path(), None, ObservationKind::Unmeasurable(cause))
    };
    let texts =
        BTreeSet::from_iter(file.facts.directives(Side::Base).iter().map(|directive| &*directive.text));
    texts.into_iter().filter(is_dropped).map(observe).collect()
}
