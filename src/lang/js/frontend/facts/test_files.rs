//! The tests in a changed file, and the files that import it.

use std::collections::BTreeSet;

use super::Changed;
use crate::analysis::rules::test_files::Facts;
use crate::lang::js::frontend::assertions;
use crate::model::{Side, TestBody};

impl Facts for Changed<'_> {
    fn test_bodies(&self, side: Side) -> Vec<TestBody> {
        assertions::bodies(side, &self.modules[side])
    }

    fn importers(&self, side: Side) -> BTreeSet<String> {
        self.index.importers(side, self.change.path()).map(|(importer, _)| importer.to_owned()).collect()
    }
}
