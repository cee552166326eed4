//! `import-broken`: an import is certain to fail with the change, and was not without it.

use super::shared::observed;
use crate::engine::Case;
use crate::model::text::quote;
use crate::model::{Code, Finding, ImportFailure, Observation, ObservationKind};

pub const EXAMPLE: &str = "A change renames `refund` to `repay`, and a file that it leaves alone still imports \
    `refund`. Update that import, or keep the old name too.";

pub fn check(case: &Case) -> Vec<Finding> {
    let finding = |observation: &Observation| {
        let ObservationKind::BrokenImport(failure) = &observation.kind else { return None };
        Some(observed(
            case,
            Code::ImportBroken,
            observation,
            format!("This import fails: {}.", cause(failure)),
        ))
    };
    case.analysis.observations.iter().filter_map(finding).collect()
}

fn cause(failure: &ImportFailure) -> String {
    match failure {
        ImportFailure::NoModule { module } => format!("there is no module {}", quote(module)),
        ImportFailure::NoName { module, name } => format!("{} has no {}", quote(module), quote(name)),
        ImportFailure::NotOffered { module } => {
            format!("{} is not among the paths that its package offers", quote(module))
        }
    }
}
