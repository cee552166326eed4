//! The variables that a suite gets: an allowlist, and those that the user names.

use std::collections::BTreeMap;

use crate::support::error::{Error, Result};

/// A name that ends in `*` stands for all that start alike.
#[rustfmt::skip]
const ALLOWED: &[&str] = &[
    "PATH", "LANG", "LANGUAGE", "LC_*", "TZ", "TERM", "USER", "LOGNAME", "SHELL", "CI",
    "LD_LIBRARY_PATH", "CC", "CXX", "CFLAGS", "CXXFLAGS", "LDFLAGS", "JAVA_HOME",
    "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE",
    "VIRTUAL_ENV", "CONDA_PREFIX", "PYENV_ROOT", "PYENV_VERSION", "UV_PROJECT_ENVIRONMENT",
    "PYTHONPATH", "PYTHONHASHSEED", "PYTHONWARNINGS", "PYTHONDEVMODE", "PYTHONUTF8", "PYTHONIOENCODING",
    "PYTHONDONTWRITEBYTECODE", "PYTEST_ADDOPTS", "PYTEST_PLUGINS", "PYTEST_DISABLE_PLUGIN_AUTOLOAD",
    "DJANGO_SETTINGS_MODULE", "DJANGO_CONFIGURATION",
    "NODE_OPTIONS", "NODE_ENV", "NODE_PATH", "NVM_DIR", "VOLTA_HOME",
];
/// These describe the user's shell and folders. The sandbox has its own, so no test can miss them.
const REPLACED: &[&str] = &[
    "HOME", "TMPDIR", "TMP", "TEMP", "XDG_*", "PWD", "OLDPWD", "SHLVL", "_", "COLUMNS", "LINES", "NO_COLOR",
];

fn is_among(names: &[&str], name: &str) -> bool {
    names
        .iter()
        .any(|pattern| pattern.strip_suffix('*').map_or(*pattern == name, |start| name.starts_with(start)))
}

pub struct Environment {
    pub passed: BTreeMap<String, String>,
    /// The names of the variables that are set and not passed.
    pub dropped: Vec<String>,
}

impl Environment {
    pub fn new(named: &[String]) -> Result<Self> {
        if let Some((name, _)) = named.iter().find_map(|name| name.split_once('=')) {
            return Err(Error::new("--pass-env takes a variable's name, without a value")
                .cure(format!("Set {name} in your shell, then give --pass-env {name}.")));
        }
        if let Some(name) = named.iter().find(|name| matches!(name.as_str(), "HOME" | "TMPDIR")) {
            return Err(Error::new(format!("--pass-env cannot pass {name}: each run has a private one"))
                .cure("Show what the suite needs from there with --bind PATH."));
        }
        let named = Vec::from_iter(named.iter().map(String::as_str));
        let mut passed = BTreeMap::new();
        let mut dropped = Vec::new();
        for (name, value) in std::env::vars_os() {
            let name = name.to_string_lossy().into_owned();
            if is_among(ALLOWED, &name) || is_among(&named, &name) {
                passed.insert(name, value.to_string_lossy().into_owned());
            } else if !is_among(REPLACED, &name) {
                dropped.push(name);
            }
        }
        dropped.sort();
        Ok(Self { passed, dropped })
    }
}
