//! Reads a diff in any form into a [`Change`]: lenient about the wrapping, exact about the content.
//!
//! `text` undoes what saving the diff did to it, `scan` finds the patches in it, `names` settles which
//! files they mean, and `apply` plays them on a `tree` that is held in memory.

mod apply;
pub(super) mod binary;
mod edit;
mod envelope;
mod header;
mod hunk;
mod names;
mod outside;
mod patch;
mod place;
pub(super) mod quote;
mod repair;
mod scan;
#[cfg(test)]
mod tests;
mod text;
mod tree;
pub(super) mod whole;

use std::path::Path;

use crate::model::Change;
use crate::support::error::{Error, Result};
use crate::support::limits::DIFF_BYTES;
use repair::Repairs;

/// The first line of the pointer that Git LFS stores in place of a file.
pub const LFS_POINTER_START: &str = "version https://git-lfs.github.com/spec/v1\n";

/// Gives the change that `diff` makes to the folder `project`, which is only read.
///
/// `prefix` is the project's path from the top of its repository: empty, or ending in `/`. The diff's
/// paths may start at either place.
pub fn read(diff: &[u8], project: &Path, prefix: &str) -> Result<Change> {
    match interpret(diff, project, prefix) {
        Ok(change) => {
            Ok(Change { notes: change.notes.iter().map(|note| printable(note)).collect(), ..change })
        }
        Err(error) => Err(Error { cause: printable(&error.cause), ..error }),
    }
}

fn interpret(diff: &[u8], project: &Path, prefix: &str) -> Result<Change> {
    if diff.len() as u64 > DIFF_BYTES {
        return Err(over_limit("the diff", DIFF_BYTES));
    }
    let mut repairs = Repairs::default();
    let text = text::restore(diff, &mut repairs)?;
    if text.trim_ascii().is_empty() {
        return Err(Error::new("the diff is empty"));
    }
    let patches = scan::patches(&text, &mut repairs)?;
    if patches.is_empty() {
        return Err(Error::new("the input holds no diff")
            .cure("give the output of `git diff` or `diff -u`, or a `*** Begin Patch` block"));
    }

    let (targets, outside) = names::resolve(patches, project, prefix)?;
    let files = apply::all(&targets, project, &mut repairs)?;
    let top = project.ancestors().nth(prefix.matches('/').count()).unwrap_or(project);
    let siblings = outside::siblings(outside, top, prefix);
    if files.is_empty() && siblings.is_empty() {
        return Err(Error::empty_change("the diff leaves every file as it is"));
    }
    Ok(Change { files, siblings, notes: repairs.sentences() })
}

fn over_limit(what: &str, limit: u64) -> Error {
    Error::new(format!("{what} is over the limit of {} MiB", limit >> 20))
}

/// Messages quote the diff, whose escape codes must not reach the terminal.
pub(super) fn printable(message: &str) -> String {
    let mut shown = String::new();
    for character in message.chars() {
        if character.is_control() {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}
