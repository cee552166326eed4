//! What verdiff's parser made of each changed file.

use crate::analysis::rules::syntax::{Facts, SyntaxFault};
use crate::lang::js::frontend::index::Index;
use crate::lang::js::frontend::source::is_typescript;
use crate::model::{FileChange, Side};

impl Facts for Index<'_> {
    fn syntax_fault(&self, change: &FileChange) -> Option<SyntaxFault> {
        let path = &change.on(Side::Candidate)?.path;
        let error = self.parsed(Side::Candidate, path)?.err()?;
        // The project's own tools may well accept what is written in Flow.
        let may_be_flow = error.is_flow || self.project.has(Side::Candidate, ".flowconfig");
        if may_be_flow && !is_typescript(path) {
            return None;
        }
        Some(SyntaxFault { compiler: None, line: error.line, message: error.message })
    }

    fn is_malformed_on_base(&self, change: &FileChange) -> bool {
        let parsed = change.on(Side::Base).and_then(|version| self.parsed(Side::Base, &version.path));
        matches!(parsed, Some(Err(_)))
    }
}
