//! What the project's `package.json` files say: its test scripts and its entry points.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::runners;
use crate::model::{Side, paths};
use crate::project::Project;

/// Options that make a runner leave out whole files, or hide their tests, by what it finds at run time.
static SELECTS_FILES: LazyLock<Regex> = LazyLock::new(|| {
    let options = "shard|changed|onlyChanged|only-changed|lastCommit|findRelatedTests|onlyFailures|test-shard|test-only|test-name-pattern|test-skip-pattern";
    Regex::new(&format!(r"--({options})|\s(-o|-f|related)(\s|$)")).expect("a valid pattern")
});

/// Matches the start of a runner in a script, and captures its arguments.
static STARTS_A_RUNNER: LazyLock<Regex> = LazyLock::new(|| {
    let words = Vec::from_iter(runners::starting_words().map(regex::escape)).join("|");
    Regex::new(&format!(r"(?:{words})\b(?<arguments>[^&|;\n]*)")).expect("a valid pattern")
});

/// Words of a command that choose no tests.
const IDLE_WORDS: [&str; 11] = [
    "corepack",
    "run",
    "exec",
    "--run",
    "--silent",
    "-s",
    "--coverage",
    "--ci",
    "--verbose",
    "--runInBand",
    "--typecheck",
];

/// The base's version decides, unless the change adds the file.
fn manifest(project: &Project, folder: &str) -> Option<Value> {
    let path = paths::join(folder, "package.json");
    serde_json::from_str(&project.text(Side::Base, &path).or_else(|| project.text(Side::Candidate, &path))?)
        .ok()
}

fn test_script(project: &Project, folder: &str) -> Option<String> {
    let path = paths::join(folder, "package.json");
    [Side::Base, Side::Candidate].into_iter().find_map(|side| {
        let manifest: Value = serde_json::from_str(&project.text(side, &path)?).ok()?;
        manifest["scripts"]["test"]
            .as_str()
            .filter(|script| !script.contains("no test specified"))
            .map(str::to_owned)
    })
}

/// Whether a folder of the project, or one above it in the repository, has this lock file.
pub fn has_lock(project: &Project, folder: &str, lock: &str) -> bool {
    let start = project.checkout.project.join(folder);
    let mut folders = start.ancestors().take_while(|above| above.starts_with(&project.checkout.top));
    folders.any(|above| above.join(lock).exists())
}

/// The package manager that the project uses, if it is installed. Any of them can run a script, but only Yarn
/// finds the packages of Plug'n'Play.
fn manager(project: &Project, folder: &str) -> &'static str {
    let locks = [("pnpm", "pnpm-lock.yaml"), ("yarn", "yarn.lock")];
    let mut used = locks.into_iter().filter(|(_, lock)| has_lock(project, folder, lock));
    let needs_yarn = || project.has(Side::Base, ".yarnrc.yml") || has_lock(project, folder, ".pnp.cjs");
    match used.find(|(name, _)| which::which(name).is_ok()) {
        Some((name, _)) => name,
        None if needs_yarn() && which::which("corepack").is_ok() => "corepack yarn",
        None => "npm",
    }
}

/// The folders whose `test` scripts make up the suite: the root's, or else those of the outermost packages.
fn tested_folders(project: &Project) -> Vec<&str> {
    let manifests =
        project.under("").filter(|(path, file)| !file.is_ignored && paths::name(path) == "package.json");
    let folders = manifests.filter(|(path, _)| !super::is_sample(path)).map(|(path, _)| paths::parent(path));
    let tested: Vec<&str> = folders.filter(|folder| test_script(project, folder).is_some()).collect();
    tested
        .iter()
        .copied()
        .filter(|folder| !tested.iter().any(|outer| paths::is_under(folder, outer) && outer != folder))
        .collect()
}

/// The commands that the project itself gives for its tests.
pub fn scripts(project: &Project) -> Vec<String> {
    let command = |folder: &str| match folder {
        "" => Some(format!("{} test", manager(project, ""))),
        _ => Some(format!("(cd {} && {} test)", shlex::try_quote(folder).ok()?, manager(project, folder))),
    };
    tested_folders(project).into_iter().filter_map(command).collect()
}

/// The root's script that checks types, or else `tsc` if the root has settings for it.
pub fn type_check(project: &Project) -> Option<String> {
    const NAMES: [&str; 7] =
        ["typecheck", "type-check", "check-types", "check:types", "test:types", "types", "tsc"];
    let tsc = || project.has(Side::Base, "tsconfig.json").then(|| "npx --no -- tsc --noEmit".to_owned());
    script_among(project, &NAMES).or_else(tsc)
}

/// The command that runs the first of these scripts that the root has.
pub fn script_among(project: &Project, names: &[&str]) -> Option<String> {
    let scripts = manifest(project, "")?["scripts"].take();
    let name = names.iter().find(|name| scripts[name].is_string())?;
    Some(format!("{} run {name}", manager(project, "")))
}

/// The text of the command, and of the project's scripts that it may start.
pub fn spelled_out(project: &Project, command: &str) -> String {
    let scripts = tested_folders(project).into_iter().map(|folder| started_scripts(project, folder));
    let starts_them = command.split([' ', ')']).any(|word| word == "test");
    Vec::from_iter([command.to_owned()].into_iter().chain(scripts.filter(|_| starts_them))).join("\n")
}

/// The text of a folder's `test` script, and of the scripts that it may start.
fn started_scripts(project: &Project, folder: &str) -> String {
    let scripts = manifest(project, folder).map(|manifest| manifest["scripts"].clone()).unwrap_or_default();
    let test = scripts["test"].as_str().unwrap_or_default();
    let is_started = |name: &str| name == "test" || test.contains(name) || test.contains('*');
    let started = scripts.as_object().into_iter().flatten().filter(|(name, _)| is_started(name));
    Vec::from_iter(started.filter_map(|(_, script)| script.as_str())).join("\n")
}

/// Whether the command runs just the files that the project has committed to, so that no listing is needed.
pub fn is_plain(project: &Project, detected_runners: usize) -> bool {
    let folders = tested_folders(project);
    let scripts = Vec::from_iter(folders.iter().map(|folder| started_scripts(project, folder))).join("\n");
    if SELECTS_FILES.is_match(&scripts) {
        return false;
    }
    let Some(command) = &project.settings.test_cmd else { return true };
    let starts_a_runner = match Vec::from_iter(command.split_whitespace().filter(|word| !is_idle(word)))[..] {
        ["npm" | "pnpm" | "yarn", "test" | "t"] => return true,
        ["npm" | "pnpm" | "yarn", name] if is_a_bare_runner(project, name) => true,
        ["npx" | "pnpm" | "yarn", program] => runners::is_program(program),
        ["node", option] => runners::is_node_option(option),
        _ => false,
    };
    // A runner that is started directly finds what the script's does, unless the script tells it more.
    let script_adds_nothing = folders.is_empty() || (folders == [""] && starts_only_bare_runners(&scripts));
    starts_a_runner && detected_runners == 1 && script_adds_nothing
}

/// Whether the root's script of this name is a runner's program, with nothing that may choose tests.
fn is_a_bare_runner(project: &Project, name: &str) -> bool {
    let scripts = manifest(project, "").map(|mut manifest| manifest["scripts"].take()).unwrap_or_default();
    let words = scripts[name].as_str().unwrap_or_default().split_whitespace();
    matches!(Vec::from_iter(words.filter(|word| !is_idle(word)))[..], [program] if runners::is_program(program))
}

fn is_idle(word: &str) -> bool {
    IDLE_WORDS.contains(&word) || word.starts_with("--reporter=")
}

/// Whether the scripts start a runner, and give none an argument that may choose tests.
fn starts_only_bare_runners(scripts: &str) -> bool {
    STARTS_A_RUNNER.is_match(scripts)
        && STARTS_A_RUNNER
            .captures_iter(scripts)
            .all(|start| start["arguments"].split_whitespace().all(is_idle))
}

fn package_around<'a>(project: &Project, file: &'a str) -> Option<(&'a str, Value)> {
    paths::folders(file).chain([""]).find_map(|folder| Some((folder, manifest(project, folder)?)))
}

/// The folder of the innermost package that a file is in.
pub fn folder_around<'a>(project: &Project, file: &'a str) -> Option<&'a str> {
    package_around(project, file).map(|(folder, _)| folder)
}

/// Whether a package's users import this file, or what is built from it.
pub fn is_entry(project: &Project, file: &str) -> bool {
    /// The path without its ending, and without the folder that tells source from what is built.
    fn core(path: &str) -> String {
        let is_top = |part: &&str| {
            matches!(*part, "" | "." | "src" | "source" | "lib" | "dist" | "build" | "esm" | "cjs")
        };
        let parts = Vec::from_iter(path.split('/').skip_while(is_top)).join("/");
        parts.split('.').next().unwrap_or_default().to_owned()
    }
    let Some((folder, manifest)) = package_around(project, file) else { return false };
    let own = core(&file[folder.len()..]);
    let offered = ["main", "module", "source", "exports"].map(|key| manifest[key].to_string()).concat();
    own == "index"
        || offered.split('"').skip(1).step_by(2).any(|path| path.contains('.') && core(path) == own)
}

/// Whether the package keeps its users to the entries that it lists.
pub fn hides_files(project: &Project, file: &str) -> bool {
    package_around(project, file).is_some_and(|(_, manifest)| {
        !manifest["exports"].is_null() && !manifest["exports"].to_string().contains('*')
    })
}
