//! Reads the change that the listed files make to a base that git has.

use bstr::ByteSlice;
use git2::Repository;

use super::checkout::{Checkout, path_of};
use super::lfs::{self, Pointer};
use super::state::{self, Blob, State};
use super::stored::{self, Made, Unpacker};
use super::{line_ends, switch};
use crate::model::{Change, FileChange, Mode, Sibling, Version, paths, text};
use crate::support::control::Control;
use crate::support::error::{Error, Result};
use crate::support::limits;

/// Counts the sizes of changed files, before they are read.
#[derive(Default)]
pub struct SizeLimit {
    total: u64,
}

impl SizeLimit {
    pub fn add(&mut self, path: &str, size: u64) -> Result<()> {
        let cause = if size > limits::FILE_BYTES {
            format!("{path} is over the limit of {} for a changed file", limits::in_mib(limits::FILE_BYTES))
        } else if self.total + size > limits::CHANGE_BYTES {
            format!("the changed files are over the limit of {}", limits::in_mib(limits::CHANGE_BYTES))
        } else {
            self.total += size;
            return Ok(());
        };
        Err(Error::new(cause).cure("Have git ignore what is no part of the change."))
    }
}

/// Gives the change, and the state that the base's runs have. That is `base`, but for the files outside the
/// project whose change cannot be read. `candidate` unpacks the listed state.
pub fn with_base(
    checkout: &mut Checkout,
    base: &State,
    candidate: &Unpacker,
    control: &Control,
) -> Result<(Change, State)> {
    let differences = state::differences(base, &checkout.state).into_iter();
    let (inside, outside): (Vec<_>, Vec<_>) =
        differences.partition(|key| key.starts_with(checkout.prefix.as_bytes()));
    switch::fill_in(checkout, &inside, candidate, control)?;

    let repository = candidate.repository;
    let unpacker = Unpacker::new(repository, base, Made::new())?;
    let mut reader = Reader { checkout, repository, base: &unpacker, limit: SizeLimit::default() };
    let mut change = Change::default();
    let mut base_state = checkout.state.clone();
    let mut take_from_base = |key: &Vec<u8>| match base.get(key) {
        Some(blob) => base_state.insert(key.clone(), *blob),
        None => base_state.remove(key),
    };
    for key in &inside {
        control.check()?;
        change.files.extend(reader.file_change(key, base)?);
        take_from_base(key);
    }
    for key in &outside {
        control.check()?;
        let read = reader.file_change(key, base).map_err(|error| error.cause);
        if read.is_ok() {
            take_from_base(key);
        }
        let path = paths::relative(&checkout.prefix, &key.to_str_lossy());
        change.siblings.extend(read.transpose().map(|change| Sibling { path, change }));
    }
    change.notes = filter_notes(&change, &checkout.prefix, &unpacker)?;
    Ok((change, base_state))
}

struct Reader<'a> {
    checkout: &'a Checkout,
    repository: &'a Repository,
    base: &'a Unpacker<'a>,
    limit: SizeLimit,
}

impl Reader<'_> {
    fn path(&self, key: &[u8]) -> Result<String> {
        Ok(paths::relative(&self.checkout.prefix, state::checked_path(key)?))
    }

    /// `None` for a file that only moved into LFS, or out of it: it has another id and the same contents.
    fn file_change(&mut self, key: &[u8], base: &State) -> Result<Option<FileChange>> {
        let new = self.checkout.state.get(key).map(|blob| self.candidate_version(key, *blob)).transpose()?;
        let old = base.get(key).map(|blob| self.base_version(key, *blob, new.as_ref())).transpose()?;
        Ok((old != new).then_some(FileChange { old, new }))
    }

    fn candidate_version(&mut self, key: &[u8], blob: Blob) -> Result<Version> {
        let path = self.path(key)?;
        if blob.mode == Mode::Submodule {
            return Ok(submodule(path, blob));
        }
        let Some(entry) = self.checkout.entry(path_of(key)) else {
            return Err(Error::new(format!("{path} is changed, and is not on disk as a readable file")));
        };
        self.limit.add(&path, entry.size)?;
        Ok(Version { path, mode: blob.mode, contents: self.checkout.read(entry)? })
    }

    fn base_version(&mut self, key: &[u8], blob: Blob, candidate: Option<&Version>) -> Result<Version> {
        let path = self.path(key)?;
        if blob.mode == Mode::Submodule {
            return Ok(submodule(path, blob));
        }
        let stored_size = stored::size(self.repository, blob.id, key)?;
        self.limit.add(&path, stored_size)?;
        let contents = match self.base.unpack(self.checkout, key, blob)? {
            stored::Contents::Bytes(stored) => match candidate {
                Some(candidate) if blob.mode.is_regular() => {
                    line_ends::like_on_disk(self.repository, key, stored, &candidate.contents)?
                }
                _ => stored,
            },
            in_lfs => {
                self.limit.add(&path, in_lfs.size()?)?;
                in_lfs.into_bytes()?
            }
        };
        Ok(Version { path, mode: blob.mode, contents })
    }
}

fn submodule(path: String, blob: Blob) -> Version {
    Version { path, mode: Mode::Submodule, contents: blob.id.to_string().into_bytes() }
}

/// Names the changed files that the tests do not get in their real form.
fn filter_notes(change: &Change, prefix: &str, unpacker: &Unpacker) -> Result<Vec<String>> {
    let mut pointers = Vec::new();
    let mut filtered = Vec::new();
    for file in &change.files {
        let filter = unpacker.filter(format!("{prefix}{}", file.path()).as_bytes())?;
        if lfs::is_lfs(filter.as_deref()) {
            let is_pointer = file.versions().any(|version| Pointer::parse(&version.contents).is_some());
            pointers.extend(is_pointer.then(|| file.path()));
        } else if filter.is_some() && file.old.is_some() {
            filtered.push(file.path());
        }
    }
    let mut notes = Vec::new();
    if !pointers.is_empty() {
        let paths = text::some_of(pointers);
        notes.push(format!("The tests got Git LFS pointers in place of {paths}, since the checkout lacks the contents. Get them with `git lfs pull`."));
    }
    if !filtered.is_empty() {
        let paths = text::some_of(filtered);
        notes.push(format!(
            "verdiff runs no git filters, so the base has these files as git stores them: {paths}."
        ));
    }
    Ok(notes)
}
