//! Makes the runs that the engine asks for, each in a fresh tree.

pub mod cache;
mod cache_key;
mod equip;
mod events;
mod failure;
pub mod keep;
mod output;
mod progress;
mod recall;
mod schedule;
mod time_limits;

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use keep::Keep;
use progress::{StatusLine, TestCounter};
use time_limits::{Silence, TimeLimits};

use crate::engine::inference::piecing;
use crate::exec::openings::Openings;
use crate::exec::sandbox::{Launch, Sandbox};
use crate::exec::services::Server;
use crate::exec::toolchain::Toolchain;
use crate::exec::tree::{scratch, siblings};
use crate::model::{
    Analysis, Attempt, Cut, Evidence, Exit, FileKind, PerSide, Phase, RegionMap, Request, Run, RunKind,
    Selection, Side, Site, Tree, text,
};
use crate::project::Project;
use crate::support::error::Result;

/// The kernel limits the watches of each user. A file that has none counts as opened.
const MOST_WATCHED_FILES: usize = 2000;

/// The toolchains of one side's environment, one for each language.
pub type Toolchains<'a> = &'a [Arc<dyn Toolchain>];

pub struct Runner<'a> {
    project: &'a Project,
    analysis: &'a Analysis,
    toolchains: PerSide<Toolchains<'a>>,
    sandbox: &'a Sandbox,
    servers: &'a [Server],
    scratch: &'a Path,
    command: &'a str,
    cache_entries: Option<PerSide<cache::Entry>>,
    cached_base: Option<cache::CachedBase>,
    /// The runs under probes report how one test can bear on another.
    follows: bool,
    /// How many runs go side by side, unless they share something.
    cores: usize,
    keep: &'a [Keep],
    probes: PerSide<Vec<Site>>,
    /// The number of runs that have started, which names the next one's folder.
    started: AtomicUsize,
    /// The runs that a runner made by itself, and that are not yet in the evidence.
    unasked: Mutex<Vec<(Request, Run)>>,
    time_limits: TimeLimits<'a>,
    status: StatusLine<'a>,
}

impl<'a> Runner<'a> {
    pub fn new(
        project: &'a Project,
        analysis: &'a Analysis,
        toolchains: PerSide<Toolchains<'a>>,
        sandbox: &'a Sandbox,
        servers: &'a [Server],
        scratch: &'a Path,
        command: &'a str,
    ) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            project,
            analysis,
            toolchains,
            sandbox,
            servers,
            scratch,
            command,
            cache_entries: None,
            follows: false,
            cached_base: None,
            cores,
            keep: &[],
            probes: PerSide::from_fn(|side| Vec::from_iter(analysis.probes(side))),
            started: AtomicUsize::new(0),
            unasked: Mutex::default(),
            time_limits: TimeLimits::new(&project.settings),
            status: StatusLine::new(&sandbox.control),
        }
    }

    /// It must be called before the cache is opened, since such runs are kept apart.
    pub fn follow_tests(&mut self) {
        self.follows = true;
    }

    pub fn use_cores(&mut self, cores: NonZeroUsize) {
        self.cores = cores.get();
    }

    pub fn cores(&self) -> usize {
        if self.sandbox.is_shared_by_runs() { 1 } else { self.cores }
    }

    /// Has these files kept from the candidate's own run.
    pub fn keep(&mut self, wanted: &'a [Keep]) -> Result<()> {
        self.keep = wanted;
        wanted.iter().try_for_each(|keep| keep.prepare(&self.project.checkout))
    }

    /// Makes the runs and adds them to the evidence, in the order of the requests.
    pub fn make(&self, requests: Vec<Request>, evidence: &mut Evidence) -> Result<()> {
        let requests =
            Vec::from_iter(requests.into_iter().map(|request| self.with_what_is_remembered(request)));
        if requests == [Request::Candidate(Selection::All)] && evidence.runs.is_empty() {
            self.time_limits.assume_a_quick_base();
        }
        // The base starts first, because its time limits the others.
        let mut order = Vec::from_iter(0..requests.len());
        order.sort_by_key(|&number| requests[number].kind() != RunKind::Base);
        let mut runs = schedule::side_by_side(&order, self.cores(), |&number| {
            Ok((number, self.cached_or_fresh(&requests[number], evidence)?))
        })?;
        runs.sort_by_key(|(number, _)| *number);
        evidence.runs.extend(requests.into_iter().zip(runs.into_iter().map(|(_, run)| run)));
        evidence.runs.append(&mut self.unasked.lock().expect("no thread panics with the lock"));
        Ok(())
    }

    fn cached_or_fresh(&self, request: &Request, evidence: &Evidence) -> Result<Run> {
        let run = match (request, &self.cached_base) {
            (Request::Base | Request::Remembered { side: Side::Base, .. }, Some(cached)) => {
                cached.run.clone()
            }
            (Request::Pieced { kind, .. }, _) => {
                piecing::piece(self.analysis, evidence, *kind).expect("the plan asks for the pieces first")
            }
            _ => self.fresh(request, evidence)?,
        };
        if request.kind() == RunKind::Base {
            self.time_limits.learn_from_base(&run);
        }
        self.remember(request, &run);
        Ok(run)
    }

    fn fresh(&self, request: &Request, evidence: &Evidence) -> Result<Run> {
        let number = self.started.fetch_add(1, Ordering::Relaxed);
        let folder = self.scratch.join(format!("run-{number}"));
        let run = self.run_in(&folder, number, request, evidence);
        self.status.clear(number);
        scratch::remove(&folder);
        let run = run?;
        tracing::debug!(kind = ?request.kind(), exit = ?run.exit, seconds = run.seconds, "finished\n{}", run.output);
        Ok(run)
    }

    fn run_in(&self, folder: &Path, number: usize, request: &Request, evidence: &Evidence) -> Result<Run> {
        let Some(limit) = self.time_limits.of(request, evidence) else {
            return Ok(Run { exit: Exit::TimedOut, cut: Some(Cut::OutOfBudget), ..Run::default() });
        };
        self.status.show(number, format!("{}: copying", request.kind()));
        let sites = self.sites(request, evidence);
        let launch = self.equip(request, evidence, &sites, folder, limit)?;

        let top = folder.join("tree");
        let siblings = self.add_siblings(request, &top)?;
        let copy = top.join(&self.project.checkout.prefix);
        let openings =
            Openings::watch(&copy, request.probed_side().into_iter().flat_map(|side| self.data_files(side)));

        let out = folder.join("out");
        let began = SystemTime::now();
        let mut run = Run { sites, ..self.launch(&launch, number, request)? };
        run.kept_to_the_tests = request.kind() == RunKind::Compare && self.sandbox.is_shared_by_runs();
        run.unopened = openings.unopened();
        run.unopened.extend(siblings.into_iter().flat_map(siblings::Watch::unused));
        if request.kind() == RunKind::Candidate {
            self.keep.iter().try_for_each(|keep| keep.copy_from(&copy, began))?;
        }
        // An earlier step may have written events too, but a build script's traceback is no failing test.
        if run.ended_in == Phase::Test {
            events::read(&out, &mut run)?;
        }
        if request.kind() == RunKind::FirstLook {
            let retry = events::read_retry(&out, &run)?;
            self.unasked.lock().expect("no thread panics with the lock").extend(retry);
        }
        for toolchain in self.toolchains[request.tree().environment()] {
            toolchain.learn_from(&out, self.sandbox);
        }
        Ok(run)
    }

    /// Writes the changed files outside the project that are not judged, and watches them in a side's own run.
    fn add_siblings(&self, request: &Request, top: &Path) -> Result<Option<siblings::Watch<'a>>> {
        let side = match request.tree() {
            Tree::Whole(side) => side,
            // The candidate's tests open none of these, so only the base's tests can want them.
            Tree::Mixed(_) => Side::Base,
            Tree::Reverted(_) => Side::Candidate,
        };
        let (checkout, change) = (&self.project.checkout, self.project.change());
        siblings::write(checkout, change, side, top)?;
        Ok(watches_files(request).then(|| siblings::Watch::begin(checkout, change, top)))
    }

    /// Runs the launch until it ends or stalls or, if it is a search, a test fails. Reads none of its events.
    fn launch(&self, launch: &Launch, number: usize, request: &Request) -> Result<Run> {
        let is_search = matches!(request, Request::Revert { attempt: Attempt::Search, .. });
        let out = launch.folder.join("out");
        let mut counter = TestCounter::default();
        let mut silence = Silence::begin();
        let mut stalled_for = None;
        let finished = self.sandbox.run_watched(launch, &mut || {
            // Listing the files also ends a run that has written too much.
            let files = output::event_files(&out)?;
            if is_search || self.sandbox.control.progress.is_some() {
                let tests = text::count(counter.count(&files)?, "test");
                self.status.show(number, format!("{}: {tests}", request.kind()));
            }
            let quiet = silence.length(files.iter().map(|file| file.size).sum());
            stalled_for = self.time_limits.is_stalled(request, quiet).then_some(quiet.as_secs());
            let is_over = stalled_for.is_some() || (is_search && counter.has_seen_a_failure);
            Ok(if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        let cut = if is_search && counter.has_seen_a_failure {
            Some(Cut::AtFailure)
        } else if let Some(seconds) = stalled_for {
            Some(Cut::Stalled { seconds })
        } else {
            let is_late = finished.exit == Exit::TimedOut && self.time_limits.is_spent(request.kind());
            is_late.then_some(Cut::OutOfBudget)
        };
        Ok(Run {
            exit: finished.exit,
            ended_in: launch.ended_in(),
            cut,
            seconds: finished.seconds,
            output: finished.output,
            ..Run::default()
        })
    }

    /// The side's files whose opening is watched. A revert is tried only for a file that was opened, and a cached
    /// run must say whether the documents that a later change edits were.
    fn data_files(&self, side: Side) -> BTreeSet<&str> {
        let files = self.analysis.files.iter().filter(|file| file.split.is_some());
        // The candidate's run speaks for a path that both sides have.
        let own = files.filter(|file| side == Side::Candidate || file.old != file.new);
        let others = self.project.under("").filter(|(path, file)| {
            file.is_on(side) && !file.is_ignored && !self.analysis.code_files.contains(*path)
        });
        let others = others.map(|(path, _)| path).take(MOST_WATCHED_FILES);
        own.filter_map(|file| file.on(side)).chain(self.watched()).chain(others).collect()
    }

    /// The sites that get probes in this run.
    fn sites(&self, request: &Request, evidence: &Evidence) -> Vec<Site> {
        let Some(side) = request.probed_side() else { return Vec::new() };
        let mut regions = request.unprobed();
        if request.kind() != RunKind::measuring(side) {
            regions.extend(evidence.unprobed(side).iter().map(|unprobed| unprobed.region.clone()));
        }
        if regions.is_empty() {
            return self.probes[side].clone();
        }
        RegionMap::new(&self.analysis.statements, side).without(&self.probes[side], &regions)
    }

    /// The changed files that count as inert only while the code under test leaves them alone.
    fn watched(&self) -> Vec<&str> {
        let inert = self.analysis.files.iter().filter(|file| file.kind == FileKind::Inert);
        inert.flat_map(|file| file.paths()).collect()
    }
}

/// Whether the run is to report which of the changed files it opens.
fn watches_files(request: &Request) -> bool {
    matches!(request.kind(), RunKind::Base | RunKind::Candidate | RunKind::FirstLook | RunKind::SpotCheck)
}
