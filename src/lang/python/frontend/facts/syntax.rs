//! What the project's own interpreter made of each changed file.

use super::Files;
use crate::analysis::rules::syntax::{Facts, SyntaxFault};
use crate::lang::python::NAME;
use crate::lang::python::frontend::SyntaxError;
use crate::model::{FileChange, Side};

impl Files<'_> {
    fn syntax_error(&self, change: &FileChange) -> Option<&SyntaxError> {
        self.installation.syntax_errors.get(&change.on(Side::Candidate)?.path)
    }
}

impl Facts for Files<'_> {
    fn syntax_fault(&self, change: &FileChange) -> Option<SyntaxFault> {
        let error = self.syntax_error(change)?;
        let compiler = Some(format!("{NAME} {}", self.installation.version));
        Some(SyntaxFault { compiler, line: error.line, message: error.message.clone() })
    }

    fn is_malformed_on_base(&self, change: &FileChange) -> bool {
        self.syntax_error(change).is_some_and(|error| error.on_base)
    }
}
