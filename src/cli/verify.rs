//! `verdiff verify` and `verdiff map`.

use std::num::NonZeroUsize;
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

use clap::Args;

use super::deliver::Delivery;
use super::reviews::Reviewed;
use super::{output, signing, supervised};
use crate::engine::policy::{self, Reviews};
use crate::exec::outside::FileTimes;
use crate::exec::runs::keep::Keep;
use crate::exec::sandbox::Access;
use crate::intake::checkout::inode;
use crate::intake::{Against, Source, Work};
use crate::model::Verdict;
use crate::project::settings::Options;
use crate::render::{self, test_job::Artifact};
use crate::support::error::{Error, ErrorKind, Result};
use crate::support::store;
use crate::verify::Question;

/// With no flag, the change is the uncommitted work, untracked files included.
#[derive(Args)]
#[command(next_help_heading = "The change [default: uncommitted work]")]
struct Named {
    /// A diff to apply to a copy of the working tree; `-` reads it from stdin
    #[arg(long, value_name = "FILE", conflicts_with = "base")]
    diff: Option<PathBuf>,
    /// The working tree against its merge base with this commit
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// With --base: judge the merge with REF as it is now. A conflict is exit code 2
    #[arg(long, requires = "base", conflicts_with = "diff")]
    merged: bool,
    /// Judge what `git commit` would record, in place of the working tree
    #[arg(long, conflicts_with = "diff")]
    staged: bool,
}

/// What every command that runs a suite takes.
#[derive(Args, Clone)]
pub struct Running {
    #[command(flatten)]
    pub options: Options,
    #[command(flatten)]
    pub access: Access,
    /// Where the base's evidence is kept [default: $XDG_CACHE_HOME/verdiff]
    #[arg(long, value_name = "DIR", help_heading = "Speed")]
    pub cache_dir: Option<PathBuf>,
    /// How many runs go side by side [default: one for each core]
    #[arg(long, value_name = "N", help_heading = "Speed")]
    pub jobs: Option<NonZeroUsize>,
    /// Know installed files by their names and sizes, not their times, so that the cache serves other CI jobs
    #[arg(long, help_heading = "Speed")]
    pub portable_cache: bool,
    /// Run the whole suite on the base, and not just the tests that a rule needs there
    #[arg(long, help_heading = "Speed")]
    pub whole_base: bool,
}

impl Running {
    /// `outputs` are the files that the command will write.
    pub fn question(self, source: Source, outputs: &[&Path]) -> Result<Question> {
        outputs.iter().try_for_each(|path| store::check_writable(path))?;
        let streams =
            [std::io::stdout().as_fd().try_clone_to_owned(), std::io::stderr().as_fd().try_clone_to_owned()];
        let redirected = streams.into_iter().flatten().map(|stream| std::fs::File::from(stream).metadata());
        let own_files = outputs
            .iter()
            .map(|path| path.metadata())
            .chain(redirected)
            .flatten()
            .map(|metadata| inode(&metadata))
            .collect();
        let Self { options, access, cache_dir, jobs, portable_cache, whole_base } = self;
        Ok(Question {
            folder: ".".into(),
            source,
            options,
            least_level: None,
            access,
            cache_dir,
            file_times: if portable_cache { FileTimes::Ignored } else { FileTimes::Heeded },
            jobs,
            keep: Vec::new(),
            measures_every_line: false,
            affected: false,
            fail_fast: false,
            reuse: false,
            whole_runs: whole_base,
            reviews: Reviews::default(),
            waiver_files: Vec::new(),
            own_files,
        })
    }
}

impl Named {
    fn question(self, running: Running, outputs: &[&Path]) -> Result<Question> {
        let work = if self.staged { Work::Staged } else { Work::WorkingTree };
        let source = match (&self.diff, self.base) {
            (Some(path), _) => Source::diff_from(path)?,
            (None, Some(name)) if self.merged => Source::Local(work, Against::Tip(name)),
            (None, Some(name)) => Source::Local(work, Against::MergeBase(name)),
            (None, None) => Source::Local(work, Against::Head),
        };
        let mut question = running.question(source, outputs)?;
        question
            .own_files
            .extend(self.diff.and_then(|path| path.metadata().ok()).map(|metadata| inode(&metadata)));
        Ok(question)
    }
}

#[derive(Args)]
pub struct Verify {
    #[command(flatten)]
    named: Named,
    /// If nothing changed, exit 0 with no report, as a commit hook needs
    #[arg(long, conflicts_with = "diff")]
    skip_empty: bool,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    reviewed: Reviewed,
    /// Run only the tests that reach the change. This can say UNSAFE, never SAFE
    #[arg(long, help_heading = "Speed")]
    affected: bool,
    /// With the base cached, run the tests that reach the change first, and stop at a regression
    #[arg(long, conflicts_with = "affected", help_heading = "Speed")]
    fail_fast: bool,
    /// Carry over the cached base's passes for the tests that the change cannot reach
    #[arg(long, conflicts_with_all = ["affected", "whole_base", "portable_cache", "evidence_out"], help_heading = "Speed")]
    reuse: bool,
    #[command(flatten)]
    delivery: Delivery,
    /// Write this shard's or interpreter's evidence, for `verdiff merge`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["affected", "fail_fast"])]
    evidence_out: Option<PathBuf>,
    /// Write the clean git diff of exactly what was judged
    #[arg(long, value_name = "FILE")]
    emit_diff: Option<PathBuf>,
    /// Copy the files that the suite wrote, and that match the glob, into this folder. Repeatable
    #[arg(long, value_name = "GLOB=DIR")]
    keep: Vec<Keep>,
}

impl Verify {
    pub async fn run(self) -> Result<u8> {
        let mut outputs: Vec<&Path> =
            self.evidence_out.iter().chain(&self.emit_diff).map(PathBuf::as_path).collect();
        let inputs = Vec::from_iter(self.named.diff.as_deref().into_iter().chain(self.reviewed.files()));
        let key = self.delivery.prepare(&inputs, &outputs)?;
        outputs.extend(self.delivery.files());
        let mut question = self.named.question(self.running, &outputs)?;
        self.delivery.sign.iter().try_for_each(|path| signing::keep_from_the_suite(path, &mut question))?;
        let lists_lines = self.delivery.artifacts().any(Artifact::lists_lines);
        if self.reuse && lists_lines {
            return Err(Error::new("a file of line coverage takes every test, and --reuse runs only some")
                .cure("Leave out one of the two."));
        }
        let question = Question {
            keep: self.keep,
            // The merge may be asked for line coverage.
            measures_every_line: self.evidence_out.is_some() || lists_lines,
            // The merge joins whole runs.
            whole_runs: question.whole_runs || self.evidence_out.is_some(),
            reuse: self.reuse,
            affected: self.affected,
            fail_fast: self.fail_fast,
            reviews: self.reviewed.read()?,
            waiver_files: self.reviewed.files().flat_map(Path::canonicalize).collect(),
            ..question
        };
        let answer = match supervised(move |control| crate::verify::verify(&question, control)).await {
            Err(error) if self.skip_empty && error.kind == ErrorKind::EmptyChange => {
                eprintln!("Nothing changed, so there is nothing to judge.");
                return Ok(0);
            }
            answer => answer?,
        };
        let delivered = self.delivery.deliver(&answer.report, Some(&answer.saved.case()), key.as_ref());
        let emitted = self.emit_diff.map_or(Ok(()), |path| store::write(&path, &answer.diff));
        let kept = self.evidence_out.map_or(Ok(()), |path| answer.saved.write(&path));
        delivered.and(emitted).and(kept).map(|()| answer.report.policy.exit_code)
    }
}

#[derive(Args)]
pub struct Map {
    #[command(flatten)]
    named: Named,
    #[command(flatten)]
    running: Running,
    /// Print JSON instead of text
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Print only the ids of the tests that execute what the change will touch, one on each line
    #[arg(long, conflicts_with = "json", help_heading = "Output")]
    witnesses: bool,
}

impl Map {
    pub async fn run(self) -> Result<u8> {
        let question = self.named.question(self.running, &[])?;
        let map = supervised(move |control| crate::commands::map::map(&question, control)).await?;
        if self.json {
            output::print_json(&map)?;
        } else if self.witnesses {
            output::print_lines(&map.witnesses)?;
        } else {
            output::print(&render::text::map(&map))?;
        }
        Ok(if map.orphans.is_empty() { 0 } else { policy::exit_code(Verdict::Unproven) })
    }
}
