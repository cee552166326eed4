//! Lists the user's checkout, once. verdiff only ever reads it.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use git2::Repository;
use walkdir::WalkDir;

use super::snapshot::{Origin, Snapshot, Stamp};
use super::state::{self, State};
use super::{formats, git};
use crate::model::paths;
use crate::support::control::Control;
use crate::support::error::{Context, Error, Result};
use crate::support::limits;

/// Linters' caches, which no suite reads.
const NOT_COPIED: [&str; 2] = [".mypy_cache", ".ruff_cache"];
/// What running the tests leaves behind. It is copied, but is no part of any change.
const LEFT_BY_RUNS: [&str; 5] = ["__pycache__", ".pytest_cache", ".hypothesis", ".coverage", ".DS_Store"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Folder,
    File,
    Link,
}

#[derive(Clone, Debug)]
pub struct Entry {
    /// The path from the top of the repository.
    pub path: PathBuf,
    pub kind: Kind,
    pub permissions: u32,
    pub size: u64,
    /// The space that it takes on disk, which for a file with holes is less than its size.
    pub space: u64,
    pub modified: SystemTime,
    pub(super) origin: Origin,
}

impl Entry {
    /// Describes what is at `on_disk`. A socket, a pipe or a device gives `None`.
    pub(super) fn new(path: PathBuf, on_disk: &Path, metadata: &Metadata) -> Option<Self> {
        let (kind, origin) = if metadata.is_symlink() {
            (Kind::Link, Origin::Link(fs::read_link(on_disk).ok()?))
        } else if metadata.is_dir() {
            (Kind::Folder, Origin::Folder)
        } else if metadata.is_file() {
            (Kind::File, Origin::Checkout(Stamp::of(metadata)))
        } else {
            return None;
        };
        Some(Self {
            path,
            kind,
            permissions: metadata.mode() & 0o777,
            size: metadata.len(),
            space: metadata.blocks() * 512,
            modified: metadata.modified().ok()?,
            origin,
        })
    }

    /// The path as git writes it, by which a [`State`] is looked up.
    pub fn key(&self) -> &[u8] {
        self.path.as_os_str().as_bytes()
    }

    pub fn is_left_by_runs(&self) -> bool {
        is_left_by_runs(&self.path)
    }
}

pub fn is_left_by_runs(path: &Path) -> bool {
    path.iter().any(|part| LEFT_BY_RUNS.iter().any(|name| part == *name))
}

/// The path for a key of a [`State`].
pub(super) fn path_of(key: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(key))
}

/// A file's identity, whatever it is called.
pub type Inode = (u64, u64);

pub fn inode(metadata: &Metadata) -> Inode {
    (metadata.dev(), metadata.ino())
}

/// The files that are judged. [`Checkout::open`] lists them, and [`super::read`] fixes their contents.
#[derive(Clone, Debug, Default)]
pub struct Checkout {
    /// The top of the repository, or the project's folder if there is none.
    pub top: PathBuf,
    pub project: PathBuf,
    /// The project's path from the top: empty, or ending in `/`.
    pub prefix: String,
    /// Sorted by path, so that a folder comes just before what is in it.
    pub entries: Vec<Entry>,
    /// Virtual environments, `node_modules` and what cargo has built, which trees share read-only.
    pub shared: Vec<PathBuf>,
    /// The folders that have a `.git`.
    pub repositories: Vec<PathBuf>,
    pub is_repository: bool,
    /// Git's id and mode for each file that it tracks or would add.
    pub state: State,
    pub snapshot: Snapshot,
    /// What is on disk and must be kept from every suite, such as verdiff's cache.
    pub(super) withheld: Vec<PathBuf>,
}

impl Checkout {
    /// `own` are files that verdiff itself writes, such as its report and its cache.
    pub fn open(folder: &Path, own: &BTreeSet<Inode>, control: &Control) -> Result<Self> {
        let project = folder.canonicalize().on("open", folder)?;
        let repository = git::discover(&project)?;
        let top = match repository.as_ref().and_then(Repository::workdir) {
            Some(top) => top.canonicalize().on("open", top)?,
            None => project.clone(),
        };
        let prefix = prefix(&top, &project)?;
        let mut checkout =
            Self { top, project, prefix, is_repository: repository.is_some(), ..Self::default() };
        let mut own = own.clone();
        if let Some(repository) = &repository {
            let index = repository.index().map_err(|error| formats::unreadable_index(error, repository))?;
            checkout.state = state::of_index(&index);
            // Git's folder may lie in the checkout under another name, with its credentials.
            own.extend(repository.commondir().metadata().map(|metadata| inode(&metadata)));
        }
        checkout.walk(&own, control)?;
        Ok(checkout)
    }

    pub fn repository(&self) -> Result<Option<Repository>> {
        Ok(self.is_repository.then(|| Repository::open(&self.top)).transpose()?)
    }

    /// Turns a path from the project's root into one from the top.
    pub fn path_from_top(&self, path: &str) -> String {
        paths::resolve(&self.prefix, path)
    }

    /// What is listed at a path from the top.
    pub fn entry(&self, path: &Path) -> Option<&Entry> {
        self.position(path).map(|position| &self.entries[position])
    }

    pub(super) fn position(&self, path: &Path) -> Option<usize> {
        self.entries.binary_search_by(|entry| entry.path.as_path().cmp(path)).ok()
    }

    /// Whether the listing says all there is to say about a path from the top. It does not for the top
    /// itself, nor for a path that leads through a link, through `..` or into a shared folder.
    pub fn covers(&self, path: &Path) -> bool {
        let is_link = |folder| self.entry(folder).is_some_and(|entry| entry.kind == Kind::Link);
        path != ""
            && !path.iter().any(|part| part == "..")
            && !self.shared.iter().any(|folder| path.starts_with(folder))
            && !path.ancestors().any(is_link)
    }

    /// Whether git knows this file, or any in this folder. The path is from the top.
    pub fn is_tracked(&self, path: &Path) -> bool {
        let key = path.as_os_str().as_bytes();
        let inside = [key, b"/"].concat();
        self.state.contains_key(key)
            || self.state.range(inside.clone()..).next().is_some_and(|(next, _)| next.starts_with(&inside))
    }

    /// A committed environment is the repository's own content, and is treated as such.
    fn is_shared(&self, folder: &Path) -> bool {
        let has = |mark: &str| self.top.join(folder).join(mark).symlink_metadata().is_ok();
        let is_environment =
            has("pyvenv.cfg") && (has("bin/python") || has("Scripts")) || has("conda-meta/history");
        let is_built_by_cargo = has(".rustc_info.json") || folder.ends_with("target") && has("../Cargo.toml");
        (folder.ends_with("node_modules") || is_environment || is_built_by_cargo) && !self.is_tracked(folder)
    }

    /// Whether a path is the user's and not the project's, in a repository whose top is the home folder. The
    /// sandbox hides the home folder, and a copy of such a repository must not bring it back.
    fn is_personal(&self, path: &Path) -> bool {
        if self.prefix.is_empty() {
            path.as_os_str().as_bytes().starts_with(b".") && !self.is_tracked(path)
        } else {
            !path.starts_with(&self.prefix) && !Path::new(&self.prefix).starts_with(path)
        }
    }

    fn walk(&mut self, own: &BTreeSet<Inode>, control: &Control) -> Result<()> {
        let top = self.top.clone();
        let is_home = std::env::home_dir().and_then(|home| home.canonicalize().ok()).as_ref() == Some(&top);
        let mut walk = WalkDir::new(&top).min_depth(1).sort_by_file_name().into_iter();
        while let Some(found) = walk.next() {
            control.check()?;
            // A folder that the user cannot read is one that their tests cannot read.
            let Ok(found) = found else { continue };
            let Ok(metadata) = found.path().symlink_metadata() else { continue };
            let path = found.path().strip_prefix(&top).on("list", found.path())?.to_owned();
            let name = found.file_name();
            let is_own = own.contains(&inode(&metadata)) && !self.is_tracked(&path);
            if name == ".git" {
                self.repositories.push(path.with_file_name(""));
            } else if metadata.is_dir() && self.is_shared(&path) {
                self.shared.push(path);
            } else if is_own || is_home && self.is_personal(&path) {
                self.withheld.push(path);
            } else if !NOT_COPIED.iter().any(|cache| name == *cache) {
                self.check_room()?;
                self.entries.extend(Entry::new(path, found.path(), &metadata));
                continue;
            }
            if metadata.is_dir() {
                walk.skip_current_dir();
            }
        }
        Ok(())
    }

    fn check_room(&self) -> Result<()> {
        if self.entries.len() < limits::ENTRIES {
            return Ok(());
        }
        Err(Error::new(format!("{} holds over {} files", self.top.display(), limits::ENTRIES))
            .cure("Run verdiff in the project's own folder, or in a clean clone."))
    }
}

fn prefix(top: &Path, project: &Path) -> Result<String> {
    match project.strip_prefix(top).ok().and_then(Path::to_str).zip(top.to_str()) {
        Some(("", _)) => Ok(String::new()),
        Some((inside, _)) => Ok(format!("{inside}/")),
        None => Err(Error::new(format!("the path {} is not UTF-8", project.display()))),
    }
}
