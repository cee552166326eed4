//! Diffs that cannot be read without a guess, or that reach where they may not.

use std::os::unix::fs::symlink;

use super::*;
use crate::support::limits::{DIFF_BYTES, FILE_BYTES};

#[test]
fn input_without_a_change() {
    let project = Project::new();
    project.refuses(" \n", "empty");
    project.refuses("Sure! Here is the change.\n", "no diff");
    project.refuses(format!("{HEADER}@@\n-    fee = 2\n+    fee = 2\n"), "empty");
}

#[test]
fn a_stale_hunk_is_named_with_the_line_that_differs() {
    Project::new().refuses(
        format!("{HEADER}{HUNK}").replace("fee = 2\n", "fee = 3\n"),
        "shop/prices.py: hunk 1 (line 3 of the diff) does not fit: \
         it expects `    fee = 3` where line 6 of the file is `    fee = 2`",
    );
}

#[test]
fn a_diff_that_is_already_applied() {
    let project = Project::new().with("new.py", "x = 1\n");
    project.refuses(format!("{HEADER}@@\n-    fee = 1\n+    fee = 2\n"), "already applied");
    project.refuses(
        format!("{HEADER}@@ -6 +6,2 @@\n     fee = 2\n+    return amount - fee\n"),
        "already applied",
    );
    project.refuses(format!("{HEADER}@@ -5,0 +6 @@\n+    fee = 2\n"), "already applied");
    project.refuses(adding("b/new.py"), "already applied");
    project.refuses("--- a/gone.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n", "already deleted");
}

#[test]
fn a_diff_cut_at_any_line_before_its_last_context() {
    let project = Project::new();
    let diff = format!("diff --git a/shop/prices.py b/shop/prices.py\n{HEADER}{HUNK}");
    for (end, _) in diff.trim_end().match_indices('\n') {
        project.refuses(&diff[..=end], "cut off");
    }
    project.refuses(adding("b/new.py").replace("+1 @@", "+1,5 @@"), "new.py: hunk 1");
    project.refuses(format!("```diff\n{HEADER}@@\n-    fee = 2\n"), "cut off");
    project.refuses("*** Begin Patch\n*** Add File: new.py\n+x\n", "new.py: the diff is cut off");
}

#[test]
fn git_s_ids_show_a_cut_inside_the_last_line() {
    let diff = "diff --git a/n b/n\nindex d00491f..209e3ef 100644\n--- a/n\n+++ b/n\n@@ -1 +1 @@\n-1\n+20";
    let project = Project::new().with("n", "1\n");
    assert_eq!(project.result(diff), "20\n");
    project.refuses(&diff[..diff.len() - 1], "cut off");
}

#[test]
fn a_hunk_with_no_one_place() {
    let project = Project::new();
    for header in ["@@", "@@ -4 +4 @@"] {
        let diff = format!("--- a/twins.py\n+++ b/twins.py\n{header}\n-    x = 1\n+    x = 2\n");
        project.refuses(
            diff,
            "twins.py: hunk 1 (line 3 of the diff) is ambiguous: it fits at line 2 and at line 7",
        );
    }
    project.refuses(format!("{HEADER}@@\n+import os\n"), "ambiguous");
    project.refuses(format!("{HEADER}{HUNK}{HUNK}"), "overlaps");
}

#[test]
fn no_part_of_a_change_is_skipped_as_prose() {
    let project = Project::new();
    for (rest, words) in [
        ("def other():\n+    pass\n", "is cut off by line 9"),
        ("\nAnd in the other file:\n@@ -1 +1 @@\n-a\n+b\n", "names no file"),
        ("```diff\n-a\n+b\n```\n", "names no file"),
        ("```\n-a\n+b\n```\n", "names no file"),
        ("diff --git a/twins.py b/x\nsimilarity index 90%\nrename from twins.py\nrename to x\n", "cut off"),
        ("Only in new: extra.py\n", "cannot be read"),
        ("Binary files old/x.png and new/x.png differ\n", "cannot be read"),
        ("diff --cc merged.py\n", "cannot be read"),
        ("diff --git a/twins.py b/twins.py\nBinary files a/twins.py and b/twins.py differ\n", "is binary"),
        ("Content-Transfer-Encoding: quoted-printable\n", "encoded"),
    ] {
        project.refuses(format!("{HEADER}{HUNK}{rest}"), words);
    }
    project.refuses(format!("```diff\n{HEADER}@@\n-    fee = 2\n+    fee = 3\n```\n+more\n```\n"), "cut off");
}

#[test]
fn a_path_outside_the_project_or_in_git_s_folder() {
    let project = Project::new();
    for name in ["b/../new.py", "b/shop/../../new.py", "/elsewhere/new.py", r#""b/\056\056/new.py""#] {
        project.refuses(adding(name), "outside");
    }
    for name in ["b/.git/hooks/pre-commit", "b/.GIT/config", "b/lib/.Git", "b/.g\u{200c}it/config"] {
        project.refuses(adding(name), ".git");
    }
    project.refuses("diff --git a/x b/y\ncopy from ../x\ncopy to y\n", "outside");
}

#[test]
fn a_path_through_a_link() {
    let project = Project::new();
    symlink("shop", project.root().join("out")).unwrap();
    symlink("shop/prices.py", project.root().join("alias.py")).unwrap();
    project.refuses(adding("b/out/new.py"), "through the link out");
    project.refuses(format!("{HEADER}{HUNK}").replace("shop/", "out/"), "through the link out");
    project.refuses(format!("{HEADER}{HUNK}").replace("shop/prices", "alias"), "through the link alias.py");
    let link = format!("diff --git a/made b/made\nnew file mode 120000\n{}", adding("b/made"));
    project.refuses(adding("b/MADE/new.py") + &link, "through the link MADE");
}

#[test]
fn a_file_and_a_folder_of_one_name() {
    let project = Project::new();
    project.refuses(adding("b/twins.py/new.py"), "twins.py is a file");
    project.refuses(adding("b/shop"), "a folder that holds files");
}

#[test]
fn sizes_over_the_limits() {
    let project = Project::new();
    project.refuses(vec![b'\n'; DIFF_BYTES as usize + 1], "the diff is over the limit of 32 MiB");
    project.refuses("+\n".repeat(1_000_001), "over the limit of 1000000 lines");
    let binary =
        format!("diff --git a/x b/x\nnew file mode 100644\nGIT binary patch\nliteral {}\n", u64::MAX);
    project.refuses(binary, "x is over the limit");
    fs::File::create(project.root().join("shop/prices.py")).unwrap().set_len(FILE_BYTES + 1).unwrap();
    project.refuses(format!("{HEADER}{HUNK}"), "shop/prices.py is over the limit");
}

#[test]
fn a_message_holds_no_escape_code() {
    Project::new().refuses(adding("b/../\x1b[2J"), r"\u{1b}[2J");
}
