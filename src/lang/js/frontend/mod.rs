//! Reads JavaScript and TypeScript source, and returns facts about it.

pub mod analyse;
mod assertions;
mod bindings;
mod declarations;
mod gates;
pub mod index;
pub mod lower;
mod module;
mod mutate;
mod places;
pub mod probes;
mod resolve;
mod scan;
pub mod source;
mod usage;
