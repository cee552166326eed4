//! Finds Node.js and the project's test scripts.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::runners::{self, Available};
use super::{NAME, instruments, is_code, launchers, packages};
use crate::exec::sandbox::{Launch, Sandbox};
use crate::exec::toolchain::{Job, Toolchain, all_of};
use crate::model::{Interpreter, Run, paths};
use crate::project::Project;
use crate::support::error::{Error, Result};

/// Programs that start JavaScript, beside the runners' own.
const LAUNCHERS: [&str; 9] = ["node", "npm", "npx", "pnpm", "yarn", "tsx", "corepack", "turbo", "nx"];
const SURVEY_LIMIT: Duration = Duration::from_secs(60);

pub struct NodeToolchain {
    pub(super) node: PathBuf,
    version: String,
    /// Where the embedded runtime is unpacked.
    pub(super) runtime: PathBuf,
    pub(super) scripts: Vec<String>,
    pub(super) runners: Vec<Available>,
    /// The command is the project's own, with nothing added.
    pub(super) is_plain: bool,
    /// The `node_modules` folders.
    installed: Vec<PathBuf>,
    /// The `node_modules` folders outside the project that hold programs on `PATH`.
    pub(super) launchers: BTreeSet<PathBuf>,
}

impl NodeToolchain {
    /// `None` if the project has no tests in JavaScript, or they can have no bearing on the change.
    pub fn find(project: &Project, sandbox: &Sandbox, scratch: &Path) -> Result<Option<Self>> {
        let shared = project.checkout.shared.iter().filter(|folder| folder.ends_with("node_modules"));
        let installed: Vec<PathBuf> = shared.map(|folder| project.checkout.top.join(folder)).collect();
        let scripts = packages::scripts(project);
        let runners = runners::available(project);
        let detected_runners = runners.iter().filter(|runner| runner.is_detected).count();
        let is_asked_for = project.settings.test_cmd.as_deref().is_some_and(starts_javascript);
        let is_touched = project.change().files.iter().any(|file| is_code(file.path()));
        let has_python =
            project.under("").any(|(path, _)| path.ends_with(".py") && paths::looks_like_test(path));
        // Beside a Python suite, a front end that was never installed is not part of this checkout's suite.
        let is_in_use = is_touched || !has_python || !installed.is_empty();
        let has_tests = !scripts.is_empty() || detected_runners > 0;
        if !(is_asked_for || has_tests && is_in_use) {
            return Ok(None);
        }
        let Some((node, version)) = survey(project, sandbox, scratch)? else {
            let error = Error::new("the project has JavaScript tests, and Node.js does not start");
            return if has_python && !is_asked_for {
                Ok(None)
            } else {
                Err(error.cure("Put `node` on PATH."))
            };
        };
        let is_plain = packages::is_plain(project, detected_runners);
        let runtime = scratch.join("js");
        instruments::unpack(&runtime)?;
        let launchers = launchers::package_folders();
        Ok(Some(Self { node, version, runtime, scripts, runners, is_plain, installed, launchers }))
    }
}

fn starts_javascript(command: &str) -> bool {
    command
        .split([' ', '/', '(', ';', '&'])
        .any(|word| LAUNCHERS.contains(&word) || runners::is_program(word))
}

/// Node's own path and version. A version manager's stand-in may choose by the project's files.
fn survey(project: &Project, sandbox: &Sandbox, scratch: &Path) -> Result<Option<(PathBuf, String)>> {
    let Ok(node) = which::which("node") else { return Ok(None) };
    let command = r#""$VERDIFF_NODE" --print 'process.execPath + "\n" + process.versions.node'"#;
    let mut launch = sandbox.launch(scratch.join("js-survey"), command.to_owned(), SURVEY_LIMIT)?;
    launch.hides = false;
    launch.directory.clone_from(&project.checkout.project);
    launch.variables.remove("NODE_OPTIONS");
    launch.variables.insert("VERDIFF_NODE".to_owned(), node.display().to_string());
    let output = sandbox.run(&launch)?.output;
    Ok(match Vec::from_iter(output.lines())[..] {
        [.., path, version] if path.starts_with('/') => Some((path.into(), version.to_owned())),
        _ => None,
    })
}

impl Toolchain for NodeToolchain {
    fn interpreter(&self) -> Interpreter {
        Interpreter {
            language: NAME.to_owned(),
            version: format!("Node.js {}", self.version),
            path: self.node.display().to_string(),
        }
    }

    fn tools(&self) -> [(&'static str, String); 2] {
        let runners: Vec<&str> = self.runners.iter().map(|runner| runner.name).collect();
        [("runners", runners.join(", ")), ("instruments", "probes".to_owned())]
    }

    fn default_command(&self, _: &Project) -> Result<Option<String>> {
        let runners =
            self.runners.iter().filter(|runner| runner.is_detected).map(|runner| runner.command.clone());
        let commands = if self.scripts.is_empty() { runners.collect() } else { self.scripts.clone() };
        Ok((!commands.is_empty()).then(|| all_of(&commands)))
    }

    fn type_check(&self, project: &Project) -> Option<String> {
        packages::type_check(project)
    }

    fn equip(&self, job: &Job, launch: &mut Launch) -> Result<()> {
        instruments::equip(job, self, launch)
    }

    fn inventory_command(&self, candidate: &Run) -> String {
        runners::inventory_command(candidate)
    }

    fn fingerprint(&self) -> String {
        // Runners keep their caches here too, under names that start with a dot.
        let entries = self.installed.iter().flat_map(fs::read_dir).flatten().flatten();
        let packages = entries
            .filter(|entry| entry.path().is_file() || !entry.file_name().to_string_lossy().starts_with('.'));
        instruments::RUNTIME.fingerprint(&self.interpreter(), packages)
    }
}
