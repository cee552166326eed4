//! Finds the files that decide what `--install` installs.

use std::collections::BTreeSet;

use super::Recipe;
use crate::intake::checkout::Kind;
use crate::model::{Side, paths, text};
use crate::project::Project;

/// One digest for each such file, as the side has it.
pub fn digests(project: &Project, side: Side, command: &str, recipe: &dyn Recipe) -> Vec<String> {
    let digest =
        |path: &String| text::digest([path.as_bytes(), &contents(project, side, path).unwrap_or_default()]);
    let mut found = in_the_project(project, side, command, recipe);
    found.extend(beside_the_project(project).filter(|path| recipe.is_manifest(path)));
    found.iter().map(digest).collect()
}

fn in_the_project(project: &Project, side: Side, command: &str, recipe: &dyn Recipe) -> BTreeSet<String> {
    let words = shlex::split(command).unwrap_or_default();
    let is_named = |path: &str| words.iter().any(|word| word.trim_start_matches("./") == path);
    let own =
        || project.all_files().filter(|(_, file)| !file.is_ignored && file.is_on(side)).map(|(path, _)| path);
    let listed = own().filter(|path| recipe.is_manifest(path) || is_named(path));
    let (mut waiting, mut found) = (Vec::from_iter(listed.map(str::to_owned)), BTreeSet::new());
    while let Some(path) = waiting.pop() {
        if found.insert(path.clone()) {
            let text = project.text(side, &path).unwrap_or_default();
            for included in
                recipe.includes(&text).iter().map(|file| paths::resolve(paths::parent(&path), file))
            {
                // A package that is installed from a folder may be a copy of it.
                found.extend(
                    own()
                        .filter(|file| paths::is_under(file, &included) && *file != included)
                        .map(str::to_owned),
                );
                waiting.push(included);
            }
        }
    }
    found
}

/// A member of a workspace has its lock file above it.
fn beside_the_project(project: &Project) -> impl Iterator<Item = String> {
    let checkout = &project.checkout;
    let files = checkout.entries.iter().filter(|entry| entry.kind == Kind::File);
    let outside =
        files.filter_map(|entry| entry.path.to_str()).filter(|path| !path.starts_with(&checkout.prefix));
    let changed = project.change().siblings.iter().map(|sibling| sibling.path.clone());
    outside.map(|path| paths::relative(&checkout.prefix, path)).chain(changed)
}

/// A lock file or a packed package may be larger than any source.
fn contents(project: &Project, side: Side, path: &str) -> Option<Vec<u8>> {
    let mut changed = project.change().files_and_siblings();
    if let Some(file) = changed.find(|file| file.versions().any(|version| version.path == path)) {
        return file.on(side).filter(|version| version.path == path).map(|version| version.contents.clone());
    }
    let checkout = &project.checkout;
    let entry =
        checkout.entry(checkout.path_from_top(path).as_ref()).filter(|entry| entry.kind == Kind::File)?;
    checkout.read(entry).ok()
}
