//! Makes runs: a private tree, a sandbox around it, and the events that come back.

pub mod environments;
mod openings;
pub mod outside;
pub mod protocol;
pub mod runs;
pub mod runtime;
pub mod sandbox;
pub mod services;
pub mod toolchain;
pub mod tree;
