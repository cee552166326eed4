//! Files in Git LFS reach the tests as their contents, on both sides, and no filter is ever run.

mod support;

use std::fs::{self, File};
use std::time::SystemTime;

use serde_json::{Value, json};
use support::{Judged, Repo};

const RATES: &str = "data/rates.bin";
const TEST: &str = "from pathlib import Path\n\n\ndef test_rates():\n    assert Path(\"data/rates.bin\").read_text().startswith(\"rate 2\")\n";

fn with_lfs() -> Repo {
    let repo = Repo::depot(&[]);
    repo.git(&["lfs", "install", "--local"]);
    repo.git(&["lfs", "track", "*.bin"]);
    repo.write(RATES, "rate 2\n").write("tests/test_rates.py", TEST).commit();
    assert!(repo.git(&["show", &format!("HEAD:{RATES}")]).contains("oid sha256:"));
    repo
}

fn read(repo: &Repo, arguments: &[&str]) -> Value {
    repo.verify(&[arguments, &["--test-cmd", "true"]].concat()).report
}

#[track_caller]
fn assert_regressed(judged: Judged) {
    assert_eq!(judged.tests("test-regressed"), ["tests/test_rates.py::test_rates"]);
    assert_eq!(judged.tests("baseline-failing"), [""; 0]);
}

#[test]
fn a_regression_in_an_lfs_file_is_blamed_on_the_change() {
    let repo = with_lfs();
    assert_regressed(repo.write(RATES, "rate 3\n").verify(&[]));
    repo.git(&["add", "-u"]);
    assert_regressed(repo.write(RATES, "rate 2\n").verify(&["--staged"]));
    assert_regressed(repo.remove(RATES).commit().verify(&["--base", "HEAD~"]));
}

#[test]
fn a_file_that_was_only_touched_is_no_change() {
    let repo = with_lfs();
    File::create(repo.root.join("data/model.bin")).unwrap().set_len(33 << 20).unwrap();
    repo.commit();
    for path in [RATES, "data/model.bin"] {
        File::open(repo.root.join(path)).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    assert_eq!(repo.refactor().verify(&[]).is_safe().report["changedFiles"], json!(["depot/stock.py"]));
}

#[test]
fn the_tree_ids_are_gits_own() {
    let repo = with_lfs();
    repo.write(RATES, "rate 2\r\nmore\r\n").write("data/new.bin", "new").write("data/empty.bin", "");
    let subject = &read(&repo, &[])["subject"];
    assert_eq!(subject["baseTree"], repo.git(&["rev-parse", "HEAD^{tree}"]).trim());
    assert_eq!(subject["candidateTree"], repo.commit().git(&["rev-parse", "HEAD^{tree}"]).trim());
}

#[test]
fn a_file_that_leaves_lfs_with_the_same_contents_is_no_change() {
    let repo = with_lfs();
    repo.git(&["lfs", "untrack", "*.bin"]);
    repo.git(&["add", "--renormalize", "."]);
    assert_eq!(read(&repo, &[])["changedFiles"], json!([".gitattributes"]));
}

#[test]
fn a_version_that_is_not_in_the_store_is_named() {
    let repo = with_lfs();
    fs::remove_dir_all(repo.root.join(".git/lfs/objects")).unwrap();
    let ran = repo.write(RATES, "rate 3\n").run(&["verify"]);
    ran.refuses("data/rates.bin is stored with Git LFS");
    ran.refuses("git lfs fetch");
}

#[test]
fn a_checkout_of_pointers_is_judged_as_it_is_with_a_note() {
    let repo = with_lfs();
    let pointer = repo.write(RATES, "rate 3\n").commit().git(&["show", &format!("HEAD:{RATES}")]);
    fs::remove_dir_all(repo.root.join(".git/lfs/objects")).unwrap();
    let report = read(repo.write(RATES, &pointer), &["--base", "HEAD~"]);
    assert_eq!(report["changedFiles"], json!([RATES]));
    assert!(report["notes"].to_string().contains("git lfs pull"));
}

#[test]
fn text_that_only_looks_like_a_pointer_stays_text() {
    let repo = with_lfs();
    let pointer = repo.git(&["show", &format!("HEAD:{RATES}")]);
    repo.write("sample.txt", &pointer).commit().write("sample.txt", "other\n");
    let diff = repo.beside("emitted.diff");
    read(&repo, &["--emit-diff", diff.to_str().unwrap()]);
    assert!(fs::read_to_string(diff).unwrap().contains("\n-oid sha256:"));
}

#[test]
fn a_diff_that_adds_a_pointer_is_read_and_one_that_edits_it_is_refused() {
    let repo = with_lfs();
    let diff = repo.write(RATES, "rate 3\n").stash_as_diff();
    repo.run(&["verify", "--diff", &diff]).refuses("the diff holds only its pointer");

    let diff = repo.remove(RATES).commit().write(RATES, "rate 2, again\n").stash_as_diff();
    assert_eq!(repo.verify(&["--diff", &diff]).tests("baseline-failing"), [""; 0]);
}

#[test]
fn no_filter_and_no_merge_driver_is_run() {
    let repo = with_lfs();
    repo.write(".git/info/attributes", "*.txt filter=own merge=own\n").write("secret.txt", "a\n-\n-\nb\n");
    repo.commit().git(&["branch", "topic"]);
    repo.write("secret.txt", "main\n-\n-\nb\n").commit().git(&["checkout", "-q", "topic"]);
    let mark = repo.beside("ran");
    for name in ["filter.lfs.process", "filter.own.clean", "filter.own.smudge", "merge.own.driver"] {
        repo.git(&["config", name, &format!("touch {}; cat", mark.display())]);
    }
    repo.write(RATES, "rate 3\n").write("secret.txt", "a\n-\n-\ntopic\n");
    let report = read(&repo, &["--base", "main", "--merged"]);
    assert_eq!(report["changedFiles"], json!([RATES, "secret.txt"]));
    assert!(report["notes"].to_string().contains("as git stores them: secret.txt"));
    assert!(!mark.exists());
}
