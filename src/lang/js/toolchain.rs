//! Node.js, with one side's packages and the project's test scripts.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::node::{self, Node};
use super::runners::{self, Available};
use super::{Installation, instruments, launchers, packages};
use crate::exec::environments::{Installed, Installer};
use crate::exec::outside::FileTimes;
use crate::exec::sandbox::Launch;
use crate::exec::toolchain::{Job, Toolchain, all_of};
use crate::model::{Interpreter, PerSide, Run, text};
use crate::project::Project;
use crate::support::error::Result;

pub struct NodeToolchain {
    pub(super) node: Node,
    /// Where the embedded runtime is unpacked.
    pub(super) runtime: PathBuf,
    pub(super) scripts: Vec<String>,
    pub(super) runners: Vec<Available>,
    /// The command is the project's own, with nothing added.
    pub(super) is_plain: bool,
    pub installation: Installation,
    pub(super) installed: Option<Arc<Installed>>,
    /// The `node_modules` folders outside the project that hold programs on `PATH`.
    pub(super) launchers: BTreeSet<PathBuf>,
}

impl NodeToolchain {
    /// `None` if Node.js serves only to install packages.
    pub fn find(
        project: &Project,
        node: &Node,
        installer: Option<&Installer>,
        scratch: &Path,
    ) -> Result<Option<PerSide<Arc<Self>>>> {
        let installed = installer.map(|installer| installer.install(None)).transpose()?;
        let runtime = scratch.join("js");
        instruments::unpack(&runtime)?;
        let (scripts, launchers) = (packages::scripts(project), launchers::package_folders());
        let toolchains = PerSide::from_fn(|side| {
            let installed = installed.map(|installed| installed[side].clone());
            let installation = Installation::of(project, installed.as_deref());
            let runners = runners::available(project, &installation);
            let is_plain =
                packages::is_plain(project, runners.iter().filter(|runner| runner.is_detected).count());
            Arc::new(Self {
                node: node.clone(),
                runtime: runtime.clone(),
                scripts: scripts.clone(),
                runners,
                is_plain,
                installation,
                installed,
                launchers: launchers.clone(),
            })
        });
        let is_asked_for = project.settings.test_cmd.as_deref().is_some_and(node::starts_javascript);
        Ok((is_asked_for || node::has_tests(project, &toolchains.candidate.installation))
            .then_some(toolchains))
    }
}

impl Toolchain for NodeToolchain {
    fn interpreter(&self) -> Interpreter {
        self.node.interpreter()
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

    fn build_command(&self, project: &Project) -> Option<String> {
        packages::script_among(project, &["build"])
    }

    fn unit_command(&self, project: &Project) -> Option<String> {
        packages::script_among(project, &["test:unit", "test-unit", "unit"])
    }

    fn installed(&self) -> Option<&Installed> {
        self.installed.as_deref()
    }

    fn equip(&self, job: &Job, launch: &mut Launch) -> Result<()> {
        instruments::equip(job, self, launch)
    }

    fn inventory_command(&self, candidate: &Run) -> String {
        runners::inventory_command(candidate)
    }

    fn fingerprint(&self, times: FileTimes) -> String {
        // Runners keep their caches here too, under names that start with a dot.
        let entries = self.installation.packages.on_disk().flat_map(fs::read_dir).flatten().flatten();
        let packages = entries
            .filter(|entry| entry.path().is_file() || !entry.file_name().to_string_lossy().starts_with('.'));
        let installs = instruments::RUNTIME.fingerprint(&self.interpreter(), packages, times);
        text::digest([installs, self.installation.plug_and_play.clone().unwrap_or_default()])
    }
}
