//! Tells a statement that moved to another block or file from one that was removed.

use std::collections::HashMap;

use super::Compared;
use crate::analysis::outline::{Outline, Shape};
use crate::model::paths;
use crate::model::text::similarity;

/// A statement in another block is an old one, edited, if it has this much of it.
const MOVED_SIMILARITY: f64 = 0.7;
/// Looking further would make a large rewrite slow, and stopping only asks for more proof.
const MOST_CANDIDATES: usize = 200;

/// An unpaired statement of the candidate, which may be one of the base's that moved.
#[derive(Clone, Copy)]
struct Arrival {
    file: usize,
    node: usize,
    /// The base's function that it is in, or the file's own node. `None` in a new function.
    home: Option<usize>,
}

pub struct Successors<'a> {
    files: &'a [Compared],
    /// Those that no old statement has claimed yet, by their hash.
    arrivals: HashMap<u64, Vec<Arrival>>,
    /// The same at the start, by their file and home.
    by_home: HashMap<(usize, Option<usize>), Vec<Arrival>>,
}

/// The function that a node is in, or the file's own node.
fn home(outline: &Outline, node: usize) -> usize {
    let mut at = outline.nodes[node].parent;
    while at != 0 && outline.nodes[at].shape != Shape::Function {
        at = outline.nodes[at].parent;
    }
    at
}

impl<'a> Successors<'a> {
    pub fn new(files: &'a [Compared]) -> Self {
        let mut successors = Self { files, arrivals: HashMap::new(), by_home: HashMap::new() };
        for (file, Compared { new, pairing, .. }) in files.iter().enumerate() {
            for node in (0..new.nodes.len()).filter(|&node| pairing.old_of[node].is_none()) {
                let arrival = Arrival { file, node, home: pairing.old_of[home(new, node)] };
                successors.arrivals.entry(new.nodes[node].own).or_default().push(arrival);
                successors.by_home.entry((file, arrival.home)).or_default().push(arrival);
            }
        }
        successors
    }

    /// A file's unpaired old nodes: those that moved unchanged, and those that have no successor.
    pub fn sort_out(&mut self, file: usize) -> (Vec<usize>, Vec<usize>) {
        let Compared { old, pairing, .. } = &self.files[file];
        let (mut moved, mut gone) = (Vec::new(), Vec::new());
        for node in (0..old.nodes.len()).filter(|&node| pairing.new_of[node].is_none()) {
            let parent = old.nodes[node].parent;
            let lost_its_clause = old.nodes[parent].guard.is_some() && gone.binary_search(&parent).is_ok();
            if self.take_same(file, node, lost_its_clause) {
                moved.push(node);
            } else if !self.take_edited(file, node) {
                gone.push(node);
            }
        }
        (moved, gone)
    }

    /// It may turn up in its own function, or where code was extracted or inlined. Statements such as
    /// `return None` are everywhere, so one that lost its condition must stay in its function.
    fn take_same(&mut self, file: usize, node: usize, lost_its_clause: bool) -> bool {
        let Compared { old, pairing, .. } = &self.files[file];
        let Some(arrivals) = self.arrivals.get_mut(&old.nodes[node].own) else { return false };
        let (own_home, is_test) = (home(old, node), paths::looks_like_test(&old.file));
        let is_uprooted = own_home == 0 || pairing.new_of[own_home].is_none();
        let is_elsewhere = |it: &Arrival| {
            (is_uprooted || it.home.is_none())
                && paths::looks_like_test(&self.files[it.file].new.file) == is_test
        };
        let at_home = arrivals.iter().position(|it| it.file == file && it.home == Some(own_home));
        let found = at_home.or_else(|| arrivals.iter().filter(|_| !lost_its_clause).position(is_elsewhere));
        found.map(|at| arrivals.swap_remove(at)).is_some()
    }

    /// It moved within its function, and was edited too.
    fn take_edited(&mut self, file: usize, node: usize) -> bool {
        let Compared { old, new, .. } = &self.files[file];
        let words = old.all_words(node);
        let is_telling = old.nodes[node].shape == Shape::Statement && words.len() > 2;
        let neighbours = self.by_home.get(&(file, Some(home(old, node)))).filter(|_| is_telling);
        let is_alike = |it: &&Arrival| {
            old.nodes[node].tag == new.nodes[it.node].tag
                && similarity(&words, &new.all_words(it.node)) >= MOVED_SIMILARITY
        };
        neighbours.into_iter().flatten().take(MOST_CANDIDATES).filter(is_alike).any(|found| {
            let free = self.arrivals.entry(new.nodes[found.node].own).or_default();
            let at = free.iter().position(|it| (it.file, it.node) == (file, found.node));
            at.map(|at| free.swap_remove(at)).is_some()
        })
    }
}
