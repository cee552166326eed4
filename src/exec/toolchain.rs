//! What a run needs from a language: its interpreter, its test command and its instruments.

use std::collections::BTreeMap;
use std::path::Path;

use crate::exec::environments::Installed;
use crate::exec::outside::FileTimes;
use crate::exec::protocol::Slots;
use crate::exec::sandbox::{Launch, Sandbox};
use crate::model::{Analysis, Interpreter, Mutant, Run, RunKind, Side, Site, Watched};
use crate::project::Project;
use crate::support::error::Result;

/// What one run asks of the instruments.
pub struct Job<'a> {
    pub project: &'a Project,
    pub analysis: &'a Analysis,
    pub sandbox: &'a Sandbox,
    pub purpose: RunKind,
    /// The side whose environment the run has.
    pub side: Side,
    /// The project's folder in the private tree, as verdiff sees it.
    pub copy: &'a Path,
    pub sites: &'a [Site],
    pub mutants: Vec<SwitchedMutant<'a>>,
    /// The slot of a mutant that is on from the start.
    pub switched_on: Option<usize>,
    /// Files whose opening is to be reported.
    pub watched: Vec<&'a str>,
    /// The changed files that were outlined as templates.
    pub templates: Vec<&'a str>,
    /// The functions whose calls are to be recorded, as `plan/calls.json` says.
    pub recorded: &'a [Watched],
}

/// A mutant, with the slot that switches it on.
pub struct SwitchedMutant<'a> {
    pub slot: usize,
    pub mutant: &'a Mutant,
}

impl Job<'_> {
    pub fn slots(&self) -> Slots {
        Slots::new(self.sites)
    }

    /// Each site, after the slot that its probe marks.
    pub fn probes(&self) -> impl Iterator<Item = (usize, &Site)> {
        self.sites.iter().enumerate().map(|(index, site)| (Slots::probe(index), site))
    }

    /// For each file, the numbers of the functions to record by their names. A tree may have either version of one.
    pub fn recorded_by_file(&self) -> BTreeMap<&str, BTreeMap<&str, usize>> {
        let mut files: BTreeMap<&str, BTreeMap<&str, usize>> = BTreeMap::new();
        for side in [Side::Candidate, Side::Base] {
            for (number, function) in self.recorded.iter().enumerate() {
                files
                    .entry(&function.files[side])
                    .or_default()
                    .entry(&function.names[side])
                    .or_insert(number);
            }
        }
        files
    }

    /// The number of bytes in the probe map.
    pub fn map_size(&self) -> usize {
        let last_switch = self.mutants.iter().map(|mutant| mutant.slot).max();
        last_switch.map_or(self.slots().first_switch(), |slot| slot + 1)
    }

    /// Whether the run is one whose witnesses count.
    pub fn is_measuring(&self) -> bool {
        matches!(
            self.purpose,
            RunKind::Candidate
                | RunKind::Base
                | RunKind::SpotCheck
                | RunKind::Survey
                | RunKind::Repeat
                | RunKind::BaseRepeat
        )
    }

    /// The side whose tests the run lists, if it is an inventory.
    pub fn listed_side(&self) -> Option<Side> {
        match self.purpose {
            RunKind::Inventory => Some(Side::Candidate),
            RunKind::BaseInventory => Some(Side::Base),
            _ => None,
        }
    }

    /// The dropped variables that the runtime is to report when the project asks for one.
    pub fn dropped_variables(&self) -> &[String] {
        if self.is_measuring() { &self.sandbox.environment.dropped } else { &[] }
    }
}

/// The installed tools that run one language's tests.
pub trait Toolchain: Send + Sync {
    fn interpreter(&self) -> Interpreter;

    /// The runners and instruments that were found, for `verdiff doctor`.
    fn tools(&self) -> [(&'static str, String); 2];

    /// The command that runs this language's tests, or `None` if the project has none.
    fn default_command(&self, project: &Project) -> Result<Option<String>>;

    /// The command by which the project checks its types, if it has one.
    fn type_check(&self, project: &Project) -> Option<String>;

    /// The command by which the project builds what its tests load, if it has one.
    fn build_command(&self, _project: &Project) -> Option<String> {
        None
    }

    /// The command that runs the project's unit tests alone, if its usual one does more.
    fn unit_command(&self, _project: &Project) -> Option<String> {
        None
    }

    /// What `--install` made for this side.
    fn installed(&self) -> Option<&Installed>;

    /// What a command stands for, if it starts a tool that would build an environment and then run the tests.
    fn spell_out(&self, _project: &Project, _command: &str) -> Result<Option<String>> {
        Ok(None)
    }

    /// Puts the instruments into a run.
    fn equip(&self, job: &Job, launch: &mut Launch) -> Result<()>;

    /// Lists the suite without running it, given how the candidate's run went.
    fn inventory_command(&self, candidate: &Run) -> String;

    /// Whether this last line of a command's output is the interpreter's way of saying that a runner is not
    /// installed. Most leave that to the shell, which says it by its exit code.
    fn says_runner_is_missing(&self, _last_line: &str) -> bool {
        false
    }

    /// Changes when the interpreter, its packages or the instruments do.
    fn fingerprint(&self, times: FileTimes) -> String;

    /// Keeps what would speed up later runs. `out` is the folder that a run has just written.
    fn learn_from(&self, _out: &Path, _sandbox: &Sandbox) {}
}

/// One command that fails if any of these does. One suite's failure must not keep another from running.
pub fn all_of(commands: &[String]) -> String {
    if let [only] = commands {
        return only.clone();
    }
    let parts: Vec<_> = commands.iter().map(|command| format!("{command} || failed=1; ")).collect();
    // Some shells take `((` for arithmetic.
    format!("( {}exit ${{failed:-0}} )", parts.concat())
}
