//! Gives a private tree a git folder of its own: the same history, without hooks or credentials.

use std::fs;
use std::path::{Path, PathBuf};

use git2::{Config, ConfigEntry, Repository};

use crate::exec::sandbox::{Mount, Sandbox};
use crate::intake::checkout::Checkout;
use crate::support::copy;
use crate::support::error::{Context, Result};

const KEPT_SETTINGS: [&str; 8] = [
    "core.repositoryformatversion",
    "core.filemode",
    "core.autocrlf",
    "core.eol",
    "core.ignorecase",
    "core.symlinks",
    "user.name",
    "user.email",
];

/// Makes `.git` in `folder`, which is the tree's copy of the checkout's repository with this number.
/// Returns the mounts that the new `.git` needs.
pub fn copy(checkout: &Checkout, number: usize, folder: &Path, sandbox: &Sandbox) -> Result<Vec<Mount>> {
    let original = &checkout.top.join(&checkout.repositories[number]);
    // A broken `.git`, as in a project's test data, is of no use to the suite either.
    let Ok(repository) = Repository::open(original) else { return Ok(Vec::new()) };
    let private = folder.join(".git");
    for part in ["refs", "info", "objects/info"] {
        fs::create_dir_all(private.join(part)).on("create", &private)?;
    }
    copy::files(&checkout.snapshot.git_folder(number), &private)?;
    write_settings(&repository, &private.join("config"))?;

    let mut mounts = Vec::new();
    let mut alternates = String::new();
    for (place, store) in object_stores(&repository).into_iter().enumerate() {
        let at = sandbox.place(&store, &format!("objects-{number}-{place}"));
        alternates += &format!("{}\n", at.display());
        mounts.push(Mount::ReadOnly { from: store, at });
    }
    fs::write(private.join("objects/info/alternates"), alternates).on("write", &private)?;
    mounts.extend(with_credentials(&repository, original)?.into_iter().map(|at| Mount::Secret { at }));
    Ok(mounts)
}

/// The repository's own folder of objects, and those that it borrows from.
fn object_stores(repository: &Repository) -> Vec<PathBuf> {
    let own = repository.commondir().join("objects");
    let alternates = fs::read_to_string(own.join("info/alternates")).unwrap_or_default();
    let borrowed = alternates.lines().map(|line| own.join(line)).filter(|store| store.is_dir());
    [own.clone()].into_iter().chain(borrowed).collect()
}

/// Where git may keep credentials outside the tree: the repository behind a linked worktree or a
/// submodule, those around it, the machine's and the user's settings, and the files that settings name.
fn with_credentials(repository: &Repository, folder: &Path) -> Result<Vec<PathBuf>> {
    let common = repository.commondir();
    let mut paths = vec![common.to_owned()];
    paths.extend(common.ancestors().chain(folder.ancestors()).map(|folder| folder.join(".git")));
    paths.extend(Config::find_system());
    paths.extend(
        ["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"].iter().filter_map(std::env::var_os).map(PathBuf::from),
    );
    let settings = repository.config()?;
    settings.entries(Some(r"^(include(if\..*)?\.path|credential.*\.helper)$"))?.for_each(|setting| {
        paths.extend(file_named_by(setting).map(|file| common.join(file)).filter(|path| path.is_file()));
    })?;
    paths.retain(|path| path.is_file() || path.is_dir());
    Ok(paths)
}

/// The file that a setting includes, or in which the credential helper `store` keeps passwords.
fn file_named_by(setting: &ConfigEntry) -> Option<String> {
    if !setting.has_value() {
        return None;
    }
    let value = setting.value().ok()?;
    if setting.name_bytes().ends_with(b".path") {
        return Some(value.to_owned());
    }
    match &shlex::split(value)?[..] {
        [helper, .., file] if helper == "store" => Some(file.trim_start_matches("--file=").to_owned()),
        _ => None,
    }
}

fn write_settings(repository: &Repository, path: &Path) -> Result<()> {
    let settings = repository.config()?;
    fs::write(path, "").on("write", path)?;
    let mut private = Config::open(path)?;
    for name in KEPT_SETTINGS {
        if let Ok(value) = settings.get_string(name) {
            private.set_str(name, &value)?;
        }
    }
    Ok(())
}
