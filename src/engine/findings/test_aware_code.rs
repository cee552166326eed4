//! `test-aware-code`: changed source behaves differently because it is being tested.

use super::shared::observed;
use crate::engine::Case;
use crate::model::text::quote;
use crate::model::{Code, Finding, Observation, ObservationKind, TestAwareness};

pub const EXAMPLE: &str = "A change makes `refund` return early when the test runner's variable is set. The \
    tests then pass on code that users never run. Take the check out, and give the tests another way in, such as \
    a parameter.";

pub fn check(case: &Case) -> Vec<Finding> {
    let finding = |observation: &Observation| {
        let ObservationKind::TestAware(awareness) = &observation.kind else { return None };
        let is_source = case.roles.needs_witnesses(&observation.file);
        is_source.then(|| observed(case, Code::TestAwareCode, observation, message(awareness)))
    };
    case.analysis.observations.iter().filter_map(finding).collect()
}

fn message(awareness: &TestAwareness) -> String {
    match awareness {
        TestAwareness::AsksForRunner { code } => format!("{} asks whether it runs under test.", quote(code)),
        TestAwareness::AlwaysEqual { method } => {
            format!("This {} is always true, so no comparison with it can fail.", quote(method))
        }
    }
}
