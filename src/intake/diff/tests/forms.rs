//! Diffs that git would not write, and that are read all the same.

use std::time::{Duration, Instant};

use super::*;
use crate::model::Mode;

fn raised() -> String {
    PRICES.replace("fee = 2", "fee = 20")
}

fn paths(change: &Change) -> Vec<&str> {
    change.files.iter().map(|file| file.path()).collect()
}

#[test]
fn each_repair_is_reported_and_a_clean_diff_needs_none() {
    let project = Project::new();
    let diff = format!("{HEADER}{HUNK}");
    assert_eq!(project.read(&diff).unwrap().notes, [""; 0]);
    for (damaged, words) in [
        (format!("\u{feff}{diff}"), "byte-order mark"),
        (diff.replace("--- ", "\x1b[1m--- "), "colour"),
        (diff.replace('\n', "\r\n"), "own line endings"),
        (diff.replace('\n', "\r"), "own line endings"),
        (diff.trim_end().to_owned(), "final newline"),
        (format!("Try this:\n```diff\n{diff}```\n- Does it help?\n"), "fenced"),
        (diff.lines().map(|line| format!("> {line}\n")).collect(), "quoted"),
        (diff.replace("\n \n", "\n\n"), "blank context"),
        (diff.replace(",4", ",2"), "wrong counts, in shop/prices.py"),
        (diff.replace(",4", ",9"), "wrong counts"),
        (diff.replace("4,", "40,"), "line numbers were wrong"),
        (diff.replace("@@ -4,4 +4,4 @@", "@@ ... @@"), "no line numbers"),
        (diff.replace("@@ -4,4 +4,4 @@\n", ""), "no line numbers"),
    ] {
        assert_eq!(project.result(&damaged), raised(), "{damaged}");
        let notes = project.read(&damaged).unwrap().notes;
        assert!(
            matches!(&notes[..], [note] if note.starts_with("Repaired: ") && note.contains(words)),
            "{notes:?}"
        );
    }
}

#[test]
fn plain_names_lead_to_the_file_that_exists() {
    let project = Project::new();
    let absolute = project.root().join("shop/prices.py").display().to_string();
    for (old, new) in [
        ("shop/prices.py.orig\t2026-01-05 10:00:00", "shop/prices.py\t2026-01-05 10:00:01"),
        ("shop/prices.py  2026-01-05 10:00:00", "shop/prices.py.new  2026-01-05 10:00:01"),
        ("/tmp/before/shop/prices.py", "./shop/prices.py"),
        ("../backup/prices.py", "shop/prices.py"),
        ("a/shop/prices.py", "a/shop/prices.py"),
        (&absolute, &absolute),
    ] {
        assert_eq!(project.result(format!("--- {old}\n+++ {new}\n{HUNK}")), raised(), "{old}");
    }
}

#[test]
fn several_fences_apply_in_order() {
    let second = format!("{HEADER}@@\n-    fee = 20\n+    fee = 30\n");
    let second = String::from_iter(second.lines().map(|line| format!("   {line}\n")));
    let answer =
        format!("```python\nx = 1\n```\n~~~\n{HEADER}{HUNK}~~~\n2. Then:\n   ```diff\n{second}   ```\n");
    assert_eq!(Project::new().result(answer), PRICES.replace("fee = 2", "fee = 30"));
}

#[test]
fn a_fence_in_the_context_does_not_close_the_block() {
    let project = Project::new().with("README.md", "```\nold\n```\n");
    let diff = "```diff\n--- a/README.md\n+++ b/README.md\n@@\n ```\n-old\n+new\n ```\n+more\n```\n";
    assert_eq!(project.result(diff), "```\nnew\n```\nmore\n");
}

#[test]
fn a_mail_s_message_and_signature_are_no_part_of_the_change() {
    let id = "1".repeat(40);
    let mail = format!(
        "From {id} Mon Sep 17 00:00:00 2001\nSubject: Fee\n\n{}\n---\n\
         diff --git a/shop/prices.py b/shop/prices.py\n{HEADER}{}-- \n2.47.3\n\n",
        adding("b/quoted.py"),
        HUNK.replace(",4", ",7"),
    );
    assert_eq!(Project::new().result(mail), raised());
}

#[test]
fn content_may_look_like_a_header() {
    let project = Project::new().with("q.sql", "-- a/old\n1\n2\n");
    let diff = "--- a/q.sql\n+++ b/q.sql\n@@ -1 +1 @@\n--- a/old\n+++ b/new\n@@ -3 +3 @@\n-2\n+3\n";
    assert_eq!(project.result(diff), "++ b/new\n1\n3\n");
}

#[test]
fn counts_neither_drop_lines_nor_swallow_the_next_file() {
    assert_eq!(Project::new().result(adding("b/new.py") + "+y = 2\n"), "x = 1\ny = 2\n");
    let diff = format!("{HEADER}{}{}", HUNK.replace(",4", ",5"), adding("b/new.py"));
    assert_eq!(paths(&Project::new().read(diff).unwrap()), ["new.py", "shop/prices.py"]);
}

#[test]
fn added_lines_take_the_endings_of_a_crlf_file() {
    let project = Project::new().with("shop/prices.py", PRICES.replace('\n', "\r\n"));
    assert_eq!(project.result(format!("{HEADER}{HUNK}")), raised().replace('\n', "\r\n"));
    assert!(project.result(format!("{HEADER}@@ -0,0 +1 @@\n+import os\n")).starts_with("import os\r\ndef"));
}

#[test]
fn an_unmarked_lack_of_a_final_newline_is_kept() {
    let project = Project::new().with("shop/prices.py", PRICES.trim_end());
    assert_eq!(project.result(format!("{HEADER}{HUNK}")), raised().trim_end());
}

#[test]
fn blank_context_trimmed_from_the_end_is_no_cut() {
    let diff =
        format!("{HEADER}@@ -1,4 +1,4 @@\n def total(prices):\n-    return sum(prices)\n+    return 0");
    assert_eq!(Project::new().result(diff), PRICES.replace("sum(prices)", "0"));
}

#[test]
fn numbers_anchors_and_order_settle_twins() {
    let edit = "-    x = 1\n+    x = 2\n";
    let second = "def a():\n    x = 1\n    return x\n\n\ndef b():\n    x = 2\n    return x\n";
    let read = |hunks: String| Project::new().result(format!("--- a/twins.py\n+++ b/twins.py\n{hunks}"));
    assert_eq!(read(format!("@@ -7 +7 @@\n{edit}")), second);
    assert_eq!(read(format!("@@ def b():\n{edit}")), second);
    assert_eq!(read(format!("@@\n-def b():\n+def c():\n@@\n{edit}")), second.replace("b()", "c()"));
}

#[test]
fn an_envelope_adds_updates_moves_and_deletes() {
    let diff = "*** Begin Patch\n*** Add File: a/new.py\n+x = 1\n\n+y = 2\n*** Delete File: shop/prices.py\n\
                *** Update File: twins.py\n*** Move to: pair.py\n@@\n-    return x\n+    return 0\n\
                *** End of File\n*** End Patch\n";
    let change = Project::new().read(diff).unwrap();
    assert_eq!(paths(&change), ["a/new.py", "pair.py", "shop/prices.py"]);
    assert_eq!(change.files[0].new.as_ref().unwrap().contents, b"x = 1\n\ny = 2\n");
    assert_eq!(change.files[1].old.as_ref().unwrap().path, "twins.py");
    assert!(change.files[1].new.as_ref().unwrap().contents.ends_with(b"b():\n    x = 1\n    return 0\n"));
    assert_eq!(change.files[2].new, None);
}

#[test]
fn two_files_may_swap_names() {
    let rename = |from, to| format!("diff --git a/{from} b/{to}\nrename from {from}\nrename to {to}\n");
    let diff = rename("twins.py", "shop/prices.py") + &rename("shop/prices.py", "twins.py");
    let change = Project::new().read(diff).unwrap();
    let contents = Vec::from_iter(change.files.iter().map(|file| &*file.new.as_ref().unwrap().contents));
    assert_eq!(contents, [TWINS.as_bytes(), PRICES.as_bytes()]);
}

#[test]
fn a_submodule_s_pointer_is_read_and_written() {
    let (old, new) = ("1".repeat(40), "2".repeat(40));
    let diff = format!(
        "diff --git a/lib b/lib\nindex {old}..{new} 160000\n--- a/lib\n+++ b/lib\n@@ -1 +1 @@\n\
         -Subproject commit {old}\n+Subproject commit {new}\n"
    );
    let change = Project::new().with("lib/x.py", "").read(&diff).unwrap();
    let versions =
        Vec::from_iter(change.files[0].versions().map(|version| (version.mode, &*version.contents)));
    assert_eq!(versions, [(Mode::Submodule, old.as_bytes()), (Mode::Submodule, new.as_bytes())]);
    assert_eq!(crate::intake::emit::git_diff(&change, "").unwrap(), diff.as_bytes());
}

#[test]
fn paths_start_at_the_top_or_at_the_project() {
    // The second project has the name of its own package.
    for prefix in ["services/shop/", "shop/"] {
        let project = Project::at(prefix);
        for lead in ["", prefix] {
            let diff = format!("{HEADER}{HUNK}").replace("shop/", &format!("{lead}shop/"));
            assert_eq!(paths(&project.read(diff).unwrap()), ["shop/prices.py"], "{prefix} {lead}");
            let diff = adding(&format!("b/{lead}shop/new.py"));
            assert_eq!(paths(&project.read(diff).unwrap()), ["shop/new.py"], "{prefix} {lead}");
        }
    }
}

#[test]
fn files_outside_a_subfolder_project_are_kept_apart() {
    let project = Project::at("services/shop/").with("../mail/send.py", "");
    let change = project.read(adding("b/services/mail/new.py") + &adding("b/services/shop/new.py")).unwrap();
    assert_eq!(paths(&change), ["new.py"]);
    assert_eq!(Vec::from_iter(change.readable_siblings().map(|file| file.path())), ["../mail/new.py"]);
    assert!(project.read(adding("b/services/mail/new.py")).unwrap().has_only_siblings());
}

#[test]
fn ten_thousand_hunks_without_numbers_are_placed_quickly() {
    let lines = |word: &str| String::from_iter((0..10_000).map(|n| format!("pass\n{word} {n}\n")));
    let hunks = String::from_iter((0..10_000).map(|n| format!("@@\n pass\n-old {n}\n+new {n}\n")));
    let project = Project::new().with("big.py", lines("old"));
    let start = Instant::now();
    assert!(project.result(format!("--- a/big.py\n+++ b/big.py\n{hunks}")) == lines("new"));
    assert!(start.elapsed() < Duration::from_secs(10));
}
