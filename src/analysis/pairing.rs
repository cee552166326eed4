//! Tells which statement of the candidate each statement of the base became.

use std::collections::{HashMap, VecDeque};

use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::outline::{Outline, Shape};
use crate::model::text::similarity;

/// A function or class with another name is the same one if this much of it is.
const RENAME_SIMILARITY: f64 = 0.5;
/// A statement with blocks that keeps less than this was not edited: it was removed, and another added.
const EDITED_SIMILARITY: f64 = 0.4;
/// Past this many comparisons, a rewritten stretch is paired in order instead of by likeness.
const MOST_COMPARISONS: usize = 250_000;

pub struct Pairing {
    /// For each new node, the old one that it was.
    pub old_of: Vec<Option<usize>>,
    pub new_of: Vec<Option<usize>>,
    /// For each new node, whether it changed places with its neighbours.
    pub moved: Vec<bool>,
}

struct Pairer<'a> {
    old: &'a Outline,
    new: &'a Outline,
    wholes: [Vec<u64>; 2],
    pairing: Pairing,
}

pub fn pair(old: &Outline, new: &Outline) -> Pairing {
    let (old_of, new_of) = (vec![None; new.nodes.len()], vec![None; old.nodes.len()]);
    let pairing = Pairing { old_of, new_of, moved: vec![false; new.nodes.len()] };
    let mut pairer = Pairer { old, new, wholes: [old.wholes(), new.wholes()], pairing };
    pairer.link(0, 0);
    pairer.block(0, 0);
    pairer.pairing
}

/// The places of a longest common subsequence.
fn common(old: &[u64], new: &[u64]) -> Vec<(usize, usize)> {
    let equal = capture_diff_slices(Algorithm::Myers, old, new).into_iter().filter_map(|op| match op {
        DiffOp::Equal { old_index, new_index, len } => Some((old_index..).zip(new_index..).take(len)),
        _ => None,
    });
    equal.flatten().collect()
}

impl Pairer<'_> {
    fn link(&mut self, old: usize, new: usize) {
        self.pairing.old_of[new] = Some(old);
        self.pairing.new_of[old] = Some(new);
    }

    fn free(&self, olds: &[usize], news: &[usize]) -> (Vec<usize>, Vec<usize>) {
        let olds = olds.iter().copied().filter(|&old| self.pairing.new_of[old].is_none());
        (olds.collect(), news.iter().copied().filter(|&new| self.pairing.old_of[new].is_none()).collect())
    }

    /// Pairs the children of two paired nodes, from the surest likeness to the least.
    fn block(&mut self, old: usize, new: usize) {
        let (olds, news) = (&self.old.nodes[old].children, &self.new.nodes[new].children);
        let wholes =
            |side: usize, nodes: &[usize]| Vec::from_iter(nodes.iter().map(|&it| self.wholes[side][it]));
        let anchors = common(&wholes(0, olds), &wholes(1, news));
        anchors.iter().for_each(|&(old, new)| self.link(olds[old], news[new]));
        self.by_key(olds, news, |this, side, node| Some(this.wholes[side][node]));
        self.by_key(olds, news, |this, side, node| {
            let node = &[this.old, this.new][side].nodes[node];
            node.name.as_ref().map(|name| crate::model::hash(&(node.tag, name)))
        });
        self.renames(olds, news);
        let mut from = (0, 0);
        for (old, new) in anchors.into_iter().chain([(olds.len(), news.len())]) {
            self.gap(&olds[from.0..old], &news[from.1..new]);
            from = (old + 1, new + 1);
        }
        // A statement with a block, moved and edited inside.
        self.by_key(olds, news, |this, side, node| {
            let node = &[this.old, this.new][side].nodes[node];
            node.site.as_ref().map(|_| node.own)
        });

        let pairs: Vec<(usize, usize)> =
            news.iter().filter_map(|&new| Some((self.pairing.old_of[new]?, new))).collect();
        let order: Vec<u64> = pairs.iter().map(|(old, _)| *old as u64).collect();
        let mut sorted = order.clone();
        sorted.sort_unstable();
        pairs.iter().for_each(|&(_, new)| self.pairing.moved[new] = true);
        common(&sorted, &order).into_iter().for_each(|(_, place)| self.pairing.moved[pairs[place].1] = false);
        pairs.into_iter().for_each(|(old, new)| self.block(old, new));
    }

    fn by_key(&mut self, olds: &[usize], news: &[usize], key: fn(&Self, usize, usize) -> Option<u64>) {
        let (olds, news) = self.free(olds, news);
        let mut waiting: HashMap<u64, VecDeque<usize>> = HashMap::new();
        for (key, old) in olds.into_iter().filter_map(|old| Some((key(self, 0, old)?, old))) {
            waiting.entry(key).or_default().push_back(old);
        }
        for new in news {
            if let Some(old) = key(self, 1, new).and_then(|key| waiting.get_mut(&key)?.pop_front()) {
                self.link(old, new);
            }
        }
    }

    /// Pairs statements of one kind, the most alike first.
    fn by_likeness(&mut self, olds: &[usize], news: &[usize], least: f64) {
        if olds.len() * news.len() > MOST_COMPARISONS {
            return;
        }
        let new_words: Vec<_> = news.iter().map(|&new| self.new.all_words(new)).collect();
        let mut scored = Vec::new();
        for &old in olds.iter().filter(|_| !news.is_empty()) {
            let words = self.old.all_words(old);
            let alike = news
                .iter()
                .zip(&new_words)
                .filter(|(new, _)| self.old.nodes[old].tag == self.new.nodes[**new].tag);
            for (&new, new_words) in alike {
                let same_header =
                    self.old.nodes[old].site.is_some() && self.old.nodes[old].own == self.new.nodes[new].own;
                let score = similarity(&words, new_words) + f64::from(same_header);
                let has_blocks =
                    self.old.nodes[old].shape != Shape::Clause && !self.old.nodes[old].children.is_empty();
                if !has_blocks || score >= EDITED_SIMILARITY {
                    scored.push((score, old, new));
                }
            }
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, old, new) in scored.into_iter().take_while(|(score, ..)| *score >= least) {
            if self.pairing.new_of[old].is_none() && self.pairing.old_of[new].is_none() {
                self.link(old, new);
            }
        }
    }

    fn renames(&mut self, olds: &[usize], news: &[usize]) {
        let (mut olds, mut news) = self.free(olds, news);
        olds.retain(|&old| self.old.nodes[old].name.is_some());
        news.retain(|&new| self.new.nodes[new].name.is_some());
        self.by_likeness(&olds, &news, RENAME_SIMILARITY);
    }

    /// Between two unchanged statements, what stands in another's place replaced it.
    fn gap(&mut self, olds: &[usize], news: &[usize]) {
        let unnamed = |this: &Self| {
            let (mut olds, mut news) = this.free(olds, news);
            olds.retain(|&old| this.old.nodes[old].name.is_none());
            news.retain(|&new| this.new.nodes[new].name.is_none());
            (olds, news)
        };
        let (free_olds, free_news) = unnamed(self);
        self.by_likeness(&free_olds, &free_news, 0.0);
        let is_simple = |outline: &Outline, node: usize| {
            let node = &outline.nodes[node];
            matches!(node.shape, Shape::Statement | Shape::Filler) && node.children.is_empty()
        };
        let (mut olds, mut news) = unnamed(self);
        olds.retain(|&old| is_simple(self.old, old));
        news.retain(|&new| is_simple(self.new, new));
        olds.into_iter().zip(news).for_each(|(old, new)| self.link(old, new));
    }
}
