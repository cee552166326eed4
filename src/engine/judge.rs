//! Asks every rule for its findings, and makes the verdict from them.

use std::collections::BTreeMap;

use super::findings::{
    self, baseline_failing, behaviour_changed, check_failed, command_failed, dependency_unproven,
    evidence_incomplete, harness_changed, import_broken, migration_missing, mutant_survived, no_tests_ran,
    scope_narrowed, syntax_error, test_aware_code, test_disabled, test_flaky, test_regressed, test_removed,
    test_rewritten, test_void, test_weakened, timeout, unmeasured_file, unprobed,
};
use super::inference::comparison::Comparison;
use super::inference::proofs::{self, Proof};
use super::inference::reverts::{PieceProof, Reverts};
use super::inference::suites::Suites;
use super::inference::{blame, cross, scope};
use super::{Case, Runs};
use crate::model::{Code, Finding, PerSide, Run, Scope, TestScope, Verdict};

pub struct Judgement<'a> {
    pub verdict: Verdict,
    /// In the order in which they are shown.
    pub findings: Vec<Finding>,
    pub scope: TestScope,
    /// One for each changed or removed statement of source.
    pub proofs: Vec<Proof<'a>>,
    /// The pieces of the changed files that are not code, by each file's path.
    pub pieces: BTreeMap<&'a str, Vec<PieceProof<'a>>>,
    /// Tests that fail without the change and pass with it.
    pub proving_tests: Vec<String>,
    pub comparison: Comparison<'a>,
}

pub fn judge<'a>(case: &Case<'a>) -> Judgement<'a> {
    let mut judgement = Judgement::of([from_the_text(case), about_failures(case)].concat(), Vec::new());
    match case.runs() {
        Some(runs) => weigh_the_runs(case, runs, &mut judgement),
        None if judgement.is_unsafe() => {}
        None => judgement.findings.push(evidence_incomplete::one_side_missing(case)),
    }
    let findings = &mut judgement.findings;
    findings.sort_by_cached_key(|finding| {
        (
            // Whoever gives `--affected` knows that the scope is narrowed, and wants to see the rest first.
            case.options.affected && finding.code == Code::ScopeNarrowed,
            finding.needs,
            finding.code,
            finding.is_minor,
            finding.file.clone(),
            finding.line(),
            finding.tests.first().cloned(),
            finding.id.clone(),
        )
    });
    findings.dedup_by(|later, earlier| later.id == earlier.id && later.line() == earlier.line());

    // This is the one place where SAFE is made. It takes a whole, green run, and not just a lack of findings.
    let is_green = case.runs().is_some_and(|runs| runs.candidate.is_green());
    if findings.is_empty() && !(is_green && judgement.scope.scope == Scope::Full) {
        findings.push(evidence_incomplete::no_whole_green_run(case));
    }
    judgement.verdict = findings.iter().map(|finding| finding.effect).max().unwrap_or(Verdict::Safe);
    judgement
}

/// Before a change is made: which of the base's statements that it touches do tests execute?
/// The case's analysis holds those statements in place of the change's own.
pub fn judge_base<'a>(case: &Case<'a>, base: &'a Run) -> Judgement<'a> {
    let runs = PerSide { base, candidate: base };
    let proofs = proofs::proofs(case, runs);
    let unproven = proofs.iter().filter(|proof| !proof.unmet.is_empty());
    Judgement::of(findings::statements::grouped(case, runs, unproven), proofs)
}

impl<'a> Judgement<'a> {
    fn of(findings: Vec<Finding>, proofs: Vec<Proof<'a>>) -> Self {
        let scope = TestScope::default();
        Self {
            verdict: Verdict::Unproven,
            findings,
            scope,
            proofs,
            pieces: BTreeMap::new(),
            proving_tests: Vec::new(),
            comparison: Comparison::default(),
        }
    }

    fn is_unsafe(&self) -> bool {
        self.findings.iter().any(|finding| finding.effect == Verdict::Unsafe)
    }
}

fn from_the_text(case: &Case) -> Vec<Finding> {
    let checks = [
        syntax_error::check,
        import_broken::check,
        evidence_incomplete::check_observations,
        harness_changed::check,
        test_aware_code::check,
        unmeasured_file::check_observations,
    ];
    checks.iter().flat_map(|check| check(case)).collect()
}

fn about_failures(case: &Case) -> Vec<Finding> {
    // A build that is not the side's own can make any test fail, or pass. That has its own finding.
    if case.runs().is_some_and(|runs| !runs.candidate.stale_builds.is_empty()) {
        return Vec::new();
    }
    let blamed = blame::failures(case);
    let checks = [
        test_regressed::check,
        baseline_failing::check,
        dependency_unproven::check_failures,
        test_flaky::check,
        timeout::of_slow_tests,
        evidence_incomplete::check_failures,
        unprobed::check_failures,
    ];
    checks.iter().flat_map(|check| check(case, &blamed)).collect()
}

fn weigh_the_runs<'a>(case: &Case<'a>, runs: Runs<'a>, judgement: &mut Judgement<'a>) {
    if !runs.candidate.stale_builds.is_empty() {
        judgement.findings.extend(evidence_incomplete::stale_builds(case, runs.candidate));
        return;
    }
    let reverts = Reverts::weigh(case);
    let is_broken = |finding: &Finding| {
        runs.candidate.broken_templates.iter().any(|template| finding.file.as_ref() == Some(&template.file))
    };
    judgement
        .findings
        .extend(unmeasured_file::check(case, &reverts).into_iter().filter(|finding| !is_broken(finding)));
    judgement.scope = scope::observe(case, runs);
    judgement.proofs = proofs::proofs(case, runs);
    proofs::add_reverts(case, runs.candidate, &reverts, &mut judgement.proofs);
    judgement.pieces = reverts.files;
    if !judgement.is_unsafe() {
        judgement.findings.extend(check_failed::check(case));
    }
    // After a regression the runs stop, so what they would have shown is not held against the change.
    if judgement.is_unsafe() {
        return;
    }
    judgement.findings.extend(about_the_runs(case, runs, &judgement.scope));
    judgement.findings.extend(migration_missing::check(case, runs));
    judgement.findings.extend(dependency_unproven::check(case, runs.candidate));
    judgement.comparison = Comparison::weigh(case);
    judgement.findings.extend(behaviour_changed::check(
        case,
        runs.candidate,
        &judgement.comparison,
        &mut judgement.proofs,
    ));
    judgement.findings.extend(mutant_survived::check(case, runs.candidate, &mut judgement.proofs));
    judgement.findings.extend(about_the_tests(case, runs, &judgement.proofs));
    let about_statements = findings::statements::check(case, runs, &judgement.proofs, &judgement.findings);
    judgement.findings.extend(about_statements);
    judgement.proving_tests = cross::proving_tests(case, runs);
}

fn about_the_runs(case: &Case, runs: Runs, scope: &TestScope) -> Vec<Finding> {
    let mut findings = timeout::check(case, runs);
    findings.extend(command_failed::check(case, runs));
    findings.extend(no_tests_ran::check(case, runs));
    findings.extend(evidence_incomplete::check_runs(case, runs, scope));
    findings.extend(unprobed::check_search(case));
    findings.extend(scope_narrowed::check(case, scope));
    // A finding about a run is about the whole change, so a waiver of it must not outlive any edit.
    let files = case.analysis.files.iter();
    let whole_change = files.flat_map(|file| [file.path().to_owned(), file.digest.clone()]);
    findings.into_iter().map(|finding| finding.also_about(whole_change.clone())).collect()
}

fn about_the_tests(case: &Case, runs: Runs, proofs: &[Proof]) -> Vec<Finding> {
    // A run that broke off, or never began, has its own finding, and says nothing about missing tests.
    if !runs.candidate.is_complete() || runs.candidate.runners.is_empty() {
        return Vec::new();
    }
    let suites = Suites::compare(case, runs);
    let checks = [
        test_removed::check,
        test_disabled::check,
        test_rewritten::check,
        test_weakened::check,
        evidence_incomplete::check_suites,
    ];
    checks
        .iter()
        .flat_map(|check| check(case, &suites))
        .chain(test_void::check(case, &suites, proofs))
        .collect()
}
