//! Hands out the checker of uses.

use crate::analysis::rules::broken_uses::{Checker, Facts};
use crate::lang::js::frontend::index::Index;
use crate::lang::js::frontend::uses;

impl Facts for Index<'_> {
    fn checker(&self) -> Box<dyn Checker + '_> {
        Box::new(uses::Files::new(self))
    }
}
