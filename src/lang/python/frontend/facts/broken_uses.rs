//! Hands out the checker of uses.

use super::{Files, lower_with_roles};
use crate::analysis::outline::Outline;
use crate::analysis::rules::broken_uses::cycles::{Loading, Step};
use crate::analysis::rules::broken_uses::{Checker, Facts, Misuse};
use crate::lang::python::frontend::uses::{self, loading};
use crate::model::{PerSide, Side};

impl Facts for Files<'_> {
    fn checker(&self) -> Box<dyn Checker + '_> {
        Box::new(self)
    }
}

impl Checker for &Files<'_> {
    fn misuses(&self) -> Result<PerSide<Vec<Misuse>>, String> {
        uses::misuses(&self.index, self.installation)
    }

    fn outline(&self, side: Side, path: &str) -> Option<Outline> {
        let source = self.index.source(side, path)?;
        let (outline, _) = lower_with_roles(&source, &self.index.symbols(side, path)?.bound);
        Some(outline)
    }
}

impl Loading for &Files<'_> {
    fn steps(&self, side: Side, file: &str) -> Vec<Step> {
        loading::steps(&self.index, side, file)
    }

    fn way_in(&self, side: Side, file: &str) -> Vec<String> {
        loading::way_in(&self.index, side, file)
    }
}
