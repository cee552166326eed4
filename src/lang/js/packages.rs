//! What the project's `package.json` files say: its test scripts, its runners and its entry points.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::model::{Side, paths};
use crate::project::Project;

/// Options that make a runner leave out whole files, or hide their tests, by what it finds at run time.
static SELECTS_FILES: LazyLock<Regex> = LazyLock::new(|| {
    let options = "shard|changed|onlyChanged|only-changed|lastCommit|findRelatedTests|onlyFailures|test-shard|test-only|test-name-pattern|test-skip-pattern";
    Regex::new(&format!(r"--({options})|\s(-o|-f|related)(\s|$)")).expect("a valid pattern")
});

static STARTS_A_RUNNER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:vitest|jest|--test)\b([^&|;\n]*)").expect("a valid pattern"));
/// Words of a command that choose no tests.
const IDLE_WORDS: [&str; 10] = [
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
        manifest["scripts"]["test"].as_str().filter(|it| !it.contains("no test specified")).map(str::to_owned)
    })
}

/// The package manager that the project uses, if it is installed. Any of them can run a script.
fn manager(project: &Project, folder: &str) -> &'static str {
    let top = &project.checkout.top;
    let has = |lock: &str| {
        project
            .checkout
            .project
            .join(folder)
            .ancestors()
            .take_while(|it| it.starts_with(top))
            .any(|it| it.join(lock).exists())
    };
    let locks = [("pnpm", "pnpm-lock.yaml"), ("yarn", "yarn.lock")];
    locks
        .into_iter()
        .find(|(name, lock)| has(lock) && which::which(name).is_ok())
        .map_or("npm", |(name, _)| name)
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

/// The runners that the project has, each with the command that starts it with nothing selecting.
pub fn runners(project: &Project) -> Vec<(&'static str, String)> {
    let mut runners = Vec::new();
    for (name, arguments) in [("vitest", " run"), ("jest", "")] {
        let mut programs =
            project.checkout.project.ancestors().map(|it| it.join("node_modules/.bin").join(name));
        let program = programs
            .find(|it| it.exists())
            .and_then(|it| Some(shlex::try_quote(it.to_str()?).ok()?.into_owned()));
        runners.extend(program.map(|program| (name, program + arguments)));
    }
    let mut tests = project
        .under("")
        .filter(|(path, file)| !file.is_ignored && super::is_code(path) && paths::looks_like_test(path));
    let uses_node = |path| project.text(Side::Candidate, path).is_some_and(|it| it.contains("node:test"));
    if tests.any(|(path, _)| !super::is_sample(path) && uses_node(path)) {
        runners.push(("node:test", "node --test".to_owned()));
    }
    runners
}

/// The text of a folder's `test` script, and of the scripts that it may start.
fn started_scripts(project: &Project, folder: &str) -> String {
    let scripts = manifest(project, folder).map(|it| it["scripts"].clone()).unwrap_or_default();
    let test = scripts["test"].as_str().unwrap_or_default();
    let is_started = |name: &str| name == "test" || test.contains(name) || test.contains('*');
    let started = scripts.as_object().into_iter().flatten().filter(|(name, _)| is_started(name));
    Vec::from_iter(started.filter_map(|(_, script)| script.as_str())).join("\n")
}

/// Whether the command runs just the files that the project has committed to, so that no listing is needed.
pub fn is_plain(project: &Project, runners: usize) -> bool {
    let folders = tested_folders(project);
    let scripts = Vec::from_iter(folders.iter().map(|folder| started_scripts(project, folder))).join("\n");
    let is_idle = |word: &&str| IDLE_WORDS.contains(word) || word.starts_with("--reporter=");
    // A runner that is started directly finds what the script's does, unless the script tells it more.
    let is_script_bare = || {
        let mut starts = STARTS_A_RUNNER.captures_iter(&scripts).peekable();
        let is_bare =
            starts.peek().is_some() && starts.all(|it| it[1].split_whitespace().all(|word| is_idle(&word)));
        runners == 1 && (folders.is_empty() || folders == [""] && is_bare)
    };
    let is_committed =
        |command: &str| match Vec::from_iter(command.split_whitespace().filter(|it| !is_idle(it)))[..] {
            ["npm" | "pnpm" | "yarn", "test" | "t"] => true,
            ["npx" | "pnpm" | "yarn", "vitest" | "jest"] | ["node", "--test"] => is_script_bare(),
            _ => false,
        };
    project.settings.test_cmd.as_deref().is_none_or(is_committed) && !SELECTS_FILES.is_match(&scripts)
}

fn package_around<'a>(project: &Project, file: &'a str) -> Option<(&'a str, Value)> {
    paths::folders(file).chain([""]).find_map(|folder| Some((folder, manifest(project, folder)?)))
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
    package_around(project, file)
        .is_some_and(|(_, it)| !it["exports"].is_null() && !it["exports"].to_string().contains('*'))
}
