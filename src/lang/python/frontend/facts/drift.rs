//! The statements of files that the change may have left alone.

use std::collections::BTreeSet;

use super::{Files, lower_with_roles};
use crate::analysis::outline::Outline;
use crate::analysis::rules::drift::Facts;
use crate::lang::python::frontend::source::statements;
use crate::model::{Side, Site};

impl Facts for Files<'_> {
    /// Inert statements count too. What is inert depends on the rest of the file, and so on the change.
    fn all_sites(&self, path: &str) -> Vec<Site> {
        let Some(source) = self.index.source(Side::Base, path) else { return Vec::new() };
        let mut sites = vec![Site::load(path)];
        statements(&source.module.body, &mut |statement| {
            sites.push(source.statement_site(statement));
            let clauses = statement.as_if_stmt().into_iter().flat_map(|branches| &branches.elif_else_clauses);
            let with_condition = clauses.filter(|clause| clause.test.is_some());
            sites.extend(with_condition.map(|clause| source.site_at(clause.range.start())));
        });
        sites
    }

    fn outline(&self, path: &str) -> Option<Outline> {
        let source = self.index.source(Side::Base, path)?;
        let (outline, _) = lower_with_roles(&source, &BTreeSet::new());
        Some(outline)
    }
}
