//! verdiff tells whether a project's own tests prove a code change.

mod change;
mod error;
mod intake;
mod limits;
