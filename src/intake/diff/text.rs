//! Undoes what an editor, a shell or a terminal did to a diff's bytes, and walks its lines.

use std::borrow::Cow;
use std::sync::LazyLock;

use bstr::ByteSlice;
use encoding_rs::{Encoding, UTF_8};
use regex::bytes::Regex;

use super::repair::{Repair, Repairs};
use crate::support::error::{Error, Result};

/// Compiles a pattern that works on bytes, since a diff holds its files in whatever encoding they have.
pub fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?-u){source}")).expect("the pattern is a valid literal")
}

static COLOUR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-9;:]*[mK]"));
// Escape codes and carriage returns can be a file's content, so only a header can show that they are not.
static COLOURED_HEADER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^(\x1b\[[0-9;:]*m)+(diff |--- |@@)"));
static CRLF_HEADER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^(@@.*|diff --git .*|\*\*\* Begin Patch *|```.*)\r$"));

pub fn restore<'a>(diff: &'a [u8], repairs: &mut Repairs) -> Result<Cow<'a, [u8]>> {
    let mut text = Cow::Borrowed(diff);
    if let Some((encoding, mark)) = Encoding::for_bom(diff) {
        repairs.add(Repair::Encoding);
        text = if encoding == UTF_8 {
            Cow::Borrowed(&diff[mark..])
        } else {
            let decoded = encoding.decode_without_bom_handling_and_without_replacement(&diff[mark..]);
            let decoded = decoded.ok_or_else(|| Error::new("the diff is cut off, or is not valid UTF-16"))?;
            Cow::Owned(decoded.into_owned().into_bytes())
        };
    }
    if COLOURED_HEADER.is_match(&text) {
        repairs.add(Repair::Colour);
        text = Cow::Owned(COLOUR.replace_all(&text, b"").into_owned());
    }
    if !text.contains(&b'\n') && text.contains(&b'\r') {
        repairs.add(Repair::DiffLineEnds);
        text = Cow::Owned(text.replace("\r", "\n"));
    } else if CRLF_HEADER.is_match(&text) || text.lines_with_terminator().all(|line| line.ends_with(b"\r\n"))
    {
        repairs.add(Repair::DiffLineEnds);
        text = Cow::Owned(text.replace("\r\n", "\n"));
    }
    Ok(text)
}

/// One line of the diff, without its newline.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    pub number: usize,
    pub text: &'a [u8],
}

pub fn rows(text: &[u8]) -> Vec<Row<'_>> {
    let lines = text.strip_suffix(b"\n").unwrap_or(text).split_str("\n");
    lines.zip(1..).map(|(text, number)| Row { number, text }).collect()
}

/// The text of the row at `index`. Past the end it is empty, which starts nothing.
pub fn text_at<'a>(rows: &[Row<'a>], index: usize) -> &'a [u8] {
    rows.get(index).map_or(b"", |row| row.text)
}

/// The start of a line, for a message.
pub fn excerpt(line: &[u8]) -> String {
    const SHOWN: usize = 80;
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    let more = if line.chars().nth(SHOWN).is_some() { "..." } else { "" };
    format!("`{}{more}`", String::from_iter(line.chars().take(SHOWN)))
}
