//! What the commands give back: the stored report, and the results of `map`, `replay` and `audit`.

mod assemble;
pub mod audit;
mod convert;
mod format;
mod hunks;
mod map;
pub mod policy;
pub mod replay;
mod rules;

pub use assemble::{ReportContext, assemble};
pub use format::*;
pub use map::Map;
pub use rules::schema;
