//! Gives a private tree a git folder of its own: the same history, without hooks or credentials.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use git2::{Config, Repository};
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

/// `original` is a folder of the checkout that has a `.git`; `copy` is the same folder in the tree.
pub fn copy(original: &Path, copy: &Path, number: usize, sandbox: &Sandbox) -> Result<Vec<Mount>> {
    // A broken `.git`, as in a project's test data, is of no use to the suite either.
    let Ok(repository) = Repository::open(original) else { return Ok(Vec::new()) };
    let (own, common, private) = (repository.path(), repository.commondir(), copy.join(".git"));
    for folder in ["refs", "info", "objects/info"] {
        fs::create_dir_all(private.join(folder)).on("create", &private)?;
    }
    let parts =
        ["packed-refs", "refs", "shallow", "info/exclude", "info/attributes"].map(|part| (common, part));
    for (folder, part) in parts.into_iter().chain([(own, "HEAD"), (own, "index")]) {
        for file in
            WalkDir::new(folder.join(part)).into_iter().flatten().filter(|it| it.file_type().is_file())
        {
            let to = private.join(file.path().strip_prefix(folder).on("copy", file.path())?);
            fs::create_dir_all(to.with_file_name("")).on("create", &to)?;
            match fs::copy(file.path(), &to) {
                // Git's lock files come and go while the user works.
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                copied => drop(copied.on("copy", file.path())?),
            }
        }
    }
    write_settings(&repository, &private.join("config"))?;

    let mut stores = vec![common.join("objects")];
    let borrowed = fs::read_to_string(common.join("objects/info/alternates")).unwrap_or_default();
    stores
        .extend(borrowed.lines().map(|line| common.join("objects").join(line)).filter(|path| path.is_dir()));
    let (mut mounts, mut alternates) = (Vec::new(), String::new());
    for (place, store) in stores.into_iter().enumerate() {
        let at = sandbox.place(&store, &format!("objects-{number}-{place}"));
        alternates += &format!("{}\n", at.display());
        mounts.push(Mount::ReadOnly { from: store, at });
    }
    fs::write(private.join("objects/info/alternates"), alternates).on("write", &private)?;
    mounts.extend(with_credentials(&repository, original)?.into_iter().map(|at| Mount::Secret { at }));
    Ok(mounts)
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
    repository.config()?.entries(Some(r"^(include(if\..*)?\.path|credential.*\.helper)$"))?.for_each(
        |entry| {
            let value = if entry.has_value() { entry.value().unwrap_or_default() } else { "" };
            let words = shlex::split(value).unwrap_or_default();
            let named = match words.split_first() {
                Some((helper, options)) if helper == "store" => options.last().map_or("", String::as_str),
                _ if entry.name_bytes().ends_with(b".path") => value,
                _ => "",
            };
            paths
                .extend(Some(common.join(named.trim_start_matches("--file="))).filter(|path| path.is_file()));
        },
    )?;
    paths.retain(|path| path.is_file() || path.is_dir());
    Ok(paths)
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
