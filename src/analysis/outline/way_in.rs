//! How a test gets to a statement: what it calls, and all that must hold on the way.

use super::{Node, Outline, Shape};
use crate::model::WayIn;

/// How many of the statements before one are searched for those that may leave the function.
const MOST_EARLIER: usize = 64;

impl Outline {
    pub fn way_in(&self, node: usize) -> WayIn {
        let is_function = |&outer: &usize| self.nodes[outer].shape == Shape::Function;
        let outermost = self.lineage(node).filter(is_function).last();
        let caller = outermost.map(|function| {
            self.nodes[function].reached_through.clone().unwrap_or_else(|| self.qualified_name(function))
        });
        let mut conditions = Vec::new();
        for step in [node].into_iter().chain(self.lineage(node)).take_while(|&step| Some(step) != outermost) {
            conditions.extend(self.nodes[step].guard.clone().filter(|_| step != node));
            conditions.extend(self.passed_on_the_way_to(step));
        }
        conditions
            .extend(self.build_conditions(node).into_iter().rev().map(|condition| condition.wording.clone()));
        conditions.reverse();
        conditions.dedup();
        WayIn { caller: caller.filter(|name| !name.is_empty()), conditions }
    }

    /// What must be false for control to get past the statements before this one in its block, nearest first.
    fn passed_on_the_way_to(&self, node: usize) -> impl Iterator<Item = String> {
        let siblings = &self.nodes[self.nodes[node].parent].children;
        let earlier =
            siblings[..siblings.partition_point(|&sibling| sibling < node)].iter().rev().take(MOST_EARLIER);
        let is_later_clause = self.nodes[node].shape == Shape::Clause;
        earlier.filter_map(move |&sibling| {
            let clause = match (&self.nodes[sibling], &self.nodes[sibling].children[..]) {
                (clause, _) if is_later_clause => clause,
                (Node { shape: Shape::Container, .. }, &[only]) if self.ends_by_leaving(only) => {
                    &self.nodes[only]
                }
                _ => return None,
            };
            let condition = clause.guard.as_ref().filter(|_| clause.tag == "if")?.strip_suffix(" is true")?;
            Some(format!("{condition} is false"))
        })
    }

    fn ends_by_leaving(&self, clause: usize) -> bool {
        let last = self.nodes[clause].children.last().map(|&last| &self.nodes[last]);
        last.is_some_and(|last| {
            last.only_fails || last.tag == "return" || matches!(&*last.text, "break" | "continue")
        })
    }
}
