//! A file of code may hold blocks that are no code, such as a component's styles. No probe measures those.

use std::collections::BTreeSet;

use super::ChangedCode;
use crate::model::text::some_of;
use crate::model::{Observation, ObservationKind, PerSide, Side, Unmeasurable};

pub trait Facts {
    /// What a finding calls it, and a hash, for each such block in order.
    fn other_blocks(&self, _side: Side) -> &[(String, u64)] {
        &[]
    }
}

pub fn check(file: &ChangedCode) -> Option<Observation> {
    // The blocks of a deleted file went with all that they were for.
    file.change().on(Side::Candidate)?;
    let blocks = PerSide::from_fn(|side| file.facts.other_blocks(side));
    let has_changed = |name: &&String| {
        let named = |side: Side| blocks[side].iter().filter(|(other, _)| other == *name);
        named(Side::Base).ne(named(Side::Candidate))
    };
    let names = blocks.base.iter().chain(blocks.candidate).map(|(name, _)| name).filter(has_changed);
    let cause = format!(
        "no test measures {}",
        some_of(Some(BTreeSet::from_iter(names)).filter(|names| !names.is_empty())?)
    );
    let kind = ObservationKind::Unmeasurable(Unmeasurable::Unreadable { cause });
    Some(Observation::new(file.path(), None, kind))
}
