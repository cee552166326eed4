//! Checkouts as people have them: the change, the tree ids and the emitted diff are git's own.

mod support;

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};
use support::{Judged, Repo};

/// What is judged does not depend on the suite, so none is run.
fn read(repo: &Repo, arguments: &[&str]) -> Judged {
    repo.verify(&[arguments, &["--test-cmd", "true"]].concat())
}

fn tree_of(repo: &Repo, commit: &str) -> Value {
    repo.git(&["rev-parse", &format!("{commit}^{{tree}}")]).trim().into()
}

fn staged_tree(repo: &Repo) -> Value {
    repo.git(&["add", "-A"]);
    repo.git(&["write-tree"]).trim().into()
}

/// Judges the uncommitted work, and then the diff that was emitted for it. Returns that diff.
#[track_caller]
fn assert_agrees_with_git(repo: &Repo, changed: &[&str]) -> String {
    let emitted = repo.beside("emitted.diff").display().to_string();
    let report = read(repo, &["--emit-diff", &emitted]).report;
    let (base, candidate) = (tree_of(repo, "HEAD"), staged_tree(repo));
    assert_eq!(report["changedFiles"], json!(changed));
    assert_eq!([&report["subject"]["baseTree"], &report["subject"]["candidateTree"]], [&base, &candidate]);

    repo.git(&["reset", "-q", "--hard"]);
    assert_eq!(read(repo, &["--diff", &emitted]).report["subject"], report["subject"]);
    repo.git(&["apply", &emitted]);
    assert_eq!(staged_tree(repo), candidate);
    String::from_utf8_lossy(&fs::read(emitted).unwrap()).into_owned()
}

fn clone_of(origin: &Repo, options: &[&str]) -> Repo {
    let repo = Repo::empty();
    fs::remove_dir_all(repo.root.join(".git")).unwrap();
    repo.git(&[&["clone", "-q"], options, &[&format!("file://{}", origin.root.display()), "."]].concat());
    repo
}

/// `main`, and a `topic` that is two commits past where they parted.
fn with_a_topic() -> Repo {
    let repo = Repo::depot(&[]);
    repo.git(&["branch", "topic"]);
    repo.write("later.txt", "main moves on\n").commit().git(&["checkout", "-q", "topic"]);
    repo.refactor().commit().commit();
    repo
}

/// Runs the git command that a refusal offers, which starts after `lead` and ends at a stop or a comma.
#[track_caller]
fn follow_the_cure(repo: &Repo, arguments: &[&str], lead: &str) {
    let ran = repo.run(&[&["verify"], arguments].concat());
    ran.refuses(lead);
    let command = ran.stderr.split_once(lead).unwrap().1.split(['.', ',', '\n']).next().unwrap();
    repo.git(&Vec::from_iter(command.split_whitespace()));
}

#[test]
fn every_kind_of_edit_gives_gits_tree_ids() {
    let repo = Repo::depot(&[
        ("a.b", "1\n"),
        ("a/b", "2\n"),
        ("a0", "3\n"),
        ("run", "4\n"),
        ("old", "5\n"),
        (".gitignore", "*.log\n"),
    ]);
    repo.refactor()
        .remove("a0")
        .write("a0/now a földer", "no end")
        .write("x.log", "ignored")
        .write("blob", "\0\u{1}");
    repo.git(&["mv", "old", "renamed"]);
    repo.git(&["add", "-N", "blob"]);
    fs::set_permissions(repo.root.join("run"), fs::Permissions::from_mode(0o755)).unwrap();
    symlink("a.b", repo.remove("a/b").root.join("a/b")).unwrap();
    assert_agrees_with_git(
        &repo,
        &["a/b", "a0", "a0/now a földer", "blob", "depot/stock.py", "renamed", "run"],
    );
}

#[test]
fn line_ends_that_git_converts_are_no_part_of_the_change() {
    let attributes = [(".gitattributes", "* text=auto eol=crlf\n")];
    for (files, options) in [(&[][..], &["-c", "core.autocrlf=true"][..]), (&attributes, &[])] {
        let repo = clone_of(&Repo::depot(files), options);
        assert!(repo.read("depot/stock.py").contains("\r\n"));
        let diff =
            assert_agrees_with_git(repo.refactor().write("new.txt", "a\r\n"), &["depot/stock.py", "new.txt"]);
        assert_eq!(diff.lines().filter(|line| line.starts_with("- ")).count(), 1, "{diff}");
        repo.remove("new.txt").verify(&[]).is_safe();
    }
}

#[test]
fn line_ends_that_git_keeps_stay_as_they_are() {
    let repo = Repo::depot(&[("committed.txt", "a\r\nb\r\n"), (".gitattributes", "*.dat -text\n")]);
    repo.git(&["config", "core.autocrlf", "input"]);
    repo.write("committed.txt", "a\r\nc\r\n").write("new.dat", "a\r\n");
    assert_agrees_with_git(&repo, &["committed.txt", "new.dat"]);
}

#[test]
fn modes_are_ignored_where_git_ignores_them() {
    let repo = Repo::depot(&[]);
    repo.git(&["config", "core.filemode", "false"]);
    repo.refactor().write("new.txt", "a\n");
    for path in ["new.txt", "depot/stock.py", "pyproject.toml"] {
        fs::set_permissions(repo.root.join(path), fs::Permissions::from_mode(0o777)).unwrap();
    }
    assert_agrees_with_git(&repo, &["depot/stock.py", "new.txt"]);
}

#[test]
fn a_shallow_clone_says_how_to_fetch_the_merge_base() {
    let origin = with_a_topic();
    let repo = clone_of(&origin, &["--depth=1"]);
    repo.run(&["verify", "--base", "HEAD~2"]).refuses("git fetch --unshallow");
    follow_the_cure(&repo, &["--base", "main"], "fetch it: git ");
    repo.run(&["verify", "--base", "main"]).refuses("Did you mean origin/main?");
    assert_eq!(read(&repo, &["--base", "origin/main"]).report["changedFiles"], json!(["depot/stock.py"]));

    let repo = clone_of(&origin, &["--depth=1", "--no-single-branch"]);
    follow_the_cure(&repo, &["--base", "origin/main"], "Fetch it: git ");
    assert_eq!(
        read(&repo, &["--base", "origin/main"]).report["subject"]["baseTree"],
        tree_of(&repo, "HEAD~2")
    );
}

#[test]
fn a_partial_clone_says_how_to_fetch_what_it_lacks() {
    let origin = with_a_topic();
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    let repo = clone_of(&origin, &["--filter=blob:none"]);
    follow_the_cure(&repo, &["--base", "origin/main"], "Fetch it: git ");
    assert_eq!(read(&repo, &["--base", "origin/main"]).report["changedFiles"], json!(["depot/stock.py"]));
}

#[test]
fn an_index_that_cannot_be_read_says_how_to_convert_it() {
    let repo = Repo::depot(&[("docs/page.md", "Text\n")]);
    repo.git(&["update-index", "--split-index"]);
    follow_the_cure(repo.refactor(), &[], "Join it: git ");
    repo.git(&["sparse-checkout", "set", "--sparse-index", "depot", "tests"]);
    follow_the_cure(&repo, &[], "Expand it: git ");
    assert_agrees_with_git(&repo, &["depot/stock.py"]);
}

#[test]
fn a_linked_worktree_with_a_detached_head_is_judged() {
    let mut repo = with_a_topic();
    repo.git(&["worktree", "add", "-q", "--detach", "../linked"]);
    repo.root = repo.beside("linked");
    let judged = repo.verify(&["--base", "main"]);
    let subject = &judged.is_safe().report["subject"];
    assert_eq!(subject["commit"], repo.git(&["rev-parse", "HEAD"]).trim());
    assert_eq!(
        [&subject["baseTree"], &subject["candidateTree"]],
        [&tree_of(&repo, "HEAD~2"), &tree_of(&repo, "HEAD")]
    );
}

#[test]
fn a_submodule_is_copied_and_changes_in_it_are_never_safe() {
    let library = Repo::of(&[("rates.py", "RATE = 2\n")]);
    let test = "from library import rates\n\n\ndef test_rate():\n    assert rates.RATE > 1\n";
    let repo = Repo::depot(&[("tests/test_rate.py", test)]);
    repo.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        "-q",
        library.root.to_str().unwrap(),
        "library",
    ]);
    repo.commit().refactor().write("library/__pycache__/left.pyc", "").verify(&[]).is_safe();

    repo.write("library/rates.py", "RATE = 3\n").verify(&[]).is("UNPROVEN", &["unmeasured-file"]);
    repo.git(&["-C", "library", "commit", "-qam", "Raise"]);
    let report = read(&repo, &[]).report;
    assert_eq!(report["changedFiles"], json!(["depot/stock.py", "library"]));
    assert_eq!(report["subject"]["candidateTree"], staged_tree(&repo));
}

#[test]
fn a_repository_cloned_into_the_project_is_part_of_the_change() {
    let (repo, library) = (Repo::depot(&[]), Repo::of(&[("rates.py", "RATE = 2\n")]));
    repo.git(&["clone", "-q", library.root.to_str().unwrap(), "library"]);
    let report = read(&repo, &[]).report;
    assert_eq!(
        (&report["changedFiles"], &report["subject"]["candidateTree"]),
        (&json!(["library"]), &staged_tree(&repo))
    );
}

#[test]
fn a_stray_environment_file_does_not_hide_its_folder() {
    let repo = Repo::depot(&[]);
    repo.write("extra/pyvenv.cfg", "").write("extra/code.py", "X = 1\n");
    assert_agrees_with_git(&repo, &["extra/code.py", "extra/pyvenv.cfg"]);
}

#[test]
fn with_no_commits_everything_is_new() {
    let repo = Repo::empty();
    repo.write("stock.py", "def total(counts):\n    return sum(counts)\n");
    repo.write("test_stock.py", "import stock\n\n\ndef test_total():\n    assert stock.total([1, 2]) == 3\n");
    let judged = repo.verify(&[]);
    let subject = &judged.is_safe().report["subject"];
    assert_eq!((&subject["commit"], &subject["candidateTree"]), (&Value::Null, &staged_tree(&repo)));
    repo.run(&["verify", "--base", "main"]).refuses("no commit");
}

#[test]
fn a_subfolder_is_judged_alone() {
    let mut repo = Repo::of(&[("app/notes.txt", "a\n"), ("other/notes.txt", "a\n")]);
    repo.write("app/notes.txt", "b\n").write("other/notes.txt", "b\n");
    repo.root.push("app");
    let report = read(&repo, &[]).report;
    assert_eq!(
        (&report["changedFiles"], &report["subject"]["folder"]),
        (&json!(["notes.txt"]), &json!("app"))
    );
    assert!(report["notes"].to_string().contains("other/notes.txt"));
}

#[test]
fn a_folder_without_git_takes_a_diff_and_has_the_same_ids() {
    let repo = Repo::depot(&[]);
    let (candidate, diff) = (staged_tree(repo.refactor()), repo.stash_as_diff());
    fs::remove_dir_all(repo.root.join(".git")).unwrap();
    repo.run(&["verify"]).refuses("--diff FILE");
    assert_eq!(repo.verify(&["--diff", &diff]).is_safe().report["subject"]["candidateTree"], candidate);
}

#[test]
fn the_files_that_verdiff_writes_are_no_part_of_the_change() {
    let repo = Repo::depot(&[]);
    repo.run(&["verify"]).refuses("the change is empty");
    repo.refactor();
    let arguments = ["--out", "report.json", "--emit-diff", "judged.diff", "--cache-dir", "cache"];
    assert_eq!(read(&repo, &arguments).report["subject"], read(&repo, &arguments).report["subject"]);
}
