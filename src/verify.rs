//! The pipeline: intake → analysis → (plan → run → evidence)* → judge → report.

mod saved;

use std::collections::BTreeSet;
use std::path::PathBuf;

use sha2::{Digest, Sha256};

use crate::engine::{Case, PlanOptions, judge, plan, rules};
pub use saved::SavedEvidence;

use crate::analysis::{self, Depth};
use crate::engine::policy::Waiver;
use crate::exec::runs::Runner;
use crate::exec::runs::cache::{self, Cache};
use crate::exec::sandbox::{Access, Sandbox};
use crate::exec::tree::scratch::Scratch;
use crate::intake::checkout::{Checkout, Inode, inode};
use crate::intake::state::tree_id;
use crate::intake::{self, Source};
use crate::lang::Languages;
use crate::model::{Analysis, Evidence, Exit, Level, Phase, RunKind, Side};
use crate::project::Project;
use crate::project::settings::{Drift, Options, Settings};
use crate::report::{self, Environment, Report, ReportContext, Subject};
use crate::support::control::Control;
use crate::support::error::{Error, Result};

/// A change, and how to judge it.
#[derive(Clone, Debug)]
pub struct Question {
    pub folder: PathBuf,
    pub source: Source,
    pub options: Options,
    /// Raises the level that the options and the settings come to, and never lowers it.
    pub least_level: Option<Level>,
    pub access: Access,
    pub cache_dir: Option<PathBuf>,
    pub affected: bool,
    pub fail_fast: bool,
    pub waivers: Vec<Waiver>,
    /// What this command reads and writes is no part of the change, even inside the project.
    pub own_files: BTreeSet<Inode>,
}

pub struct Answer {
    pub report: Report,
    /// The clean git diff of what was judged.
    pub diff: Vec<u8>,
    /// What the verdict was made from, for merging with other machines' evidence.
    pub leg: SavedEvidence,
}

pub fn verify(question: &Question, control: &Control) -> Result<Answer> {
    let session = Session::open(question, control)?;
    let settings = &session.project.settings;
    let reach = question.affected || question.fail_fast;
    let mut analysis =
        session.analyse(Depth { reach, whole_base: question.affected || settings.drift == Drift::Project });
    analysis.maps_the_base = question.affected;
    let (mut frame, diff) = session.frame()?;
    let runner = session.runner(&analysis, &frame);
    let witnesses_first = question.fail_fast && runner.has_cached_base();
    let plan_options = PlanOptions {
        level: settings.level,
        affected: question.affected,
        witnesses_first,
        cores: runner.cores(),
    };

    let mut evidence = Evidence::default();
    while let requests = plan::next(&Case::new(rules::current(), &analysis, &evidence, plan_options))
        && !requests.is_empty()
    {
        runner.make(requests, &mut evidence)?;
        session.check_the_command_exists(&evidence)?;
    }

    let case = Case::new(rules::current(), &analysis, &evidence, plan_options);
    let judgement = judge::judge(&case);
    frame.read_texts(&session.project, &analysis, &judgement.findings);
    let mut report = report::assemble(&case, &judgement, &frame);
    report::policy::apply(&mut report, &settings.policy(&question.waivers));
    let settings =
        session.project.intake.settings.as_deref().map(|it| String::from_utf8_lossy(it).into_owned());
    Ok(Answer {
        report,
        diff,
        leg: SavedEvidence { analysis, evidence, plan_options, context: frame, settings },
    })
}

/// A project with its change read, its toolchain found and its sandbox ready.
pub struct Session {
    pub project: Project,
    pub sandbox: Sandbox,
    pub languages: Languages,
    pub command: String,
    cache: Option<PathBuf>,
    scratch: Scratch,
}

impl Session {
    pub fn open(question: &Question, control: &Control) -> Result<Self> {
        control.say("reading the change");
        let scratch = Scratch::new()?;
        let cache = question.cache_dir.clone().or_else(cache::default_folder);
        let private: Vec<&std::path::Path> =
            cache.iter().map(PathBuf::as_path).chain([scratch.path()]).collect();
        let own = private.iter().filter_map(|folder| folder.metadata().ok()).map(|it| inode(&it));
        let mut checkout =
            Checkout::open(&question.folder, &own.chain(question.own_files.clone()).collect(), control)?;
        let intake = intake::read(&question.source, &mut checkout, scratch.path())?;
        let mut settings = Settings::new(&question.options, intake.settings.as_deref())?;
        settings.level = settings.level.max(question.least_level.unwrap_or(settings.level));
        let project = Project::new(checkout, intake, settings);
        let sandbox = Sandbox::new(&question.access, &private, control)?;
        sandbox.check_shows(&project.checkout.project, project.change())?;
        control.say("checking syntax and imports");
        let languages = Languages::find(&project, &sandbox, scratch.path())?;
        let command = languages.command(&project)?;
        Ok(Self { project, sandbox, languages, command, cache, scratch })
    }

    pub fn analyse(&self, depth: Depth) -> Analysis {
        analysis::analyse(&self.project, &self.languages.frontends, &self.command, depth)
    }

    pub fn runner<'a>(&'a self, analysis: &'a Analysis, frame: &ReportContext) -> Runner<'a> {
        let mut runner = Runner::new(
            &self.project,
            analysis,
            &self.languages.toolchains,
            &self.sandbox,
            self.scratch.path(),
            &self.command,
        );
        if let Some(folder) = self.cache.clone() {
            runner.use_cache(Cache { folder }, &frame.subject.base_tree);
        }
        runner
    }

    /// What is being judged and where, with the change as a clean diff.
    pub fn frame(&self) -> Result<(ReportContext, Vec<u8>)> {
        let Project { checkout, intake, settings, .. } = &self.project;
        let diff = intake::emit::git_diff(&intake.change, &checkout.prefix)?;
        let tree = |side| tree_id(checkout, &intake.change, intake.on_disk, side).map(|id| id.to_string());
        let subject = Subject {
            base_tree: tree(Side::Base)?,
            candidate_tree: tree(Side::Candidate)?,
            diff: hex::encode(Sha256::digest(&diff)),
            commit: intake.head_commit.clone(),
            base_commit: intake.base_commit.clone(),
            folder: checkout.prefix.trim_end_matches('/').to_owned(),
        };
        let environment = Environment {
            command: self.command.clone(),
            setup: settings.setup.clone(),
            interpreters: self
                .languages
                .toolchains
                .iter()
                .map(|toolchain| toolchain.interpreter().into())
                .collect(),
            runners: Vec::new(),
            isolation: self.sandbox.access.isolation,
            network: self.sandbox.shares_the_network(),
            bound: self.sandbox.access.bind.clone(),
            variables: self.sandbox.environment.passed.keys().cloned().collect(),
        };
        let (level, notes) = (settings.level, intake.change.notes.clone());
        Ok((ReportContext { subject, environment, level, notes, texts: Default::default() }, diff))
    }

    /// A command or runner that is not installed says nothing about the change.
    pub fn check_the_command_exists(&self, evidence: &Evidence) -> Result<()> {
        let Some(base) = evidence.run(RunKind::Base) else { return Ok(()) };
        if evidence.runs.iter().all(|(_, run)| run.ended_in == Phase::Build) {
            let error = Error::new(format!(
                "the set-up command fails without the change too:\n{}",
                base.output.trim_end()
            ));
            return Err(error
                .cure("Fix --setup. It runs in the sandbox, with no network and a read-only environment."));
        }
        let last_line = base.output.trim_end().lines().next_back().unwrap_or_default();
        // 127 is the shell's code for a command that it cannot find; `python -m` says so in words.
        let is_missing = base.exit == Exit::Failure(127)
            || (last_line.contains(": No module named") && !last_line.contains("Error"));
        if is_missing && evidence.runs.iter().all(|(_, run)| run.runners.is_empty()) {
            return Err(Error::new(format!("`{}` cannot run: {last_line}", self.command)).cure(
                "Install it, or activate the environment that has it. If it lies in your home folder, show it to the sandbox with --bind.",
            ));
        }
        Ok(())
    }
}
