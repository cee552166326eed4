//! Judges each commit of a range against its parent, so that a team can try the gate on its own history.

use std::fs;
use std::path::{Path, PathBuf};

use git2::{Commit, Repository};

use super::history;
use crate::engine::rules;
use crate::exec::outside::FileTimes;
use crate::exec::runs::cache;
use crate::intake::Source;
use crate::intake::checkout::inode;
use crate::model::{Side, text};
use crate::project::settings;
use crate::report::Report;
use crate::report::replay::{Outcome, Replay, Replayed};
use crate::support::control::Control;
use crate::support::error::{Context, Error, Result};
use crate::support::store;
use crate::verify::{self, Question, Session};

/// The folder, beside the reports, that has a stamp for each. See [`KeptReport`].
const STAMPS: &str = ".stamps";

/// `each` hears of every commit as soon as it is judged.
pub fn replay(
    question: &Question,
    range: &str,
    paths: &[PathBuf],
    folder: Option<&Path>,
    control: &Control,
    each: &dyn Fn(&Replayed),
) -> Result<Replay> {
    let repository = Repository::discover(&question.folder)
        .map_err(|_| Error::new("this folder is in no git repository"))?;
    let mut commits = history::commits(&repository, range)?;
    if !paths.is_empty() {
        commits = history::that_change(&repository, commits, &question.folder, paths)?;
    }
    let folder = folder.map_or_else(|| default_folder(question), |folder| Ok(folder.to_owned()))?;
    fs::create_dir_all(folder.join(STAMPS)).on("create", &folder)?;
    let mut question = question.clone();
    question.own_files.insert(inode(&folder.metadata().on("open", &folder)?));

    let mut rows = Vec::new();
    for (number, commit) in (1..).zip(&commits) {
        question.source = Source::Commit(commit.id().to_string());
        let kept = KeptReport::of(commit, &folder);
        let judged =
            judge(&question, &kept, &control.within(format!("commit {number} of {}", commits.len())));
        control.check()?;
        if let Ok(Judged::Now { report, conditions }) = &judged {
            kept.write(report, conditions)?;
        }
        let row = row(commit, judged);
        each(&row);
        rows.push(row);
    }
    Ok(Replay::new(rows, folder))
}

enum Judged {
    Earlier { report: Report },
    Now { report: Report, conditions: String },
}

fn judge(question: &Question, kept: &KeptReport, control: &Control) -> Result<Judged> {
    let session = Session::open(question, control)?;
    let conditions = conditions(question, &session);
    Ok(match kept.read(&conditions) {
        Some(report) => Judged::Earlier { report },
        None => Judged::Now { report: verify::answer(question, session)?.report, conditions },
    })
}

/// A digest of what decides a commit's report, besides the commit.
fn conditions(question: &Question, session: &Session) -> String {
    let tools = Side::BOTH
        .iter()
        .flat_map(|&side| &session.languages.toolchains[side])
        .map(|toolchain| toolchain.fingerprint(FileTimes::Heeded));
    text::digest([
        format!("{} {}", env!("CARGO_PKG_VERSION"), rules::current().version),
        format!("{:?}", (&session.project.checkout.prefix, &session.command)),
        format!("{:?}", (&question.options, &session.project.intake.settings)),
        format!("{:?}", (&question.access, &session.sandbox.environment.passed)),
        text::digest(tools),
    ])
}

fn row(commit: &Commit, judged: Result<Judged>) -> Replayed {
    let resumed = matches!(judged, Ok(Judged::Earlier { .. }));
    let (verdict, reason, mut codes) = match judged {
        Ok(Judged::Earlier { report } | Judged::Now { report, .. }) => {
            let codes = report.findings.into_iter().map(|finding| finding.code).collect();
            (Outcome::Judged(report.verdict), report.reason, codes)
        }
        Err(error) => (Outcome::Error, error.cause, Vec::new()),
    };
    codes.dedup();
    Replayed {
        commit: commit.id().to_string(),
        summary: history::summary(commit),
        verdict,
        reason,
        codes,
        resumed,
    }
}

/// A commit's report on disk. Its stamp is a digest of the report and of the conditions that it was judged
/// under, so a report that anything else wrote or edited is not reused.
struct KeptReport {
    report: PathBuf,
    stamp: PathBuf,
}

impl KeptReport {
    fn of(commit: &Commit, folder: &Path) -> Self {
        let id = commit.id().to_string();
        Self { report: folder.join(format!("{id}.json")), stamp: folder.join(STAMPS).join(id) }
    }

    fn read(&self, conditions: &str) -> Option<Report> {
        let json = fs::read_to_string(&self.report).ok()?;
        if fs::read_to_string(&self.stamp).ok()? != text::digest([conditions, &json]) {
            return None;
        }
        serde_json::from_str(&json).ok()
    }

    fn write(&self, report: &Report, conditions: &str) -> Result<()> {
        let json = store::json(report);
        store::write(&self.report, json.as_bytes())?;
        store::write(&self.stamp, text::digest([conditions, &json]).as_bytes())
    }
}

/// Each project and set of options has its own, so that one replay does not replace the reports of another.
fn default_folder(question: &Question) -> Result<PathBuf> {
    let cache = question.cache_dir.clone().or_else(cache::default_folder);
    let cache = cache.ok_or_else(|| {
        Error::new("there is no cache folder to keep the reports in").cure("Give one with --out-dir.")
    })?;
    let project = question.folder.canonicalize().on("open", &question.folder)?;
    let settings = fs::read(project.join(settings::FILE)).ok();
    let key = text::digest([format!("{:?}", (&project, &question.options, &question.access, settings))]);
    Ok(cache.join(format!("replay-{key:.16}")))
}
