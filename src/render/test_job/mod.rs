//! What a test job leaves for other tools: each test's result, and which lines ran.
//!
//! A report holds neither, so these are made from the evidence.

use std::collections::BTreeMap;

use clap::ValueEnum;
use minijinja::value::{Serde, Value};
use minijinja::{Environment, context};
use serde::Serialize;

use super::one_line;
use crate::engine::Case;
use crate::model::text::harmless;
use crate::model::{Outcome, Run, RunKind, Test};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Artifact {
    Junit,
    Lcov,
    Cobertura,
}

impl Artifact {
    /// Whether every statement of source needs a probe for it.
    pub fn lists_lines(self) -> bool {
        self != Self::Junit
    }

    /// `reason` is the verdict's, and stands in for the tests if none ran.
    pub fn render(self, case: &Case, reason: &str) -> String {
        match self {
            Self::Junit => junit(case, reason),
            Self::Lcov => coverage(case).iter().map(lcov_record).collect(),
            Self::Cobertura => {
                let files = coverage(case);
                let valid: usize = files.iter().map(|file| file.lines.len()).sum();
                let covered: usize = files.iter().map(|file| file.covered).sum();
                xml(
                    include_str!("cobertura.xml"),
                    context! { files => Value::from(Serde(files)), valid, covered },
                )
            }
        }
    }
}

/// The template escapes every value.
fn xml(template: &str, values: Value) -> String {
    let mut templates = Environment::new();
    // XML has no way to write these characters.
    templates.add_filter("text", |text: &str| harmless(text).replace(['\u{fffe}', '\u{ffff}'], ""));
    templates.render_named_str("artifact.xml", template, values).expect("the embedded template fits") + "\n"
}

#[derive(Serialize)]
struct TestCase<'a> {
    name: String,
    seconds: f64,
    /// The element that says what became of it, unless it passed.
    element: Option<&'static str>,
    summary: &'a str,
    message: &'a str,
}

fn test_case(test: &Test) -> TestCase<'_> {
    let (element, summary) = match test.outcome {
        Outcome::Passed => (None, ""),
        Outcome::Skipped | Outcome::NotRun => (Some("skipped"), ""),
        Outcome::ExpectedFailure => (Some("skipped"), "It is expected to fail."),
        Outcome::Failed => (Some("failure"), ""),
        Outcome::Uncollectable => (Some("error"), "It cannot be loaded."),
        Outcome::Crashed => (Some("error"), "Its process ended while it ran."),
        Outcome::Interrupted => (Some("error"), "It was running when the time limit came."),
    };
    let name = test.key.name.as_ref().unwrap_or(&test.key.file);
    TestCase {
        name: test.row.as_ref().map_or_else(|| name.clone(), |row| format!("{name}[{row}]")),
        seconds: test.seconds,
        element,
        summary: test.failure.as_ref().map_or(summary, |failure| &failure.summary),
        message: test.failure_message().unwrap_or_default(),
    }
}

fn junit(case: &Case, reason: &str) -> String {
    let run = case.evidence.run(RunKind::Candidate).or(case.evidence.run(RunKind::FirstLook));
    let mut suites: BTreeMap<&str, Vec<TestCase>> = BTreeMap::new();
    for test in run.iter().flat_map(|run| &run.tests) {
        suites.entry(&test.key.file).or_default().push(test_case(test));
    }
    // A reader must not take a suite that never began, or broke off, for a green one.
    if !run.is_some_and(|run| run.is_green() || run.has_a_failure()) {
        let name = "the suite runs to its end".to_owned();
        let failure = TestCase { name, seconds: 0.0, element: Some("error"), summary: reason, message: "" };
        suites.entry("verdiff").or_default().push(failure);
    }
    xml(include_str!("junit.xml"), context! { suites => Value::from(Serde(Vec::from_iter(suites))) })
}

#[derive(Serialize)]
struct CoveredFile<'a> {
    path: &'a str,
    /// Each line that starts a statement, with the number of tests that ran it.
    lines: Vec<(u32, usize)>,
    covered: usize,
}

/// For each site, the number of tests that ran it, whether they passed or not. Loading counts as one.
fn hits_by_site(run: &Run) -> Vec<usize> {
    let mut counts = vec![0; run.sites.len()];
    for &hit in run.tests.iter().flat_map(|test| &test.hits).chain(&run.outside) {
        counts[hit as usize] += 1;
    }
    counts
}

/// A statement that had no probe is left out, since nothing is known of it.
fn coverage<'a>(case: &Case<'a>) -> Vec<CoveredFile<'a>> {
    let Some(run) = case.evidence.run(RunKind::Candidate) else { return Vec::new() };
    let counts = hits_by_site(run);
    let mut files: BTreeMap<&str, BTreeMap<u32, usize>> = BTreeMap::new();
    for site in &case.analysis.every_statement {
        if let Ok(place) = run.sites.binary_search(site) {
            let most = files.entry(&site.file).or_default().entry(site.span.line).or_default();
            *most = counts[place].max(*most);
        }
    }
    let of_source = files.into_iter().filter(|(path, _)| case.roles.needs_witnesses(path));
    let covered_file = |(path, lines): (&'a str, BTreeMap<u32, usize>)| CoveredFile {
        path,
        covered: lines.values().filter(|&&hits| hits > 0).count(),
        lines: lines.into_iter().collect(),
    };
    of_source.map(covered_file).collect()
}

fn lcov_record(file: &CoveredFile) -> String {
    let lines = String::from_iter(file.lines.iter().map(|(line, hits)| format!("DA:{line},{hits}\n")));
    format!(
        "SF:{}\n{lines}LF:{}\nLH:{}\nend_of_record\n",
        one_line(file.path),
        file.lines.len(),
        file.covered
    )
}
