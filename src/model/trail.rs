//! What a run saw of the ways in which one test can bear on another. Only `--reuse` has these followed.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::TestKey;

/// The least that a runner can be asked to run, with no loss of what its tests share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Grain {
    /// One test, since the runner reports what each leaves behind.
    Test,
    /// One file, since each gets the project's modules afresh.
    File,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Trail {
    /// The runners whose tests share more than can be followed.
    pub unfollowed_runners: BTreeSet<String>,
    /// Some runner's tests must run a whole file at a time.
    pub goes_by_file: bool,
    /// The sites that ran in a test on behalf of later ones too: in a shared fixture, or as a module loaded.
    pub lasting: BTreeSet<u32>,
    /// The tests that started a process, which may have read anything.
    pub starting_processes: BTreeSet<TestKey>,
    /// The project's code started a process that any test may use.
    pub shares_a_process: bool,
    /// The tests that left something behind, each with a few words on what. Only a part of a suite reports these.
    #[serde(skip)]
    pub left_behind: BTreeMap<TestKey, String>,
}
