//! Findings about the runs themselves: how they ended, and what they could not see.

use std::collections::BTreeSet;

use super::{Case, Finding};
use crate::change::Side;
use crate::evidence::{Exit, Outcome, Purpose, Run};
use crate::obligation::Role;
use crate::rules::Code;
use crate::text;

const OUTPUT_LINES: usize = 25;

fn tail(run: &Run) -> String {
    let lines: Vec<&str> = run.output.lines().collect();
    lines[lines.len().saturating_sub(OUTPUT_LINES)..].join("\n")
}

/// Why a run's silence about a test means nothing, if it does.
pub fn unfinished(run: &Run, name: &str) -> Option<Finding> {
    let hung =
        run.tests.iter().filter(|test| test.outcome == Outcome::Interrupted).map(|test| test.id.clone());
    let finding = match run.exit {
        Exit::TimedOut => {
            let during = hung.clone().next().map_or(String::new(), |id| format!(", during {id}"));
            Finding::new(
                Code::Timeout,
                [name.to_owned()],
                format!("The {name} passed its time limit{during}."),
            )
            .about(hung)
        }
        _ if run.is_complete() => return None,
        _ => Finding::new(
            Code::EvidenceIncomplete,
            [name.to_owned()],
            format!("The {name} ended before its test runner did."),
        ),
    };
    Some(finding.detail(&tail(run)))
}

/// A finding about a run is about the whole change, so a waiver of it must not outlive any edit.
pub fn of_the_whole_change(case: &Case, mut finding: Finding) -> Finding {
    let files = case.analysis.files.iter().flat_map(|file| [file.path(), &file.digest]);
    let subject = [finding.id.as_str()].into_iter().chain(files).map(str::to_owned);
    finding.id = Finding::new(finding.code, subject, "").id;
    finding
}

pub fn findings(case: &Case) -> Vec<Finding> {
    let Case { base, candidate, .. } = case;
    let mut findings = Vec::from_iter(unfinished(candidate, "run with the change"));
    findings.extend(unfinished(base, "run without the change"));
    let has_failures = candidate.failures().next().is_some();
    if let Exit::Failure(code) = candidate.exit
        && !has_failures
        && (candidate.has_a_pass() || candidate.runners.is_empty())
    {
        let also = if base.exit == candidate.exit { ", as it does without the change" } else { "" };
        let message = match candidate.failed_in_setup {
            true => format!("The set-up command failed with code {code}, so no test ran."),
            false => format!("The command exited with code {code} though no test failed{also}."),
        };
        findings
            .push(Finding::new(Code::CommandFailed, [code.to_string()], message).detail(&tail(candidate)));
    }
    if !candidate.has_a_pass() && candidate.exit != Exit::TimedOut && !case.aim.affected {
        let message = match candidate.runners.is_empty() {
            true => "The command started no test runner that verdiff knows.",
            false => "No test passed.",
        };
        let is_explained = has_failures || findings.iter().any(|it| it.detail.is_some());
        findings.push(Finding::new(Code::NoTestsRan, [], message).detail(&if is_explained {
            String::new()
        } else {
            tail(candidate)
        }));
    }
    let had_tests = case.analysis.bodies.iter().any(|body| body.side == Side::Base);
    if base.failed_in_setup && !candidate.failed_in_setup {
        let message = "The set-up command fails without the change, so the base's tests are unknown.";
        findings
            .push(Finding::new(Code::EvidenceIncomplete, ["base".to_owned()], message).detail(&tail(base)));
    } else if had_tests && base.listings.is_empty() && base.is_complete() && candidate.has_a_pass() {
        let message = "The suite does not start without the change, so the changed tests cannot be compared.";
        findings
            .push(Finding::new(Code::EvidenceIncomplete, ["base".to_owned()], message).detail(&tail(base)));
    }
    for (file, path) in candidate.other_copies.iter().filter(|(file, _)| case.roles.of(file) == Role::Source)
    {
        let message = format!("The tests loaded {path} instead of {file}.");
        let finding = Finding::new(Code::EvidenceIncomplete, [file.clone()], message).at(file, None);
        findings.push(finding.hint(
            "Install the project in editable mode (pip install -e .), so that its tests load the checkout.",
        ));
    }
    findings.extend(skipped_for_a_variable(candidate));
    findings.extend(case.evidence.all(Purpose::FullRetry).filter_map(|run| unfinished(run, "retry")));
    findings.into_iter().map(|finding| of_the_whole_change(case, finding)).collect()
}

/// What is asked for outside every test, as by a `skipif`, may be behind any skip.
fn skipped_for_a_variable(run: &Run) -> Option<Finding> {
    let skipped = run.tests.iter().filter(|test| test.outcome == Outcome::Skipped);
    let tests: Vec<_> = skipped.filter(|test| !test.asked.is_empty() || !run.asked.is_empty()).collect();
    let names: BTreeSet<&String> =
        tests.iter().flat_map(|test| test.asked.iter().chain(&run.asked)).collect();
    let flags: Vec<String> = names.iter().map(|name| format!("--pass-env {name}")).collect();
    let message = format!(
        "{} skipped, and the suite asks for {}, which the sandbox dropped.",
        text::count(tests.len(), "test"),
        text::some_of(&names)
    );
    let finding = Finding::new(Code::EvidenceIncomplete, names.iter().map(|name| (*name).clone()), message);
    let finding = finding.hint(format!("Give {}, or unset what the tests should not have.", flags.join(" ")));
    (!tests.is_empty()).then(|| finding.about(tests.iter().map(|test| test.id.clone())))
}
