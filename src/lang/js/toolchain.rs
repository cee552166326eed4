//! Finds Node.js and the project's test scripts.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{NAME, instruments, is_code, packages};
use crate::exec::sandbox::{Launch, Sandbox};
use crate::exec::toolchain::{Job, Toolchain, all_of};
use crate::model::{Interpreter, Run, paths, text};
use crate::project::Project;
use crate::support::error::{Error, Result};

const SURVEY_LIMIT: Duration = Duration::from_secs(60);

pub struct NodeToolchain {
    pub(super) node: PathBuf,
    version: String,
    /// Where the embedded runtime is unpacked.
    pub(super) runtime: PathBuf,
    pub(super) scripts: Vec<String>,
    pub(super) runners: Vec<(&'static str, String)>,
    /// The command is the project's own, with nothing added.
    pub(super) is_plain: bool,
    /// The `node_modules` folders.
    installed: Vec<PathBuf>,
}

impl NodeToolchain {
    /// `None` if the project has no tests in JavaScript, or they can have no bearing on the change.
    pub fn find(project: &Project, sandbox: &Sandbox, scratch: &Path) -> Result<Option<Self>> {
        let shared = project.checkout.shared.iter().filter(|it| it.ends_with("node_modules"));
        let installed: Vec<PathBuf> = shared.map(|it| project.checkout.top.join(it)).collect();
        let (scripts, runners) = (packages::scripts(project), packages::runners(project));
        let mut words = project.settings.test_cmd.iter().flat_map(|it| it.split([' ', '/', '(', ';', '&']));
        let is_asked_for =
            words.any(|it| ["node", "npm", "npx", "pnpm", "yarn", "jest", "vitest", "tsx"].contains(&it));
        let is_touched = project.change().files.iter().any(|file| is_code(file.path()));
        let has_python =
            project.under("").any(|(path, _)| path.ends_with(".py") && paths::looks_like_test(path));
        // Beside a Python suite, a front end that was never installed is not part of this checkout's suite.
        let is_in_use = is_touched || !has_python || !installed.is_empty();
        let has_tests = !scripts.is_empty() || !runners.is_empty();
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
        let (runtime, is_plain) = (scratch.join("js"), packages::is_plain(project, runners.len()));
        instruments::unpack(&runtime)?;
        Ok(Some(Self { node, version, runtime, scripts, runners, is_plain, installed }))
    }
}

/// Node's own path and version. A version manager's stand-in may choose by the project's files.
fn survey(project: &Project, sandbox: &Sandbox, scratch: &Path) -> Result<Option<(PathBuf, String)>> {
    let Ok(node) = which::which("node") else { return Ok(None) };
    let command = r#""$VERDIFF_NODE" --print 'process.execPath + "\n" + process.versions.node'"#;
    let mut launch = sandbox.launch(scratch.join("js-survey"), command.to_owned(), SURVEY_LIMIT)?;
    (launch.hides, launch.directory) = (false, project.checkout.project.clone());
    launch.variables.remove("NODE_OPTIONS");
    launch.variables.insert("VERDIFF_NODE".to_owned(), node.display().to_string());
    let output = sandbox.run(&launch, &mut || Ok(()))?.output;
    Ok(match Vec::from_iter(output.lines())[..] {
        [.., path, version] if path.starts_with('/') => Some((path.into(), version.to_owned())),
        _ => None,
    })
}

impl Toolchain for NodeToolchain {
    fn interpreter(&self) -> Interpreter {
        let (version, path) = (format!("Node.js {}", self.version), self.node.display().to_string());
        Interpreter { language: NAME.to_owned(), version, path }
    }

    fn tools(&self) -> [(&'static str, String); 2] {
        let installed = self.runners.iter().map(|(name, _)| *name).filter(|name| *name != "node:test");
        let runners: Vec<&str> = installed.chain(["node:test"]).collect();
        [("runners", runners.join(", ")), ("instruments", "probes".to_owned())]
    }

    fn default_command(&self, _: &Project) -> Result<Option<String>> {
        let runners = self.runners.iter().map(|(_, command)| command.clone());
        let commands = if self.scripts.is_empty() { runners.collect() } else { self.scripts.clone() };
        Ok((!commands.is_empty()).then(|| all_of(&commands)))
    }

    fn equip(&self, job: &Job, launch: &mut Launch) -> Result<()> {
        instruments::equip(job, self, launch)
    }

    fn inventory_command(&self, candidate: &Run, _: &str) -> String {
        let used =
            ["vitest", "jest", "node:test"].into_iter().filter(|it| candidate.runners.contains_key(*it));
        format!(r#"node "$VERDIFF_JS/inventory.js" {}"#, Vec::from_iter(used).join(" "))
    }

    fn fingerprint(&self) -> String {
        // Runners keep their caches here too, under names that start with a dot.
        let entries = self.installed.iter().flat_map(fs::read_dir).flatten().flatten();
        let packages =
            entries.filter(|it| it.path().is_file() || !it.file_name().to_string_lossy().starts_with('.'));
        let mut packages: Vec<_> = packages
            .map(|it| format!("{:?} {:?}", it.path(), it.metadata().and_then(|it| it.modified()).ok()))
            .collect();
        packages.sort();
        let runtime = instruments::RUNTIME.iter().map(|(_, text)| (*text).to_owned());
        text::digest(packages.into_iter().chain(runtime).chain([format!("{:?}", self.interpreter())]))
    }
}
