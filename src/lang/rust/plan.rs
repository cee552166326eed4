//! The parts of a run's plan that only Rust's runtime reads. Paths start at the project's folder unless they are absolute.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::extension::Extension;
use super::frontend::probes::Rewritten;

/// `plan/rust.json`.
#[derive(Serialize, Deserialize)]
pub struct Plan {
    /// The project's folder and the top of its repository, as the tests see them.
    pub root: PathBuf,
    pub top: PathBuf,
    pub cargo: PathBuf,
    pub version: String,
    /// The target for which probes can be built.
    pub host: String,
    pub target: PathBuf,
    /// Cargo takes this for a wrapper of the compiler, and keeps what it builds apart from other lanes'.
    pub lane: PathBuf,
    /// The size of the probe map.
    pub slots: usize,
    /// For each file that is compiled from another text, the name of its [`FilePlan`].
    pub files: BTreeMap<String, String>,
    /// The folders, from the top, that hold Rust at any depth.
    pub folders: BTreeSet<String>,
    /// The name of each changed dependency, with the version under which its use is reported.
    pub packages: Vec<(String, String)>,
    /// The command is verdiff's own, which runs every test.
    pub is_own_command: bool,
    /// `cargo test` leaves out no member of a workspace.
    pub is_one_package: bool,
    /// A set-up command may build what a test in another language runs.
    pub has_a_set_up: bool,
    /// The run is there to record calls, so cargo has nothing to do.
    pub is_idle: bool,
    /// The slots of the mutants that are compiled in.
    pub mutants: BTreeSet<usize>,
    pub extension: Option<Extension>,
    /// The project has no test in Rust, so its extension's build lists them all.
    pub has_no_tests: bool,
    /// Libraries that were built before the run, each with a changed file of a package that builds such.
    pub old_builds: Vec<(String, String)>,
}

#[derive(Serialize, Deserialize)]
pub struct FilePlan {
    /// A hash of the file's contents. A file that the command has rewritten is compiled as it is.
    pub original: u64,
    pub rewritten: Rewritten,
}

/// `plan/rust-compiled.json`: for each file, the slots that are hit if it is compiled with certain predicates true.
pub type CompiledSites = BTreeMap<String, Vec<(u32, Vec<String>)>>;

/// Makes `plan/rust-slots`, from which `runtime/probes/recorder.rs` looks up each probe's slot by its id.
///
/// It is a hash table of pairs of native 32-bit numbers, an id and a slot, in which slot 0 marks a free place.
pub fn slot_table(slots: &BTreeMap<u32, u32>) -> Vec<u8> {
    let size = (2 * slots.len() + 1).next_power_of_two();
    let mut table = vec![[0, 0]; size];
    for (&id, &slot) in slots {
        let mut place = id.wrapping_mul(0x9e37_79b1) as usize % size;
        while table[place][1] != 0 {
            place = (place + 1) % size;
        }
        table[place] = [id, slot];
    }
    table.into_iter().flatten().flat_map(u32::to_ne_bytes).collect()
}
