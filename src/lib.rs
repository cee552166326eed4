//! verdiff tells whether a project's own tests prove a code change.
//!
//! The program is the interface: this crate offers nothing but its entry point.

mod audit;
mod change;
mod cli;
mod control;
mod error;
mod evidence;
mod globs;
mod init;
mod intake;
mod judge;
mod lang;
mod limits;
mod map;
mod mcp;
mod merge;
mod obligation;
mod paths;
mod plan;
mod policy;
mod project;
mod render;
mod replay;
mod report;
mod rules;
mod runs;
mod sandbox;
mod settings;
mod store;
mod text;
mod tree;
mod verify;

pub use cli::main;
