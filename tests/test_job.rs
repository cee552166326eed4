//! What verdiff leaves in place of a test job: results, line coverage and the suite's own files.

mod clients;
mod support;

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use support::{Ran, Repo, venv};

/// Runs a program of the tests' environment in the repository.
fn tool(repo: &Repo, name: &str, arguments: &[&str]) -> Ran {
    let mut command = Command::new(venv().join("bin").join(name));
    command.args(arguments).current_dir(&repo.root).output().unwrap().into()
}

/// For each file and line of an lcov file, whether it ran.
fn lines_of(lcov: &str) -> BTreeMap<(String, u32), bool> {
    let (mut lines, mut file) = (BTreeMap::new(), "");
    for entry in lcov.lines() {
        file = entry.strip_prefix("SF:").unwrap_or(file);
        if let Some((line, hits)) = entry.strip_prefix("DA:").and_then(|rest| rest.split_once(',')) {
            lines.insert((file.to_owned(), line.parse().unwrap()), hits != "0");
        }
    }
    lines
}

#[test]
fn line_coverage_is_that_of_coverage_py_at_any_level_and_diff_cover_reads_it() {
    let repo = Repo::depot(&[("depot/idle.py", "def idle(count):\n    return count\n")]);
    repo.refactor().change_untested();
    repo.verify(&["--level", "statement", "--write", "lcov=../own.lcov", "--write", "cobertura=../own.xml"]);

    let data = "--data-file=../coverage";
    assert_eq!(tool(&repo, "coverage", &["run", data, "--source=depot", "-m", "pytest"]).code, 0);
    assert_eq!(tool(&repo, "coverage", &["lcov", data, "-o", "../theirs.lcov"]).code, 0);
    assert_eq!(lines_of(&repo.read("../own.lcov")), lines_of(&repo.read("../theirs.lcov")));

    for file in ["../own.lcov", "../own.xml"] {
        let ran = tool(&repo, "diff-cover", &[file, "--compare-branch=HEAD"]);
        assert!(ran.stdout.contains("depot/stock.py (50.0%): Missing lines 20\n"), "{ran:#?}");
    }
}

#[test]
fn a_merge_writes_the_lines_that_any_shard_ran() {
    let repo = Repo::depot(&[]);
    repo.refactor().verify(&["--write", "lcov=../whole.lcov"]).is_safe();
    for (file, command) in [("../a.json", "pytest -k total"), ("../b.json", "pytest -k 'not total'")] {
        repo.verify(&["--test-cmd", command, "--evidence-out", file]);
    }
    assert_eq!(repo.run(&["merge", "../a.json", "../b.json", "--write", "lcov=../merged.lcov"]).code, 0);
    assert_eq!(lines_of(&repo.read("../merged.lcov")), lines_of(&repo.read("../whole.lcov")));
}

#[test]
fn javascript_gets_line_coverage_too() {
    let repo = Repo::of(&[
        ("package.json", include_str!("cases/samples/javascript/package.json")),
        (
            "src/unit.js",
            "export function used() {\n  return 1;\n}\nexport function idle() {\n  return 2;\n}\n",
        ),
        ("test/unit.test.js", include_str!("programs/test_job/unit.test.js")),
    ]);
    repo.edit("src/unit.js", "return 1", "return 2 - 1").verify(&["--write", "lcov=../own.lcov"]).is_safe();
    let lines = lines_of(&repo.read("../own.lcov"));
    assert_eq!([2, 5].map(|line| lines[&("src/unit.js".to_owned(), line)]), [true, false]);
}

#[test]
fn junit_has_each_result_and_is_never_green_for_a_suite_that_did_not_run() {
    let repo = Repo::depot(&[("tests/test_kinds.py", include_str!("programs/test_job/kinds.py"))]);
    let results = || {
        repo.verify(&["--write", "junit=../junit.xml", "--out", "../report.json"]);
        clients::run(&repo, "junit.py", &["../junit.xml"])
    };
    repo.break_total();
    let listed = results();
    for expected in
        ["test_total failure", "test_is_low passed", "test_skips skipped", "test_rows[<a & b>] passed"]
    {
        assert!(listed.lines().any(|line| line == expected), "{expected} in {listed}");
    }
    repo.write("depot/stock.py", "def broken(:\n");
    assert_eq!(results(), "the suite runs to its end error\n");
    repo.run(&["decide", "../report.json", "--write", "junit=../junit.xml"])
        .refuses("a stored report does not hold");
}

#[test]
fn keep_copies_what_the_candidates_suite_wrote_and_nothing_else() {
    let repo = Repo::depot(&[
        ("tests/test_writes.py", include_str!("programs/test_job/writes.py")),
        ("shots/committed.txt", "old"),
    ]);
    repo.refactor().verify(&["--keep", "shots=../kept", "--jobs", "1"]).is_safe();
    let kept = fs::read_dir(repo.beside("kept/shots")).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(Vec::from_iter(kept), ["source.txt"]);
    assert_eq!(repo.read("../kept/shots/source.txt"), repo.read("depot/stock.py"));

    for folder in [".", "shots", ".."] {
        repo.run(&["verify", "--keep", &format!("**={folder}")])
            .refuses("could replace files of the project");
    }
    repo.run(&["verify", "--keep", "shots"]).refuses("a glob, `=` and a folder");
}

#[test]
fn jobs_says_how_many_runners_share_the_mutants() {
    let repo = Repo::depot(&[]);
    repo.edit("depot/stock.py", "count <= LOW", "not count > LOW").refactor();
    let runs_of_mutants = |jobs| {
        let judged = repo.verify(&["--level", "asserted", "--jobs", jobs]);
        judged.runs().iter().filter(|kind| **kind == "mutants").count()
    };
    assert!(runs_of_mutants("1") < runs_of_mutants("2"));
    repo.run(&["verify", "--jobs", "0"]).refuses("--jobs");
}
