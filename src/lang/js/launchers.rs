//! What the programs that start a suite need in the sandbox: package managers and task runners.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::packages;
use crate::project::Project;

/// pnpm must not reinstall, as the packages are read-only. The installed pnpm runs a script as well as the pinned
/// one, which it would have to download. npm warns of these names, so only projects of pnpm get them.
const FOR_PNPM: [(&str, &str); 4] = [
    ("npm_config_verify_deps_before_run", "false"),
    ("pnpm_config_verify_deps_before_run", "false"),
    ("npm_config_manage_package_manager_versions", "false"),
    ("pnpm_config_pm_on_fail", "ignore"),
];
const FOR_ALL: [(&str, &str); 11] = [
    // There is no network to ask.
    ("npm_config_update_notifier", "false"),
    ("COREPACK_ENABLE_AUTO_PIN", "0"),
    ("YARN_ENABLE_TELEMETRY", "0"),
    // A task runner must run each task, and not replay it from a cache. It must also pass the runtime's variables on.
    ("TURBO_FORCE", "true"),
    ("TURBO_ENV_MODE", "loose"),
    ("TURBO_DAEMON", "false"),
    ("TURBO_TELEMETRY_DISABLED", "1"),
    ("TURBO_NO_UPDATE_NOTIFIER", "1"),
    ("NX_SKIP_NX_CACHE", "true"),
    ("NX_DAEMON", "false"),
    ("NX_NO_CLOUD", "true"),
];

/// The settings that each tool reads from the environment.
pub fn variables(project: &Project) -> Vec<(String, String)> {
    let has_pnpm = packages::has_lock(project, "", "pnpm-lock.yaml");
    let settings = FOR_ALL.iter().chain(if has_pnpm { &FOR_PNPM[..] } else { &[] });
    settings.map(|(name, value)| ((*name).to_owned(), (*value).to_owned())).collect()
}

/// Makes corepack and Yarn keep what they download in the folder of an environment, where later runs find it.
pub fn kept_in(folder: &Path) -> [(String, String); 2] {
    [("COREPACK_HOME", "corepack"), ("YARN_GLOBAL_FOLDER", "yarn")]
        .map(|(name, part)| (name.to_owned(), folder.join(part).display().to_string()))
}

/// The `node_modules` folders that programs on `PATH` lead into, as after `npm install --global --prefix`.
///
/// Such a folder holds only packages. A link to anywhere else opens nothing.
pub fn package_folders() -> BTreeSet<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let mut places = Vec::new();
    for folder in env::split_paths(&path).filter(|folder| folder.is_absolute()) {
        let links = fs::read_dir(&folder).into_iter().flatten().flatten().filter(|entry| {
            fs::read_link(entry.path()).is_ok_and(|target| target.iter().any(|part| part == "node_modules"))
        });
        places.extend(links.map(|entry| entry.path()));
        places.push(folder);
    }
    places.iter().filter_map(|place| outermost_packages(&place.canonicalize().ok()?)).collect()
}

fn outermost_packages(path: &Path) -> Option<PathBuf> {
    path.ancestors().filter(|folder| folder.ends_with("node_modules")).last().map(Path::to_owned)
}
