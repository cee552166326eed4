//! The languages: each has a frontend, which reads source, and a toolchain, which runs tests.

#[cfg(test)]
mod cases;
#[cfg(any(test, fuzzing))]
mod in_memory;
mod js;
mod python;
mod rust;

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use crate::analysis::{Frontend, Frontends};
use crate::exec::environments::{Installer, Recipe};
use crate::exec::sandbox::Sandbox;
use crate::exec::toolchain::{Toolchain, all_of};
use crate::model::{Convention, PerSide, paths};
use crate::project::Project;
use crate::support::error::{Error, Result};

#[cfg(any(test, fuzzing))]
pub use in_memory::analyse_in_memory;

/// The languages that a project is written in.
pub struct Languages {
    pub frontends: Frontends,
    pub toolchains: PerSide<Vec<Arc<dyn Toolchain>>>,
}

impl Languages {
    /// Finds each language that the project uses, and its toolchain. `--install` keeps its work in `cache`.
    pub fn find(project: &Project, sandbox: &Sandbox, cache: Option<&Path>, scratch: &Path) -> Result<Self> {
        let frontends = Frontends { in_use: Vec::new(), convention };
        let mut languages = Self { frontends, toolchains: PerSide::default() };
        let node = js::Node::find(project, sandbox, scratch)?;
        let cargo = rust::Cargo::find(project, sandbox, scratch)?;
        let node_recipe = node.as_ref().map(|node| node as &dyn Recipe);
        let recipes = node_recipe.into_iter().chain(cargo.as_ref().map(|_| &rust::Fetching as &dyn Recipe));
        let installer = Installer::new(project, sandbox, cache, scratch, recipes.collect())?;
        if let Some(toolchains) =
            python::PythonToolchain::find(project, sandbox, installer.as_ref(), cache, scratch)?
        {
            let installation = python::PythonToolchain::installation(&toolchains, project);
            languages.add(python::Python::new(installation), toolchains);
        }
        if let Some(node) = &node
            && let Some(toolchains) = js::NodeToolchain::find(project, node, installer.as_ref(), scratch)?
        {
            let installations = PerSide::from_fn(|side| toolchains[side].installation.clone());
            languages.add(js::JavaScript { installations }, toolchains);
        }
        if let Some(cargo) = &cargo {
            let (frontend, toolchains) =
                rust::RustToolchain::find(project, cargo, installer.as_ref(), cache.unwrap_or(scratch))?;
            languages.add(frontend, toolchains);
        }
        Ok(languages)
    }

    fn add(&mut self, frontend: impl Frontend + 'static, toolchains: PerSide<Arc<impl Toolchain + 'static>>) {
        self.frontends.in_use.push(Box::new(frontend));
        self.toolchains.base.push(toolchains.base);
        self.toolchains.candidate.push(toolchains.candidate);
    }

    /// The command that runs the project's tests: the one it was given, or else each language's own.
    pub fn command(&self, project: &Project) -> Result<String> {
        let toolchains = &self.toolchains.candidate;
        if let Some(command) = &project.settings.test_cmd {
            let mut spelled =
                toolchains.iter().filter_map(|toolchain| toolchain.spell_out(project, command).transpose());
            return spelled.next().unwrap_or_else(|| Ok(command.clone()));
        }
        let found = toolchains.iter().filter_map(|toolchain| toolchain.default_command(project).transpose());
        match &found.collect::<Result<Vec<_>>>()?[..] {
            [] => Err(Error::new(format!("found no tests to run in {}", project.checkout.project.display()))
                .cure("Run verdiff in the project's folder, or give the command with --test-cmd.")),
            commands => Ok(all_of(commands)),
        }
    }
}

/// `None` unless this process was started, inside a run, as a part of a language's runtime.
pub fn run_as_a_runtime() -> Option<ExitCode> {
    rust::runtime::main()
}

/// What the runners and frameworks of any language make of a file, by its path.
fn convention(path: &str) -> Option<Convention> {
    // Runners of several languages keep their snapshots in a folder of this name.
    let snapshot = || paths::is_in_folder_named(path, "__snapshots__").then_some(Convention::Snapshot);
    python::convention(path)
        .or_else(|| js::convention(path))
        .or_else(|| rust::convention(path))
        .or_else(snapshot)
}
