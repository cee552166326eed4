//! Turns any way of naming a change into a [`Change`](crate::change::Change).

pub mod diff;
pub mod emit;
