//! Tells which statement of the candidate each statement of the base became.

use std::collections::{HashMap, VecDeque};

use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::outline::{Node, Outline, Shape};
use crate::model::text::similarity;
use crate::model::{PerSide, Side, hash};

/// A function or class with another name is the same one if this much of it is.
const RENAME_SIMILARITY: f64 = 0.5;
/// A statement with blocks that keeps less than this was not edited: it was removed, and another added.
const EDITED_SIMILARITY: f64 = 0.4;
/// Past this many comparisons, a rewritten stretch is paired in order instead of by likeness.
const MOST_COMPARISONS: usize = 250_000;
/// Comparing more clauses than this would make two long chains of `else if` slow.
const MOST_HEADERS: usize = 8;

pub struct Pairing {
    /// For each node of the candidate, the node of the base that it was.
    pub base_of: Vec<Option<usize>>,
    /// For each node of the base, the node of the candidate that it became.
    pub candidate_of: Vec<Option<usize>>,
    /// For each node of the candidate, whether it changed places with its neighbours.
    pub moved: Vec<bool>,
}

impl Pairing {
    /// For each node of a side, its partner on the other.
    pub fn partners(&self, side: Side) -> &[Option<usize>] {
        match side {
            Side::Base => &self.candidate_of,
            Side::Candidate => &self.base_of,
        }
    }
}

/// Sibling nodes on each side, which may be paired with each other.
type Siblings<'a> = PerSide<&'a [usize]>;

struct Pairer<'a> {
    outlines: PerSide<&'a Outline>,
    /// For each node, a hash of it and all below it.
    wholes: PerSide<Vec<u64>>,
    pairing: Pairing,
}

pub fn pair(base: &Outline, candidate: &Outline) -> Pairing {
    let pairing = Pairing {
        base_of: vec![None; candidate.nodes.len()],
        candidate_of: vec![None; base.nodes.len()],
        moved: vec![false; candidate.nodes.len()],
    };
    let outlines = PerSide { base, candidate };
    let mut pairer = Pairer { outlines, wholes: outlines.map(Outline::wholes), pairing };
    pairer.link(Outline::ROOT, Outline::ROOT);
    pairer.block(PerSide::from_fn(|_| Outline::ROOT));
    pairer.pairing
}

/// The places of a longest common subsequence.
fn common(base: &[u64], candidate: &[u64]) -> Vec<PerSide<usize>> {
    let mut places = Vec::new();
    for operation in capture_diff_slices(Algorithm::Myers, base, candidate) {
        if let DiffOp::Equal { old_index, new_index, len } = operation {
            places
                .extend((0..len).map(|step| PerSide { base: old_index + step, candidate: new_index + step }));
        }
    }
    places
}

/// The hash of a statement without its blocks or, if it is nothing but its clauses, those of its first few.
fn headers<'a>(outline: &'a Outline, node: &'a Node) -> impl Iterator<Item = u64> {
    let clauses = node.children.iter().take(MOST_HEADERS).map(|&child| &outline.nodes[child]);
    let clauses = clauses.filter(|child| node.shape == Shape::Container && child.shape == Shape::Clause);
    [node].into_iter().chain(clauses).filter(|header| header.site.is_some()).map(|header| header.own)
}

impl Pairer<'_> {
    fn link(&mut self, base: usize, candidate: usize) {
        self.pairing.base_of[candidate] = Some(base);
        self.pairing.candidate_of[base] = Some(candidate);
    }

    /// Those of the siblings that have no partner yet, and that are wanted.
    fn unpaired(&self, siblings: Siblings, is_wanted: impl Fn(&Node) -> bool) -> PerSide<Vec<usize>> {
        PerSide::from_fn(|side| {
            let free =
                siblings[side].iter().copied().filter(|&node| self.pairing.partners(side)[node].is_none());
            free.filter(|&node| is_wanted(&self.outlines[side].nodes[node])).collect()
        })
    }

    /// Pairs the children of two paired nodes, from the surest likeness to the least.
    fn block(&mut self, parents: PerSide<usize>) {
        let outlines = self.outlines;
        let siblings = PerSide::from_fn(|side| &outlines[side].nodes[parents[side]].children[..]);
        let wholes = PerSide::from_fn(|side| {
            Vec::from_iter(siblings[side].iter().map(|&node| self.wholes[side][node]))
        });
        let anchors = common(&wholes.base, &wholes.candidate);
        for anchor in &anchors {
            self.link(siblings.base[anchor.base], siblings.candidate[anchor.candidate]);
        }
        self.by_key(siblings, |_, whole| Some(whole));
        self.by_key(siblings, |node, _| node.name.as_ref().map(|name| hash(&(node.tag, name))));
        self.by_likeness(self.unpaired(siblings, |node| node.name.is_some()), RENAME_SIMILARITY);
        let mut start = PerSide::from_fn(|_| 0);
        for end in anchors.into_iter().chain([siblings.map(<[usize]>::len)]) {
            self.gap(PerSide::from_fn(|side| &siblings[side][start[side]..end[side]]));
            start = end.map(|place| place + 1);
        }
        // This finds a statement with a block that was moved, and edited inside.
        self.by_key(siblings, |node, _| node.site.is_some().then_some(node.own));

        let with_partner =
            |&candidate: &usize| Some(PerSide { base: self.pairing.base_of[candidate]?, candidate });
        let pairs: Vec<PerSide<usize>> = siblings.candidate.iter().filter_map(with_partner).collect();
        self.mark_moves(&pairs);
        for pair in pairs {
            self.block(pair);
        }
    }

    /// The most pairs that keep their order stay in place, and the others have moved.
    fn mark_moves(&mut self, pairs: &[PerSide<usize>]) {
        let order: Vec<u64> = pairs.iter().map(|pair| pair.base as u64).collect();
        let mut sorted = order.clone();
        sorted.sort_unstable();
        for pair in pairs {
            self.pairing.moved[pair.candidate] = true;
        }
        for place in common(&sorted, &order) {
            self.pairing.moved[pairs[place.candidate].candidate] = false;
        }
    }

    /// Pairs nodes that have the same key, in order. `key` takes a node, and the hash of it and all below it.
    fn by_key(&mut self, siblings: Siblings, key: fn(&Node, u64) -> Option<u64>) {
        let free = self.unpaired(siblings, |_| true);
        let keyed = PerSide::from_fn(|side: Side| {
            let with_key =
                |&node: &usize| Some((key(&self.outlines[side].nodes[node], self.wholes[side][node])?, node));
            Vec::from_iter(free[side].iter().filter_map(with_key))
        });
        let mut waiting: HashMap<u64, VecDeque<usize>> = HashMap::new();
        for (key, base) in keyed.base {
            waiting.entry(key).or_default().push_back(base);
        }
        for (key, candidate) in keyed.candidate {
            if let Some(base) = waiting.get_mut(&key).and_then(VecDeque::pop_front) {
                self.link(base, candidate);
            }
        }
    }

    /// Pairs statements of one kind that score at least `least`, the most alike first.
    fn by_likeness(&mut self, free: PerSide<Vec<usize>>, least: f64) {
        if !(1..=MOST_COMPARISONS).contains(&(free.base.len() * free.candidate.len())) {
            return;
        }
        let candidate_words =
            Vec::from_iter(free.candidate.iter().map(|&node| self.outlines.candidate.all_words(node)));
        let mut scored = Vec::new();
        for &base in &free.base {
            let before = &self.outlines.base.nodes[base];
            let words_before = self.outlines.base.all_words(base);
            let has_blocks = before.shape != Shape::Clause && !before.children.is_empty();
            for (&candidate, words) in free.candidate.iter().zip(&candidate_words) {
                let after = &self.outlines.candidate.nodes[candidate];
                if before.tag != after.tag {
                    continue;
                }
                let has_same_header = headers(self.outlines.base, before)
                    .any(|header| headers(self.outlines.candidate, after).any(|other| other == header));
                let score = similarity(&words_before, words) + f64::from(has_same_header);
                if score >= least && (!has_blocks || score >= EDITED_SIMILARITY) {
                    scored.push((score, base, candidate));
                }
            }
        }
        scored.sort_by(|(first, ..), (second, ..)| second.total_cmp(first));
        for (_, base, candidate) in scored {
            if self.pairing.candidate_of[base].is_none() && self.pairing.base_of[candidate].is_none() {
                self.link(base, candidate);
            }
        }
    }

    /// Between two unchanged statements, what stands in another's place replaced it.
    fn gap(&mut self, siblings: Siblings) {
        self.by_likeness(self.unpaired(siblings, |node| node.name.is_none()), 0.0);
        let simple = self.unpaired(siblings, |node| {
            node.name.is_none()
                && matches!(node.shape, Shape::Statement | Shape::Filler)
                && node.children.is_empty()
        });
        for (base, candidate) in simple.base.into_iter().zip(simple.candidate) {
            self.link(base, candidate);
        }
    }
}
