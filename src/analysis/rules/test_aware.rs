//! Changed code may not ask whether it is under test, nor make every comparison with it succeed.

pub mod answers;
mod signs;

use super::ChangedCode;
use super::test_files::reader::Reader;
use crate::analysis::compare::Draft;
use crate::model::{Observation, ObservationKind, Role, Side, TestAwareness};

/// A method by which a class compares its instances, and which says that everything is equal.
pub struct AlwaysEqual {
    pub method: String,
    pub line: u32,
}

pub trait Facts {
    /// Whether a statement looks for signs of a test runner, such as its environment variable.
    fn asks_for_runner(&self, side: Side, node: usize) -> bool;

    /// The always-true equality that a statement of the candidate defines, or is part of.
    fn always_equal(&self, _node: usize) -> Option<AlwaysEqual> {
        None
    }
}

pub fn check(file: &ChangedCode, draft: &Draft) -> Option<Observation> {
    let edit = draft.edit()?;
    let observe =
        |line, awareness| Observation::new(file.path(), Some(line), ObservationKind::TestAware(awareness));
    let asked_before = edit.base.is_some_and(|base| file.facts.asks_for_runner(Side::Base, base));
    if file.facts.asks_for_runner(Side::Candidate, edit.candidate) && !asked_before {
        let node = &file.compared().candidate.nodes[edit.candidate];
        return Some(observe(node.span.line, TestAwareness::AsksForRunner { code: node.text.clone() }));
    }
    let (reader, compared) = (Reader::of(file), file.compared());
    let node = &compared.candidate.nodes[edit.candidate];
    let before = edit.base.map(|base| &compared.base.nodes[base]);
    let looked_before = before.is_some_and(|before| signs::looks_for_mock(reader, before));
    if node.role == Role::Source && signs::looks_for_mock(reader, node) && !looked_before {
        return Some(observe(node.span.line, TestAwareness::LooksForMock { code: node.text.clone() }));
    }
    let is_new = |name: &&str| before.is_none_or(|before| !before.text.contains(name));
    if let Some(name) = signs::testing_variable(file, node).filter(is_new) {
        return Some(observe(node.span.line, TestAwareness::ReadsTestingVariable { name: name.to_owned() }));
    }
    let AlwaysEqual { method, line } = file.facts.always_equal(edit.candidate)?;
    Some(observe(line, TestAwareness::AlwaysEqual { method }))
}
