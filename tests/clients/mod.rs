//! Runs the independent programs, in this folder, that read what verdiff writes.

use std::path::Path;
use std::process::Command;

use crate::support::{Ran, Repo, venv};

/// Runs `script` with the folder and variables that verdiff would get, and gives what it printed.
#[track_caller]
pub fn run(repo: &Repo, script: &str, arguments: &[&str]) -> String {
    let verdiff = repo.command(&[]);
    let mut python = Command::new(venv().join("bin/python"));
    python.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/clients").join(script)).args(arguments);
    python.env_clear().envs(verdiff.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let ran: Ran =
        python.env("VERDIFF_BIN", verdiff.get_program()).current_dir(&repo.root).output().unwrap().into();
    assert_eq!(ran.code, 0, "{script} {arguments:?}:\n{}\n{}", ran.stdout, ran.stderr);
    ran.stdout
}
