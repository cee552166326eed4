//! The events that a runtime writes while tests run.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::model::{
    BrokenTemplate, Call, FailureKind, Grain, MutantOutcome, Outcome, SchemaComparison, TestKind, Withheld,
};

/// One line of an `out/events-*` file. Paths start at the project's folder.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Event {
    /// A runner began a session. The run is incomplete unless an `End` follows in the same file.
    Begin {
        /// The language's name, as its toolchain gives it.
        language: String,
        /// The runner's name, which a space and its version may follow.
        runner: String,
        /// Each way in which the runner was started that may have chosen tests, as a clause for a person.
        signals: Vec<String>,
        /// The variables without which the runner could not load the tests.
        needed: BTreeMap<String, String>,
        /// The other variables that the command set.
        added: BTreeMap<String, String>,
        /// The exit code by which the runner says that it was given no tests.
        no_tests_code: Option<i32>,
        /// The folder whose own settings the runner read, if that lies below the project's.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        member: Option<String>,
        /// Absent unless the session reports every way in which one of its tests can bear on another.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        grain: Option<Grain>,
    },
    /// The runner collected tests, whether or not it goes on to run them.
    Found {
        language: String,
        tests: Vec<ListedTest>,
        /// Nothing but the project's committed settings chose the tests.
        whole: bool,
        /// The number of tests that those settings left out.
        left_out: usize,
    },
    /// A test began. If no `Finish` follows, it ended its process or was still running at the time limit.
    Start {
        /// The name by which the runner can be asked for the test.
        id: String,
        #[serde(flatten)]
        test: ListedTest,
        kind: TestKind,
    },
    /// The latest unfinished test of this file of events ended.
    Finish {
        outcome: Outcome,
        seconds: f64,
        /// Why the test failed. It is null for any other outcome.
        failure: Option<ReportedFailure>,
        /// The slots of the probes that the test executed.
        hits: Vec<u32>,
        /// The dropped variables that the test asked for.
        asked: BTreeSet<String>,
    },
    /// Code ran, or asked for dropped variables, on behalf of no test.
    Outside { hits: Vec<u32>, asked: BTreeSet<String> },
    /// The session reached its end.
    End,
    /// An error ended a process outside every test.
    Uncaught {
        /// The project's file that the error came from.
        file: String,
        failure: ReportedFailure,
    },
    /// The tests loaded built code that the run did not make, from a package in which the change edits `file`.
    StaleBuild { folder: String, file: String },
    /// The tests loaded a changed file from somewhere other than the tree.
    OtherCopy {
        file: String,
        /// The absolute path of the copy that was loaded.
        path: String,
        /// How to make the tests load the checkout, as a sentence.
        cure: String,
    },
    /// The project's code in `by` opened the watched `file`.
    Opened { file: String, by: String },
    /// The process loaded these packages, each with its version. Only the changed dependencies matter.
    Loaded { packages: BTreeSet<String> },
    /// A changed template compiles as the base has it, and not as it is now.
    BrokenTemplate(BrokenTemplate),
    /// A framework was asked to compare its models with its migrations.
    Schema(SchemaComparison),
    /// An instrument other than probes measured a part of the run.
    Instrument { name: String },
    /// These probes were hit in a test on behalf of later ones too.
    Lasting { hits: Vec<u32> },
    /// A test did what no probe sees, such as starting a process. With no `file`, it did so for any test.
    Opaque { file: Option<String>, name: Option<String> },
    /// A test left state that later tests could read. `place` says where, for a person.
    LeftBehind { file: String, name: Option<String>, place: String },
    /// A test called a watched function.
    Call(Box<Call>),
    /// One of the plan's mutants was tried against its witnesses.
    Mutant { number: usize, outcome: MutantOutcome },
}

/// One parameter row of one test.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ListedTest {
    pub file: String,
    /// The test's name with the groups around it. Null stands for the whole file.
    pub name: Option<String>,
    /// The name of the parameter row, if the test has rows.
    pub row: Option<String>,
}

/// Why a test failed or a file did not load, as the runtime read it from the error.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReportedFailure {
    pub kind: FailureKind,
    /// The name of the error's class, if there was an error object.
    pub error_class: Option<String>,
    /// The line that names the error, such as `KeyError: 'rate'`.
    pub summary: String,
    /// The runner's own words, for a person to read.
    pub message: String,
    /// What the error, or one of its causes, says was missing.
    pub withheld: Option<Withheld>,
}
