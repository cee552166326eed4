//! The statements of files that the change may have left alone.

use crate::analysis::outline::Outline;
use crate::analysis::rules::drift::Facts;
use crate::lang::js::frontend::index::Index;
use crate::model::{Side, Site};

impl Facts for Index<'_> {
    fn all_sites(&self, path: &str) -> Vec<Site> {
        self.module(Side::Base, path).map_or(Vec::new(), |module| module.outline.statement_sites().collect())
    }

    fn outline(&self, path: &str) -> Option<Outline> {
        Some(self.module(Side::Base, path)?.outline.clone())
    }
}
