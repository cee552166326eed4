//! Copies out of a tree, before it is removed, the files that the suite wrote and the user wants.

use std::fs;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::SystemTime;

use walkdir::WalkDir;

use crate::intake::checkout::Checkout;
use crate::model::Globs;
use crate::support::error::{Context, Error, Result};

/// One `--keep GLOB=DIR`.
#[derive(Clone, Debug)]
pub struct Keep {
    files: Globs,
    folder: PathBuf,
}

impl FromStr for Keep {
    type Err = String;

    fn from_str(given: &str) -> std::result::Result<Self, String> {
        let parts = given.split_once('=').filter(|(glob, folder)| !glob.is_empty() && !folder.is_empty());
        let (glob, folder) = parts.ok_or("give a glob, `=` and a folder, as in 'htmlcov/**=../kept'")?;
        let files = Globs::try_from(vec![glob.to_owned()]).map_err(|error| error.to_string())?;
        Ok(Self { files, folder: folder.into() })
    }
}

impl Keep {
    /// Makes the folder. It must hold none of the project's own files, since the suite could replace any file in it.
    pub fn prepare(&self, checkout: &Checkout) -> Result<()> {
        fs::create_dir_all(&self.folder).on("create", &self.folder)?;
        let real = self.folder.canonicalize().on("open", &self.folder)?;
        let mut own = checkout.entries.iter().filter(|entry| checkout.state.contains_key(entry.key()));
        if own.any(|entry| checkout.top.join(&entry.path).starts_with(&real)) {
            return Err(Error::new(format!(
                "--keep could replace files of the project in {}",
                self.folder.display()
            ))
            .cure("Name a folder outside the project, or one that git ignores."));
        }
        Ok(())
    }

    /// `copy` is the project's folder in a tree whose run began at `began`. No link is followed.
    pub(super) fn copy_from(&self, copy: &Path, began: SystemTime) -> Result<()> {
        // The suite may have put a link to any folder of the machine in the project's place.
        if !copy.canonicalize().is_ok_and(|real| real == copy) {
            return Ok(());
        }
        let entries = WalkDir::new(copy).into_iter().flatten();
        for file in entries.filter(|entry| entry.file_type().is_file()) {
            let inside = file.path().strip_prefix(copy).on("keep", file.path())?;
            let is_new =
                || file.metadata().is_ok_and(|found| found.modified().is_ok_and(|time| time > began));
            if self.files.covers(&inside.to_string_lossy()) && is_new() {
                let to = self.folder.join(inside);
                fs::create_dir_all(to.with_file_name("")).on("create a folder for", &to)?;
                // Only the contents are copied: the suite has no say in the file's permissions.
                let mut from = fs::File::open(file.path()).on("keep", inside)?;
                std::io::copy(&mut from, &mut fs::File::create(&to).on("write", &to)?).on("write", &to)?;
            }
        }
        Ok(())
    }
}
