//! What `--install` needs for Python: a new virtual environment, which is the active one.

use std::path::{Path, PathBuf};

use super::instruments;
use super::survey::Survey;
use crate::exec::environments::Recipe;
use crate::exec::sandbox::Launch;
use crate::model::{Phase, paths};
use crate::support::error::Result;

#[rustfmt::skip]
const MANIFESTS: [&str; 11] = [
    "pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "Pipfile.lock", "uv.lock", "uv.toml", "poetry.lock",
    "pdm.lock", "pylock.toml", ".python-version",
];

/// An environment of the interpreter that was surveyed.
pub struct VirtualEnvironment<'a>(pub &'a Survey);

pub fn interpreter_in(folder: &Path) -> PathBuf {
    folder.join("venv/bin/python")
}

impl Recipe for VirtualEnvironment<'_> {
    fn is_manifest(&self, path: &str) -> bool {
        let is_a_list = [".txt", ".in", ".pip", ".lock"].iter().any(|ending| path.ends_with(ending));
        MANIFESTS.contains(&paths::name(path))
            || (is_a_list && ["requirements", "constraints"].iter().any(|word| path.contains(word)))
    }

    fn includes<'a>(&self, text: &'a str) -> Vec<&'a str> {
        let included = |line: &'a str| {
            let mut options = ["--requirement", "--constraint", "-r", "-c"].into_iter();
            let rest = options.find_map(|option| line.trim_start().strip_prefix(option))?;
            rest.trim_start_matches('=').split_whitespace().next()
        };
        text.lines().filter_map(included).collect()
    }

    fn fingerprint(&self) -> String {
        format!("{} {}", self.0.base_prefix.display(), self.0.version())
    }

    fn variables(&self) -> &[&str] {
        &["PIP_", "UV_", "POETRY_", "PDM_", "SETUPTOOLS_SCM_"]
    }

    fn settings_files(&self) -> &[&str] {
        &[".config/pip/pip.conf", ".pip/pip.conf", ".config/uv/uv.toml", ".config/pypoetry/config.toml"]
    }

    fn prepare(&self, folder: &Path, launch: &mut Launch) -> Result<()> {
        let text = |path: &Path| path.display().to_string();
        let environment = folder.join("venv");
        instruments::reveal(self.0, launch);
        // The installer may be a program of the environment that the user has.
        launch.prepend("PATH", &self.0.executable.with_file_name(""));
        launch.prepend("PATH", &environment.join("bin"));
        launch.variables.remove("UV_NO_SYNC");
        launch.variables.extend([
            ("VIRTUAL_ENV".to_owned(), text(&environment)),
            ("UV_PROJECT_ENVIRONMENT".to_owned(), text(&environment)),
            ("UV_PYTHON_INSTALL_DIR".to_owned(), text(&folder.join("pythons"))),
            // The environment is read-only in every run, so nothing can be compiled later.
            ("UV_COMPILE_BYTECODE".to_owned(), "1".to_owned()),
        ]);
        launch.add_script(
            Phase::Build,
            r#""$1" -I -m venv "$2""#,
            &[text(&self.0.executable), text(&environment)],
        )
    }
}
