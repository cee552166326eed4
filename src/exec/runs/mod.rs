//! Makes the runs that the engine asks for, each in a fresh tree.

pub mod cache;
mod cache_key;
mod equip;
mod events;
mod failure;
mod output;
mod progress;
mod schedule;
mod time_limits;

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use cache::Cache;
use progress::{StatusLine, TestCounter};
use time_limits::TimeLimits;

use crate::exec::openings::Openings;
use crate::exec::sandbox::{Launch, Sandbox};
use crate::exec::toolchain::Toolchain;
use crate::exec::tree::scratch;
use crate::model::{
    Analysis, Attempt, Cut, Evidence, Exit, FileKind, PerSide, Phase, Request, Run, Side, Site, text,
};
use crate::project::Project;
use crate::support::error::{Error, Result};

/// The toolchains of one side's environment, one for each language.
pub type Toolchains<'a> = &'a [Box<dyn Toolchain>];

pub struct Runner<'a> {
    project: &'a Project,
    analysis: &'a Analysis,
    toolchains: PerSide<Toolchains<'a>>,
    sandbox: &'a Sandbox,
    scratch: &'a Path,
    command: &'a str,
    cached_base: Option<cache::Entry>,
    probes: PerSide<Vec<Site>>,
    /// The number of runs that have started, which names the next one's folder.
    started: AtomicUsize,
    time_limits: TimeLimits<'a>,
    status: StatusLine<'a>,
}

impl<'a> Runner<'a> {
    pub fn new(
        project: &'a Project,
        analysis: &'a Analysis,
        toolchains: PerSide<Toolchains<'a>>,
        sandbox: &'a Sandbox,
        scratch: &'a Path,
        command: &'a str,
    ) -> Self {
        Self {
            project,
            analysis,
            toolchains,
            sandbox,
            scratch,
            command,
            cached_base: None,
            probes: PerSide::from_fn(|side| Vec::from_iter(analysis.probes(side))),
            started: AtomicUsize::new(0),
            time_limits: TimeLimits::new(&project.settings),
            status: StatusLine::new(&sandbox.control),
        }
    }

    /// Reads the base's run from the cache if it is there, and puts it there if it is green.
    pub fn use_cache(&mut self, cache: Cache, base_tree: &str) {
        self.cached_base = Some(cache.entry(&self.base_cache_key(base_tree)));
    }

    pub fn has_cached_base(&self) -> bool {
        self.cached_base.as_ref().is_some_and(cache::Entry::exists)
    }

    /// How many runs go side by side. Runs that share a network would fight over ports.
    pub fn cores(&self) -> usize {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        if self.sandbox.shares_the_network() { 1 } else { cores }
    }

    /// Makes the runs and adds them to the evidence, in the order of the requests.
    pub fn make(&self, requests: Vec<Request>, evidence: &mut Evidence) -> Result<()> {
        let runs = schedule::side_by_side(&requests, self.cores(), |request| {
            self.cached_or_fresh(request, evidence)
        })?;
        evidence.runs.extend(requests.into_iter().zip(runs));
        Ok(())
    }

    fn cached_or_fresh(&self, request: &Request, evidence: &Evidence) -> Result<Run> {
        let (Request::Base, Some(entry)) = (request, &self.cached_base) else {
            return self.fresh(request, evidence);
        };
        if let Some(run) = entry.read() {
            return Ok(run);
        }
        let run = self.fresh(request, evidence)?;
        if run.is_green() {
            entry.write(&run);
        }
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
        let launch = self.equip(request, evidence, folder, limit)?;

        let copy = folder.join("tree").join(&self.project.checkout.prefix);
        let openings =
            Openings::watch(&copy, request.probed_side().into_iter().flat_map(|side| self.revertible(side)));

        let out = folder.join("out");
        let mut run = Run { sites: self.sites(request).to_vec(), ..self.launch(&launch, number, request)? };
        run.unopened = openings.unopened();
        // An earlier step may have written events too, but a build script's traceback is no failing test.
        if run.ended_in == Phase::Test {
            events::read(&out, &mut run)?;
        }
        Ok(run)
    }

    /// Runs the launch to its end or, if it is a search, to its first failing test. Reads none of its events.
    fn launch(&self, launch: &Launch, number: usize, request: &Request) -> Result<Run> {
        let is_search = matches!(request, Request::Revert { attempt: Attempt::Search, .. });
        let (out, started) = (launch.folder.join("out"), Instant::now());
        let mut counter = TestCounter::default();
        let finished = self.sandbox.run(launch, &mut || {
            // Listing the files also ends a run that has written too much.
            let files = output::event_files(&out)?;
            if is_search || self.sandbox.control.progress.is_some() {
                let tests = text::count(counter.count(&files)?, "test");
                self.status.show(number, format!("{}: {tests}", request.kind()));
            }
            if is_search && counter.has_seen_a_failure {
                Err(Error::new("the search is over"))
            } else {
                Ok(())
            }
        });
        if is_search && counter.has_seen_a_failure {
            let seconds = started.elapsed().as_secs_f64();
            return Ok(Run { exit: Exit::TimedOut, cut: Some(Cut::AtFailure), seconds, ..Run::default() });
        }
        let finished = finished?;
        let is_late = finished.exit == Exit::TimedOut && self.time_limits.is_spent(request.kind());
        Ok(Run {
            exit: finished.exit,
            ended_in: launch.ended_in(),
            cut: is_late.then_some(Cut::OutOfBudget),
            seconds: finished.seconds,
            output: finished.output,
            ..Run::default()
        })
    }

    /// The side's files whose reverts are tried only if its run opens them.
    fn revertible(&self, side: Side) -> Vec<&str> {
        let files = self.analysis.files.iter().filter(|file| file.split.is_some());
        // The candidate's run speaks for a path that both sides have.
        let own = files.filter(|file| side == Side::Candidate || file.old != file.new);
        own.filter_map(|file| file.on(side)).collect()
    }

    /// The sites that get probes in this run.
    fn sites(&self, request: &Request) -> &[Site] {
        request.probed_side().map_or(&[], |side| &self.probes[side])
    }

    /// The changed files that count as inert only while the code under test leaves them alone.
    fn watched(&self) -> Vec<&str> {
        let inert = self.analysis.files.iter().filter(|file| file.kind == FileKind::Inert);
        inert.flat_map(|file| file.paths()).collect()
    }
}
