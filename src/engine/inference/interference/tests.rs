//! The search, on a simulated project of many one-line functions.

use std::collections::BTreeSet;

use crate::engine::judge::judge;
use crate::engine::{Case, PlanOptions, plan, rules};
use crate::model::{
    Analysis, Code, Evidence, Exit, Failure, Function, Listing, Outcome, Probe, RegionMap, Request, Role,
    Run, RunKind, Side, Site, Span, Statement, Status, Test, TestKey, TestKind,
};

const FILE: &str = "many.code";
const FUNCTIONS: u32 = 500;

/// What goes wrong in a run.
enum Fault {
    Test(String),
    Command,
}

fn analysis() -> Analysis {
    let mut analysis = Analysis::default();
    let span = |line, column| Span { line, column, end_line: line, end_column: 9 };
    let site = |line| Site { file: FILE.into(), span: span(line, 4), probe: Probe::Statement };
    let statement = |line| Statement {
        status: Status::Removed,
        file: FILE.to_owned(),
        span: span(line, 4),
        role: Role::Source,
        digest: format!("{line}"),
        function: Some(Function { name: format!("f{line}"), entry: site(line) }),
        guard: None,
        way_in: Default::default(),
        depends_on_platform: false,
        platform_guards: Vec::new(),
        obligations: Vec::new(),
        mutants: Vec::new(),
        pieces: Vec::new(),
        replaces: None,
        before: None,
    };
    analysis.statements = (1..=FUNCTIONS).map(statement).collect();
    analysis.wide_probes.base = (1..=FUNCTIONS).map(site).collect();
    analysis
}

fn run(analysis: &Analysis, request: &Request, fault: impl FnOnce(&[Site]) -> Option<Fault>) -> Run {
    let sites = request.probed_side().map_or(Vec::new(), |side| {
        RegionMap::new(&analysis.statements, side)
            .without(&Vec::from_iter(analysis.probes(side)), &request.unprobed())
    });
    let key = TestKey::named("tests/test.code", "test");
    let listing =
        Listing { language: "Code".to_owned(), tests: vec![(key.clone(), 1)], whole: true, left_out: 0 };
    let mut test = Test::started(key.to_string(), key, None, TestKind::Written);
    test.outcome = Outcome::Passed;
    let fault = fault(&sites);
    let exit = if fault.is_some() { Exit::Failure(1) } else { Exit::Success };
    if let Some(Fault::Test(message)) = fault {
        test.outcome = Outcome::Failed;
        test.failure = Some(Failure { message, ..Failure::default() });
    }
    let runners = [("runner".to_owned(), "Code".to_owned())].into();
    Run { exit, sites, runners, tests: vec![test], listings: vec![listing], ..Run::default() }
}

struct Found {
    unprobed: BTreeSet<String>,
    trials: usize,
    codes: Vec<Code>,
}

/// Plans and judges an empty change, whose base alone has probes.
fn investigate(mut fault: impl FnMut(&[Site]) -> Option<Fault>) -> Found {
    let (analysis, mut evidence) = (analysis(), Evidence::default());
    let options = PlanOptions::default();
    while let requests = plan::next(&Case::new(rules::current(), &analysis, &evidence, options))
        && !requests.is_empty()
    {
        for request in requests {
            let run = run(&analysis, &request, &mut fault);
            evidence.runs.push((request, run));
        }
    }
    let findings = judge(&Case::new(rules::current(), &analysis, &evidence, options)).findings;
    let unprobed = evidence.unprobed(Side::Base).iter();
    Found {
        unprobed: unprobed.filter_map(|unprobed| unprobed.region.function.clone()).collect(),
        trials: evidence.all(RunKind::ProbeTrial).count(),
        codes: findings.iter().map(|finding| finding.code).collect(),
    }
}

fn first_probed(sites: &[Site], lines: impl Fn(u32) -> bool) -> Option<u32> {
    sites.iter().map(|site| site.span.line).find(|line| lines(*line))
}

fn names(lines: &[u32]) -> BTreeSet<String> {
    lines.iter().map(|line| format!("f{line}")).collect()
}

#[test]
fn bisecting_finds_exactly_the_functions_that_break() {
    for lines in [&[1][..], &[FUNCTIONS], &[77, 301]] {
        let found = investigate(|sites| {
            first_probed(sites, |line| lines.contains(&line)).map(|_| Fault::Test("no".to_owned()))
        });
        assert_eq!((found.unprobed, found.codes), (names(lines), Vec::new()));
        assert!(found.trials <= 4 + 10 * lines.len(), "{} trials", found.trials);
    }
}

#[test]
fn a_failure_that_names_its_function_spares_the_bisecting() {
    let found = investigate(|sites| {
        first_probed(sites, |line| line == 250).map(|line| Fault::Test(format!("{FILE}: in f{line}")))
    });
    assert_eq!((found.unprobed, found.trials), (names(&[250]), 5));
}

#[test]
fn a_command_that_rejects_a_probe_is_searched_like_a_test() {
    let found = investigate(|sites| first_probed(sites, |line| line == 9).map(|_| Fault::Command));
    assert_eq!((found.unprobed, found.codes), (names(&[9]), Vec::new()));
}

#[test]
fn a_search_that_does_not_end_is_reported() {
    let found =
        investigate(|sites| first_probed(sites, |line| line % 20 == 0).map(|_| Fault::Test("no".to_owned())));
    assert_eq!(found.codes, [Code::EvidenceIncomplete]);
    assert!(found.trials < 50, "{} trials", found.trials);
}

#[test]
fn a_test_that_fails_now_and_then_costs_no_function_its_probes() {
    for period in [2, 3] {
        let mut runs = 0;
        let found = investigate(|_| {
            runs += 1;
            (runs % period == 2 % period).then(|| Fault::Test("no".to_owned()))
        });
        assert!(found.trials > 0);
        assert_eq!(found.unprobed, BTreeSet::new());
    }
}
