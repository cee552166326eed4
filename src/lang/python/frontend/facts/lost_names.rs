//! The module-level names that a file lost, and the reads of them that are left.

use std::collections::BTreeSet;

use super::Changed;
use crate::analysis::rules::lost_names::{Facts, StaleUse};
use crate::lang::python::frontend::symbols::{Holder, Import, Owner, is_builtin};
use crate::lang::python::frontend::usage::uses_of;
use crate::model::{PerSide, Side};

impl Facts for Changed<'_> {
    fn stale_uses(&self) -> Vec<StaleUse> {
        let file = self.path(Side::Candidate);
        // The uses of a deleted module fail at its import, which is the gate's business.
        if !self.index.project.has(Side::Candidate, file) {
            return Vec::new();
        }
        let mut stale = Vec::new();
        for name in self.lost_names() {
            let reads = uses_of(self.index, Side::Candidate, file, name).into_iter().map(|(_, read)| read);
            stale.extend(reads.filter(|read| !read.is_imported_locally).map(|read| StaleUse {
                name: name.to_owned(),
                site: read.site.clone(),
                span: read.span,
                in_function: read.holder == Holder::Code,
            }));
        }
        stale
    }
}

impl Changed<'_> {
    /// The names that the file had from a definition or an import, and may no longer have.
    fn lost_names(&self) -> BTreeSet<&str> {
        let PerSide { base, candidate } = self.symbols;
        let imported = base.imports.iter().map(|import| &import.bound);
        let mut names: BTreeSet<&str> = base.bound.iter().chain(imported).map(String::as_str).collect();
        let is_kept =
            |import: &Import| candidate.imports.iter().any(|other| other.origin() == import.origin());
        // Any bare name may have come from a dropped `import *`.
        if base.imports.iter().any(|import| import.bound == "*" && !is_kept(import)) {
            let bare = candidate.uses.iter().filter(|read| read.owner == Owner::Module);
            names.extend(bare.map(|read| read.name.as_str()).filter(|name| !is_builtin(name)));
        }
        names.retain(|name| !candidate.bound.contains(*name));
        names
    }
}
