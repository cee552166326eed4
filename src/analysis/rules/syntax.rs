//! The syntax gate: a changed file must compile, unless it did not on the base either.

use super::{Context, samples};
use crate::model::{FileChange, Observation, ObservationKind};

pub struct SyntaxFault {
    /// The project's own tool that rejected the file. `None` if it was verdiff's parser.
    pub compiler: Option<String>,
    pub line: u32,
    pub message: String,
}

pub trait Facts {
    /// Why the candidate's version of a file is certain not to compile. `None` for a file of another language.
    fn syntax_fault(&self, change: &FileChange) -> Option<SyntaxFault>;

    fn is_malformed_on_base(&self, change: &FileChange) -> bool;
}

pub fn check(context: Context) -> Vec<Observation> {
    let observe = |change: &FileChange| {
        let SyntaxFault { compiler, line, message } = context.code.syntax_fault(change)?;
        if context.code.is_malformed_on_base(change) {
            return None;
        }
        Some(Observation::new(change.path(), Some(line), ObservationKind::SyntaxError { compiler, message }))
    };
    let changes = context.project.change().files.iter();
    changes
        .filter(|change| !samples::is_skipped_by_gates(context, change.path()))
        .filter_map(observe)
        .collect()
}
