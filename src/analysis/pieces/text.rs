//! Lines and words, for every way of cutting a file.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

use bstr::ByteSlice;

use crate::model::Span;

/// Where each line of a text starts.
pub struct Lines(Vec<usize>);

impl Lines {
    pub fn new(text: &[u8]) -> Self {
        Self([0].into_iter().chain(text.find_iter("\n").map(|offset| offset + 1)).collect())
    }

    /// The lines that a range of bytes touches.
    pub fn of(&self, range: &Range<usize>) -> RangeInclusive<u32> {
        let line = |offset: usize| self.0.partition_point(|&start| start <= offset) as u32;
        line(range.start)..=line(range.end.saturating_sub(1).max(range.start))
    }

    pub fn range(&self, span: Span) -> Option<Range<usize>> {
        let offset =
            |line: u32, column: u32| Some(self.0.get(line.checked_sub(1)? as usize)? + column as usize);
        Some(offset(span.line, span.column)?..offset(span.end_line, span.end_column)?)
    }
}

/// The runs of letters, digits and underscores that do not start with a digit.
pub fn words(text: &[u8]) -> BTreeSet<String> {
    crate::model::text::words(&text.to_str_lossy()).map(str::to_owned).collect()
}
