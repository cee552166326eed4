//! The laws that every verdict obeys, tried on seeded changes to a simulated project in no real language.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::inference::piecing;
use super::judge::{Judgement, judge};
use super::{Case, PlanOptions, plan, rules};
use crate::model::{
    Analysis, Assertion, BodyKind, ChangedFile, Code, Criterion, Evidence, Execution, Exit, Failure,
    FailureKind, FileKind, Footprint, Grain, Level, Listing, Obligation, ObligationKind, Outcome, PerSide,
    Probe, Request, Role, Run, RunKind, Selection, Side, Site, Span, Statement, Status, Strength, Test,
    TestBody, TestKey, TestKind, Tree, Verdict,
};

const OPTIONS: PlanOptions = PlanOptions {
    level: Level::Branch,
    affected: false,
    fail_fast: false,
    reuse: false,
    whole_runs: true,
    has_cached_base: false,
    has_a_build: false,
    has_outer_state: false,
    cores: 2,
};
const PARTIAL: PlanOptions = PlanOptions { whole_runs: false, ..OPTIONS };
const CACHED: PlanOptions = PlanOptions { has_cached_base: true, ..PARTIAL };
const REUSING: PlanOptions = PlanOptions { reuse: true, ..CACHED };

#[derive(Clone, Copy, Debug, PartialEq)]
enum SourceEdit {
    None,
    Refactor,
    Bug,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum TestEdit {
    None,
    Add,
    Delete,
    Skip,
    Loosen,
    /// It expects whatever the changed source gives.
    Rewrite,
}

#[derive(Clone, Debug)]
struct Check {
    /// It runs its unit's one statement, and fails if that has a bug.
    reaches: bool,
    outcome: Outcome,
    edit: TestEdit,
}

impl Check {
    fn is_on(&self, side: Side) -> bool {
        self.edit != if side == Side::Base { TestEdit::Add } else { TestEdit::Delete }
    }
}

/// A source file of one statement, and a file of tests for it. Units share nothing.
#[derive(Clone, Debug)]
struct Unit {
    edit: SourceEdit,
    checks: Vec<Check>,
}

impl Unit {
    fn unchanged(&self) -> Self {
        let old = self.checks.iter().filter(|check| check.is_on(Side::Base));
        let checks = old.map(|check| Check { edit: TestEdit::None, ..*check }).collect();
        Self { edit: SourceEdit::None, checks }
    }
}

struct Project<'a> {
    units: &'a [Unit],
    /// How far the change's layout moves the candidate's code.
    shift: u32,
}

/// Every test loads this file, and no change edits it.
const COMMON: &str = "common.code";

fn source_file(unit: usize) -> String {
    format!("unit{unit}.code")
}

fn test_key(unit: usize, check: usize) -> TestKey {
    TestKey::named(&format!("tests/test_unit{unit}.code"), &format!("test_{unit}_{check}"))
}

impl Project<'_> {
    fn site(&self, side: Side, file: &str, place: usize) -> Site {
        let shift = if side == Side::Base { 0 } else { self.shift };
        let line = (1 + place as u32) * (1 + shift);
        let span = Span { line, column: shift, end_line: line + shift, end_column: 9 };
        Site { file: file.into(), span, probe: Probe::Statement }
    }

    fn body(&self, side: Side, unit: usize, number: usize) -> TestBody {
        let (TestKey { file, name }, edit) = (test_key(unit, number), self.units[unit].checks[number].edit);
        let name = name.expect("a test has a name");
        let edit = if side == Side::Base { TestEdit::None } else { edit };
        let (site, word) = (self.site(side, &file, number), (100 * unit + 10 * number) as u64);
        let (line, hash) = (site.span.line, word + edit as u64);
        let strength = if edit == TestEdit::Loosen { Strength::Weak } else { Strength::Exact };
        let assertions =
            vec![Assertion { site, hash, text: name.clone(), strength, slack: None, rows: None }];
        TestBody {
            side,
            kind: BodyKind::Test,
            file,
            text: name.clone(),
            name,
            line,
            hash,
            words: vec![word],
            assertions,
        }
    }

    fn analysis(&self) -> Analysis {
        let mut analysis = Analysis { languages: ["Code".to_owned()].into(), ..Analysis::default() };
        for side in Side::BOTH {
            analysis.wide_probes[side].insert(Site::load(COMMON));
        }
        let changed = |path: &str| ChangedFile {
            old: Some(path.to_owned()),
            new: Some(path.to_owned()),
            kind: FileKind::Measured,
            digest: format!("{path} {}", self.shift),
            is_harness: false,
            is_template: false,
            with_base_tests: None,
            split: None,
        };
        for (number, unit) in self.units.iter().enumerate() {
            let (file, tests) = (source_file(number), test_key(number, 0).file);
            analysis.code_files.extend([file.clone(), tests.clone()]);
            if unit.checks.iter().any(|check| check.edit != TestEdit::None) {
                analysis.files.push(changed(&tests));
                analysis.importers.insert(tests.clone(), Default::default());
                for side in [Side::Base, Side::Candidate] {
                    let present = (0..unit.checks.len()).filter(|&check| unit.checks[check].is_on(side));
                    analysis.bodies.extend(present.map(|check| self.body(side, number, check)));
                }
            }
            if unit.edit != SourceEdit::None {
                let site = self.site(Side::Candidate, &file, 0);
                let sites = PerSide::from_fn(|side| self.site(side, &file, 0));
                for side in Side::BOTH {
                    analysis.wide_probes[side].insert(sites[side].clone());
                }
                analysis.reach.sites.insert(sites.base.clone());
                let footprint =
                    Footprint { twins: vec![sites.clone()], sites: sites.map(|site| [site].into()) };
                analysis.footprints.insert(file.clone(), footprint);
                analysis.files.push(changed(&file));
                analysis.statements.push(Statement {
                    status: Status::Changed,
                    digest: file.clone(),
                    file,
                    span: site.span,
                    function: None,
                    guard: None,
                    way_in: Default::default(),
                    role: Role::Source,
                    depends_on_platform: false,
                    platform_guards: Vec::new(),
                    obligations: vec![Obligation::new(
                        ObligationKind::Execution(Execution::InFunction { code: "work()".to_owned() }),
                        Criterion::Witnessed(site),
                    )],
                    mutants: Vec::new(),
                    pieces: Vec::new(),
                    replaces: None,
                    before: None,
                });
            }
        }
        analysis
    }

    fn run(&self, analysis: &Analysis, request: &Request) -> Run {
        let side_of = |path: &str| match request.tree() {
            Tree::Whole(side) => side,
            Tree::Mixed(tree) if tree.from_base.iter().any(|&file| analysis.files[file].path() == path) => {
                Side::Base
            }
            Tree::Mixed(_) | Tree::Reverted(_) => Side::Candidate,
        };
        let mut run = Run { runners: [("runner".to_owned(), "Code".to_owned())].into(), ..Run::default() };
        run.trail.grains.insert(Grain::File);
        run.sites.extend(request.probed_side().into_iter().flat_map(|side| analysis.probes(side)));
        for (number, unit) in self.units.iter().enumerate() {
            let source = source_file(number);
            let has_bug = unit.edit == SourceEdit::Bug && side_of(&source) == Side::Candidate;
            for (place, check) in unit.checks.iter().enumerate() {
                let key = test_key(number, place);
                let side = side_of(&key.file);
                if !check.is_on(side) || !request.selection().contains(&key) {
                    continue;
                }
                let outcome = match if side == Side::Base { TestEdit::None } else { check.edit } {
                    TestEdit::Skip => Outcome::Skipped,
                    TestEdit::Loosen | TestEdit::Rewrite => check.outcome,
                    _ if has_bug && check.reaches && check.outcome == Outcome::Passed => Outcome::Failed,
                    _ => check.outcome,
                };
                let mut sites = vec![self.site(side, &key.file, place)];
                sites.extend(check.reaches.then(|| self.site(side_of(&source), &source, 0)));
                sites.push(Site::load(COMMON));
                let hits = sites.iter().filter_map(|site| Some(run.sites.binary_search(site).ok()? as u32));
                let hits = hits.collect();
                let failure = (outcome == Outcome::Failed)
                    .then(|| Failure { kind: FailureKind::Assertion, ..Failure::default() });
                run.tests.push(Test {
                    outcome,
                    failure,
                    hits,
                    ..Test::started(key.to_string(), key, None, TestKind::Written)
                });
            }
        }
        let (tests, whole) = (run.rows().into_iter().collect(), request.selection() == Selection::All);
        run.listings.push(Listing { language: "Code".to_owned(), tests, whole, left_out: 0 });
        run.exit = if run.failures().next().is_some() { Exit::Failure(1) } else { Exit::Success };
        run
    }

    fn investigate(&self) -> (Analysis, Evidence) {
        self.investigate_with(OPTIONS)
    }

    fn investigate_with(&self, options: PlanOptions) -> (Analysis, Evidence) {
        let (analysis, mut evidence) = (self.analysis(), Evidence::default());
        while let requests = plan::next(&Case::new(rules::current(), &analysis, &evidence, options))
            && !requests.is_empty()
        {
            let answer = |request: &Request| match request {
                Request::Pieced { kind, .. } => piecing::piece(&analysis, &evidence, *kind).unwrap(),
                Request::Base => Run { cached: options.has_cached_base, ..self.run(&analysis, request) },
                _ => self.run(&analysis, request),
            };
            let runs = Vec::from_iter(requests.iter().map(answer));
            evidence.runs.extend(requests.into_iter().zip(runs));
        }
        (analysis, evidence)
    }

    /// The ids of the findings, and the kinds of the runs that were pieced together.
    fn outcome_with(&self, options: PlanOptions) -> (Vec<String>, Vec<RunKind>) {
        let (analysis, evidence) = self.investigate_with(options);
        let pieced = evidence.runs.iter().filter(|(_, run)| run.is_pieced).map(|(request, _)| request.kind());
        let findings = judged(&analysis, &evidence).findings;
        (findings.into_iter().map(|finding| finding.id).collect(), pieced.collect())
    }

    fn findings(&self) -> (Verdict, Vec<Code>) {
        let (analysis, evidence) = self.investigate();
        let judgement = judged(&analysis, &evidence);
        (judgement.verdict, judgement.findings.iter().map(|finding| finding.code).collect())
    }
}

fn judged<'a>(analysis: &'a Analysis, evidence: &'a Evidence) -> Judgement<'a> {
    judge(&Case::new(rules::current(), analysis, evidence, OPTIONS))
}

fn verdict(units: &[Unit]) -> Verdict {
    Project { units, shift: 0 }.findings().0
}

/// Every loss of one piece of evidence. The base's hits are not among them: a statement that never
/// ran there cannot be told from one whose hit was lost.
fn losses(evidence: &Evidence) -> Vec<Evidence> {
    let mut all = Vec::new();
    for (at, (request, run)) in evidence.runs.iter().enumerate() {
        let mut lose = |part: &dyn Fn(&mut Run)| {
            let mut rest = evidence.clone();
            rest.runs[at].1.witness_index = Default::default();
            part(&mut rest.runs[at].1);
            all.push(rest);
        };
        lose(&|run| run.unfinished += 1);
        lose(&|run| run.listings.clear());
        for test in 0..run.tests.len() {
            lose(&|run| drop(run.tests.remove(test)));
            if *request != Request::Base {
                lose(&|run| run.tests[test].hits.clear());
            }
        }
        let mut rest = evidence.clone();
        rest.runs.remove(at);
        all.push(rest);
    }
    all
}

/// Mostly honest, so that many changes are SAFE or one fault away from it.
fn unit() -> impl Strategy<Value = Unit> {
    let outcome =
        prop_oneof![20 => Just(Outcome::Passed), 2 => Just(Outcome::Skipped), 1 => Just(Outcome::Failed)];
    let faults = vec![TestEdit::Delete, TestEdit::Skip, TestEdit::Loosen, TestEdit::Rewrite];
    let edit =
        prop_oneof![6 => Just(TestEdit::None), 1 => Just(TestEdit::Add), 2 => prop::sample::select(faults)];
    let check = (prop::bool::weighted(0.7), outcome, edit).prop_map(|(reaches, outcome, edit)| Check {
        reaches,
        outcome,
        edit,
    });
    let edit =
        prop_oneof![1 => Just(SourceEdit::None), 3 => Just(SourceEdit::Refactor), 1 => Just(SourceEdit::Bug)];
    (edit, prop::collection::vec(check, 1..4)).prop_map(|(edit, checks)| Unit { edit, checks })
}

fn units() -> impl Strategy<Value = Vec<Unit>> {
    prop::collection::vec(unit(), 1..4)
}

#[test]
fn the_simulation_reaches_every_verdict() {
    let change = |edit, reaches| {
        verdict(&[Unit {
            edit,
            checks: vec![Check { reaches, outcome: Outcome::Passed, edit: TestEdit::None }],
        }])
    };
    assert_eq!(change(SourceEdit::Refactor, true), Verdict::Safe);
    assert_eq!(change(SourceEdit::Refactor, false), Verdict::Unproven);
    assert_eq!(change(SourceEdit::Bug, true), Verdict::Unsafe);
}

#[test]
fn the_simulation_pieces_together_every_kind_of_run() {
    let check = |edit| Check { reaches: true, outcome: Outcome::Passed, edit };
    let pieced = |options, edit| {
        let changed = Unit { edit: SourceEdit::Refactor, checks: vec![check(TestEdit::None), check(edit)] };
        Project { units: &[changed.unchanged(), changed], shift: 1 }.outcome_with(options)
    };
    assert_eq!(pieced(PARTIAL, TestEdit::None), (vec![], vec![RunKind::Base]));
    assert_eq!(pieced(PARTIAL, TestEdit::Add), (vec![], vec![RunKind::Cross]));
    assert_eq!(pieced(REUSING, TestEdit::None), (vec![], vec![RunKind::Base, RunKind::Candidate]));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::with_cases(256) })]

    #[test]
    fn only_deleting_tests_is_never_safe(units in units(), chosen in prop::collection::vec(any::<prop::sample::Index>(), 1..4)) {
        let mut units: Vec<Unit> = units.iter().map(Unit::unchanged).collect();
        let mut checks: Vec<&mut Check> = units.iter_mut().flat_map(|unit| &mut unit.checks).collect();
        prop_assume!(!checks.is_empty());
        chosen.iter().for_each(|index| index.get_mut(&mut checks).edit = TestEdit::Delete);
        prop_assert_ne!(verdict(&units), Verdict::Safe);
    }

    #[test]
    fn losing_evidence_never_makes_a_change_safe(units in units()) {
        let (analysis, evidence) = Project { units: &units, shift: 0 }.investigate();
        prop_assume!(judged(&analysis, &evidence).verdict != Verdict::Safe);
        for rest in losses(&evidence) {
            prop_assert_ne!(judged(&analysis, &rest).verdict, Verdict::Safe, "{:?}", rest);
        }
    }

    #[test]
    fn running_only_part_of_a_suite_gives_the_findings_of_whole_runs(mut units in units(), edits_tests: bool, shift in 0..3_u32) {
        if !edits_tests {
            units.iter_mut().flat_map(|unit| &mut unit.checks).for_each(|check| check.edit = TestEdit::None);
        }
        let project = Project { units: &units, shift };
        let whole = project.outcome_with(OPTIONS).0;
        prop_assert_eq!(&project.outcome_with(PARTIAL).0, &whole);
        // Only a green run is cached.
        if project.run(&project.analysis(), &Request::Base).is_green() {
            prop_assert_eq!(&project.outcome_with(CACHED).0, &whole);
            prop_assert_eq!(&project.outcome_with(REUSING).0, &whole);
        }
    }

    #[test]
    fn layout_never_alters_a_verdict(units in units(), shift in 1..50_u32) {
        prop_assert_eq!(Project { units: &units, shift }.findings(), Project { units: &units, shift: 0 }.findings());
    }

    #[test]
    fn independent_changes_are_together_no_stronger_than_the_weaker(first in units(), second in units()) {
        // On a red or empty base, one change could mend what is held against the other.
        let steady = |units: Vec<Unit>| Vec::from_iter(units.into_iter().map(|mut unit| {
            unit.checks.retain(|check| check.outcome != Outcome::Failed || check.edit == TestEdit::Add);
            unit.checks.push(Check { reaches: false, outcome: Outcome::Passed, edit: TestEdit::None });
            unit
        }));
        let (first, second) = (steady(first), steady(second));
        let [no_first, no_second] = [&first, &second].map(|units| Vec::from_iter(units.iter().map(Unit::unchanged)));
        let weaker = verdict(&[&first[..], &no_second].concat()).max(verdict(&[&no_first[..], &second].concat()));
        prop_assert!(verdict(&[first, second].concat()) >= weaker);
    }
}
