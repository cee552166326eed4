//! The project as the patches so far have left it: changed files in memory, over the folder on disk.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::rc::Rc;

use walkdir::WalkDir;

use super::over_limit;
use crate::model::{FileChange, Mode, Version};
use crate::support::error::{Context, Error, Result};
use crate::support::limits::{CHANGE_BYTES, FILE_BYTES};

#[derive(Clone, Debug)]
pub struct File {
    pub mode: Mode,
    pub contents: Rc<Vec<u8>>,
    /// The path that it has in the base, if it comes from there.
    pub origin: Option<String>,
}

#[derive(Debug)]
struct Slot {
    base: Option<File>,
    now: Option<File>,
}

pub struct Tree<'a> {
    project: &'a Path,
    slots: BTreeMap<String, Slot>,
    bytes: u64,
}

impl<'a> Tree<'a> {
    pub fn new(project: &'a Path) -> Self {
        Self { project, slots: BTreeMap::new(), bytes: 0 }
    }

    pub fn get(&mut self, path: &str) -> Result<Option<File>> {
        Ok(self.slot(path)?.now.clone())
    }

    pub fn set(&mut self, path: &str, file: Option<File>) -> Result<()> {
        self.count(path, file.as_ref().map_or(0, |file| file.contents.len() as u64))?;
        self.slot(path)?.now = file;
        Ok(())
    }

    /// Takes the diff's word for the commit of a submodule, which its folder does not show.
    pub fn assume_submodule(&mut self, path: &str, commit: &[u8]) -> Result<()> {
        let is_folder = self.is_folder(path);
        let slot = self.slot(path)?;
        if is_folder && slot.base.is_none() && slot.now.is_none() {
            let origin = Some(path.to_owned());
            slot.base = Some(File { mode: Mode::Submodule, contents: Rc::new(commit.to_vec()), origin });
            slot.now = slot.base.clone();
        }
        Ok(())
    }

    pub fn is_folder(&self, path: &str) -> bool {
        self.obstacle_on_disk(path).is_none() && self.on_disk(path).is_some_and(|kind| kind.is_dir())
    }

    /// The error for a path that lies behind a link on disk, if it does.
    pub fn check_no_link(&self, path: &str) -> Result<()> {
        match self.obstacle_on_disk(path) {
            Some((link, kind)) if kind.is_symlink() => Err(through_link(path, link)),
            _ => Ok(()),
        }
    }

    /// The files that differ from the base, sorted by path.
    pub fn changes(mut self) -> Result<Vec<FileChange>> {
        // Checked last, since git adds `a` before it deletes `a/b`.
        self.check_shape()?;
        let is_gone = |slot: &Slot| slot.base.is_some() && slot.now.is_none();
        let mut renames = Vec::new();
        for (path, slot) in &self.slots {
            if let (None, Some(File { origin: Some(origin), .. })) = (&slot.base, &slot.now)
                && self.slots.get(origin).is_some_and(is_gone)
            {
                renames.push((path.clone(), origin.clone()));
            }
        }
        let mut files = Vec::new();
        for (path, origin) in renames {
            if let Some(source) = self.slots.remove(&origin) {
                let new = self.slots.remove(&path).and_then(|slot| slot.now);
                files.push(FileChange { old: version(&origin, source.base), new: version(&path, new) });
            }
        }
        for (path, slot) in self.slots {
            files.push(FileChange { old: version(&path, slot.base), new: version(&path, slot.now) });
        }
        files.retain(|file| file.old != file.new);
        files.sort_by(|ours, theirs| ours.path().cmp(theirs.path()));
        Ok(files)
    }

    /// Fails if a file would lie behind a link or inside another file, or would replace a folder that is in use.
    fn check_shape(&self) -> Result<()> {
        let present = || self.slots.iter().filter_map(|(path, slot)| Some((path, slot.now.as_ref()?)));
        // Lower case, since the copy may be made on a file system that ignores case.
        let links =
            present().filter(|(_, file)| file.mode == Mode::Link).map(|(path, _)| path.to_lowercase());
        let links = BTreeSet::from_iter(links);
        for (path, file) in present() {
            let blocked =
                |by: &str| Error::new(format!("{path} cannot be written: {by} is a file, not a folder"));
            for folder in folders(path) {
                if links.contains(&folder.to_lowercase()) {
                    return Err(through_link(path, folder));
                }
                if self
                    .slots
                    .get(folder)
                    .and_then(|slot| slot.now.as_ref())
                    .is_some_and(|file| file.mode.is_regular())
                {
                    return Err(blocked(folder));
                }
            }
            if let Some((obstacle, _)) =
                self.obstacle_on_disk(path).filter(|(folder, _)| !self.is_deleted(folder))
            {
                self.check_no_link(path)?;
                return Err(blocked(obstacle));
            }
            let was_submodule = self.slots[path].base.is_some();
            if file.mode != Mode::Submodule && !was_submodule && self.is_folder(path) {
                self.check_emptied(path)?;
            }
        }
        Ok(())
    }

    fn is_deleted(&self, path: &str) -> bool {
        self.slots.get(path).is_some_and(|slot| slot.now.is_none())
    }

    /// A file can take a folder's place only if the patches delete everything in that folder.
    fn check_emptied(&self, folder: &str) -> Result<()> {
        for entry in WalkDir::new(self.project.join(folder)) {
            let entry = entry.on("read", Path::new(folder))?;
            let path = entry.path().strip_prefix(self.project).ok().and_then(Path::to_str);
            if !entry.file_type().is_dir() && !path.is_some_and(|path| self.is_deleted(path)) {
                return Err(Error::new(format!(
                    "{folder} cannot be written: it is a folder that holds files"
                )));
            }
        }
        Ok(())
    }

    fn slot(&mut self, path: &str) -> Result<&mut Slot> {
        if !self.slots.contains_key(path) {
            let base = self.load(path)?;
            self.slots.insert(path.to_owned(), Slot { now: base.clone(), base });
        }
        Ok(self.slots.get_mut(path).expect("the slot was just filled"))
    }

    /// Reads a file of the base, following no link. A folder is no file.
    fn load(&mut self, path: &str) -> Result<Option<File>> {
        if self.obstacle_on_disk(path).is_some() {
            return Ok(None);
        }
        let (place, shown) = (self.project.join(path), Path::new(path));
        let metadata = match place.symlink_metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            other => other.on("read", shown)?,
        };
        let (mode, contents) = if metadata.is_dir() {
            return Ok(None);
        } else if metadata.is_symlink() {
            (Mode::Link, fs::read_link(&place).on("read", shown)?.into_os_string().into_vec())
        } else if metadata.is_file() {
            self.count(path, metadata.len())?;
            (Mode::from_git(metadata.permissions().mode()), fs::read(&place).on("read", shown)?)
        } else {
            return Err(Error::new(format!("{path} is neither a file nor a link")));
        };
        Ok(Some(File { mode, contents: Rc::new(contents), origin: Some(path.to_owned()) }))
    }

    /// Counts all that is read and written, since copies and compressed data let a small diff stand for a vast change.
    fn count(&mut self, path: &str, bytes: u64) -> Result<()> {
        if bytes > FILE_BYTES {
            return Err(over_limit(path, FILE_BYTES));
        }
        self.bytes += bytes;
        if self.bytes > CHANGE_BYTES {
            return Err(over_limit("the size of the changed files together", CHANGE_BYTES));
        }
        Ok(())
    }

    fn on_disk(&self, path: &str) -> Option<fs::FileType> {
        Some(self.project.join(path).symlink_metadata().ok()?.file_type())
    }

    /// The outermost of a path's folders that is a file or a link on disk.
    fn obstacle_on_disk<'p>(&self, path: &'p str) -> Option<(&'p str, fs::FileType)> {
        folders(path)
            .map_while(|folder| Some((folder, self.on_disk(folder)?)))
            .find(|(_, kind)| !kind.is_dir())
    }
}

fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at])
}

fn version(path: &str, file: Option<File>) -> Option<Version> {
    file.map(|file| Version {
        path: path.to_owned(),
        mode: file.mode,
        contents: Rc::unwrap_or_clone(file.contents),
    })
}

pub fn through_link(path: &str, link: &str) -> Error {
    Error::new(format!("{path} would be written through the link {link}"))
        .cure("name the file that the link leads to, if it is in the project")
}
