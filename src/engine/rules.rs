//! What a verdict means: the data in `engine-rules/`, and the names that it is written in.

pub mod code;
pub mod testing;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::model::{Code, Globs, Level, Needs, Verdict};

/// Every version of the rules, oldest first.
static VERSIONS: LazyLock<Vec<Rules>> = LazyLock::new(|| {
    [include_str!("../../engine-rules/1.toml"), include_str!("../../engine-rules/2.toml")]
        .map(|text| toml::from_str(text).expect("the embedded rules are valid"))
        .into()
});

pub fn current() -> &'static Rules {
    VERSIONS.last().expect("there is a version")
}

pub fn version(number: u32) -> Option<&'static Rules> {
    VERSIONS.iter().find(|rules| rules.version == number)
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
    #[serde(default)]
    pub reverting: Reverting,
    /// The first version has no such lists: its program held them.
    #[serde(default)]
    pub code: code::CodeLists,
    #[serde(default)]
    pub testing: testing::TestingLists,
    pub findings: BTreeMap<Code, Rule>,
}

impl Rules {
    /// Only for a code that these rules have. The current rules have every code that the judge raises.
    pub fn rule(&self, code: Code) -> &Rule {
        &self.findings[&code]
    }

    /// What a verdict says at a level, under these rules.
    pub fn meaning(&self, verdict: Verdict, level: Level) -> String {
        let causes = self.findings.iter().filter(|(_, rule)| rule.effect == verdict && rule.level <= level);
        let causes = Vec::from_iter(causes.map(|(code, _)| code.to_string()));
        match verdict {
            Verdict::Safe => {
                let asked = Vec::from_iter(self.levels.range(..=level).map(|(_, asks)| asks.as_str()));
                format!(
                    "The whole suite passed. {} It does not say that the change is correct.",
                    asked.join(" ")
                )
            }
            Verdict::Unproven => {
                "Nothing was shown to break, but the tests did not prove all of the change.".to_owned()
            }
            Verdict::Unsafe => format!("The change broke something: one of {}.", causes.join(", ")),
        }
    }

    /// What these rules look for, at `level` or their own default, and `older` at `level` did not, or not so.
    pub fn beyond(&self, older: &Self, level: Level) -> BTreeMap<Code, String> {
        let was_checked = |code: &Code, now: &Rule| {
            let then = older.findings.get(code);
            then.is_some_and(|then| then.level <= level && then.when == now.when && then.effect >= now.effect)
        };
        let checked = self.findings.iter().filter(|(_, rule)| rule.level <= level.max(self.default_level));
        checked
            .filter(|(code, rule)| !was_checked(code, rule))
            .map(|(code, rule)| (*code, rule.when.clone()))
            .collect()
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub effect: Verdict,
    #[serde(default)]
    pub level: Level,
    /// What cures most of its findings. The first version does not say, and an UNSAFE code has none.
    pub needs: Option<Needs>,
    /// The code under which earlier rules reported most of its findings.
    pub was: Option<Code>,
    pub when: String,
    pub cure: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct InertFiles {
    pub prose: Globs,
    pub anywhere: Globs,
    #[serde(default, rename = "test-tools")]
    pub test_tools: Vec<String>,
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

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reverting {
    /// Files that are never reverted.
    pub never: Globs,
    /// The classes of the errors that show only that a revert broke the project.
    pub breakage: Globs,
}

#[cfg(test)]
mod tests {
    use clap::ValueEnum;

    use super::*;

    #[test]
    fn every_code_and_level_has_its_rule() {
        let rules = current();
        assert_eq!(rules.findings.keys().collect::<Vec<_>>(), Vec::from_iter(Code::value_variants()));
        assert_eq!(rules.levels.len(), Level::value_variants().len());
        assert!(rules.findings.values().all(|rule| rule.effect != Verdict::Safe));
        assert!(
            rules.findings.values().all(|rule| rule.needs.is_some() == (rule.effect == Verdict::Unproven))
        );
    }

    #[test]
    fn newer_rules_name_what_older_ones_missed() {
        let mut older: Rules = toml::from_str(include_str!("../../engine-rules/1.toml")).unwrap();
        let first = version(1).unwrap();
        assert!(first.beyond(&older, Level::Branch).is_empty());
        older.findings.remove(&Code::TestWeakened);
        older.findings.get_mut(&Code::Timeout).unwrap().when = "Something narrower.".to_owned();
        let missed = Vec::from_iter(first.beyond(&older, Level::Branch).into_keys());
        assert_eq!(missed, [Code::Timeout, Code::TestWeakened]);
    }

    #[test]
    fn every_glob_is_valid() {
        let rules = current();
        let keys = rules.keyed.values().flat_map(|keys| [&keys.inert, &keys.harness]);
        let InertFiles { prose, anywhere, never, test_tools: _ } = &rules.inert;
        for globs in keys.chain([prose, anywhere, never, &rules.harness.files]) {
            assert!(!globs.matches("some/unknown.file"));
        }
    }
}
