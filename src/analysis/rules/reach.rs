//! Finds the base's code through which a test could notice a change.

use super::ChangedCode;
use crate::analysis::compare::{Compared, Difference, Draft};
use crate::analysis::outline::Shape;
use crate::model::{Criterion, Reach, Role, Site};

pub trait Facts {
    /// The base's code that depends on a changed or removed statement which runs as its file loads.
    fn reach_at_load(&self, difference: Difference) -> Reach;

    /// The base's code that may call a method which the change adds, if that is less than all users of its class.
    fn callers_of_new_method(&self, _node: usize) -> Option<Reach> {
        None
    }

    /// Whether a node of the candidate assigns a value, and its reach is the code that reads the value.
    fn reaches_only_its_readers(&self, _node: usize) -> bool {
        false
    }
}

pub fn extend(file: &ChangedCode, draft: &mut Draft, all: &mut Reach) {
    let Some(difference) = draft.difference else { return };
    // A change inside a test reaches that test alone, and its whole file runs anyway.
    let is_inside_a_test = draft.statement.role == Role::Test && draft.statement.function.is_some();
    if is_inside_a_test {
        return;
    }
    let reach = reach_of(file, difference);
    if draft.edit().is_some_and(|edit| file.facts.reaches_only_its_readers(edit.candidate)) {
        pin_by_readers(draft, &reach);
    }
    all.sites.extend(reach.sites);
    all.files.extend(reach.files);
}

fn reach_of(file: &ChangedCode, difference: Difference) -> Reach {
    let compared = file.compared();
    let (side, node) = difference.node();
    let mut reach = Reach::default();
    if compared.on(side).is_in_function(node) {
        reach.sites.extend(way_in(compared, difference).cloned());
    } else {
        // A method's mere presence can make code take another way, so drift is looked for in all users of its class.
        let is_only_added =
            difference.base().is_none() && compared.on(side).nodes[node].shape == Shape::Function;
        let narrower =
            (is_only_added && file.context.depth.whole_base).then(|| file.facts.callers_of_new_method(node));
        reach = narrower.flatten().unwrap_or_else(|| file.facts.reach_at_load(difference));
    }
    reach.sites.extend(difference.base().and_then(|base| compared.base.nodes[base].entry.clone()));
    reach
}

/// The base's site through which control gets to where a statement stands.
///
/// There is none in a function that the base lacks: only changed callers can get there.
fn way_in(compared: &Compared, difference: Difference) -> Option<&Site> {
    let node = match difference {
        Difference::Removed { base } => return compared.base.nodes[base].site.as_ref(),
        Difference::Changed(edit) => edit.candidate,
    };
    let is_in_place = !compared.has_moved(node) && compared.candidate.nodes[node].shape != Shape::Clause;
    if is_in_place && let Some(site) = compared.predecessor(node).and_then(|before| before.site.as_ref()) {
        return Some(site);
    }
    compared.candidate.lineage(node).find_map(|outer| compared.predecessor(outer)?.entry.as_ref())
}

/// Loading a constant does not pin its value. The tests that read it do.
fn pin_by_readers(draft: &mut Draft, reach: &Reach) {
    let obligations = draft.statement.before.iter_mut().flat_map(|before| &mut before.obligations);
    for obligation in obligations.filter(|obligation| matches!(obligation.met_by, Criterion::Ran(_))) {
        obligation.met_by = Criterion::Any(reach.sites.iter().cloned().map(Criterion::Witnessed).collect());
    }
}
