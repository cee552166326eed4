//! Which imports fail, and in which files to look for them.

use std::collections::BTreeSet;

use crate::analysis::rules::imports::{Facts, FailingImport, ImportFault};
use crate::lang::js::frontend::imports::failures;
use crate::lang::js::frontend::index::Index;
use crate::model::{Side, hash, paths};

impl Facts for Index<'_> {
    fn files_with_imports_at_risk(&self) -> BTreeSet<String> {
        let mut files = BTreeSet::new();
        for change in &self.project.change().files {
            let name = paths::name(change.path());
            // These decide where every specifier leads.
            if name == "package.json" || name.starts_with("tsconfig") {
                files.extend(self.own_files(Side::Candidate).map(str::to_owned));
            }
            files.extend(change.on(Side::Candidate).map(|version| version.path.clone()));
            if let Some(version) = change.on(Side::Base)
                && !offers_the_same(self, &version.path)
            {
                files.extend(self.dependants(Side::Base, &version.path));
            }
        }
        files
    }

    fn failing_imports(&self, side: Side, path: &str) -> Vec<FailingImport> {
        let Some(module) = self.module(side, path) else { return Vec::new() };
        let mut failing = Vec::new();
        for import in &module.imports {
            let causes = failures(self, side, path, import);
            if !causes.is_empty() {
                let faults = causes.into_iter().map(|cause| ImportFault { wanted: hash(&cause), cause });
                failing.push(FailingImport { line: import.line, faults: faults.collect() });
            }
        }
        failing
    }
}

/// Whether a file of the base is still there, with the same exports.
fn offers_the_same(index: &Index, path: &str) -> bool {
    let offer = |side| {
        index.module(side, path).map(|module| (module.is_esm, module.exported.clone(), module.stars.clone()))
    };
    index.project.has(Side::Candidate, path) && offer(Side::Base) == offer(Side::Candidate)
}
