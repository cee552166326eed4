//! A branch whose base has moved on: judged alone, in the middle of a merge, and with `--merged`.

mod support;

use serde_json::{Value, json};
use support::Repo;

const MERGED: [&str; 3] = ["--base", "main", "--merged"];

/// Commits `on_main` to `main`, and checks out `topic`, which starts before that commit.
fn behind_main(on_main: impl Fn(&Repo)) -> Repo {
    let repo = Repo::depot(&[("notes.txt", "first\n")]);
    repo.git(&["branch", "topic"]);
    on_main(&repo);
    repo.commit().git(&["checkout", "-q", "topic"]);
    repo
}

fn read(repo: &Repo, arguments: &[&str]) -> Value {
    repo.verify(&[arguments, &["--test-cmd", "true"]].concat()).report
}

fn tree_of(repo: &Repo, commit: &str) -> Value {
    repo.git(&["rev-parse", &format!("{commit}^{{tree}}")]).trim().into()
}

/// Judges the merge, then has git make it, and checks that the two agree.
#[track_caller]
fn assert_merges_as_git_does(repo: &Repo, changed: &[&str]) {
    let report = read(repo, &MERGED);
    assert_eq!(report["changedFiles"], json!(changed));
    assert_eq!(report["subject"]["baseTree"], tree_of(repo, "main"));
    repo.commit().git(&["merge", "-q", "--no-edit", "main"]);
    assert_eq!(report["subject"]["candidateTree"], tree_of(repo, "HEAD"));

    // Even where the repository has the merged objects already, it is not touched.
    repo.git(&["reset", "-q", "--hard", "HEAD~"]);
    let before = repo.fingerprint();
    assert_eq!(read(repo, &MERGED)["subject"]["candidateTree"], report["subject"]["candidateTree"]);
    assert_eq!(repo.fingerprint(), before);
}

#[test]
fn a_test_that_main_gained_catches_the_branch() {
    let test = "from depot import stock\n\n\ndef test_nothing():\n    assert stock.total([]) == 0\n";
    let repo = behind_main(|repo| _ = repo.write("tests/test_nothing.py", test));
    repo.edit("depot/stock.py", "sum(counts)", "counts[0] + sum(counts[1:])").commit();

    let alone = repo.verify(&["--base", "main"]);
    assert!(alone.is_safe().report["notes"].to_string().contains("main has moved"));
    let merged = repo.verify(&MERGED);
    assert_eq!(merged.is("UNSAFE", &["test-regressed"]).report["notes"], json!([]));
}

#[test]
fn mains_own_untested_edit_to_the_same_file_is_not_judged() {
    let repo = behind_main(|repo| _ = repo.change_untested());
    repo.refactor().verify(&MERGED).is_safe();
    assert_merges_as_git_does(&repo, &["depot/stock.py"]);
}

#[test]
fn an_edit_follows_the_file_that_main_renamed() {
    let repo = behind_main(|repo| _ = repo.git(&["mv", "depot/stock.py", "depot/store.py"]));
    assert_merges_as_git_does(repo.refactor().write("new.txt", "a\n"), &["depot/store.py", "new.txt"]);
}

#[test]
fn the_union_attribute_is_followed() {
    let repo = behind_main(|repo| _ = repo.write("notes.txt", "first\nmain\n"));
    repo.write(".git/info/attributes", "notes.txt merge=union\n").write("notes.txt", "first\ntopic\n");
    assert_merges_as_git_does(&repo, &["notes.txt"]);
}

#[test]
fn branches_that_were_merged_into_each_other_merge_again() {
    let repo = behind_main(|repo| _ = repo.change_untested());
    repo.write("notes.txt", "second\n").commit().git(&["merge", "-q", "--no-edit", "main"]);
    repo.git(&["checkout", "-q", "main"]);
    repo.git(&["merge", "-q", "--no-edit", "topic~"]);
    repo.edit("depot/stock.py", "batch = 24", "batch = 36").commit().git(&["checkout", "-q", "topic"]);
    assert_merges_as_git_does(repo.write("notes.txt", "third\n"), &["notes.txt"]);
}

#[test]
fn a_conflict_gives_no_verdict() {
    let verify = |repo: &Repo| repo.run(&[&["verify"], &MERGED[..]].concat());
    let repo = behind_main(|repo| _ = repo.break_total());
    verify(repo.refactor()).refuses("conflicts with main in depot/stock.py");

    let repo = behind_main(|repo| _ = repo.remove("notes.txt"));
    verify(repo.write("notes.txt", "second\n").commit()).refuses("conflicts with main in notes.txt");

    let repo = behind_main(|repo| _ = repo.write("extra", "a file\n"));
    verify(repo.write("extra/inside", "a folder\n")).refuses("conflicts with main in extra");
}

#[test]
fn a_base_that_has_not_moved_needs_no_merge_and_no_note() {
    let repo = Repo::depot(&[]);
    repo.git(&["checkout", "-qb", "topic"]);
    let alone = read(repo.refactor().commit(), &["--base", "main"]);
    assert_eq!(alone["notes"], json!([]));
    assert_eq!(read(&repo, &MERGED)["subject"], alone["subject"]);
    repo.run(&["verify", "--merged"]).refuses("--base");
}

#[test]
fn the_index_can_be_merged() {
    let repo = behind_main(|repo| _ = repo.write("notes.txt", "main\n"));
    repo.refactor().git(&["add", "-u"]);
    let report = read(repo.write("notes.txt", "not staged\n"), &["--staged", "--base", "main", "--merged"]);
    assert_eq!(report["changedFiles"], json!(["depot/stock.py"]));
}

#[test]
fn a_merge_that_is_not_committed_counts_as_made() {
    let repo = behind_main(|repo| _ = repo.write("notes.txt", "main\n"));
    repo.refactor().commit().git(&["merge", "-q", "--no-commit", "main"]);
    for arguments in [&["--base", "main"][..], &MERGED, &["--staged", "--base", "MERGE_HEAD"]] {
        let report = read(&repo, arguments);
        assert_eq!(report["changedFiles"], json!(["depot/stock.py"]));
        assert_eq!(report["subject"]["baseTree"], tree_of(&repo, "main"));
        assert_eq!(report["notes"], json!([]));
    }
    assert!(read(&repo, &[])["notes"].to_string().contains("--base MERGE_HEAD"));

    // What the user does to main's files while merging is the branch's work.
    let report = read(repo.write("notes.txt", "first\n"), &["--base", "main"]);
    assert_eq!(report["changedFiles"], json!(["depot/stock.py", "notes.txt"]));
}

#[test]
fn a_merge_of_another_branch_is_part_of_the_change() {
    let repo = behind_main(|repo| _ = repo.write("notes.txt", "main\n"));
    repo.git(&["checkout", "-qb", "other"]);
    repo.write("other.txt", "a\n").commit().git(&["checkout", "-q", "topic"]);
    repo.refactor().commit().git(&["merge", "-q", "--no-commit", "other"]);
    assert_eq!(read(&repo, &["--base", "main"])["changedFiles"], json!(["depot/stock.py", "other.txt"]));
}

/// A branch that makes `change`, checked out without the folder `extras`.
fn sparse(change: impl Fn(&Repo)) -> Repo {
    let test = "from rates import rate\n\n\ndef test_rate():\n    assert rate() == 2\n";
    let repo =
        Repo::depot(&[("extras/rates.py", "def rate():\n    return 2\n"), ("extras/test_rates.py", test)]);
    repo.git(&["checkout", "-qb", "topic"]);
    change(&repo);
    repo.commit().git(&["sparse-checkout", "set", "depot", "tests"]);
    repo
}

#[test]
fn a_changed_folder_that_a_sparse_checkout_leaves_out_is_judged_whole() {
    let repo = sparse(|repo| _ = repo.edit("extras/rates.py", "return 2", "return 1 + 1"));
    assert_eq!(
        repo.verify(&["--base", "main"]).is_safe().report["subject"]["candidateTree"],
        tree_of(&repo, "HEAD")
    );

    let repo = sparse(|repo| _ = repo.edit("extras/rates.py", "return 2", "return 3"));
    repo.verify(&["--base", "main"]).is("UNSAFE", &["test-regressed"]);

    let repo = sparse(|repo| _ = repo.remove("extras/test_rates.py"));
    repo.verify(&["--base", "main"]).finding("test-removed");
}

#[test]
fn a_folder_that_is_left_out_and_unchanged_stays_out() {
    let repo = sparse(|repo| _ = repo.refactor());
    repo.verify(&["--base", "main", "--setup", "test ! -e extras"]).is_safe();

    repo.git(&["checkout", "-q", "main"]);
    repo.write("extras/test_more.py", "import rates\n").git(&["add", "--sparse", "extras/test_more.py"]);
    repo.commit().git(&["checkout", "-q", "topic"]);
    repo.verify(&["--base", "main", "--merged", "--setup", "test ! -e extras"]).is_safe();
}
