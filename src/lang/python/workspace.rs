//! Finds the packages of a uv workspace, whose tests often cannot be collected in one run.

use globset::GlobBuilder;
use regex::Regex;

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
        let globs = globs.filter_map(toml::Value::as_str).map(|glob| Vec::from_iter(parts(glob)).join("/"));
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

/// The folders that `testpaths` names in pytest's settings, INI or TOML. A glob gives the folder that it starts in.
pub fn tested_folders(settings: &str) -> Vec<String> {
    let setting =
        Regex::new(r"(?m)^testpaths\s*=[ \t]*(\[[^\]]*|.*(?:\n[ \t]+.*)*)").expect("a valid pattern");
    let settings =
        Vec::from_iter(settings.lines().filter_map(|line| line.split(['#', ';']).next())).join("\n");
    let Some(found) = setting.captures(&settings) else { return Vec::new() };
    let globs = found[1].split(|sign: char| sign.is_whitespace() || "[,\"'".contains(sign));
    let start =
        |glob: &str| Vec::from_iter(parts(glob).take_while(|part| !part.contains(['*', '?']))).join("/");
    globs.filter(|glob| !glob.is_empty()).map(start).collect()
}

/// The names in a path as people write it, where `./api/` is `api`.
fn parts(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|part| !matches!(*part, "" | "."))
}

#[cfg(test)]
mod tests {
    use super::tested_folders;

    #[test]
    fn testpaths_are_read_in_each_format() {
        let toml = "[tool.pytest]\ntestpaths = [\n  './tests', # [not] apps\n  \"packages/*/tests\",\n]\nother = ['x']\n";
        let ini = "[pytest]\r\ntestpaths =\r\n    tests\r\n    packages/*/tests\r\nother = x\r\n";
        for settings in [toml, ini, "[pytest]\ntestpaths = tests packages\n"] {
            assert_eq!(tested_folders(settings), ["tests", "packages"], "{settings}");
        }
        assert_eq!(tested_folders("[pytest]\naddopts = -q\n"), [""; 0]);
    }
}
