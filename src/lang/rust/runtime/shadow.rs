//! The tree that the compiler reads: links to the real one's files, but for those with probes or mutants.
//!
//! The real tree stays as the change made it, so a test, a linter or a formatter that reads source sees no probe.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{FileExt, symlink};
use std::path::{Path, PathBuf};

use super::session::Session;
use crate::lang::rust::plan::FilePlan;
use crate::model::hash;

pub struct Shadow<'a> {
    session: &'a Session,
    pub top: PathBuf,
}

/// Why a mutant was taken out of the build.
#[derive(Clone, Copy, Debug)]
pub enum Withdrawal {
    /// It does not compile.
    Unviable,
    /// Some mutant does not, and the error does not say which.
    Suspect,
}

impl<'a> Shadow<'a> {
    /// Makes the shadow or, since a build script may have written source, brings one package's part up to date.
    pub fn prepare(session: &'a Session, package: &Path) -> io::Result<Self> {
        let shadow = Self { session, top: session.folder("shadow")? };
        let turn = File::open(&shadow.top)?;
        turn.lock()?;
        let is_new = fs::read_dir(&shadow.top)?.next().is_none();
        for folder in session.plan.folders.iter().map(|folder| session.plan.top.join(folder)) {
            if (is_new || folder.starts_with(package)) && folder.is_dir() {
                shadow.mirror(&folder)?;
            }
        }
        Ok(shadow)
    }

    /// The shadow of a path in the real tree.
    pub fn of(&self, real: &Path) -> PathBuf {
        real.strip_prefix(&self.session.plan.top).map_or(real.to_owned(), |inside| self.top.join(inside))
    }

    fn mirror(&self, folder: &Path) -> io::Result<()> {
        let plan = &self.session.plan;
        fs::create_dir_all(self.of(folder))?;
        for entry in fs::read_dir(folder)? {
            let real = entry?.path();
            let (shadow, inside) = (self.of(&real), real.strip_prefix(&plan.top).ok().and_then(Path::to_str));
            if inside.is_some_and(|inside| plan.folders.contains(inside)) {
                continue;
            }
            if let Some(name) = self.session.in_project(&real).and_then(|file| plan.files.get(&file)) {
                let modified = real.metadata()?.modified()?;
                if shadow.metadata().is_ok_and(|copy| copy.modified().is_ok_and(|time| time == modified)) {
                    continue;
                }
                fs::remove_file(&shadow).ok();
                let file: FilePlan = self.session.part(name)?;
                if hash(&fs::read(&real)?) == file.original {
                    let mut copy = File::create(&shadow)?;
                    copy.write_all(file.rewritten.text.as_bytes())?;
                    copy.set_modified(modified)?;
                }
            }
            symlink(&real, &shadow).or_else(|error| {
                if error.kind() == ErrorKind::AlreadyExists { Ok(()) } else { Err(error) }
            })?;
        }
        Ok(())
    }

    /// The slots of the mutants that have text in a range of a file of the project. With no range, all of the file's.
    pub fn mutants_in(
        &self,
        file: &str,
        range: Option<&std::ops::Range<usize>>,
    ) -> io::Result<BTreeSet<usize>> {
        let Some(name) = self.session.plan.files.get(file) else { return Ok(BTreeSet::new()) };
        let pieces = self.session.part::<FilePlan>(name)?.rewritten.of_mutants;
        let overlapping = pieces.iter().filter(|(_, piece)| {
            range.is_none_or(|range| piece.start < range.end && range.start < piece.end)
        });
        Ok(overlapping.map(|(slot, _)| *slot).collect())
    }

    /// Blanks out mutants. No other text moves, so the errors of a compiler that is still running stay true.
    pub fn withdraw(&self, slots: &BTreeSet<usize>, why: Withdrawal) -> io::Result<()> {
        for (file, name) in &self.session.plan.files {
            let path = self.of(&self.session.plan.root).join(file);
            let pieces = self.session.part::<FilePlan>(name)?.rewritten.of_mutants;
            for (slot, piece) in
                pieces.into_iter().filter(|(slot, _)| slots.contains(slot) && !path.is_symlink())
            {
                let copy = File::options().write(true).open(&path)?;
                let modified = copy.metadata()?.modified()?;
                copy.write_all_at(" ".repeat(piece.len()).as_bytes(), piece.start as u64)?;
                copy.set_modified(modified)?;
                fs::write(self.session.folder(&format!("{why:?}"))?.join(slot.to_string()), "")?;
            }
        }
        Ok(())
    }
}

/// The slots of the mutants that this run has withdrawn so far.
pub fn withdrawn(session: &Session, why: Withdrawal) -> io::Result<BTreeSet<usize>> {
    let entries = fs::read_dir(session.folder(&format!("{why:?}"))?)?.flatten();
    Ok(entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect())
}
