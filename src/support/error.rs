//! The reasons for which verdiff gives no verdict. Each ends the program with exit code 2.

use std::fmt::Display;
use std::path::Path;

pub type Result<T> = std::result::Result<T, Error>;

/// A cause, in the user's terms, and the cure where one is known.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Error {
    pub cause: String,
    pub cure: Option<String>,
    pub kind: ErrorKind,
}

/// Marks the errors that a caller handles in a way of its own, so that none has to search a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The change was read, and it alters no file of the project.
    EmptyChange,
    Other,
}

impl Error {
    pub fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), cure: None, kind: ErrorKind::Other }
    }

    /// The error for a change that alters no file. `reason` completes "the change is empty:".
    pub fn empty_change(reason: &str) -> Self {
        Self { kind: ErrorKind::EmptyChange, ..Self::new(format!("the change is empty: {reason}")) }
    }

    pub fn cure(mut self, cure: impl Into<String>) -> Self {
        self.cure = Some(cure.into());
        self
    }
}

impl From<git2::Error> for Error {
    fn from(error: git2::Error) -> Self {
        Self::new(format!("git: {}", error.message()))
    }
}

/// Says what was being done to which file when a library call failed.
pub trait Context<T> {
    fn on(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T, E: Display> Context<T> for std::result::Result<T, E> {
    fn on(self, verb: &str, path: &Path) -> Result<T> {
        self.map_err(|error| Error::new(format!("cannot {verb} {}: {error}", path.display())))
    }
}
