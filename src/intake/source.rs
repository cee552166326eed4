//! The ways in which a user can name a change.

use std::fs;
use std::io::Read;
use std::path::Path;

use crate::support::error::{Context, Result};
use crate::support::limits;

#[derive(Clone, Debug)]
pub enum Source {
    Diff(Vec<u8>),
    /// Paths, each with its whole new contents or none if it is deleted.
    Files(Vec<(String, Option<Vec<u8>>)>),
    /// The user's own work, compared with a commit.
    Local(Work, Against),
    /// A commit against its first parent, with the working tree's settings and ignored files.
    Commit(String),
    /// No change: the project as it is.
    Nothing,
}

/// Where the candidate's files come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    /// The files on disk, untracked ones included.
    WorkingTree,
    /// What `git commit` would record.
    Staged,
}

/// Which commit is the base.
#[derive(Clone, Debug)]
pub enum Against {
    Head,
    /// The commit at which the work left this branch.
    MergeBase(String),
    /// This branch as it is now. The candidate is then the merge of the work into it.
    Tip(String),
}

impl Source {
    /// The working tree, against its merge base with `base` or else against `HEAD`.
    pub fn working_tree(base: Option<String>) -> Self {
        Self::Local(Work::WorkingTree, base.map_or(Against::Head, Against::MergeBase))
    }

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
