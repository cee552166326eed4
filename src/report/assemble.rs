//! Puts a judgement into the stored format.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{
    Coverage, Environment, Finding, Gate, Gates, Place, Policy, Report, RunSummary, SourceLine,
    StatementCounts, Subject, TestCounts, VERSION, hunks,
};
use crate::engine::findings::{behaviour_changed, unprobed};
use crate::engine::inference::proofs::Proof;
use crate::engine::inference::reuse;
use crate::engine::judge::Judgement;
use crate::engine::{Case, policy};
use crate::model::text::count;
use crate::model::{
    self, Analysis, Code, Evidence, Level, Outcome, PerSide, Request, Role, Run, RunKind, Side, Status,
};
use crate::project::Project;

/// A file above this size is shown without its lines, unless it is code.
const SHOWN_BYTES: usize = 256 * 1024;
const EXCERPT_STATEMENTS: usize = 12;
const EXCERPT_LINE_CHARACTERS: usize = 200;
/// The findings that close the gate of the tests.
const SUITE_FAILURES: [Code; 6] = [
    Code::TestRegressed,
    Code::BaselineFailing,
    Code::TestFlaky,
    Code::CommandFailed,
    Code::Timeout,
    Code::NoTestsRan,
];

/// What a report says that neither the obligations nor the evidence hold.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReportContext {
    pub subject: Subject,
    pub environment: Environment,
    pub level: Level,
    pub notes: Vec<String>,
    /// For each side, the text of the files that the report shows.
    pub texts: PerSide<BTreeMap<String, String>>,
}

impl ReportContext {
    pub fn text(&self, side: Side, path: &str) -> Option<&str> {
        self.texts[side].get(path).map(String::as_str)
    }

    /// Takes in the changed files, and those that findings point into.
    pub fn read_texts(&mut self, project: &Project, analysis: &Analysis, findings: &[model::Finding]) {
        let changed = analysis.files.iter().flat_map(|file| file.paths());
        let with_lines = findings.iter().filter(|finding| finding.line().is_some());
        let pointed_at = with_lines.filter_map(|finding| finding.file.as_deref());
        for path in BTreeSet::from_iter(changed.chain(pointed_at)) {
            let is_shown = |text: &String| {
                !text.contains('\0') && (text.len() <= SHOWN_BYTES || analysis.code_files.contains(path))
            };
            for side in Side::BOTH {
                if let Some(text) = project.text(side, path).filter(is_shown) {
                    self.texts[side].insert(path.to_owned(), text);
                }
            }
        }
    }
}

/// The report's exit code is the verdict's own, until [`super::policy::apply`] changes it.
pub fn assemble(case: &Case, judgement: &Judgement, context: &ReportContext) -> Report {
    let evidence = case.evidence;
    let candidate = evidence.run(RunKind::Candidate).or(evidence.run(RunKind::FirstLook));
    let tests = test_counts(candidate);
    let coverage = coverage(&judgement.proofs, evidence);
    let changed_files: Vec<String> = case.analysis.files.iter().map(|file| file.path().to_owned()).collect();
    let test_files = changed_files.iter().filter(|path| case.roles.of(path) == Role::Test);
    let runners = candidate.into_iter().flat_map(|run| run.runners.keys().cloned()).collect();
    // A SAFE report gives what was compared as part of its reason.
    let compared = behaviour_changed::summary(&judgement.comparison);
    let (in_reason, in_notes) =
        if judgement.findings.is_empty() { (compared, None) } else { (None, compared) };
    let reason = [reason(judgement, &tests, &coverage.changed_statements)].into_iter().chain(in_reason);
    let comparison_notes = in_notes.into_iter().chain(behaviour_changed::notes(case, &judgement.comparison));
    Report {
        report_version: VERSION,
        engine_version: case.rules.version,
        tool_version: env!("CARGO_PKG_VERSION").to_owned(),
        verdict: judgement.verdict.into(),
        reason: Vec::from_iter(reason).join(" "),
        level: context.level.into(),
        findings: with_excerpts(&judgement.findings, context),
        gates: gates(&judgement.findings, candidate),
        test_files_changed: test_files.cloned().collect(),
        changed_files,
        coverage,
        hunks: match evidence.run(RunKind::Candidate) {
            Some(_) => hunks::judged(case, judgement, context),
            None => hunks::not_judged(case, judgement, context),
        },
        witnesses: witnesses(&judgement.proofs),
        proving_tests: judgement.proving_tests.clone(),
        tests,
        test_scope: judgement.scope.clone().into(),
        policy: Policy { exit_code: policy::exit_code(judgement.verdict), ..Policy::default() },
        subject: context.subject.clone(),
        environment: Environment { runners, ..context.environment.clone() },
        runs: runs(evidence),
        notes: [
            context.notes.clone(),
            unprobed::notes(case),
            comparison_notes.chain(reuse::note(case)).collect(),
        ]
        .concat(),
    }
}

pub(super) fn with_excerpts(findings: &[model::Finding], context: &ReportContext) -> Vec<Finding> {
    let mut lines_by_file: BTreeMap<(Side, &str), Vec<&str>> = BTreeMap::new();
    let mut all = Vec::new();
    for finding in findings {
        let mut stored = Finding::from(finding.clone());
        if let Some(file) = finding.file.as_deref() {
            let split = || context.text(finding.side, file).into_iter().flat_map(str::lines).collect();
            let lines = lines_by_file.entry((finding.side, file)).or_insert_with(split);
            stored.excerpt = excerpt(lines, &finding.lines);
        }
        all.push(stored);
    }
    all
}

/// Each marked line with the line before it and the line after it, unless they are blank.
fn excerpt(lines: &[&str], marked: &[u32]) -> Vec<SourceLine> {
    let shown = marked.iter().take(EXCERPT_STATEMENTS);
    let wanted: BTreeSet<u32> = shown.flat_map(|&line| line.saturating_sub(1).max(1)..=line + 1).collect();
    let source_line = |line: u32| {
        let text = lines.get(line as usize - 1).filter(|text| !text.trim().is_empty())?;
        Some(SourceLine { line, text: text.chars().take(EXCERPT_LINE_CHARACTERS).collect() })
    };
    wanted.into_iter().filter_map(source_line).collect()
}

fn test_counts(run: Option<&Run>) -> TestCounts {
    let outcomes = || run.into_iter().flat_map(|run| &run.tests).map(|test| test.outcome);
    let number_with = |wanted: Outcome| outcomes().filter(|outcome| *outcome == wanted).count();
    let carried_over = run.into_iter().flat_map(Run::passes).filter(|test| test.is_carried).count();
    TestCounts {
        passed: number_with(Outcome::Passed),
        failed: outcomes().filter(|outcome| outcome.is_failure()).count(),
        skipped: number_with(Outcome::Skipped),
        expected_failures: number_with(Outcome::ExpectedFailure),
        carried_over: (carried_over > 0).then_some(carried_over),
    }
}

fn witnesses(proofs: &[Proof]) -> Vec<String> {
    let changed = proofs.iter().filter(|proof| proof.statement.status == Status::Changed);
    let ids: BTreeSet<&String> = changed.flat_map(|proof| &proof.witnesses).map(|test| &test.id).collect();
    ids.into_iter().cloned().collect()
}

fn runs(evidence: &Evidence) -> Vec<RunSummary> {
    let made = evidence.runs.iter().filter(|(request, _)| !matches!(request, Request::Pieced { .. }));
    let summaries = made.map(|(request, run)| RunSummary {
        kind: request.kind().into(),
        seconds: run.seconds,
        cached: run.cached,
    });
    summaries.collect()
}

fn coverage(proofs: &[Proof], evidence: &Evidence) -> Coverage {
    let others = evidence.runs.iter().flat_map(|(_, run)| &run.instruments).map(String::as_str);
    let instruments: Vec<&str> = ["probes"].into_iter().chain(BTreeSet::from_iter(others)).collect();
    let changed = || proofs.iter().filter(|proof| proof.statement.status == Status::Changed);
    let missed =
        || changed().filter(|proof| proof.unmet.iter().any(|unmet| unmet.code() == Code::NotExecuted));
    let places =
        BTreeSet::from_iter(missed().map(|proof| (&proof.statement.file, proof.statement.span.line)));
    let total = changed().count();
    Coverage {
        tool: instruments.join(" and "),
        changed_statements: StatementCounts {
            total,
            covered: total - missed().count(),
            proven: changed().filter(|proof| proof.codes().is_empty()).count(),
        },
        uncovered: places.into_iter().map(|(file, line)| Place { file: file.clone(), line }).collect(),
    }
}

fn reason(judgement: &Judgement, tests: &TestCounts, statements: &StatementCounts) -> String {
    if let Some(first) = judgement.findings.first() {
        return Finding::from(first.clone()).headline();
    }
    let carried = tests.carried_over.map(|number| format!(", {number} of them carried over from the base"));
    let passing =
        format!("The whole suite passes ({}{})", count(tests.passed, "test"), carried.unwrap_or_default());
    let removes_code = judgement.proofs.iter().any(|proof| proof.statement.status == Status::Removed);
    let reverted = judgement.proofs.iter().filter(|proof| proof.is_by_reverting()).count();
    let pieces = reverted + judgement.pieces.values().map(Vec::len).sum::<usize>();
    let executed = match statements.total - reverted {
        0 if removes_code => ", and its tests executed what the change removes".to_owned(),
        0 if pieces == 0 => ", and the change touches no statement of source".to_owned(),
        0 => String::new(),
        total if reverted > 0 => format!(" and executes {}", count(total, "changed statement")),
        1 => " and executes the changed statement".to_owned(),
        total => format!(" and executes all {total} changed statements"),
    };
    match pieces {
        0 => format!("{passing}{executed}."),
        1 => format!("{passing}{executed}. Reverting proved 1 piece of the change: a test fails without it."),
        _ => format!(
            "{passing}{executed}. Reverting proved {pieces} pieces of the change: a test fails without each."
        ),
    }
}

fn gates(findings: &[model::Finding], candidate: Option<&Run>) -> Gates {
    let gate = |codes: &[Code]| {
        let blocker = findings.iter().find(|finding| codes.contains(&finding.code));
        Gate {
            passed: Some(blocker.is_none()),
            blocking_reason: blocker.map(|finding| finding.message.clone()),
        }
    };
    let mut gates = Gates {
        syntax: gate(&[Code::SyntaxError]),
        imports: gate(&[Code::ImportBroken]),
        tests: gate(&SUITE_FAILURES),
    };
    if gates.syntax.passed == Some(false) {
        gates.imports.passed = None;
    }
    if candidate.is_none() {
        gates.tests.passed = None;
    }
    gates
}
