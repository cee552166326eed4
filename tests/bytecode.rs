//! Packages that have no bytecode of their own are compiled once, and not in every run.

mod support;

use std::process::Command;

use support::{Repo, venv};

#[test]
fn a_later_run_compiles_no_package_and_still_sees_an_edit_to_one() {
    let mut repo = Repo::of(&[
        ("unit.py", "def two():\n    return 2\n"),
        ("test_unit.py", include_str!("programs/bytecode/unit_tests.py")),
    ]);
    let environment = repo.beside("environment");
    let made = Command::new(venv().join("bin/python"))
        .args(["-m", "venv", "--without-pip"])
        .arg(&environment)
        .status();
    assert!(made.unwrap().success());
    let version = std::fs::read_dir(environment.join("lib")).unwrap().next().unwrap().unwrap().file_name();
    let library = format!("../environment/lib/{}/site-packages/library.py", version.display());
    repo.activate(&environment).write(&library, "NAME = 'first'\n").edit(
        "unit.py",
        "return 2",
        "return 1 + 1",
    );
    let seen = |repo: &Repo| {
        repo.verify(&["--test-cmd", "python -m unittest", "--keep", "seen=../kept"]).is_safe();
        repo.read("../kept/seen")
    };
    assert_eq!(seen(&repo), "first, compiled");
    assert_eq!(seen(&repo), "first");
    assert_eq!(seen(repo.write(&library, "NAME = 'second'\n")), "second, compiled");
}
