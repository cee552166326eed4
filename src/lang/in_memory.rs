//! Analyses a change in every language, with no sandbox, interpreter or git.

#[cfg(test)]
mod tests;

use super::{convention, js, python, rust};
use crate::analysis::{self, Depth, Frontends};
use crate::model::{Analysis, Level, PerSide};
use crate::project::Project;

/// Each side is a whole tree, as pairs of a path and a text. Renames are found as in any change.
pub fn analyse_in_memory(base: &[(&str, &str)], candidate: &[(&str, &str)], level: Level) -> Analysis {
    let project = Project::from_texts(PerSide { base, candidate }, level);
    let python = python::Python::new(python::Installation::assumed(&project));
    let frontends = Frontends {
        in_use: vec![
            Box::new(python),
            Box::new(js::JavaScript::default()),
            Box::new(rust::Rust::new(&project, Default::default())),
        ],
        convention,
    };
    analysis::analyse(&project, &frontends, "run-tests", Depth::default())
}
