//! What the analysis needs from a language: facts about its source.

use super::Depth;
use crate::model::{Analysis, Convention};
use crate::project::Project;

pub trait Frontend: Sync {
    /// The language's name, as reports give it.
    fn name(&self) -> &'static str;

    fn owns(&self, path: &str) -> bool;

    /// What this language's runners and frameworks make of a file, by its path.
    fn convention(&self, path: &str) -> Option<Convention>;

    /// Adds what the changed files in this language need, and the faults of the syntax and import gates.
    fn analyse(&self, project: &Project, depth: Depth, analysis: &mut Analysis);
}
