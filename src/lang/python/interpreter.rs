//! Chooses the interpreter that the project's tests run under.

use std::fs::{self, DirEntry};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::sessions;
use crate::intake::checkout::Checkout;
use crate::model::paths;
use crate::project::Project;
use crate::support::error::{Error, Result};

const ENVIRONMENT_FOLDERS: [&str; 3] = [".venv", "venv", "env"];

/// That of tox or nox, else the one that the command names, else the active environment's, else the project's,
/// else the system's.
pub fn find(project: &Project) -> Result<PathBuf> {
    let checkout = &project.checkout;
    let words = project.settings.test_cmd.as_deref().and_then(shlex::split).unwrap_or_default();
    let program =
        words.iter().find(|word| !word.contains('=') && *word != "env").map(|word| paths::name(word));
    if program == Some("hatch") {
        return Err(Error::new("hatch builds environments as it runs, which the sandbox does not allow")
            .cure(
                "Run verdiff as `hatch run verdiff`, with a command such as --test-cmd 'python -m pytest'.",
            ));
    }
    let command = project.settings.test_cmd.as_deref();
    let session = command.map(|command| sessions::read(project, command)).transpose()?.flatten();
    let of_the_session = session.and_then(|session| made_for(checkout, &session.environment));
    let on_path = |name: &str| {
        let mut found = which::which_in_all(name, std::env::var_os("PATH"), &checkout.project).ok()?;
        found.find(|path| is_installed(checkout, path))
    };
    let in_an_environment = || {
        let mut interpreters =
            environments(checkout, program).into_iter().map(|folder| folder.join("bin/python"));
        interpreters.find(|path| is_installed(checkout, path))
    };
    let named = words.iter().find_map(|word| named_by(word));
    of_the_session
        .or_else(|| named.as_deref().and_then(on_path))
        .or_else(in_an_environment)
        .or_else(|| on_path("python"))
        .or_else(|| on_path("python3"))
        .ok_or_else(|| {
            Error::new("found no Python interpreter: no active environment, no .venv, and none on PATH").cure(
                "Activate the environment that you run the tests in, or make one: python3 -m venv .venv",
            )
        })
}

/// The interpreter that tox or nox has set up at this path or, for `.tox/py`, at one such as `.tox/py313`.
fn made_for(checkout: &Checkout, environment: &str) -> Option<PathBuf> {
    let made = fs::read_dir(checkout.project.join(paths::parent(environment))).ok()?.flatten();
    let name = paths::name(environment);
    let fits = |folder: &DirEntry| {
        let found = folder.file_name().to_string_lossy().into_owned();
        found
            .strip_prefix(name)
            .is_some_and(|rest| rest.chars().next().is_none_or(|sign| !sign.is_alphabetic()))
    };
    let interpreters =
        made.filter(fits).map(|folder| (folder.file_name() == name, folder.path().join("bin/python")));
    interpreters.filter(|(_, path)| is_installed(checkout, path)).max().map(|(_, path)| path)
}

/// The particular interpreter that a word of the command stands for, such as `python3.12` or `env/bin/pytest`.
fn named_by(word: &str) -> Option<String> {
    let is_version = |text: &str| text.chars().all(|sign| sign.is_ascii_digit() || sign == '.');
    match paths::name(word) {
        "python" | "python3" if !word.contains('/') => None,
        name if name.strip_prefix("python").is_some_and(is_version) => Some(word.to_owned()),
        "pytest" if word.contains("bin/") => Some(format!("{}/python", paths::parent(word))),
        _ => None,
    }
}

/// The folders that may hold the environment, likeliest first.
fn environments(checkout: &Checkout, program: Option<&str>) -> Vec<PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let mut folders: Vec<PathBuf> = [&checkout.project, &checkout.top]
        .into_iter()
        .flat_map(|folder| ENVIRONMENT_FOLDERS.map(|name| folder.join(name)))
        .collect();
    if let Some(active) = variable("VIRTUAL_ENV") {
        // uv prefers the project's environment to the active one.
        let place = if program == Some("uv") { folders.len() } else { 0 };
        folders.insert(place, active);
    }
    folders.extend(variable("CONDA_PREFIX"));
    folders
}

/// The survey sees the home folder, so no file of the project's may stand in for the interpreter.
fn is_installed(checkout: &Checkout, path: &Path) -> bool {
    let is_the_projects = |real: &Path| {
        real.strip_prefix(&checkout.top)
            .is_ok_and(|inside| checkout.state.contains_key(inside.as_os_str().as_bytes()))
    };
    let (Ok(folder), Some(name), Ok(target)) =
        (path.with_file_name("").canonicalize(), path.file_name(), path.canonicalize())
    else {
        return false;
    };
    !is_the_projects(&folder.join(name)) && !is_the_projects(&target)
}
