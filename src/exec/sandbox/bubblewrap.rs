//! Starts a command under bubblewrap, or says why this host cannot.

use std::ffi::OsStr;
use std::fs;
use std::io::{Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use tokio::process::Command;

use super::Launch;
use super::view::Mount;
use crate::support::error::{Context, Error, Result};

const OTHER_WAY: &str = "For code that you trust, --isolation copy runs without it.";

pub fn find() -> Result<PathBuf> {
    which::which("bwrap").map_err(|_| {
        Error::new("bubblewrap (bwrap), which confines the tests, is not installed")
            .cure(format!("On Linux, install the package `bubblewrap`. {OTHER_WAY}"))
    })
}

/// The command that starts bubblewrap. The caller appends the program to run inside it.
///
/// bubblewrap itself runs outside the sandbox, so it must not start under the launch's variables: some
/// come from an earlier run's evidence. It reads them from stdin, where `ps` does not show their values.
pub fn command(program: &Path, launch: &Launch, mounts: &[Mount], has_network: bool) -> Result<Command> {
    let mut options = Vec::new();
    let mut add = |name: &str, values: &[&dyn AsRef<OsStr>]| {
        options.extend([name.as_bytes(), b"\0"].concat());
        options.extend(values.iter().flat_map(|value| [value.as_ref().as_bytes(), b"\0"].concat()));
    };
    add("--ro-bind", &[&"/", &"/"]);
    add("--dev", &[&"/dev"]);
    add("--proc", &[&"/proc"]);
    for mount in mounts {
        match mount {
            Mount::ReadOnly { from, at } => add("--ro-bind", &[from, at]),
            Mount::Writable { from, at } => add("--bind", &[from, at]),
            Mount::TooLargeToCopy { at } => add("--ro-bind", &[at, at]),
            Mount::Overlay { at, overlay } => {
                add("--overlay-src", &[at]);
                add("--overlay", &[&overlay.upper, &overlay.work, at]);
            }
            Mount::Link { to, at } => add("--symlink", &[to, at]),
            Mount::Empty { at } | Mount::Secret { at } => add("--tmpfs", &[at]),
        }
    }
    add("--chdir", &[&launch.directory]);
    for (name, value) in &launch.variables {
        // A NUL would end the value, and start an option.
        if name.is_empty() || name.contains(['=', '\0']) || value.contains('\0') {
            return Err(Error::new(format!("{name:?} cannot be an environment variable")));
        }
        add("--setenv", &[name, value]);
    }
    let mut file = tempfile::tempfile_in(&launch.folder).on("write in", &launch.folder)?;
    file.write_all(&options).and_then(|()| file.rewind()).on("write in", &launch.folder)?;

    let mut command = Command::new(program);
    command.args(["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]);
    command.args(has_network.then_some("--share-net"));
    command.args(["--args", "0", "--"]).stdin(file).env_clear();
    Ok(command)
}

/// Says why bubblewrap could not start, and what the host's settings would have to be.
pub fn refusal(output: &str) -> Error {
    let is = |setting: &str, value: &str| {
        fs::read_to_string(format!("/proc/sys/{setting}")).is_ok_and(|found| found.trim() == value)
    };
    let cure =
        if ["Can't create", "Can't mkdir", "Can't find source"].iter().any(|sign| output.contains(sign)) {
            "A path that the sandbox is built from has moved or is out of reach. Check it, and any --bind."
        } else if is("kernel/apparmor_restrict_unprivileged_userns", "1") {
            "AppArmor restricts user namespaces here. Give bwrap a profile that allows them, or run: \
         sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0."
        } else if is("kernel/unprivileged_userns_clone", "0") {
            "User namespaces are off here. Run: sudo sysctl kernel.unprivileged_userns_clone=1."
        } else if is("user/max_user_namespaces", "0") {
            "User namespaces are off here. Run: sudo sysctl user.max_user_namespaces=15000."
        } else {
            "bubblewrap needs user namespaces. In Docker, allow them with --security-opt seccomp=unconfined \
         --security-opt apparmor=unconfined --security-opt systempaths=unconfined."
        };
    Error::new(format!("the sandbox cannot start: {output}")).cure(format!("{cure} {OTHER_WAY}"))
}
