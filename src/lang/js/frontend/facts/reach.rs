//! The base's code that depends on a statement outside any function.

use super::Changed;
use crate::analysis::compare::Difference;
use crate::analysis::outline::{Outline, Shape};
use crate::analysis::rules::reach::Facts;
use crate::model::{Reach, Side};

impl Facts for Changed<'_> {
    fn reach_at_load(&self, difference: Difference) -> Reach {
        let base = &self.compared.base;
        let (side, number) = difference.node();
        let node = &self.compared.on(side).nodes[number];
        // A function of the base is reached by calling it, and only changed code can call a new one.
        let acts_only_when_called = match difference.base() {
            Some(before) => base.nodes[before].shape == Shape::Function,
            None => node.shape == Shape::Function && node.parent == Outline::ROOT,
        };
        if acts_only_when_called {
            return Reach::default();
        }
        // All else acts on every test that loads the file.
        let functions = base.nodes.iter().filter(|node| node.shape == Shape::Function);
        Reach {
            sites: functions.filter_map(|function| function.entry.clone()).collect(),
            files: self.index.dependants(Side::Base, &base.file),
        }
    }
}
