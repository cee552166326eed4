//! Tells a statement that moved to another block or file from one that was removed.

use std::collections::HashMap;

use super::Compared;
use crate::analysis::outline::{Outline, Shape};
use crate::model::paths;
use crate::model::text::similarity;

/// A statement in another block is one of the base's, edited, if it has this much of it.
const MOVED_SIMILARITY: f64 = 0.7;
/// Looking further would make a large rewrite slow, and stopping only asks for more proof.
const MOST_ARRIVALS: usize = 200;

/// An unpaired statement of the candidate, which may be one of the base's that moved.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Arrival {
    file: usize,
    node: usize,
    /// The base's function that it is in, or the file's own node. `None` in a new function.
    home: Option<usize>,
}

/// The nodes of one file's base that have no partner in their own block, in ascending order.
#[derive(Default)]
pub struct Unpaired {
    /// These turn up elsewhere, unchanged.
    pub moved: Vec<usize>,
    /// These have no successor.
    pub gone: Vec<usize>,
}

pub struct Successors<'a> {
    files: &'a [&'a Compared],
    /// The arrivals that no statement of the base has claimed yet, by their hash.
    unclaimed: HashMap<u64, Vec<Arrival>>,
    /// All arrivals, by their file and home.
    by_home: HashMap<(usize, Option<usize>), Vec<Arrival>>,
}

/// The function that a node is in, or the file's own node.
fn home(outline: &Outline, node: usize) -> usize {
    outline.enclosing_function(node).unwrap_or(Outline::ROOT)
}

impl<'a> Successors<'a> {
    pub fn new(files: &'a [&'a Compared]) -> Self {
        let mut successors = Self { files, unclaimed: HashMap::new(), by_home: HashMap::new() };
        for (file, Compared { candidate, pairing, .. }) in files.iter().enumerate() {
            for node in (0..candidate.nodes.len()).filter(|&node| pairing.base_of[node].is_none()) {
                let arrival = Arrival { file, node, home: pairing.base_of[home(candidate, node)] };
                successors.unclaimed.entry(candidate.nodes[node].own).or_default().push(arrival);
                successors.by_home.entry((file, arrival.home)).or_default().push(arrival);
            }
        }
        successors
    }

    pub fn sort_out(&mut self, file: usize) -> Unpaired {
        let Compared { base, pairing, .. } = self.files[file];
        let mut unpaired = Unpaired::default();
        for node in (0..base.nodes.len()).filter(|&node| pairing.candidate_of[node].is_none()) {
            let parent = base.nodes[node].parent;
            // Statements such as `return None` are everywhere, so one that lost its condition must stay
            // in its function.
            let lost_its_clause =
                base.nodes[parent].guard.is_some() && unpaired.gone.binary_search(&parent).is_ok();
            if self.claim_at_home(file, node) || (!lost_its_clause && self.claim_elsewhere(file, node)) {
                unpaired.moved.push(node);
            } else if !self.claim_edited(file, node) {
                unpaired.gone.push(node);
            }
        }
        unpaired
    }

    /// Claims the first arrival that has this hash and fits. Returns whether there was one.
    fn claim(&mut self, hash: u64, fits: impl Fn(&Arrival) -> bool) -> bool {
        let Some(arrivals) = self.unclaimed.get_mut(&hash) else { return false };
        let Some(place) = arrivals.iter().position(fits) else { return false };
        arrivals.swap_remove(place);
        true
    }

    /// The statement moved, unchanged, within its function.
    fn claim_at_home(&mut self, file: usize, node: usize) -> bool {
        let base = &self.files[file].base;
        let own_home = Some(home(base, node));
        self.claim(base.nodes[node].own, |arrival| arrival.file == file && arrival.home == own_home)
    }

    /// The statement turns up, unchanged, where code was extracted or inlined.
    fn claim_elsewhere(&mut self, file: usize, node: usize) -> bool {
        let files = self.files;
        let Compared { base, pairing, .. } = files[file];
        let own_home = home(base, node);
        let is_homeless = own_home == Outline::ROOT || pairing.candidate_of[own_home].is_none();
        let is_test = paths::looks_like_test(&base.file);
        self.claim(base.nodes[node].own, |arrival| {
            (is_homeless || arrival.home.is_none())
                && paths::looks_like_test(&files[arrival.file].candidate.file) == is_test
        })
    }

    /// The statement moved within its function, and was edited too.
    fn claim_edited(&mut self, file: usize, node: usize) -> bool {
        let Compared { base, candidate, .. } = self.files[file];
        let words = base.all_words(node);
        if base.nodes[node].shape != Shape::Statement || words.len() <= 2 {
            return false;
        }
        let neighbours = self.by_home.get(&(file, Some(home(base, node)))).into_iter().flatten();
        let neighbours: Vec<Arrival> = neighbours.take(MOST_ARRIVALS).copied().collect();
        let mut alike = neighbours.into_iter().filter(|arrival| {
            base.nodes[node].tag == candidate.nodes[arrival.node].tag
                && similarity(&words, &candidate.all_words(arrival.node)) >= MOVED_SIMILARITY
        });
        alike.any(|found| self.claim(candidate.nodes[found.node].own, |arrival| *arrival == found))
    }
}
