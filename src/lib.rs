//! verdiff tells whether a project's own tests prove a code change.
//!
//! The program is the interface: this crate offers nothing but its entry point.

mod analysis;
mod cli;
mod commands;
mod engine;
mod exec;
mod intake;
mod lang;
mod model;
mod project;
mod render;
mod report;
mod support;
mod verify;

pub use cli::main;

/// Only `cargo fuzz` and the unit tests build this.
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
