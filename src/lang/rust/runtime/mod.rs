//! Rust's runtime: the stand-ins that a run has between cargo and the compiler, rustdoc and each program of tests.
//!
//! They are verdiff's own program, started under other names. They record and never judge.

mod artifacts;
mod cargo;
mod extension;
mod failures;
mod libtest;
mod mutants;
mod names;
mod nextest;
mod probes;
mod runner;
mod rustc;
mod rustdoc;
mod session;
mod shadow;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

pub use extension::import_root;
pub use probes::fingerprint;
use session::Session;

use super::plan::Plan;

/// The options of the test command that decide what is built. An inventory is given them too.
pub const BUILD_OPTIONS: &str = "VERDIFF_CARGO_OPTIONS";

#[derive(Clone, Copy)]
pub enum Program {
    Cargo,
    Compiler,
    Rustdoc,
    Runner,
    Extension,
}

impl Program {
    pub const ALL: [Self; 5] = [Self::Cargo, Self::Compiler, Self::Rustdoc, Self::Runner, Self::Extension];

    pub fn name(self) -> &'static str {
        match self {
            Self::Cargo => "cargo",
            Self::Compiler => "verdiff-rustc",
            Self::Rustdoc => "verdiff-rustdoc",
            Self::Runner => "verdiff-runner",
            Self::Extension => "verdiff-extension",
        }
    }
}

/// The variables that have cargo use the stand-ins in a folder.
pub fn variables(plan: &Plan, folder: &Path) -> Vec<(String, String)> {
    let stand_in = |program: Program| folder.join(program.name()).display().to_string();
    let runner = format!("CARGO_TARGET_{}_RUNNER", plan.host.to_uppercase().replace(['-', '.'], "_"));
    let mut variables = vec![
        ("RUSTC_WRAPPER".to_owned(), stand_in(Program::Compiler)),
        ("RUSTC_WORKSPACE_WRAPPER".to_owned(), plan.lane.display().to_string()),
        ("RUSTDOC".to_owned(), stand_in(Program::Rustdoc)),
        // Cargo would split a path at its spaces, so this one is found on PATH.
        (runner, Program::Runner.name().to_owned()),
        ("CARGO_TARGET_DIR".to_owned(), plan.target.display().to_string()),
        ("CARGO_BUILD_BUILD_DIR".to_owned(), plan.target.display().to_string()),
        ("VERDIFF_RUST_SLOTS".to_owned(), plan.slots.to_string()),
    ];
    // Optimising across crates would see that the probes' own functions do nothing.
    variables.extend(
        ["DEV", "TEST", "RELEASE", "BENCH"]
            .map(|profile| (format!("CARGO_PROFILE_{profile}_LTO"), "off".to_owned())),
    );
    variables
}

/// `None` unless this process was started as a stand-in.
pub fn main() -> Option<ExitCode> {
    let mut arguments = std::env::args_os();
    let name = arguments.next()?;
    let program = Program::ALL.into_iter().find(|program| Path::new(&name).ends_with(program.name()))?;
    let arguments =
        Vec::from_iter(arguments.map(|argument: OsString| argument.to_string_lossy().into_owned()));
    let code = Session::open().and_then(|session| match program {
        Program::Cargo => cargo::run(&session, arguments),
        Program::Compiler => rustc::run(&session, &arguments),
        Program::Rustdoc => rustdoc::run(&session, &arguments),
        Program::Runner => runner::run(&session, &arguments),
        Program::Extension => extension::build(&session),
    });
    Some(ExitCode::from(code.unwrap_or_else(|error| {
        eprintln!("{}: {error}", program.name());
        session::FAILED
    })))
}
