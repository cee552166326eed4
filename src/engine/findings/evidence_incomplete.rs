//! `evidence-incomplete`: a rule needs evidence that is missing, partial or about something else.

use std::collections::BTreeSet;

use super::failures::{self, Alike};
use super::shared::{about_base_tests, observed, output_tail};
use super::timeout;
use crate::engine::inference::blame::{Blame, Blamed};
use crate::engine::inference::results::Results;
use crate::engine::inference::scope;
use crate::engine::inference::suites::Suites;
use crate::engine::{Case, Runs};
use crate::model::text::{count, some_of};
use crate::model::{
    Code, Exit, Finding, Observation, ObservationKind, OtherCopy, Outcome, Phase, Role, Run, RunKind, Scope,
    Side, Test, TestKey, TestScope,
};

pub const EXAMPLE: &str = "The tests import an installed copy of the package, and not the checkout, so they never \
    see the change. The finding names the copy. Install the project so that its tests load the checkout.";

/// `subject` tells the causes apart in the finding's id.
fn finding(case: &Case, subject: &str, message: impl Into<String>) -> Finding {
    case.finding(Code::EvidenceIncomplete, [subject.to_owned()], message)
}

pub fn one_side_missing(case: &Case) -> Finding {
    case.finding(Code::EvidenceIncomplete, [], "The suite did not run on both sides.")
}

pub fn no_whole_green_run(case: &Case) -> Finding {
    case.finding(Code::EvidenceIncomplete, [], "The evidence does not show a whole, green run.")
}

/// `name` follows "the".
pub(super) fn missing_run(case: &Case, name: &str) -> Finding {
    finding(case, name, format!("The {name} is missing."))
}

/// `None` if the run reached its end, or its time limit, which is a finding of another kind.
pub(super) fn ended_early(case: &Case, run: &Run, name: &str) -> Option<Finding> {
    let has_ended_early = !run.is_complete() && run.exit != Exit::TimedOut;
    let message = format!("The {name} ended before its test runner did.");
    has_ended_early.then(|| finding(case, name, message).with_detail(&output_tail(run)))
}

/// Shards together look like a whole base, though one of them, `broken`, ran nothing there.
pub fn unrun_by_any_shard(case: &Case, tests: Vec<String>, broken: &Run) -> Finding {
    let message = format!("No shard ran {} without the change.", some_of(&tests));
    case.finding(Code::EvidenceIncomplete, tests.clone(), message)
        .with_tests(tests)
        .with_hint(
            "Give each shard a command that also works without the change: name folders, not new files.",
        )
        .with_detail(&broken.output)
}

pub fn check_observations(case: &Case) -> Vec<Finding> {
    let unchecked = |observation: &Observation| {
        let ObservationKind::UsesUnchecked { cause } = &observation.kind else { return None };
        let message =
            format!("The type checker {cause}, so uses that the change breaks may have been missed.");
        let hint = "Run verdiff again. If this stays, run a type checker yourself, and waive the finding with --waive.";
        Some(observed(case, Code::EvidenceIncomplete, observation, message).with_hint(hint))
    };
    case.analysis.observations.iter().filter_map(unchecked).collect()
}

pub fn check_failures(case: &Case, failures: &[Blamed]) -> Vec<Finding> {
    let unblamed = |tests: Alike| {
        let message = format!(
            "{}, and the run that would say whose fault that is did not finish.",
            tests.subject_and_verb()
        );
        tests.finding(case, Code::EvidenceIncomplete, message)
    };
    failures::grouped(failures, Blame::Unknown).into_iter().map(unblamed).collect()
}

pub fn check_runs(case: &Case, runs: Runs, scope: &TestScope) -> Vec<Finding> {
    let whole_runs = timeout::whole_runs(case, runs);
    let mut findings: Vec<Finding> =
        whole_runs.filter_map(|(run, name)| ended_early(case, run, name)).collect();
    findings.extend(base_did_not_start(case, runs));
    let copies = runs.candidate.other_copies.iter().filter(|(file, _)| case.roles.of(file) == Role::Source);
    findings.extend(copies.map(|(file, copy)| other_copy(case, file, copy)));
    findings.extend(skipped_for_a_variable(case, runs.candidate));
    findings.extend(unknown_scope(case, runs.candidate, scope));
    findings
}

pub fn check_suites(case: &Case, suites: &Suites) -> Vec<Finding> {
    unrun_on_the_base(case, suites).into_iter().chain(unlisted_base(case, suites.runs)).collect()
}

fn base_did_not_start(case: &Case, Runs { base, candidate }: Runs) -> Option<Finding> {
    let had_tests = case.analysis.bodies_on(Side::Base).next().is_some();
    let message = if base.ended_in == Phase::Build && candidate.ended_in == Phase::Test {
        "The set-up command fails without the change, so the base's tests are unknown."
    } else if had_tests && base.listings.is_empty() && base.is_complete() && candidate.has_a_pass() {
        "The suite does not start without the change, so the changed tests cannot be compared."
    } else {
        return None;
    };
    Some(finding(case, "base", message).with_detail(&output_tail(base)))
}

pub fn stale_builds(case: &Case, candidate: &Run) -> Vec<Finding> {
    let about = |(folder, file): (&String, &String)| {
        let message = format!(
            "The tests loaded code from {folder}, which was built before this run. So it cannot be right both with and \
             without the change to {file}."
        );
        let hint =
            "Have each side make its own build: give the command that builds the project with --setup.";
        finding(case, folder, message).in_file(file).with_hint(hint)
    };
    candidate.stale_builds.iter().map(about).collect()
}

fn other_copy(case: &Case, file: &str, copy: &OtherCopy) -> Finding {
    let message = format!("The tests loaded {} instead of {file}.", copy.path);
    finding(case, file, message).in_file(file).with_hint(&copy.cure)
}

/// A variable that is asked for outside every test, as by a condition for skipping, may be behind any skip.
fn skipped_for_a_variable(case: &Case, run: &Run) -> Option<Finding> {
    let skipped = run.tests.iter().filter(|test| test.outcome == Outcome::Skipped);
    let tests: Vec<&Test> = skipped.filter(|test| !test.asked.is_empty() || !run.asked.is_empty()).collect();
    if tests.is_empty() {
        return None;
    }
    let names: BTreeSet<String> =
        tests.iter().flat_map(|test| &test.asked).chain(&run.asked).cloned().collect();
    let flags: Vec<String> = names.iter().map(|name| format!("--pass-env {name}")).collect();
    let message = format!(
        "{} skipped, and the suite asks for {}, which the sandbox dropped.",
        count(tests.len(), "test"),
        some_of(&names)
    );
    let finding = case.finding(Code::EvidenceIncomplete, names, message);
    let hint = format!("Give {}, or unset what the tests should not have.", flags.join(" "));
    Some(finding.with_hint(hint).with_tests(tests.iter().map(|test| test.id.clone())))
}

fn unknown_scope(case: &Case, candidate: &Run, scope: &TestScope) -> Option<Finding> {
    // A run that broke off, or never began, has its own finding.
    if scope.scope != Scope::Unknown || !candidate.is_complete() || candidate.runners.is_empty() {
        return None;
    }
    let finding = finding(case, "scope", "The suite's tests could not be listed, so the scope is unknown.");
    Some(match scope::inventory(case, Side::Candidate) {
        Some(inventory) => finding.with_detail(&inventory.output),
        None => finding,
    })
}

fn unlisted_base(case: &Case, runs: Runs) -> Option<Finding> {
    let is_needed = !case.options.affected
        && !scope::unlisted_languages(case.analysis, runs.candidate).is_empty()
        && scope::may_remove_unrun_tests(case);
    let is_listed = scope::inventory(case, Side::Base).is_some_and(Run::is_complete);
    (is_needed && !is_listed).then(|| finding(case, "list", "The base's tests could not be listed."))
}

/// A command such as `a && b` leaves tests unrun on a red base. That matters for those that are switched off
/// now, or whose old version fails on the changed source.
fn unrun_on_the_base(case: &Case, suites: &Suites) -> Option<Finding> {
    let (base, known) = (&suites.results.base, &suites.tests.base);
    let disabled = suites.runs.candidate.tests.iter().filter(|test| test.outcome.is_disabled());
    let may_be_old = |key: &TestKey| {
        known.contains_key(key) || (!base.run.is_green() && case.analysis.changed_file(&key.file).is_none())
    };
    let disabled = disabled.map(|test| suites.lineage.before(&test.key)).filter(may_be_old);
    let failing = case.evidence.all(RunKind::Cross).flat_map(|cross| own_failures(cross, base.run));

    let reached_files: BTreeSet<&String> = base.run.tests.iter().map(|test| &test.key.file).collect();
    let has_no_result = |key: &TestKey| {
        let is_new = !known.contains_key(key) && reached_files.contains(&key.file);
        let has_result = base.has(key) || base.has(&TestKey::whole_file(&key.file));
        !is_new && !has_result && base.load_failure(key).is_none()
    };
    let keys: BTreeSet<TestKey> = disabled.chain(failing).filter(has_no_result).collect();
    if keys.is_empty() || !base.run.is_complete() {
        return None;
    }
    let predicate = "did not run without the change, so the two sides cannot be compared";
    let finding =
        about_base_tests(case, Code::EvidenceIncomplete, &suites.lineage, &Vec::from_iter(keys), predicate);
    Some(finding.with_hint("Give a command that runs every test even after one has failed."))
}

/// The cross run's failures, without a failure to load that is reported for a test which it stopped.
fn own_failures(cross: &Run, base: &Run) -> Vec<TestKey> {
    let results = Results::new(cross);
    let stopped = base.passes().filter(|test| !results.has(&test.key));
    let reported: BTreeSet<&TestKey> =
        stopped.filter_map(|test| Some(&results.load_failure(&test.key)?.key)).collect();
    cross.failures().map(|test| &test.key).filter(|key| !reported.contains(key)).cloned().collect()
}
