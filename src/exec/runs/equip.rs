//! Prepares one run: its tree, its steps, its instruments and its plan.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use super::{Runner, Toolchains, watches_files};
use crate::engine::inference::scope::unlisted_languages;
use crate::exec::protocol::{CallPlan, Slots, TestPlan};
use crate::exec::sandbox::Launch;
use crate::exec::toolchain::{Job, SwitchedMutant};
use crate::exec::tree::{self, Packages};
use crate::model::{
    Evidence, Example, InventoryVariables, MixedTree, Phase, Request, Run, RunKind, Side, Site, Tree, Version,
};
use crate::support::error::{Context, Result};

impl Runner<'_> {
    pub(super) fn equip(
        &self,
        request: &Request,
        evidence: &Evidence,
        sites: &[Site],
        folder: &Path,
        limit: Duration,
    ) -> Result<Launch> {
        let toolchains = self.toolchains[request.tree().environment()];
        let mut launch = match (request, evidence.run(RunKind::Candidate)) {
            (Request::Inventory { variables, .. }, Some(candidate)) => {
                let command = self.inventory_command(toolchains, candidate);
                let mut launch = self.sandbox.launch(folder.to_owned(), command, limit)?;
                if *variables == InventoryVariables::All {
                    launch.variables.extend(candidate.added.clone());
                }
                launch.variables.extend(candidate.needed.clone());
                launch
            }
            (Request::Check { command, .. }, _) => {
                self.sandbox.launch(folder.to_owned(), command.clone(), limit)?
            }
            _ => self.sandbox.launch(folder.to_owned(), self.command.to_owned(), limit)?,
        };
        self.sandbox.forward_ports(&mut launch)?;
        for server in self.servers {
            server.equip(self.sandbox, &mut launch)?;
        }
        if let Some(setup) = &self.project.settings.setup {
            launch.add_step(Phase::Build, setup.clone());
        }

        let copy = self.make_tree(request.tree(), &mut launch)?;
        if let Some(installed) = toolchains.iter().find_map(|toolchain| toolchain.installed()) {
            installed.equip(&copy, &mut launch)?;
        }
        if let Request::Example { example, .. } = request {
            add_to_its_file(example, &copy)?;
        }
        let job = self.job(request, sites, &copy);
        if !job.recorded.is_empty() {
            let plan =
                CallPlan::new(job.recorded, !self.sandbox.is_shared_by_runs(), &self.sandbox.access.pass_env);
            launch.plan("calls", &plan)?;
        }
        for toolchain in toolchains {
            toolchain.equip(&job, &mut launch)?;
        }
        // A toolchain may have removed the last file of a deleted folder, such as its bytecode.
        self.prune_deleted_folders(&copy);

        // This comes last: runtimes take any file that is newer for one that the command wrote.
        let variables = launch.variables.keys().cloned().collect();
        let mut plan = TestPlan::new(request, &self.project.settings, job.slots(), variables);
        plan.follow = self.follows
            && matches!(
                request.kind(),
                RunKind::Base | RunKind::Candidate | RunKind::SpotCheck | RunKind::Cross
            );
        // A server keeps what the first try did to it.
        plan.may_retry = request.kind() == RunKind::FirstLook
            && self.servers.is_empty()
            && !self.sandbox.is_shared_by_runs();
        launch.plan("tests", &plan)?;
        Ok(launch)
    }

    /// Lists the tests of each language whose runner did not collect its whole suite on the candidate.
    fn inventory_command(&self, toolchains: Toolchains, candidate: &Run) -> String {
        let unlisted = unlisted_languages(self.analysis, candidate);
        let commands: Vec<String> = toolchains
            .iter()
            .filter(|toolchain| unlisted.contains(&*toolchain.interpreter().language))
            .map(|toolchain| toolchain.inventory_command(candidate))
            .collect();
        commands.join("\n")
    }

    /// Copies the checkout and makes it the launch's folder to work in. Returns the project's folder in the copy.
    fn make_tree(&self, tree: Tree, launch: &mut Launch) -> Result<PathBuf> {
        let checkout = &self.project.checkout;
        let top = launch.folder.join("tree");
        let installed = self.toolchains[tree.environment()]
            .iter()
            .find_map(|toolchain| toolchain.installed()?.packages.clone());
        let packages = installed.unwrap_or_else(|| Packages::of(checkout));
        let mounts =
            tree::make(checkout, self.project.change(), &self.versions(tree), &packages, &top, self.sandbox)?;
        launch.mounts.extend(mounts);
        let copy: PathBuf = top.join(&checkout.prefix).components().collect();
        launch.directory = if self.sandbox.is_confined() { checkout.project.clone() } else { copy.clone() };
        Ok(copy)
    }

    /// The changed files that exist in the tree, as it has them.
    fn versions(&self, tree: Tree) -> Vec<Version> {
        let files = self.project.change().files.iter().enumerate();
        let versions = files.filter_map(|(number, file)| match tree {
            Tree::Whole(side) => file.on(side).cloned(),
            Tree::Reverted(revert) => revert.version(number, file),
            Tree::Mixed(MixedTree { from_base, .. }) if from_base.contains(&number) => {
                file.on(Side::Base).cloned()
            }
            Tree::Mixed(MixedTree { with_base_tests, .. }) => {
                let mut version = file.on(Side::Candidate)?.clone();
                if with_base_tests.contains(&number)
                    && let Some(spliced) = &self.analysis.files[number].with_base_tests
                {
                    version.contents = spliced.clone().into_bytes();
                }
                Some(version)
            }
        });
        versions.collect()
    }

    fn prune_deleted_folders(&self, copy: &Path) {
        for version in self.project.change().files.iter().flat_map(|file| file.versions()) {
            if copy.join(&version.path).symlink_metadata().is_err() {
                tree::prune(copy, &version.path);
            }
        }
    }

    fn job<'j>(&'j self, request: &Request, sites: &'j [Site], copy: &'j Path) -> Job<'j> {
        let slots = Slots::new(sites);
        let lone_mutant = request.lone_mutant();
        let wanted: BTreeSet<usize> =
            request.trials().iter().map(|trial| trial.number).chain(lone_mutant).collect();
        let mutants = (self.analysis.all_mutants().enumerate())
            .filter(|(number, _)| wanted.contains(number))
            .map(|(number, mutant)| SwitchedMutant { slot: slots.switch(number), mutant });
        Job {
            project: self.project,
            sandbox: self.sandbox,
            analysis: self.analysis,
            purpose: request.kind(),
            side: request.tree().environment(),
            copy,
            sites,
            mutants: mutants.collect(),
            switched_on: lone_mutant.map(|number| slots.switch(number)),
            watched: if watches_files(request) { self.watched() } else { Vec::new() },
            templates: self
                .analysis
                .files
                .iter()
                .filter(|file| file.is_template)
                .map(|file| file.path())
                .collect(),
            recorded: if matches!(request, Request::Compare { .. }) { &self.analysis.watched } else { &[] },
        }
    }
}

fn add_to_its_file(example: &Example, copy: &Path) -> Result<()> {
    // The run names the file, so it must be shown to lie in the tree.
    let is_plain = Path::new(&example.file).components().all(|part| matches!(part, Component::Normal(_)));
    let path = copy.join(&example.file);
    if is_plain && tree::stays_inside(copy, Path::new(&example.file)) && path.is_file() {
        let mut file = File::options().append(true).open(&path).on("open", &path)?;
        write!(file, "\n\n{}\n", example.text).on("write", &path)?;
    }
    Ok(())
}
