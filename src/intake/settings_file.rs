//! Fetches the bytes of the project's settings file. They come from the base, so that no change judges itself.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use git2::{Commit, Repository};

use super::checkout::Checkout;
use super::compare::SizeLimit;
use super::{SETTINGS_FILE, stored};
use crate::model::Mode;
use crate::support::error::{Context, Error, Result};
use crate::support::limits;

pub fn on_disk(checkout: &Checkout) -> Result<Option<Vec<u8>>> {
    let path = checkout.project.join(SETTINGS_FILE);
    match path.symlink_metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Ok(metadata) if !metadata.is_file() => return Err(not_a_file()),
        _ => {}
    }
    let mut bytes = Vec::new();
    let file = File::open(&path).on("read", &path)?;
    file.take(limits::SETTINGS_BYTES + 1).read_to_end(&mut bytes).on("read", &path)?;
    Ok(Some(bytes))
}

pub fn in_commit(checkout: &Checkout, repository: &Repository, commit: &Commit) -> Result<Option<Vec<u8>>> {
    let path = format!("{}{SETTINGS_FILE}", checkout.prefix);
    let Ok(entry) = commit.tree()?.get_path(Path::new(&path)) else { return Ok(None) };
    if entry.kind() != Some(git2::ObjectType::Blob) || !Mode::from_git(entry.filemode() as u32).is_regular() {
        return Err(not_a_file());
    }
    SizeLimit::default().add(&path, stored::size(repository, entry.id(), path.as_bytes())?)?;
    stored::read(repository, entry.id(), path.as_bytes()).map(Some)
}

/// A link could lead to one of the user's secrets, which a syntax error would then quote.
fn not_a_file() -> Error {
    Error::new(format!("{SETTINGS_FILE} is not a plain file"))
        .cure("Replace it with one. Links are not followed.")
}
