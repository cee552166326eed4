//! The folder in which cargo builds a project. It outlives the runs, which take turns with it.
//!
//! Cargo rebuilds a crate if one of its files is newer than its last build. A fresh tree's times say nothing of
//! that, so each file is given the time at which the folder first saw it as it is now.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::model::hash;
use crate::support::control::Control;
use crate::support::error::{Context, Result};
use crate::support::{limits, store};

const FOLDER: &str = "verdiff-builds";
/// Builds are large, so only those that were used last are kept.
const MOST_KEPT: usize = 4;
const PAUSE: Duration = Duration::from_millis(10);
/// The kernel stamps files by a clock that lags by up to a tick.
const TICK: Duration = Duration::from_millis(20);
/// The runtime makes this file in `target` once it has built a crate of the tree that all lanes share.
pub const SHARED_MARK: &str = "verdiff/shared";

/// The runs of one lane differ little, so the compiler can keep most of its work. Cargo keeps the workspace's
/// own crates apart for each lane, and shares the dependencies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Lane {
    Base,
    Candidate,
    Plain,
    Mutants,
}

pub struct Builds {
    pub folder: PathBuf,
}

/// What each lane last built.
#[derive(Default, Serialize, Deserialize)]
struct History {
    lanes: BTreeMap<Lane, BTreeMap<PathBuf, Stamp>>,
    last: Option<(Lane, PathBuf)>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Stamp {
    digest: u64,
    since: SystemTime,
}

/// A tree, as one run is to build it.
pub struct Build<'a> {
    pub lane: Lane,
    /// The top of the tree on disk, and as the run sees it.
    pub top: &'a Path,
    pub seen: &'a Path,
    /// By its path from the top, a digest of the text that is compiled in a file's place.
    pub substitutes: BTreeMap<PathBuf, u64>,
    /// What the compiler or a build script does while it builds is evidence, so all of the tree must be built.
    pub is_watched: bool,
}

impl Builds {
    pub fn of(cache: &Path, key: &str) -> Self {
        Self { folder: cache.join(FOLDER).join(&key[..24]) }
    }

    pub fn target(&self) -> PathBuf {
        self.folder.join("target")
    }

    /// Waits until no other run uses the folder. It is this run's until the file is closed.
    pub fn take_turn(&self, control: &Control) -> Result<File> {
        let is_new = !self.folder.exists();
        fs::create_dir_all(self.target()).on("create", &self.folder)?;
        let lock = File::open(&self.folder).on("open", &self.folder)?;
        while let Err(error) = lock.try_lock() {
            if let TryLockError::Error(error) = error {
                return Err(error).on("lock", &self.folder);
            }
            control.check()?;
            std::thread::sleep(PAUSE);
        }
        lock.set_modified(SystemTime::now()).on("write", &self.folder)?;
        if is_new {
            store::evict(&self.folder.with_file_name(""), MOST_KEPT, |_| true);
        }
        Ok(lock)
    }

    /// Sets the time of each file of the tree, so that cargo rebuilds what differs from the lane's last build.
    pub fn stamp(&self, build: &Build) -> Result<()> {
        let path = self.folder.join("history.json");
        let known = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let mut history: History = known.unwrap_or_default();
        let digests = digests(build);
        let old = history.lanes.remove(&build.lane).unwrap_or_default();
        let is_the_same = |file: &PathBuf| old.get(file).is_some_and(|stamp| stamp.digest == digests[file]);
        // Cargo does not know of every file that a macro or a build script reads, or looks for.
        let only_source_differs = old.keys().eq(digests.keys())
            && digests
                .keys()
                .all(|file| is_the_same(file) || file.extension().is_some_and(|ending| ending == "rs"));
        let is_as_it_was_left = history.last.as_ref().is_some_and(|(lane, seen)| {
            seen == build.seen && (*lane == build.lane || !self.target().join(SHARED_MARK).exists())
        });
        if history.last.as_ref().is_some_and(|(_, seen)| seen != build.seen) {
            history.lanes.clear();
        }
        let keeps_times = only_source_differs && is_as_it_was_left && !build.is_watched;
        let now = SystemTime::now();
        let mut stamps = BTreeMap::new();
        for (file, &digest) in &digests {
            let stamp =
                if keeps_times && is_the_same(file) { old[file] } else { Stamp { digest, since: now } };
            // A file that cannot be opened is one that no compiler can read.
            File::open(build.top.join(file)).and_then(|file| file.set_modified(stamp.since)).ok();
            stamps.insert(file.clone(), stamp);
        }
        history.lanes.insert(build.lane, stamps);
        history.last = Some((build.lane, build.seen.to_owned()));
        // What is built from now on must count as newer than these files.
        std::thread::sleep(TICK.saturating_sub(now.elapsed().unwrap_or_default()));
        fs::write(&path, serde_json::to_vec(&history).on("write", &path)?).on("write", &path)
    }
}

fn digests(build: &Build) -> BTreeMap<PathBuf, u64> {
    let entries =
        WalkDir::new(build.top).into_iter().filter_entry(|entry| entry.file_name() != ".git").flatten();
    let digest = |entry: walkdir::DirEntry| {
        let (path, metadata) = (entry.path().strip_prefix(build.top).ok()?, entry.metadata().ok()?);
        let contents = match metadata.len() {
            _ if !metadata.is_file() => return None,
            ..limits::SOURCE_BYTES => hash(&fs::read(entry.path()).ok()),
            length => hash(&(length, metadata.modified().ok())),
        };
        Some((path.to_owned(), hash(&(contents, build.substitutes.get(path)))))
    };
    entries.filter(|entry| entry.path().to_str().is_some()).filter_map(digest).collect()
}
