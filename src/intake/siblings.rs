//! Makes changed files outside the project part of the change, once the suite is known to use them.

use std::collections::BTreeSet;
use std::path::Path;

use super::checkout::Checkout;
use super::{Source, renames};
use crate::model::{Change, text};
use crate::support::error::{Error, Result};

/// Moves the siblings at these paths among the files that are judged.
pub fn adopt(change: &mut Change, used: &BTreeSet<String>) -> Result<()> {
    for sibling in change.siblings.extract_if(.., |sibling| used.contains(&sibling.path)) {
        let unreadable = |cause| {
            Error::new(format!("the suite uses {}, and its change cannot be read: {cause}", sibling.path))
        };
        change.files.push(sibling.change.map_err(unreadable)?);
    }
    renames::pair(change);
    change.files.sort_by(|ours, theirs| ours.path().cmp(theirs.path()));
    Ok(())
}

/// Names the siblings that are left, if there are any.
pub fn note(change: &Change) -> Option<String> {
    (!change.siblings.is_empty()).then(|| {
        format!("Changes outside this project were not judged, since no run opened them: {}.", names(change))
    })
}

/// The error for a change that lies wholly outside the project, and that the suite does not use.
pub fn all_unused(source: &Source, change: &Change, prefix: &str) -> Error {
    if let Source::Diff(_) = source {
        let cause = format!("the diff changes only files outside the project {prefix}: {}", names(change));
        return Error::new(cause).cure("run verdiff in the folder that holds them");
    }
    super::nothing_changed(source, &[change.notes.clone(), Vec::from_iter(note(change))].concat())
}

fn names(change: &Change) -> String {
    text::some_of(change.siblings.iter().map(|sibling| super::diff::printable(&sibling.path)))
}

/// Drops the siblings that no tree may get: those that are kept from suites, and those in shared folders.
pub(super) fn drop_unshown(change: &mut Change, checkout: &Checkout) {
    change.siblings.retain(|sibling| {
        let path = checkout.path_from_top(&sibling.path);
        !checkout.withheld.iter().chain(&checkout.shared).any(|folder| Path::new(&path).starts_with(folder))
    });
}
