//! Gets a project ready for runs: what `verify`, `map`, `init` and `replay` all begin with.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::Question;
use crate::analysis::{self, Depth};
use crate::engine::findings::failures::{missed_service, network_hint, sandbox_hint};
use crate::engine::findings::no_tests_ran::UNKNOWN_RUNNER_HINT;
use crate::exec::outside::FileTimes;
use crate::exec::runs::Runner;
use crate::exec::runs::cache::{self, Cache};
use crate::exec::sandbox::Sandbox;
use crate::exec::services::Server;
use crate::exec::tree::scratch::Scratch;
use crate::intake;
use crate::intake::checkout::{Checkout, Inode, inode};
use crate::lang::Languages;
use crate::model::{
    Analysis, Evidence, Exit, FileChange, Level, PerSide, Phase, Request, Run, RunKind, Selection, text,
};
use crate::project::Project;
use crate::project::settings::Settings;
use crate::report::{Environment, ReportContext, Subject};
use crate::support::control::Control;
use crate::support::error::{Error, Result};

/// The shell's exit code for a command that it cannot find.
const COMMAND_NOT_FOUND: Exit = Exit::Failure(127);

/// A project with its change read, its toolchain found and its sandbox ready.
pub struct Session {
    pub project: Project,
    pub sandbox: Sandbox,
    pub languages: Languages,
    pub servers: Vec<Server>,
    pub command: String,
    /// The change as a clean git diff.
    pub diff: Vec<u8>,
    cache: Option<PathBuf>,
    file_times: FileTimes,
    jobs: Option<NonZeroUsize>,
    reuse: bool,
    scratch: Scratch,
}

impl Session {
    pub fn open(question: &Question, control: &Control) -> Result<Self> {
        control.say("reading the change");
        let scratch = Scratch::new()?;
        let cache = question.cache_dir.clone().or_else(cache::default_folder);
        let private: Vec<&Path> = cache.iter().map(PathBuf::as_path).chain([scratch.path()]).collect();
        let mut checkout = Checkout::open(&question.folder, &own_files(question, &private), control)?;
        let intake = intake::read(&question.source, &mut checkout, scratch.path(), control)?;
        let diff = intake::emit::git_diff(&intake.change, &checkout.prefix)?;
        let mut settings = Settings::new(&question.options, intake.settings.as_deref())?;
        settings.level = settings.level.max(question.least_level.unwrap_or(settings.level));
        let project = Project::new(checkout, intake, settings);
        check_no_waiver_is_in_the_change(question, &project)?;
        let sandbox = Sandbox::new(&question.access, &private, control)?;
        sandbox.check_shows(&project.checkout.project, project.change())?;
        check_no_sibling_is_bound(&project, &sandbox)?;
        let servers = project.settings.services.iter().map(|&service| Server::find(service, &sandbox));
        let servers = servers.collect::<Result<_>>()?;
        control.say("checking syntax and imports");
        let languages = Languages::find(&project, &sandbox, cache.as_deref(), scratch.path())?;
        let command = match languages.command(&project) {
            // With no suite, nothing can load a file outside the project.
            Err(_) if project.change().has_only_siblings() => return Err(all_unused(question, &project)),
            command => command?,
        };
        let &Question { file_times, jobs, reuse, .. } = question;
        Ok(Self {
            project,
            sandbox,
            languages,
            servers,
            command,
            diff,
            cache,
            file_times,
            jobs,
            reuse,
            scratch,
        })
    }

    /// Makes these changed files outside the project part of what is judged. The test command stays as it is.
    pub fn adopt(self, used: &BTreeSet<String>) -> Result<Self> {
        let Project { checkout, mut intake, settings, .. } = self.project;
        intake::siblings::adopt(&mut intake.change, used)?;
        let diff = intake::emit::git_diff(&intake.change, &checkout.prefix)?;
        let project = Project::new(checkout, intake, settings);
        // Each adoption leaves fewer siblings, so their number names a fresh folder.
        let folder = self.scratch.path().join(format!("languages-{}", project.change().siblings.len()));
        let languages = Languages::find(&project, &self.sandbox, self.cache.as_deref(), &folder)?;
        Ok(Self { project, languages, diff, ..self })
    }

    /// The error for a change that lies wholly outside the project, and that the suite does not use.
    pub fn nothing_to_judge(&self, question: &Question) -> Error {
        all_unused(question, &self.project)
    }

    pub fn analyse(&self, depth: Depth) -> Analysis {
        analysis::analyse(&self.project, &self.languages.frontends, &self.command, depth)
    }

    pub(super) fn list_files(&self) -> Analysis {
        analysis::list_files(&self.project, &self.languages.frontends, &self.command)
    }

    pub(super) fn runner_without_the_cache<'a>(&'a self, analysis: &'a Analysis) -> Runner<'a> {
        let mut runner = Runner::new(
            &self.project,
            analysis,
            PerSide::from_fn(|side| &self.languages.toolchains[side][..]),
            &self.sandbox,
            &self.servers,
            self.scratch.path(),
            &self.command,
        );
        if let Some(jobs) = self.jobs {
            runner.use_cores(jobs);
        }
        runner
    }

    pub fn runner<'a>(&'a self, analysis: &'a Analysis, context: &ReportContext) -> Runner<'a> {
        let mut runner = self.runner_without_the_cache(analysis);
        if self.reuse {
            runner.follow_tests();
        }
        if let Some(folder) = self.cache.clone() {
            let Subject { base_tree, candidate_tree, .. } = &context.subject;
            let trees = PerSide { base: base_tree.as_str(), candidate: candidate_tree.as_str() };
            runner.use_cache(&Cache { folder, times: self.file_times }, trees);
        }
        runner
    }

    /// Runs the suite on the base alone. It is an error unless the suite finishes and a test passes.
    pub fn run_base(&self, analysis: &Analysis, context: &ReportContext) -> Result<Evidence> {
        let evidence = self.run_once(Request::Base, analysis, context)?;
        self.check_a_test_passed(&evidence.runs[0].1)?;
        Ok(evidence)
    }

    pub fn run_once(
        &self,
        request: Request,
        analysis: &Analysis,
        context: &ReportContext,
    ) -> Result<Evidence> {
        let mut evidence = Evidence::default();
        let mut runner = self.runner(analysis, context);
        runner.require_a_full_base();
        runner.make(vec![request], &mut evidence)?;
        self.check_the_command_exists(&evidence)?;
        Ok(evidence)
    }

    /// A set-up that fails on every side is the user's to mend, and no fault of the change.
    pub fn check_the_set_up_works(&self, evidence: &Evidence) -> Result<()> {
        let always_fails = evidence.runs.iter().all(|(_, run)| run.ended_in == Phase::Build);
        match evidence.run(RunKind::Base) {
            Some(base) if always_fails => Err(set_up_error("fails without the change too", base)),
            _ => Ok(()),
        }
    }

    pub fn check_a_test_passed(&self, run: &Run) -> Result<()> {
        if run.is_complete() && run.has_a_pass() {
            return Ok(());
        }
        Err(self.obstacle(run, "did not run to its end with a passing test"))
    }

    /// Starts the services, the set-up and the command, but runs no test. Says which runners started.
    pub fn try_to_start(&self) -> Result<String> {
        let nothing = Request::Candidate(Selection::Files(BTreeMap::new()));
        let evidence = self.run_once(nothing, &self.analyse(Depth::default()), &self.report_context())?;
        let run = &evidence.runs[0].1;
        if run.runners.is_empty() || !run.is_complete() || run.has_a_failure() {
            return Err(self.obstacle(run, "does not get as far as running tests that verdiff can follow"));
        }
        Ok(format!("{} starts in the sandbox", text::some_of(run.runners.keys())))
    }

    /// The error for a run that was no use, with the likeliest cure.
    fn obstacle(&self, run: &Run, predicate: &str) -> Error {
        if run.ended_in == Phase::Build {
            return set_up_error("fails", run);
        }
        let mut frontends = self.languages.frontends.in_use.iter().filter(|_| run.runners.is_empty());
        if let Some(sentence) =
            frontends.find_map(|frontend| frontend.unknown_runner(&self.project, &self.command))
        {
            return Error::new("the test runner is not supported")
                .cure(format!("{sentence} {UNKNOWN_RUNNER_HINT}"));
        }
        let failure = run.failures().next();
        let cure =
            failure.and_then(sandbox_hint).or_else(|| missed_service(run).map(|_| network_hint(&run.output)));
        let cure = cure.unwrap_or_else(|| match failure {
            Some(_) => "Mend that error, or check that the same command passes outside verdiff.".to_owned(),
            None => "Give the command that runs the tests with --test-cmd.".to_owned(),
        });
        let evidence = match failure.and_then(|test| Some((&test.id, test.failure_message()?))) {
            Some((test, error)) => format!("{test}: {}", error.trim_end()),
            None => run.output.trim_end().to_owned(),
        };
        Error::new(format!("`{}` {predicate}:\n{evidence}", self.command)).cure(cure)
    }

    /// The text of the base's `verdiff.toml`, if it has one.
    pub fn settings_text(&self) -> Option<String> {
        self.project.intake.settings.as_deref().map(|bytes| String::from_utf8_lossy(bytes).into_owned())
    }

    /// What is being judged, and where.
    pub fn report_context(&self) -> ReportContext {
        let change = self.project.change();
        ReportContext {
            subject: self.subject(),
            environment: self.environment(),
            level: self.project.settings.level,
            notes: change
                .notes
                .iter()
                .cloned()
                .chain(intake::siblings::note(change))
                .chain(self.uncompared_languages())
                .collect(),
            texts: PerSide::default(),
        }
    }

    /// One note for each language of the change whose old code the level would have compared with the new.
    fn uncompared_languages(&self) -> impl Iterator<Item = String> {
        let compares = self.project.settings.level >= Level::Compared;
        let frontends = self
            .languages
            .frontends
            .in_use
            .iter()
            .filter(move |frontend| compares && !frontend.records_calls());
        let changed = frontends
            .filter(|frontend| self.project.change().files.iter().any(|file| frontend.owns(file.path())));
        changed.map(|frontend| {
            format!(
                "{} is not compared: no call was made on both the old code and the new. Instead, a test must fail on the \
                 old version of each changed function, or the tests must kill its mutants.",
                frontend.name()
            )
        })
    }

    fn subject(&self) -> Subject {
        let Project { checkout, intake, .. } = &self.project;
        Subject {
            base_tree: intake.trees.base.clone(),
            candidate_tree: intake.trees.candidate.clone(),
            diff: hex::encode(Sha256::digest(&self.diff)),
            commit: intake.head_commit.clone(),
            base_commit: intake.base_commit.clone(),
            folder: checkout.prefix.trim_end_matches('/').to_owned(),
        }
    }

    fn environment(&self) -> Environment {
        let toolchains = self.languages.toolchains.candidate.iter();
        Environment {
            command: self.command.clone(),
            setup: self.project.settings.setup.clone(),
            checks: self.project.settings.checks.clone(),
            interpreters: toolchains.map(|toolchain| toolchain.interpreter().into()).collect(),
            runners: Vec::new(),
            isolation: self.sandbox.access.isolation.into(),
            network: self.sandbox.shares_the_network(),
            bound: self.sandbox.access.bind.clone(),
            services: self.project.settings.services.iter().map(ToString::to_string).collect(),
            forwarded: self.sandbox.access.forward.clone(),
            install: self.sandbox.access.install.clone(),
            variables: self.sandbox.environment.passed.keys().cloned().collect(),
        }
    }

    /// Refuses a set-up or test command that cannot start on either side, as that says nothing about the change.
    pub fn check_the_command_exists(&self, evidence: &Evidence) -> Result<()> {
        if let Some((_, run)) = evidence.runs.iter().find(|(_, run)| run.ended_in == Phase::Services) {
            return Err(Error::new(format!(
                "a service or a forwarded port did not start:\n{}",
                run.output.trim_end()
            ))
            .cure("Check the server's installation, or reach one that is running with --forward PORT."));
        }
        let Some(base) = evidence.run(RunKind::Base) else { return Ok(()) };
        let mut toolchains = self.languages.toolchains.candidate.iter();
        let lacks_its_program = base.exit == COMMAND_NOT_FOUND
            || toolchains.any(|toolchain| toolchain.says_runner_is_missing(last_line(base)));
        let started_nothing = evidence.runs.iter().all(|(_, run)| run.runners.is_empty());
        if lacks_its_program && started_nothing && base.ended_in == Phase::Test {
            return Err(Error::new(format!("`{}` cannot run: {}", self.command, last_line(base))).cure(
                "Install it, or activate the environment that has it. If it is in your home folder, show it \
                 to the sandbox with --bind.",
            ));
        }
        Ok(())
    }
}

fn all_unused(question: &Question, project: &Project) -> Error {
    intake::siblings::all_unused(&question.source, project.change(), &project.checkout.prefix)
}

/// A change must not approve itself.
fn check_no_waiver_is_in_the_change(question: &Question, project: &Project) -> Result<()> {
    for path in project.change().files_and_siblings().map(FileChange::path) {
        if question.waiver_files.contains(&project.checkout.top.join(project.checkout.path_from_top(path))) {
            return Err(Error::new(format!("the waivers in {path} are part of the change that they waive"))
                .cure("Keep the file outside the repository, or where git ignores it."));
        }
    }
    Ok(())
}

/// A `--bind` inside the repository shows the checkout's files on both sides, and their use goes unseen.
fn check_no_sibling_is_bound(project: &Project, sandbox: &Sandbox) -> Result<()> {
    let checkout = &project.checkout;
    let inside = sandbox.bound().filter_map(|path| path.strip_prefix(&checkout.top).ok());
    for folder in inside.filter(|folder| *folder != "") {
        let mut paths = project.change().siblings.iter().map(|sibling| &sibling.path);
        if let Some(path) = paths.find(|path| Path::new(&checkout.path_from_top(path)).starts_with(folder)) {
            return Err(Error::new(format!("--bind {} would hide the change to {path}", folder.display()))
                .cure("Leave it out: the suite has a copy of the whole repository."));
        }
    }
    Ok(())
}

/// What verdiff itself reads and writes, which is no part of the change even if it is inside the project.
fn own_files(question: &Question, private_folders: &[&Path]) -> BTreeSet<Inode> {
    let folders = private_folders.iter().filter_map(|folder| folder.metadata().ok());
    folders.map(|metadata| inode(&metadata)).chain(question.own_files.clone()).collect()
}

fn set_up_error(predicate: &str, run: &Run) -> Error {
    let cure = match missed_service(run) {
        Some(_) => network_hint(&run.output),
        None => {
            "Fix --setup. It runs in the sandbox, with no network and a read-only environment.".to_owned()
        }
    };
    Error::new(format!("the set-up command {predicate}:\n{}", run.output.trim_end())).cure(cure)
}

fn last_line(run: &Run) -> &str {
    run.output.trim_end().lines().next_back().unwrap_or_default()
}
