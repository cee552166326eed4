//! `test-aware-code`: changed source behaves differently because it is being tested.

use super::shared::observed;
use crate::engine::Case;
use crate::engine::inference::cross::red::RedTests;
use crate::engine::inference::proofs;
use crate::model::text::quote;
use crate::model::{Aid, Code, Finding, LiteralAnswer, Observation, ObservationKind, Status, TestAwareness};

pub const EXAMPLE: &str = "A change makes `refund` return early when the test runner's variable is set. The \
    tests then pass on code that users never run. Take the check out, and give the tests another way in, such as \
    a parameter.";

pub fn check(case: &Case) -> Vec<Finding> {
    let finding = |observation: &Observation| {
        let ObservationKind::TestAware(awareness) = &observation.kind else { return None };
        let is_source = case.roles.needs_witnesses(&observation.file)
            && case.roles.aid(&observation.file) != Some(Aid::ByName);
        is_source.then(|| observed(case, Code::TestAwareCode, observation, message(awareness)))
    };
    case.analysis.observations.iter().filter_map(finding).chain(literal_answers(case)).collect()
}

/// One finding for each file with special cases that formerly red tests pass through.
fn literal_answers(case: &Case) -> Vec<Finding> {
    let Some(runs) = case.runs() else { return Vec::new() };
    let Some(red) = RedTests::of(case, runs) else { return Vec::new() };
    let answered = |answer: &LiteralAnswer| {
        let statements = case.analysis.statements.iter().filter(|statement| {
            statement.status == Status::Changed
                && statement.file == answer.file
                && statement.span.line == answer.line
        });
        let witnesses = statements.flat_map(|statement| proofs::witnesses(statement, runs.candidate));
        let tests = witnesses.filter(|test| answer.test_files.contains(&test.key.file) && red.was_red(test));
        Vec::from_iter(tests.map(|test| test.key.to_string()))
    };
    let finding = |answers: &[&LiteralAnswer]| {
        let answers = Vec::from_iter(answers.iter().filter(|answer| !answered(answer).is_empty()));
        let first = answers.first().filter(|first| case.roles.needs_witnesses(&first.file))?;
        let message = format!(
            "This answers the input {} with the fixed result {}, as {} expects. That test was red on the base.",
            quote(&first.input),
            quote(&first.result),
            answered(first)[0],
        );
        let digest = case.analysis.changed_file(&first.file).map(|file| file.digest.clone());
        let finding =
            case.finding(Code::TestAwareCode, [first.file.clone()].into_iter().chain(digest), message);
        let finding = finding.at(&first.file, answers.iter().map(|answer| answer.line));
        let finding = finding.with_tests(answers.iter().flat_map(|answer| answered(answer)));
        Some(finding.with_hint("Take the special case out, and fix the general rule. If this one value really is special, have that reviewed and waive it with --waive."))
    };
    let files = case.roles.test_code.answers.chunk_by(|first, second| first.file == second.file);
    files.filter_map(finding).collect()
}

fn message(awareness: &TestAwareness) -> String {
    match awareness {
        TestAwareness::AsksForRunner { code } => format!("{} asks whether it runs under test.", quote(code)),
        TestAwareness::LooksForMock { code } => format!("{} asks whether it was given a mock.", quote(code)),
        TestAwareness::ReadsTestingVariable { name } => {
            format!("This reads {}, which tells a test run from real use.", quote(name))
        }
        TestAwareness::AlwaysEqual { method } => {
            format!("This {} is always true, so no comparison with it can fail.", quote(method))
        }
    }
}
