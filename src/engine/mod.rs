//! Decides which runs to make and what their evidence means.
//!
//! Everything here is a pure function of the rules, the analysis and the evidence. It does no I/O, imports
//! only `model`, and names no language, runner or framework.

mod case;
pub mod findings;
pub mod inference;
pub mod judge;
#[cfg(test)]
mod laws;
pub mod plan;
pub mod policy;
pub mod rules;

pub use case::{Case, PlanOptions, Runs};
