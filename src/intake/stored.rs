//! Converts between a file in a checkout and the form in which git stores it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use bstr::ByteSlice;
use git2::{AttrCheckFlags, ErrorCode, ObjectType, Oid, Repository};

use super::checkout::{Checkout, path_of};
use super::lfs::{self, Pointer};
use super::line_ends;
use super::state::{self, Blob, State};
use crate::support::error::{Context, Error, Result};

/// What git would store for a file with these contents.
pub fn form<'a>(repository: &Repository, key: &[u8], contents: &'a [u8]) -> Result<Cow<'a, [u8]>> {
    if !contents.is_empty() && lfs::tracks(repository, key)? && Pointer::parse(contents).is_none() {
        return Ok(Pointer::of_contents(contents).text().into());
    }
    line_ends::as_stored(repository, key, contents)
}

/// The id that git would give a file with these contents.
pub fn id(repository: Option<&Repository>, key: &[u8], contents: &[u8]) -> Result<Oid> {
    let stored = repository.map(|repository| form(repository, key, contents)).transpose()?;
    Ok(Oid::hash_object(ObjectType::Blob, stored.as_deref().unwrap_or(contents))?)
}

/// The size of an object, found without reading it. `key` names the file for the error.
pub fn size(repository: &Repository, id: Oid, key: &[u8]) -> Result<u64> {
    match repository.odb()?.read_header(id) {
        Ok((size, _)) => Ok(size as u64),
        Err(error) if error.code() == ErrorCode::NotFound => {
            Err(Error::new(format!("this partial clone lacks a version of {} that is needed", key.as_bstr()))
                .cure(format!(
                    "Fetch it: git cat-file -s {id}, or all at once: git fetch --refetch --no-filter"
                )))
        }
        Err(error) => Err(error.into()),
    }
}

pub fn read(repository: &Repository, id: Oid, key: &[u8]) -> Result<Vec<u8>> {
    size(repository, id, key)?;
    Ok(repository.find_blob(id)?.content().to_vec())
}

/// The contents of a file, which may be too large to hold in memory.
pub enum Contents {
    Bytes(Vec<u8>),
    File(PathBuf),
}

impl Contents {
    pub fn size(&self) -> Result<u64> {
        match self {
            Self::Bytes(bytes) => Ok(bytes.len() as u64),
            Self::File(path) => Ok(path.metadata().on("read", path)?.len()),
        }
    }

    pub fn into_bytes(self) -> Result<Vec<u8>> {
        match self {
            Self::Bytes(bytes) => Ok(bytes),
            Self::File(path) => fs::read(&path).on("read", &path),
        }
    }
}

/// The stored forms of files that a merge made, and that the repository therefore lacks.
pub type Made = HashMap<Oid, Vec<u8>>;

/// Gives the files of one state as a checkout of it would have them, but for their line ends.
pub struct Unpacker<'a> {
    pub repository: &'a Repository,
    /// The same repository, with the state's own `.gitattributes` files as its index.
    with_attributes: Repository,
    made: Made,
}

impl<'a> Unpacker<'a> {
    pub fn new(repository: &'a Repository, state: &State, made: Made) -> Result<Self> {
        let attributes =
            state.iter().filter(|(key, _)| key.rsplit_str("/").next() == Some(b".gitattributes"));
        let with_attributes = Repository::open(repository.path())?;
        with_attributes.set_index(&mut state::to_index(attributes)?)?;
        Ok(Self { repository, with_attributes, made })
    }

    /// The filter that the state's attributes, or else the working tree's, give to a path.
    pub fn filter(&self, key: &[u8]) -> Result<Option<String>> {
        match lfs::filter(&self.with_attributes, key, AttrCheckFlags::INDEX_ONLY)? {
            Some(filter) => Ok(Some(filter)),
            None => lfs::filter(self.repository, key, AttrCheckFlags::default()),
        }
    }

    pub fn unpack(&self, checkout: &Checkout, key: &[u8], blob: Blob) -> Result<Contents> {
        let stored = match self.made.get(&blob.id) {
            Some(made) => made.clone(),
            None => read(self.repository, blob.id, key)?,
        };
        if let Some(pointer) = Pointer::parse(&stored)
            && lfs::is_lfs(self.filter(key)?.as_deref())
            && !keeps_pointer(checkout, self.repository, key)?
        {
            return pointer.object(self.repository, key).map(Contents::File);
        }
        Ok(Contents::Bytes(stored))
    }
}

/// Whether the user's checkout has, or would have, the pointer itself at this path. Then so do both sides.
pub fn keeps_pointer(checkout: &Checkout, repository: &Repository, key: &[u8]) -> Result<bool> {
    Ok(match checkout.entry(path_of(key)) {
        Some(entry) => {
            entry.size <= lfs::POINTER_BYTES
                && checkout.read(entry).is_ok_and(|contents| Pointer::parse(&contents).is_some())
        }
        None => !lfs::is_fetched(repository)?,
    })
}
