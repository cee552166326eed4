//! Runs a command where it can do no harm. The only module that starts processes.

mod bubblewrap;
mod environment;
mod process;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use bubblewrap::Mount;
use clap::{Args, ValueEnum};
use environment::Environment;
pub use process::Finished;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::control::Control;
use crate::error::{Context, Error, Result};
use crate::evidence::Exit;

/// Where verdiff's own files appear inside the sandbox.
const INSIDE: &str = "/run/verdiff";
/// Says that the sandbox came up, then runs the set-up (`$1`) and the command (`$2`).
const SCRIPT: &str = r#": >"$VERDIFF_RUN/out/started" && /bin/sh -c "$1" && exec /bin/sh -c "$2""#;
/// With less than this free, a run may have failed for want of space.
const LEAST_FREE_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Isolation {
    /// A read-only system, a hidden home folder and no network
    #[default]
    Bubblewrap,
    /// Only a private tree, a clean environment and process clean-up: for code that you trust
    Copy,
}

/// What the user opens to the suite. It comes from the command line only.
#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Sandbox")]
pub struct Access {
    /// Pass this environment variable to the suite
    #[arg(long, value_name = "NAME")]
    pub pass_env: Vec<String>,
    /// Show this file, folder or socket to the suite, read-only; PATH:rw lets it write
    #[arg(long, value_name = "PATH")]
    pub bind: Vec<String>,
    /// Let the suite use the network. Runs then go one at a time
    #[arg(long)]
    pub allow_network: bool,
    /// How the suite is confined
    #[arg(long, default_value = "bubblewrap")]
    pub isolation: Isolation,
    /// Files that stay unreadable whatever is opened, by their real paths.
    #[arg(skip)]
    pub secrets: Vec<PathBuf>,
}

/// One command to run.
pub struct Launch {
    /// Holds the run's `plan`, which it reads, and `out`, which it writes.
    pub folder: PathBuf,
    pub setup: Option<String>,
    pub command: String,
    /// As the command sees it.
    pub directory: PathBuf,
    pub variables: BTreeMap<String, String>,
    pub mounts: Vec<Mount>,
    /// What must stay readable though it may lie in a hidden folder.
    pub reveal: Vec<PathBuf>,
    /// False only for commands that run none of the project's code.
    pub hides: bool,
    pub limit: Duration,
}

impl Launch {
    pub fn prepend(&mut self, variable: &str, folder: &Path) {
        let rest = self.variables.get(variable).filter(|rest| !rest.is_empty());
        let value = format!("{}{}", folder.display(), rest.map_or(String::new(), |rest| format!(":{rest}")));
        self.variables.insert(variable.to_owned(), value);
    }

    /// Writes a part of the plan for the instruments.
    pub fn plan(&self, name: &str, part: &impl Serialize) -> Result<()> {
        let path = self.folder.join(format!("plan/{name}.json"));
        fs::write(&path, serde_json::to_vec(part).on("write", &path)?).on("write", &path)
    }
}

pub struct Sandbox {
    pub access: Access,
    pub environment: Environment,
    pub control: Control,
    /// `None` under `--isolation copy`.
    walls: Option<bubblewrap::Walls>,
}

impl Sandbox {
    /// `private` are verdiff's own folders, which no suite may see.
    pub fn new(access: &Access, private: &[&Path], control: &Control) -> Result<Self> {
        let environment = Environment::new(&access.pass_env)?;
        let confined = access.isolation == Isolation::Bubblewrap;
        let walls = confined.then(|| bubblewrap::Walls::new(access, private)).transpose()?;
        Ok(Self { access: access.clone(), environment, control: control.clone(), walls })
    }

    pub fn is_confined(&self) -> bool {
        self.walls.is_some()
    }

    pub fn hides(&self, path: &Path) -> bool {
        self.walls.as_ref().is_some_and(|walls| walls.hides(path))
    }

    pub fn shares_the_network(&self) -> bool {
        self.access.allow_network || !self.is_confined()
    }

    /// Where a command finds one of verdiff's own folders, given a mount of it there.
    pub fn place(&self, folder: &Path, name: &str) -> PathBuf {
        if self.is_confined() { Path::new(INSIDE).join(name) } else { folder.to_owned() }
    }

    /// Makes the run's folder, and a launch that does nothing yet.
    pub fn launch(&self, folder: PathBuf, command: String, limit: Duration) -> Result<Launch> {
        for part in ["plan", "out", "home", "tmp"] {
            fs::create_dir_all(folder.join(part)).on("create", &folder)?;
        }
        let seen = self.place(&folder, "run");
        let (home, tmp) = match &self.walls {
            Some(walls) => (walls.home.clone(), PathBuf::from("/tmp")),
            None => (folder.join("home"), folder.join("tmp")),
        };
        let mut variables = self.environment.passed.clone();
        for (name, path) in [("HOME", &home), ("TMPDIR", &tmp), ("VERDIFF_RUN", &seen)] {
            variables.insert(name.to_owned(), path.display().to_string());
        }
        let mounts = vec![
            Mount::ReadOnly { from: folder.join("plan"), at: seen.join("plan") },
            Mount::Writable { from: folder.join("out"), at: seen.join("out") },
        ];
        let (directory, reveal) = (seen.join("out"), Vec::new());
        Ok(Launch { folder, setup: None, command, directory, variables, mounts, reveal, hides: true, limit })
    }

    /// `watch` is called a few times a second, and ends the run by failing.
    pub fn run(&self, launch: &Launch, watch: &mut dyn FnMut() -> Result<()>) -> Result<Finished> {
        let mut command = match &self.walls {
            Some(walls) => {
                let mut command = walls.command(launch)?;
                command.arg("/bin/sh");
                command
            }
            None => {
                let mut command = tokio::process::Command::new("/bin/sh");
                command.current_dir(&launch.directory);
                command
            }
        };
        let setup = launch.setup.as_deref().unwrap_or(":");
        command.args(["-c", SCRIPT, "sh", setup, &launch.command]).env_clear().envs(&launch.variables);
        tracing::debug!(command = launch.command, folder = %launch.folder.display(), "starting");
        let mark = (!self.is_confined()).then(|| format!("VERDIFF_RUN={}", launch.folder.display()));
        let finished =
            self.control.block_on(process::run(command, launch.limit, mark, &self.control, watch))?;
        let space = rustix::fs::statvfs(&launch.folder).on("measure", &launch.folder)?;
        let is_full = space.f_bavail.saturating_mul(space.f_frsize) < LEAST_FREE_BYTES;
        let ran_out = finished.exit != Exit::Success && finished.output.contains("[Errno 28] No space left");
        if is_full || ran_out && space.f_bavail.saturating_mul(space.f_frsize) < 1024 * LEAST_FREE_BYTES {
            return Err(Error::new(format!("the disk that holds {} is full", launch.folder.display()))
                .cure("Free some space, or point TMPDIR at another disk."));
        }
        if finished.exit != Exit::TimedOut && !launch.folder.join("out/started").exists() {
            return Err(bubblewrap::refusal(finished.output.trim()));
        }
        Ok(finished)
    }
}
