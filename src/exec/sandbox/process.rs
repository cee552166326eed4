//! Sees one process through: its output, its time limit, and the end of all that it started.

use std::collections::VecDeque;
use std::ffi::OsStr;
use std::fs;
use std::ops::ControlFlow;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;
use tokio::process::Command;

use crate::model::{Exit, text};
use crate::support::control::Control;
use crate::support::error::{Error, Result};
use crate::support::limits;

const TICK: Duration = Duration::from_millis(200);
/// How long killed processes get to let go of the output.
const GRACE: Duration = Duration::from_secs(2);

/// Is called a few times a second. It ends a run by failing, or by breaking, which counts as its time being up.
pub type Watch<'a> = &'a mut dyn FnMut() -> Result<ControlFlow<()>>;

pub struct Finished {
    pub exit: Exit,
    pub seconds: f64,
    pub output: String,
}

/// Runs a command, then ends all that it started. Without a sandbox, `mark` is the run's folder, by which
/// processes that left the process group are found.
pub async fn run(
    mut command: Command,
    limit: Duration,
    mark: Option<&Path>,
    control: &Control,
    watch: Watch<'_>,
) -> Result<Finished> {
    let (reader, writer) = std::io::pipe().map_err(failed)?;
    // Closing the lifeline, as verdiff's death does too, tells the run's watchdog to end it.
    let (watched, lifeline) = std::io::pipe().map_err(failed)?;
    command.stdout(watched).stderr(writer).process_group(0);
    let started = Instant::now();
    let mut child = command.kill_on_drop(true).spawn().map_err(failed)?;
    drop(command);
    let group = child.id().and_then(|id| Pid::from_raw(id as i32));
    let reader = pipe::Receiver::from_owned_fd(reader.into()).map_err(failed)?;

    let mut tail = VecDeque::new();
    let outcome = {
        let reading = keep_tail(reader, &mut tail);
        let deadline = tokio::time::sleep(limit);
        tokio::pin!(reading, deadline);
        let mut ticks = tokio::time::interval(TICK);
        let mut is_read = false;
        let outcome = loop {
            tokio::select! {
                status = child.wait() => break status.map_err(failed).map(exit_of),
                () = &mut reading, if !is_read => is_read = true,
                () = &mut deadline => break Ok(Exit::TimedOut),
                () = control.cancel.cancelled() => break control.check().map(|()| Exit::TimedOut),
                _ = ticks.tick() => match watch() {
                    Ok(ControlFlow::Continue(())) => {}
                    ending => break ending.map(|_| Exit::TimedOut),
                },
            }
        };
        // Killing bubblewrap ends its process namespace, and so everything in it.
        if let Some(group) = group {
            kill_process_group(group, Signal::KILL).ok();
        }
        drop(lifeline);
        mark.into_iter().for_each(kill_runs_in);
        child.wait().await.ok();
        if !is_read {
            tokio::time::timeout(GRACE, reading).await.ok();
        }
        outcome
    };
    let output = text::harmless(&String::from_utf8_lossy(tail.make_contiguous()));
    Ok(Finished { exit: outcome?, seconds: started.elapsed().as_secs_f64(), output })
}

fn failed(error: std::io::Error) -> Error {
    Error::new(format!("cannot run the command: {error}"))
}

fn exit_of(status: ExitStatus) -> Exit {
    if status.success() { Exit::Success } else { Exit::Failure(status.code().unwrap_or(-1)) }
}

/// Reads a command's output to its end, and keeps only the last of it.
async fn keep_tail(mut output: pipe::Receiver, tail: &mut VecDeque<u8>) {
    let mut chunk = vec![0; 1 << 16];
    while let Ok(length @ 1..) = output.read(&mut chunk).await {
        tail.extend(&chunk[length.saturating_sub(limits::OUTPUT_BYTES)..length]);
        tail.drain(..tail.len().saturating_sub(limits::OUTPUT_BYTES));
    }
}

/// Ends the unconfined processes of the runs in a folder, which their environment names.
pub fn kill_runs_in(folder: &Path) {
    let is_mark = |entry: &[u8]| {
        entry
            .strip_prefix(b"VERDIFF_RUN=")
            .is_some_and(|run| Path::new(OsStr::from_bytes(run)).starts_with(folder))
    };
    let kill_if_marked = |process: fs::DirEntry| {
        let pid = Pid::from_raw(process.file_name().to_str()?.parse().ok()?)?;
        let is_marked = fs::read(process.path().join("environ")).ok()?.split(|&byte| byte == 0).any(is_mark);
        is_marked.then(|| kill_process(pid, Signal::KILL).ok())?
    };
    // A process may fork while the list is read, so it is read until it has none.
    let deadline = Instant::now() + GRACE;
    while fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(kill_if_marked).count() > 0
        && Instant::now() < deadline
    {}
}
