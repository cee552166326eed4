//! Reads Python source, and returns facts about it.

pub mod analyse;
mod assertions;
mod declarations;
mod doctests;
mod harness;
mod imports;
pub mod index;
pub mod lower;
mod mutate;
mod parts;
pub mod source;
pub mod symbols;
mod typing;
mod usage;
