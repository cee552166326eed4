//! Looks at the files outside the checkout that a suite can read, such as tools, packages and bound folders.

use std::collections::VecDeque;
use std::fs::{self, Metadata};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use crate::model::text;

/// Only this many of a folder's files are looked at, the shallowest first, so that a look stays cheap.
const MOST_FILES: usize = 20_000;
/// Running a tool writes to these, and what they hold follows from the files beside them.
const DERIVED: [&str; 3] = ["__pycache__", ".cache", ".git"];

/// Whether the time at which a file was written counts as part of it. Each CI job installs the same files anew.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FileTimes {
    #[default]
    Heeded,
    Ignored,
}

impl FileTimes {
    pub fn heeded<T>(self, time: T) -> Option<T> {
        (self == Self::Heeded).then_some(time)
    }
}

/// A digest that changes when a file at or below `top` comes, goes or is written. `passed_over` is left out.
pub fn stamp(top: &Path, passed_over: &Path, times: FileTimes) -> String {
    let stamp_one = |(path, metadata): (PathBuf, Metadata)| {
        if metadata.is_dir() {
            format!("{path:?}")
        } else {
            format!(
                "{path:?} {} {} {:?}",
                metadata.mode(),
                metadata.len(),
                times.heeded(metadata.modified().ok())
            )
        }
    };
    text::digest(files(top, Some(passed_over)).into_iter().map(stamp_one))
}

/// Whether a socket or a pipe lies at or below `top`. A read-only mount does not keep a run from using one.
pub fn holds_a_channel(top: &Path) -> bool {
    let mut kinds = files(top, None).into_iter().map(|(_, metadata)| metadata.file_type());
    kinds.any(|kind| kind.is_socket() || kind.is_fifo())
}

/// A link stands for what it leads to, but a linked folder below `top` is not entered.
fn files(top: &Path, passed_over: Option<&Path>) -> Vec<(PathBuf, Metadata)> {
    let mut found = Vec::new();
    let mut waiting = VecDeque::from_iter(top.canonicalize());
    while found.len() < MOST_FILES
        && let Some(path) = waiting.pop_front()
    {
        let Ok(metadata) = path.metadata() else { continue };
        if metadata.is_dir() && !path.is_symlink() && Some(&*path) != passed_over {
            let entries = fs::read_dir(&path).into_iter().flatten().flatten();
            let own = entries.filter(|entry| !DERIVED.iter().any(|name| entry.file_name() == *name));
            let mut inside: Vec<PathBuf> = own.map(|entry| entry.path()).collect();
            inside.sort();
            waiting.extend(inside);
        }
        found.push((path, metadata));
    }
    found
}

#[cfg(test)]
mod tests {
    use std::os::unix::net::UnixListener;

    use super::*;

    #[test]
    fn a_stamp_follows_the_files_and_not_what_is_derived_or_passed_over() {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap();
        for name in ["package/__pycache__", "checkout"] {
            fs::create_dir_all(top.join(name)).unwrap();
        }
        let after_writing = |name: &str, contents: &str| {
            fs::write(top.join(name), contents).unwrap();
            stamp(&top, &top.join("checkout"), FileTimes::Heeded)
        };
        let first = after_writing("package/module", "1");
        assert_eq!(after_writing("package/__pycache__/module", "1"), first);
        assert_eq!(after_writing("checkout/module", "1"), first);
        assert_ne!(after_writing("package/module", "22"), first);
    }

    #[test]
    fn a_socket_is_found_below_a_folder() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("run")).unwrap();
        assert!(!holds_a_channel(folder.path()));
        let _listener = UnixListener::bind(folder.path().join("run/socket")).unwrap();
        assert!(holds_a_channel(folder.path()));
    }
}
