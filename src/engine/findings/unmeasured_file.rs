//! `unmeasured-file`: a changed file may affect behaviour, and no probe can show that a test depends on it.

use super::shared::observed;
use crate::engine::Case;
use crate::model::text::some_quoted;
use crate::model::{ChangedFile, Code, FileKind, Finding, Observation, ObservationKind, Role, Unmeasurable};

pub const EXAMPLE: &str = "A change edits the script that deploys the application. No test runs that script, so \
    the suite says nothing about it. Have a reviewer look at it and waive the finding.";

pub fn check(case: &Case) -> Vec<Finding> {
    let finding = |file: &ChangedFile| {
        let message = format!("{} changed, and {}.", file.path(), cause(case, file)?);
        let subject = [file.path().to_owned(), file.digest.clone()];
        Some(case.finding(Code::UnmeasuredFile, subject, message).in_file(file.path()))
    };
    case.analysis.files.iter().filter_map(finding).collect()
}

/// Files whose code is measured, and that changed in some other way too.
pub fn check_observations(case: &Case) -> Vec<Finding> {
    let finding = |observation: &Observation| {
        let ObservationKind::Unmeasurable(cause) = &observation.kind else { return None };
        let message = match cause {
            Unmeasurable::ModeChanged => format!("{} {MODE_CHANGED}.", observation.file),
            other => format!("{} changed, and {}.", observation.file, describe(other)),
        };
        let is_source = case.roles.needs_witnesses(&observation.file);
        is_source.then(|| observed(case, Code::UnmeasuredFile, observation, message))
    };
    case.analysis.observations.iter().filter_map(finding).collect()
}

const MODE_CHANGED: &str = "changed its file mode, which no test measures";

/// `None` if the file needs no finding.
fn cause(case: &Case, file: &ChangedFile) -> Option<String> {
    let is_code = case.analysis.code_files.contains(file.path());
    match &file.kind {
        FileKind::Unmeasured(cause) => {
            let is_test_data = !is_code && file.paths().all(|path| case.roles.of(path) == Role::Test);
            let matters = !is_test_data && file.paths().any(|path| case.roles.needs_witnesses(path));
            matters.then(|| describe(cause))
        }
        FileKind::Inert if !is_code => {
            case.roles.opened_by(file).map(|opener| format!("{opener} opens it, so it is not inert"))
        }
        FileKind::Inert | FileKind::Measured | FileKind::Settings => None,
    }
}

fn describe(cause: &Unmeasurable) -> String {
    match cause {
        Unmeasurable::NotCode => "it is not code that verdiff measures".to_owned(),
        Unmeasurable::Link => "it is a link".to_owned(),
        Unmeasurable::Submodule => "it is a submodule, whose own changes no test here measures".to_owned(),
        Unmeasurable::ModeChanged => format!("it {MODE_CHANGED}"),
        Unmeasurable::UnknownKeys(keys) => format!("no test measures {}", some_quoted(keys)),
        Unmeasurable::Unreadable { cause } => cause.clone(),
        Unmeasurable::ImportedBy { file } => format!("{file} imports it, so it is not inert"),
    }
}
