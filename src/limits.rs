//! The most that verdiff reads of anything. Past one of these it refuses, naming the limit.

const MIB: u64 = 1 << 20;

/// A diff, as given.
pub const DIFF_BYTES: u64 = 32 * MIB;
/// One changed file, on either side.
pub const FILE_BYTES: u64 = 32 * MIB;
