//! The most that verdiff reads of anything. Larger input is refused with an error that names the limit.

use std::time::Duration;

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
/// The words and signs in one file of code. Each costs a few hundred bytes once it is parsed and compared.
pub const SOURCE_TOKENS: usize = 400_000;
/// The brackets that are open at one place in a file of code. A parser recurses for each.
pub const OPEN_BRACKETS: usize = 10_000;
/// What one run's instruments write.
pub const EVIDENCE_BYTES: u64 = 1024 * MIB;
/// One event of that evidence.
pub const EVENT_BYTES: u64 = 64 * MIB;
/// How much of the end of a run's output is kept. The rest is read and dropped.
pub const OUTPUT_BYTES: usize = 16 * 1024;
/// How long a type checker may look for broken uses.
pub const TYPE_CHECK_TIME: Duration = Duration::from_secs(120);
/// The stack of each thread that walks syntax trees. Only what is used of it takes memory.
pub const STACK_BYTES: usize = 1 << 30;

/// Tells, without parsing it, whether a file of code is too much to parse. The error follows "and".
///
/// Text in strings and comments is counted too, which is why the limits are far above what people write.
pub fn check_source(source: &[u8]) -> Result<(), String> {
    if source.len() as u64 > SOURCE_BYTES {
        return Err(format!("it is over the limit of {} for source", in_mib(SOURCE_BYTES)));
    }
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    let pieces = source.chunk_by(|first, second| is_in_word(first) && is_in_word(second));
    if pieces.filter(|piece| !piece[0].is_ascii_whitespace()).count() > SOURCE_TOKENS {
        return Err(format!("it is over the limit of {SOURCE_TOKENS} words and signs for source"));
    }
    let mut open: usize = 0;
    for byte in source {
        match byte {
            b'(' | b'[' | b'{' if open == OPEN_BRACKETS => return Err(too_deep(OPEN_BRACKETS)),
            b'(' | b'[' | b'{' => open += 1,
            b')' | b']' | b'}' => open = open.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}

pub fn too_deep(levels: usize) -> String {
    format!("its code is nested over the limit of {levels} levels")
}

pub fn in_mib(bytes: u64) -> String {
    format!("{} MiB", bytes / MIB)
}
