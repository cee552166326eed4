//! What the text of a test says: its assertions, and how strict each one is.

use serde::{Deserialize, Serialize};

use super::{Side, Site, TestKey};

/// How much an assertion pins down, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Strength {
    /// It cannot fail.
    Void,
    /// It asks that a value is true, or that any error is raised.
    Weak,
    /// It asks for a bound, a type, a member or an approximation.
    Partial,
    Exact,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Assertion {
    pub site: Site,
    /// Equal for two assertions that differ only in layout.
    pub hash: u64,
    pub text: String,
    pub strength: Strength,
    /// The error that it tolerates, if it states one.
    pub slack: Option<f64>,
    /// How often the tables that it loops over run it, if it stands in any.
    #[serde(default)]
    pub rows: Option<usize>,
}

impl Assertion {
    /// A tolerance may be kept in a constant, and then the same text can be another assertion.
    pub fn with_slack_in_hash(self) -> Self {
        Self { hash: super::hash(&(self.hash, self.slack.map(f64::to_bits))), ..self }
    }

    pub fn can_fail(&self) -> bool {
        self.strength > Strength::Void
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BodyKind {
    /// It is written the way in which its runner expects a test to be.
    Test,
    /// Any other function among the tests: a helper, or a fixture.
    Helper,
    /// The examples in a piece of documentation.
    Examples,
}

/// A test, or a function that tests may call.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestBody {
    pub side: Side,
    pub kind: BodyKind,
    pub file: String,
    /// The name that its runner would give it in a [`TestKey`].
    pub name: String,
    pub line: u32,
    /// A hash of its code without its name, so that a renamed test keeps it.
    pub hash: u64,
    /// The hashes of its names and literals, sorted.
    pub words: Vec<u64>,
    pub text: String,
    pub assertions: Vec<Assertion>,
}

impl TestBody {
    pub fn key(&self) -> TestKey {
        TestKey::named(&self.file, &self.name)
    }
}
