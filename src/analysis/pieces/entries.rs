//! Compares two trees of keys and elements, whatever format or language they are written in.

use std::collections::HashMap;
use std::ops::Range;

use similar::{Algorithm, DiffOp, capture_diff_slices};

use crate::model::{Edit, PerSide, Side, hash};

/// A key with its value, or an element of a list. Ranges are in bytes.
#[derive(Clone, Debug)]
pub struct Entry {
    pub key: Option<String>,
    /// All of it, without the separators around it.
    pub range: Range<usize>,
    pub value: Range<usize>,
    /// A hash of what the value means apart from its entries. Layout is no part of that.
    pub own: u64,
    pub entries: Vec<Entry>,
    /// When the value is new, it is one piece, as the arguments of a new call are.
    pub is_new_as_a_whole: bool,
}

impl Entry {
    pub fn atom(range: Range<usize>, meaning: &impl std::hash::Hash) -> Self {
        Self::group(range, &("atom", meaning), Vec::new())
    }

    /// Entries are compared one by one only between groups of the same `kind`.
    pub fn group(range: Range<usize>, kind: &impl std::hash::Hash, entries: Vec<Self>) -> Self {
        Self { key: None, value: range.clone(), range, own: hash(kind), entries, is_new_as_a_whole: false }
    }

    /// The same value under a key, where the two together take up `range`.
    pub fn keyed(self, key: impl Into<String>, range: Range<usize>) -> Self {
        Self { key: Some(key.into()), range, ..self }
    }

    fn meaning(&self) -> u64 {
        let entries: Vec<_> = self.entries.iter().map(|entry| (&entry.key, entry.meaning())).collect();
        hash(&(self.own, entries))
    }

    /// An entry is known by its key, and an element by its value.
    fn identity(&self) -> u64 {
        match &self.key {
            Some(key) => hash(key),
            None => self.meaning(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Added,
    Edited,
    Moved,
    Removed,
}

/// One entry that differs, with the edits that take it back.
#[derive(Clone, Debug)]
pub struct Difference {
    pub kind: Kind,
    /// Such as `rates.gbp` or `hosts[2]`. It is empty for the root.
    pub path: String,
    /// In the text of [`Self::side`].
    pub range: Range<usize>,
    /// The candidate's value, if the entry was added or edited.
    pub value: Option<Range<usize>>,
    pub edits: Vec<Edit>,
}

impl Difference {
    pub fn side(&self) -> Side {
        if self.kind == Kind::Removed { Side::Base } else { Side::Candidate }
    }
}

pub fn differences(texts: PerSide<&str>, roots: PerSide<&Entry>) -> Vec<Difference> {
    let mut comparison = Comparison { texts, found: Vec::new() };
    comparison.values(roots.base, roots.candidate, "");
    comparison.found
}

/// The same for a value that the base does not have. `removal` takes all of it away.
pub fn additions(text: &str, root: &Entry, removal: Edit) -> Vec<Difference> {
    let mut comparison = Comparison { texts: PerSide { base: "", candidate: text }, found: Vec::new() };
    comparison.added(root, removal, "");
    comparison.found
}

struct Comparison<'a> {
    texts: PerSide<&'a str>,
    found: Vec<Difference>,
}

impl Comparison<'_> {
    fn values(&mut self, old: &Entry, new: &Entry, path: &str) {
        let whole = || Edit::new(new.range.clone(), &self.texts.base[old.range.clone()]);
        if old.key != new.key && old.meaning() == new.meaning() {
            self.push(Kind::Edited, path, new, vec![whole()]);
        } else if old.key != new.key || old.own != new.own {
            self.replaced(new, whole(), path);
        } else if old.entries.is_empty() && !new.entries.is_empty() {
            self.added(new, whole(), path);
        } else if new.entries.is_empty() {
            self.emptied(old, new, path);
        } else {
            self.groups(PerSide { base: &old.entries, candidate: &new.entries }, path);
        }
    }

    /// A table that takes another value's place is new, so each of its entries is a piece.
    fn replaced(&mut self, new: &Entry, edit: Edit, path: &str) {
        if new.entries.len() > 1 && !new.is_new_as_a_whole {
            self.added(new, edit.clone(), path);
        }
        self.push(Kind::Edited, path, new, vec![edit]);
    }

    fn push(&mut self, kind: Kind, path: &str, entry: &Entry, edits: Vec<Edit>) {
        let value = matches!(kind, Kind::Added | Kind::Edited).then(|| entry.value.clone());
        self.found.push(Difference { kind, path: path.to_owned(), range: entry.range.clone(), value, edits });
    }

    /// Each leaf of a new value is a piece. An only child goes with its parent, which is never left empty.
    fn added(&mut self, entry: &Entry, removal: Edit, path: &str) {
        if entry.entries.is_empty() || entry.is_new_as_a_whole {
            return self.push(Kind::Added, path, entry, vec![removal]);
        }
        for (place, child) in entry.entries.iter().enumerate() {
            let removal = taking_out(&entry.entries, place).unwrap_or_else(|| removal.clone());
            self.added(child, removal, &path_to(path, child, place));
        }
    }

    fn emptied(&mut self, old: &Entry, new: &Entry, path: &str) {
        let Some((first, last)) = old.entries.first().zip(old.entries.last()) else { return };
        let opening = &self.texts.base[old.range.start..first.range.start];
        let closing = &self.texts.base[last.range.end..old.range.end];
        for (place, entry) in old.entries.iter().enumerate() {
            let alone = [opening, &self.texts.base[entry.range.clone()], closing].concat();
            let edits = vec![Edit::new(new.range.clone(), alone)];
            self.push(Kind::Removed, &path_to(path, entry, place), entry, edits);
        }
    }

    fn groups(&mut self, groups: PerSide<&[Entry]>, path: &str) {
        let matching = Matching::new(groups);
        for (place, new) in groups.candidate.iter().enumerate() {
            let path = path_to(path, new, place);
            let removal = taking_out(groups.candidate, place);
            match (matching.old_of[place], removal) {
                (Some(old_place), removal) => {
                    if let Some(&gap) = matching.gap_of.get(&old_place) {
                        let text = &self.texts.candidate[new.range.clone()];
                        let edits = removal.into_iter().chain([self.putting_in(groups, gap, text)]);
                        self.push(Kind::Moved, &path, new, edits.collect());
                    }
                    self.values(&groups.base[old_place], new, &path);
                }
                (None, Some(removal)) => self.added(new, removal, &path),
                (None, None) => unreachable!("an only entry is always matched"),
            }
        }
        for &old_place in &matching.removed {
            let old = &groups.base[old_place];
            let text = &self.texts.base[old.range.clone()];
            let edits = vec![self.putting_in(groups, matching.gap_of[&old_place], text)];
            self.push(Kind::Removed, &path_to(path, old, old_place), old, edits);
        }
    }

    /// Inserts an entry after `gap` of the candidate's, set off as its neighbours are.
    fn putting_in(&self, groups: PerSide<&[Entry]>, gap: usize, text: &str) -> Edit {
        let separator = |side: Side| {
            let pairs = groups[side].windows(2).take(SEPARATORS_SEEN);
            let between =
                pairs.filter_map(|pair| self.texts[side].get(pair[0].range.end..pair[1].range.start));
            // The shortest is the least likely to hold a comment.
            between.min_by_key(|text| text.len())
        };
        let separator = separator(Side::Candidate).or_else(|| separator(Side::Base)).unwrap_or("\n");
        match gap.checked_sub(1) {
            Some(previous) => {
                let end = groups.candidate[previous].range.end;
                Edit::new(end..end, [separator, text].concat())
            }
            None => {
                let start = groups.candidate[0].range.start;
                Edit::new(start..start, [text, separator].concat())
            }
        }
    }
}

const SEPARATORS_SEEN: usize = 20;

/// Deletes an entry with the separator beside it. `None` for an only entry.
fn taking_out(entries: &[Entry], place: usize) -> Option<Edit> {
    let entry = &entries[place];
    let range = match entries.get(place + 1) {
        Some(next) => entry.range.start..next.range.start,
        None => entries[place.checked_sub(1)?].range.end..entry.range.end,
    };
    Some(Edit::deleting(range))
}

fn path_to(parent: &str, entry: &Entry, place: usize) -> String {
    match &entry.key {
        Some(key) if parent.is_empty() => key.clone(),
        Some(key) => format!("{parent}.{key}"),
        None => format!("{parent}[{place}]"),
    }
}

/// Which entry of the base each entry of the candidate was. Neither group is empty.
struct Matching {
    old_of: Vec<Option<usize>>,
    /// For each old entry that moved or was removed, how many of the candidate's come before its old place.
    gap_of: HashMap<usize, usize>,
    removed: Vec<usize>,
}

impl Matching {
    fn new(groups: PerSide<&[Entry]>) -> Self {
        let identities = groups.map(|entries| entries.iter().map(Entry::identity).collect::<Vec<_>>());
        let mut matching =
            Self { old_of: vec![None; groups.candidate.len()], gap_of: HashMap::new(), removed: Vec::new() };
        let mut stretches = Vec::new();
        for op in capture_diff_slices(Algorithm::Myers, &identities.base, &identities.candidate) {
            if let DiffOp::Equal { .. } = op {
                op.old_range().zip(op.new_range()).for_each(|(old, new)| matching.old_of[new] = Some(old));
            } else {
                matching.gap_of.extend(op.old_range().map(|old| (old, op.new_range().start)));
                stretches.push(op);
            }
        }
        let unmatched = stretches.iter().flat_map(DiffOp::new_range);
        let mut arrivals: HashMap<u64, usize> =
            unmatched.map(|new| (identities.candidate[new], new)).collect();
        for old in stretches.iter().flat_map(DiffOp::old_range) {
            match arrivals.remove(&identities.base[old]) {
                Some(new) => matching.old_of[new] = Some(old),
                None => matching.removed.push(old),
            }
        }
        stretches.iter().for_each(|stretch| matching.pair_in_place(groups, stretch));
        matching.removed.retain(|old| matching.gap_of.contains_key(old));
        matching
    }

    /// An element that stands in another's place is an edit of it. So is a key that was only renamed.
    fn pair_in_place(&mut self, groups: PerSide<&[Entry]>, stretch: &DiffOp) {
        let olds = stretch.old_range().filter(|old| self.removed.binary_search(old).is_ok());
        let news: Vec<usize> = stretch.new_range().filter(|&new| self.old_of[new].is_none()).collect();
        for (old_place, new_place) in olds.zip(news) {
            let (old, new) = (&groups.base[old_place], &groups.candidate[new_place]);
            let are_elements = old.key.is_none() && new.key.is_none();
            if are_elements || groups.candidate.len() == 1 || old.meaning() == new.meaning() {
                self.old_of[new_place] = Some(old_place);
                self.gap_of.remove(&old_place);
            }
        }
    }
}
