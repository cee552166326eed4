//! The temporary folder that holds one verification's trees.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crate::support::error::{Context, Result};

const PREFIX: &str = "verdiff-";
const LOCK: &str = "owner.lock";

pub struct Scratch {
    path: PathBuf,
    /// Held for as long as this process lives, which tells other runs that the folder is in use.
    _lock: File,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        let parent = std::env::temp_dir();
        let parent = parent.canonicalize().on("use the temporary folder", &parent)?;
        sweep(&parent);
        let mut builder = tempfile::Builder::new();
        let folder = builder.prefix(PREFIX).permissions(Permissions::from_mode(0o700)).tempdir_in(&parent);
        let folder = folder.on("make a folder in", &parent)?;
        // Locked before it has its name, so that no sweep finds it free.
        let lock = tempfile::NamedTempFile::new_in(&folder).on("write in", &parent)?;
        lock.as_file().lock().on("lock a file in", &parent)?;
        let lock = lock.persist(folder.path().join(LOCK)).on("write in", &parent)?;
        Ok(Self { path: folder.keep(), _lock: lock })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        remove_scratch(&self.path);
    }
}

/// The lock goes last, so that a sweep still knows the folder if this is cut short.
fn remove_scratch(scratch: &Path) {
    subfolders(scratch).for_each(|folder| remove(&folder));
    remove(scratch);
}

fn subfolders(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path())
}

/// Removes what killed runs of this user left behind.
fn sweep(parent: &Path) {
    let user = rustix::process::getuid().as_raw();
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let is_ours = entry.file_name().to_string_lossy().starts_with(PREFIX)
            && entry.metadata().is_ok_and(|metadata| metadata.is_dir() && metadata.uid() == user);
        if is_ours
            && let Ok(lock) = File::open(entry.path().join(LOCK))
            && lock.try_lock().is_ok()
        {
            crate::exec::sandbox::kill_runs_in(&entry.path());
            remove_scratch(&entry.path());
        }
    }
}

/// Removes a folder, even if a test took away the permissions on what is in it.
pub fn remove(folder: &Path) {
    if fs::remove_dir_all(folder).is_ok() || !folder.exists() {
        return;
    }
    let mut locked = vec![folder.to_owned()];
    while let Some(next) = locked.pop() {
        if fs::set_permissions(&next, Permissions::from_mode(0o700)).is_ok() {
            locked.extend(subfolders(&next));
        }
    }
    if let Err(error) = fs::remove_dir_all(folder) {
        tracing::warn!("cannot remove {}: {error}", folder.display());
    }
}
