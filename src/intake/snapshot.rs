//! Fixes the contents of the listed files, so that an edit during a verification changes nothing.
//!
//! A file that is as git has it costs nothing: it is read from the checkout for as long as it stays untouched,
//! and from git after that. Every other file is copied once, as far as [`COPIED_IGNORED_BYTES`] allows.

use std::collections::BTreeSet;
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use git2::{AttrCheckFlags, Repository};
use rustix::fs::OFlags;

use super::checkout::{Checkout, Entry, Kind};
use super::large::{self, LargeFolder};
use super::lfs::{self, Pointer};
use super::stored::{self, Contents};
use crate::model::Change;
use crate::support::control::Control;
use crate::support::copy;
use crate::support::error::{Context, Error, Result};

/// How much of what git ignores is copied, the smallest files first. Runs read the rest as it then is.
const COPIED_IGNORED_BYTES: u64 = 128 << 20;
/// How often a file is copied again because it was written meanwhile. A log may never stand still.
const ATTEMPTS: usize = 3;
/// The parts of a git folder that a suite gets, and that all worktrees of a repository share.
const COMMON_GIT_PARTS: [&str; 5] = ["packed-refs", "refs", "shallow", "info/exclude", "info/attributes"];

#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    /// The folder of verdiff's own that holds the copies.
    folder: PathBuf,
    copies: usize,
    /// Ignored folders that are too large to copy for each run.
    pub large_folders: Vec<LargeFolder>,
    /// The keys of tracked files that git does not compare with the disk.
    pub(super) unwatched: BTreeSet<Vec<u8>>,
}

/// Where an entry's contents are.
#[derive(Clone, Debug)]
pub enum Origin {
    Folder,
    /// The link's target.
    Link(PathBuf),
    /// In the user's checkout, for as long as the file there has this stamp.
    Checkout(Stamp),
    /// In a file that nothing writes to.
    Copy(PathBuf),
}

/// Differs after any write to a file. No program can set the time of the last change of status back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    size: u64,
    status_changed: (i64, i64),
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        Self { size: metadata.len(), status_changed: (metadata.ctime(), metadata.ctime_nsec()) }
    }

    fn fits(self, file: &File) -> bool {
        file.metadata().is_ok_and(|metadata| Self::of(&metadata) == self)
    }
}

impl Snapshot {
    pub(super) fn new(scratch: &Path) -> Result<Self> {
        let folder = scratch.join("snapshot");
        fs::create_dir_all(&folder).on("create", &folder)?;
        Ok(Self { folder, ..Self::default() })
    }

    /// A path at which one more copy can be kept.
    pub(super) fn next_copy(&mut self) -> PathBuf {
        self.copies += 1;
        self.folder.join(self.copies.to_string())
    }

    /// The folder with the refs and the index of one of [`Checkout::repositories`].
    pub fn git_folder(&self, number: usize) -> PathBuf {
        self.folder.join(format!("git-{number}"))
    }
}

impl Checkout {
    /// Copies all that git could not give back. `index` takes the place of the repository's own index.
    pub(super) fn complete_snapshot(
        &mut self,
        change: &Change,
        index: Option<&Path>,
        control: &Control,
    ) -> Result<()> {
        self.snapshot.large_folders = large::folders(self, change);
        for key in self.snapshot.unwatched.clone() {
            self.freeze(super::checkout::path_of(&key), control)?;
        }
        for path in self.ignored_to_copy() {
            // What git ignores is often another user's, and then no run can read it either.
            if open(&self.top.join(&path)).is_ok() {
                self.freeze(&path, control)?;
            }
        }
        for (number, folder) in self.repositories.iter().enumerate() {
            // A broken `.git`, as in a project's test data, is of no use to the suite either.
            let Ok(repository) = Repository::open(self.top.join(folder)) else { continue };
            let index = if folder == "" { index } else { None };
            copy_git_folder(&repository, index, &self.snapshot.git_folder(number))?;
        }
        Ok(())
    }

    fn ignored_to_copy(&self) -> Vec<PathBuf> {
        let is_wanted = |entry: &&Entry| {
            entry.kind == Kind::File
                && !self.state.contains_key(entry.key())
                && !entry.is_left_by_runs()
                && !self.snapshot.large_folders.iter().any(|folder| entry.path.starts_with(&folder.path))
        };
        let mut files = Vec::from_iter(self.entries.iter().filter(is_wanted));
        files.sort_by_key(|entry| entry.space);
        let mut total = 0;
        let fitting = files.into_iter().take_while(|entry| {
            total += entry.space;
            total <= COPIED_IGNORED_BYTES
        });
        fitting.map(|entry| entry.path.clone()).collect()
    }

    /// Copies a listed file into the snapshot as it is now. Gives `None`, and unlists it, if it is gone.
    pub(super) fn freeze(&mut self, path: &Path, control: &Control) -> Result<Option<&Entry>> {
        let Some(position) = self.position(path) else { return Ok(None) };
        if matches!(self.entries[position].origin, Origin::Checkout(_)) {
            let Some(entry) = frozen(path, &self.top.join(path), self.snapshot.next_copy(), control)? else {
                self.entries.remove(position);
                return Ok(None);
            };
            self.entries[position] = entry;
        }
        Ok(Some(&self.entries[position]))
    }

    /// The contents of a listed file, or the target of a listed link.
    pub fn read(&self, entry: &Entry) -> Result<Vec<u8>> {
        let stamp = match &entry.origin {
            Origin::Folder => return Err(Error::new(format!("{} is a folder", entry.path.display()))),
            Origin::Link(target) => return Ok(target.as_os_str().as_bytes().to_vec()),
            Origin::Copy(file) => return fs::read(file).on("read", file),
            Origin::Checkout(stamp) => *stamp,
        };
        let mut contents = Vec::new();
        let read = open(&self.top.join(&entry.path))
            .and_then(|file| (&file).take(entry.size).read_to_end(&mut contents).map(|_| stamp.fits(&file)));
        if !matches!(read, Ok(true)) && self.state.contains_key(entry.key()) {
            return self.restore_from_git(entry)?.into_bytes();
        }
        read.on("read", &entry.path).map(|_| contents)
    }

    /// Makes a private copy of an entry at `to`. It is never a hard link, which would write through.
    pub fn copy(&self, entry: &Entry, to: &Path, control: &Control) -> Result<()> {
        control.check()?;
        match &entry.origin {
            Origin::Folder => fs::create_dir_all(to).on("create", to),
            Origin::Link(target) => symlink(target, to).on("write", to),
            Origin::Copy(file) => write(entry, Contents::File(file.clone()), to, control),
            Origin::Checkout(stamp) => self.copy_from_checkout(entry, *stamp, to, control),
        }
    }

    fn copy_from_checkout(&self, entry: &Entry, stamp: Stamp, to: &Path, control: &Control) -> Result<()> {
        if let Ok(original) = open(&self.top.join(&entry.path)) {
            let copy = create(entry, to)?;
            copy::contents(&original, &copy, control).on("copy", &entry.path)?;
            copy.set_modified(entry.modified).on("write", to)?;
            let is_read_live = || !self.state.contains_key(entry.key()) && !entry.is_left_by_runs();
            if stamp.fits(&original) || is_read_live() {
                return Ok(());
            }
            fs::remove_file(to).on("replace", to)?;
        }
        // An ignored file that is gone is left out. So is bytecode that is newer than the snapshot's source.
        if self.state.contains_key(entry.key()) {
            write(entry, self.restore_from_git(entry)?, to, control)?;
        }
        Ok(())
    }

    /// The contents that a file had when it was listed, given that git then saw no edit to it.
    fn restore_from_git(&self, entry: &Entry) -> Result<Contents> {
        let key = entry.key();
        let repository = Repository::open(&self.top)?;
        let stored = stored::read(&repository, self.state[key].id, key)?;
        let filter = lfs::filter(&repository, key, AttrCheckFlags::default())?;
        let is_lfs = lfs::is_lfs(filter.as_deref());
        // The size tells which of its possible forms the file had on disk.
        let contents = match Pointer::parse(&stored) {
            _ if stored.len() as u64 == entry.size => Contents::Bytes(stored),
            Some(pointer) if is_lfs => Contents::File(pointer.object(&repository, key)?),
            _ => Contents::Bytes(stored.replace("\n", "\r\n")),
        };
        if contents.size()? != entry.size || filter.is_some() && !is_lfs {
            let path = entry.path.display();
            let cause =
                format!("{path} was edited while verdiff ran, and git stores it only in a converted form");
            return Err(Error::new(cause).cure("Run verdiff again."));
        }
        Ok(contents)
    }
}

/// Opens a plain file. The user may have put a link or a pipe in its place since it was listed.
fn open(path: &Path) -> io::Result<File> {
    let file = File::options()
        .read(true)
        .custom_flags((OFlags::NOFOLLOW | OFlags::NONBLOCK).bits() as i32)
        .open(path)?;
    if file.metadata()?.is_file() { Ok(file) } else { Err(ErrorKind::NotFound.into()) }
}

fn create(entry: &Entry, path: &Path) -> Result<File> {
    File::options().write(true).create_new(true).mode(entry.permissions).open(path).on("write", path)
}

fn write(entry: &Entry, contents: Contents, to: &Path, control: &Control) -> Result<()> {
    let mut file = create(entry, to)?;
    match contents {
        Contents::Bytes(bytes) => file.write_all(&bytes),
        Contents::File(from) => File::open(from).and_then(|from| copy::contents(&from, &file, control)),
    }
    .on("copy", &entry.path)?;
    file.set_modified(entry.modified).on("write", to)
}

/// Copies the file at `on_disk` to `copy`, and gives its entry. `None` if it is gone.
fn frozen(path: &Path, on_disk: &Path, copy: PathBuf, control: &Control) -> Result<Option<Entry>> {
    let mut entry = None;
    for _ in 0..ATTEMPTS {
        control.check()?;
        let original = match open(on_disk) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            opened => opened.on("read", path)?,
        };
        let metadata = original.metadata().on("read", path)?;
        let file = File::create(&copy).on("write", &copy)?;
        copy::contents(&original, &file, control).on("copy", path)?;
        entry = Entry::new(path.to_owned(), on_disk, &metadata);
        if Stamp::of(&metadata).fits(&original) {
            break;
        }
    }
    Ok(entry.map(|entry| Entry { origin: Origin::Copy(copy), ..entry }))
}

/// Keeps the refs and the index, so that a commit during the verification changes nothing either.
fn copy_git_folder(repository: &Repository, index: Option<&Path>, to: &Path) -> Result<()> {
    for part in COMMON_GIT_PARTS {
        copy::files(&repository.commondir().join(part), &to.join(part))?;
    }
    copy::files(&repository.path().join("HEAD"), &to.join("HEAD"))?;
    copy::files(index.unwrap_or(&repository.path().join("index")), &to.join("index"))
}
