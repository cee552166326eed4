//! Shares a `node_modules` folder with a tree: its packages read-only, and its caches private.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use crate::exec::sandbox::Mount;
use crate::support::error::{Context, Result};

/// Tools write in these. Vite does not start unless it can.
const CACHES: [&str; 5] = [".vite", ".vite-temp", ".vitest", ".cache", ".tmp"];
/// bubblewrap takes no more than 9000 arguments, and a mount needs three.
const MOST_MOUNTS: usize = 2500;

pub fn share(original: &Path, copy: &Path, is_confined: bool) -> Result<Vec<Mount>> {
    fs::create_dir_all(copy).on("create", copy)?;
    if !is_confined {
        return link(original, copy).map(|()| Vec::new());
    }
    let read_only = |path: &Path| Mount::ReadOnly { from: path.to_owned(), at: path.to_owned() };
    let has_cache = |name: &&str| original.join(name).symlink_metadata().is_ok_and(|it| it.is_dir());
    let has_vite = ["vite", "vitest", ".pnpm"].iter().any(|name| original.join(name).exists());
    let entries: Vec<_> = fs::read_dir(original).on("read", original)?.flatten().collect();
    if !has_vite || CACHES[..2].iter().all(has_cache) || entries.len() > MOST_MOUNTS {
        let caches =
            CACHES.into_iter().filter(has_cache).map(|name| Mount::Empty { at: original.join(name) });
        return Ok([read_only(original)].into_iter().chain(caches).collect());
    }
    // No folder can be made in a read-only one, so this one is put together anew, which is slower.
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
        let (name, path) = (entry.file_name(), entry.path());
        let to = copy.join(&name);
        match fs::read_link(&path) {
            _ if CACHES.iter().any(|cache| name == *cache) => {}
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
