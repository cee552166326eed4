//! Runs are made from one snapshot, which is cheap whatever else lies in the checkout.

mod support;

use std::fs::{self, File};
use std::os::unix::fs::{FileExt, PermissionsExt, symlink};
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use rustix::fs::{FallocateFlags, fallocate};
use rustix::process::{Pid, Signal, kill_process};
use support::{Judged, Ran, Repo};

/// So large that reading it would outlast any test, though it takes no space.
const ENDLESS: u64 = 1 << 40;

fn spawn(repo: &Repo, arguments: &[&str]) -> Child {
    let mut command = repo.command(&[&["verify", "--json"], arguments].concat());
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// The limit only keeps a broken build from hanging the suite.
#[track_caller]
fn wait_until(holds: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !holds() {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Puts a script named `bwrap` before the real one, which it runs after `first`.
fn before_bubblewrap(repo: &mut Repo, first: &str) {
    let (bin, path) = (repo.beside("bin"), std::env::var("PATH").unwrap());
    let real =
        std::env::split_paths(&path).map(|folder| folder.join("bwrap")).find(|file| file.exists()).unwrap();
    fs::create_dir(&bin).unwrap();
    fs::write(bin.join("bwrap"), format!("#!/bin/sh\n{first}\nexec {} \"$@\"\n", real.display())).unwrap();
    fs::set_permissions(bin.join("bwrap"), fs::Permissions::from_mode(0o755)).unwrap();
    repo.set("PATH", format!("{}:{path}", bin.display()));
}

/// Holds verdiff at its first sandbox, which is after the snapshot and before the analysis and every tree.
fn verify_during(repo: &mut Repo, arguments: &[&str], edit: impl Fn(&Repo)) -> Judged {
    let (reached, released) = (repo.beside("reached"), repo.beside("released"));
    let hold = format!(": >{}; until [ -e {} ]; do sleep 0.05; done", reached.display(), released.display());
    before_bubblewrap(repo, &hold);
    let child = spawn(repo, arguments);
    wait_until(|| reached.exists());
    edit(repo);
    fs::write(released, "").unwrap();
    Ran::from(child.wait_with_output().unwrap()).judged()
}

#[test]
fn edits_during_a_run_reach_no_tree() {
    let test = r#"import subprocess
from pathlib import Path


def test_files():
    for name in ["clean.txt", "gone/deleted.txt", "link", "unwatched.txt", "local.env", *Path().glob("draft.md")]:
        assert Path(name).read_text() == "before", name
    assert Path("windows.txt").read_bytes() == b"before\r\n"
    assert subprocess.check_output(["git", "rev-list", "--count", "HEAD"]) == b"2\n"
"#;
    let mut repo = Repo::depot(&[
        (".gitignore", "*.env\n"),
        (".gitattributes", "windows.txt eol=crlf\n"),
        ("windows.txt", "before\r\n"),
        ("clean.txt", "before"),
        ("gone/deleted.txt", "before"),
        ("unwatched.txt", "shared"),
        ("tests/test_files.py", test),
    ]);
    symlink("clean.txt", repo.root.join("link")).unwrap();
    repo.commit().git(&["update-index", "--assume-unchanged", "unwatched.txt"]);
    repo.refactor().write("draft.md", "before").write("local.env", "before").write("unwatched.txt", "before");

    let judged = verify_during(&mut repo, &[], |repo| {
        for name in ["clean.txt", "unwatched.txt", "draft.md", "local.env", "windows.txt", "depot/stock.py"] {
            repo.write(name, "after!");
        }
        fs::remove_dir_all(repo.root.join("gone")).unwrap();
        repo.remove("link").write("tests/test_late.py", "assert False\n").commit();
    });
    assert_eq!(judged.tests("baseline-failing"), [""; 0]);
    assert!(judged.findings().iter().all(|finding| finding["file"] == "draft.md"), "{judged:#?}");
}

#[test]
fn a_test_that_is_mended_during_the_run_still_catches_the_diff() {
    let mut repo = Repo::depot(&[]);
    let diff = repo.break_total().stash_as_diff();
    verify_during(&mut repo, &["--diff", &diff], |repo| _ = repo.edit("tests/test_stock.py", "== 7", "== 4"))
        .is("UNSAFE", &["test-regressed"]);
}

#[test]
fn the_analysis_reads_the_snapshot() {
    let mut repo = Repo::depot(&[("depot/orders.py", "from depot.stock import restock\n")]);
    repo.edit("depot/stock.py", "def restock", "def refill");
    let expected = repo.verify(&[]);
    assert!(expected.findings().iter().any(|finding| finding["file"] == "depot/orders.py"));
    let judged = verify_during(&mut repo, &[], |repo| _ = repo.write("depot/orders.py", ""));
    assert_eq!(judged.findings(), expected.findings());
}

#[test]
fn a_folder_without_git_is_kept_too() {
    let mut repo = Repo::depot(&[]);
    let diff = repo.refactor().stash_as_diff();
    fs::remove_dir_all(repo.root.join(".git")).unwrap();
    verify_during(&mut repo, &["--diff", &diff], |repo| _ = repo.write("tests/test_stock.py", "(")).is_safe();
}

fn with_holes(path: &Path, size: u64) -> File {
    let file = File::create(path).unwrap();
    file.set_len(size).unwrap();
    file
}

#[test]
fn a_huge_changed_file_is_refused_unread() {
    let repo = Repo::depot(&[("table.csv", "a\n")]);
    for name in ["dump.sql", "table.csv"] {
        with_holes(&repo.root.join(name), ENDLESS);
        repo.run(&["verify"]).refuses(&format!("{name} is over the limit of 32 MiB"));
        repo.remove(name);
    }
    for number in 0..20 {
        with_holes(&repo.root.join(format!("part-{number}")), 30 << 20);
    }
    repo.run(&["verify", "--base", "main"]).refuses("the changed files are over the limit of 512 MiB");
}

#[test]
fn a_signal_ends_the_hashing_of_a_huge_file() {
    let repo = Repo::depot(&[]);
    let diff = repo.refactor().stash_as_diff();
    with_holes(&repo.root.join("dump.sql"), ENDLESS);
    let child = spawn(&repo, &["--diff", &diff]);
    let has_copy = |scratch: fs::DirEntry| scratch.path().join("snapshot/1").exists();
    wait_until(|| fs::read_dir(&repo.tmp).unwrap().flatten().any(has_copy));
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    Ran::from(child.wait_with_output().unwrap()).refuses("interrupted");
    assert_eq!(fs::read_dir(&repo.tmp).unwrap().count(), 0);
}

#[test]
fn an_ignored_file_keeps_its_holes() {
    let test = r#"import os


def test_image():
    status = os.stat("disk.img")
    assert status.st_size == 1 << 30 and status.st_blocks < 10_000
    with open("disk.img", "rb") as image:
        image.seek(500_000_000 - 1)
        assert image.read(8) == b"\0middle\0"
"#;
    let repo = Repo::depot(&[(".gitignore", "*.img\n"), ("tests/test_image.py", test)]);
    with_holes(&repo.root.join("disk.img"), 1 << 30).write_at(b"middle", 500_000_000).unwrap();
    repo.refactor().verify(&[]).is_safe();
}

/// A project whose ignored folder `data` takes this many MiB, and whose change makes `total` write there.
fn writing_to_data(mib: u64) -> Repo {
    let test = "from pathlib import Path\n\n\ndef test_data():\n    assert Path(\"data/seen.txt\").read_text().startswith(\"mine\")\n";
    let repo = Repo::depot(&[(".gitignore", "data/\n"), ("tests/test_data.py", test)]);
    repo.write("data/seen.txt", "mine");
    fallocate(File::create(repo.root.join("data/set")).unwrap(), FallocateFlags::empty(), 0, mib << 20)
        .unwrap();
    repo.edit(
        "depot/stock.py",
        "    return sum(",
        "    open(\"data/seen.txt\", \"a\").write(\", too\")\n    return sum(",
    );
    repo
}

fn without_overlays(repo: &mut Repo) -> &Repo {
    before_bubblewrap(repo, "case \"$*\" in *--overlay*) exit 1;; esac");
    repo
}

#[test]
fn a_write_to_a_large_folder_is_not_blamed_and_never_reaches_the_user() {
    let repo = writing_to_data(520);
    let ran = repo.run(&["verify", "--json"]);
    // Which of the two it is depends on whether this host has overlays.
    if ran.code == 2 {
        ran.refuses("too large to copy");
    } else {
        ran.judged().is_safe();
    }
    assert_eq!(repo.read("data/seen.txt"), "mine");
}

#[test]
fn without_overlays_a_large_folder_is_read_only_and_the_hint_cures_it() {
    let mut repo = writing_to_data(520);
    let ran = without_overlays(&mut repo).run(&["verify"]);
    ran.refuses("data is read-only because it is too large to copy");
    assert_eq!(repo.read("data/seen.txt"), "mine");

    let bind = format!("{}/data:rw", repo.root.display());
    ran.refuses(&bind);
    repo.verify(&["--bind", &bind]).is_safe();

    repo.git(&["checkout", "-q", "."]);
    repo.break_total().verify(&[]).is("UNSAFE", &["test-regressed"]);
}

#[test]
fn without_overlays_a_folder_of_middling_size_is_copied() {
    let mut repo = writing_to_data(70);
    without_overlays(&mut repo).verify(&[]).is_safe();
    assert_eq!(repo.read("data/seen.txt"), "mine");
}

#[test]
fn a_large_folder_shows_neither_the_cache_nor_a_clones_settings() {
    let repo = writing_to_data(70);
    repo.git(&["init", "-q", "data/clone"]);
    repo.git(&["-C", "data/clone", "config", "remote.origin.url", "sample-token"]);
    repo.write("data/cache/entry", "");
    let hidden = "! grep sample-token data/clone/.git/config && test ! -e data/cache/entry";
    repo.verify(&["--cache-dir", "data/cache", "--setup", hidden]).is_safe();
}
