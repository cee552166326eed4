//! Which code imports a file that is not code.

use crate::analysis::rules::bundled_files::Facts;
use crate::lang::js::frontend::index::Index;
use crate::model::{Side, paths};

impl Facts for Index<'_> {
    fn bundlers_of(&self, path: &str) -> Vec<&str> {
        // Importing a declaration file takes only types from it.
        if paths::name(path).contains(".d.") {
            return Vec::new();
        }
        self.importers(Side::Candidate, path).map(|(importer, _)| importer).collect()
    }
}
