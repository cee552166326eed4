//! Git LFS, which stores a short pointer in git in place of a file. verdiff reads the pointers and the local
//! store by itself: it never runs `git-lfs`, nor any other filter that a repository names.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use git2::{AttrCheckFlags, AttrValue, Repository};
use sha2::{Digest, Sha256};

use super::checkout::path_of;
use super::diff::LFS_POINTER_START;
use crate::support::error::{Context, Error, Result};

/// The format allows no longer pointer.
pub const POINTER_BYTES: u64 = 1024;
const FILTER: &str = "lfs";

pub struct Pointer {
    /// The SHA-256 of the contents, in hexadecimal.
    digest: String,
    size: u64,
}

impl Pointer {
    pub fn parse(text: &[u8]) -> Option<Self> {
        let rest = str::from_utf8(text.strip_prefix(LFS_POINTER_START.as_bytes())?).ok()?;
        let (digest, size) = rest.strip_prefix("oid sha256:")?.split_once("\nsize ")?;
        // The digest becomes part of a path, so it must be nothing else.
        let is_digest = digest.len() == 64 && digest.bytes().all(|digit| digit.is_ascii_hexdigit());
        is_digest.then_some(Self { digest: digest.to_owned(), size: size.trim_end().parse().ok()? })
    }

    pub fn of_contents(contents: &[u8]) -> Self {
        Self { digest: hex::encode(Sha256::digest(contents)), size: contents.len() as u64 }
    }

    pub fn of_file(path: &Path) -> Result<Self> {
        let mut file = BufReader::new(File::open(path).on("read", path)?);
        let mut hasher = Sha256::new();
        let mut size = 0;
        while let chunk @ [_, ..] = file.fill_buf().on("read", path)? {
            hasher.update(chunk);
            let length = chunk.len();
            size += length as u64;
            file.consume(length);
        }
        Ok(Self { digest: hex::encode(hasher.finalize()), size })
    }

    pub fn text(&self) -> Vec<u8> {
        format!("{LFS_POINTER_START}oid sha256:{}\nsize {}\n", self.digest, self.size).into_bytes()
    }

    /// The file in the local store that has the contents. `key` names the file for the error.
    pub fn object(&self, repository: &Repository, key: &[u8]) -> Result<PathBuf> {
        let digest = &self.digest;
        let object = store(repository)?.join(&digest[..2]).join(&digest[2..4]).join(digest);
        if object.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() == self.size) {
            return Ok(object);
        }
        let path = path_of(key).display();
        Err(Error::new(format!(
            "{path} is stored with Git LFS, and a version of it that is needed ({}) is not in the local store",
            &digest[..10]
        ))
        .cure("Fetch it: git lfs fetch origin REF, where REF is the base. `git lfs fetch --all` gets every version."))
    }
}

fn store(repository: &Repository) -> Result<PathBuf> {
    let named = repository.config()?.get_path("lfs.storage").unwrap_or_else(|_| "lfs".into());
    Ok(repository.commondir().join(named).join("objects"))
}

/// Whether the local store has any object. It has none in a clone that was made without LFS's files.
pub fn is_fetched(repository: &Repository) -> Result<bool> {
    Ok(fs::read_dir(store(repository)?).is_ok_and(|mut objects| objects.next().is_some()))
}

/// The name of the filter that a path's attributes give it, such as `lfs`.
pub fn filter(repository: &Repository, key: &[u8], read_from: AttrCheckFlags) -> Result<Option<String>> {
    Ok(match AttrValue::from_string(repository.get_attr(path_of(key), "filter", read_from)?) {
        AttrValue::String(name) => Some(name.to_owned()),
        _ => None,
    })
}

pub fn is_lfs(filter: Option<&str>) -> bool {
    filter == Some(FILTER)
}

/// Whether the working tree's attributes put this path in LFS.
pub fn tracks(repository: &Repository, key: &[u8]) -> Result<bool> {
    Ok(is_lfs(filter(repository, key, AttrCheckFlags::default())?.as_deref()))
}
