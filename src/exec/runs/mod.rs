//! Makes the runs that the plan asks for, side by side, each in a fresh tree.

pub mod cache;
mod events;
mod failure;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use cache::Cache;
use serde_json::json;

use crate::exec::sandbox::{Launch, Sandbox};
use crate::exec::toolchain::{Job, Toolchain};
use crate::exec::tree::{self, scratch};
use crate::intake::checkout::Kind;
use crate::model::{
    Analysis, Evidence, Exit, FileKind, FileSelection, InventoryVariables, MixedTree, PerSide, Phase,
    Request, Run, RunKind, Selection, Site, Tree, Version, text,
};
use crate::project::Project;
use crate::support::error::Result;

pub struct Runner<'a> {
    project: &'a Project,
    analysis: &'a Analysis,
    toolchains: &'a [Box<dyn Toolchain>],
    sandbox: &'a Sandbox,
    scratch: &'a Path,
    command: &'a str,
    cache: Option<(Cache, String)>,
    probes: PerSide<Vec<Site>>,
    started: AtomicUsize,
    mutants_deadline: OnceLock<Instant>,
    /// A line on each run that is going on.
    status: Mutex<BTreeMap<usize, String>>,
}

impl<'a> Runner<'a> {
    pub fn new(
        project: &'a Project,
        analysis: &'a Analysis,
        toolchains: &'a [Box<dyn Toolchain>],
        sandbox: &'a Sandbox,
        scratch: &'a Path,
        command: &'a str,
    ) -> Self {
        let probes = PerSide::from_fn(|side| Vec::from_iter(analysis.probes(side)));
        let (started, mutants_deadline, status) = Default::default();
        Self {
            project,
            analysis,
            toolchains,
            sandbox,
            scratch,
            command,
            cache: None,
            probes,
            started,
            mutants_deadline,
            status,
        }
    }

    /// Keys the base's evidence by everything that could make it differ.
    pub fn use_cache(&mut self, cache: Cache, base_tree: &str) {
        let (checkout, settings) = (&self.project.checkout, &self.project.settings);
        let unknown_to_git = checkout.entries.iter().filter(|entry| {
            entry.kind != Kind::Folder
                && !entry.is_left_by_runs()
                && !checkout.state.contains_key(entry.key())
        });
        let tools: Vec<_> = self.toolchains.iter().map(|toolchain| toolchain.fingerprint()).collect();
        let key = text::digest([
            format!("{} {:?}", env!("CARGO_PKG_VERSION"), crate::engine::rules::current().version),
            format!("{base_tree} {:?} {tools:?}", checkout.project),
            text::digest(unknown_to_git.map(|it| format!("{:?}", (&it.path, it.size, it.modified)))),
            format!("{:?}", (self.command, &settings.setup, &settings.exclude_tests)),
            format!("{:?}", (settings.trust_configured_selection, settings.measure, self.watched())),
            format!("{:?}", (&self.sandbox.access, &self.sandbox.environment.passed)),
            text::digest(self.probes.base.iter().map(|site| format!("{site:?}"))),
        ]);
        self.cache = Some((cache, key));
    }

    pub fn has_cached_base(&self) -> bool {
        self.cache.as_ref().is_some_and(|(cache, key)| cache.has(key))
    }

    /// Runs that share a network would fight over ports.
    pub fn cores(&self) -> usize {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        if self.sandbox.shares_the_network() { 1 } else { cores }
    }

    pub fn make(&self, requests: Vec<Request>, evidence: &mut Evidence) -> Result<()> {
        let (next, has_failed) = (AtomicUsize::new(0), AtomicBool::new(false));
        let results: Vec<OnceLock<Result<Run>>> = requests.iter().map(|_| OnceLock::new()).collect();
        let work = || {
            while let number = next.fetch_add(1, Ordering::Relaxed)
                && number < requests.len()
                && !has_failed.load(Ordering::Relaxed)
            {
                let result =
                    results[number].get_or_init(|| self.cached_or_fresh(&requests[number], evidence));
                has_failed.fetch_or(result.is_err(), Ordering::Relaxed);
            }
        };
        std::thread::scope(|scope| {
            (0..self.cores().min(requests.len())).for_each(|_| drop(scope.spawn(work)))
        });
        for (request, result) in requests.into_iter().zip(results) {
            evidence.runs.extend(result.into_inner().transpose()?.map(|run| (request, run)));
        }
        Ok(())
    }

    fn cached_or_fresh(&self, request: &Request, evidence: &Evidence) -> Result<Run> {
        let cache = self.cache.as_ref().filter(|_| request.kind() == RunKind::Base);
        if let Some(run) = cache.and_then(|(cache, key)| cache.get(key)) {
            return Ok(run);
        }
        let number = self.started.fetch_add(1, Ordering::Relaxed);
        let folder = self.scratch.join(format!("run-{number}"));
        let run = self.fresh(request, evidence, &folder, number);
        self.report(number, None);
        scratch::remove(&folder);
        let run = run?;
        tracing::debug!(purpose = ?request.kind(), exit = ?run.exit, seconds = run.seconds, "finished\n{}", run.output);
        if let Some((cache, key)) = cache.filter(|_| run.is_green()) {
            cache.put(key, &run);
        }
        Ok(run)
    }

    fn fresh(&self, request: &Request, evidence: &Evidence, folder: &Path, number: usize) -> Result<Run> {
        let mut limit = Duration::from_secs(self.project.settings.timeout);
        // These run passing tests on code that is meant to be wrong, where they may well hang.
        if let Some(candidate) = evidence.run(RunKind::Candidate)
            && matches!(
                request,
                Request::Reverse { .. } | Request::LoneMutant { .. } | Request::MutantControl(_)
            )
        {
            limit = limit.min(Duration::from_secs_f64(10.0 + 5.0 * candidate.seconds));
        }
        if request.kind() == RunKind::Mutants {
            let budget = Duration::from_secs(self.project.settings.mutant_budget.min(u32::MAX.into()));
            let deadline = self.mutants_deadline.get_or_init(|| Instant::now() + budget);
            limit = limit.min(deadline.saturating_duration_since(Instant::now()));
            if limit.is_zero() {
                return Ok(Run { exit: Exit::TimedOut, ..Run::default() });
            }
        }
        let sites: &[Site] = request.probed_side().map_or(&[], |side| &self.probes[side]);
        self.report(number, Some(format!("{}: copying", request.kind())));
        let mut launch = self.sandbox.launch(folder.to_owned(), self.command.to_owned(), limit)?;
        self.equip(request, evidence, sites, &mut launch)?;

        let (out, mut tally) = (folder.join("out"), events::Tally::default());
        let finished = self.sandbox.run(&launch, &mut || {
            tally.update(&out, self.sandbox.control.progress.is_some())?;
            self.report(number, Some(format!("{}: {}", request.kind(), text::count(tally.tests, "test"))));
            Ok(())
        })?;
        let (exit, seconds, output) = (finished.exit, finished.seconds, finished.output);
        let mut run = Run { exit, seconds, output, sites: sites.to_vec(), ..Run::default() };
        // A build script's traceback is no failing test.
        if launch.failed_in_setup() {
            run.ended_in = Phase::Build;
        } else {
            events::read(&out, &mut run)?;
        }
        Ok(run)
    }

    fn equip(
        &self,
        request: &Request,
        evidence: &Evidence,
        sites: &[Site],
        launch: &mut Launch,
    ) -> Result<()> {
        let (checkout, settings) = (&self.project.checkout, &self.project.settings);
        let (top, versions) = (launch.folder.join("tree"), self.versions(request.tree()));
        launch.mounts.extend(tree::make(checkout, self.project.change(), &versions, &top, self.sandbox)?);
        let copy = top.join(&checkout.prefix).components().collect::<std::path::PathBuf>();
        launch.directory = if self.sandbox.is_confined() { checkout.project.clone() } else { copy.clone() };
        launch.setup.clone_from(&settings.setup);

        let is_inventory = matches!(request.kind(), RunKind::Inventory | RunKind::BaseInventory);
        if let Some(candidate) = evidence.run(RunKind::Candidate).filter(|_| is_inventory) {
            let unlisted = crate::engine::inference::scope::unlisted_languages(self.analysis, candidate);
            let languages =
                self.toolchains.iter().filter(|it| unlisted.contains(&*it.interpreter().language));
            let commands = languages.map(|it| it.inventory_command(candidate, self.command));
            launch.command = commands.collect::<Vec<_>>().join("\n");
            if let Request::Inventory { variables: InventoryVariables::All, .. } = request {
                launch.variables.extend(candidate.added.clone());
            }
            launch.variables.extend(candidate.needed.clone());
        }
        // A mutant's switch follows the probes in the map.
        let switch = |number: usize| 1 + sites.len() + number;
        let trials = if let Request::Mutants(trials) = request { &trials[..] } else { &[] };
        let switched_on = if let Request::LoneMutant { number, .. } = request { Some(*number) } else { None };
        let wanted: BTreeSet<usize> = trials.iter().map(|it| it.number).chain(switched_on).collect();
        let mutants = self.analysis.mutants().enumerate().filter(|(number, _)| wanted.contains(number));
        let job = Job {
            project: self.project,
            sandbox: self.sandbox,
            purpose: request.kind(),
            copy: &copy,
            sites,
            mutants: mutants.map(|(number, (_, mutant))| (switch(number), mutant)).collect(),
            switched_on: switched_on.map(switch),
            watched: if sites.is_empty() && request.kind() > RunKind::Base {
                Vec::new()
            } else {
                self.watched()
            },
        };
        for toolchain in self.toolchains {
            toolchain.equip(&job, launch)?;
        }
        let paths = self.project.change().files.iter().flat_map(|file| file.versions());
        for gone in paths.filter(|it| copy.join(&it.path).symlink_metadata().is_err()) {
            tree::prune(&copy, &gone.path);
        }
        let trials = trials.iter().map(|trial| {
            let witnesses = trial.witnesses.iter().map(|witness| json!([witness.test.file, witness.test.name, witness.limit]));
            json!({ "number": trial.number, "slot": switch(trial.number), "witnesses": Vec::from_iter(witnesses) })
        });
        let only: Option<BTreeMap<_, _>> = match request.selection() {
            Selection::All => None,
            Selection::Files(files) => Some(
                files
                    .into_iter()
                    .map(|(file, chosen)| match chosen {
                        FileSelection::Whole => (file, None),
                        FileSelection::Named(names) => (file, Some(names)),
                    })
                    .collect(),
            ),
        };
        let orders = json!({
            "only": only,
            "exclude": settings.exclude_tests,
            "trustConfigured": settings.trust_configured_selection,
            "listOnly": is_inventory,
            "variables": Vec::from_iter(launch.variables.keys()),
            "mutants": Vec::from_iter(trials),
        });
        launch.plan("tests", &orders)
    }

    /// The changed files that count as inert only while the code under test leaves them alone.
    fn watched(&self) -> Vec<&str> {
        let inert = self.analysis.files.iter().filter(|file| file.kind == FileKind::Inert);
        inert.flat_map(|file| file.paths()).collect()
    }

    fn versions(&self, tree: Tree) -> Vec<Version> {
        let files = self.project.change().files.iter().enumerate();
        let versions = files.filter_map(|(number, file)| match tree {
            Tree::Whole(side) => file.on(side).cloned(),
            Tree::Mixed(MixedTree { from_base, .. }) if from_base.contains(&number) => file.old.clone(),
            Tree::Mixed(MixedTree { with_base_tests, .. }) => {
                let mut version = file.new.clone()?;
                let spliced = self.analysis.files[number].with_base_tests.as_ref();
                if let Some(contents) = spliced.filter(|_| with_base_tests.contains(&number)) {
                    version.contents = contents.clone().into_bytes();
                }
                Some(version)
            }
        });
        versions.collect()
    }

    fn report(&self, number: usize, line: Option<String>) {
        let Ok(mut status) = self.status.lock() else { return };
        match line {
            Some(line) => status.insert(number, line),
            None => status.remove(&number),
        };
        self.sandbox.control.say(&Vec::from_iter(status.values().map(String::as_str)).join(" · "));
    }
}
