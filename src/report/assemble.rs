//! Puts a judgement into the stored format.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::*;
use crate::engine::Case;
use crate::engine::inference::proofs::Proof;
use crate::engine::judge::Judgement;
use crate::model::text::count;
use crate::model::{self, Analysis, Outcome, PerSide, Role, RunKind, Status};
use crate::project::Project;

/// A file above this size is shown without its lines, unless it is code.
const SHOWN_BYTES: usize = 256 * 1024;
const EXCERPT_STATEMENTS: usize = 12;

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
        let pointed_at = findings.iter().filter(|it| it.line().is_some()).filter_map(|it| it.file.as_deref());
        for path in BTreeSet::from_iter(analysis.files.iter().flat_map(|file| file.paths()).chain(pointed_at))
        {
            let is_shown = |text: &String| {
                !text.contains('\0') && (text.len() <= SHOWN_BYTES || analysis.code_files.contains(path))
            };
            for side in [Side::Base, Side::Candidate] {
                self.texts[side]
                    .extend(project.text(side, path).filter(is_shown).map(|it| (path.to_owned(), it)));
            }
        }
    }
}

pub fn with_excerpts(findings: &[model::Finding], frame: &ReportContext) -> Vec<Finding> {
    let mut lines_of: BTreeMap<(Side, &str), Vec<&str>> = BTreeMap::new();
    let mut findings_with = Vec::new();
    for finding in findings {
        let (side, file) = (finding.side, finding.file.as_deref().unwrap_or_default());
        let lines = lines_of
            .entry((side, file))
            .or_insert_with(|| frame.text(side, file).into_iter().flat_map(str::lines).collect());
        let wanted = finding
            .lines
            .iter()
            .take(EXCERPT_STATEMENTS)
            .flat_map(|&line| line.saturating_sub(1).max(1)..=line + 1);
        let shown = BTreeSet::from_iter(wanted)
            .into_iter()
            .filter_map(|line| Some((line, *lines.get(line as usize - 1)?)));
        let excerpt = shown
            .filter(|(_, text)| !text.trim().is_empty())
            .map(|(line, text)| SourceLine { line, text: text.chars().take(200).collect() });
        findings_with.push(Finding { excerpt: excerpt.collect(), ..finding.clone().into() });
    }
    findings_with
}

/// The report's policy is the verdict's own; [`crate::engine::policy`] may then change it.
pub fn assemble(case: &Case, judgement: &Judgement, frame: &ReportContext) -> Report {
    let Case { analysis, evidence, .. } = case;
    let candidate = evidence.run(RunKind::Candidate).or(evidence.run(RunKind::FirstLook));
    let outcomes = |is: fn(Outcome) -> bool| {
        candidate.map_or(0, |run| run.tests.iter().filter(|it| is(it.outcome)).count())
    };
    let tests = TestCounts {
        passed: outcomes(|it| it == Outcome::Passed),
        failed: outcomes(Outcome::is_failure),
        skipped: outcomes(|it| it == Outcome::Skipped),
        expected_failures: outcomes(|it| it == Outcome::ExpectedFailure),
    };
    let instruments = evidence.runs.iter().flat_map(|(_, run)| &run.instruments).map(String::as_str);
    let tool =
        ["probes"].into_iter().chain(BTreeSet::from_iter(instruments)).collect::<Vec<_>>().join(" and ");
    let coverage = coverage(&judgement.proofs, tool);
    let changed_files: Vec<String> = analysis.files.iter().map(|file| file.path().to_owned()).collect();
    let witnesses = judgement
        .proofs
        .iter()
        .filter(|it| it.statement.status == Status::Changed)
        .flat_map(|it| &it.witnesses);
    let runs = evidence.runs.iter().map(|(request, run)| RunSummary {
        kind: request.kind().into(),
        seconds: run.seconds,
        cached: run.cached,
    });
    let runners = candidate.into_iter().flat_map(|run| run.runners.keys().cloned()).collect();
    Report {
        report_version: VERSION,
        engine_version: case.rules.version,
        tool_version: env!("CARGO_PKG_VERSION").to_owned(),
        verdict: judgement.verdict,
        reason: reason(judgement, &tests, &coverage.changed_statements),
        level: frame.level,
        findings: with_excerpts(&judgement.findings, frame),
        gates: gates(&judgement.findings, candidate.is_some()),
        test_files_changed: changed_files
            .iter()
            .filter(|path| case.roles.of(path) == Role::Test)
            .cloned()
            .collect(),
        changed_files,
        coverage,
        hunks: hunks::hunks(case, judgement, frame, evidence.run(RunKind::Candidate).is_some()),
        witnesses: BTreeSet::from_iter(witnesses.map(|test| test.id.as_str()))
            .into_iter()
            .map(str::to_owned)
            .collect(),
        proving_tests: judgement.proving_tests.clone(),
        tests,
        test_scope: judgement.scope.clone().into(),
        policy: Policy {
            exit_code: crate::engine::policy::exit_code(judgement.verdict),
            ..Policy::default()
        },
        subject: frame.subject.clone(),
        environment: Environment { runners, ..frame.environment.clone() },
        runs: runs.collect(),
        notes: frame.notes.clone(),
    }
}

fn coverage(proofs: &[Proof], tool: String) -> Coverage {
    let changed = || proofs.iter().filter(|proof| proof.statement.status == Status::Changed);
    let missed = || changed().filter(|proof| proof.codes().contains(&Code::NotExecuted));
    let places =
        BTreeSet::from_iter(missed().map(|proof| (&proof.statement.file, proof.statement.span.line)));
    let (total, proven) = (changed().count(), changed().filter(|proof| proof.codes().is_empty()).count());
    let uncovered = places.into_iter().map(|(file, line)| Place { file: file.clone(), line }).collect();
    Coverage {
        tool,
        changed_statements: StatementCounts { total, covered: total - missed().count(), proven },
        uncovered,
    }
}

fn reason(judgement: &Judgement, tests: &TestCounts, statements: &StatementCounts) -> String {
    let passing = format!("The whole suite passes ({})", count(tests.passed, "test"));
    let removed = judgement.proofs.iter().filter(|proof| proof.statement.status == Status::Removed).count();
    match (judgement.findings.first().cloned().map(Finding::from), statements.total) {
        (Some(first), _) => match first.place().filter(|_| first.line.is_some() && first.tests.is_empty()) {
            Some(place) => format!("{place}: {}", first.message),
            None => first.message.clone(),
        },
        (None, 0) if removed == 0 => format!("{passing}, and the change touches no statement of source."),
        (None, 0) => format!("{passing}, and its tests executed what the change removes."),
        (None, 1) => format!("{passing} and executes the changed statement."),
        (None, total) => format!("{passing} and executes all {total} changed statements."),
    }
}

fn gates(findings: &[model::Finding], has_run: bool) -> Gates {
    let gate = |has_run: bool, codes: &[Code]| {
        let blocking_reason =
            findings.iter().find(|it| codes.contains(&it.code)).map(|it| it.message.clone());
        Gate { passed: has_run.then_some(blocking_reason.is_none()), blocking_reason }
    };
    let syntax = gate(true, &[Code::SyntaxError]);
    let red = [
        Code::TestRegressed,
        Code::BaselineFailing,
        Code::TestFlaky,
        Code::CommandFailed,
        Code::Timeout,
        Code::NoTestsRan,
    ];
    Gates {
        imports: gate(syntax.passed == Some(true), &[Code::ImportBroken]),
        tests: gate(has_run, &red),
        syntax,
    }
}
