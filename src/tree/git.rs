//! Gives a private tree a git folder of its own: the same history, without hooks or credentials.

use std::fs;
use std::path::{Path, PathBuf};

use git2::{Config, Repository};
use walkdir::WalkDir;

use crate::error::{Context, Result};
use crate::sandbox::{Mount, Sandbox};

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
    let parts = ["packed-refs", "refs", "shallow", "info/exclude"].map(|part| (common, part));
    for (folder, part) in parts.into_iter().chain([(own, "HEAD"), (own, "index")]) {
        for file in
            WalkDir::new(folder.join(part)).into_iter().flatten().filter(|it| it.file_type().is_file())
        {
            let to = private.join(file.path().strip_prefix(folder).on("copy", file.path())?);
            fs::create_dir_all(to.with_file_name("")).on("create", &to)?;
            fs::copy(file.path(), &to).on("copy", file.path())?;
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
    // A linked worktree's repository lies outside the tree, where the suite could read it.
    let outside = PathBuf::from_iter(common.components());
    if !outside.starts_with(original) && number == 0 && !sandbox.hides(&outside) {
        mounts.push(Mount::Empty { at: outside });
    }
    Ok(mounts)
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
