//! `verify --evidence-out` on each shard of a matrix, then `merge`.

mod support;

use std::collections::BTreeSet;
use std::fs;

use support::{Judged, Repo};

const ON_SHARD: &str =
    "import os\n\nimport pytest\nfrom depot import stock\n\nSHARD = os.environ['SHARD']\n\n\n";

/// Judges the uncommitted work with pytest given `selection`, and SHARD set to the shard's name.
fn shard(repo: &mut Repo, name: &str, selection: &str) -> Judged {
    let (command, file) = (format!("python -m pytest {selection}"), format!("../{name}"));
    repo.set("SHARD", name).verify(&["--test-cmd", &command, "--pass-env", "SHARD", "--evidence-out", &file])
}

fn merge(repo: &Repo, arguments: &[&str]) -> Judged {
    repo.run(&[&["merge", "--json"], arguments].concat()).judged()
}

#[test]
fn two_unproven_shards_merge_to_safe() {
    let empty = "from depot import stock\n\ndef test_empty():\n    assert stock.total([]) == 0\n";
    let mut repo = Repo::depot(&[("tests/test_empty.py", empty)]);
    repo.edit("depot/stock.py", "    return sum(", "    if not counts:\n        return 0\n    return sum(");
    shard(&mut repo, "a", "tests/test_stock.py")
        .is("UNPROVEN", &["scope-narrowed", "not-executed", "branch-not-taken"]);
    shard(&mut repo, "b", "tests/test_empty.py")
        .is("UNPROVEN", &["scope-narrowed", "branch-not-taken", "witness-drift"]);
    shard(&mut repo, "idle", "-k nothing");

    let merged = merge(&repo, &["../a", "../b", "../idle", "--shards", "3"]);
    merged.is_safe();
    assert_eq!(
        (&merged.report["tests"]["passed"], &merged.report["testScope"]["found"]),
        (&4.into(), &4.into())
    );
    let short = merge(&repo, &["../a", "../a", "../idle"]);
    assert_eq!(
        (short.code, &short.finding("scope-narrowed")["test"]),
        (3, &"tests/test_empty.py::test_empty".into())
    );
    let allowed = merge(
        &repo,
        &["../b", "--allow=scope-narrowed", "--allow=branch-not-taken", "--allow=witness-drift"],
    );
    assert_eq!((allowed.code, &allowed.report["verdict"]), (0, &"UNPROVEN".into()));
    repo.run(&["merge", "../a", "../a", "--legs", "2"]).refuses("expected 2 evidence files, and got 1");
}

#[test]
fn a_test_skipped_on_one_shard_counts_from_the_other() {
    let test = format!(
        "{ON_SHARD}@pytest.mark.skipif(SHARD == 'a', reason='')\ndef test_restock():\n    assert stock.restock(0)\n"
    );
    let mut repo = Repo::depot(&[("tests/test_shard.py", &test)]);
    repo.change_untested();
    shard(&mut repo, "a", "").is("UNPROVEN", &["not-executed"]);
    shard(&mut repo, "b", "");
    let merged = merge(&repo, &["../a", "../b"]);
    assert_eq!(merged.is_safe().report["tests"]["skipped"], 0);
}

#[test]
fn a_regression_on_one_shard_stands_whatever_the_others_saw() {
    let test = format!(
        "{ON_SHARD}def test_restock():\n    assert stock.restock(0) in dict(green=[12, 24], red=[], broken=[12])[SHARD]\n"
    );
    let mut repo = Repo::depot(&[("tests/test_shard.py", &test)]);
    repo.change_untested();
    shard(&mut repo, "green", "").is_safe();
    shard(&mut repo, "red", "").finding("baseline-failing");
    shard(&mut repo, "broken", "").finding("test-regressed");
    for other in ["../green", "../red"] {
        let merged = merge(&repo, &[other, "../broken"]);
        assert_eq!(
            (merged.code, &merged.finding("test-regressed")["test"]),
            (1, &"tests/test_shard.py::test_restock".into())
        );
        assert!(merged.report["notes"].to_string().contains("The shard ../broken has test-regressed"));
    }
}

#[test]
fn a_file_skipped_on_one_shard_does_not_hide_a_missing_shard() {
    let skip = "if SHARD == 'a':\n    pytest.skip(allow_module_level=True)\n\n";
    let tests = format!("{ON_SHARD}{skip}def test_one():\n    pass\n\ndef test_two():\n    pass\n");
    let mut repo = Repo::depot(&[("tests/test_shard.py", &tests)]);
    repo.refactor();
    shard(&mut repo, "a", "");
    shard(&mut repo, "b", "-k test_one");
    merge(&repo, &["../a", "../b"]).is("UNPROVEN", &["scope-narrowed"]);
}

#[test]
fn the_bases_tests_hold_across_shards() {
    let restock = "from depot import stock\n\ndef test_restock():\n    assert stock.restock(0) == 12\n";
    let mut repo = Repo::depot(&[("test_restock.py", restock)]);
    repo.change_untested().edit("test_restock.py", "12", "24");
    shard(&mut repo, "a", "tests");
    shard(&mut repo, "b", "test_restock.py");
    let merged = merge(&repo, &["../a", "../b"]);
    assert_eq!(merged.is("UNPROVEN", &["test-rewritten"]).findings().len(), 1);
    let waiver = format!("{}=meant", merged.finding("test-rewritten")["id"].as_str().unwrap());
    assert_eq!(merge(&repo, &["../a", "../b", "--waive", &waiver]).code, 0);
}

#[test]
fn a_shard_may_hold_only_tests_that_the_change_adds() {
    let mut repo = Repo::depot(&[]);
    repo.change_untested();
    repo.write(
        "tests/test_new.py",
        "from depot import stock\n\ndef test_new():\n    assert stock.restock(0) == 24\n",
    );
    shard(&mut repo, "a", "tests/test_stock.py");
    shard(&mut repo, "b", "tests/test_new.py");
    let merged = merge(&repo, &["../a", "../b"]);
    assert_eq!(merged.is_safe().report["provingTests"][0], "tests/test_new.py::test_new");

    // Beside a new file, older tests run only with the change, and nothing shows what they did without it.
    repo.edit("tests/test_stock.py", "def test_take", "import pytest\n@pytest.mark.skip\ndef test_take");
    shard(&mut repo, "a", "tests/test_stock.py -k total");
    shard(&mut repo, "b", "tests/test_new.py tests/test_stock.py");
    let merged = merge(&repo, &["../a", "../b"]);
    let unknown =
        merged.findings().iter().flat_map(|finding| finding["tests"].as_array().cloned().unwrap_or_default());
    let unknown =
        BTreeSet::from_iter(unknown.map(|test| test.as_str().unwrap().replace("tests/test_stock.py::", "")));
    merged.is("UNPROVEN", &["evidence-incomplete"]);
    assert_eq!(Vec::from_iter(unknown), ["test_is_low", "test_take"]);
}

#[test]
fn what_does_not_belong_together_is_refused() {
    let mut repo = Repo::depot(&[]);
    for name in ["a", "b"] {
        repo.write("depot/stock.py", &format!("def {name}(:\n"));
        shard(&mut repo, name, "");
    }
    merge(&repo, &["../a"]).is("UNSAFE", &["syntax-error"]);
    repo.run(&["merge", "../a", "../b"]).refuses("../a and ../b are of different changes");
    repo.verify(&["--level", "statement", "--evidence-out", "../shallow", "--out", "../report"]);
    repo.run(&["merge", "../b", "../shallow"]).refuses("different levels");
    repo.run(&["merge", "../report"]).refuses("../report: it is no evidence file");

    let whole = fs::read_to_string(repo.beside("a")).unwrap();
    fs::write(repo.beside("cut"), &whole[..whole.len() / 2]).unwrap();
    repo.run(&["merge", "../a", "../cut"]).refuses("../cut: it is cut off");
    fs::write(repo.beside("other"), whole.replacen(env!("CARGO_PKG_VERSION"), "99.0.0", 1)).unwrap();
    repo.run(&["merge", "../other"]).refuses("verdiff 99.0.0 wrote it");
}
