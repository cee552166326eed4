//! Finds the builds that were copied from the checkout, and that the change may put out of date.

use std::collections::BTreeMap;

use super::{is_code, packages};
use crate::model::paths;
use crate::project::Project;

/// What a package calls the folder that its build goes into.
const OUTPUT_FOLDERS: [&str; 8] = ["dist", "build", "lib", "out", "esm", "cjs", "es", "umd"];

/// Each such folder that git ignores, with a changed file of its package's source. `inert` files are no source.
pub fn of_changed_packages<'a>(project: &'a Project, inert: &[&str]) -> BTreeMap<String, &'a str> {
    let changed = project.change().files.iter().map(|file| file.path()).filter(|path| !inert.contains(path));
    let mut first_changed = BTreeMap::new();
    for file in changed.filter(|path| is_code(path) && !paths::looks_like_test(path)) {
        if let Some(package) = packages::folder_around(project, file) {
            first_changed.entry(package).or_insert(file);
        }
    }
    let mut builds = BTreeMap::new();
    for (package, file) in first_changed {
        for folder in OUTPUT_FOLDERS.map(|name| paths::join(package, name)) {
            let mut code = project.under(&folder).filter(|(path, _)| is_code(path)).peekable();
            if code.peek().is_some() && code.all(|(_, file)| file.is_ignored) {
                builds.insert(folder, file);
            }
        }
    }
    builds
}
