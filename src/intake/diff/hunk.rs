//! Reads one hunk of a unified diff, and finds where it ends when its counts cannot be trusted.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::patch::{Hunk, Kind, Line, Span};
use super::repair::{Repair, Repairs};
use super::text::{Row, pattern, text_at};

static NUMBERED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^@@ *-(\d{1,9})(?:,(\d{1,9}))? +\+(\d{1,9})(?:,(\d{1,9}))? *(?:@@|$)"));

/// Reads the hunk that `rows` starts with. Its `@@` line may be missing.
pub fn parse(rows: &mut &[Row], number: usize, repairs: &mut Repairs) -> Hunk {
    let mut hunk = Hunk { number, row: rows[0].number, ..Hunk::default() };
    if rows[0].text.starts_with(b"@@") {
        hunk.span = span(rows[0].text);
        if hunk.span.is_none() {
            hunk.anchors.extend(anchor(rows[0].text));
        }
        *rows = &rows[1..];
    }
    let length =
        hunk.span.and_then(|span| counted_length(rows, span)).unwrap_or_else(|| apparent_length(rows));
    hunk.lines = lines(&rows[..length], repairs);
    *rows = &rows[length..];
    hunk
}

fn span(header: &[u8]) -> Option<Span> {
    let found = NUMBERED.captures(header)?;
    let number = |group| {
        let value = |digits: &[u8]| digits.iter().fold(0, |sum, digit| sum * 10 + usize::from(digit - b'0'));
        found.get(group).map_or(1, |digits| value(digits.as_bytes()))
    };
    Some(Span { old_start: number(1), old_count: number(2), new_start: number(3), new_count: number(4) })
}

pub fn is_numbered_header(text: &[u8]) -> bool {
    NUMBERED.is_match(text)
}

/// The line of the file that a header without numbers quotes: `@@ def f():` or `@@ ... @@ def f():`.
pub fn anchor(header: &[u8]) -> Option<Vec<u8>> {
    let quoted = bstr::ByteSlice::rsplit_once_str(header, "@@")?.1.trim_ascii();
    (!quoted.is_empty()).then(|| quoted.to_vec())
}

/// Whether a line can be part of a hunk. An empty one can: editors strip the space from blank context.
pub fn is_body(text: &[u8]) -> bool {
    matches!(text, [] | [b'\r'] | [b' ' | b'+' | b'-', ..] | [b'\\', b' ', ..])
}

pub fn lines(rows: &[Row], repairs: &mut Repairs) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::with_capacity(rows.len());
    for row in rows {
        let (kind, text) = match row.text {
            [b'+', text @ ..] => (Kind::Added, text),
            [b'-', text @ ..] => (Kind::Removed, text),
            [b' ', text @ ..] => (Kind::Context, text),
            [b'\\', ..] => {
                if let Some(line) = lines.last_mut() {
                    line.text.pop_if(|end| *end == b'\n');
                }
                continue;
            }
            blank => {
                repairs.add(Repair::BlankContext);
                (Kind::Context, blank)
            }
        };
        lines.push(Line { kind, text: [text, b"\n"].concat() });
    }
    lines
}

/// The length that the counts give, if the hunk plainly ends there.
///
/// Counts come first because only they can tell a removed `-- a` and an added `++ b` from a file's header.
fn counted_length(rows: &[Row], span: Span) -> Option<usize> {
    let mut old = span.old_count;
    let mut new = span.new_count;
    let mut length = 0;
    let mut has_context = false;
    while old + new > 0 || text_at(rows, length).starts_with(b"\\ ") {
        match rows.get(length).filter(|row| is_body(row.text))?.text.first() {
            Some(b'\\') => {}
            Some(b'-') => old = old.checked_sub(1)?,
            Some(b'+') => new = new.checked_sub(1)?,
            _ => {
                old = old.checked_sub(1)?;
                new = new.checked_sub(1)?;
                has_context = true;
            }
        }
        length += 1;
    }
    // A hunk that has context and is followed by another ends in context, so these two lines are a header.
    let swallowed_header = has_context && length >= 2 && starts_file(&rows[length - 2..]);
    let rest = &rows[length..];
    let only_blanks_follow = rest[..apparent_length(rest)].iter().all(|row| row.text.trim_ascii().is_empty());
    (only_blanks_follow && !swallowed_header).then_some(length)
}

/// The length of the run of lines that look like a hunk's, less the empty ones at its end.
fn apparent_length(rows: &[Row]) -> usize {
    let ends = |at: usize| !is_body(rows[at].text) || starts_file(&rows[at..]) || is_signature(&rows[at..]);
    let run = (0..rows.len()).find(|&at| ends(at)).unwrap_or(rows.len());
    rows[..run].iter().rposition(|row| !row.text.is_empty()).map_or(0, |last| last + 1)
}

fn starts_file(rows: &[Row]) -> bool {
    has_names(rows) && text_at(rows, 2).starts_with(b"@@")
}

/// Whether the rows start with a `---` and a `+++` line.
pub fn has_names(rows: &[Row]) -> bool {
    text_at(rows, 0).starts_with(b"--- ") && text_at(rows, 1).starts_with(b"+++ ")
}

/// Whether the rows start with the `-- ` that ends a mail, which looks like a removed line.
pub fn is_signature(rows: &[Row]) -> bool {
    let next = text_at(rows, 1);
    let continues = is_body(next) || next.starts_with(b"@@") || next.starts_with(b"diff ");
    matches!(text_at(rows, 0), b"-- " | b"--") && !continues
}
