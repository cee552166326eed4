//! The runs of changed lines in a function, each with the edit that takes it back.

use std::ops::Range;

use bstr::ByteSlice;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::analysis::outline::Outline;
use crate::analysis::rules::ChangedCode;
use crate::model::{Edit, PerSide, Revert};

/// Each with the candidate's lines that it has, counted from 0. There are none if it only deletes.
pub struct Hunks(Vec<(Range<usize>, Revert)>);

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
        let hunks =
            operations.iter().filter(|operation| operation.tag() != DiffTag::Equal).map(|operation| {
                let (old, new) = (operation.old_range(), operation.new_range());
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
