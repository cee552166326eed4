//! Proof by reverting, tried on a simulated suite and one changed file of data.

use std::cell::Cell;
use std::collections::BTreeSet;

use crate::engine::judge::judge;
use crate::engine::policy::{Allowance, Judged, Policy};
use crate::engine::{Case, PlanOptions, plan, rules};
use crate::model::{
    Analysis, Attempt, ChangedFile, Code, Cut, Edit, Evidence, Exit, Failure, FailureKind, FileKind, Finding,
    Listing, Outcome, Piece, Request, Revert, Run, RunKind, Selection, Side, Split, Syntax, Test, TestKey,
    TestKind, Unmeasurable, Verdict,
};

const FILE: &str = "rates.data";

/// What a test meets in one run.
struct Situation<'a> {
    /// The numbers of the pieces that are taken back.
    reverted: BTreeSet<usize>,
    request: &'a Request,
}

enum Reaction {
    Passes,
    Fails,
    Raises(&'static str),
    DoesNotLoad,
}

fn fails_if(condition: bool) -> Reaction {
    if condition { Reaction::Fails } else { Reaction::Passes }
}

/// A file whose piece number `n` is on line `n + 1`, and one test.
struct Project<'a> {
    pieces: usize,
    syntax: Syntax,
    is_opened: bool,
    has_budget: bool,
    test: &'a dyn Fn(&Situation) -> Reaction,
}

impl<'a> Project<'a> {
    fn new(pieces: usize, test: &'a dyn Fn(&Situation) -> Reaction) -> Self {
        Self { pieces, syntax: Syntax::Known, is_opened: true, has_budget: true, test }
    }

    fn analysis(&self) -> Analysis {
        let piece = |number: usize| Piece {
            name: format!("piece {number}"),
            side: Side::Candidate,
            lines: Some(number as u32 + 1..=number as u32 + 1),
            reverts: vec![Revert::editing(0, vec![Edit::deleting(number..number + 1)])],
            erasures: Vec::new(),
            syntax: self.syntax.clone(),
        };
        let file = ChangedFile {
            old: Some(FILE.to_owned()),
            new: Some(FILE.to_owned()),
            kind: FileKind::Unmeasured(Unmeasurable::NotCode),
            digest: FILE.to_owned(),
            is_harness: false,
            is_template: false,
            with_base_tests: None,
            split: Some(Split::Pieces((0..self.pieces).map(piece).collect())),
        };
        Analysis { files: vec![file], ..Analysis::default() }
    }

    fn reverted(&self, request: &Request) -> BTreeSet<usize> {
        match request {
            Request::Revert { revert, .. } if revert.edits.is_empty() => (0..self.pieces).collect(),
            Request::Revert { revert, .. } => revert.edits[&0].iter().map(|edit| edit.range.start).collect(),
            _ => BTreeSet::new(),
        }
    }

    fn run(&self, request: &Request) -> Run {
        if request.kind() == RunKind::Revert && !self.has_budget {
            return Run { exit: Exit::TimedOut, cut: Some(Cut::OutOfBudget), ..Run::default() };
        }
        let key = TestKey::named("tests/test_prices.code", "test_prices");
        let mut test = Test::started(key.to_string(), key.clone(), None, TestKind::Written);
        let failure = Failure { kind: FailureKind::Assertion, ..Failure::default() };
        (test.outcome, test.failure) =
            match (self.test)(&Situation { reverted: self.reverted(request), request }) {
                Reaction::Passes => (Outcome::Passed, None),
                Reaction::Fails => (Outcome::Failed, Some(failure)),
                Reaction::Raises(class) => {
                    let error_class = Some(class.to_owned());
                    (
                        Outcome::Failed,
                        Some(Failure { error_class, signature: class.to_owned(), ..Failure::default() }),
                    )
                }
                Reaction::DoesNotLoad => {
                    test.key = TestKey::whole_file(&key.file);
                    (Outcome::Uncollectable, None)
                }
            };
        let whole = request.selection() == Selection::All;
        Run {
            exit: if test.has_passed() { Exit::Success } else { Exit::Failure(1) },
            tests: vec![test],
            runners: [("runner".to_owned(), "Code".to_owned())].into(),
            listings: vec![Listing {
                language: "Code".to_owned(),
                tests: vec![(key, 1)],
                whole,
                left_out: 0,
            }],
            unopened: if self.is_opened { BTreeSet::new() } else { [FILE.to_owned()].into() },
            ..Run::default()
        }
    }

    fn evidence(&self) -> Evidence {
        let (analysis, mut evidence) = (self.analysis(), Evidence::default());
        while let requests =
            plan::next(&Case::new(rules::current(), &analysis, &evidence, PlanOptions::default()))
            && !requests.is_empty()
        {
            evidence.runs.extend(requests.into_iter().map(|request| (request.clone(), self.run(&request))));
        }
        evidence
    }

    fn findings_from(&self, evidence: &Evidence) -> Vec<Finding> {
        judge(&Case::new(rules::current(), &self.analysis(), evidence, PlanOptions::default())).findings
    }

    /// The lines that the findings point at.
    fn unproven(&self) -> Vec<u32> {
        let findings = self.findings_from(&self.evidence());
        assert!(findings.iter().all(|finding| !finding.lines.is_empty()), "{findings:?}");
        findings.into_iter().flat_map(|finding| finding.lines).collect()
    }
}

#[test]
fn only_the_pieces_that_a_test_misses_are_proven() {
    assert!(Project::new(3, &|run| fails_if(!run.reverted.is_empty())).unproven().is_empty());
    assert_eq!(Project::new(3, &|run| fails_if(run.reverted.contains(&1))).unproven(), [1, 3]);
}

#[test]
fn a_failure_that_does_not_repeat_proves_nothing() {
    let has_failed = Cell::new(false);
    let once = |run: &Situation| fails_if(!run.reverted.is_empty() && !has_failed.replace(true));
    assert_eq!(Project::new(1, &once).unproven(), [1]);
}

#[test]
fn a_test_that_fails_alone_proves_nothing() {
    assert_eq!(Project::new(1, &|run| fails_if(run.request.selection() != Selection::All)).unproven(), [1]);
}

#[test]
fn a_revert_that_only_breaks_things_proves_nothing() {
    let raising = |class| {
        move |run: &Situation| {
            if run.reverted.is_empty() { Reaction::Passes } else { Reaction::Raises(class) }
        }
    };
    assert!(Project::new(1, &raising("KeyError")).unproven().is_empty());
    assert_eq!(Project::new(1, &raising("SyntaxError")).unproven(), [1]);
    let unloadable =
        |run: &Situation| if run.reverted.is_empty() { Reaction::Passes } else { Reaction::DoesNotLoad };
    assert_eq!(Project::new(1, &unloadable).unproven(), [1]);
}

#[test]
fn in_an_unknown_format_a_crash_must_be_the_one_that_the_base_gives() {
    let test = |run: &Situation| match (run.reverted.contains(&0), run.reverted.contains(&1)) {
        (true, _) => Reaction::Raises("NoSuchColumn"),
        (false, true) => Reaction::Raises("StrayComma"),
        (false, false) => Reaction::Passes,
    };
    let syntax = Syntax::Unknown { own_words: BTreeSet::new() };
    assert_eq!(Project { syntax, ..Project::new(2, &test) }.unproven(), [2]);
}

#[test]
fn pieces_that_no_test_needs_cost_one_run_together_and_an_unopened_file_costs_none() {
    let project = Project::new(100, &|_| Reaction::Passes);
    assert_eq!(project.evidence().all(RunKind::Revert).count(), 1);
    assert_eq!(project.unproven().len(), 100);
    let project = Project { is_opened: false, ..project };
    let evidence = project.evidence();
    assert_eq!(evidence.all(RunKind::Revert).count(), 0);
    assert_eq!(project.findings_from(&evidence).len(), 1);
}

#[test]
fn losing_any_run_of_a_proof_loses_the_proof() {
    let project = Project::new(1, &|run| fails_if(!run.reverted.is_empty()));
    let evidence = project.evidence();
    for place in 0..evidence.runs.len() {
        let mut rest = evidence.clone();
        rest.runs.remove(place);
        assert!(!project.findings_from(&rest).is_empty());
    }
}

#[test]
fn a_budget_that_ran_out_is_incomplete_evidence_which_the_old_allowance_excuses() {
    let project = Project { has_budget: false, ..Project::new(1, &|_| Reaction::Passes) };
    let findings = project.findings_from(&project.evidence());
    let codes: Vec<Code> = findings.iter().map(|finding| finding.code).collect();
    assert_eq!(codes, [Code::EvidenceIncomplete, Code::UnmeasuredFile]);
    let judged = Judged {
        earlier: Default::default(),
        verdict: Verdict::Unproven,
        findings,
        about_changed_statements: BTreeSet::new(),
        percent_proven: None,
        has_proving_test: false,
    };
    let policy =
        Policy { allow: vec![Allowance { code: Code::UnmeasuredFile, paths: None }], ..Policy::default() };
    assert_eq!(policy.decide(&judged).exit_code, 0);
}

#[test]
fn one_shard_can_prove_a_piece_but_not_lend_its_control_to_another() {
    let merged = |shards: Vec<Evidence>| {
        let runs = shards.iter().flat_map(|shard| shard.runs.clone()).collect();
        Evidence { runs, shards }
    };
    let blind = Project::new(1, &|_| Reaction::Passes);
    let honest = Project::new(1, &|run| fails_if(!run.reverted.is_empty()));
    assert!(blind.findings_from(&merged(vec![blind.evidence(), honest.evidence()])).is_empty());

    let lonely = Project::new(1, &|run| fails_if(run.request.selection() != Selection::All));
    let mut only_a_control = honest.evidence();
    only_a_control
        .runs
        .retain(|(request, _)| !matches!(request, Request::Revert { attempt: Attempt::Repeat, .. }));
    assert_eq!(blind.findings_from(&merged(vec![only_a_control, lonely.evidence()])).len(), 1);
}
