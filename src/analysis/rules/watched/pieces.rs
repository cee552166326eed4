//! The runs of changed lines in a function, each with the edit that takes it back.

use std::collections::BTreeSet;
use std::ops::Range;

use bstr::ByteSlice;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::analysis::outline::{Outline, Shape};
use crate::analysis::rules::ChangedCode;
use crate::model::{Edit, PerSide, Revert};

/// Each with the candidate's lines that it has, counted from 0. There are none if it only deletes.
pub struct Hunks(Vec<(Range<usize>, Revert)>);

/// Parts a run of replaced lines where a function starts, if each of its lines replaces one other.
fn by_function(old: Range<usize>, new: Range<usize>, outline: &Outline) -> Vec<(Range<usize>, Range<usize>)> {
    if old.len() != new.len() {
        return vec![(old, new)];
    }
    let functions = outline.nodes.iter().filter(|node| node.shape == Shape::Function && node.name.is_some());
    let starts = functions.map(|node| node.span.line as usize - 1).filter(|line| new.contains(line));
    let edges = Vec::from_iter(BTreeSet::from_iter(starts.chain([new.start, new.end])));
    let on_the_base = |line: usize| old.start + line - new.start;
    edges.windows(2).map(|pair| (on_the_base(pair[0])..on_the_base(pair[1]), pair[0]..pair[1])).collect()
}

impl Hunks {
    pub fn of(file: &ChangedCode) -> Self {
        let lines = PerSide::from_fn(|side| {
            Vec::from_iter(
                file.change()
                    .on(side)
                    .into_iter()
                    .flat_map(|version| version.contents.lines_with_terminator()),
            )
        });
        let offset = |line: usize| lines.candidate[..line].iter().map(|text| text.len()).sum::<usize>();
        let operations = capture_diff_slices(Algorithm::Patience, &lines.base, &lines.candidate);
        let changed = operations.iter().filter(|operation| operation.tag() != DiffTag::Equal);
        let outline = &file.compared().candidate;
        let hunks = changed
            .flat_map(|operation| by_function(operation.old_range(), operation.new_range(), outline))
            .map(|(old, new)| {
                let edit = Edit::new(offset(new.start)..offset(new.end), lines.base[old].concat());
                (new, Revert::editing(file.number, vec![edit]))
            });
        Self(hunks.collect())
    }

    pub fn within(&self, outline: &Outline, function: usize) -> Vec<Revert> {
        let nodes = &outline.nodes[outline.subtree(function)];
        let first = nodes[0].span.line as usize - 1;
        let end = nodes.iter().map(|node| node.span.end_line as usize).max().unwrap_or(first);
        let is_within = |lines: &Range<usize>| {
            lines.end > first && (lines.start < end || lines.is_empty() && lines.start == end)
        };
        self.0.iter().filter(|(lines, _)| is_within(lines)).map(|(_, revert)| revert.clone()).collect()
    }
}
