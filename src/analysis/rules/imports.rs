//! The import gate: no import may be certain to fail, unless it was on the base too.

mod suppliers;

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};

use self::suppliers::Suppliers;
use super::{Context, samples};
use crate::model::{ImportFailure, Observation, ObservationKind, Side, paths};

/// An import that is certain to run, and that no file or installed package satisfies.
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

/// An import that no file satisfies, and that the project may supply as it runs. It must be seen to work.
pub struct DoubtfulImport {
    pub file: String,
    pub line: u32,
    pub cause: ImportFailure,
}

#[derive(Default)]
pub struct Checked {
    pub broken: Vec<Observation>,
    pub in_doubt: Vec<DoubtfulImport>,
}

pub fn check(context: Context) -> Checked {
    let mut checked = Checked::default();
    let suppliers = OnceCell::new();
    let files = context.code.files_with_imports_at_risk();
    // A file of another project has import paths of its own. The suite loads it, so the runs decide.
    let gated =
        files.iter().filter(|path| !paths::is_outside(path) && !samples::is_skipped_by_gates(context, path));
    for import in gated.flat_map(|path| newly_failing(context, path)) {
        if suppliers.get_or_init(|| Suppliers::find(context)).may_supply(&import) {
            checked.in_doubt.push(import);
        } else {
            let kind = ObservationKind::BrokenImport(import.cause);
            checked.broken.push(Observation::new(&import.file, Some(import.line), kind));
        }
    }
    checked.broken.dedup();
    checked
}

fn newly_failing(context: Context, path: &str) -> Vec<DoubtfulImport> {
    let failing = context.code.failing_imports(Side::Candidate, path);
    if failing.is_empty() {
        return Vec::new();
    }
    let change = context.project.change().files.iter().find(|change| change.path() == path);
    let base_path = change.and_then(|change| change.on(Side::Base)).map_or(path, |version| &version.path);
    let failing_before = context.code.failing_imports(Side::Base, base_path);
    let known: HashSet<u64> =
        failing_before.iter().flat_map(|import| &import.faults).map(|fault| fault.wanted).collect();
    let if_new = |import: FailingImport| {
        let fault = import.faults.into_iter().find(|fault| !known.contains(&fault.wanted))?;
        Some(DoubtfulImport { file: path.to_owned(), line: import.line, cause: fault.cause })
    };
    failing.into_iter().filter_map(if_new).collect()
}
