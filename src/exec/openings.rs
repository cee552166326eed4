//! Finds out which files of a private tree a run leaves unopened, whatever program it is that reads them.
//!
//! The kernel reports each opening, through any mount. Access times would not do, since a file system may be
//! mounted without them.

use std::collections::{BTreeSet, HashMap};
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::path::Path;

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

/// Whatever goes wrong, a file counts as opened. That only costs runs.
pub struct Openings {
    events: Option<OwnedFd>,
    /// Each file's path in the project, by the number of its watch.
    watched: HashMap<i32, String>,
}

impl Openings {
    /// Begins to watch those of the files that exist under `root`.
    pub fn watch<'a>(root: &Path, paths: impl IntoIterator<Item = &'a str>) -> Self {
        let mut paths = paths.into_iter().peekable();
        let events =
            paths.peek().and_then(|_| inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).ok());
        let flags = WatchFlags::OPEN | WatchFlags::ONESHOT | WatchFlags::DONT_FOLLOW;
        let watch = |path: &str| {
            let number = inotify::add_watch(events.as_ref()?, root.join(path), flags).ok()?;
            Some((number, path.to_owned()))
        };
        Self { watched: paths.filter_map(watch).collect(), events }
    }

    /// The watched files that nothing has opened, replaced or deleted.
    pub fn unopened(mut self) -> BTreeSet<String> {
        let Some(events) = &self.events else { return BTreeSet::new() };
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut reader = inotify::Reader::new(events, &mut buffer);
        loop {
            match reader.next() {
                Ok(event) if !event.events().contains(ReadFlags::QUEUE_OVERFLOW) => {
                    self.watched.remove(&event.wd());
                }
                Err(Errno::AGAIN) => return self.watched.into_values().collect(),
                Ok(_) | Err(_) => return BTreeSet::new(),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::process::Command;

    use super::*;

    #[test]
    fn a_child_process_is_seen_to_open_a_file_and_listing_it_is_not_opening() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["read", "listed"] {
            fs::write(folder.path().join(name), "text").unwrap();
        }
        let openings = Openings::watch(folder.path(), ["read", "listed", "absent"]);
        let child = Command::new("sh").args(["-c", "cat read; ls -l"]).current_dir(folder.path()).output();
        assert!(child.unwrap().status.success());
        assert_eq!(openings.unopened(), BTreeSet::from(["listed".to_owned()]));
    }
}
