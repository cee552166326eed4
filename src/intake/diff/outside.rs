//! Applies the patches of files outside the project. One that does not apply matters only if the suite uses the file.

use std::collections::BTreeMap;
use std::path::Path;

use super::names::Target;
use super::repair::Repairs;
use super::{apply, printable};
use crate::model::{FileChange, Sibling, paths};

/// The targets' paths start at `top`, from which `prefix` leads to the project.
pub fn siblings(targets: Vec<Target>, top: &Path, prefix: &str) -> Vec<Sibling> {
    if let Ok(files) = apply::all(&targets, top, &mut Repairs::default()) {
        return by_path(files, prefix);
    }
    let mut groups: BTreeMap<String, Vec<Target>> = BTreeMap::new();
    for target in targets {
        groups.entry(target.path.clone()).or_default().push(target);
    }
    let mut siblings = BTreeMap::new();
    for (path, targets) in groups {
        let applied = match apply::all(&targets, top, &mut Repairs::default()) {
            Ok(files) => by_path(files, prefix),
            Err(error) => {
                vec![Sibling { path: paths::relative(prefix, &path), change: Err(printable(&error.cause)) }]
            }
        };
        siblings.extend(applied.into_iter().map(|sibling| (sibling.path.clone(), sibling)));
    }
    siblings.into_values().collect()
}

/// A rename becomes a deletion and an addition, since the suite may use one of the two paths alone.
fn by_path(files: Vec<FileChange>, prefix: &str) -> Vec<Sibling> {
    let mut changes = Vec::new();
    for mut file in files {
        for version in file.old.iter_mut().chain(&mut file.new) {
            version.path = paths::relative(prefix, &version.path);
        }
        if file.versions().any(|version| version.path != file.path()) {
            changes.push(FileChange { old: file.old.take(), new: None });
        }
        changes.push(file);
    }
    changes.into_iter().map(|file| Sibling { path: file.path().to_owned(), change: Ok(file) }).collect()
}
