//! Finds how the working tree differs from the index, and gives its edited files their ids.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use bstr::ByteSlice;
use git2::{
    Delta, DiffOptions, IndexEntryExtendedFlag, IndexEntryFlag, ObjectType, Oid, Repository, StatusOptions,
};

use super::checkout::{Checkout, Entry, Kind, is_left_by_runs, path_of};
use super::compare::SizeLimit;
use super::snapshot::Origin;
use super::state::Blob;
use super::{lfs, stored};
use crate::model::Mode;
use crate::support::control::Control;
use crate::support::error::{Context, Result};
use crate::support::limits;

/// Stands for contents that were not hashed. It equals the id of no real file.
const UNKNOWN: Oid = Oid::ZERO_SHA1;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Edit {
    /// A file or a link that is new, or that may differ from the index.
    Written,
    Removed,
    /// A submodule, or a clone inside the checkout.
    Repository,
}

/// The keys at which the working tree differs from the index.
pub struct Edits(BTreeMap<Vec<u8>, Edit>);

/// One line of `git status`.
struct Status {
    key: Vec<u8>,
    is_untracked: bool,
    is_submodule: bool,
}

impl Edits {
    /// Also notes in the snapshot which files git does not watch. Without a repository, every file is new.
    pub fn find(checkout: &mut Checkout, repository: Option<&Repository>, control: &Control) -> Result<Self> {
        let Some(repository) = repository else {
            let files = checkout.entries.iter().filter(|entry| entry.kind != Kind::Folder);
            let files = files.filter(|entry| !entry.is_left_by_runs());
            return Ok(Self(files.map(|entry| (entry.key().to_vec(), Edit::Written)).collect()));
        };
        checkout.snapshot.unwatched = unwatched(repository)?;
        let top = checkout.top.clone();
        let mut edits = BTreeMap::new();
        // libgit2 may hash large files here, and cannot be interrupted.
        for status in control.abandon_on_cancel(move || statuses(&top))? {
            if !checkout.snapshot.unwatched.contains(&status.key) {
                let edit = status.edit(checkout);
                edits.insert(status.key, edit);
            }
        }
        Ok(Self(edits))
    }

    /// Refuses edits to the project that are too large to judge, before any of them is read.
    pub fn check_size(&self, checkout: &Checkout, repository: &Repository) -> Result<()> {
        let mut limit = SizeLimit::default();
        for entry in self.written(checkout) {
            let Some(path) = entry.key().strip_prefix(checkout.prefix.as_bytes()) else { continue };
            // libgit2 compares such a file with its pointer, and so reports it even if it is unchanged.
            if !(checkout.state.contains_key(entry.key()) && lfs::tracks(repository, entry.key())?) {
                limit.add(&path.to_str_lossy(), entry.size)?;
            }
        }
        Ok(())
    }

    fn written<'a>(&self, checkout: &'a Checkout) -> impl Iterator<Item = &'a Entry> {
        let written = self.0.iter().filter(|(_, edit)| **edit == Edit::Written);
        written.filter_map(|(key, _)| checkout.entry(path_of(key)))
    }

    /// Copies the edited files into the snapshot, and brings the checkout's state up to date with them.
    pub fn record(
        self,
        checkout: &mut Checkout,
        repository: Option<&Repository>,
        control: &Control,
    ) -> Result<()> {
        let settings = repository.map(Repository::config).transpose()?;
        let trusts_modes = settings.is_none_or(|settings| settings.get_bool("core.filemode") != Ok(false));
        self.update_state(checkout, |checkout, key| {
            let known_mode = checkout.state.get(key).map(|blob| blob.mode).filter(|mode| mode.is_regular());
            let Some(entry) = checkout.freeze(path_of(key), control)? else { return Ok(None) };
            let mut blob = hash(entry, repository, control)?;
            if blob.mode.is_regular() && !trusts_modes {
                blob.mode = known_mode.unwrap_or(Mode::File);
            }
            Ok(Some(blob))
        })
    }

    /// Marks the edited files as unknown without reading them, for a caller that is about to replace them.
    pub fn disregard(self, checkout: &mut Checkout) -> Result<()> {
        self.update_state(checkout, |_, _| Ok(Some(Blob { mode: Mode::File, id: UNKNOWN })))
    }

    fn update_state(
        self,
        checkout: &mut Checkout,
        mut blob_of_written: impl FnMut(&mut Checkout, &[u8]) -> Result<Option<Blob>>,
    ) -> Result<()> {
        for (key, edit) in self.0 {
            let blob = match edit {
                Edit::Written => blob_of_written(checkout, &key)?,
                Edit::Removed => None,
                Edit::Repository => Some(submodule(&checkout.top.join(path_of(&key)))?),
            };
            match blob {
                Some(blob) => checkout.state.insert(key, blob),
                None => checkout.state.remove(&key),
            };
        }
        Ok(())
    }
}

impl Status {
    fn edit(&self, checkout: &Checkout) -> Edit {
        let path = path_of(&self.key);
        let is_file = checkout.entry(path).is_some_and(|entry| entry.kind != Kind::Folder);
        if (self.is_untracked || self.is_submodule)
            && checkout.repositories.iter().any(|folder| folder == path)
        {
            Edit::Repository
        } else if is_file && !(self.is_untracked && is_by_product(path)) {
            Edit::Written
        } else {
            Edit::Removed
        }
    }
}

fn statuses(top: &Path) -> Result<Vec<Status>> {
    let repository = Repository::open(top)?;
    let mut options = DiffOptions::new();
    options.include_untracked(true).recurse_untracked_dirs(true).include_typechange(true);
    let diff = repository.diff_index_to_workdir(None, Some(&mut options))?;
    let statuses = diff.deltas().filter_map(|delta| {
        Some(Status {
            key: delta.new_file().path_bytes()?.trim_end_with(|character| character == '/').to_vec(),
            is_untracked: delta.status() == Delta::Untracked,
            is_submodule: Mode::from_git(delta.new_file().mode().into()) == Mode::Submodule,
        })
    });
    Ok(statuses.collect())
}

/// The files that git takes to be as the index has them, whatever is on disk: those that a sparse checkout
/// leaves out, and those marked with `--skip-worktree` or `--assume-unchanged`.
fn unwatched(repository: &Repository) -> Result<BTreeSet<Vec<u8>>> {
    let index = repository.index()?;
    let entries = index.iter().filter(|entry| {
        IndexEntryExtendedFlag::from_bits_truncate(entry.flags_extended).is_skip_worktree()
            || IndexEntryFlag::from_bits_truncate(entry.flags).is_valid()
    });
    Ok(entries.map(|entry| entry.path).collect())
}

/// A submodule's id is its commit. Uncommitted work inside it has no id, and must still show as a change.
fn submodule(folder: &Path) -> Result<Blob> {
    let repository = Repository::open(folder)?;
    let statuses = repository.statuses(Some(StatusOptions::new().include_untracked(true)))?;
    let is_clean =
        statuses.iter().all(|file| file.status().is_wt_new() && is_by_product(path_of(file.path_bytes())));
    let id = if is_clean { repository.refname_to_id("HEAD").unwrap_or(UNKNOWN) } else { UNKNOWN };
    Ok(Blob { mode: Mode::Submodule, id })
}

fn is_by_product(path: &Path) -> bool {
    is_left_by_runs(path) || path.iter().any(|part| part.as_bytes().ends_with(b".egg-info"))
}

/// Hashes an entry that is already in the snapshot, so that its id fits the contents that are judged.
fn hash(entry: &Entry, repository: Option<&Repository>, control: &Control) -> Result<Blob> {
    let file = match &entry.origin {
        Origin::Link(target) => {
            let id = Oid::hash_object(ObjectType::Blob, target.as_os_str().as_bytes())?;
            return Ok(Blob { mode: Mode::Link, id });
        }
        Origin::Copy(file) => file.clone(),
        Origin::Checkout(_) | Origin::Folder => unreachable!("only a frozen file is hashed"),
    };
    let id = if entry.size <= limits::FILE_BYTES {
        stored::id(repository, entry.key(), &fs::read(&file).on("read", &entry.path)?)?
    } else if let Some(repository) = repository
        && lfs::tracks(repository, entry.key())?
    {
        let pointer = control.abandon_on_cancel(move || lfs::Pointer::of_file(&file))?;
        Oid::hash_object(ObjectType::Blob, &pointer.text())?
    } else {
        control.abandon_on_cancel(move || Ok(Oid::hash_file(ObjectType::Blob, file)?))?
    };
    Ok(Blob { mode: Mode::from_git(entry.permissions), id })
}
