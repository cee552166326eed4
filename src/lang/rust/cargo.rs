//! Finds the installed cargo, and the folders in which it must run for a change.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{cargo_home, extension, manifests};
use crate::engine::rules;
use crate::exec::sandbox::Sandbox;
use crate::model::{Side, paths, text};
use crate::project::Project;
use crate::support::error::{Error, Result};

const TIME_TO_ANSWER: Duration = Duration::from_secs(60);

/// The installed cargo, and what its compiler says of itself.
#[derive(Clone)]
pub struct Cargo {
    pub path: PathBuf,
    pub version: String,
    pub host: String,
    pub description: String,
}

pub fn is_rust(path: &str) -> bool {
    path.ends_with(".rs") || matches!(paths::name(path), manifests::NAME | manifests::LOCK)
}

/// The folders in which cargo must run to build the project's root and each package that the change touches.
pub fn workspaces(project: &Project) -> BTreeSet<String> {
    let is_for_another_tool =
        |path: &str| rules::current().inert.anywhere.matches(path) || project.settings.inert.covers(path);
    let changed = project.change().files.iter().map(|file| file.path()).filter(|path| is_rust(path));
    let changed = changed.filter(|path| !is_for_another_tool(path) && !paths::is_outside(path));
    let outermost = |path| {
        let mut above = manifests::folders_above(project, path);
        let is_for_fuzzing = |folder: &str| {
            manifests::read(project, Side::Candidate, folder).is_some_and(|own| own.is_for_fuzzing())
        };
        let package =
            above.next().filter(|own| !paths::is_among_test_folders(own) && !is_for_fuzzing(own))?;
        let builds_it = |folder: &&str| {
            manifests::read(project, Side::Candidate, folder)
                .is_some_and(|outer| outer.builds(project, package))
        };
        Some(above.filter(builds_it).last().unwrap_or(package))
    };
    let root = project.files.contains_key(manifests::NAME).then_some("");
    changed.filter_map(outermost).chain(root).map(str::to_owned).collect()
}

impl Cargo {
    /// `None` if the project has no Rust to build.
    pub fn find(project: &Project, sandbox: &Sandbox, scratch: &Path) -> Result<Option<Self>> {
        let commands =
            project.settings.test_cmd.iter().chain(&project.settings.setup).chain(&project.settings.checks);
        let is_asked_for = commands.flat_map(|command| text::words(command)).any(|word| word == "cargo");
        if !is_asked_for && workspaces(project).is_empty() && extension::find(project).is_none() {
            return Ok(None);
        }
        let Ok(path) = which::which("cargo") else {
            let is_needed = project.change().files.iter().any(|file| is_rust(file.path()));
            let error = Error::new("cargo, which builds and tests Rust, is not on PATH")
                .cure("Install Rust, or put its programs on PATH.");
            return if is_needed { Err(error) } else { Ok(None) };
        };
        // The project may choose its toolchain, so this runs as confined as its tests do.
        let mut launch =
            sandbox.launch(scratch.join("rust-survey"), "rustc -vV".to_owned(), TIME_TO_ANSWER)?;
        cargo_home::show_toolchains(&mut launch);
        launch.reveal.push(project.checkout.top.clone());
        launch.directory.clone_from(&project.checkout.project);
        let description = sandbox.run(&launch)?.output;
        let field =
            |name: &str| description.lines().find_map(|line| line.strip_prefix(name)).map(str::to_owned);
        let (Some(version), Some(host)) = (field("release: "), field("host: ")) else {
            return Err(Error::new(format!("rustc does not run: {}", description.trim()))
                .cure("Install the toolchain that the project asks for. If it lies in your home folder, show it with --bind."));
        };
        Ok(Some(Self { path, version, host, description }))
    }
}
