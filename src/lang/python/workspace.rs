//! Finds the packages of a uv workspace, whose tests often cannot be collected in one run.

use globset::GlobBuilder;

use crate::model::{Side, paths};
use crate::project::Project;

const MANIFEST: &str = "pyproject.toml";

/// The folders of the members, as the base lists them. There are none if the project is no workspace.
pub fn members(project: &Project) -> Vec<&str> {
    let manifest = project.text(Side::Base, MANIFEST).and_then(|text| text.parse::<toml::Table>().ok());
    let workspace = manifest.as_ref().and_then(|manifest| manifest.get("tool")?.get("uv")?.get("workspace"));
    let Some(workspace) = workspace else { return Vec::new() };
    let is_in = |list: &str, folder: &str| {
        let globs = workspace.get(list).and_then(toml::Value::as_array).into_iter().flatten();
        let globs = globs.filter_map(toml::Value::as_str).map(|glob| paths::resolve("", glob));
        globs
            .filter_map(|glob| GlobBuilder::new(&glob).literal_separator(true).build().ok())
            .any(|glob| glob.compile_matcher().is_match(folder))
    };
    let manifests =
        project.under("").filter(|(path, file)| !file.is_ignored && paths::name(path) == MANIFEST);
    let folders = manifests.map(|(path, _)| paths::parent(path));
    folders
        .filter(|folder| !folder.is_empty() && is_in("members", folder) && !is_in("exclude", folder))
        .collect()
}
