//! Decides what a confined command sees, and says it in bubblewrap's terms.

use std::fs;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use tokio::process::Command;

use super::{Access, Launch};
use crate::error::{Context, Error, Result};

/// Where users keep their files, and where daemons and agents keep their sockets.
const HIDDEN: [&str; 5] = ["/home", "/root", "/run", "/var/tmp", "/var/run"];
/// Toolchains that install into the home folder. None of them keeps credentials in these.
const TOOLCHAINS: [&str; 14] = [
    ".pyenv",
    ".nvm",
    ".asdf",
    ".volta",
    ".rustup",
    ".tool-versions",
    ".local/pipx/venvs",
    ".local/lib/node_modules",
    ".local/share/fnm",
    ".local/share/mise/installs",
    ".local/share/pipx/venvs",
    ".local/share/uv/python",
    ".local/share/uv/tools",
    ".cache/node/corepack",
];
const OTHER_WAY: &str = "For code that you trust, --isolation copy runs without it.";

#[derive(Clone, Debug)]
pub enum Mount {
    ReadOnly { from: PathBuf, at: PathBuf },
    Writable { from: PathBuf, at: PathBuf },
    Link { to: PathBuf, at: PathBuf },
    Empty { at: PathBuf },
}

impl Mount {
    fn at(&self) -> &Path {
        match self {
            Self::ReadOnly { at, .. }
            | Self::Writable { at, .. }
            | Self::Link { at, .. }
            | Self::Empty { at } => at,
        }
    }
}

pub struct Walls {
    program: PathBuf,
    pub home: PathBuf,
    hidden: Vec<PathBuf>,
    /// What the user asked for with `--bind`.
    opened: Vec<Mount>,
    /// Listening sockets that lie outside every hidden folder.
    sockets: Vec<PathBuf>,
    secrets: Vec<PathBuf>,
    has_network: bool,
}

impl Walls {
    pub fn new(access: &Access, private: &[&Path]) -> Result<Self> {
        let program = which::which("bwrap").map_err(|_| {
            Error::new("bubblewrap (bwrap), which confines the tests, is not installed")
                .cure(format!("On Linux, install the package `bubblewrap`. {OTHER_WAY}"))
        })?;
        let real = |path: &Path| path.canonicalize().ok().filter(|path| path.parent().is_some());
        let named = |variable| std::env::var_os(variable).and_then(|path| real(Path::new(&path)));
        let home = named("HOME").filter(|home| home != "/tmp").unwrap_or_else(|| "/tmp/home".into());
        let mut hidden: Vec<PathBuf> =
            HIDDEN.iter().map(Path::new).chain(private.iter().copied()).filter_map(real).collect();
        hidden.extend(
            ["TMPDIR", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "RUNNER_TEMP"].into_iter().filter_map(named),
        );
        hidden.extend([home.clone(), "/tmp".into()]);
        hidden.sort();
        hidden.dedup();

        let mut opened = Vec::new();
        for given in &access.bind {
            let (path, is_writable) =
                given.strip_suffix(":rw").map_or((&**given, false), |path| (path, true));
            let at = Path::new(path).canonicalize().on("--bind", Path::new(path))?;
            let from = at.clone();
            opened.push(if is_writable {
                Mount::Writable { from, at }
            } else {
                Mount::ReadOnly { from, at }
            });
        }
        let mut walls = Self {
            program,
            home,
            hidden,
            opened,
            sockets: Vec::new(),
            secrets: access.secrets.clone(),
            has_network: access.allow_network,
        };
        walls.sockets = listening_sockets();
        Ok(walls)
    }

    pub fn hides(&self, path: &Path) -> bool {
        self.hidden.iter().any(|folder| path.starts_with(folder))
    }

    pub fn command(&self, launch: &Launch) -> Result<Command> {
        let mut mounts = Vec::new();
        if launch.hides {
            let outermost = |folder: &&PathBuf| !folder.parent().is_some_and(|parent| self.hides(parent));
            let covered =
                self.hidden.iter().filter(outermost).filter(|it| **it != self.home && *it != "/tmp");
            mounts.extend(covered.map(|at| Mount::Empty { at: at.clone() }));
            mounts.push(Mount::Writable { from: launch.folder.join("tmp"), at: "/tmp".into() });
            mounts.push(Mount::Writable { from: launch.folder.join("home"), at: self.home.clone() });
        } else {
            mounts.push(Mount::Empty { at: "/run".into() });
        }
        let mut shown = [&self.opened[..], &launch.mounts].concat();
        if launch.hides {
            self.reveal(launch, &mut shown);
        }
        for socket in &self.sockets {
            let is_reachable = !self.hides(socket) || launch.reveal.iter().any(|it| socket.starts_with(it));
            let is_replaced = self.opened.iter().chain(&launch.mounts).any(|it| socket.starts_with(it.at()));
            if is_reachable && !is_replaced && socket.exists() {
                shown.push(Mount::ReadOnly { from: "/dev/null".into(), at: socket.clone() });
            }
        }
        mounts.extend(shown);
        mounts.extend(
            self.secrets.iter().map(|at| Mount::ReadOnly { from: "/dev/null".into(), at: at.clone() }),
        );
        // A folder must be in place before what is mounted inside it. Among equals, the later one is seen.
        mounts.sort_by_key(|mount| mount.at().components().count());

        let mut command = Command::new(&self.program);
        command.args(["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]);
        command.args(self.has_network.then_some("--share-net"));
        command.args(["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]);
        for mount in &mounts {
            match mount {
                Mount::ReadOnly { from, at } => command.arg("--ro-bind").arg(from).arg(at),
                Mount::Writable { from, at } => command.arg("--bind").arg(from).arg(at),
                Mount::Link { to, at } => command.arg("--symlink").arg(to).arg(at),
                Mount::Empty { at } => command.arg("--tmpfs").arg(at),
            };
        }
        command.arg("--chdir").arg(&launch.directory).arg("--");
        Ok(command)
    }

    /// Adds the toolchain and the import paths, where hiding took them away.
    fn reveal(&self, launch: &Launch, shown: &mut Vec<Mount>) {
        let mut wanted = launch.reveal.clone();
        wanted.extend(TOOLCHAINS.map(|folder| self.home.join(folder)));
        for variable in ["PATH", "LD_LIBRARY_PATH", "PYENV_ROOT", "NVM_DIR", "JAVA_HOME"] {
            wanted.extend(launch.variables.get(variable).into_iter().flat_map(std::env::split_paths));
        }
        // A version manager's shims lead back to its own folder.
        let managers = wanted.iter().filter(|path| path.ends_with("shims")).filter_map(|path| path.parent());
        wanted.extend(Vec::from_iter(managers.map(Path::to_owned)));
        wanted.extend(self.has_network.then(|| Path::new("/etc/resolv.conf").canonicalize().ok()).flatten());
        wanted.retain(|path| path.is_absolute());
        wanted.sort();

        let is_shown = |shown: &[Mount], path: &Path| shown.iter().any(|mount| path.starts_with(mount.at()));
        let mut links = Vec::new();
        for path in wanted {
            let Ok(real) = path.canonicalize() else { continue };
            if self.hidden.iter().any(|folder| folder.starts_with(&real)) {
                continue;
            }
            if self.hides(&real) && !is_shown(shown, &real) {
                shown.push(Mount::ReadOnly { from: real.clone(), at: real.clone() });
            }
            if path != real && self.hides(&path) && !path.iter().any(|part| part == "..") {
                links.push(Mount::Link { to: real, at: path });
            }
        }
        for link in links {
            if !is_shown(shown, link.at()) {
                shown.push(link);
            }
        }
    }
}

/// A read-only mount does not stop a connection to a socket in it, so each is covered up.
fn listening_sockets() -> Vec<PathBuf> {
    let table = fs::read_to_string("/proc/net/unix").unwrap_or_default();
    let named = table.lines().filter_map(|line| line.find(" /").map(|at| Path::new(&line[at + 1..])));
    let mut sockets: Vec<PathBuf> = named.filter_map(|path| path.canonicalize().ok()).collect();
    sockets.retain(|path| {
        !path.starts_with("/dev") && path.metadata().is_ok_and(|it| it.file_type().is_socket())
    });
    sockets.sort();
    sockets.dedup();
    sockets
}

/// Says why bubblewrap could not start, and what the host's settings would have to be.
pub fn refusal(output: &str) -> Error {
    let is = |setting: &str, value: &str| {
        fs::read_to_string(format!("/proc/sys/{setting}")).is_ok_and(|it| it.trim() == value)
    };
    let cure = if is("kernel/apparmor_restrict_unprivileged_userns", "1") {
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
