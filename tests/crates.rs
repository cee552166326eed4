//! Judges a change to a small crate for each case of `tests/crates/*.toml`, with the real cargo.
//!
//! A case gives each file once. A line that starts with `-` is only in the base, and one that starts with `+` only
//! in the candidate. A file with no line on a side is not on that side. A case that gives no `Cargo.toml` gets one.

mod support;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};
use serde::Deserialize;
use support::Repo;

const MANIFEST: &str = "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    files: BTreeMap<String, String>,
    #[serde(default)]
    arguments: Vec<String>,
    verdict: String,
    /// The exact set of finding codes.
    #[serde(default)]
    codes: Vec<String>,
    /// Phrases, each of which is in a finding or a note.
    #[serde(default)]
    says: Vec<String>,
    /// How many tests pass with the change.
    passed: Option<u64>,
}

fn main() -> ExitCode {
    let mut trials = Vec::new();
    for table in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/crates")).unwrap() {
        let path = table.unwrap().path();
        let cases: BTreeMap<String, Case> = toml::from_str(&fs::read_to_string(&path).unwrap()).unwrap();
        for (name, case) in cases {
            trials.push(Trial::test(format!("{}/{name}", path.file_stem().unwrap().display()), move || {
                check(&case);
                Ok(())
            }));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// Writes the side whose own lines start with `own`.
fn write_side(repo: &Repo, case: &Case, own: char) {
    for (path, text) in &case.files {
        let lines = text.split_inclusive('\n');
        let kept = lines
            .filter_map(|line| line.strip_prefix(own).or((!line.starts_with(['-', '+'])).then_some(line)));
        match kept.collect::<String>() {
            text if !text.is_empty() => repo.write(path, &text),
            _ if repo.root.join(path).exists() => repo.remove(path),
            _ => repo,
        };
    }
}

fn check(case: &Case) {
    let mut repo = Repo::empty();
    repo.use_cargo().write(".gitignore", "target\n");
    if !case.files.keys().any(|path| path.ends_with("Cargo.toml")) {
        repo.write("Cargo.toml", MANIFEST);
    }
    write_side(&repo, case, '-');
    repo.commit();
    write_side(&repo, case, '+');

    let before = repo.fingerprint();
    let judged = repo.verify(&Vec::from_iter(case.arguments.iter().map(String::as_str)));
    judged.is(&case.verdict, &Vec::from_iter(case.codes.iter().map(String::as_str)));
    let said = format!("{:#} {:#}", judged.report["findings"], judged.report["notes"]);
    for words in &case.says {
        assert!(said.contains(words), "{words:?} is not in {said}");
    }
    if let Some(passed) = case.passed {
        assert_eq!(judged.report["tests"]["passed"], passed);
    }
    assert_eq!(repo.fingerprint(), before, "the checkout was written to");
}
