//! Works out what a change must prove, without running anything.

pub mod compare;
pub mod files;
pub mod outline;
pub mod pairing;
