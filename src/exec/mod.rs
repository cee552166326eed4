//! Makes runs: a private tree, a sandbox around it, and the events that come back.

mod openings;
pub mod outside;
pub mod protocol;
pub mod runs;
pub mod runtime;
pub mod sandbox;
pub mod toolchain;
pub mod tree;
