//! JavaScript and TypeScript: vitest, jest and `node --test`.

mod frontend;
mod instruments;
mod packages;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Depth, Job, Language};
use crate::exec::sandbox::{Launch, Sandbox};
use crate::model::{Analysis, Convention, Interpreter, Run, paths, text};
use crate::project::Project;

use crate::support::error::{Error, Result};

const NAME: &str = "JavaScript";
const ENDINGS: [&str; 8] = ["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"];
const SURVEY_LIMIT: Duration = Duration::from_secs(60);

pub struct JavaScript {
    node: PathBuf,
    version: String,
    /// Where the embedded runtime is unpacked.
    runtime: PathBuf,
    scripts: Vec<String>,
    runners: Vec<(&'static str, String)>,
    /// The command is the project's own, with nothing added.
    is_plain: bool,
    /// The `node_modules` folders.
    installed: Vec<PathBuf>,
}

/// Declaration files hold nothing that runs.
fn is_code(path: &str) -> bool {
    let is_declaration = |stem: &str, ending: &str| stem.ends_with(".d") && ending.ends_with("ts");
    path.rsplit_once('.')
        .is_some_and(|(stem, ending)| ENDINGS.contains(&ending) && !is_declaration(stem, ending))
}

/// Whether a file is one that tests feed to the code, or that a generator copies.
fn is_sample(path: &str) -> bool {
    paths::folders(path).any(|folder| match paths::name(folder).trim_matches('_') {
        "fixtures" | "fixture" | "testdata" | "testfixtures" | "template" | "templates" | "node_modules" => {
            true
        }
        "data" | "samples" | "cases" | "examples" => paths::looks_like_test(&format!("{folder}/it")),
        _ => false,
    })
}

impl JavaScript {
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

impl Language for JavaScript {
    fn owns(&self, path: &str) -> bool {
        is_code(path)
    }

    fn interpreter(&self) -> Interpreter {
        let (version, path) = (format!("Node.js {}", self.version), self.node.display().to_string());
        Interpreter { language: NAME.to_owned(), version, path }
    }

    fn convention(&self, path: &str) -> Option<Convention> {
        let is_in = |folder: &str| paths::folders(path).any(|above| paths::name(above) == folder);
        let set_up_files =
            ["setupTests.", "jest.setup.", "jest-setup.", "vitest.setup.", "vitest-setup.", "test-setup."];
        let is_set_up = set_up_files.iter().any(|start| paths::name(path).starts_with(start));
        if is_code(path) {
            (is_set_up || is_in("__mocks__")).then_some(Convention::TestSupport)
        } else {
            is_in("__snapshots__").then_some(Convention::Snapshot)
        }
    }

    fn tools(&self) -> [(&'static str, String); 2] {
        let installed = self.runners.iter().map(|(name, _)| *name).filter(|name| *name != "node:test");
        let runners: Vec<&str> = installed.chain(["node:test"]).collect();
        [("runners", runners.join(", ")), ("instruments", "probes".to_owned())]
    }

    fn default_command(&self, _: &Project) -> Result<Option<String>> {
        let runners = self.runners.iter().map(|(_, command)| command.clone());
        let commands = if self.scripts.is_empty() { runners.collect() } else { self.scripts.clone() };
        Ok((!commands.is_empty()).then(|| super::all_of(&commands)))
    }

    fn analyse(&self, project: &Project, depth: Depth, analysis: &mut Analysis) -> Result<()> {
        frontend::analyse::analyse(project, depth, analysis);
        Ok(())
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
