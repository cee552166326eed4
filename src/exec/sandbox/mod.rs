//! Runs a command where it can do no harm. The only module that starts processes.

mod bubblewrap;
mod disk;
mod environment;
pub mod forward;
mod large;
mod process;
mod sockets;
mod view;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, ValueEnum};
use environment::Environment;
pub use process::{Finished, Watch, kill_runs_in};
use serde::{Deserialize, Serialize};
use tokio::process::Command;
pub use view::Mount;
use view::View;

use crate::exec::outside;
use crate::model::{Change, Exit, Phase};
use crate::support::control::Control;
use crate::support::error::{Context, Error, Result};

/// Where verdiff's own files appear inside the sandbox.
const INSIDE: &str = "/run/verdiff";
/// Says that the sandbox came up, then runs the steps, which are its arguments from `$2` on. A step that
/// fails before the last leaves a file, named by the number of steps that were left with it.
const SCRIPT: &str = r#"exec </dev/null
: >"$VERDIFF_RUN/out/started" || exit
while shift && [ $# -gt 1 ]; do
    /bin/sh -c "$1" || { code=$?; : >"$VERDIFF_RUN/out/failed-$#"; exit $code; }
done
exec /bin/sh -c "$1""#;
/// Kills the processes `$1` when verdiff closes the pipe that arrives as stdout, as it also does by dying.
/// bubblewrap's `--die-with-parent` is not enough, since it misses a death during its own start-up. The
/// watchdog runs as a grandchild, so that a test which waits for all its children does not wait for it.
const WATCHDOG: &str =
    r#"exec 3<&1 >&2; ( (read -r _ <&3; kill -s KILL -- "$1") >/dev/null 2>&1 & ); exec 3<&-"#;
/// A socket may close between being listed and being covered up, which bubblewrap takes as an error.
const ATTEMPTS: usize = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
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
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub pass_env: Vec<String>,
    /// Show this file, folder or socket to the suite, read-only; PATH:rw lets it write
    #[arg(long, value_name = "PATH")]
    pub bind: Vec<String>,
    /// Let the suite use the network. Runs then go one at a time
    #[arg(long)]
    pub allow_network: bool,
    /// Let the suite reach this port of localhost, and no other network. Runs then go one at a time
    #[arg(long, value_name = "PORT", value_delimiter = ',', value_parser = clap::value_parser!(u16).range(1..))]
    pub forward: Vec<u16>,
    /// A shell command that installs each side's dependencies, with the network, before any test runs
    #[arg(long, value_name = "CMD")]
    pub install: Option<String>,
    /// How the suite is confined
    #[arg(long, default_value = "bubblewrap")]
    pub isolation: Isolation,
    /// Files that stay unreadable whatever is opened, by their real paths.
    #[arg(skip)]
    pub secrets: Vec<PathBuf>,
}

/// One shell command of a run.
#[derive(Debug)]
struct Step {
    phase: Phase,
    command: String,
}

/// The steps of one run, and the sandbox that they share.
pub struct Launch {
    /// Holds the run's `plan`, which it reads, and `out`, which it writes.
    pub folder: PathBuf,
    /// They are in the order of their phases, and the last is the test command.
    steps: Vec<Step>,
    /// As the command sees it.
    pub directory: PathBuf,
    pub variables: BTreeMap<String, String>,
    pub mounts: Vec<Mount>,
    /// What must stay readable though it may lie in a hidden folder.
    pub reveal: Vec<PathBuf>,
    /// False only for commands that run none of the project's code. Those never get the network.
    pub hides: bool,
    /// Whether it has the host's network, if it hides.
    pub has_network: bool,
    /// The host's ports that a relay opens to it.
    forwarded: Vec<u16>,
    pub limit: Duration,
    /// Locks on what the run has to itself. They are held until it has ended.
    pub locks: Vec<fs::File>,
}

impl Launch {
    pub fn prepend(&mut self, variable: &str, folder: &Path) {
        let rest = self.variables.get(variable).filter(|rest| !rest.is_empty());
        let value = format!("{}{}", folder.display(), rest.map_or(String::new(), |rest| format!(":{rest}")));
        self.variables.insert(variable.to_owned(), value);
    }

    /// Adds a step, after those of its own phase and before those of later ones.
    pub fn add_step(&mut self, phase: Phase, command: String) {
        let place = self.steps.partition_point(|step| step.phase <= phase);
        self.steps.insert(place, Step { phase, command });
    }

    /// Adds a step that runs the text of a shell script with these arguments.
    pub fn add_script(&mut self, phase: Phase, script: &str, arguments: &[String]) -> Result<()> {
        let words = ["/bin/sh", "-c", script, "sh"].into_iter().chain(arguments.iter().map(String::as_str));
        self.add_step(phase, shlex::try_join(words).on("start a server in", &self.folder)?);
        Ok(())
    }

    /// After the run: the phase of the step whose failure kept the last from starting, or else the last's.
    pub fn ended_in(&self) -> Phase {
        let has_failed = |steps_left: usize| self.folder.join(format!("out/failed-{steps_left}")).is_file();
        let failed = self.steps.iter().rev().zip(1..).find(|(_, steps_left)| has_failed(*steps_left));
        failed.map_or(Phase::Test, |(step, _)| step.phase)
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
    /// bubblewrap and what it is to show; `None` under `--isolation copy`.
    confinement: Option<(PathBuf, View)>,
}

impl Sandbox {
    /// `private` are verdiff's own folders, which no suite may see.
    pub fn new(access: &Access, private: &[&Path], control: &Control) -> Result<Self> {
        let environment = Environment::new(&access.pass_env)?;
        access.forward.iter().try_for_each(|&port| forward::check_is_open(port))?;
        let confined = access.isolation == Isolation::Bubblewrap;
        let confinement =
            if confined { Some((bubblewrap::find()?, View::new(access, private)?)) } else { None };
        Ok(Self { access: access.clone(), environment, control: control.clone(), confinement })
    }

    pub fn is_confined(&self) -> bool {
        self.confinement.is_some()
    }

    /// A `--bind` inside the project shows the checkout's files on both sides, so no change may lie in it.
    pub fn check_shows(&self, project: &Path, change: &Change) -> Result<()> {
        let opened = self.confinement.iter().flat_map(|(_, view)| view.opened());
        for folder in opened.filter_map(|path| path.strip_prefix(project).ok()).filter(|inside| *inside != "")
        {
            let mut versions = change.files.iter().flat_map(|file| file.versions());
            if let Some(version) = versions.find(|version| Path::new(&version.path).starts_with(folder)) {
                let cause = format!("--bind {} would hide the change to {}", folder.display(), version.path);
                return Err(
                    Error::new(cause).cure("Leave it out: the suite has a copy of the whole project.")
                );
            }
        }
        Ok(())
    }

    pub fn shares_the_network(&self) -> bool {
        self.access.allow_network || !self.is_confined()
    }

    /// Whether runs could disturb each other: through a port, a socket or a path that they may write.
    pub fn is_shared_by_runs(&self) -> bool {
        let is_shared = |mount: &Mount| match mount {
            Mount::ReadOnly { from, .. } => outside::holds_a_channel(from),
            _ => true,
        };
        self.shares_the_network()
            || !self.access.forward.is_empty()
            || self.confinement.iter().flat_map(|(_, view)| view.binds()).any(is_shared)
    }

    /// Opens the ports of `--forward` to a launch. On the host's network they are open already.
    pub fn forward_ports(&self, launch: &mut Launch) -> Result<()> {
        if !self.shares_the_network() && !self.access.forward.is_empty() {
            launch.forwarded = BTreeSet::from_iter(self.access.forward.clone()).into_iter().collect();
            forward::equip(&launch.forwarded.clone(), launch)?;
        }
        Ok(())
    }

    /// The real paths that `--bind` shows.
    pub fn bound(&self) -> impl Iterator<Item = &Path> {
        self.confinement.iter().flat_map(|(_, view)| view.opened())
    }

    /// The path at which a command sees one of verdiff's own folders. The caller mounts the folder there.
    pub fn place(&self, folder: &Path, name: &str) -> PathBuf {
        if self.is_confined() { Path::new(INSIDE).join(name) } else { folder.to_owned() }
    }

    /// Makes the run's folder, and a launch whose only step is the test command.
    pub fn launch(&self, folder: PathBuf, command: String, limit: Duration) -> Result<Launch> {
        for part in ["plan", "out", "home", "tmp"] {
            fs::create_dir_all(folder.join(part)).on("create", &folder)?;
        }
        let seen = self.place(&folder, "run");
        let (home, tmp) = match &self.confinement {
            Some((_, view)) => (view.home.clone(), PathBuf::from("/tmp")),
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
        let steps = vec![Step { phase: Phase::Test, command }];
        let (has_network, forwarded) = (self.access.allow_network, Vec::new());
        Ok(Launch {
            folder,
            steps,
            directory,
            variables,
            mounts,
            reveal,
            hides: true,
            has_network,
            forwarded,
            limit,
            locks: Vec::new(),
        })
    }

    pub fn run(&self, launch: &Launch) -> Result<Finished> {
        self.run_watched(launch, &mut || Ok(ControlFlow::Continue(())))
    }

    pub fn run_watched(&self, launch: &Launch, watch: Watch) -> Result<Finished> {
        tracing::debug!(steps = ?launch.steps, folder = %launch.folder.display(), "starting");
        let mut gauge = disk::Gauge::new(&launch.folder);
        let mark = (!self.is_confined()).then_some(&*launch.folder);
        let mut complaint = String::new();
        for _ in 0..ATTEMPTS {
            let command = self.command(launch)?;
            let mut watch = || gauge.check().and_then(|()| watch());
            let finished = self.control.block_on(async {
                let _relays = forward::serve(&launch.forwarded, launch)?;
                process::run(command, launch.limit, mark, &self.control, &mut watch).await
            })?;
            if finished.exit == Exit::TimedOut || launch.folder.join("out/started").exists() {
                gauge.check_after(&finished)?;
                large::check_no_write_was_refused(launch, &finished)?;
                return Ok(finished);
            }
            // bubblewrap also says ENOSPC when it is out of namespaces, so only the gauge can show a full disk.
            gauge.check()?;
            complaint = finished.output;
        }
        Err(bubblewrap::refusal(complaint.trim()))
    }

    fn command(&self, launch: &Launch) -> Result<Command> {
        // In a process namespace of its own, -1 is all of the run. Outside one, 0 is its process group.
        let (mut command, processes) = match &self.confinement {
            Some((program, view)) => {
                let has_network = launch.has_network && launch.hides;
                let mounts = view.mounts(launch, has_network)?;
                let mut command = bubblewrap::command(program, launch, &mounts, has_network)?;
                command.arg("/bin/sh");
                (command, "-1")
            }
            None => {
                let mut command = Command::new("/bin/sh");
                command.current_dir(&launch.directory).env_clear().envs(&launch.variables);
                (command, "0")
            }
        };
        command.args(["-c", &format!("{WATCHDOG}\n{SCRIPT}"), "sh", processes]);
        command.args(launch.steps.iter().map(|step| &step.command));
        Ok(command)
    }
}

impl std::fmt::Display for Isolation {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(formatter)
    }
}
