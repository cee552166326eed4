//! Finds the builds that a tree was given, and that the change may put out of date.

use std::collections::BTreeMap;

use super::{is_code, packages};
use crate::exec::toolchain::Job;
use crate::model::paths;

/// What a package calls the folder that its build goes into.
const OUTPUT_FOLDERS: [&str; 8] = ["dist", "build", "lib", "out", "esm", "cjs", "es", "umd"];

/// Each such folder, with a changed file of its package's source.
pub fn of_changed_packages<'a>(job: &Job<'a>) -> BTreeMap<String, &'a str> {
    let changed = job.project.change().files.iter().map(|file| file.path());
    of_packages_around(job, changed.filter(|path| !job.watched.contains(path)))
}

pub fn of_all_packages<'a>(job: &Job<'a>) -> BTreeMap<String, &'a str> {
    let own = job.project.under("").filter(|(_, file)| !file.is_ignored).map(|(path, _)| path);
    let mut folders_seen = std::collections::BTreeSet::new();
    of_packages_around(job, own.filter(|path| is_code(path) && folders_seen.insert(paths::parent(path))))
}

/// A build came from the checkout or from `--install`, and git knows none of its code.
fn of_packages_around<'a>(job: &Job<'a>, files: impl Iterator<Item = &'a str>) -> BTreeMap<String, &'a str> {
    let mut first_files = BTreeMap::new();
    for file in files.filter(|path| is_code(path) && !paths::looks_like_test(path)) {
        if let Some(package) = packages::folder_around(job.project, file) {
            first_files.entry(package).or_insert(file);
        }
    }
    let mut builds = BTreeMap::new();
    for (package, file) in first_files {
        for folder in OUTPUT_FOLDERS.map(|name| paths::join(package, name)) {
            let is_source = job.project.under(&folder).any(|(path, file)| is_code(path) && !file.is_ignored);
            if !is_source && job.copy.join(&folder).is_dir() {
                builds.insert(folder, file);
            }
        }
    }
    builds
}
