//! However a verification ends, its processes end and its trees go.

mod support;

use std::fs;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use rustix::process::{Pid, Signal, kill_process};
use support::{Ran, Repo};

const ISOLATIONS: [&str; 2] = ["bubblewrap", "copy"];

/// A command that hangs, with one process in its group and one that left it. Each gets a last argument
/// that is unique to this repository, by which [`is_running`] finds it.
fn hanging(repo: &Repo) -> String {
    let waits = |name| format!("python -c 'import time; time.sleep(600)' {}", word(repo, name));
    format!("setsid {} & {}", waits("daemon"), waits("child"))
}

fn word(repo: &Repo, name: &str) -> String {
    repo.beside(name).display().to_string()
}

fn is_running(repo: &Repo, name: &str) -> bool {
    let last_argument = format!("\0{}\0", word(repo, name));
    let mut processes = fs::read_dir("/proc").unwrap().flatten();
    processes.any(|process| {
        fs::read(process.path().join("cmdline")).is_ok_and(|command| command.ends_with_str(&last_argument))
    })
}

/// The limit only keeps a broken build from hanging the suite.
#[track_caller]
fn wait_until(holds: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !holds() {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(50));
    }
}

fn spawn(repo: &Repo, arguments: &[&str]) -> Child {
    let mut command = repo.command(&[&["verify", "--json"], arguments].concat());
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn start_hanging(repo: &Repo, isolation: &str) -> Child {
    let child = spawn(repo, &["--isolation", isolation, "--test-cmd", &hanging(repo)]);
    wait_until(|| is_running(repo, "daemon") && is_running(repo, "child"));
    child
}

fn stop(child: Child, signal: Signal) -> Ran {
    kill_process(Pid::from_child(&child), signal).unwrap();
    child.wait_with_output().unwrap().into()
}

fn trees(repo: &Repo) -> usize {
    fs::read_dir(&repo.tmp).unwrap().count()
}

#[track_caller]
fn assert_nothing_is_left(repo: &Repo) {
    assert_eq!(trees(repo), 0);
    wait_until(|| !is_running(repo, "daemon") && !is_running(repo, "child"));
}

fn changed() -> Repo {
    let repo = Repo::depot(&[]);
    repo.refactor();
    repo
}

#[test]
fn a_signal_ends_every_process_and_removes_the_trees() {
    let repo = changed();
    for isolation in ISOLATIONS {
        for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
            let ran = stop(start_hanging(&repo, isolation), signal);
            ran.refuses("interrupted");
            assert_eq!(ran.stdout, "");
            assert_nothing_is_left(&repo);
        }
    }
}

#[test]
fn the_time_limit_ends_every_process_and_removes_the_trees() {
    let repo = changed();
    for isolation in ISOLATIONS {
        let judged =
            repo.verify(&["--isolation", isolation, "--timeout", "1", "--test-cmd", &hanging(&repo)]);
        assert_eq!((judged.code, &judged.finding("timeout")["effect"]), (3, &"UNPROVEN".into()));
        assert_nothing_is_left(&repo);
    }
}

#[test]
fn the_next_run_removes_what_a_killed_one_left() {
    let repo = changed();
    for isolation in ISOLATIONS {
        stop(start_hanging(&repo, isolation), Signal::KILL);
        wait_until(|| !is_running(&repo, "child") && (isolation == "copy" || !is_running(&repo, "daemon")));
        assert_eq!(trees(&repo), 1);
        assert_eq!(repo.run(&["doctor"]).code, 0);
        assert_nothing_is_left(&repo);
    }
}

#[test]
fn a_kill_while_the_sandbox_starts_leaves_no_process() {
    let repo = changed();
    for delay in 0..12 {
        let child = spawn(&repo, &["--test-cmd", &hanging(&repo)]);
        let has_begun = |tree: fs::DirEntry| tree.path().join("run-0/plan/tests.json").exists();
        let deadline = Instant::now() + Duration::from_secs(120);
        while !fs::read_dir(&repo.tmp).unwrap().flatten().any(has_begun) && Instant::now() < deadline {}
        std::thread::sleep(Duration::from_millis(2 * delay));
        stop(child, Signal::KILL);
        assert_eq!(repo.run(&["doctor"]).code, 0);
        assert_nothing_is_left(&repo);
    }
}

#[test]
fn a_folder_that_only_looks_like_a_tree_is_left_alone() {
    let repo = changed();
    fs::create_dir(repo.tmp.join("verdiff-notes")).unwrap();
    assert_eq!((repo.run(&["doctor"]).code, trees(&repo)), (0, 1));
}

#[test]
fn a_tree_that_the_suite_locked_is_removed() {
    let repo = changed();
    repo.verify(&["--setup", "cd && mkdir -p locked/inner && chmod 0 locked/inner locked"]).is_safe();
    assert_eq!(trees(&repo), 0);
}

#[test]
fn runs_side_by_side_do_not_disturb_each_other() {
    let repo = Repo::depot(&[]);
    let bug = repo.beside("bug.diff");
    fs::rename(repo.break_total().stash_as_diff(), &bug).unwrap();
    let refactor = repo.refactor().stash_as_diff();
    let waiting = spawn(&repo, &["--diff", &refactor, "--test-cmd", &hanging(&repo)]);
    wait_until(|| is_running(&repo, "child"));

    let both = [&*refactor, bug.to_str().unwrap()].map(|diff| spawn(&repo, &["--diff", diff]));
    let [good, bad] = both.map(|child| Ran::from(child.wait_with_output().unwrap()).judged());
    good.is_safe();
    bad.is("UNSAFE", &["test-regressed"]);
    assert!(is_running(&repo, "child") && trees(&repo) == 1);
    stop(waiting, Signal::TERM).refuses("interrupted");
    assert_nothing_is_left(&repo);
}

/// Runs verdiff with 8 MiB for its temporary folder.
fn on_a_small_disk(repo: &Repo) -> Ran {
    let inner = repo.command(&["verify", "--isolation", "copy"]);
    let mut command = Command::new("bwrap");
    command.args(["--dev-bind", "/", "/", "--size", "8388608", "--tmpfs"]).arg(&repo.tmp);
    command.arg(inner.get_program()).args(inner.get_args()).current_dir(&repo.root).env_clear();
    command.envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.output().unwrap().into()
}

#[test]
fn a_full_disk_is_an_error_and_never_a_verdict() {
    let repo = changed();
    assert_eq!(on_a_small_disk(&repo).code, 0);

    let fills = "import tempfile\n\n\ndef test_big():\n    with tempfile.TemporaryFile() as file:\n        assert file.write(bytes(20_000_000))\n";
    on_a_small_disk(repo.write("tests/test_big.py", fills)).refuses("is full");

    repo.remove("tests/test_big.py").write(".git/info/exclude", "*.bin\n");
    on_a_small_disk(repo.write("model.bin", &"x".repeat(20_000_000))).refuses("No space left");
}
