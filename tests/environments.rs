//! Where a suite's environment and command come from: `--install`, workspaces, tox and nox.

mod support;

use std::fs;
use std::process::Command;

use support::{Repo, STOCK, STOCK_TESTS};

const INSTALL: [&str; 2] = ["--install", "pip install -r requirements.txt"];

/// A project that pins `money` at 1.0, with an index of its own. Version 3.0 breaks its test.
fn shop() -> Repo {
    let test = include_str!("programs/install/test_price.py");
    let mut repo = Repo::of(&[("requirements.txt", "money==1.0\n"), ("test_price.py", test)]);
    let index = repo.beside("index");
    fs::create_dir(&index).unwrap();
    for release in [["1.0", "CENTS = 100"], ["2.0", "CENTS = 10 * 10"], ["3.0", "CENTS = 1000"]] {
        let mut python = Command::new("python");
        python.args(["-c", include_str!("programs/install/make_wheel.py")]).arg(&index).args(release);
        assert!(python.status().unwrap().success());
    }
    repo.set("PIP_NO_INDEX", "1").set("PIP_FIND_LINKS", index);
    repo
}

#[test]
fn install_gives_each_side_its_own_dependencies() {
    let repo = shop();
    repo.write("requirements.txt", "money==2.0\n").verify(&INSTALL).is_safe();
    repo.write("requirements.txt", "money==3.0\n").verify(&INSTALL).is("UNSAFE", &["test-regressed"]);
    repo.write("requirements.txt", "money==4.0\n");
    repo.run(&["verify", INSTALL[0], INSTALL[1]]).refuses("--install fails for the change");
}

#[test]
fn install_notices_a_change_to_an_included_list() {
    let repo = shop();
    repo.write("requirements.txt", "-r deps/base.txt\n").write("deps/base.txt", "money==1.0\n").commit();
    assert_eq!(repo.write("deps/base.txt", "money==3.0\n").verify(&INSTALL).report["verdict"], "UNSAFE");
}

#[test]
fn a_workspace_gets_one_run_of_pytest_for_each_member() {
    let repo = Repo::of(&[("pyproject.toml", "[tool.uv.workspace]\nmembers = ['packages/*']\n")]);
    for member in ["packages/api", "packages/worker"] {
        repo.write(&format!("{member}/pyproject.toml"), include_str!("cases/samples/python/pyproject.toml"));
        repo.write(&format!("{member}/depot/__init__.py"), "")
            .write(&format!("{member}/depot/stock.py"), STOCK);
        repo.write(&format!("{member}/tests/test_stock.py"), STOCK_TESTS);
    }
    repo.commit().edit("packages/worker/depot/stock.py", "sum(counts)", "sum(list(counts))");
    assert_eq!(repo.verify(&[]).is_safe().report["tests"]["passed"], 6);
    repo.verify(&["--test-cmd", "cd packages/worker && pytest"]).is("UNPROVEN", &["scope-narrowed"]);
    let broken = repo.edit("packages/api/depot/stock.py", "sum(counts)", "max(counts)").verify(&[]);
    assert_eq!(broken.tests("test-regressed"), ["packages/api/tests/test_stock.py::test_total"]);
}

#[test]
fn a_member_that_the_roots_testpaths_leave_out_runs_too() {
    let repo = Repo::depot(&[
        ("worker/pyproject.toml", "[tool.pytest.ini_options]\npythonpath = ['..']\n"),
        ("worker/tests/test_worker.py", STOCK_TESTS),
    ]);
    let workspace =
        "[tool.uv.workspace]\nmembers = ['worker']\n[tool.pytest.ini_options]\npythonpath = ['.']\n";
    for testpaths in ["['tests']", "['tests', 'worker/tests']", "['tests', './worker']"] {
        repo.undo().write("pyproject.toml", &format!("{workspace}testpaths = {testpaths}\n")).commit();
        assert_eq!(repo.refactor().verify(&[]).is_safe().report["tests"]["passed"], 6, "{testpaths}");
    }
}

#[test]
fn tox_and_nox_give_their_command_and_variables() {
    let repo = Repo::depot(&[
        ("tests/test_mode.py", "import os\n\n\ndef test_mode():\n    assert os.environ['MODE'] == 'test'\n"),
        ("tox.ini", "[testenv]\nsetenv = MODE = test\ncommands = pytest {posargs}\n"),
        ("noxfile.py", include_str!("../src/lang/python/sessions/fixtures/noxfile.py")),
    ]);
    repo.refactor();
    for command in ["tox -e py", "nox -s tests"] {
        assert_eq!(repo.verify(&["--test-cmd", command]).is_safe().report["tests"]["passed"], 4);
    }
}
