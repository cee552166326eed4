//! Reads what `Cargo.toml` says of a package's targets and of its workspace.

use std::collections::BTreeSet;

use toml::{Table, Value};

use super::frontend::module_tree::joined;
use crate::model::{Side, paths};
use crate::project::Project;

pub const NAME: &str = "Cargo.toml";
pub const LOCK: &str = "Cargo.lock";

pub struct Manifest {
    /// From the project's root. It starts with `..` for a workspace that the project is a member of.
    pub folder: String,
    table: Table,
}

/// The manifests that git does not ignore.
pub fn all(project: &Project, side: Side) -> Vec<Manifest> {
    let paths = project
        .all_files()
        .filter(|(path, file)| paths::name(path) == NAME && (!file.is_ignored || paths::is_outside(path)));
    paths.filter_map(|(path, _)| read(project, side, paths::parent(path))).collect()
}

pub fn read(project: &Project, side: Side, folder: &str) -> Option<Manifest> {
    Some(Manifest {
        folder: folder.to_owned(),
        table: project.text(side, &paths::join(folder, NAME))?.parse().ok()?,
    })
}

/// The folders above a file that have a manifest on either side, the nearest first.
pub fn folders_above<'a>(project: &'a Project, path: &'a str) -> impl Iterator<Item = &'a str> {
    paths::folders(path).chain([""]).filter(|folder| project.files.contains_key(&paths::join(folder, NAME)))
}

impl Manifest {
    pub fn get(&self, keys: &[&str]) -> Option<&Value> {
        keys[1..].iter().try_fold(self.table.get(keys[0])?, |value, key| value.get(key))
    }

    fn path_at(&self, keys: &[&str], default: &str) -> String {
        joined(&self.folder, self.get(keys).and_then(Value::as_str).unwrap_or(default))
    }

    pub fn is_a_workspace(&self) -> bool {
        self.table.contains_key("workspace")
    }

    /// Where the package has its build script, if it has one at all.
    pub fn build_script(&self) -> Option<String> {
        self.table.get("package").map(|_| self.path_at(&["package", "build"], "build.rs"))
    }

    /// Where the package has the root of its library, if it has one at all.
    pub fn library(&self) -> Option<String> {
        self.table.get("package").map(|_| self.path_at(&["lib", "path"], "src/lib.rs"))
    }

    pub fn library_name(&self) -> Option<String> {
        Some(self.get(&["lib", "name"]).or(self.get(&["package", "name"]))?.as_str()?.replace('-', "_"))
    }

    pub fn is_for_fuzzing(&self) -> bool {
        self.get(&["package", "metadata", "cargo-fuzz"]).is_some()
    }

    pub fn is_a_procedural_macro(&self) -> bool {
        ["proc-macro", "proc_macro"].iter().any(|key| self.get(&["lib", key]) == Some(&Value::Boolean(true)))
    }

    /// Whether its library is built to be loaded by a program in another language.
    pub fn is_loaded_dynamically(&self) -> bool {
        self.get(&["lib", "crate-type"])
            .and_then(Value::as_array)
            .is_some_and(|types| types.contains(&"cdylib".into()))
    }

    /// The roots of its programs.
    pub fn programs(&self, project: &Project) -> BTreeSet<String> {
        let listed = self.get(&["bin"]).and_then(Value::as_array).into_iter().flatten();
        let listed = listed.filter_map(|program| Some(joined(&self.folder, program.get("path")?.as_str()?)));
        let folder = joined(&self.folder, "src/bin");
        let found = project.under(&folder).map(|(path, _)| path);
        let found = found.filter(|path| {
            path.ends_with(".rs") && (paths::parent(path) == folder || paths::name(path) == "main.rs")
        });
        listed.chain(found.map(str::to_owned)).chain([joined(&self.folder, "src/main.rs")]).collect()
    }

    /// Whether a run of cargo in this manifest's folder builds the package in another.
    pub fn builds(&self, project: &Project, folder: &str) -> bool {
        let inside = paths::relative(&self.folder, &paths::join(folder, NAME));
        let excluded = self.get(&["workspace", "exclude"]).and_then(Value::as_array).into_iter().flatten();
        let is_excluded = excluded
            .filter_map(Value::as_str)
            .any(|excluded| paths::is_under(&inside, &joined("", excluded)));
        let stands_alone = read(project, Side::Candidate, folder).is_some_and(|own| own.is_a_workspace());
        let is_a_dependency = self.table.to_string().contains(&format!("{}\"", paths::parent(&inside)));
        folder == self.folder || !stands_alone && !is_excluded && (self.is_a_workspace() || is_a_dependency)
    }
}
