//! Gives a private tree a git folder of its own: the same history, without hooks or credentials.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use git2::{Config, ConfigEntry, Repository};
use walkdir::WalkDir;

use crate::exec::sandbox::{Mount, Sandbox};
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

/// Makes `.git` in `copy`, which is the tree's copy of the checkout's folder `original`. `number` tells the
/// repositories of one tree apart. Returns the mounts that the new `.git` needs.
pub fn copy(original: &Path, copy: &Path, number: usize, sandbox: &Sandbox) -> Result<Vec<Mount>> {
    // A broken `.git`, as in a project's test data, is of no use to the suite either.
    let Ok(repository) = Repository::open(original) else { return Ok(Vec::new()) };
    let private = copy.join(".git");
    for folder in ["refs", "info", "objects/info"] {
        fs::create_dir_all(private.join(folder)).on("create", &private)?;
    }
    for part in ["packed-refs", "refs", "shallow", "info/exclude", "info/attributes"] {
        copy_part(repository.commondir(), part, &private)?;
    }
    for part in ["HEAD", "index"] {
        copy_part(repository.path(), part, &private)?;
    }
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

/// Copies one file or folder of a git folder, if it is there.
fn copy_part(git_folder: &Path, part: &str, private: &Path) -> Result<()> {
    let entries = WalkDir::new(git_folder.join(part)).into_iter().flatten();
    for file in entries.filter(|entry| entry.file_type().is_file()) {
        let to = private.join(file.path().strip_prefix(git_folder).on("copy", file.path())?);
        fs::create_dir_all(to.with_file_name("")).on("create", &to)?;
        match fs::copy(file.path(), &to) {
            // Git's lock files come and go while the user works.
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            copied => drop(copied.on("copy", file.path())?),
        }
    }
    Ok(())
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
