//! A changed statement, made wrong in one place, to see whether an assertion notices.

use serde::{Deserialize, Serialize};

use super::Span;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mutant {
    pub file: String,
    pub span: Span,
    /// The code at `span`, as it is written.
    pub original: String,
    pub mutation: Mutation,
    pub activation: Activation,
    /// What stands before the code on its first line, and after it on its last.
    #[serde(default)]
    pub rest_of_line: (String, String),
    /// The code decides only how something looks.
    #[serde(default)]
    pub is_styling: bool,
}

/// What takes the place of a mutant's original code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mutation {
    Expression(String),
    Statement(String),
    /// The code stays, and the value that it gives is altered as it runs. This is tried only if all other
    /// mutants of the statement crash.
    AlteredValue,
}

/// When a mutant can be switched on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Activation {
    /// In a runner that has already loaded the tests, so that one run tries many mutants.
    BetweenTests,
    /// Before its file loads, so that the mutant needs a run of its own.
    BeforeLoading,
}

impl Mutant {
    /// The wrong code, as a finding shows it.
    pub fn replacement(&self) -> String {
        match &self.mutation {
            Mutation::Expression(code) | Mutation::Statement(code) => code.clone(),
            Mutation::AlteredValue => format!("altered({})", self.original),
        }
    }

    pub fn is_last_resort(&self) -> bool {
        self.mutation == Mutation::AlteredValue
    }
}

/// Ordered so that, of two outcomes for one mutant, the greater stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum MutantOutcome {
    Untried,
    /// Every witness still passed.
    Survived,
    /// A witness failed, but not by an assertion.
    Crashed,
    /// An assertion failed.
    Killed,
}
