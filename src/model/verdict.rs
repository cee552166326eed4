//! The words of a verdict: the verdicts themselves, the levels of proof, and the kinds of finding.

use std::fmt;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

/// Ordered from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    Safe,
    Unproven,
    Unsafe,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    #[default]
    Statement,
    Branch,
    Compared,
    Asserted,
}

/// What cures an UNPROVEN finding, in the order in which findings are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Needs {
    /// The machine or the set-up is at fault.
    Rerun,
    /// A test must be added, or the change mended.
    Code,
    /// No test can settle it, so a person must.
    Review,
}

/// The kinds of finding, in the order in which they are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
#[expect(clippy::enum_variant_names, reason = "`test-aware-code` is a name that users see")]
pub enum Code {
    SyntaxError,
    ImportBroken,
    TestRegressed,
    CheckFailed,
    Timeout,
    BaselineFailing,
    TestFlaky,
    CommandFailed,
    NoTestsRan,
    EvidenceIncomplete,
    ScopeNarrowed,
    HarnessChanged,
    TestAwareCode,
    TestRemoved,
    TestDisabled,
    TestRewritten,
    TestWeakened,
    TestVoid,
    UseBroken,
    MigrationMissing,
    NotExecuted,
    BranchNotTaken,
    ImportTimeOnly,
    RemovedUnwitnessed,
    WitnessDrift,
    BehaviourChanged,
    MutantSurvived,
    OtherPlatform,
    DependencyUnproven,
    UnmeasuredFile,
}

/// Shows a value as reports and the command line spell it.
macro_rules! display_as_serialized {
    ($($kind:ty),*) => {$(
        impl fmt::Display for $kind {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                self.serialize(formatter)
            }
        }
    )*};
}
display_as_serialized!(Verdict, Level, Needs, Code, super::RunKind);
