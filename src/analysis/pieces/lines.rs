//! Cuts a changed text that nothing here parses into rows, statements or runs of lines.

use std::collections::BTreeSet;
use std::ops::Range;

use bstr::ByteSlice;
use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::MOST_PIECES;
use super::text::{Lines, words};
use crate::model::text::quote;
use crate::model::{Edit, PerSide, Piece, Revert, Side, Split, Syntax};

/// How finely a run of changed lines can be cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grain {
    /// Each line is a record that stands alone.
    Row,
    /// The same, where a line that starts with `#` is a comment.
    Setting,
    /// A statement ends with the line that closes its brackets and ends with one of these signs.
    Statement(&'static str),
    Run,
}

impl Grain {
    /// `extension` is in lower case.
    pub fn of(extension: &str) -> Self {
        match extension {
            "csv" | "tsv" | "psv" | "jsonl" | "ndjson" | "txt" | "lst" | "list" | "dat" => Self::Row,
            "env" | "properties" => Self::Setting,
            // A column or a row of values ends with a comma.
            "sql" => Self::Statement(";,"),
            "c" | "h" | "cc" | "cpp" | "hpp" | "css" | "scss" | "less" | "proto" => Self::Statement(";}"),
            _ => Self::Run,
        }
    }

    fn is_by_line(self) -> bool {
        matches!(self, Self::Row | Self::Setting)
    }

    /// Whether a unit may end after `text`, which is all of it so far.
    fn may_end(self, text: &[u8], last_line: &[u8]) -> bool {
        let count = |signs: &[u8]| text.iter().filter(|byte| signs.contains(byte)).count();
        let last_line = last_line.trim();
        match self {
            Self::Row | Self::Setting => {
                !last_line.ends_with(b"\\")
                    && (count(b"\"") - text.find_iter("\\\"").count()).is_multiple_of(2)
            }
            Self::Statement(ends) => {
                let code = without_comment(last_line);
                let is_complete = code.last().is_some_and(|last| ends.as_bytes().contains(last));
                (is_complete || code.starts_with(b"#define") && !code.ends_with(b"\\"))
                    && count(b"([{") == count(b")]}")
            }
            Self::Run => false,
        }
    }
}

fn without_comment(line: &[u8]) -> &[u8] {
    let start = [" --", " //", " /*"].iter().filter_map(|opening| line.find(opening)).min();
    line[..start.unwrap_or(line.len())].trim_end()
}

/// A part of the candidate and the part of the base that it replaces, in bytes. One of them may be empty.
#[derive(Clone)]
struct Unit {
    ranges: PerSide<Range<usize>>,
    /// What else must be taken back with it.
    also: Option<Edit>,
}

pub fn split(file: usize, grain: Grain, texts: PerSide<&[u8]>) -> Split {
    let cutter = Cutter { file, grain, texts, lines: texts.map(Lines::new) };
    let lines = texts.map(|text| text.lines_with_terminator().collect::<Vec<_>>());
    let starts = lines.as_ref().map(|lines| starts_of(lines));
    let mut runs = Vec::new();
    for op in capture_diff_slices(Algorithm::Myers, &lines.base, &lines.candidate) {
        if !matches!(op, DiffOp::Equal { .. }) {
            let changed = PerSide { base: op.old_range(), candidate: op.new_range() };
            let parts = PerSide::from_fn(|side| cutter.parts(side, &starts[side], changed[side].clone()));
            runs.push((starts.candidate[changed.candidate.start], parts));
        }
    }
    let count: usize = runs.iter().map(|(_, parts)| parts.base.len().max(parts.candidate.len())).sum();
    if count > MOST_PIECES {
        return Split::TooMany(count);
    }
    let mut units: Vec<Unit> = runs.iter().flat_map(|(start, parts)| cutter.units(*start, parts)).collect();
    if grain != Grain::Run && !units.iter().all(|unit| cutter.is_spacing(unit)) {
        units.retain(|unit| !cutter.is_spacing(unit));
    }
    Split::Pieces(cutter.pieces(&units))
}

/// The offset of each line, and of the end.
fn starts_of(lines: &[&[u8]]) -> Vec<usize> {
    let mut starts = vec![0];
    for line in lines {
        starts.push(starts[starts.len() - 1] + line.len());
    }
    starts
}

struct Cutter<'a> {
    file: usize,
    grain: Grain,
    texts: PerSide<&'a [u8]>,
    lines: PerSide<Lines>,
}

/// A unit that has not ended after this many lines is not looked at again until its run ends.
const LONGEST_UNIT: usize = 400;

impl Cutter<'_> {
    fn text(&self, side: Side, unit: &Unit) -> &[u8] {
        &self.texts[side][unit.ranges[side].clone()]
    }

    /// The rows or statements in a run of one side's lines.
    fn parts(&self, side: Side, starts: &[usize], run: Range<usize>) -> Vec<Range<usize>> {
        let mut parts = Vec::new();
        let mut first = run.start;
        for line in run.clone() {
            let part = starts[first]..starts[line + 1];
            let last_line = &self.texts[side][starts[line]..part.end];
            let may_end =
                line - first < LONGEST_UNIT && self.grain.may_end(&self.texts[side][part.clone()], last_line);
            if may_end || line + 1 == run.end {
                parts.push(part);
                first = line + 1;
            }
        }
        parts
    }

    /// Pairs each new part with the old one that it was edited from. `start` is where the new ones begin.
    fn units(&self, start: usize, parts: &PerSide<Vec<Range<usize>>>) -> Vec<Unit> {
        let unit = |base, candidate| Unit { ranges: PerSide { base, candidate }, also: None };
        let mut units = Vec::new();
        let (mut olds, mut news) = (&parts.base[..], &parts.candidate[..]);
        let mut offset = start;
        while !olds.is_empty() || !news.is_empty() {
            if olds.len() > news.len() && !self.comes_first(Side::Base, olds, news) {
                units.push(unit(olds[0].clone(), offset..offset));
                olds = &olds[1..];
                continue;
            }
            offset = news[0].end;
            if news.len() > olds.len() && !self.comes_first(Side::Candidate, news, olds) {
                units.push(unit(0..0, news[0].clone()));
            } else {
                units.push(unit(olds[0].clone(), news[0].clone()));
                olds = &olds[1..];
            }
            news = &news[1..];
        }
        self.mend_a_lengthened_list(&mut units);
        units
    }

    /// Whether, of the `longer` side's parts that could stand for the other side's first, its own first is best.
    fn comes_first(&self, longer: Side, own: &[Range<usize>], others: &[Range<usize>]) -> bool {
        let Some(other) = others.first() else { return false };
        let other_side = if longer == Side::Base { Side::Candidate } else { Side::Base };
        let other = &self.texts[other_side][other.clone()];
        let shared_start = |part: &Range<usize>| {
            self.texts[longer][part.clone()].iter().zip(other).take_while(|(own, other)| own == other).count()
        };
        own[1..=own.len() - others.len()].iter().all(|later| shared_start(later) <= shared_start(&own[0]))
    }

    /// An item that only gained a comma, since others now follow it, is no piece. The comma goes with the last.
    fn mend_a_lengthened_list(&self, units: &mut Vec<Unit>) {
        let [first, rest @ ..] = &units[..] else { return };
        let Some(item) = self.text(Side::Candidate, first).trim_end().strip_suffix(b",") else { return };
        let Some(old_end) = self.text(Side::Base, first).trim_end().strip_prefix(item) else { return };
        let is_lengthened = !rest.is_empty() && rest.iter().all(|unit| unit.ranges.base.is_empty());
        if self.grain.is_by_line() || !is_lengthened || !matches!(old_end, b"" | b";") {
            return;
        }
        let previous = &units[units.len() - 2];
        let written = self.text(Side::Candidate, previous).trim_end();
        if written.ends_with(b",") {
            let end = previous.ranges.candidate.start + written.len();
            let last = units.len() - 1;
            units[last].also = Some(Edit::new(end - 1..end, old_end));
            units.remove(0);
        }
    }

    /// Blank lines, and the line end that a last row gains when others are put after it.
    fn is_spacing(&self, unit: &Unit) -> bool {
        let texts = PerSide::from_fn(|side| self.text(side, unit));
        let says_nothing = |line: &[u8]| {
            line.trim().is_empty() || self.grain == Grain::Setting && line.trim().starts_with(b"#")
        };
        let is_blank = texts.base.lines().chain(texts.candidate.lines()).all(says_nothing);
        is_blank || matches!(texts.candidate.strip_prefix(texts.base), Some(b"\n" | b"\r\n"))
    }

    fn revert(&self, unit: &Unit) -> Revert {
        let mut text = self.text(Side::Base, unit).to_vec();
        // The base's last line may have no line end, and must not run into what follows it now.
        if !text.is_empty()
            && !text.ends_with(b"\n")
            && unit.ranges.candidate.end < self.texts.candidate.len()
        {
            text.push(b'\n');
        }
        let edits = [Edit::new(unit.ranges.candidate.clone(), text)].into_iter().chain(unit.also.clone());
        Revert::editing(self.file, edits.collect())
    }

    fn pieces(&self, units: &[Unit]) -> Vec<Piece> {
        let in_file = self.texts.map(words);
        let in_units: Vec<_> =
            units.iter().map(|unit| PerSide::from_fn(|side| words(self.text(side, unit)))).collect();
        let mut pieces = Vec::new();
        for (unit, own) in units.iter().zip(&in_units) {
            let mut together = Revert::default();
            for (other, theirs) in units.iter().zip(&in_units) {
                if are_tied(own, theirs, &in_file) {
                    together.include(&self.revert(other));
                }
            }
            let mut reverts = vec![self.revert(unit)];
            if !together.is_empty() && together != reverts[0] {
                together.include(&reverts[0]);
                reverts.push(together);
            }
            pieces.push(self.piece(unit, reverts, &own.candidate - &own.base));
        }
        pieces
    }

    fn piece(&self, unit: &Unit, reverts: Vec<Revert>, own_words: BTreeSet<String>) -> Piece {
        let side = if unit.ranges.candidate.is_empty() { Side::Base } else { Side::Candidate };
        let text = self.text(side, unit);
        let start = unit.ranges[side].start + (text.len() - text.trim_start().len()).min(text.len() - 1);
        let shown =
            if text.trim().is_empty() { "a blank line".to_owned() } else { quote(&text.to_str_lossy()) };
        Piece {
            name: if side == Side::Base { format!("the removal of {shown}") } else { shown },
            side,
            lines: Some(self.lines[side].of(&(start..unit.ranges[side].end))),
            reverts,
            erasures: Vec::new(),
            syntax: if self.grain.is_by_line() { Syntax::Known } else { Syntax::Unknown { own_words } },
        }
    }
}

/// Whether two units share a word that only one side's file has, as a new helper and its call do.
fn are_tied(
    own: &PerSide<BTreeSet<String>>,
    theirs: &PerSide<BTreeSet<String>>,
    in_file: &PerSide<BTreeSet<String>>,
) -> bool {
    own.candidate.intersection(&theirs.candidate).any(|word| !in_file.base.contains(word))
        || own.base.intersection(&theirs.base).any(|word| !in_file.candidate.contains(word))
}
