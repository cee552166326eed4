//! What a suite can reach, and the flags that open more.

mod support;

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::process::Command;

use support::{Judged, Ran, Repo};
use tempfile::TempDir;

/// As far as the user may, this is also outside the folders that are hidden for everyone, such as `/home`.
fn outside_tmp() -> TempDir {
    let places = ["/opt", env!("CARGO_TARGET_TMPDIR"), "/var/tmp"];
    places.iter().find_map(|place| TempDir::with_prefix_in("verdiff-test-", place).ok()).unwrap()
}

/// A folder on PATH is in the suite's sight, read-only, wherever it lies.
fn keep_in_sight(repo: &mut Repo, folder: &Path) {
    repo.set("PATH", format!("{}:{}", std::env::var("PATH").unwrap(), folder.display()));
}

fn write(path: &Path, text: &str) -> PathBuf {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
    path.to_owned()
}

fn write_script(path: &Path, body: &str) {
    write(path, &format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

fn module(tests: &[&str]) -> String {
    let functions = tests
        .iter()
        .enumerate()
        .map(|(number, body)| format!("\n\ndef test_{number}():\n    {}\n", body.replace('\n', "\n    ")));
    format!("import os, pathlib, socket, subprocess\n{}", functions.collect::<String>())
}

/// The depot project with more tests, each given by its body, and a change that the suite proves.
fn with_tests(tests: &[&str]) -> Repo {
    let repo = Repo::depot(&[("tests/test_reach.py", &module(tests))]);
    repo.refactor();
    repo
}

fn hints(judged: &Judged) -> String {
    judged.findings().iter().map(|finding| finding["hint"].as_str().unwrap()).collect()
}

fn python(arguments: &[&str]) -> String {
    let output = Command::new(support::venv().join("bin/python")).args(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

/// Makes an environment that borrows pytest from the tests' own, and returns its `site-packages`.
fn make_environment(folder: &Path) -> PathBuf {
    python(&["-m", "venv", "--without-pip", folder.to_str().unwrap()]);
    let site =
        fs::read_dir(folder.join("lib")).unwrap().next().unwrap().unwrap().path().join("site-packages");
    write(&site.join("borrowed.pth"), &python(&["-c", "import site; print(site.getsitepackages()[0])"]));
    site
}

/// A PATH with these of the machine's programs, and no others.
fn only_programs(repo: &mut Repo, names: &[&str]) -> PathBuf {
    let bin = repo.beside("bin");
    fs::create_dir(&bin).unwrap();
    names.iter().for_each(|name| symlink(which::which(name).unwrap(), bin.join(name)).unwrap());
    repo.set("PATH", &bin);
    bin
}

#[test]
fn a_home_folder_outside_tmp_is_hidden_and_the_rest_is_read_only() {
    let place = outside_tmp();
    let (home, other) = (place.path().join("home"), write(&place.path().join("other/data"), "public"));
    let keys = [".ssh/id_sample", ".local/share/keyrings/login"].map(|key| write(&home.join(key), "secret"));
    write_script(&home.join(".local/bin/greet"), "exit 7");
    let mut repo = with_tests(&[
        &format!("assert not any(map(os.path.exists, {keys:?}))"),
        "assert subprocess.run('greet').returncode == 7",
        "assert (pathlib.Path.home() / '.bashrc').write_text('changed')",
        &format!("assert os.path.exists({other:?}) and subprocess.run(['touch', {other:?}]).returncode"),
        "assert pathlib.Path('pyproject.toml').write_text('') == 0",
    ]);
    // An interpreter that is a link in `~/.local/bin` must not bring all of `~/.local` into sight.
    let environment = home.join("environment");
    make_environment(&environment);
    let (link, own) = (home.join(".local/bin/python3"), environment.join("bin/python"));
    symlink(own.canonicalize().unwrap(), &link).unwrap();
    fs::remove_file(&own).unwrap();
    symlink(&link, &own).unwrap();
    repo.set("HOME", &home).set("VIRTUAL_ENV", &environment);
    repo.set("PATH", format!("{0}/home/.local/bin:{0}/other:/usr/bin:/bin", place.path().display()));

    repo.verify(&[]).is_safe();
    assert!(!home.join(".bashrc").exists());
    assert_eq!(repo.git(&["status", "--porcelain", "--ignored"]), " M depot/stock.py\n");
}

#[test]
fn a_repository_of_dotfiles_does_not_bring_the_home_folder_along() {
    let mut repo = Repo::of(&[
        (".netrc", "secret"),
        ("tool/stock.py", support::STOCK),
        ("tool/test_tool.py", &module(&["import stock\nassert stock.total([1, 2]) == 3"])),
        ("tool/test_home.py", &module(&["assert not {'.netrc', '.ssh'} & set(os.listdir('..'))"])),
    ]);
    repo.write(".ssh/id_sample", "secret").edit("tool/stock.py", "sum(counts)", "sum(list(counts))");
    let home = repo.root.clone();
    repo.root.push("tool");
    repo.set("HOME", home).verify(&[]).is_safe();
}

#[test]
fn a_listening_socket_is_out_of_reach_until_it_is_bound() {
    let place = outside_tmp();
    let path = place.path().join("agent.sock");
    let listener = UnixListener::bind(&path).unwrap();
    listener.set_nonblocking(true).unwrap();
    let mut repo = with_tests(&[&format!(
        "with socket.socket(socket.AF_UNIX) as client:\n    client.connect({path:?})"
    )]);
    keep_in_sight(&mut repo, place.path());

    repo.verify(&[]).is("UNPROVEN", &["baseline-failing"]);
    assert!(listener.accept().is_err());
    repo.verify(&["--bind", path.to_str().unwrap()]).is_safe();
    assert!(listener.accept().is_ok());
}

#[test]
fn git_works_in_the_tree_without_its_credentials() {
    const URL: &str = "https://user:sample-token@example.invalid/depot";
    let place = outside_tmp();
    let (main, linked) = (place.path().join("main"), place.path().join("linked"));
    // The brackets keep this search from finding itself.
    let search = format!(
        "assert subprocess.run(['grep', '-rs', '-e', 'sample-t[o]ken', {:?}], capture_output=True).stdout == b''",
        place.path()
    );
    let log = "assert subprocess.check_output(['git', 'log', '-1', '--format=%s']) == b'Step\\n'";
    let source = Repo::depot(&[("tests/test_reach.py", &module(&[&search, log]))]);
    let mut repo = Repo::empty();
    keep_in_sight(&mut repo, place.path());
    let local = source.root.to_str().unwrap();
    repo.git(&["clone", "-q", local, main.to_str().unwrap()]);
    repo.root.clone_from(&main);
    repo.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", local, ".vendored"]);
    repo.commit().git(&["worktree", "add", "-q", linked.to_str().unwrap()]);
    repo.git(&["remote", "set-url", "origin", URL]);
    repo.git(&["-C", ".vendored", "remote", "set-url", "origin", URL]);
    let included = write(&place.path().join("included"), "[http]\nextraheader = sample-token\n");
    let store = write(&place.path().join("store"), URL);
    repo.git(&["config", "include.path", included.to_str().unwrap()]);
    repo.git(&["config", "credential.helper", &format!("store --file={}", store.display())]);

    repo.refactor().verify(&[]).is_safe();
    repo.root = linked;
    repo.refactor().verify(&[]).is_safe();
    repo.git(&["-C", main.to_str().unwrap(), "config", "--remove-section", "credential"]);
    repo.git(&["-C", main.to_str().unwrap(), "config", "--remove-section", "include"]);
    [included, store].iter().for_each(|path| fs::remove_file(path).unwrap());
    repo.root = main.join(".vendored");
    repo.refactor().verify(&[]).is_safe();
}

#[test]
fn each_hint_names_the_flag_that_makes_its_test_pass() {
    let (server, place) = (TcpListener::bind("127.0.0.1:0").unwrap(), outside_tmp());
    server.set_nonblocking(true).unwrap();
    let written = write(&place.path().join("log"), "");
    let mut repo = with_tests(&[
        "assert os.environ['DEPOT_TOKEN'].startswith('sample')",
        &format!("socket.create_connection(('127.0.0.1', {})).close()", server.local_addr().unwrap().port()),
        "assert (pathlib.Path.home() / 'data/prices').read_text() == '12'",
        &format!("assert pathlib.Path({written:?}).write_text('done')"),
    ]);
    keep_in_sight(&mut repo, place.path());
    // The suite knows the data by a link, which must be there too.
    write(&repo.home.join("store/prices"), "12");
    symlink("store", repo.home.join("data")).unwrap();
    repo.set("DEPOT_TOKEN", "sample-secret");
    let (read, write) = (format!("{}/data/prices", repo.home.display()), format!("{}:rw", written.display()));

    let hints = hints(repo.verify(&[]).is("UNPROVEN", &["baseline-failing"]));
    let flags =
        [&["--pass-env", "DEPOT_TOKEN"][..], &["--allow-network"], &["--bind", &read], &["--bind", &write]];
    flags.iter().for_each(|flag| assert!(hints.contains(&flag.join(" ")), "{flag:?} in {hints}"));
    assert!(server.accept().is_err());

    let judged = repo.verify(&flags.concat());
    let report = &judged.is_safe().report;
    assert!(server.accept().is_ok());
    assert_eq!(fs::read_to_string(written).unwrap(), "done");
    assert_eq!(report["environment"]["network"], true);
    assert!(report["environment"]["variables"].as_array().unwrap().contains(&"DEPOT_TOKEN".into()));
    assert!(!report.to_string().contains("sample-secret"));
}

#[test]
fn a_bind_never_opens_the_cache_or_other_runs() {
    let repo = Repo::depot(&[]);
    let (cache, top) = (repo.beside("cache/verdiff"), repo.beside(""));
    let test = format!(
        "pathlib.Path({:?}).write_text('')\nassert not list(pathlib.Path({:?}).glob('*/*'))",
        cache.join("forged"),
        repo.tmp
    );
    repo.write("tests/test_reach.py", &module(&[&test])).commit().refactor();
    repo.verify(&["--bind", &format!("{}:rw", top.display())]).is_safe();
    assert!(!cache.join("forged").exists());
}

#[test]
fn flags_that_cannot_do_what_they_say_are_refused() {
    let repo = with_tests(&[]);
    repo.run(&["verify", "--bind", "nowhere"]).refuses("--bind nowhere");
    repo.run(&["verify", "--bind", "/"]).refuses("--isolation copy");
    repo.run(&["verify", "--pass-env", "HOME"]).refuses("--bind");
    let ran = repo.run(&["verify", "--pass-env", "TOKEN=sample-secret"]);
    ran.refuses("--pass-env TOKEN.");
    assert!(!ran.stderr.contains("sample-secret"));
}

#[test]
fn a_bind_may_not_mask_the_change() {
    with_tests(&[]).run(&["verify", "--bind", "depot"]).refuses("hide the change to depot/stock.py");
}

#[test]
fn variables_are_set_inside_the_sandbox_only() {
    let mut repo = with_tests(&["assert os.environ['DEPOT_A'] + os.environ['DEPOT_B'] == 'one\\ntwo'"]);
    let seen = repo.beside("seen");
    let real = which::which("bwrap").unwrap();
    let bin = only_programs(&mut repo, &[]);
    write_script(&bin.join("bwrap"), &format!("echo \"$DEPOT_B $*\" >>{seen:?}; exec {real:?} \"$@\""));
    repo.set("DEPOT_A", "one\n").set("DEPOT_B", "two").verify(&["--pass-env", "DEPOT_*"]).is_safe();
    assert!(!fs::read_to_string(seen).unwrap().contains("two"));
}

#[test]
fn an_editable_install_loads_the_tree_under_both_isolations() {
    let mut repo = Repo::of(&[
        ("pytest.ini", "[pytest]\n"),
        ("src/depot/__init__.py", ""),
        ("src/depot/stock.py", support::STOCK),
        ("tests/test_stock.py", support::STOCK_TESTS),
    ]);
    let environment = repo.beside("environment");
    write(&make_environment(&environment).join("depot.pth"), repo.root.join("src").to_str().unwrap());
    repo.activate(&environment);
    let diff = repo.edit("src/depot/stock.py", "sum(counts)", "max(counts)").stash_as_diff();
    for isolation in ["bubblewrap", "copy"] {
        let judged = repo.verify(&["--diff", &diff, "--isolation", isolation]);
        assert_eq!(judged.is("UNSAFE", &["test-regressed"]).report["environment"]["isolation"], isolation);
    }
    assert_eq!(repo.git(&["status", "--porcelain", "--ignored"]), "");
}

#[test]
fn copy_isolation_needs_no_bubblewrap_and_keeps_the_environment_clean() {
    let mut repo = with_tests(&[
        "assert 'sample-secret' not in os.environ.values()",
        "assert not os.listdir(pathlib.Path.home())",
    ]);
    write(&repo.home.join(".netrc"), "secret");
    only_programs(&mut repo, &[]);
    repo.set("DEPOT_TOKEN", "sample-secret");
    repo.run(&["verify"]).refuses("--isolation copy");
    repo.verify(&["--isolation", "copy"]).is_safe();
}

#[test]
fn setup_builds_an_extension_in_each_tree() {
    const SOURCE: &str = include_str!("programs/sandbox/fast.c");
    let test = module(&["import fast\nassert fast.batch() == 12"]);
    let repo = Repo::depot(&[("fast.c", SOURCE), ("tests/test_fast.py", &test)]);
    let headers = python(&["-c", "import sysconfig; print(sysconfig.get_path('include'))"]);
    let setup = ["--setup", &format!("cc -shared -fPIC -I{headers} fast.c -o fast.so")];

    repo.edit("fast.c", "(12)", "(6 * 2)").verify(&setup).is("UNPROVEN", &["unmeasured-file"]);
    repo.edit("fast.c", "6 * 2", "6 * 3").verify(&setup).is("UNSAFE", &["test-regressed", "unmeasured-file"]);
    let judged = repo.edit("fast.c", "6 * 3", "6 *").verify(&setup);
    assert_ne!(judged.code, 0);
    assert!(judged.report["findings"].to_string().contains("The set-up command failed"), "{judged:#?}");
    assert!(!repo.root.join("fast.so").exists());
}

#[test]
fn a_server_that_setup_starts_serves_the_tests() {
    const SERVER: &str = include_str!("programs/sandbox/server.py");
    let repo = with_tests(&[
        "with socket.create_connection(('127.0.0.1', 5432)) as client:\n    assert client.recv(5) == b'ready'",
    ]);
    let server = write(&repo.beside("server.py"), SERVER);
    let server = server.to_str().unwrap();
    repo.verify(&["--bind", server, "--setup", &format!("python {server}")]).is_safe();
}

#[test]
fn escape_codes_never_reach_the_terminal() {
    let test = "def test_loud():\n    print('\\x1b]0;title\\x07\\x9b2J')\n    raise ValueError('\\x1b[2Jboom\\x9b\\r')\n\n\n\
                globals()['test_\\x1b[2J\\x9bnamed'] = lambda: 1 / 0\n";
    let repo = Repo::depot(&[]);
    repo.write("tests/test_loud.py", test).write("depot/\u{1b}[2J.py", "X = 1\n");
    let ran = repo.run(&["verify", "--verbose"]);
    assert!(ran.stdout.contains("boom") && ran.stdout.contains("named"), "{ran:#?}");
    assert!(!(ran.stdout + &ran.stderr).contains(|letter: char| letter.is_control() && letter != '\n'));
}

#[test]
fn the_projects_own_environment_is_found_with_none_active() {
    let mut repo = with_tests(&[
        "import only_here",
        "assert not os.access('.venv/pyvenv.cfg', os.W_OK) or os.path.islink('.venv')",
    ]);
    write(&make_environment(&repo.root.join(".venv")).join("only_here.py"), "");
    repo.set("VIRTUAL_ENV", "").set("PATH", "/usr/bin:/bin");
    let judged = repo.verify(&[]);
    assert_eq!(judged.is_safe().report["changedFiles"], serde_json::json!(["depot/stock.py"]));

    // Linked worktrees often share one environment through a link.
    fs::rename(repo.root.join(".venv"), repo.home.join("shared")).unwrap();
    symlink(repo.home.join("shared"), repo.root.join(".venv")).unwrap();
    repo.write(".git/info/exclude", ".venv\n").verify(&[]).is_safe();
}

#[test]
fn no_code_of_the_project_runs_while_the_toolchain_is_found() {
    let mut repo = Repo::depot(&[]);
    let (environment, mark) = (repo.beside("environment"), repo.beside("ran"));
    repo.write("hook.py", &format!("open({mark:?}, 'w')\n"));
    write_script(&repo.root.join("tools/python"), &format!(": >{mark:?}"));
    write(
        &make_environment(&environment).join("depot.pth"),
        &format!("{}\nimport hook\n", repo.root.display()),
    );
    repo.write("verdiff.toml", "test-cmd = 'tools/python -m pytest'\n").commit();
    // The syntax gate needs the toolchain, and ends the work before any run.
    repo.write("depot/stock.py", "def (\n");
    repo.activate(&environment).verify(&["--isolation", "copy"]).is("UNSAFE", &["syntax-error"]);
    assert!(!mark.exists());
}

#[track_caller]
fn assert_shows(ran: &Ran, code: i32, lines: &[&str]) {
    let page = ran.stdout.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    assert!(ran.code == code && lines.iter().all(|line| page.contains(line)), "{ran:#?}");
}

#[test]
fn doctor_shows_what_it_found() {
    let lines = [
        "ok isolation bubblewrap",
        "ok interpreter Python 3.",
        "ok runners pytest",
        "ok instruments probes",
        "ok command python -m pytest",
    ];
    assert_shows(&Repo::depot(&[]).run(&["doctor"]), 0, &lines);
}

#[test]
fn a_missing_or_refused_bubblewrap_is_explained() {
    let mut repo = with_tests(&[]);
    let bin = only_programs(&mut repo, &[]);
    assert_shows(&repo.run(&["doctor"]), 2, &["missing isolation", "package `bubblewrap`", "ok command"]);
    write_script(&bin.join("bwrap"), "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1");
    assert_shows(&repo.run(&["doctor"]), 2, &["uid map: Permission denied", "ser namespaces", "ok command"]);
    repo.run(&["verify"]).refuses("--isolation copy");
}

#[test]
fn a_missing_interpreter_or_runner_is_explained() {
    let mut repo = with_tests(&[]);
    only_programs(&mut repo, &["bwrap"]);
    repo.set("VIRTUAL_ENV", "").run(&["verify"]).refuses("no Python interpreter");
    assert_shows(&repo.run(&["doctor"]), 2, &["missing interpreter", "python3 -m venv"]);

    fs::remove_file(make_environment(&repo.root.join(".venv")).join("borrowed.pth")).unwrap();
    repo.run(&["verify"]).refuses("pip install pytest");
    repo.run(&["verify", "--test-cmd", "python -m pytest"]).refuses("No module named pytest");
    repo.run(&["verify", "--test-cmd", "no-such-runner"]).refuses("`no-such-runner` cannot run");
    assert_shows(&repo.run(&["doctor"]), 2, &["ok interpreter", "missing command", "pip install pytest"]);
}
