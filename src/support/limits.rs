//! The most that verdiff reads of anything. Larger input is refused with an error that names the limit.

const MIB: u64 = 1 << 20;

/// A diff, as given.
pub const DIFF_BYTES: u64 = 32 * MIB;
/// One changed file, on either side.
pub const FILE_BYTES: u64 = 32 * MIB;
/// All changed files together, on both sides.
pub const CHANGE_BYTES: u64 = 512 * MIB;
/// Files and folders in the repository, without virtual environments and `node_modules`.
pub const ENTRIES: usize = 1_000_000;
/// One file of code that is parsed.
pub const SOURCE_BYTES: u64 = 8 * MIB;
/// `verdiff.toml`.
pub const SETTINGS_BYTES: u64 = MIB;
/// The depth of a syntax tree.
pub const NESTING: usize = 1_000;
/// What one run's instruments write.
pub const EVIDENCE_BYTES: u64 = 1024 * MIB;
/// One event of that evidence.
pub const EVENT_BYTES: u64 = 64 * MIB;
/// How much of the end of a run's output is kept. The rest is read and dropped.
pub const OUTPUT_BYTES: usize = 16 * 1024;
/// The stack of the thread that walks syntax trees. Only what is used of it takes memory.
pub const STACK_BYTES: usize = 1 << 30;

pub fn in_mib(bytes: u64) -> String {
    format!("{} MiB", bytes / MIB)
}
