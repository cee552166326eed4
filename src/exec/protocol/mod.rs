//! What verdiff and the runtimes say to each other: a plan goes into a run, and events come out.
//!
//! `docs/protocol.md` describes the exchange. Each runtime has the same types in its own language.

mod event;
mod plan;

pub use event::{Event, ListedTest, ReportedFailure};
pub use plan::{CallPlan, Slots, TestPlan};

#[cfg(test)]
mod tests;
