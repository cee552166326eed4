//! A file that its frontend cannot read is unmeasured.

use super::ChangedCode;
use crate::model::{ChangedFile, FileKind, Side, Unmeasurable};

/// Why the file's statements cannot be compared, if they cannot.
///
/// A file that only the base could not read is compared with an empty one, so all of it must be proven. If
/// the change deletes such a file, nothing is left to prove that its code is not missed.
pub fn cause(file: &ChangedCode) -> Option<String> {
    if file.change().on(Side::Candidate).is_some() {
        return file.facts.unreadable(Side::Candidate).map(|unreadable| unreadable.cause);
    }
    let unreadable = file.facts.unreadable(Side::Base)?;
    unreadable.may_be_valid.then_some(unreadable.cause)
}

pub fn classify(cause: String, file: &mut ChangedFile) {
    if file.kind == FileKind::Measured {
        file.kind = FileKind::Unmeasured(Unmeasurable::Unreadable { cause });
    }
}
