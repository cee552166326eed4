//! Keeps the evidence of green runs, in a folder that no suite can see.
//!
//! The cache only saves time, so nothing that goes wrong with it is an error.

use std::fs::{self, DirEntry, File};
use std::io::{self, BufReader, BufWriter, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::exec::outside::FileTimes;
use crate::model::{Run, Unprobed};
use crate::support::store;

const KEPT_RUNS: usize = 64;
/// An entry's file is named by these, with the key between them.
const START: &str = "verdiff-";
const ENDING: &str = ".base.json";
const KEY_DIGITS: usize = 64;

pub fn default_folder() -> Option<PathBuf> {
    let named = |variable| std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    let caches = named("XDG_CACHE_HOME").or_else(|| Some(named("HOME")?.join(".cache")))?;
    Some(caches.join("verdiff"))
}

pub struct Cache {
    /// The user may name any folder, so it may hold files of theirs.
    pub folder: PathBuf,
    pub times: FileTimes,
}

impl Cache {
    /// The place of the run with this key, which is a SHA-256 digest in hexadecimal.
    pub(super) fn entry(&self, key: &str) -> Entry {
        Entry { path: self.folder.join(format!("{START}{key}{ENDING}")), folder: self.folder.clone() }
    }
}

/// A green run of a whole suite, and the code that it left without probes.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct CachedBase {
    pub run: Run,
    pub unprobed: Vec<Unprobed>,
}

/// The place of one run in the cache.
pub(super) struct Entry {
    folder: PathBuf,
    path: PathBuf,
}

impl Entry {
    pub fn read(&self) -> Option<CachedBase> {
        let file = File::open(&self.path).ok()?;
        // Eviction goes by this time, so that it keeps the runs that are in use.
        file.set_modified(SystemTime::now()).ok();
        let CachedBase { run, unprobed } = serde_json::from_reader(BufReader::new(file)).ok()?;
        run.is_consistent().then_some(CachedBase { run: Run { cached: true, ..run }, unprobed })
    }

    pub fn forget(&self) {
        fs::remove_file(&self.path).ok();
    }

    pub fn write(&self, run: &Run, unprobed: &[Unprobed]) {
        // A suite's output may hold the values of passed variables, and no green base needs it.
        let mut run = Run { output: String::new(), ..run.clone() };
        run.tests.iter_mut().for_each(|test| test.is_carried = false);
        if let Err(error) = self.replace_with(&CachedBase { run, unprobed: unprobed.to_vec() }) {
            tracing::debug!("cannot write to the cache in {}: {error}", self.folder.display());
        }
        store::evict(&self.folder, KEPT_RUNS, is_entry);
    }

    fn replace_with(&self, base: &CachedBase) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let file = tempfile::NamedTempFile::new_in(&self.folder)?;
        let mut writer = BufWriter::new(file.as_file());
        serde_json::to_writer(&mut writer, base)?;
        writer.flush()?;
        drop(writer);
        file.persist(&self.path)?;
        Ok(())
    }
}

fn is_entry(file: &DirEntry) -> bool {
    let name = file.file_name();
    let key = name.to_str().and_then(|name| name.strip_prefix(START)?.strip_suffix(ENDING));
    key.is_some_and(|key| key.len() == KEY_DIGITS && key.bytes().all(|digit| digit.is_ascii_hexdigit()))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::model::text;

    #[test]
    fn eviction_removes_only_the_oldest_of_verdiffs_own_files() {
        let folder = tempfile::tempdir().unwrap();
        let entry = |number: usize| {
            Cache { folder: folder.path().to_owned(), times: FileTimes::Heeded }
                .entry(&text::digest([number.to_string()]))
        };
        let make_old =
            |path: &Path| File::create(path).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        let digest_named = format!("{}.base.json", text::digest(["theirs"]));
        let theirs = ["tsconfig.base.json", "verdiff-settings.base.json", &digest_named];
        for name in theirs {
            make_old(&folder.path().join(name));
        }
        make_old(&entry(0).path);

        for number in 1..=KEPT_RUNS {
            entry(number).write(&Run::default(), &[]);
        }

        assert!(!entry(0).path.exists());
        assert!((1..=KEPT_RUNS).all(|number| entry(number).read().is_some()));
        assert!(theirs.iter().all(|name| folder.path().join(name).exists()));
    }
}
