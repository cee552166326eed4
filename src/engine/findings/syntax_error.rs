//! `syntax-error`: a changed file no longer compiles.

use super::shared::observed;
use crate::engine::Case;
use crate::model::{Code, Finding, Observation, ObservationKind};

pub const EXAMPLE: &str = "A change to `refund` leaves a bracket open. The finding gives the line and the \
    compiler's own message. Close the bracket.";

pub fn check(case: &Case) -> Vec<Finding> {
    let finding = |observation: &Observation| {
        let ObservationKind::SyntaxError { compiler, message } = &observation.kind else { return None };
        let message = match compiler {
            Some(compiler) => format!("This no longer compiles under {compiler}: {message}."),
            None => format!("This no longer parses: {message}."),
        };
        Some(observed(case, Code::SyntaxError, observation, message))
    };
    case.analysis.observations.iter().filter_map(finding).collect()
}
