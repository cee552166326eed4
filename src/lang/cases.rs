//! Checks each case of `tests/cases/` that lists what the analysis asks, with no sandbox, interpreter or git.

#[path = "../../tests/support/case_tables.rs"]
mod case_tables;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use case_tables::{Case, Files};
use clap::ValueEnum;

use super::analyse_in_memory;
use crate::model::{Analysis, Code, Criterion, FileKind, Level, Obligation, ObservationKind, Side};

#[test]
fn the_analysis_asks_what_each_case_lists() {
    let filter = std::env::var("CASES").ok();
    let mut cases = case_tables::all();
    cases.retain(|case| case.entry.asks.is_some() && filter.iter().all(|part| case.name.contains(part)));
    assert!(!cases.is_empty(), "no case with `asks` has {filter:?} in its name");
    let failures: Vec<String> = cases.iter().filter_map(failure).collect();
    assert!(
        failures.is_empty(),
        "{} of {} cases failed:\n\n{}",
        failures.len(),
        cases.len(),
        failures.join("\n")
    );
}

#[test]
fn every_finding_has_a_folder_with_a_case_that_raises_it() {
    let cases = case_tables::all();
    let codes: BTreeSet<String> = Code::value_variants().iter().map(Code::to_string).collect();
    for case in &cases {
        assert!(codes.contains(&case.code), "{} is not in the folder of a finding code", case.name);
    }
    for code in codes {
        let raises = |case: &Case| case.code == code && case.entry.codes.contains(&code);
        assert!(cases.iter().any(raises), "no case in tests/cases/{code}/ has it among its `codes`");
    }
}

fn failure(case: &Case) -> Option<String> {
    let expected = case.entry.asks.as_ref()?;
    let base = read(&case.base);
    let candidate = read(&case.candidate);
    assert!(base != candidate, "{} changes nothing", case.name);
    let analysis = analyse_in_memory(&borrowed(&base), &borrowed(&candidate), Level::Branch);
    let found = asks(&analysis, &case.code);
    (found != *expected).then(|| {
        format!("{}: {}\n  expected {expected:?}\n  found    {found:?}\n", case.name, case.entry.shows)
    })
}

fn read(files: &Files) -> Vec<(&str, String)> {
    files.iter().map(|(path, contents)| (path.as_str(), fs::read_to_string(contents).unwrap())).collect()
}

fn borrowed<'a>(files: &'a [(&str, String)]) -> Vec<(&'a str, &'a str)> {
    files.iter().map(|(path, text)| (*path, text.as_str())).collect()
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Place<'a> {
    file: &'a str,
    line: Option<u32>,
    side: Side,
}

/// What the analysis asks, as the key `asks` spells it. `folder` is the code that the case is about.
fn asks(analysis: &Analysis, folder: &str) -> Vec<String> {
    let mut asked: Vec<(Place, String)> = Vec::new();
    for statement in &analysis.statements {
        let is_listed = |code: Code| code != Code::WitnessDrift || code.to_string() == folder;
        for obligation in statement.obligations.iter().filter(|obligation| is_listed(obligation.code())) {
            let place =
                Place { file: &statement.file, line: Some(statement.span.line), side: statement.side() };
            asked.push((place, word_for(obligation)));
        }
    }
    for observation in &analysis.observations {
        let place = Place { file: &observation.file, line: observation.line, side: Side::Candidate };
        asked.extend(code_of(&observation.kind).map(|code| (place, code.to_string())));
    }
    for file in analysis.files.iter().filter(|file| matches!(file.kind, FileKind::Unmeasured(_))) {
        let place = Place { file: file.path(), line: None, side: Side::Candidate };
        asked.push((place, Code::UnmeasuredFile.to_string()));
    }

    let mut by_place: BTreeMap<Place, Vec<String>> = BTreeMap::new();
    for (place, word) in asked {
        let words = by_place.entry(place).or_default();
        if !words.contains(&word) {
            words.push(word);
        }
    }
    by_place.iter().map(|(place, words)| format!("{} {}", spelled(place), words.join(" "))).collect()
}

fn spelled(place: &Place) -> String {
    let side = if place.side == Side::Base { "base " } else { "" };
    match place.line {
        Some(line) => format!("{side}{}:{line}", place.file),
        None => format!("{side}{}", place.file),
    }
}

fn word_for(obligation: &Obligation) -> String {
    match (obligation.code(), &obligation.met_by) {
        (Code::NotExecuted, Criterion::Ran(_)) => "load".to_owned(),
        (code, _) => code.to_string(),
    }
}

/// The finding that an observation becomes, if the engine makes one of it.
fn code_of(kind: &ObservationKind) -> Option<Code> {
    let code = match kind {
        ObservationKind::TestCode(_) => return None,
        ObservationKind::SyntaxError { .. } => Code::SyntaxError,
        ObservationKind::BrokenImport(_) => Code::ImportBroken,
        ObservationKind::Harness(_) => Code::HarnessChanged,
        ObservationKind::TestAware(_) => Code::TestAwareCode,
        ObservationKind::Unmeasurable(_) => Code::UnmeasuredFile,
        ObservationKind::UsesUnchecked { .. } => Code::EvidenceIncomplete,
    };
    Some(code)
}
