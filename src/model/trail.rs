//! What a run saw of the ways in which one test can bear on another. All but the grain is followed only under `--reuse`.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::TestKey;

/// The least that a runner can be asked to run, with no loss of what its tests share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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
    /// The grains of the other runners.
    pub grains: BTreeSet<Grain>,
    /// The sites that ran in a test on behalf of later ones too: in a shared fixture, or as a module loaded.
    pub lasting: BTreeSet<u32>,
    /// The tests that do what no probe sees, such as starting a process, which may read anything.
    pub opaque: BTreeSet<TestKey>,
    /// The project's code started a process that any test may use.
    pub shares_a_process: bool,
    /// The tests that left something behind, each with a few words on where.
    pub left_behind: BTreeSet<(TestKey, String)>,
}

impl Trail {
    /// Whether no test shares memory with those of another file.
    pub fn isolates_files(&self) -> bool {
        self.unfollowed_runners.is_empty() && self.grains.iter().eq([&Grain::File])
    }
}
