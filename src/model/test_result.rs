//! How a test is named, and how one execution of it went.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

/// Names a test alike under every runner and on every run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TestKey {
    pub file: String,
    /// The test's name with the groups around it, as users write it after the file. `None` stands for the
    /// whole file, which has a result of its own when it fails to load or skips itself.
    pub name: Option<String>,
}

impl TestKey {
    pub fn named(file: &str, name: &str) -> Self {
        Self { file: file.to_owned(), name: Some(name.to_owned()) }
    }

    pub fn whole_file(file: &str) -> Self {
        Self { file: file.to_owned(), name: None }
    }

    pub fn is_whole_file(&self) -> bool {
        self.name.is_none()
    }

    /// The same test in another file.
    pub fn moved_to(&self, file: &str) -> Self {
        Self { file: file.to_owned(), name: self.name.clone() }
    }

    pub fn short_name(&self) -> Option<&str> {
        self.name.as_deref().map(short_name)
    }
}

/// A test's name without the groups around it. Runners join these with `::`, ` > ` or `.`.
pub fn short_name(name: &str) -> &str {
    let last = name.rsplit("::").next().unwrap_or(name);
    last.rsplit(['.', '>']).next().unwrap_or(last).trim()
}

impl fmt::Display for TestKey {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.name {
            Some(name) => write!(formatter, "{}::{name}", self.file),
            None => write!(formatter, "{}", self.file),
        }
    }
}

/// The number of parameter rows of each test.
pub type Rows = BTreeMap<TestKey, usize>;

/// Ordered so that, of two results for one test, the greater stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    NotRun,
    Skipped,
    ExpectedFailure,
    Passed,
    /// It was running when the time limit came.
    Interrupted,
    Failed,
    /// Its process ended while it ran.
    Crashed,
    Uncollectable,
}

impl Outcome {
    pub fn is_failure(self) -> bool {
        self >= Self::Failed
    }

    pub fn is_disabled(self) -> bool {
        matches!(self, Self::Skipped | Self::ExpectedFailure)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum TestKind {
    /// Somebody wrote it as a test, so its file holds tests.
    Written,
    /// A runner made it from something else, such as an example in documentation or a plugin's check of a
    /// file. Its file may be source.
    Derived,
}

/// What the sandbox withholds, and a failing test seems to have missed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "path", rename_all = "camelCase")]
pub enum Withheld {
    Network,
    /// A file or folder, by its absolute path.
    Path(String),
    /// The right to write at an absolute path.
    WritingTo(String),
}

/// How the system words a connection that failed.
#[rustfmt::skip]
const NO_NETWORK: [&str; 11] = [
    "name resolution", "Name or service not known", "Network is unreachable", "Connection refused", "gaierror",
    "Max retries exceeded", "ENOTFOUND", "EAI_AGAIN", "ECONNREFUSED", "Connect call failed", ".s.PGSQL.",
];

impl Withheld {
    /// Whether an error's text says that a connection failed. The answer only ever chooses a hint.
    pub fn is_about_the_network(error: &str) -> bool {
        NO_NETWORK.iter().any(|wording| error.contains(wording))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum FailureKind {
    /// A check of the test's own failed.
    Assertion,
    /// The test expected an error or a warning, and none came.
    NotRaised,
    /// The code raised an error that the test did not expect.
    #[default]
    Crash,
}

/// Why a test failed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Failure {
    pub kind: FailureKind,
    /// The name of the error's class, if there was an error object.
    pub error_class: Option<String>,
    /// The runner's own words, for a person to read.
    pub message: String,
    /// The one line of the message that says most.
    pub summary: String,
    /// Equal for failures that differ only in their values, and so probably have one cause.
    pub signature: String,
    pub withheld: Option<Withheld>,
}

/// One parameter row of one test, in one run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Test {
    /// The name by which its runner can be asked for it.
    pub id: String,
    pub key: TestKey,
    /// The name of the parameter row. It may differ from run to run.
    pub row: Option<String>,
    pub kind: TestKind,
    pub outcome: Outcome,
    pub seconds: f64,
    /// `None` unless it failed and its runner lived to say why.
    pub failure: Option<Failure>,
    /// The sites that it executed, as indexes into [`super::Run::sites`].
    pub hits: Vec<u32>,
    /// Variables that it asked for and that the sandbox dropped.
    pub asked: BTreeSet<String>,
    /// It was not run. This is its result in another run, which nothing that differs here could alter.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_carried: bool,
}

impl Test {
    /// A test that has begun, and of which nothing else is known yet.
    pub fn started(id: String, key: TestKey, row: Option<String>, kind: TestKind) -> Self {
        Self {
            id,
            key,
            row,
            kind,
            outcome: Outcome::NotRun,
            seconds: 0.0,
            failure: None,
            hits: Vec::new(),
            asked: BTreeSet::new(),
            is_carried: false,
        }
    }

    pub fn has_passed(&self) -> bool {
        self.outcome == Outcome::Passed
    }

    /// Whether a check of the test's own failed, such as one that expects an error.
    pub fn failed_an_assertion(&self) -> bool {
        self.failure.as_ref().is_some_and(|failure| failure.kind != FailureKind::Crash)
    }

    pub fn failure_message(&self) -> Option<&str> {
        self.failure.as_ref().map(|failure| failure.message.as_str())
    }

    pub fn failure_signature(&self) -> Option<&str> {
        self.failure.as_ref().map(|failure| failure.signature.as_str())
    }
}
