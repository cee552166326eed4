//! What verdiff's parser made of each changed file.

use crate::analysis::rules::syntax::{Facts, SyntaxFault};
use crate::lang::js::frontend::index::Index;
use crate::lang::js::frontend::source::{Unparsed, is_typescript};
use crate::model::{FileChange, Side};

impl Facts for Index<'_> {
    fn syntax_fault(&self, change: &FileChange) -> Option<SyntaxFault> {
        let path = &change.on(Side::Candidate)?.path;
        let Err(Unparsed::Invalid { line, message }) = self.parsed(Side::Candidate, path)? else {
            return None;
        };
        // The project's own tools may well accept what is written in Flow.
        if self.project.has(Side::Candidate, ".flowconfig") && !is_typescript(path) {
            return None;
        }
        Some(SyntaxFault { compiler: None, line, message })
    }

    fn is_malformed_on_base(&self, change: &FileChange) -> bool {
        let parsed = change.on(Side::Base).and_then(|version| self.parsed(Side::Base, &version.path));
        matches!(parsed, Some(Err(_)))
    }
}
