//! The blocks of a component that hold no code.

use super::Changed;
use crate::analysis::rules::other_blocks::Facts;
use crate::model::Side;

impl Facts for Changed<'_> {
    fn other_blocks(&self, side: Side) -> &[(String, u64)] {
        &self.modules[side].other_blocks
    }
}
