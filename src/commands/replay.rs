//! Judges each commit of a range against its parent, so that a team can try the gate on its own history.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use git2::{Commit, Repository, Sort};
use serde::{Deserialize, Serialize};

use crate::exec::runs::cache;
use crate::intake::{Source, git};
use crate::model::{Code, text};
use crate::report::Report;
use crate::support::control::Control;
use crate::support::error::{Context, Error, Result};
use crate::support::store;
use crate::verify::{Question, verify};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Replay {
    pub commits: Vec<Replayed>,
    /// The number of commits with each verdict.
    pub verdicts: BTreeMap<String, usize>,
    /// The number of commits with each finding.
    pub findings: BTreeMap<Code, usize>,
    /// Where each commit's report is kept.
    pub folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Replayed {
    pub commit: String,
    pub summary: String,
    /// A verdict, or `ERROR`.
    pub verdict: String,
    pub reason: String,
    pub codes: Vec<Code>,
    /// It was judged by an earlier, interrupted replay.
    pub resumed: bool,
}

/// The commits of `A..B`, oldest first. A merge stands for the branch that it brought in.
pub fn commits<'a>(repository: &'a Repository, range: &str) -> Result<Vec<Commit<'a>>> {
    let Some((from, to)) =
        range.split_once("..").filter(|(from, to)| !from.is_empty() && !to.starts_with('.'))
    else {
        return Err(Error::new(format!("`{range}` is no range of commits"))
            .cure("Write it as A..B, such as HEAD~20..HEAD."));
    };
    let mut walk = repository.revwalk()?;
    walk.set_sorting(Sort::TOPOLOGICAL | Sort::REVERSE)?;
    walk.simplify_first_parent()?;
    walk.push(git::resolve(repository, if to.is_empty() { "HEAD" } else { to })?.id())?;
    walk.hide(git::resolve(repository, from)?.id())?;
    walk.map(|id| Ok(repository.find_commit(id?)?)).collect()
}

/// `each` hears of every commit as soon as it is judged.
pub fn replay(
    question: &Question,
    range: &str,
    folder: Option<&Path>,
    control: &Control,
    each: &dyn Fn(&Replayed),
) -> Result<Replay> {
    let repository = Repository::discover(&question.folder)
        .map_err(|_| Error::new("this folder is in no git repository"))?;
    let commits = commits(&repository, range)?;
    if commits.is_empty() {
        return Err(Error::new(format!("{range} holds no commits")));
    }
    let folder = folder.map_or_else(|| default_folder(question), |folder| Ok(folder.to_owned()))?;
    fs::create_dir_all(&folder).on("create", &folder)?;
    let mut question = question.clone();
    question.own_files.extend(folder.metadata().map(|it| crate::intake::checkout::inode(&it)));

    let mut replay =
        Replay { commits: Vec::new(), verdicts: BTreeMap::new(), findings: BTreeMap::new(), folder };
    for (number, commit) in commits.iter().enumerate() {
        let (id, place) = (commit.id().to_string(), format!("commit {} of {}", number + 1, commits.len()));
        let path = replay.folder.join(format!("{id}.json"));
        let stored = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice::<Report>(&bytes).ok());
        let resumed = stored.is_some();
        question.source = Source::Commit(id.clone());
        let judged =
            stored.map_or_else(|| verify(&question, &control.within(place)).map(|answer| answer.report), Ok);
        control.check()?;
        let (verdict, reason, mut codes) = match judged {
            Ok(report) => {
                if !resumed {
                    store::write(&path, store::json(&report).as_bytes())?;
                }
                (
                    report.verdict.to_string(),
                    report.reason,
                    report.findings.iter().map(|it| it.code).collect(),
                )
            }
            Err(error) => ("ERROR".to_owned(), error.cause, Vec::new()),
        };
        codes.dedup();
        *replay.verdicts.entry(verdict.clone()).or_default() += 1;
        codes.iter().for_each(|code| *replay.findings.entry(*code).or_default() += 1);
        let summary = String::from_utf8_lossy(commit.summary_bytes().unwrap_or_default()).into_owned();
        let replayed = Replayed { commit: id, summary, verdict, reason, codes, resumed };
        each(&replayed);
        replay.commits.push(replayed);
    }
    Ok(replay)
}

/// Reports are resumed only by a replay that would judge alike.
fn default_folder(question: &Question) -> Result<PathBuf> {
    let cache = question.cache_dir.clone().or_else(cache::default_folder);
    let cache = cache.ok_or_else(|| {
        Error::new("there is no cache folder to keep the reports in").cure("Give one with --out-dir.")
    })?;
    let project = question.folder.canonicalize().on("open", &question.folder)?;
    let settings = fs::read(project.join(crate::project::settings::FILE)).unwrap_or_default();
    let how =
        (env!("CARGO_PKG_VERSION"), &question.options, &question.access, std::env::var_os("VIRTUAL_ENV"));
    let key = text::digest([format!("{project:?} {how:?}").as_bytes(), &settings]);
    Ok(cache.join(format!("replay-{}", &key[..16])))
}
