//! Finds Node.js.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{NAME, is_code, packages, runners};
use crate::exec::sandbox::Sandbox;
use crate::model::{Interpreter, paths};
use crate::project::Project;
use crate::support::error::{Error, Result};

/// Programs that start JavaScript, beside the runners' own.
const LAUNCHERS: [&str; 9] = ["node", "npm", "npx", "pnpm", "yarn", "tsx", "corepack", "turbo", "nx"];
const SURVEY_LIMIT: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub struct Node {
    pub(super) path: PathBuf,
    pub(super) version: String,
}

impl Node {
    /// `None` if the project has no tests in JavaScript, or they can have no bearing on the change.
    pub fn find(project: &Project, sandbox: &Sandbox, scratch: &Path) -> Result<Option<Self>> {
        let commands = project.settings.test_cmd.iter().chain(&sandbox.access.install);
        let is_asked_for = commands.into_iter().any(|command| starts_javascript(command));
        let is_touched = project.change().files.iter().any(|file| is_code(file.path()));
        let has_python =
            project.under("").any(|(path, _)| path.ends_with(".py") && paths::looks_like_test(path));
        let is_installed = project.checkout.shared.iter().any(|folder| folder.ends_with("node_modules"));
        // Beside a Python suite, a front end that was never installed is not part of this checkout's suite.
        let is_in_use = is_touched || !has_python || is_installed;
        if !(is_asked_for || is_in_use && has_tests(project, &super::Installation::of(project, None))) {
            return Ok(None);
        }
        match survey(project, sandbox, scratch)? {
            None if !has_python || is_asked_for => {
                Err(Error::new("the project has JavaScript tests, and Node.js does not start")
                    .cure("Put `node` on PATH."))
            }
            found => Ok(found),
        }
    }

    pub(super) fn interpreter(&self) -> Interpreter {
        Interpreter {
            language: NAME.to_owned(),
            version: format!("Node.js {}", self.version),
            path: self.path.display().to_string(),
        }
    }
}

pub(super) fn has_tests(project: &Project, installation: &super::Installation) -> bool {
    !packages::scripts(project).is_empty()
        || runners::available(project, installation).iter().any(|runner| runner.is_detected)
}

pub(super) fn starts_javascript(command: &str) -> bool {
    command
        .split([' ', '/', '(', ';', '&'])
        .any(|word| LAUNCHERS.contains(&word) || runners::is_program(word))
}

/// Node's own path and version. A version manager's stand-in may choose by the project's files.
fn survey(project: &Project, sandbox: &Sandbox, scratch: &Path) -> Result<Option<Node>> {
    let Ok(node) = which::which("node") else { return Ok(None) };
    let command = r#""$VERDIFF_NODE" --print 'process.execPath + "\n" + process.versions.node'"#;
    let mut launch = sandbox.launch(scratch.join("js-survey"), command.to_owned(), SURVEY_LIMIT)?;
    launch.hides = false;
    launch.directory.clone_from(&project.checkout.project);
    launch.variables.remove("NODE_OPTIONS");
    launch.variables.insert("VERDIFF_NODE".to_owned(), node.display().to_string());
    let output = sandbox.run(&launch)?.output;
    Ok(match Vec::from_iter(output.lines())[..] {
        [.., path, version] if path.starts_with('/') => {
            Some(Node { path: path.into(), version: version.to_owned() })
        }
        _ => None,
    })
}
