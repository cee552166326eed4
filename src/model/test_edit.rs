//! What a change does to the code of the tests, and the faults with which to compare old tests and new.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Mutant, PerSide, Side, Site, Span};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TestEdits {
    pub files: Vec<EditedTests>,
    /// This is empty if the change only adds to the tests.
    pub faults: Vec<Fault>,
}

/// A changed file of tests, or of code that they use.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EditedTests {
    pub paths: PerSide<Option<String>>,
    /// The names of the base's tests that were changed other than by adding assertions.
    pub edited_tests: BTreeSet<String>,
    /// Something that tests may read was changed in that way: a constant, a helper or a fixture.
    pub has_edited_support: bool,
    /// The numbers and strings in the lines that only this side has.
    pub values: PerSide<BTreeSet<String>>,
    pub guards: PerSide<Vec<Guard>>,
    /// The groups of tests that the candidate skips on no condition.
    pub skipped: Vec<Span>,
}

/// A condition on which a test passes, or is skipped, without running some of its code.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Guard {
    /// The condition, as it is written.
    pub text: String,
    pub line: u32,
    /// The code that it can keep from running.
    pub scope: Span,
}

/// A mutant of a statement of source that both sides have.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fault {
    pub sites: PerSide<Site>,
    /// It is made in the candidate's source, which the old tests and the new ones both meet.
    pub mutant: Mutant,
    /// Its place among the faults of its statement. The subtlest comes first.
    pub rank: usize,
}

impl TestEdits {
    pub fn file(&self, side: Side, path: &str) -> Option<&EditedTests> {
        self.files.iter().find(|file| file.paths[side].as_deref() == Some(path))
    }

    /// The guards that can keep a site from running.
    pub fn guards_of(&self, side: Side, site: &Site) -> Vec<&Guard> {
        let guards = self.file(side, &site.file).into_iter().flat_map(|file| &file.guards[side]);
        guards.filter(|guard| starts_within(site.span, guard.scope)).collect()
    }
}

fn starts_within(inner: Span, outer: Span) -> bool {
    ((outer.line, outer.column)..(outer.end_line, outer.end_column)).contains(&(inner.line, inner.column))
}
