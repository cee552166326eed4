//! Keeps the evidence of green base runs, in a folder that no suite can see.

use std::fs::{self, File};
use std::io::{BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::model::Run;

const KEPT_RUNS: usize = 64;
const ENDING: &str = ".base.json";

pub fn default_folder() -> Option<PathBuf> {
    let named = |variable| std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    Some(named("XDG_CACHE_HOME").or_else(|| Some(named("HOME")?.join(".cache")))?.join("verdiff"))
}

/// The cache only saves time, so nothing that goes wrong with it is an error.
pub struct Cache {
    pub folder: PathBuf,
}

impl Cache {
    fn path(&self, key: &str) -> PathBuf {
        self.folder.join(format!("{key}{ENDING}"))
    }

    pub fn has(&self, key: &str) -> bool {
        self.path(key).exists()
    }

    pub fn get(&self, key: &str) -> Option<Run> {
        let file = File::open(self.path(key)).ok()?;
        file.set_modified(SystemTime::now()).ok();
        let run: Run = serde_json::from_reader(BufReader::new(file)).ok()?;
        run.is_consistent().then_some(Run { cached: true, ..run })
    }

    pub fn put(&self, key: &str, run: &Run) {
        // A suite's output may hold the values of passed variables, and no green base needs it.
        let run = Run { output: String::new(), ..run.clone() };
        let write = || -> std::io::Result<()> {
            fs::create_dir_all(&self.folder)?;
            let file = tempfile::NamedTempFile::new_in(&self.folder)?;
            let mut writer = BufWriter::new(file.as_file());
            serde_json::to_writer(&mut writer, &run)?;
            writer.flush()?;
            drop(writer);
            file.persist(self.path(key))?;
            Ok(())
        };
        if let Err(error) = write() {
            tracing::debug!("cannot write to the cache in {}: {error}", self.folder.display());
        }
        evict(&self.folder);
    }
}

fn evict(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let runs = entries.filter(|entry| entry.file_name().to_string_lossy().ends_with(ENDING));
    let mut runs: Vec<_> =
        runs.filter_map(|run| Some((run.metadata().ok()?.modified().ok()?, run.path()))).collect();
    runs.sort();
    for (_, path) in runs.iter().rev().skip(KEPT_RUNS) {
        fs::remove_file(path).ok();
    }
}
