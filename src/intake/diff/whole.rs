//! Reads a change that is given as whole files.

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;

use super::names::is_git_folder;
use super::tree::{File, Tree};
use crate::model::{Change, Mode};
use crate::support::error::{Error, Result};

/// Each file is a path in `project`, with its new contents or none if it is deleted.
pub fn read(files: &[(String, Option<Vec<u8>>)], project: &Path) -> Result<Change> {
    let (mut tree, mut seen) = (Tree::new(project), BTreeSet::new());
    for (name, contents) in files {
        let relative = Path::new(name).strip_prefix(project).ok().and_then(Path::to_str).unwrap_or(name);
        let parts = Vec::from_iter(relative.split('/').filter(|part| !matches!(*part, "" | ".")));
        let is_outside =
            relative.starts_with('/') || parts.iter().any(|part| *part == ".." || is_git_folder(part));
        if is_outside || parts.is_empty() || name.contains('\0') {
            return Err(Error::new(format!("`{name}` is not a file of the project")));
        }
        let path = parts.join("/");
        if !seen.insert(path.clone()) {
            return Err(Error::new(format!("{path} is given twice")));
        }
        tree.check_no_link(&path)?;
        let (mode, origin) = match (tree.get(&path)?, contents) {
            (None, None) => {
                return Err(Error::new(format!("{path} cannot be deleted: there is no such file")));
            }
            (Some(old), Some(_)) if old.mode == Mode::Link => {
                return Err(Error::new(format!("{path} is a link")).cure("Edit the file that it leads to."));
            }
            (old, _) => old.map_or((Mode::File, None), |old| (old.mode, old.origin)),
        };
        tree.set(&path, contents.clone().map(|contents| File { mode, contents: Rc::new(contents), origin }))?;
    }
    let files = tree.changes()?;
    if files.is_empty() {
        return Err(Error::empty_change("the project already has these files"));
    }
    Ok(Change { files, ..Change::default() })
}
