//! Keeps a signing key from the code that is being judged.

use std::path::Path;

use git2::Repository;

use crate::exec::sandbox::Isolation;
use crate::intake::checkout::{Inode, inode};
use crate::support::error::{Error, Result};
use crate::verify::Question;

/// Leaves the key out of every tree and covers it in the sandbox, or refuses where that would not be enough.
pub fn keep_from_the_suite(key: &Path, question: &mut Question) -> Result<()> {
    if question.access.isolation == Isolation::Copy {
        return Err(Error::new("under --isolation copy the suite could read the signing key").cure(
            "Write the evidence with --evidence-out, then sign it where no test runs: verdiff merge FILE --sign KEY --out REPORT",
        ));
    }
    let (Ok(real), Ok(metadata)) = (key.canonicalize(), key.metadata()) else { return Ok(()) };
    // A pipe has been read to its end, and holds nothing now.
    if !metadata.is_file() {
        return Ok(());
    }
    if would_be_inherited(inode(&metadata)) {
        return Err(Error::new(
            "the signing key is open as a file descriptor, which the suite would inherit",
        )
        .cure("Give its path, or a pipe."));
    }
    if is_tracked(&real, &question.folder) {
        return Err(Error::new(format!("git tracks {}, so the suite could read it", key.display()))
            .cure("Make a new key, and keep it outside the repository."));
    }
    question.own_files.insert(inode(&metadata));
    question.access.secrets.push(real);
    Ok(())
}

/// Whether the file is open under any descriptor but stdin, which the suite does not get.
fn would_be_inherited(file: Inode) -> bool {
    let descriptors = std::fs::read_dir("/proc/self/fd").into_iter().flatten().flatten();
    let inherited = descriptors.filter(|descriptor| descriptor.file_name() != "0");
    inherited.filter_map(|descriptor| descriptor.path().metadata().ok()).any(|open| inode(&open) == file)
}

fn is_tracked(file: &Path, project: &Path) -> bool {
    let entry = || {
        let repository = Repository::discover(project).ok()?;
        let from_top = file.strip_prefix(repository.workdir()?.canonicalize().ok()?).ok()?;
        repository.index().ok()?.get_path(from_top, 0)
    };
    entry().is_some()
}
