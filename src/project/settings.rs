//! The settings for judging a change: those of `verdiff.toml`, overridden by the command line.

use std::collections::{BTreeMap, BTreeSet};

use clap::{Args, ValueEnum};
use serde::{Deserialize, Serialize};

use crate::engine::policy::{Allowance, Policy, Reviews};
use crate::engine::rules;
use crate::model::{Code, Globs, Level, Service, Verdict};
use crate::support::error::{Error, Result};
use crate::support::limits;

pub const FILE: &str = crate::intake::SETTINGS_FILE;
const DEFAULT_MUTANT_BUDGET: u64 = 600;
const DEFAULT_REVERT_BUDGET: u64 = 600;
const DEFAULT_COMPARE_BUDGET: u64 = 600;
/// A cloned repository must not grant itself access, nor a change approve itself.
#[rustfmt::skip]
const COMMAND_LINE_ONLY: [&str; 12] = [
    "reuse", "portable-cache",
    "pass-env", "bind", "allow-network", "forward", "install", "isolation", "waive", "waivers", "approved-by", "cache-dir",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Drift {
    /// In the changed files
    Changed,
    /// In the whole project
    #[default]
    Project,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    /// Probes, and coverage.py for a file that probes cannot be placed in
    #[default]
    Auto,
    /// Probes alone
    Probes,
    /// coverage.py for the changed statements, with the project's plugins, and probes for what lines cannot show
    Coverage,
}

/// The options that both the command line and the file take.
#[derive(Clone, Debug, Default, Args, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
#[command(next_help_heading = "Judging")]
pub struct Options {
    /// The shell command that runs the whole suite [default: found from the project]
    #[arg(long, value_name = "CMD")]
    pub test_cmd: Option<String>,
    /// A shell command to run in each tree before its tests, such as a build
    #[arg(long, value_name = "CMD")]
    pub setup: Option<String>,
    /// A shell command, such as a type checker, that must not start to fail with the change
    #[arg(long, value_name = "CMD")]
    #[serde(deserialize_with = "one_or_several")]
    pub check: Vec<String>,
    /// Give each run a server of its own, from the installed programs
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    #[serde(deserialize_with = "one_or_several")]
    pub service: Vec<Service>,
    /// How deep the proof must go [default: branch]
    #[arg(long)]
    pub level: Option<Level>,
    /// The limit for each run [default: 1800, or less if a run stalls and the base did not]
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<u64>,
    /// Where to look for code that no longer runs [default: project]
    #[arg(long)]
    pub drift: Option<Drift>,
    /// The instruments for Python [default: auto]
    #[arg(long)]
    pub measure: Option<Measure>,
    /// The limit for all mutants together, at level `asserted` [default: 600]
    #[arg(long, value_name = "SECONDS")]
    pub mutant_budget: Option<u64>,
    /// The limit for all runs together that take a piece of the change back [default: 600]
    #[arg(long, value_name = "SECONDS")]
    pub revert_budget: Option<u64>,
    /// The limit for all runs together that compare old code with new, from level `compared` [default: 600]
    #[arg(long, value_name = "SECONDS")]
    pub compare_budget: Option<u64>,
    /// Exit 0 despite findings of this kind. The verdict stays UNPROVEN
    #[arg(long, value_name = "CODE", value_parser = Allowance::parse, help_heading = "Policy")]
    pub allow: Vec<Allowance>,
    /// Exit 0 despite unproven statements, if this share of the changed ones is proven
    #[arg(long, value_name = "PERCENT", help_heading = "Policy")]
    pub min_proven: Option<f64>,
    /// Exit 0 only if a new or changed test fails without the change and passes with it
    #[arg(long, help_heading = "Policy")]
    pub require_failing_test: bool,
    #[arg(skip)]
    pub inert: Globs,
    #[arg(skip)]
    pub exclude_tests: Vec<String>,
    #[arg(skip)]
    pub trust_configured_selection: bool,
}

/// Reads `service = "redis"` as `service = ["redis"]`.
fn one_or_several<'de, D, T>(file: D) -> std::result::Result<Vec<T>, D::Error>
where
    D: serde::Deserializer<'de>,
    T: Deserialize<'de>,
{
    let list = match toml::Value::deserialize(file)? {
        list @ toml::Value::Array(_) => list,
        one => vec![one].into(),
    };
    list.try_into().map_err(|error: toml::de::Error| serde::de::Error::custom(error.message()))
}

impl Allowance {
    pub fn parse(name: &str) -> std::result::Result<Self, String> {
        let allowed = || {
            Code::value_variants()
                .iter()
                .filter(|code| rules::current().rule(**code).effect != Verdict::Unsafe)
        };
        match Code::value_variants().iter().copied().find(|code| code.to_string() == name) {
            Some(code) if rules::current().rule(code).effect == Verdict::Unsafe => {
                Err(format!("{code} is UNSAFE, which nothing excuses"))
            }
            Some(code) => Ok(Self { code, paths: None }),
            None => {
                let codes: Vec<_> = allowed().map(Code::to_string).collect();
                Err(format!("`{name}` is no finding code; the codes are {}", codes.join(", ")))
            }
        }
    }
}

impl<'de> Deserialize<'de> for Allowance {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        Self::try_from(toml::Value::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

impl TryFrom<toml::Value> for Allowance {
    type Error = String;

    fn try_from(value: toml::Value) -> std::result::Result<Self, String> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields, expecting = "a finding code, or { code = \"…\", paths = [\"…\"] }")]
        struct ByPath {
            code: String,
            paths: Globs,
        }
        if let Some(code) = value.as_str() {
            return Self::parse(code);
        }
        let ByPath { code, paths } = value.try_into().map_err(|error| error.message().to_owned())?;
        Ok(Self { paths: Some(paths), ..Self::parse(&code)? })
    }
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub test_cmd: Option<String>,
    pub setup: Option<String>,
    pub checks: Vec<String>,
    pub services: BTreeSet<Service>,
    pub level: Level,
    /// `None` unless the user gave one.
    pub timeout: Option<u64>,
    pub drift: Drift,
    pub measure: Measure,
    pub mutant_budget: u64,
    pub revert_budget: u64,
    pub compare_budget: u64,
    pub allow: Vec<Allowance>,
    pub min_proven: Option<f64>,
    pub require_failing_test: bool,
    pub inert: Globs,
    pub exclude_tests: Vec<String>,
    pub trust_configured_selection: bool,
}

impl Settings {
    pub fn policy(&self, reviews: &Reviews) -> Policy {
        Policy {
            allow: self.allow.clone(),
            min_proven: self.min_proven,
            require_failing_test: self.require_failing_test,
            reviews: reviews.clone(),
        }
    }

    /// `file` is the base's `verdiff.toml`, if it has one.
    pub fn new(given: &Options, file: Option<&[u8]>) -> Result<Self> {
        let given = given.clone();
        let file = file.map(parse).transpose()?.unwrap_or_default();
        let settings = Self {
            test_cmd: given.test_cmd.or(file.test_cmd),
            setup: given.setup.or(file.setup),
            checks: BTreeSet::from_iter(given.check.into_iter().chain(file.check)).into_iter().collect(),
            services: given.service.into_iter().chain(file.service).collect(),
            level: given.level.or(file.level).unwrap_or(rules::current().default_level),
            timeout: given.timeout.or(file.timeout),
            drift: given.drift.or(file.drift).unwrap_or_default(),
            measure: given.measure.or(file.measure).unwrap_or_default(),
            mutant_budget: given.mutant_budget.or(file.mutant_budget).unwrap_or(DEFAULT_MUTANT_BUDGET),
            revert_budget: given.revert_budget.or(file.revert_budget).unwrap_or(DEFAULT_REVERT_BUDGET),
            compare_budget: given.compare_budget.or(file.compare_budget).unwrap_or(DEFAULT_COMPARE_BUDGET),
            allow: [given.allow, file.allow].concat(),
            min_proven: given.min_proven.or(file.min_proven),
            require_failing_test: given.require_failing_test || file.require_failing_test,
            inert: file.inert,
            exclude_tests: file.exclude_tests,
            trust_configured_selection: file.trust_configured_selection,
        };
        if settings.timeout == Some(0) || settings.mutant_budget == 0 {
            return Err(Error::new("timeout and mutant-budget must be at least 1 second"));
        }
        if settings.revert_budget == 0 {
            return Err(Error::new("revert-budget must be at least 1 second"));
        }
        if settings.compare_budget == 0 {
            return Err(Error::new("compare-budget must be at least 1 second"));
        }
        if settings.min_proven.is_some_and(|percent| !(0.0..=100.0).contains(&percent)) {
            return Err(Error::new("min-proven must be a percentage from 0 to 100"));
        }
        if settings.test_cmd.as_deref().is_some_and(|command| command.trim().is_empty()) {
            return Err(
                Error::new("test-cmd is empty").cure("Give a command, or leave it out to have it found.")
            );
        }
        if settings.checks.iter().any(|command| command.trim().is_empty()) {
            return Err(Error::new("check is empty").cure("Give a command, or leave it out."));
        }
        Ok(settings)
    }
}

fn parse(bytes: &[u8]) -> Result<Options> {
    if bytes.len() as u64 > limits::SETTINGS_BYTES {
        return Err(Error::new(format!(
            "{FILE} is over the limit of {}",
            limits::in_mib(limits::SETTINGS_BYTES)
        )));
    }
    let cure = "verdiff reads this file from the base, so commit the fix there. See docs/settings.md.";
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        return Err(Error::new(format!("{FILE} is not UTF-8 text")).cure("Save it as UTF-8."));
    }
    let invalid =
        |error: toml::de::Error| Error::new(format!("{FILE}: {}", error.to_string().trim_end())).cure(cure);
    let keys: BTreeMap<String, toml::Value> = toml::from_str(&text).map_err(invalid)?;
    let mut names = keys.keys().map(|key| key.replace('_', "-"));
    if let Some(key) = names.find(|name| COMMAND_LINE_ONLY.contains(&name.as_str())) {
        return Err(Error::new(format!("{FILE} sets `{key}`, which a repository may not decide for itself"))
            .cure(format!("Take it out of the file and give --{key} on the command line.")));
    }
    toml::from_str(&text).map_err(invalid)
}
