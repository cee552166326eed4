//! The words that a stored report is written in.
//!
//! Codes and levels are plain names here. The rules say which ones exist, so the format does not change when
//! they do, and a report with a name that today's rules lack still opens.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Ordered from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    Safe,
    Unproven,
    Unsafe,
}

/// A kind of finding. The rules of the report's `engineVersion` say what it means.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Code(pub String);

/// What cures an UNPROVEN finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Needs {
    /// The machine or the set-up is at fault.
    Rerun,
    /// A test must be added, or the change mended.
    Code,
    /// No test can settle it, so a person must. `--approved-by` excuses it.
    Review,
}

/// How deep the proof had to go. The rules of the report's `engineVersion` say what it asks.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Level(pub String);

/// The project without the change, or with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Side {
    Base,
    Candidate,
}

/// How the suite was confined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Isolation {
    /// A read-only system, a hidden home folder and no network.
    Bubblewrap,
    /// Only a private tree, a clean environment and process clean-up.
    Copy,
}

/// What a run is for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Purpose {
    /// The tests that reach the change, ahead of the rest.
    FirstLook,
    /// The suite with the change.
    Candidate,
    /// The suite without the change.
    Base,
    /// The suite's tests, listed and not run.
    Inventory,
    /// The same list on the base, to notice a test that the command never ran and the change removes.
    BaseInventory,
    /// The candidate's failures, in a fresh tree with no probes.
    Retry,
    /// Either side's failures, on the base with no probes.
    Recheck,
    /// The whole candidate again, for failures that need other tests to run first.
    FullRetry,
    /// The base's tests and harness on the candidate's source.
    Cross,
    /// The new and changed tests on the base's source.
    Reverse,
    /// Tests against deliberately wrong versions of the changed statements.
    Mutants,
    /// Tests with one piece of the change taken back, and the same tests with nothing taken back.
    Revert,
    /// Tests that fail only under probes, with some probes left out, to find the code that they break.
    ProbeTrial,
    /// A few tests of a cached base, to show that they still go as they did.
    SpotCheck,
    /// The suite without the change, to see which files of a large project it loads.
    Survey,
    /// The suite with the change once more, to see whether code that no longer runs stays so.
    Repeat,
    /// The same, without the change.
    BaseRepeat,
    /// A command of `--check`, on either side.
    Check,
    /// Tests of the changed functions, on old or new code, with their calls recorded. Or a test that a finding offers.
    Compare,
    /// A kind of run that another release of verdiff makes.
    #[serde(untagged)]
    Other(String),
}

/// Shows a word as reports spell it.
macro_rules! display_as_serialized {
    ($($word:ty),*) => {$(
        impl fmt::Display for $word {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                self.serialize(formatter)
            }
        }
    )*};
}
display_as_serialized!(Verdict, Code, Level, Needs);
