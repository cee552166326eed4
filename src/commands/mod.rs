//! The commands other than `verify`, apart from how their arguments are parsed.

pub mod audit;
mod history;
pub mod init;
pub mod map;
pub mod mcp;
pub mod merge;
pub mod replay;
