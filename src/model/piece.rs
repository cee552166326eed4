//! The pieces of a change that no probe can prove, and the edits that take each one back.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};

use super::{FileChange, Side, Version};

/// The smallest part of a change that its format lets one take back: a statement, a key or a run of lines.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Piece {
    /// How a finding names it, such as "the key `rates.gbp`".
    pub name: String,
    /// The side whose text holds it. That is the base only for what the change removes.
    pub side: Side,
    /// `None` for a piece that is the file itself.
    pub lines: Option<RangeInclusive<u32>>,
    /// The ways to take it back, the narrowest first. The next is tried only if this one merely breaks things.
    pub reverts: Vec<Revert>,
    /// The ways to take away what it makes, in the same order. Code that only has to be executed is also
    /// proven by a test that misses that, even if the base's version would do as well.
    pub erasures: Vec<Revert>,
    pub syntax: Syntax,
}

/// Whether a file still parses once a piece of it is reverted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Syntax {
    /// It does, or else the error that it raises says so.
    Known,
    /// Nothing here reads its format. `own_words` are in the piece, and not in the text that it replaced.
    Unknown { own_words: BTreeSet<String> },
}

/// What became of cutting a changed file that is not code into pieces.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Split {
    /// There are none if only the layout changed.
    Pieces(Vec<Piece>),
    /// There are this many, and trying them one by one would take too long.
    TooMany(usize),
}

/// Puts `text` in place of a range of the candidate's bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: Vec<u8>,
}

impl Edit {
    pub fn new(range: Range<usize>, text: impl Into<Vec<u8>>) -> Self {
        Self { range, text: text.into() }
    }

    pub fn deleting(range: Range<usize>) -> Self {
        Self { range, text: Vec::new() }
    }

    /// Makes the edits. Of two that overlap, the one that starts first, or else the longer, is made.
    pub fn apply_all(edits: &[Self], contents: &[u8]) -> Vec<u8> {
        let mut edits: Vec<&Self> = edits.iter().collect();
        edits.sort_by_key(|edit| (edit.range.start, !edit.range.is_empty(), usize::MAX - edit.range.end));
        let mut edited = Vec::new();
        let mut done = 0;
        for edit in edits {
            if edit.range.start >= done {
                edited.extend_from_slice(&contents[done..edit.range.start]);
                edited.extend_from_slice(&edit.text);
                done = edit.range.end;
            }
        }
        edited.extend_from_slice(&contents[done..]);
        edited
    }
}

/// The candidate with some of the change taken back. Files are given by their place in the change.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revert {
    /// These files are as the base has them.
    pub whole_files: BTreeSet<usize>,
    pub edits: BTreeMap<usize, Vec<Edit>>,
}

impl Revert {
    pub fn of_file(file: usize) -> Self {
        Self { whole_files: BTreeSet::from([file]), edits: BTreeMap::new() }
    }

    pub fn editing(file: usize, edits: Vec<Edit>) -> Self {
        Self { whole_files: BTreeSet::new(), edits: BTreeMap::from([(file, edits)]) }
    }

    pub fn is_empty(&self) -> bool {
        self.whole_files.is_empty() && self.edits.is_empty()
    }

    /// Takes back what `other` does too.
    pub fn include(&mut self, other: &Self) {
        self.whole_files.extend(&other.whole_files);
        for (file, edits) in &other.edits {
            let own = self.edits.entry(*file).or_default();
            for edit in edits {
                if !own.contains(edit) {
                    own.push(edit.clone());
                }
            }
        }
    }

    /// What a run sees of the change's file with this number. `None` if the file is absent there.
    pub fn version(&self, number: usize, file: &FileChange) -> Option<Version> {
        if self.whole_files.contains(&number) {
            return file.old.clone();
        }
        let mut version = file.new.clone()?;
        if let Some(edits) = self.edits.get(&number) {
            version.contents = Edit::apply_all(edits, &version.contents);
        }
        Some(version)
    }
}

/// Why a run with a revert is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Attempt {
    /// To find a test that fails. It may stop at the first.
    Search,
    /// To learn how each selected test fares.
    Survey,
    /// To see the failures of a search again.
    Repeat,
}

/// Why verdiff ended a run before the run's own time limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cut {
    /// The time for all runs of its kind was used up.
    OutOfBudget,
    /// A test had failed, which is all that the run was to find.
    AtFailure,
    /// No test began or ended for this long.
    Stalled { seconds: u64 },
}
