//! `harness-changed`: the change alters how tests are chosen or judged.

use super::shared::observed;
use crate::engine::Case;
use crate::model::text::{quote, some_quoted};
use crate::model::{Code, Convention, Finding, HarnessChange, Observation, ObservationKind, Role};

pub const EXAMPLE: &str = "A change edits `refund`, and also tells the test runner to ignore the folder of \
    refund tests. A green suite then says little. Have a reviewer look at the new setting, or land it first as a \
    change of its own.";

pub fn check(case: &Case) -> Vec<Finding> {
    let finding = |observation: &Observation| {
        let ObservationKind::Harness(change) = &observation.kind else { return None };
        let file = &observation.file;
        let message = match change {
            HarnessChange::File => format!("{file} decides how tests are run or judged, and it changed."),
            HarnessChange::Keys(keys) => {
                format!("The test runner's settings changed: {}.", some_quoted(keys))
            }
            HarnessChange::SettingsInCode => {
                format!("{file} holds the test runner's settings, and it changed.")
            }
            HarnessChange::Hook { .. } if !is_read_by_the_runner(case, file) => return None,
            HarnessChange::Hook { name } | HarnessChange::JudgingHook { name } => {
                format!("{}, which chooses or judges tests, changed.", quote(name))
            }
        };
        Some(observed(case, Code::HarnessChanged, observation, message))
    };
    case.analysis.observations.iter().filter_map(finding).collect()
}

fn is_read_by_the_runner(case: &Case, file: &str) -> bool {
    case.roles.of(file) == Role::Test || case.analysis.convention(file) == Some(Convention::FrameworkSettings)
}
