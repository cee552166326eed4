//! Keeps bytecode for an environment that has none, as uv's have not. The suite sees its packages read-only, so
//! each of its processes would compile them anew.
//!
//! A run only says which modules it missed. They are compiled where none of the project's code runs, so no suite
//! can leave code for the next. All of this only saves time, so nothing that goes wrong is an error.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::instruments;
use super::survey::Survey;
use crate::exec::sandbox::{Launch, Mount, Sandbox};
use crate::support::error::{Context, Result};
use crate::support::{limits, store};

const FOLDER: &str = "verdiff-bytecode";
const KEPT_ENVIRONMENTS: usize = 8;
const TIME_LIMIT: Duration = Duration::from_secs(300);

/// The bytecode of one environment, each file below `folder` at the absolute path where Python looks for it.
pub struct Bytecode {
    folder: PathBuf,
}

impl Bytecode {
    /// `key` changes whenever a package does.
    pub fn of(cache: &Path, key: &str) -> Self {
        Self { folder: cache.join(FOLDER).join(key) }
    }

    /// Shows the run what there is, and returns where it is to look.
    pub fn equip(&self, sandbox: &Sandbox, launch: &mut Launch) -> PathBuf {
        let seen = sandbox.place(&self.folder, "bytecode");
        // Eviction goes by this time.
        if File::open(&self.folder).and_then(|folder| folder.set_modified(SystemTime::now())).is_ok() {
            launch.mounts.push(Mount::ReadOnly { from: self.folder.clone(), at: seen.clone() });
        }
        seen
    }

    /// Compiles what the run that wrote `out` missed.
    pub fn complete(&self, out: &Path, survey: &Survey, runtime: &Path, sandbox: &Sandbox) {
        let list = out.join("uncompiled");
        if list.symlink_metadata().is_ok_and(|metadata| metadata.is_file())
            && let Err(error) = self.compile(&list, survey, runtime, sandbox)
        {
            tracing::debug!("cannot keep bytecode in {}: {}", self.folder.display(), error.cause);
        }
    }

    fn compile(&self, list: &Path, survey: &Survey, runtime: &Path, sandbox: &Sandbox) -> Result<()> {
        let list_text = String::from_utf8_lossy(&store::read(list, limits::EVENT_BYTES)?).into_owned();
        let is_of_a_package = |path: &&Path| {
            path.components().all(|part| part != Component::ParentDir)
                && survey.site_packages.iter().any(|site| path.starts_with(site))
        };
        let wanted: BTreeSet<&Path> = list_text.lines().map(Path::new).filter(is_of_a_package).collect();
        fs::create_dir_all(&self.folder).on("create", &self.folder)?;
        let (seen, seen_runtime) =
            (sandbox.place(&self.folder, "bytecode"), sandbox.place(runtime, "python"));
        let script = seen_runtime.join("precompile.py");
        let words = [survey.executable.as_path(), "-I".as_ref(), "-S".as_ref(), &script, &seen];
        let command = shlex::try_join(words.iter().filter_map(|word| word.to_str())).on("run", &script)?;
        let folder = list.with_file_name("").with_file_name("precompile");
        let mut launch = sandbox.launch(folder, command, TIME_LIMIT)?;
        launch.has_network = false;
        launch.plan("uncompiled", &wanted)?;
        instruments::reveal(survey, &mut launch);
        launch.mounts.push(Mount::ReadOnly { from: runtime.to_owned(), at: seen_runtime });
        launch.mounts.push(Mount::Writable { from: self.folder.clone(), at: seen });
        sandbox.run(&launch)?;
        store::evict(&self.folder.with_file_name(""), KEPT_ENVIRONMENTS, |_| true);
        Ok(())
    }
}
