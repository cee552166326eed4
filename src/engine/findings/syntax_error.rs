//! `syntax-error`: a changed file no longer compiles.

use super::shared::observed;
use crate::engine::Case;
use crate::model::{BrokenTemplate, Code, Finding, Observation, ObservationKind, RunKind};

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
    let templates = case.evidence.run(RunKind::Candidate).into_iter().flat_map(|run| &run.broken_templates);
    let mut findings: Vec<Finding> = case.analysis.observations.iter().filter_map(finding).collect();
    findings.extend(templates.filter_map(|template| of_template(case, template)));
    findings
}

/// Only the tests' own process has the engine with the project's tags, so this is known after the run.
fn of_template(case: &Case, template: &BrokenTemplate) -> Option<Finding> {
    let BrokenTemplate { file, line, engine, message } = template;
    // A template among the tests may be broken on purpose.
    let changed = case.analysis.changed_file(file).filter(|_| case.roles.needs_witnesses(file))?;
    let message = format!("This no longer compiles under {engine}: {}.", message.trim_end_matches('.'));
    let finding = case.finding(Code::SyntaxError, [file.clone(), changed.digest.clone()], message);
    Some(finding.at(file, *line).with_hint("Fix the template."))
}
