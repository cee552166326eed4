//! What a run needs from a language: its interpreter, its test command and its instruments.

use std::path::Path;

use crate::exec::sandbox::{Launch, Sandbox};
use crate::model::{Interpreter, Mutant, Run, RunKind, Site};
use crate::project::Project;
use crate::support::error::Result;

/// What one run asks of the instruments. A site's slot in the probe map is its place, counting from 1.
pub struct Job<'a> {
    pub project: &'a Project,
    pub sandbox: &'a Sandbox,
    pub purpose: RunKind,
    /// The project's folder in the private tree, as verdiff sees it.
    pub copy: &'a Path,
    pub sites: &'a [Site],
    /// Each with the slot that switches it on.
    pub mutants: Vec<(usize, &'a Mutant)>,
    /// The slot of a mutant that is on from the start.
    pub switched_on: Option<usize>,
    /// Files whose opening is to be reported.
    pub watched: Vec<&'a str>,
}

impl Job<'_> {
    pub fn slots(&self) -> usize {
        1 + self.mutants.iter().map(|(slot, _)| *slot).max().unwrap_or(self.sites.len())
    }
}

/// The installed tools that run one language's tests.
pub trait Toolchain: Sync {
    fn interpreter(&self) -> Interpreter;

    /// The runners and instruments that were found, for `verdiff doctor`.
    fn tools(&self) -> [(&'static str, String); 2];

    /// The command that runs this language's tests, or `None` if the project has none.
    fn default_command(&self, project: &Project) -> Result<Option<String>>;

    /// Puts the instruments into a run.
    fn equip(&self, job: &Job, launch: &mut Launch) -> Result<()>;

    /// Lists the suite without running it, given how the candidate's run went.
    fn inventory_command(&self, candidate: &Run, command: &str) -> String;

    /// Changes when the interpreter, its packages or the instruments do.
    fn fingerprint(&self) -> String;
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
