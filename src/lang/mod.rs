//! The languages: each has a frontend, which reads source, and a toolchain, which runs tests.

#[cfg(test)]
mod cases;
#[cfg(any(test, fuzzing))]
mod in_memory;
mod js;
mod python;

use std::path::Path;

use crate::analysis::{Frontend, Frontends};
use crate::exec::sandbox::Sandbox;
use crate::exec::toolchain::{Toolchain, all_of};
use crate::model::{Convention, paths};
use crate::project::Project;
use crate::support::error::{Error, Result};

#[cfg(any(test, fuzzing))]
pub use in_memory::analyse_in_memory;

/// The languages that a project is written in.
pub struct Languages {
    pub frontends: Frontends,
    pub toolchains: Vec<Box<dyn Toolchain>>,
}

impl Languages {
    /// Finds each language that the project uses, and its toolchain.
    pub fn find(project: &Project, sandbox: &Sandbox, scratch: &Path) -> Result<Self> {
        let mut languages =
            Self { frontends: Frontends { in_use: Vec::new(), convention }, toolchains: Vec::new() };
        if let Some(toolchain) = python::PythonToolchain::find(project, sandbox, scratch)? {
            languages.add(python::Python::new(toolchain.installation(project)), toolchain);
        }
        if let Some(toolchain) = js::NodeToolchain::find(project, sandbox, scratch)? {
            languages.add(js::JavaScript, toolchain);
        }
        Ok(languages)
    }

    fn add(&mut self, frontend: impl Frontend + 'static, toolchain: impl Toolchain + 'static) {
        self.frontends.in_use.push(Box::new(frontend));
        self.toolchains.push(Box::new(toolchain));
    }

    /// The command that runs the project's tests: the one it was given, or else each language's own.
    pub fn command(&self, project: &Project) -> Result<String> {
        if let Some(command) = &project.settings.test_cmd {
            return Ok(command.clone());
        }
        let found =
            self.toolchains.iter().filter_map(|toolchain| toolchain.default_command(project).transpose());
        match &found.collect::<Result<Vec<_>>>()?[..] {
            [] => Err(Error::new(format!("found no tests to run in {}", project.checkout.project.display()))
                .cure("Run verdiff in the project's folder, or give the command with --test-cmd.")),
            commands => Ok(all_of(commands)),
        }
    }
}

/// What the runners and frameworks of any language make of a file, by its path.
fn convention(path: &str) -> Option<Convention> {
    // Runners of several languages keep their snapshots in a folder of this name.
    let snapshot = || paths::is_in_folder_named(path, "__snapshots__").then_some(Convention::Snapshot);
    python::convention(path).or_else(|| js::convention(path)).or_else(snapshot)
}
