//! The command line: parses it, runs one command, and turns the outcome into an exit code.

mod adopt;
mod deliver;
mod doctor;
mod mcp;
mod output;
mod reference;
mod reviews;
mod signing;
mod stored;
mod verify;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use clap::{Parser, Subcommand};
use indicatif::{ProgressBar, ProgressStyle};
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::exec::sandbox::forward;
use crate::model::text::harmless;
use crate::support::control::{Control, Progress};
use crate::support::error::{Error, Result};

const NO_VERDICT: u8 = 2;

/// Tells whether a project's own tests prove a code change.
#[derive(Parser)]
#[command(version, after_help = "Exit codes: 0 SAFE, 1 UNSAFE, 3 UNPROVEN, 2 no verdict.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Log each run, with the end of its output, to stderr
    #[arg(long, short, global = true, help_heading = "Logging")]
    verbose: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Judge a change: SAFE, UNSAFE or UNPROVEN
    Verify(Box<verify::Verify>),
    /// Before a change is applied, list the tests that execute what it will touch
    Map(verify::Map),
    /// Print a stored report as text, Markdown, HTML, SARIF or GitHub annotations
    Show(stored::Show),
    /// Apply approvals and policy to a stored report, and exit as `verify` would. Nothing runs
    Decide(stored::Decide),
    /// Give one verdict from the evidence of several shards or interpreters
    Merge(stored::Merge),
    /// Check stored reports and their signatures, and find commits that have none
    Audit(stored::Audit),
    /// Say what a finding means and what to do about it
    Explain(reference::Explain),
    /// Serve coding agents over the Model Context Protocol, on stdin and stdout
    Mcp(mcp::Mcp),
    /// Run the suite in the sandbox, and propose a verdiff.toml
    Init(adopt::Init),
    /// Judge each commit of a range against its parent, and sum up
    Replay(adopt::Replay),
    /// Check the sandbox and the interpreter, and that the test command starts
    Doctor(doctor::Doctor),
    /// Print the JSON schema of the report
    Schema,
    /// Print the completion script for a shell
    Completions(reference::Completions),
    /// The end of --forward that runs inside the sandbox
    #[command(hide = true)]
    Relay { sockets: PathBuf, ports: Vec<u16> },
}

/// Runs the `verdiff` program with the process's own arguments.
pub fn main() -> ExitCode {
    if let Some(code) = crate::lang::run_as_a_runtime() {
        return code;
    }
    let cli = Cli::parse();
    let level = if cli.verbose { tracing::Level::DEBUG } else { tracing::Level::WARN };
    // The libraries that read code log too, and their warnings mean nothing to a user.
    let own_lines = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    let lines =
        tracing_subscriber::fmt::layer().with_writer(std::io::stderr).without_time().with_target(false);
    tracing_subscriber::registry().with(lines).with(own_lines).init();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let outcome = runtime.map_err(|error| Error::new(format!("cannot start: {error}")));
    let outcome = outcome.and_then(|runtime| {
        let outcome = runtime.block_on(run(cli.command));
        // A read of stdin cannot be interrupted, so it is not waited for.
        runtime.shutdown_background();
        outcome
    });
    match outcome {
        Ok(code) => code.into(),
        Err(error) => {
            let red = AnsiColor::Red.on_default().bold();
            let bold = Style::new().bold();
            anstream::eprintln!("{red}error:{red:#} {}", harmless(&error.cause));
            error.cure.iter().for_each(|cure| anstream::eprintln!("{bold}next:{bold:#} {}", harmless(cure)));
            NO_VERDICT.into()
        }
    }
}

async fn run(command: Command) -> Result<u8> {
    match command {
        Command::Verify(command) => command.run().await,
        Command::Map(command) => command.run().await,
        Command::Doctor(command) => command.run().await,
        Command::Init(command) => command.run().await,
        Command::Replay(command) => command.run().await,
        Command::Show(command) => command.run(),
        Command::Decide(command) => command.run(),
        Command::Merge(command) => command.run(),
        Command::Audit(command) => command.run(),
        Command::Explain(command) => command.run(),
        Command::Mcp(command) => command.run().await,
        Command::Completions(command) => command.run(),
        Command::Relay { sockets, ports } => {
            let Err(error) = forward::relay(&sockets, &ports).await;
            Err(Error::new(format!("cannot forward a port into the sandbox: {error}")))
        }
        Command::Schema => output::print_json(&crate::report::schema()).map(|()| 0),
    }
}

fn cancel_on_signals() -> Result<CancellationToken> {
    let cancel = CancellationToken::new();
    for kind in [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()] {
        let mut signals = signal(kind).map_err(|error| Error::new(error.to_string()))?;
        let cancel = cancel.clone();
        tokio::spawn(async move { signals.recv().await.map(|()| cancel.cancel()) });
    }
    Ok(cancel)
}

/// Runs work with progress on a terminal. A signal stops it, and it cleans up before this returns.
async fn supervised<T: Send + 'static>(
    work: impl FnOnce(&Control) -> Result<T> + Send + 'static,
) -> Result<T> {
    let cancel = cancel_on_signals()?;
    let spinner = std::io::stderr().is_terminal().then(|| {
        let style =
            ProgressStyle::with_template("{spinner} {elapsed:>3} {wide_msg}").expect("a valid template");
        let spinner = ProgressBar::new_spinner().with_style(style);
        spinner.enable_steady_tick(Duration::from_millis(100));
        spinner
    });
    let progress = spinner
        .clone()
        .map(|spinner| Arc::new(move |line: &str| spinner.set_message(harmless(line))) as Progress);
    let outcome = Control::supervise(cancel, progress, work).await;
    spinner.iter().for_each(ProgressBar::finish_and_clear);
    outcome
}
