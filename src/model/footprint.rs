//! Where a change lies, if running its files is the same on both sides until certain functions are called.

use std::collections::BTreeSet;

use super::{PerSide, Site};

/// The difference between two versions of a file that differ only inside the bodies of functions.
#[derive(Clone, Debug, Default)]
pub struct Footprint {
    /// The statements of those functions. A test that executes none of them never meets the difference.
    pub sites: PerSide<BTreeSet<Site>>,
    /// The statements that both versions have, each at its two places.
    pub twins: Vec<PerSide<Site>>,
}
