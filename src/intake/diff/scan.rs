//! Finds the patches among the prose, mail headers and Markdown around them.
//!
//! Prose is skipped, so whatever looks like part of a change and cannot be read must be an error here.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::patch::{Body, Hunk, Patch, cut_off};
use super::repair::{Repair, Repairs};
use super::text::{self, Row, excerpt, pattern, text_at};
use super::{envelope, header, hunk};
use crate::support::error::{Error, Result};

/// How many fences and margins may enclose a diff.
const NESTING: usize = 4;
/// Each line costs some memory however short it is, so the limit on bytes is not enough.
const LINES: usize = 1_000_000;

static COMMIT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(From|commit) [0-9a-f]{40,64}\b"));
static COMMIT_HEADER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[A-Z][\w-]*: "));
static FENCE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([ \t>]*)(`{3,}|~{3,})([^`]*)$"));
static BULLET: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([-+] \S|-{2,}\s*$)"));
static ENCODED_MAIL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^Content-Transfer-Encoding: *(quoted-printable|base64)"));

/// Lines that stand for a change without giving it, and how to get a diff that does.
static UNREADABLE: LazyLock<[(Regex, &str); 6]> = LazyLock::new(|| {
    [
        (r"^diff --(cc|combined) ", "diff the merge against one parent: `git diff HEAD^ HEAD`"),
        (r"^\*{15}$", "write a unified diff, with `diff -u`"),
        (r"^Only in .*: ", "write the diff with `diff -ruN`, which includes added and deleted files"),
        (
            r"^((Binary files|Files|Symbolic links) .* and .* differ|File .* is a .* while file .* is a .*)$",
            "write the diff with `git diff --binary`",
        ),
        (r"^Submodule .* [0-9a-f]+\.{2,3}[0-9a-f]+", "write the diff with `git diff --submodule=short`"),
        (r"^\*\*\* (Update|Add|Delete) File:", "put it between `*** Begin Patch` and `*** End Patch`"),
    ]
    .map(|(source, cure)| (pattern(source), cure))
});

pub fn patches(text: &[u8], repairs: &mut Repairs) -> Result<Vec<Patch>> {
    if text.iter().filter(|byte| **byte == b'\n').count() > LINES {
        return Err(Error::new(format!("the diff is over the limit of {LINES} lines")));
    }
    let rows = text::rows(text);
    let last_filled = rows.iter().rfind(|row| !row.text.is_empty()).map_or(0, |row| row.number);
    let mut scanner =
        Scanner { patches: Vec::new(), step: 0, last_filled, unterminated: !text.ends_with(b"\n"), repairs };
    scanner.scan(&rows, 0)?;
    Ok(scanner.patches)
}

struct Scanner<'a> {
    patches: Vec<Patch>,
    step: usize,
    /// The number of the input's last line that is not empty.
    last_filled: usize,
    /// The input has no final newline.
    unterminated: bool,
    repairs: &'a mut Repairs,
}

impl Scanner<'_> {
    fn scan(&mut self, mut rows: &[Row], depth: usize) -> Result<()> {
        if depth > NESTING {
            return Err(Error::new(format!("the diff is nested over the limit of {NESTING} blocks")));
        }
        while let Some(row) = rows.first() {
            if header::starts_patch(rows) {
                self.unified(&mut rows)?;
            } else if envelope::starts_envelope(row.text) {
                for patch in envelope::parse(&mut rows, self.repairs)? {
                    self.step += 1;
                    self.patches.push(Patch { step: self.step, ..patch });
                }
            } else if COMMIT.is_match(row.text) {
                self.step += 1;
                skip_message(&mut rows)?;
            } else if FENCE.is_match(row.text) {
                self.fenced(&mut rows, depth)?;
            } else if let Some(margin) = margin_of_patch(rows) {
                let inside = |row: &&Row| row.text.starts_with(margin) || is_blank_in(margin, row.text);
                let (block, rest) = rows.split_at(rows.iter().take_while(inside).count());
                self.block(block, margin, depth)?;
                rows = rest;
            } else {
                check_prose(rows)?;
                rows = &rows[1..];
            }
        }
        Ok(())
    }

    fn unified(&mut self, rows: &mut &[Row]) -> Result<()> {
        let before = *rows;
        let mut patch = header::parse(rows, self.repairs)?;
        let end = before[before.len() - rows.len() - 1].number;
        if let Body::Hunks(hunks) = &mut patch.body
            && let Some(last) = hunks.last_mut()
        {
            last.ends_input = end >= self.last_filled;
            last.ends_mid_line = end == self.last_filled && self.unterminated;
            if last.ends_mid_line {
                self.repairs.add(Repair::DiffFinalNewline);
            }
        }
        if let Some(last) = patch.hunks().last() {
            let gap = if text_at(rows, 0).is_empty() { Gap::Present } else { Gap::Absent };
            check_nothing_is_stranded(last, patch.label(), rows, gap)?;
        }
        self.patches.push(Patch { step: self.step, ..patch });
        Ok(())
    }

    fn fenced(&mut self, rows: &mut &[Row], depth: usize) -> Result<()> {
        let opening = rows[0];
        let found = FENCE.captures(opening.text).expect("the caller matched the fence");
        let (_, [margin, fence, language]) = found.extract();
        // A fence that the diff holds as context is one column further in, so it does not close this one.
        let closes = |row: &Row| {
            let closing = FENCE.captures(row.text);
            closing.is_some_and(|closing| {
                let (_, [its_margin, its_fence, rest]) = closing.extract();
                its_margin.len() <= margin.len()
                    && its_fence.starts_with(fence)
                    && rest.trim_ascii().is_empty()
            })
        };
        let inside = &rows[1..];
        let length = inside.iter().position(closes);
        let block = &inside[..length.unwrap_or(inside.len())];
        *rows = length.map_or(&[], |length| &inside[length + 1..]);

        let known = self.patches.len();
        self.block(block, margin, depth)?;
        let Some(patch) = self.patches[known..].last() else {
            let lines = || block.iter().map(|row| without(margin, row.text));
            let has = |mark| lines().any(|line| line.first() == Some(&mark));
            let is_change = match language.trim_ascii() {
                b"diff" | b"patch" => has(b'+') || has(b'-'),
                b"" => has(b'+') && lines().all(hunk::is_body),
                _ => false,
            };
            return if is_change { Err(nameless("block", &opening)) } else { Ok(()) };
        };
        match patch.hunks().last().filter(|last| !is_counted(last)) {
            Some(last) if length.is_none() && last.ends_input => {
                Err(cut_off(last.error(patch.label(), "is cut off before its closing fence")))
            }
            // A fence that is context, but has lost its space, closes the block too soon.
            Some(last) => check_nothing_is_stranded(last, patch.label(), rows, Gap::Present),
            None => Ok(()),
        }
    }

    fn block(&mut self, block: &[Row], margin: &[u8], depth: usize) -> Result<()> {
        let known = self.patches.len();
        let rows = Vec::from_iter(block.iter().map(|row| Row { text: without(margin, row.text), ..*row }));
        self.step += 1;
        self.scan(&rows, depth + 1)?;
        self.step += 1;
        if self.patches.len() > known {
            self.repairs.add(Repair::Markdown);
        }
        Ok(())
    }
}

/// Whether a hunk's header has the right counts, so that there is no doubt about where the hunk ends.
fn is_counted(hunk: &Hunk) -> bool {
    hunk.span.is_some() && !hunk.is_miscounted()
}

fn is_blank_in(margin: &[u8], text: &[u8]) -> bool {
    margin.starts_with(text)
}

fn without<'a>(margin: &[u8], text: &'a [u8]) -> &'a [u8] {
    if is_blank_in(margin, text) { b"" } else { text.strip_prefix(margin).unwrap_or(text) }
}

fn split_margin(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| b" \t>".contains(byte)).count())
}

/// The indent or the quote marks before a patch that starts here.
fn margin_of_patch<'a>(rows: &[Row<'a>]) -> Option<&'a [u8]> {
    let (margin, text) = split_margin(rows[0].text);
    let inner = [text, without(margin, text_at(rows, 1))].map(|text| Row { text, ..rows[0] });
    (!margin.is_empty() && (header::starts_patch(&inner) || envelope::starts_envelope(text)))
        .then_some(margin)
}

/// Skips a commit's headers and message, which may quote diffs that are no part of the change.
fn skip_message(rows: &mut &[Row]) -> Result<()> {
    *rows = &rows[1..];
    if !COMMIT_HEADER.is_match(text_at(rows, 0)) {
        return Ok(());
    }
    let commit = &rows[..rows.iter().take_while(|row| !COMMIT.is_match(row.text)).count()];
    let Some(length) = commit.iter().position(|row| row.text.starts_with(b"diff --")) else { return Ok(()) };
    commit[..length].iter().try_for_each(check_mail_encoding)?;
    *rows = &rows[length..];
    Ok(())
}

fn check_mail_encoding(row: &Row) -> Result<()> {
    if ENCODED_MAIL.is_match(row.text) {
        return Err(Error::new(format!("the mail is encoded for transfer: {}", excerpt(row.text)))
            .cure("decode it first: `git mailinfo /dev/null change.diff < MAIL`"));
    }
    Ok(())
}

fn check_prose(rows: &[Row]) -> Result<()> {
    let row = &rows[0];
    check_mail_encoding(row)?;
    if let Some((_, cure)) = UNREADABLE.iter().find(|(line, _)| line.is_match(row.text)) {
        let line = format!("line {} of the diff", row.number);
        return Err(Error::new(format!(
            "{line} stands for a change that cannot be read: {}",
            excerpt(row.text)
        ))
        .cure(*cure));
    }
    let starts_body = matches!(text_at(rows, 1), [b' ' | b'+' | b'-', ..]);
    if hunk::is_numbered_header(split_margin(row.text).1) || row.text.starts_with(b"@@") && starts_body {
        return Err(nameless("hunk", row));
    }
    Ok(())
}

fn nameless(what: &str, row: &Row) -> Error {
    Error::new(format!("the {what} at line {} follows no diff header, so it names no file", row.number))
        .cure("put `--- a/PATH` and `+++ b/PATH` lines before it")
}

/// Whether an empty line or a closing fence separates a hunk from the prose after it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Gap {
    Present,
    Absent,
}

/// Fails if the prose after a hunk holds added or removed lines, which would otherwise be dropped.
fn check_nothing_is_stranded(last: &Hunk, path: &str, rows: &[Row], gap: Gap) -> Result<()> {
    let is_counted = is_counted(last);
    for at in 0..rows.len() {
        let (rest, text) = (&rows[at..], rows[at].text);
        let starts_other =
            header::starts_patch(rest) || envelope::starts_envelope(text) || text.starts_with(b"@@");
        if starts_other || hunk::is_signature(rest) || COMMIT.is_match(text) || FENCE.is_match(text) {
            break;
        }
        let is_list_item = BULLET.is_match(text) && (is_counted || gap == Gap::Present && text[0] == b'-');
        if matches!(text, [b'+' | b'-', ..]) && !is_list_item {
            let culprit = rows.iter().find(|row| !row.text.is_empty()).unwrap_or(&rows[at]);
            return Err(header::unmarked(last, path, culprit));
        }
    }
    Ok(())
}
