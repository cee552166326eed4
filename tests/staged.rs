//! `--staged` judges what `git commit` would record, whatever else is on disk.

mod support;

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use serde_json::{Value, json};
use support::{Ran, Repo};

const SUMS: &str = "def add_up(counts):\n    return sum(counts)\n";

/// Judges the index with no suite, and checks that the candidate is the tree that git would commit.
#[track_caller]
fn staged_files(repo: &Repo) -> Value {
    let report = repo.verify(&["--staged", "--test-cmd", "true"]).report;
    assert_eq!(report["subject"]["candidateTree"], repo.git(&["write-tree"]).trim());
    report["changedFiles"].clone()
}

/// Stages an edit that needs `depot/sums.py`, and leaves that file untracked.
fn needing_a_new_file() -> Repo {
    let repo = Repo::depot(&[]);
    repo.write("depot/sums.py", SUMS)
        .edit("depot/stock.py", "LOW = 3", "from depot.sums import add_up\n\nLOW = 3")
        .edit("depot/stock.py", "return sum(counts)", "return add_up(counts)");
    repo.git(&["add", "depot/stock.py"]);
    repo
}

/// Runs `git commit` with the project's published hook installed.
fn commit_through_the_hook(repo: &Repo, arguments: &[&str]) -> Ran {
    let hooks = include_str!("../.pre-commit-hooks.yaml");
    let flags = hooks.lines().find_map(|line| line.trim().strip_prefix("entry: verdiff ")).unwrap();
    let hook = repo.root.join(".git/hooks/pre-commit");
    fs::create_dir_all(hook.with_file_name("")).unwrap();
    fs::write(&hook, format!("#!/bin/sh\nexec '{}' {flags}\n", support::binary().display())).unwrap();
    fs::set_permissions(&hook, fs::Permissions::from_mode(0o755)).unwrap();

    let verdiff = repo.command(&[]);
    let mut git = Command::new("git");
    git.args(["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "commit", "-qm", "Step"]);
    git.args(arguments).current_dir(&repo.root).env_clear();
    git.envs(verdiff.get_envs().filter_map(|(name, value)| Some((name, value?))));
    git.output().unwrap().into()
}

#[test]
fn a_file_that_was_never_added_is_missed() {
    let repo = needing_a_new_file();
    assert_eq!(repo.verify(&["--staged"]).report["verdict"], "UNSAFE");
    repo.git(&["add", "--intent-to-add", "depot/sums.py"]);
    assert_eq!(staged_files(&repo), json!(["depot/stock.py"]));
    assert_eq!(repo.verify(&["--staged"]).report["verdict"], "UNSAFE");
    repo.git(&["add", "depot/sums.py"]);
    repo.verify(&["--staged"]).is_safe();
}

#[test]
fn of_a_partly_staged_file_only_the_staged_part_counts() {
    let repo = Repo::depot(&[]);
    repo.refactor().git(&["add", "-u"]);
    repo.edit("depot/stock.py", "count - wanted", "count + wanted").verify(&["--staged"]).is_safe();

    repo.git(&["add", "-u"]);
    repo.edit("depot/stock.py", "count + wanted", "count - wanted");
    repo.verify(&["--staged"]).is("UNSAFE", &["test-regressed"]);
}

#[test]
fn a_test_that_is_not_staged_proves_nothing() {
    let repo = Repo::depot(&[]);
    repo.change_untested().git(&["add", "-u"]);
    let test = "from depot import stock\n\n\ndef test_restock():\n    assert stock.restock(1) == 25\n";
    repo.write("tests/test_restock.py", test).verify(&["--staged"]).is("UNPROVEN", &["not-executed"]);
}

#[test]
fn the_tests_get_the_index_and_the_ignored_files() {
    let test = r#"from pathlib import Path


def test_files():
    assert Path("kept/deleted.txt").read_text() == "committed"
    assert Path("edited.txt").read_text() == "committed"
    assert Path("now-a-folder").read_text() == "committed"
    assert Path("local.env").read_text() == "ignored"
    assert not Path("scratch").exists()
"#;
    let repo = Repo::depot(&[
        (".gitignore", "*.env\n"),
        ("tests/test_files.py", test),
        ("kept/deleted.txt", "committed"),
        ("edited.txt", "committed"),
        ("now-a-folder", "committed"),
    ]);
    repo.refactor().git(&["add", "-u"]);
    fs::remove_dir_all(repo.root.join("kept")).unwrap();
    repo.write("edited.txt", "edited").remove("now-a-folder").write("now-a-folder/file", "");
    repo.write("local.env", "ignored").write("scratch/deep/notes.py", "(");
    fs::File::create(repo.root.join("scratch/dump")).unwrap().set_len(3 << 30).unwrap();

    let before = repo.fingerprint();
    repo.verify(&["--staged"]).is_safe();
    assert_eq!(repo.fingerprint(), before);
}

#[test]
fn every_kind_of_staged_edit_gives_gits_tree() {
    let repo = Repo::depot(&[("run", "1\n"), ("old", "2\n"), ("dropped", "3\n")]);
    repo.git(&["mv", "old", "renamed"]);
    repo.git(&["rm", "-q", "--cached", "dropped"]);
    repo.git(&["update-index", "--chmod=+x", "run"]);
    symlink("run", repo.root.join("link")).unwrap();
    repo.git(&["add", "link"]);
    repo.remove("link").remove("renamed");
    assert_eq!(staged_files(&repo), json!(["dropped", "link", "renamed", "run"]));
}

#[test]
fn the_hook_judges_what_each_form_of_commit_would_record() {
    let repo = Repo::depot(&[("README.md", "Depot\n")]);
    repo.break_total().write("README.md", "The depot\n");
    for arguments in [&["-a"][..], &["depot/stock.py"]] {
        let ran = commit_through_the_hook(&repo, arguments);
        assert!(ran.code == 1 && ran.stderr.contains("test-regressed"), "{ran:#?}");
    }
    repo.git(&["add", "depot/stock.py"]);
    let ran = commit_through_the_hook(&repo, &["README.md"]);
    assert!(ran.code == 0 && ran.stderr.contains("SAFE"), "{ran:#?}");
    assert_eq!(commit_through_the_hook(&repo, &[]).code, 1);
}

#[test]
fn an_index_with_nothing_to_judge_is_refused() {
    let mut repo = Repo::depot(&[]);
    repo.break_total().run(&["verify", "--staged"]).refuses("nothing is staged");
    assert_eq!(repo.run(&["verify", "--staged", "--skip-empty"]).code, 0);
    repo.set("GIT_INDEX_FILE", "no-such-index").run(&["verify", "--staged"]).refuses("GIT_INDEX_FILE");
}

#[test]
fn an_index_with_conflicts_is_refused() {
    let repo = Repo::depot(&[]);
    repo.git(&["checkout", "-qb", "topic"]);
    repo.refactor().commit().git(&["checkout", "-q", "main"]);
    repo.break_total().commit().git(&["read-tree", "-m", "HEAD~", "HEAD", "topic"]);
    repo.run(&["verify", "--staged"]).refuses("conflicts in depot/stock.py");
}

#[test]
fn the_first_commit_is_judged() {
    let repo = Repo::empty();
    repo.write("sums.py", SUMS);
    repo.write("test_sums.py", "import sums\n\n\ndef test_add_up():\n    assert sums.add_up([1, 2]) == 3\n");
    repo.git(&["add", "-A"]);
    repo.write("test_later.py", "assert False\n").verify(&["--staged"]).is_safe();
}

#[test]
fn a_subfolder_finds_the_index_that_git_names_from_the_top() {
    let mut repo = Repo::of(&[("app/notes.txt", "a\n"), ("app/more.txt", "a\n"), ("other/notes.txt", "a\n")]);
    repo.write("app/notes.txt", "b\n").write("other/notes.txt", "b\n").git(&["add", "-u"]);
    repo.write("app/more.txt", "b\n");
    repo.set("GIT_INDEX_FILE", ".git/index").root.push("app");
    assert_eq!(staged_files(&repo), json!(["notes.txt"]));
}

#[test]
fn with_a_base_the_branchs_commits_count_too() {
    let repo = Repo::depot(&[]);
    repo.git(&["checkout", "-qb", "topic"]);
    repo.refactor().commit().write("staged.txt", "a\n").git(&["add", "-A"]);
    let report =
        repo.write("loose.txt", "a\n").verify(&["--staged", "--base", "main", "--test-cmd", "true"]).report;
    assert_eq!(report["changedFiles"], json!(["depot/stock.py", "staged.txt"]));
}
