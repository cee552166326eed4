//! What a verdict means: the data in `engine-rules/`, and the names that it is written in.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::LazyLock;

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::globs::Globs;

/// Every version of the rules, oldest first.
static VERSIONS: LazyLock<Vec<Rules>> = LazyLock::new(|| {
    [include_str!("../engine-rules/1.toml")]
        .map(|text| toml::from_str(text).expect("the embedded rules are valid"))
        .into()
});

pub fn current() -> &'static Rules {
    VERSIONS.last().expect("there is a version")
}

/// Ordered from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    Safe,
    Unproven,
    Unsafe,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    #[default]
    Statement,
    Branch,
    Asserted,
}

/// The kinds of finding, in the order in which they are shown.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    SyntaxError,
    ImportBroken,
    TestRegressed,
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
    NotExecuted,
    BranchNotTaken,
    ImportTimeOnly,
    RemovedUnwitnessed,
    WitnessDrift,
    MutantSurvived,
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
display_as_serialized!(Verdict, Level, Code, crate::evidence::Purpose, crate::sandbox::Isolation);

impl Code {
    pub fn rule(self) -> &'static Rule {
        &current().findings[&self]
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Rules {
    pub version: u32,
    pub default_level: Level,
    pub levels: BTreeMap<Level, String>,
    pub inert: InertFiles,
    /// By a glob on the file's name.
    pub keyed: BTreeMap<String, Keys>,
    pub harness: HarnessFiles,
    pub findings: BTreeMap<Code, Rule>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub effect: Verdict,
    #[serde(default)]
    pub level: Level,
    pub when: String,
    pub cure: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct InertFiles {
    pub prose: Globs,
    pub anywhere: Globs,
    pub never: Globs,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Keys {
    pub inert: Globs,
    pub harness: Globs,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HarnessFiles {
    pub files: Globs,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_code_and_level_has_its_rule() {
        let rules = current();
        assert_eq!(rules.findings.keys().collect::<Vec<_>>(), Vec::from_iter(Code::value_variants()));
        assert_eq!(rules.levels.len(), Level::value_variants().len());
        assert!(rules.findings.values().all(|rule| rule.effect != Verdict::Safe));
    }

    #[test]
    fn every_glob_is_valid() {
        let rules = current();
        let keys = rules.keyed.values().flat_map(|keys| [&keys.inert, &keys.harness]);
        let InertFiles { prose, anywhere, never } = &rules.inert;
        for globs in keys.chain([prose, anywhere, never, &rules.harness.files]) {
            assert!(!globs.matches("some/unknown.file"));
        }
    }
}
