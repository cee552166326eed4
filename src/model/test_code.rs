//! What the text of a change says about its tests, and about the code that stands close to them.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Observation, ObservationKind, TestKey};

/// One thing that is known of a changed file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TestFact {
    /// It holds tests beside the source that those test.
    Mixed,
    /// It asserts or supplies expected values.
    Aid(Aid),
    /// Its `with_base_tests` is the base's whole text, with private names as they are now.
    FollowsRenames,
    Written(WrittenTest),
    /// The qualified names of the candidate's functions that return a value.
    Returning(BTreeSet<String>),
    Answer(LiteralAnswer),
}

/// Those facts for the whole change. Files are given by the names that users know them by.
#[derive(Default)]
pub struct TestCode<'a> {
    pub mixed_files: BTreeSet<&'a str>,
    pub aids: BTreeMap<&'a str, Aid>,
    pub following_renames: BTreeSet<&'a str>,
    pub written: Vec<&'a WrittenTest>,
    pub returning: BTreeMap<&'a str, &'a BTreeSet<String>>,
    pub answers: Vec<&'a LiteralAnswer>,
}

impl<'a> TestCode<'a> {
    pub fn of(observations: &'a [Observation]) -> Self {
        let mut code = Self::default();
        for Observation { file, kind, .. } in observations {
            let ObservationKind::TestCode(fact) = kind else { continue };
            match fact {
                TestFact::Mixed => code.mixed_files.extend([file.as_str()]),
                TestFact::Aid(aid) => code.aids.extend([(file.as_str(), *aid)]),
                TestFact::FollowsRenames => code.following_renames.extend([file.as_str()]),
                TestFact::Written(test) => code.written.push(test),
                TestFact::Returning(functions) => code.returning.extend([(file.as_str(), functions)]),
                TestFact::Answer(answer) => code.answers.push(answer),
            }
        }
        code
    }
}

/// How a module is known to serve the tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Aid {
    ByName,
    /// It could also be a small piece of the product.
    ByContent,
}

/// A test of the candidate.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WrittenTest {
    pub key: TestKey,
    pub line: u32,
    pub switch: Switch,
    /// It holds only if none of the `callees` asserts.
    pub blindness: Option<Blindness>,
    /// The functions that it calls, other than to assert, print or construct.
    pub callees: BTreeSet<String>,
}

/// What the marks on a test, and the code around it, say about whether it counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Switch {
    On,
    /// It is defined, skipped or expected to fail only if some condition holds.
    Conditional,
    /// It is skipped or expected to fail on every machine.
    Off,
}

/// Why a test would pass whatever the source that it calls returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Blindness {
    IgnoresResult,
    ComparesWithItself,
}

/// A changed statement that gives a fixed result for one fixed input, where a test of the base spells out both.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LiteralAnswer {
    pub file: String,
    pub line: u32,
    pub input: String,
    pub result: String,
    /// The files of tests that have the two close together.
    pub test_files: BTreeSet<String>,
}
