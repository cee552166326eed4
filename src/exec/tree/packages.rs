//! Shares a `node_modules` folder with a tree: its packages read-only, and its caches private.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::exec::sandbox::{Mount, Sandbox};
use crate::intake::checkout::Checkout;
use crate::support::error::{Context, Result};

pub const FOLDER: &str = "node_modules";
/// The folders of `node_modules` that tools write in.
const CACHES: [&str; 5] = [".vite", ".vite-temp", ".vitest", ".cache", ".tmp"];
/// Vite does not start unless it can write in these, or make them.
const VITE_CACHES: [&str; 2] = [".vite", ".vite-temp"];
/// bubblewrap takes no more than 9000 arguments, and a mount needs three.
const MOST_MOUNTS: usize = 2500;

/// The `node_modules` folders that a tree gets.
#[derive(Clone, Debug, Default)]
pub struct Packages {
    /// The folder on disk that stands for the repository's top.
    pub top: PathBuf,
    /// Their paths from it.
    pub folders: Vec<PathBuf>,
}

impl Packages {
    pub fn of(checkout: &Checkout) -> Self {
        let folders = checkout.shared.iter().filter(|folder| folder.ends_with(FOLDER)).cloned().collect();
        Self { top: checkout.top.clone(), folders }
    }

    /// Finds the outermost ones under a folder.
    pub fn under(top: PathBuf) -> Self {
        let mut folders = Vec::new();
        let mut walk = WalkDir::new(&top).sort_by_file_name().into_iter();
        while let Some(entry) = walk.next() {
            if let Some(folder) =
                entry.ok().filter(|entry| entry.file_type().is_dir() && entry.file_name() == FOLDER)
            {
                folders.extend(folder.path().strip_prefix(&top).map(Path::to_owned));
                walk.skip_current_dir();
            }
        }
        Self { top, folders }
    }

    pub fn on_disk(&self) -> impl Iterator<Item = PathBuf> {
        self.folders.iter().map(|folder| self.top.join(folder))
    }

    pub fn move_to(self, top: &Path) -> Result<()> {
        for folder in &self.folders {
            let to = top.join(folder);
            fs::create_dir_all(to.with_file_name("")).on("create a folder for", &to)?;
            fs::rename(self.top.join(folder), &to).on("move packages to", &to)?;
        }
        Ok(())
    }

    /// Gives them to the tree at `tree`, which a confined run sees at `seen`.
    pub(super) fn share(&self, tree: &Path, seen: &Path, sandbox: &Sandbox) -> Result<Vec<Mount>> {
        let mut mounts = Vec::new();
        // A member of a workspace has caches of its own, though the root's folder holds vite.
        let has_vite = self
            .on_disk()
            .any(|folder| ["vite", "vitest", ".pnpm"].iter().any(|name| folder.join(name).exists()));
        for folder in
            self.folders.iter().filter(|folder| super::stays_inside(tree, &folder.with_file_name("")))
        {
            // The checkout may have a link where `--install` made a folder.
            fs::remove_file(tree.join(folder)).ok();
            mounts.extend(share(
                &self.top.join(folder),
                &tree.join(folder),
                &seen.join(folder),
                has_vite,
                sandbox,
            )?);
        }
        Ok(mounts)
    }
}

/// A worktree often links to another's `node_modules`, which is read-only. The copy gets a folder of links in
/// its place, so that tools can make their caches there.
pub(super) fn open_a_link(project: &Path, copy: &Path, top: &Path) -> Result<()> {
    let own = copy.join(FOLDER);
    let is_in_the_tree = copy.strip_prefix(top).is_ok_and(|inside| super::stays_inside(top, inside));
    let is_unchanged = fs::read_link(&own)
        .is_ok_and(|target| fs::read_link(project.join(FOLDER)).is_ok_and(|original| original == target));
    match project.join(FOLDER).canonicalize() {
        Ok(real)
            if is_in_the_tree && is_unchanged && real.ends_with(FOLDER) && !real.starts_with(project) =>
        {
            fs::remove_file(&own).and_then(|()| fs::create_dir(&own)).on("replace", &own)?;
            link(&real, &own)
        }
        _ => Ok(()),
    }
}

fn share(original: &Path, copy: &Path, seen: &Path, has_vite: bool, sandbox: &Sandbox) -> Result<Vec<Mount>> {
    fs::create_dir_all(copy).on("create", copy)?;
    if !sandbox.is_confined() {
        return link(original, copy).map(|()| Vec::new());
    }
    let has_cache =
        |name: &&str| original.join(name).symlink_metadata().is_ok_and(|metadata| metadata.is_dir());
    let entries: Vec<_> = fs::read_dir(original).on("read", original)?.flatten().collect();
    if !has_vite || VITE_CACHES.iter().all(has_cache) || entries.len() > MOST_MOUNTS {
        let caches = CACHES.into_iter().filter(has_cache).map(|name| Mount::Empty { at: seen.join(name) });
        let whole = Mount::ReadOnly { from: original.to_owned(), at: seen.to_owned() };
        return Ok([whole].into_iter().chain(caches).collect());
    }
    // Vite cannot make its caches in a read-only folder. So the folder is writable, and each package in it is
    // mounted by itself, which is slower.
    let mut mounts = Vec::new();
    for entry in entries.iter().filter(|entry| !CACHES.iter().any(|name| entry.file_name() == *name)) {
        match fs::read_link(entry.path()) {
            Ok(target) => symlink(target, copy.join(entry.file_name())).on("link in", copy)?,
            Err(_) => mounts.push(Mount::ReadOnly { from: entry.path(), at: seen.join(entry.file_name()) }),
        }
    }
    Ok(mounts)
}

/// A workspace's packages are relative links, which must lead into the tree and not to the checkout.
fn link(original: &Path, copy: &Path) -> Result<()> {
    for entry in fs::read_dir(original).on("read", original)?.flatten() {
        let name = entry.file_name();
        if CACHES.iter().any(|cache| name == *cache) {
            continue;
        }
        let path = entry.path();
        let to = copy.join(&name);
        match fs::read_link(&path) {
            Ok(target) => symlink(target, &to).on("link", &to)?,
            Err(_) if name.to_string_lossy().starts_with('@') && path.is_dir() => {
                fs::create_dir(&to).on("create", &to)?;
                link(&path, &to)?;
            }
            Err(_) => symlink(&path, &to).on("link", &to)?,
        }
    }
    Ok(())
}
