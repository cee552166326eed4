//! Shows a suite a large ignored folder without copying it, and without letting it write to the user's files.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::{Finished, Launch, Mount, Sandbox};
use crate::intake::large::LargeFolder;
use crate::model::Exit;
use crate::support::error::{Context, Error, Result};

/// A suite may have to write in its folder, so without overlays one is copied unless it is larger than this.
const READ_ONLY_BYTES: u64 = 512 << 20;
/// What the system, and Node, say of a write to a read-only folder. Both then give the path.
const REFUSED_WRITE: [&str; 2] = ["Read-only file system", "EROFS"];
/// What SQLite says of it, with no path.
const REFUSED_DATABASE: &str = "attempt to write a readonly database";

impl Sandbox {
    /// The mount for a folder of the checkout at `top`, or `None` if it is to be copied. `layer` is a path
    /// in the run's folder, where the suite's writes can be kept.
    pub fn show_large(&self, top: &Path, folder: &LargeFolder, layer: &Path) -> Result<Option<Mount>> {
        let at = top.join(&folder.path);
        let Some((bubblewrap, view)) = &self.confinement else { return Ok(None) };
        // Among mounts at one path the run's own wins, so this one must leave `--bind` as it is.
        if let Some(bound) = view.bound_at(&at, top) {
            return Ok(Some(bound.clone()));
        }
        let overlay = Overlay { upper: layer.join("upper"), work: layer.join("work") };
        for part in [&overlay.upper, &overlay.work] {
            fs::create_dir_all(part).on("create", part)?;
        }
        if overlay.works(bubblewrap, &at) {
            return Ok(Some(Mount::Overlay { at, overlay }));
        }
        Ok((folder.space > READ_ONLY_BYTES).then_some(Mount::TooLargeToCopy { at }))
    }
}

/// The two folders that the kernel needs to keep a suite's writes apart from the files below them.
#[derive(Clone, Debug)]
pub struct Overlay {
    pub upper: PathBuf,
    pub work: PathBuf,
}

impl Overlay {
    /// It depends on the versions of bubblewrap and Linux and on both file systems, so it is simply tried.
    fn works(&self, bubblewrap: &Path, folder: &Path) -> bool {
        let mut command = Command::new(bubblewrap);
        command
            .args(["--unshare-all", "--die-with-parent", "--ro-bind", "/", "/", "--overlay-src"])
            .arg(folder);
        command.arg("--overlay").args([&self.upper, &self.work]).arg(folder).args(["/bin/sh", "-c", ":"]);
        command.env_clear().stdin(Stdio::null()).output().is_ok_and(|output| output.status.success())
    }
}

/// Fails if a run was refused a write to a folder that is read-only only because it is large. Such a run
/// says nothing about the change.
pub fn check_no_write_was_refused(launch: &Launch, run: &Finished) -> Result<()> {
    if run.exit == Exit::Success {
        return Ok(());
    }
    for mount in &launch.mounts {
        let Mount::TooLargeToCopy { at } = mount else { continue };
        let name = at.file_name().unwrap_or_default().to_string_lossy();
        let is_refusal = |line: &&str| {
            line.contains(REFUSED_DATABASE)
                || line.contains(&*name) && REFUSED_WRITE.iter().any(|sign| line.contains(sign))
        };
        if let Some(line) = run.output.lines().find(is_refusal) {
            let folder = at.display();
            return Err(Error::new(format!(
                "the suite was refused a write, and {folder} is read-only because it is too large to copy: {}",
                line.trim()
            ))
            .cure(format!(
                "With bubblewrap 0.11 or later, on a host that allows overlays, each run can write there in private. \
                 Otherwise --isolation copy copies the folder for each run, and --bind {folder}:rw lets the suite \
                 write to the real one."
            )));
        }
    }
    Ok(())
}
