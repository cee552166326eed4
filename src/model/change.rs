//! A change as the rest of the pipeline sees it: each file's old and new contents.

use super::Side;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    File,
    Executable,
    /// The contents are the link's target.
    Link,
    /// The contents are the commit's id in hexadecimal.
    Submodule,
}

impl Mode {
    pub fn git(self) -> u32 {
        match self {
            Self::File => 0o100_644,
            Self::Executable => 0o100_755,
            Self::Link => 0o120_000,
            Self::Submodule => 0o160_000,
        }
    }

    pub fn from_git(mode: u32) -> Self {
        match mode & 0o170_000 {
            0o120_000 => Self::Link,
            0o160_000 => Self::Submodule,
            _ if mode & 0o100 != 0 => Self::Executable,
            _ => Self::File,
        }
    }

    pub fn is_regular(self) -> bool {
        matches!(self, Self::File | Self::Executable)
    }
}

/// One file on one side. The path is from the project's root, with `/` between its parts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version {
    pub path: String,
    pub mode: Mode,
    pub contents: Vec<u8>,
}

/// A file that was added, deleted, edited or renamed. At least one side is present.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileChange {
    pub old: Option<Version>,
    pub new: Option<Version>,
}

impl FileChange {
    pub fn on(&self, side: Side) -> Option<&Version> {
        match side {
            Side::Base => self.old.as_ref(),
            Side::Candidate => self.new.as_ref(),
        }
    }

    pub fn versions(&self) -> impl Iterator<Item = &Version> {
        self.old.iter().chain(&self.new)
    }

    /// The name that users know the file by: the new one, unless it was deleted.
    pub fn path(&self) -> &str {
        &self.versions().last().expect("a changed file exists on one side").path
    }
}

/// A changed file outside the project's folder. It is judged only if the suite loads or opens it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sibling {
    /// The path from the project's root, which starts with `../`.
    pub path: String,
    /// Its versions, or why they cannot be read. Both sides then have the file as it is listed.
    pub change: Result<FileChange, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Change {
    /// Sorted by [`FileChange::path`]. No path occurs twice on one side.
    pub files: Vec<FileChange>,
    /// The changed files outside the project that the suite is not known to use.
    pub siblings: Vec<Sibling>,
    /// What the user should know about how the change was read, one sentence each.
    pub notes: Vec<String>,
}

impl Change {
    pub fn readable_siblings(&self) -> impl Iterator<Item = &FileChange> {
        self.siblings.iter().filter_map(|sibling| sibling.change.as_ref().ok())
    }

    /// The files that each side has its own version of, whether they are judged or not.
    pub fn files_and_siblings(&self) -> impl Iterator<Item = &FileChange> {
        self.files.iter().chain(self.readable_siblings())
    }

    pub fn has_only_siblings(&self) -> bool {
        self.files.is_empty() && !self.siblings.is_empty()
    }
}
