//! Runs each case of `tests/cases/` that expects a verdict: in a real repository, with the real binary.

#[path = "support/case_tables.rs"]
mod case_tables;
mod support;

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::fs;
use std::path::Path;
use std::process::ExitCode;

use case_tables::{Case, Entry};
use libtest_mimic::{Arguments, Failed, Trial};
use serde_json::Value;
use support::{Judged, Repo};

fn main() -> ExitCode {
    let mut arguments = Arguments::from_args();
    // The standard harness reads this variable, and libtest-mimic does not.
    if let Ok(threads) = std::env::var("RUST_TEST_THREADS") {
        arguments.test_threads.get_or_insert(threads.parse().expect("RUST_TEST_THREADS is a number"));
    }
    let cases = case_tables::all().into_iter().filter(|case| case.entry.verdict.is_some());
    let trials = cases.map(|case| Trial::test(case.name.clone(), move || check(&case)));
    libtest_mimic::run(&arguments, trials.collect()).exit_code()
}

fn check(case: &Case) -> Result<(), Failed> {
    let judged = judge(case);
    let differences = differences(&case.entry, &judged);
    if differences.is_empty() {
        return Ok(());
    }
    let findings: Vec<String> = judged.findings().iter().map(describe).collect();
    Err(format!("{}\n\n{}\n\n{}", case.entry.shows, differences.join("\n"), findings.join("\n")).into())
}

/// Commits the base, leaves the candidate as uncommitted work, and runs `verdiff verify`.
fn judge(case: &Case) -> Judged {
    let mut repo = Repo::empty();
    for (path, contents) in &case.base {
        copy_into(&repo, path, contents);
    }
    if case.entry.runner.is_some() && case.language == "javascript" {
        repo.link_node_modules();
    }
    repo.commit();
    for path in case.base.keys().filter(|path| !case.candidate.contains_key(*path)) {
        repo.git(&["rm", "-q", "--", path]);
    }
    for (path, contents) in &case.candidate {
        if case.base.get(path) != Some(contents) {
            copy_into(&repo, path, contents);
        }
    }

    let scratch = repo.beside("scratch");
    fs::create_dir(&scratch).unwrap();
    let filled_in = |text: &String| text.replace("{scratch}", scratch.to_str().unwrap());
    for (name, value) in &case.entry.variables {
        repo.set(name, filled_in(value));
    }
    let arguments: Vec<String> = case.entry.arguments.iter().map(filled_in).collect();
    repo.verify(&Vec::from_iter(arguments.iter().map(String::as_str)))
}

fn copy_into(repo: &Repo, path: &str, contents: &Path) {
    let path = repo.root.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::copy(contents, path).unwrap();
}

/// One line for each expectation that the report does not meet.
fn differences(entry: &Entry, judged: &Judged) -> Vec<String> {
    let findings = judged.findings();
    let verdict = text(&judged.report["verdict"]);
    let codes: BTreeSet<String> = findings.iter().map(|finding| text(&finding["code"])).collect();
    let tests = findings.iter().flat_map(|finding| finding["tests"].as_array().unwrap()).map(text).collect();
    let ids = findings.iter().map(|finding| text(&finding["id"])).collect();
    let runs = judged.runs().into_iter().map(str::to_owned).collect();
    let exit_code = entry.exit_code.unwrap_or_else(|| usual_exit_code(&verdict));
    let mut differences = vec![
        compare("verdict", entry.verdict.as_ref(), &verdict),
        compare("codes", Some(&entry.codes), &codes),
        compare("exit-code", Some(&exit_code), &judged.code),
        compare("at", entry.at.as_ref(), &findings.iter().map(place).collect()),
        compare("tests", entry.tests.as_ref(), &tests),
        compare("ids", entry.ids.as_ref(), &ids),
        compare("runs", entry.runs.as_ref(), &runs),
    ];
    for (pointer, expected) in &entry.report {
        differences.push(compare(pointer, Some(&Some(expected)), &judged.report.pointer(pointer)));
    }
    for words in &entry.says {
        if !findings.iter().flat_map(sentences).any(|sentence| sentence.contains(words)) {
            differences.push(Some(format!("says: no finding says {words:?}")));
        }
    }
    differences.into_iter().flatten().collect()
}

/// The difference, if the case expects something and the report has something else.
fn compare<T: Debug + PartialEq>(key: &str, expected: Option<&T>, found: &T) -> Option<String> {
    let expected = expected?;
    (expected != found).then(|| format!("{key}: expected {expected:?}, found {found:?}"))
}

fn usual_exit_code(verdict: &str) -> i32 {
    match verdict {
        "SAFE" => 0,
        "UNSAFE" => 1,
        _ => 3,
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

/// Where a finding is, as the key `at` spells it.
fn place(finding: &Value) -> String {
    let Some(file) = finding["file"].as_str() else { return "no file".to_owned() };
    let side = if finding["side"] == "base" { "base " } else { "" };
    let lines: Vec<String> = finding["lines"].as_array().unwrap().iter().map(Value::to_string).collect();
    if lines.is_empty() { format!("{side}{file}") } else { format!("{side}{file}:{}", lines.join(",")) }
}

fn sentences(finding: &Value) -> impl Iterator<Item = &str> {
    ["message", "hint", "detail"].into_iter().filter_map(|field| finding[field].as_str())
}

fn describe(finding: &Value) -> String {
    let sentences: Vec<&str> = sentences(finding).collect();
    format!("{} at {}\n    {}", text(&finding["code"]), place(finding), sentences.join("\n    "))
}
