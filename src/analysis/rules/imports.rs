//! The import gate: no import may be certain to fail, unless it was on the base too.

use std::collections::{BTreeSet, HashSet};

use super::{Context, samples};
use crate::model::{ImportFailure, Observation, ObservationKind, Side};

/// An import that is certain to run and to fail.
pub struct FailingImport {
    pub line: u32,
    /// There is one for each thing that it asks for in vain.
    pub faults: Vec<ImportFault>,
}

pub struct ImportFault {
    /// A hash of what is asked for, by which the same fault is known on the other side.
    pub wanted: u64,
    pub cause: ImportFailure,
}

pub trait Facts {
    /// The candidate's files in which the change may have broken an import.
    fn files_with_imports_at_risk(&self) -> BTreeSet<String>;

    fn failing_imports(&self, side: Side, path: &str) -> Vec<FailingImport>;
}

pub fn check(context: Context) -> Vec<Observation> {
    let mut observations = Vec::new();
    for path in context.code.files_with_imports_at_risk() {
        if !samples::is_skipped_by_gates(context, &path) {
            observations.extend(newly_broken(context, &path));
        }
    }
    observations.dedup();
    observations
}

fn newly_broken(context: Context, path: &str) -> Vec<Observation> {
    let failing = context.code.failing_imports(Side::Candidate, path);
    if failing.is_empty() {
        return Vec::new();
    }
    let change = context.project.change().files.iter().find(|change| change.path() == path);
    let base_path = change.and_then(|change| change.on(Side::Base)).map_or(path, |version| &version.path);
    let failing_before = context.code.failing_imports(Side::Base, base_path);
    let known: HashSet<u64> =
        failing_before.iter().flat_map(|import| &import.faults).map(|fault| fault.wanted).collect();
    let observe = |import: FailingImport| {
        let fault = import.faults.into_iter().find(|fault| !known.contains(&fault.wanted))?;
        Some(Observation::new(path, Some(import.line), ObservationKind::BrokenImport(fault.cause)))
    };
    failing.into_iter().filter_map(observe).collect()
}
