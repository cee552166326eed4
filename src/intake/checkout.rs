//! Lists the user's checkout, once. It is only ever read.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use git2::{ErrorCode, Repository};
use walkdir::WalkDir;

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

#[derive(Debug)]
pub struct Entry {
    /// From the top of the repository.
    pub path: PathBuf,
    pub kind: Kind,
    pub permissions: u32,
    pub size: u64,
    pub modified: SystemTime,
}

impl Entry {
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

/// A file's identity, whatever it is called.
pub type Inode = (u64, u64);

pub fn inode(metadata: &Metadata) -> Inode {
    (metadata.dev(), metadata.ino())
}

#[derive(Debug, Default)]
pub struct Checkout {
    /// The top of the repository, or the project's folder if there is none.
    pub top: PathBuf,
    pub project: PathBuf,
    /// The project's path from the top: empty, or ending in `/`.
    pub prefix: String,
    /// Folders come before what is in them.
    pub entries: Vec<Entry>,
    /// Virtual environments and `node_modules`, which trees share read-only.
    pub shared: Vec<PathBuf>,
    /// The folders that have a `.git`.
    pub repositories: Vec<PathBuf>,
    pub is_repository: bool,
    /// Git's id and mode for each file that it tracks or would add.
    pub state: super::state::State,
    /// Files that stand in for the checkout's own, and the folder that they are in.
    stand_ins: (PathBuf, BTreeSet<PathBuf>),
}

impl Checkout {
    /// `own` are files that verdiff itself writes, such as its report and its cache.
    pub fn open(folder: &Path, own: &BTreeSet<Inode>, control: &Control) -> Result<Self> {
        let project = folder.canonicalize().on("open", folder)?;
        let repository = discover(&project)?;
        let top = match repository.as_ref().and_then(Repository::workdir) {
            Some(top) => top.canonicalize().on("open", top)?,
            None => project.clone(),
        };
        let prefix =
            project.strip_prefix(&top).ok().and_then(Path::to_str).filter(|_| top.to_str().is_some());
        let prefix =
            prefix.ok_or_else(|| Error::new(format!("the path {} is not UTF-8", project.display())))?;
        let mut checkout = Self {
            prefix: if prefix.is_empty() { String::new() } else { format!("{prefix}/") },
            top,
            project,
            entries: Vec::new(),
            shared: Vec::new(),
            repositories: Vec::new(),
            is_repository: repository.is_some(),
            state: BTreeMap::new(),
            stand_ins: Default::default(),
        };
        let mut own = own.clone();
        if let Some(repository) = &repository {
            checkout.state = super::state::of_index(repository).map_err(unreadable)?;
            // Git's folder may lie in the checkout under another name, with its credentials.
            own.extend(repository.commondir().metadata().map(|it| inode(&it)));
        }
        checkout.walk(&own, control)?;
        super::state::refresh(&mut checkout, repository.as_ref())?;
        Ok(checkout)
    }

    pub fn repository(&self) -> Result<Option<Repository>> {
        Ok(self.is_repository.then(|| Repository::open(&self.top)).transpose()?)
    }

    /// Where to read a listed file, given its path from the top.
    pub fn on_disk(&self, path: &Path) -> PathBuf {
        let (folder, files) = &self.stand_ins;
        if files.contains(path) { folder } else { &self.top }.join(path)
    }

    /// Lists another commit's files in place of those that git knows. `files`, in `folder`, are those that differ.
    pub fn replace(
        &mut self,
        state: super::state::State,
        folder: PathBuf,
        files: Vec<PathBuf>,
    ) -> Result<()> {
        let files = BTreeSet::from_iter(files);
        let folders: BTreeSet<&Path> = files.iter().flat_map(|file| file.ancestors().skip(1)).collect();
        let is_kept = |it: &Entry| {
            let is_gone = self.state.contains_key(it.key()) && !state.contains_key(it.key());
            let is_replaced =
                it.path.ancestors().any(|path| files.contains(path)) || folders.contains(&*it.path);
            // Bytecode is matched to its source by time and size, which say nothing across commits.
            it.kind != Kind::Folder && !is_gone && !is_replaced && !it.is_left_by_runs()
        };
        self.entries = std::mem::take(&mut self.entries).into_iter().filter(is_kept).collect();
        for file in &files {
            self.add(file.clone(), &folder.join(file).symlink_metadata().on("read", file)?)?;
        }
        let parents = self
            .entries
            .iter()
            .flat_map(|it| it.path.ancestors().skip(1))
            .chain(self.repositories.iter().map(|it| &**it));
        let top = self.top.metadata().on("read", &self.top)?;
        for parent in parents.map(Path::to_owned).collect::<BTreeSet<_>>() {
            self.add(parent, &top)?;
        }
        self.entries.sort_by(|a, b| a.path.cmp(&b.path));
        (self.state, self.stand_ins) = (state, (folder, files));
        Ok(())
    }

    /// Whether git knows this file, or any in this folder. The path is from the top.
    fn is_tracked(&self, path: &Path) -> bool {
        let key = path.as_os_str().as_bytes();
        let inside = [key, b"/"].concat();
        self.state.contains_key(key)
            || self.state.range(inside.clone()..).next().is_some_and(|it| it.0.starts_with(&inside))
    }

    /// A committed environment is the repository's own content, and is treated as such.
    fn is_shared(&self, folder: &Path) -> bool {
        let has = |mark: &str| self.top.join(folder).join(mark).symlink_metadata().is_ok();
        let is_environment =
            has("pyvenv.cfg") && (has("bin/python") || has("Scripts")) || has("conda-meta/history");
        (folder.ends_with("node_modules") || is_environment) && !self.is_tracked(folder)
    }

    /// Where the top is the home folder, as with a repository of dotfiles, a copy of it must not undo its hiding.
    fn is_personal(&self, path: &Path) -> bool {
        let is_the_projects = match &*self.prefix {
            "" => !path.as_os_str().as_bytes().starts_with(b"."),
            prefix => path.starts_with(prefix) || Path::new(prefix).starts_with(path),
        };
        !is_the_projects && (!self.prefix.is_empty() || !self.is_tracked(path))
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
            let is_left_out = own.contains(&inode(&metadata)) && !self.is_tracked(&path)
                || is_home && self.is_personal(&path);
            if name == ".git" {
                self.repositories.push(path.with_file_name(""));
            } else if metadata.is_dir() && self.is_shared(&path) {
                self.shared.push(path);
            } else if !is_left_out && !NOT_COPIED.iter().any(|cache| name == *cache) {
                self.add(path, &metadata)?;
                continue;
            }
            if metadata.is_dir() {
                walk.skip_current_dir();
            }
        }
        Ok(())
    }

    fn add(&mut self, path: PathBuf, metadata: &Metadata) -> Result<()> {
        if self.entries.len() == limits::ENTRIES {
            return Err(Error::new(format!("{} holds over {} files", self.top.display(), limits::ENTRIES))
                .cure("Run verdiff in the project's own folder, or in a clean clone."));
        }
        let kind = match metadata.file_type() {
            kind if kind.is_dir() => Kind::Folder,
            kind if kind.is_symlink() => Kind::Link,
            kind if kind.is_file() => Kind::File,
            _ => return Ok(()),
        };
        let modified = metadata.modified().on("read", &path)?;
        self.entries.push(Entry {
            path,
            kind,
            permissions: metadata.mode() & 0o777,
            size: metadata.len(),
            modified,
        });
        Ok(())
    }
}

/// The repository that the folder belongs to. One that ignores the folder is not its repository.
fn discover(project: &Path) -> Result<Option<Repository>> {
    let repository = match Repository::discover(project) {
        Ok(repository) => repository,
        Err(error) if error.code() == ErrorCode::NotFound => return Ok(None),
        Err(error) if error.code() == ErrorCode::Owner => {
            return Err(
                Error::from(error).cure("If you trust it: git config --global --add safe.directory PATH")
            );
        }
        Err(error) => return Err(unreadable(error.into())),
    };
    let top = repository.workdir().and_then(|top| top.canonicalize().ok());
    let Some(inside) = top.and_then(|top| Some(project.strip_prefix(top).ok()?.to_owned())) else {
        return Err(Error::new("this git repository has no working tree").cure("Run verdiff in a checkout."));
    };
    let is_ignored = !inside.as_os_str().is_empty() && repository.is_path_ignored(&inside)?;
    Ok((!is_ignored).then_some(repository))
}

/// Names the way out of each of git's formats that libgit2 does not read.
fn unreadable(error: Error) -> Error {
    let cures = [
        ("'link'", "This index is split. Join it: git update-index --no-split-index"),
        ("'sdir'", "This index is sparse. Expand it: git sparse-checkout reapply --no-sparse-index"),
        ("refstorage", "This repository uses reftable. Convert it: git refs migrate --ref-format=files"),
        (
            "sha256",
            "verdiff reads only repositories with SHA-1 ids. Give it a copy without .git, and --diff.",
        ),
    ];
    match cures.iter().find(|(sign, _)| error.cause.contains(sign)) {
        Some((_, cure)) => error.cure(*cure),
        None => error,
    }
}
