//! Turns any way of naming a change into a [`Change`].

pub mod checkout;
pub mod diff;
pub mod emit;
pub mod files;
pub mod git;
pub mod line_ends;
pub mod renames;
pub mod state;

use std::fs;
use std::io::{ErrorKind, Read};
use std::path::Path;

use crate::intake::checkout::Checkout;
use crate::model::{Change, Side};
use crate::support::error::{Context, Error, Result};
use crate::support::limits;

/// The name of the project's settings file. Intake fetches its bytes, since they must come from the base.
pub const SETTINGS_FILE: &str = "verdiff.toml";

/// How the user named the change.
#[derive(Clone, Debug)]
pub enum Source {
    Diff(Vec<u8>),
    /// Paths, each with its whole new contents or none if it is deleted.
    Files(Vec<(String, Option<Vec<u8>>)>),
    /// The working tree against its merge base with this commit.
    Base(String),
    Uncommitted,
    /// A commit against its first parent, with the working tree's settings and ignored files.
    Commit(String),
    /// No change: the project as it is.
    Nothing,
}

pub struct Intake {
    pub change: Change,
    /// The side that the working tree holds.
    pub on_disk: Side,
    /// The base's settings file.
    pub settings: Option<Vec<u8>>,
    pub base_commit: Option<String>,
    pub head_commit: Option<String>,
}

impl Source {
    /// Reads a diff from a file, or from stdin for `-`.
    pub fn diff_from(path: &Path) -> Result<Self> {
        let input: Box<dyn Read> = if path == "-" {
            Box::new(std::io::stdin())
        } else {
            Box::new(fs::File::open(path).on("read the diff", path)?)
        };
        let mut bytes = Vec::new();
        // One byte past the limit is enough for the reader to refuse it.
        input.take(limits::DIFF_BYTES + 1).read_to_end(&mut bytes).on("read the diff", path)?;
        Ok(Self::Diff(bytes))
    }
}

pub fn read(source: &Source, checkout: &mut Checkout, scratch: &Path) -> Result<Intake> {
    let repository = checkout.repository()?;
    let head = repository.as_ref().map(git::head).transpose()?.flatten();
    let head_commit = head.as_ref().map(|commit| commit.id().to_string());
    let path = checkout.project.join(SETTINGS_FILE);
    let from_disk = |change| -> Result<Intake> {
        let settings = settings_on_disk(&path)?;
        let (base_commit, head_commit) = (head_commit.clone(), head_commit.clone());
        Ok(Intake { change, on_disk: Side::Base, settings, base_commit, head_commit })
    };
    let mut intake = match (source, &repository) {
        (Source::Nothing, _) => return from_disk(Change::default()),
        (Source::Diff(bytes), _) => from_disk(diff::read(bytes, &checkout.project, &checkout.prefix)?)?,
        (Source::Files(files), _) => from_disk(diff::whole::read(files, &checkout.project)?)?,
        (_, None) => {
            return Err(Error::new(
                "this folder is in no git repository, so there is nothing to compare it with",
            )
            .cure("Give the change as a diff: verdiff verify --diff FILE"));
        }
        (Source::Commit(name), Some(repository)) => {
            let commit = git::resolve(repository, name)?;
            let parent = git::parent(&commit)?;
            let (base_commit, head_commit) =
                (parent.as_ref().map(|it| it.id().to_string()), Some(commit.id().to_string()));
            let settings = from_disk(Change::default())?.settings;
            git::turn_back(checkout, repository, &commit, scratch)?;
            let change = git::read(checkout, repository, parent.as_ref())?;
            Intake { change, on_disk: Side::Candidate, settings, base_commit, head_commit }
        }
        (_, Some(repository)) => {
            let (policy, base) = match source {
                Source::Base(name) => {
                    let named = git::resolve(repository, name)?;
                    let base = git::merge_base(repository, &named, name)?;
                    (Some(named), Some(base))
                }
                _ => (head.clone(), head.clone()),
            };
            let path = format!("{}{SETTINGS_FILE}", checkout.prefix);
            let file = policy.map(|commit| git::file_at(repository, &commit, &path)).transpose()?.flatten();
            let settings =
                file.map(|it| if it.mode.is_regular() { Ok(it.contents) } else { Err(not_a_file()) });
            Intake {
                change: git::read(checkout, repository, base.as_ref())?,
                on_disk: Side::Candidate,
                settings: settings.transpose()?,
                base_commit: base.map(|commit| commit.id().to_string()),
                head_commit,
            }
        }
    };
    if intake.change.files.is_empty() {
        let cause = ["this project does not differ from the base.".to_owned()];
        return Err(Error::empty_change(&[&cause, &intake.change.notes[..]].concat().join(" "))
            .cure("For committed work, name where it started: verdiff verify --base main"));
    }
    renames::pair(&mut intake.change);
    Ok(intake)
}

fn settings_on_disk(path: &Path) -> Result<Option<Vec<u8>>> {
    match path.symlink_metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Ok(metadata) if !metadata.is_file() => return Err(not_a_file()),
        _ => {}
    }
    let (file, mut bytes) = (fs::File::open(path).on("read", path)?, Vec::new());
    file.take(limits::SETTINGS_BYTES + 1).read_to_end(&mut bytes).on("read", path)?;
    Ok(Some(bytes))
}

/// A link could lead to one of the user's secrets, which a syntax error would then quote.
fn not_a_file() -> Error {
    Error::new(format!("{SETTINGS_FILE} is not a plain file"))
        .cure("Replace it with one. Links are not followed.")
}
