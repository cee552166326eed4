//! Cuts a changed file of keys and elements into one piece for each that differs.

use super::MOST_PIECES;
use super::entries::{self, Difference, Entry, Kind};
use super::formats::Format;
use super::text::{Lines, words};
use crate::model::text::quote;
use crate::model::{Edit, PerSide, Piece, Revert, Split, Syntax};

/// Each revert is read back to check it, unless that would mean reading more bytes than this in all.
const MOST_CHECKED_BYTES: usize = 8 << 20;

/// `base` is `None` for an added file. Gives `None` if either version is not valid in the format.
pub fn split(file: usize, format: Format, base: Option<&str>, candidate: &str) -> Option<Split> {
    let new = (format.read)(candidate)?;
    let emptied = without_entries(&new, candidate);
    let texts = PerSide { base: base.unwrap_or(&emptied), candidate };
    let old = (format.read)(texts.base)?;
    let differences = match base {
        Some(_) => entries::differences(texts, PerSide { base: &old, candidate: &new }),
        None => entries::additions(candidate, &new, Edit::new(0..candidate.len(), emptied.clone())),
    };
    if differences.len() > MOST_PIECES {
        return Some(Split::TooMany(differences.len()));
    }
    let is_checked = differences.len() * candidate.len() <= MOST_CHECKED_BYTES;
    let cutter =
        Cutter { file, format, texts, lines: texts.map(|text| Lines::new(text.as_bytes())), is_checked };
    Some(Split::Pieces(differences.iter().map(|difference| cutter.piece(difference)).collect()))
}

/// What an added file is reverted to. Were it deleted, any test that opens it would fail.
fn without_entries(root: &Entry, text: &str) -> String {
    let written = &text[root.range.clone()];
    match (written.chars().next(), written.chars().next_back()) {
        (Some('{'), Some('}')) => "{}".to_owned(),
        (Some('['), Some(']')) if root.entries.iter().all(|entry| entry.range.start > root.range.start) => {
            "[]".to_owned()
        }
        _ => String::new(),
    }
}

struct Cutter<'a> {
    file: usize,
    format: Format,
    texts: PerSide<&'a str>,
    lines: PerSide<Lines>,
    is_checked: bool,
}

impl Cutter<'_> {
    fn piece(&self, difference: &Difference) -> Piece {
        let side = difference.side();
        let mut ways = vec![difference.edits.clone()];
        // Code that reads a new key as it loads cannot load without it. It can with a key that holds nothing.
        if let (Kind::Added, Some(value)) = (difference.kind, &difference.value) {
            ways.push(vec![Edit::new(value.clone(), self.format.no_value)]);
        }
        let syntax = if self.is_checked {
            ways.retain(|edits| self.parses_after(edits));
            Syntax::Known
        } else {
            Syntax::Unknown { own_words: words(self.texts[side][difference.range.clone()].as_bytes()) }
        };
        Piece {
            name: name(difference),
            side,
            lines: Some(self.lines[side].of(&difference.range)),
            reverts: ways.into_iter().map(|edits| Revert::editing(self.file, edits)).collect(),
            erasures: Vec::new(),
            syntax,
        }
    }

    fn parses_after(&self, edits: &[Edit]) -> bool {
        let reverted = String::from_utf8(Edit::apply_all(edits, self.texts.candidate.as_bytes()));
        reverted.is_ok_and(|text| (self.format.read)(&text).is_some())
    }
}

fn name(difference: &Difference) -> String {
    if difference.path.is_empty() {
        return "its value".to_owned();
    }
    let path = quote(&difference.path);
    match difference.kind {
        Kind::Added | Kind::Edited => path,
        Kind::Moved => format!("the move of {path}"),
        Kind::Removed => format!("the removal of {path}"),
    }
}
