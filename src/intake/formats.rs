//! Tells the user how to convert a repository or an index that is in a format which libgit2 does not read.

use std::fs;
use std::path::Path;

use git2::{Config, Repository};

use crate::support::error::Error;

/// The error for a repository, at or above `folder`, that cannot be opened.
pub fn unreadable_repository(error: git2::Error, folder: &Path) -> Error {
    let settings = settings_above(folder);
    let is = |name, value| {
        settings.iter().any(|settings| settings.get_string(name).is_ok_and(|found| found == value))
    };
    let error = Error::from(error);
    if is("extensions.objectformat", "sha256") {
        error.cure("verdiff reads only repositories with SHA-1 ids. Give it a copy without .git, and --diff.")
    } else if is("extensions.refstorage", "reftable") {
        error.cure("This repository uses reftable. Convert it: git refs migrate --ref-format=files")
    } else {
        error
    }
}

fn settings_above(folder: &Path) -> Option<Config> {
    let git_folder = Repository::discover_path(folder, [""; 0]).ok()?;
    // A linked worktree names the folder that has its settings.
    let common = match fs::read_to_string(git_folder.join("commondir")) {
        Ok(named) => git_folder.join(named.trim_end()),
        Err(_) => git_folder,
    };
    Config::open(&common.join("config")).ok()
}

pub fn unreadable_index(error: git2::Error, repository: &Repository) -> Error {
    let is_sparse = repository.config().and_then(|settings| settings.get_bool("index.sparse")) == Ok(true);
    let mut files = fs::read_dir(repository.path()).into_iter().flatten().flatten();
    let error = Error::from(error);
    if is_sparse {
        error.cure("This index is sparse. Expand it: git sparse-checkout reapply --no-sparse-index")
    } else if files.any(|file| file.file_name().to_string_lossy().starts_with("sharedindex.")) {
        error.cure("This index is split. Join it: git update-index --no-split-index")
    } else {
        error
    }
}
