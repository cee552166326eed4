//! Shares a `node_modules` folder with a tree: its packages read-only, and its caches private.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use crate::exec::sandbox::{Mount, Sandbox};
use crate::support::error::{Context, Result};

/// The folders of `node_modules` that tools write in.
const CACHES: [&str; 5] = [".vite", ".vite-temp", ".vitest", ".cache", ".tmp"];
/// Vite does not start unless it can write in these, or make them.
const VITE_CACHES: [&str; 2] = [".vite", ".vite-temp"];
/// bubblewrap takes no more than 9000 arguments, and a mount needs three.
const MOST_MOUNTS: usize = 2500;

pub fn share(original: &Path, copy: &Path, sandbox: &Sandbox) -> Result<Vec<Mount>> {
    fs::create_dir_all(copy).on("create", copy)?;
    if !sandbox.is_confined() {
        return link(original, copy).map(|()| Vec::new());
    }
    let read_only = |path: &Path| Mount::ReadOnly { from: path.to_owned(), at: path.to_owned() };
    let has_cache =
        |name: &&str| original.join(name).symlink_metadata().is_ok_and(|metadata| metadata.is_dir());
    let has_vite = ["vite", "vitest", ".pnpm"].iter().any(|name| original.join(name).exists());
    let entries: Vec<_> = fs::read_dir(original).on("read", original)?.flatten().collect();
    if !has_vite || VITE_CACHES.iter().all(has_cache) || entries.len() > MOST_MOUNTS {
        let caches =
            CACHES.into_iter().filter(has_cache).map(|name| Mount::Empty { at: original.join(name) });
        return Ok([read_only(original)].into_iter().chain(caches).collect());
    }
    // Vite cannot make its caches in a read-only folder. So the folder is writable, and each package in it is
    // mounted by itself, which is slower.
    let mut mounts = Vec::new();
    for entry in entries.iter().filter(|entry| !CACHES.iter().any(|name| entry.file_name() == *name)) {
        match fs::read_link(entry.path()) {
            Ok(target) => symlink(target, copy.join(entry.file_name())).on("link in", copy)?,
            Err(_) => mounts.push(read_only(&entry.path())),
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
