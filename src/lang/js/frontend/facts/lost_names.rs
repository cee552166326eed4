//! The names and exports that a file lost, and the reads of them that are left.

use std::collections::BTreeSet;

use super::Changed;
use crate::analysis::rules::lost_names::{Facts, StaleUse};
use crate::lang::js::frontend::module::{Declared, Place, Root, Use};
use crate::lang::js::frontend::usage;
use crate::model::{PerSide, Side};

impl Facts for Changed<'_> {
    fn stale_uses(&self) -> Vec<StaleUse> {
        let PerSide { base, candidate } = &self.modules;
        let file = self.path(Side::Candidate);
        let mut stale = Vec::new();
        // A name that the file no longer declares is read as a global.
        for name in base.bound.difference(&candidate.bound) {
            stale.extend(self.reads_of(name, file, Place::new(Root::Global(name.clone()))));
        }
        if candidate.unlisted_exports() == 0 {
            let exports: BTreeSet<&str> = base.declared().filter_map(Declared::export_name).collect();
            for name in exports.into_iter().filter(|name| !candidate.has_export(name)) {
                stale.extend(self.reads_of(name, file, Place::new(Root::Exports).member(name)));
            }
        }
        // The import gate passes an import of a deleted file if that import may never run.
        if !self.index.project.has(Side::Candidate, self.path(Side::Base)) {
            for (user, specifier) in self.index.importers(Side::Base, self.path(Side::Base)) {
                if self.index.likely_target(Side::Candidate, user, specifier).is_none() {
                    stale.extend(self.reads_of(
                        specifier,
                        user,
                        Place::new(Root::Module(specifier.to_owned())),
                    ));
                }
            }
        }
        stale
    }
}

impl Changed<'_> {
    /// The candidate's reads of what `file` keeps at `place`, which a finding calls `name`.
    fn reads_of(&self, name: &str, file: &str, place: Place) -> Vec<StaleUse> {
        let stale = |Use { site, in_function, .. }| StaleUse {
            name: name.to_owned(),
            span: site.span,
            site,
            in_function,
        };
        usage::uses(self.index, Side::Candidate, file, &place).into_iter().map(stale).collect()
    }
}
