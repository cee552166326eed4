//! Turns any way of naming a change into a [`Change`], and takes the snapshot that everything later reads.

pub mod checkout;
mod compare;
pub mod diff;
pub mod emit;
mod formats;
pub mod git;
mod given;
mod history;
pub mod large;
mod lfs;
mod line_ends;
mod merge;
pub mod renames;
mod settings_file;
pub mod siblings;
pub mod snapshot;
mod source;
pub mod state;
mod stored;
mod switch;
mod worktree;

use std::path::Path;

use checkout::Checkout;
use snapshot::Snapshot;
pub use source::{Against, Source, Work};

use crate::model::{Change, PerSide};
use crate::support::control::Control;
use crate::support::error::{Error, Result};

/// The name of the project's settings file.
pub const SETTINGS_FILE: &str = "verdiff.toml";

#[derive(Default)]
pub struct Intake {
    pub change: Change,
    /// The id that git gives, or would give, to the repository's tree on each side.
    pub trees: PerSide<String>,
    /// The base's settings file.
    pub settings: Option<Vec<u8>>,
    pub base_commit: Option<String>,
    pub head_commit: Option<String>,
}

/// Reads the change. From then on, `checkout` gives the same files whatever the user does to them.
pub fn read(source: &Source, checkout: &mut Checkout, scratch: &Path, control: &Control) -> Result<Intake> {
    checkout.snapshot = Snapshot::new(scratch)?;
    let mut intake = match source {
        Source::Nothing => given::read(checkout, control, |_| Ok(Change::default()))?,
        Source::Diff(bytes) => {
            given::read(checkout, control, |checkout| diff::read(bytes, &checkout.project, &checkout.prefix))?
        }
        Source::Files(files) => {
            given::read(checkout, control, |checkout| diff::whole::read(files, &checkout.project))?
        }
        Source::Local(work, against) => history::local(checkout, *work, against, control)?,
        Source::Commit(name) => history::commit(checkout, name, control)?,
    };
    siblings::drop_unshown(&mut intake.change, checkout);
    let is_empty = intake.change.files.is_empty() && intake.change.siblings.is_empty();
    if is_empty && !matches!(source, Source::Nothing) {
        return Err(nothing_changed(source, &intake.change.notes));
    }
    renames::pair(&mut intake.change);
    let index = match source {
        Source::Local(Work::Staged, _) => state::index_named_by_git(&checkout.top),
        _ => None,
    };
    checkout.complete_snapshot(&intake.change, index.as_deref(), control)?;
    Ok(intake)
}

fn nothing_changed(source: &Source, notes: &[String]) -> Error {
    let (reason, cure) = match source {
        Source::Local(Work::Staged, Against::Head) => {
            ("nothing is staged in this project.", "Stage the work with git add, or leave out --staged.")
        }
        _ => (
            "this project does not differ from the base.",
            "For committed work, name where it started: verdiff verify --base main",
        ),
    };
    Error::empty_change(&[&[reason.to_owned()], notes].concat().join(" ")).cure(cure)
}
