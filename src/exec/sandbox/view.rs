//! Decides which files a confined command sees.

use std::fs;
use std::path::{Path, PathBuf};

use super::large::Overlay;
use super::{Access, Launch, sockets};
use crate::support::error::{Context, Error, Result};

/// Where users keep their files, and where daemons and agents keep their sockets.
const HIDDEN: [&str; 5] = ["/home", "/root", "/run", "/var/tmp", "/var/run"];
const HIDDEN_BY_VARIABLE: [&str; 6] =
    ["TMPDIR", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "GNUPGHOME", "GH_CONFIG_DIR", "RUNNER_TEMP"];
/// Toolchains that install into the home folder. None of them keeps credentials in these.
const TOOLCHAINS: [&str; 15] = [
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
    ".yarn/berry/cache",
];
/// Of a toolchain installed straight into `~` or `~/.local`, only these folders are shown: keys lie beside them.
const PARTS_OF_A_PREFIX: [&str; 4] = ["bin", "include", "lib", "lib64"];

#[derive(Clone, Debug)]
pub enum Mount {
    ReadOnly {
        from: PathBuf,
        at: PathBuf,
    },
    Writable {
        from: PathBuf,
        at: PathBuf,
    },
    Link {
        to: PathBuf,
        at: PathBuf,
    },
    Empty {
        at: PathBuf,
    },
    /// One of the host's folders, writable, with the writes kept apart from it.
    Overlay {
        at: PathBuf,
        overlay: Overlay,
    },
    /// One of the host's folders, which is read-only because no overlay can be made.
    TooLargeToCopy {
        at: PathBuf,
    },
    /// One of the host's files or folders, to be covered up if the other mounts leave it in sight.
    Secret {
        at: PathBuf,
    },
}

impl Mount {
    fn at(&self) -> &Path {
        match self {
            Self::ReadOnly { at, .. }
            | Self::Writable { at, .. }
            | Self::Link { at, .. }
            | Self::Empty { at }
            | Self::Overlay { at, .. }
            | Self::TooLargeToCopy { at }
            | Self::Secret { at } => at,
        }
    }

    fn shows_the_host(&self) -> bool {
        match self {
            Self::ReadOnly { from, at } | Self::Writable { from, at } => from == at,
            Self::Overlay { .. } | Self::TooLargeToCopy { .. } => true,
            Self::Link { .. } | Self::Empty { .. } | Self::Secret { .. } => false,
        }
    }
}

/// The mount that a path is seen through: the innermost, and among equals the last.
fn through<'a>(mounts: &'a [Mount], path: &Path) -> Option<&'a Mount> {
    mounts
        .iter()
        .filter(|mount| path.starts_with(mount.at()))
        .max_by_key(|mount| mount.at().as_os_str().len())
}

/// The path without links, if it exists and is not `/`.
fn real(path: impl AsRef<Path>) -> Option<PathBuf> {
    path.as_ref().canonicalize().ok().filter(|path| path.parent().is_some())
}

/// Reads `PATH`, `PATH:ro` or `PATH:rw`. Gives the mount, and the absolute path with its links kept.
fn parse_bind(given: &str) -> Result<(Mount, PathBuf)> {
    let (path, is_writable) = match given.rsplit_once(':') {
        Some((path, mode @ ("rw" | "ro"))) => (Path::new(path), mode == "rw"),
        _ => (Path::new(given), false),
    };
    let at = path.canonicalize().on("--bind", path)?;
    if at.parent().is_none() {
        return Err(Error::new("--bind / would leave nothing of the sandbox")
            .cure("Name the folders that the suite needs, or use --isolation copy."));
    }
    let from = at.clone();
    let mount = if is_writable { Mount::Writable { from, at } } else { Mount::ReadOnly { from, at } };
    Ok((mount, std::path::absolute(path).on("--bind", path)?))
}

pub struct View {
    pub home: PathBuf,
    hidden: Vec<PathBuf>,
    /// verdiff's own folders, which not even `--bind` opens.
    private: Vec<PathBuf>,
    /// Files that are blank even in the tree.
    keys: Vec<PathBuf>,
    /// The mounts that the user asked for with `--bind`.
    opened: Vec<Mount>,
    /// The paths of `--bind` as the user spelt them, which may lead through a link.
    spelt: Vec<PathBuf>,
}

impl View {
    pub fn new(access: &Access, private: &[&Path]) -> Result<Self> {
        let home = std::env::home_dir().and_then(real).filter(|home| home != "/tmp");
        let home = home.unwrap_or_else(|| "/tmp/home".into());
        let mut hidden: Vec<PathBuf> = HIDDEN.into_iter().filter_map(real).collect();
        hidden.extend(HIDDEN_BY_VARIABLE.into_iter().filter_map(std::env::var_os).filter_map(real));
        // Only a folder that exists can be covered. Otherwise the suite could create it and plant files in it.
        for folder in private {
            fs::create_dir_all(folder).ok();
        }
        let private = Vec::from_iter(private.iter().filter_map(real));
        hidden.extend(private.iter().cloned().chain([home.clone(), "/tmp".into()]));
        hidden.sort();
        hidden.dedup();

        let mut opened = Vec::new();
        let mut spelt = Vec::new();
        for given in &access.bind {
            let (mount, path) = parse_bind(given)?;
            opened.push(mount);
            spelt.push(path);
        }
        Ok(Self { home, hidden, private, keys: access.secrets.clone(), opened, spelt })
    }

    fn hides(&self, path: &Path) -> bool {
        self.hidden.iter().any(|folder| path.starts_with(folder))
    }

    pub fn binds(&self) -> &[Mount] {
        &self.opened
    }

    pub fn opened(&self) -> impl Iterator<Item = &Path> {
        self.opened.iter().map(Mount::at)
    }

    /// The `--bind` that shows this folder of the checkout, if one does.
    pub fn bound_at(&self, folder: &Path, top: &Path) -> Option<&Mount> {
        through(&self.opened, folder).filter(|mount| mount.at().starts_with(top) && mount.at() != top)
    }

    /// What to lay over the read-only system, in order. No [`Mount::Secret`] is left in it.
    pub fn mounts(&self, launch: &Launch, has_network: bool) -> Result<Vec<Mount>> {
        let (secrets, own): (Vec<Mount>, Vec<Mount>) =
            launch.mounts.iter().cloned().partition(|mount| matches!(mount, Mount::Secret { .. }));
        let mut secrets = Vec::from_iter(secrets.iter().filter_map(|secret| real(secret.at())));
        let mut shown = [&self.opened[..], &own].concat();
        let mut mounts = Vec::new();
        if launch.hides {
            let outermost = |folder: &&PathBuf| !folder.parent().is_some_and(|parent| self.hides(parent));
            let covered = self
                .hidden
                .iter()
                .filter(outermost)
                .filter(|folder| **folder != self.home && *folder != "/tmp");
            mounts.extend(covered.map(|at| Mount::Empty { at: at.clone() }));
            mounts.push(Mount::Writable { from: launch.folder.join("tmp"), at: "/tmp".into() });
            mounts.push(Mount::Writable { from: launch.folder.join("home"), at: self.home.clone() });
            self.reveal(self.needed(launch, has_network), &mut shown);
            // An editable install puts another checkout on the import path.
            secrets.extend(launch.reveal.iter().filter_map(|path| real(path.join(".git/config"))));
        } else {
            mounts.push(Mount::Empty { at: "/run".into() });
        }
        mounts.extend(shown);

        let blank = launch.folder.join("blank");
        fs::write(&blank, "").on("write", &blank)?;
        secrets.extend(sockets::listening().into_iter().filter(|path| !path.starts_with("/dev")));
        secrets.retain(|secret| !self.opened().any(|opened| secret.starts_with(opened)));
        if launch.hides {
            secrets.extend(self.private.iter().cloned());
        }
        secrets.sort();
        for at in secrets {
            if through(&mounts, &at).is_none_or(Mount::shows_the_host) {
                let from = blank.clone();
                mounts.push(if at.is_dir() { Mount::Empty { at } } else { Mount::ReadOnly { from, at } });
            }
        }
        mounts.extend(self.keys.iter().map(|at| Mount::ReadOnly { from: blank.clone(), at: at.clone() }));
        // A folder must be in place before what is mounted inside it. Among equals, the later one is seen.
        mounts.sort_by_key(|mount| mount.at().components().count());
        Ok(mounts)
    }

    /// The paths that a command must see even in a hidden folder: its toolchain and its import paths.
    fn needed(&self, launch: &Launch, has_network: bool) -> Vec<PathBuf> {
        let mut needed = [&launch.reveal[..], &self.spelt].concat();
        needed.extend(TOOLCHAINS.map(|folder| self.home.join(folder)));
        for variable in ["PATH", "LD_LIBRARY_PATH", "PYENV_ROOT", "NVM_DIR", "JAVA_HOME"] {
            needed.extend(launch.variables.get(variable).into_iter().flat_map(std::env::split_paths));
        }
        // A version manager's shims lead back to its own folder.
        let managers = needed.iter().filter(|path| path.ends_with("shims")).filter_map(|path| path.parent());
        needed.extend(Vec::from_iter(managers.map(Path::to_owned)));
        if has_network {
            needed.extend(real("/etc/resolv.conf"));
            let authorities = ["SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE"];
            needed
                .extend(authorities.iter().filter_map(|name| launch.variables.get(*name)).map(PathBuf::from));
        }
        let mixed = [self.home.clone(), self.home.join(".local")];
        let is_mixed = |path: &mut PathBuf| real(path).is_some_and(|path| mixed.contains(&path));
        for prefix in Vec::from_iter(needed.extract_if(.., is_mixed)) {
            needed.extend(PARTS_OF_A_PREFIX.map(|part| prefix.join(part)));
        }
        needed.retain(|path| path.is_absolute());
        needed.sort();
        needed
    }

    /// Adds a read-only mount, or a link, for each needed path that lies in a hidden folder.
    fn reveal(&self, needed: Vec<PathBuf>, shown: &mut Vec<Mount>) {
        let mut links = Vec::new();
        for path in needed {
            let Some(real) = real(&path) else { continue };
            if self.hidden.iter().any(|folder| folder.starts_with(&real)) {
                continue;
            }
            if self.hides(&real) && through(shown, &real).is_none() {
                shown.push(Mount::ReadOnly { from: real.clone(), at: real.clone() });
            }
            if path != real && self.hides(&path) && !path.iter().any(|part| part == "..") {
                links.push(Mount::Link { to: real, at: path });
            }
        }
        for link in links {
            if through(shown, link.at()).is_none() {
                shown.push(link);
            }
        }
    }
}
