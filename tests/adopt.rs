//! `verdiff init` and `verdiff replay`.

mod support;

use serde_json::{Value, json};
use support::Repo;

#[test]
fn init_proposes_settings_under_which_a_refactor_is_safe() {
    let repo = Repo::depot(&[
        ("tests/test_live.py", "def test_live():\n    raise OSError('Network is unreachable')\n"),
        ("examples/tour.py", "print(1)\n"),
        ("docs/used.py", "NAME = 'x'\n"),
        ("tests/test_docs.py", "from docs import used\n\n\ndef test_name():\n    assert used.NAME\n"),
    ]);
    assert_eq!(repo.run(&["init"]).code, 0);
    insta::assert_snapshot!(repo.read("verdiff.toml"));
    repo.commit().refactor().edit("examples/tour.py", "1", "2").verify(&[]).is_safe();
}

#[test]
fn init_overwrites_nothing() {
    let repo = Repo::depot(&[("verdiff.toml", "timeout = 60\n")]);
    assert!(repo.run(&["init"]).stdout.contains("test-cmd = \"python -m pytest\""));
    assert_eq!(repo.read("verdiff.toml"), "timeout = 60\n");
}

#[test]
fn replay_judges_each_commit_and_resumes() {
    let repo = Repo::depot(&[]);
    repo.refactor().commit().change_untested().commit();
    repo.remove("depot/stock.py")
        .write("depot/stock/__init__.py", &support::STOCK.replace("sum(", "max("))
        .commit();
    repo.write("depot/uncommitted.py", "def (\n");
    let replay =
        |range| serde_json::from_str::<Value>(&repo.run(&["replay", range, "--json"]).stdout).unwrap();
    let column = |replay: &Value, name: &str| {
        Value::from_iter(replay["commits"].as_array().unwrap().iter().map(|commit| commit[name].clone()))
    };

    assert_eq!(column(&replay("HEAD~3..HEAD~2"), "verdict"), json!(["SAFE"]));
    let all = replay("HEAD~3..");
    assert_eq!(column(&all, "verdict"), json!(["SAFE", "UNPROVEN", "UNSAFE"]));
    assert_eq!(column(&all, "resumed"), json!([true, false, false]));
    assert_eq!(all["findings"], json!({"test-regressed": 1, "not-executed": 1}));
    assert_eq!(repo.git(&["status", "--porcelain"]), "?? depot/uncommitted.py\n");
    repo.run(&["replay", "HEAD"]).refuses("A..B");
}

#[test]
fn replay_reuses_only_a_report_that_was_judged_in_the_same_way() {
    let repo = Repo::depot(&[]);
    repo.edit("depot/stock.py", "RESERVE = 10", "RESERVE = 11").commit();
    let replay = |options: &[&str]| {
        let arguments = [&["replay", "HEAD~..", "--out-dir", "../reports", "--json"], options].concat();
        let commit = repo.run(&arguments).judged().report["commits"][0].take();
        json!([commit["verdict"], commit["resumed"]])
    };
    assert_eq!(replay(&["--level", "statement"]), json!(["SAFE", false]));
    assert_eq!(replay(&["--level", "statement"]), json!(["SAFE", true]));
    assert_eq!(replay(&[]), json!(["UNPROVEN", false]));
    repo.write("verdiff.toml", "level = 'statement'\n");
    assert_eq!(replay(&[]), json!(["SAFE", false]));

    let report = format!("../reports/{}.json", repo.git(&["rev-parse", "HEAD"]).trim());
    repo.edit(&report, &format!("\"{}\"", env!("CARGO_PKG_VERSION")), "\"0.1.0\"");
    assert_eq!(replay(&[]), json!(["SAFE", false]));
    assert_eq!(replay(&["--test-cmd", "pytest -k total"]), json!(["UNPROVEN", false]));
    assert_eq!(repo.run(&["audit", "../reports"]).code, 0);
}

#[test]
fn replay_with_paths_judges_only_the_commits_that_change_them() {
    let repo = Repo::depot(&[]);
    repo.change_untested().commit().write("docs/notes.md", "Notes\n").commit();
    let replay = repo.run(&["replay", "HEAD~2..", "depot", "--json"]).judged();
    assert_eq!(replay.report["commits"].as_array().unwrap().len(), 1);
    assert_eq!(replay.report["findings"], json!({"not-executed": 1}));
    repo.run(&["replay", "HEAD~2..", "api"]).refuses("no commit of the range changes api");
}

#[test]
fn doctor_is_not_ok_if_the_command_would_not_start() {
    let repo = Repo::depot(&[]);
    assert_eq!(repo.run(&["doctor"]).code, 0);
    let broken = repo.write("conftest.py", "import absent_package\n").commit().run(&["doctor"]);
    assert!(broken.code == 2 && broken.stdout.contains("absent_package"), "{broken:#?}");
}
