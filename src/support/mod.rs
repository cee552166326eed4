//! Plumbing for every layer that does I/O: errors, limits, cancellation and atomic files.

pub mod control;
pub mod error;
pub mod limits;
pub mod store;
