//! Reads a change that the user gives, as a diff or as whole files. The working tree is its base.

use bstr::ByteSlice;
use git2::{ObjectType, Oid, Repository};

use super::checkout::{Checkout, path_of};
use super::compare::SizeLimit;
use super::lfs::{self, Pointer};
use super::state::{self, Blob, State};
use super::stored::{self, Contents};
use super::worktree::Edits;
use super::{Intake, git, settings_file};
use crate::model::{Change, Mode, PerSide, Version};
use crate::support::control::Control;
use crate::support::error::{Error, Result};

/// `apply` gives the change, from the files in the project's folder.
pub fn read(
    checkout: &mut Checkout,
    control: &Control,
    apply: impl FnOnce(&Checkout) -> Result<Change>,
) -> Result<Intake> {
    let repository = checkout.repository()?;
    let repository = repository.as_ref();
    let head = repository.map(git::head).transpose()?.flatten().map(|commit| commit.id().to_string());
    let mut change = apply(checkout)?;
    let settings = settings_file::on_disk(checkout)?;
    Edits::find(checkout, repository, control)?.record(checkout, repository, control)?;
    check_base_is_listed(checkout, &change)?;
    if let Some(repository) = repository {
        replace_pointers(checkout, repository, &mut change)?;
    }
    let trees = PerSide {
        base: state::tree_id(&checkout.state)?,
        candidate: state::tree_id(&candidate_state(checkout, repository, &change)?)?,
    };
    Ok(Intake { change, trees, settings, base_commit: head.clone(), head_commit: head })
}

fn key(checkout: &Checkout, version: &Version) -> Vec<u8> {
    checkout.path_from_top(&version.path).into_bytes()
}

/// The change was applied to the disk a moment after it was listed. If the two differ, the base's tree id
/// would name other files than those that are judged.
fn check_base_is_listed(checkout: &Checkout, change: &Change) -> Result<()> {
    for version in change.files.iter().filter_map(|file| file.old.as_ref()) {
        if let Some(entry) = checkout.entry(path_of(&key(checkout, version)))
            && version.mode != Mode::Submodule
            && checkout.read(entry)? != version.contents
        {
            return Err(Error::new(format!(
                "{} was edited just as the change was applied to it",
                version.path
            ))
            .cure("Run verdiff again."));
        }
    }
    Ok(())
}

/// Git's diff of a file that is added to LFS holds only the pointer.
fn replace_pointers(checkout: &Checkout, repository: &Repository, change: &mut Change) -> Result<()> {
    let mut limit = SizeLimit::default();
    for version in change.files.iter_mut().filter_map(|file| file.new.as_mut()) {
        let key = key(checkout, version);
        if let Some(pointer) = Pointer::parse(&version.contents)
            && lfs::tracks(repository, &key)?
            && !stored::keeps_pointer(checkout, repository, &key)?
        {
            let contents = Contents::File(pointer.object(repository, &key)?);
            limit.add(&version.path, contents.size()?)?;
            version.contents = contents.into_bytes()?;
        }
    }
    Ok(())
}

fn candidate_state(checkout: &Checkout, repository: Option<&Repository>, change: &Change) -> Result<State> {
    let mut state = checkout.state.clone();
    for version in change.files_and_siblings().filter_map(|file| file.old.as_ref()) {
        state.remove(&key(checkout, version));
    }
    for version in change.files_and_siblings().filter_map(|file| file.new.as_ref()) {
        let key = key(checkout, version);
        let id = match version.mode {
            Mode::Submodule => {
                Oid::from_str(version.contents.to_str_lossy().trim()).unwrap_or(Oid::ZERO_SHA1)
            }
            Mode::Link => Oid::hash_object(ObjectType::Blob, &version.contents)?,
            Mode::File | Mode::Executable => stored::id(repository, &key, &version.contents)?,
        };
        state.insert(key, Blob { mode: version.mode, id });
    }
    Ok(state)
}
