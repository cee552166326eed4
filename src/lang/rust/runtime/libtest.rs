//! Runs a program that libtest is the harness of, and reads how each of its tests went.
//!
//! Its tests run together, as they do under `cargo test`, so that what they share decides as it does there.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

use rustix::process::{Pid, Signal, kill_process_group};

use super::session::{FAILED, IN_A_TEST, code_of, map_of};
use crate::model::Outcome;

const LONGEST_PAUSE: Duration = Duration::from_millis(20);
const WITH_A_VALUE: [&str; 7] =
    ["--skip", "--test-threads", "--color", "--format", "--logfile", "-Z", "--shuffle-seed"];
/// These would change what libtest prints, from which failures are read.
const ABOUT_OUTPUT: [&str; 8] =
    ["--color", "--format", "--logfile", "--nocapture", "--no-capture", "--show-output", "--quiet", "-q"];

/// The arguments that a user gave to libtest.
#[derive(Default)]
pub struct Options {
    /// Those that choose tests by name.
    pub filters: Vec<String>,
    pub others: Vec<String>,
}

impl Options {
    pub fn read(arguments: &[String]) -> Self {
        let mut options = Self::default();
        let mut rest = arguments.iter().cloned();
        while let Some(first) = rest.next() {
            let value = WITH_A_VALUE.contains(&&*first).then(|| rest.next()).flatten();
            match first.split('=').next().unwrap_or(&first) {
                name if ABOUT_OUTPUT.contains(&name) => {}
                name if !name.starts_with('-') || name == "--skip" || name == "--exact" => {
                    options.filters.extend([first].into_iter().chain(value))
                }
                _ => options.others.extend([first].into_iter().chain(value)),
            }
        }
        options
    }

    pub fn are_ignored_alone(&self) -> bool {
        self.others.iter().any(|option| option == "--ignored")
    }
}

/// The names in what `--list` prints.
pub fn listed(output: &str) -> Vec<String> {
    let names = output.lines().filter_map(|line| {
        line.rsplit_once(": ").filter(|(_, kind)| matches!(*kind, "test" | "bench" | "benchmark"))
    });
    names.map(|(name, _)| name.to_owned()).collect()
}

/// What a process printed, and how it ended.
pub struct Ran {
    /// `None` if it was stopped at its time limit.
    pub code: Option<u8>,
    pub output: String,
    pub seconds: f64,
}

/// Starts a test's process, with all that it prints going to a file. A pipe would stay open with any child that lingers.
pub fn start(command: &mut Command, output: &Path) -> io::Result<Child> {
    let file = File::options().append(true).create(true).open(output)?;
    command.env(IN_A_TEST, "1").stdout(file.try_clone()?).stderr(file).spawn()
}

pub fn read_output(path: &Path) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&fs::read(path)?).into_owned())
}

/// Runs a process to its end or its limit, and calls `meanwhile` as it waits.
pub fn run(
    mut command: Command,
    scratch: &Path,
    limit: Option<Duration>,
    mut meanwhile: impl FnMut() -> io::Result<()>,
) -> io::Result<Ran> {
    let (output, began) = (tempfile::NamedTempFile::new_in(scratch)?, Instant::now());
    if limit.is_some() {
        command.process_group(0).stdin(Stdio::null());
    }
    let mut child = start(&mut command, output.path())?;
    let code = loop {
        if let Some(status) = child.try_wait()? {
            break Some(code_of(status));
        } else if limit.is_some_and(|limit| began.elapsed() > limit) {
            kill_process_group(Pid::from_child(&child), Signal::KILL)?;
            child.wait()?;
            break None;
        }
        meanwhile()?;
        std::thread::sleep((began.elapsed() / 10).clamp(Duration::from_micros(200), LONGEST_PAUSE));
    };
    Ok(Ran { code, output: read_output(output.path())?, seconds: began.elapsed().as_secs_f64() })
}

/// The results of some tests, from the file that libtest writes for `--logfile`. Nothing that a test prints gets there.
pub struct Log<'a> {
    folder: &'a Path,
    wanted: BTreeSet<&'a str>,
    bytes_read: usize,
    /// Each result so far, with the seconds from its test's first probe.
    pub results: BTreeMap<&'a str, (Outcome, f64)>,
}

impl<'a> Log<'a> {
    /// `folder` takes the log, and the tests' maps.
    pub fn new(folder: &'a Path, wanted: impl IntoIterator<Item = &'a str>) -> Self {
        fs::remove_file(folder.join("log")).ok();
        Self { folder, wanted: wanted.into_iter().collect(), bytes_read: 0, results: BTreeMap::new() }
    }

    /// The command that runs the tests which `filters` choose.
    pub fn command(&self, program: &str, options: &Options, filters: &[String]) -> Command {
        let mut command = Command::new(program);
        command
            .args(&options.others)
            .args(["--color", "never", "--logfile"])
            .arg(self.folder.join("log"))
            .args(filters);
        command.env("VERDIFF_RUST_MAPS", self.folder).env_remove("RUST_TEST_NOCAPTURE");
        command
    }

    /// The same, for exactly the wanted tests.
    pub fn exact_command(&self, program: &str, options: &Options) -> Command {
        self.command(
            program,
            options,
            &Vec::from_iter(["--exact"].iter().chain(&self.wanted).map(|word| (*word).to_owned())),
        )
    }

    /// Takes in the lines that were written since the last call. Returns whether there were any.
    pub fn read(&mut self) -> bool {
        let path = self.folder.join("log");
        if !path.metadata().is_ok_and(|file| file.len() > self.bytes_read as u64) {
            return false;
        }
        let text = read_output(&path).unwrap_or_default();
        let lines =
            text.get(self.bytes_read..text.rfind('\n').map_or(0, |last| last + 1)).unwrap_or_default();
        self.bytes_read += lines.len();
        for line in lines.lines() {
            let names = line.match_indices(' ').map(|(space, _)| (&line[..space], &line[space + 1..]));
            let Some((said, &name)) =
                names.filter_map(|(said, name)| Some((said, self.wanted.get(name)?))).next()
            else {
                continue;
            };
            let outcome = match said {
                "ok" => Outcome::Passed,
                _ if said.starts_with("ignored") => Outcome::Skipped,
                _ => Outcome::Failed,
            };
            let began = map_of(self.folder, name).metadata().and_then(|map| map.created());
            let seconds = began.ok().and_then(|began| SystemTime::now().duration_since(began).ok());
            self.results.insert(name, (outcome, seconds.unwrap_or_default().as_secs_f64()));
        }
        !lines.is_empty()
    }

    pub fn unfinished(&self) -> impl Iterator<Item = &'a str> {
        self.wanted.iter().copied().filter(|name| !self.results.contains_key(name))
    }

    /// Whether the exit code is the one that the results call for.
    pub fn explains(&self, code: Option<u8>) -> bool {
        let has_a_failure = self.results.values().any(|(outcome, _)| outcome.is_failure());
        self.unfinished().next().is_none() && code == Some(if has_a_failure { FAILED } else { 0 })
    }
}
