//! Plumbing for every layer that does I/O: errors, limits, cancellation, copies and atomic files.

pub mod control;
pub mod copy;
pub mod error;
pub mod limits;
pub mod store;
