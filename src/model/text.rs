//! Small helpers for the sentences and digests that reports hold.

use std::fmt::Display;

use sha2::{Digest, Sha256};

/// "1 test", "3 tests".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "a, b, c and 4 more".
pub fn some_of<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_at_checked(3) {
        Some((shown, rest)) if !rest.is_empty() => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => items.join(", "),
    }
}

/// The same, for pieces of code.
pub fn some_quoted(pieces: &[String]) -> String {
    some_of(pieces.iter().map(|code| quote(code)))
}

/// Such as "1,650".
pub fn with_commas(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", with_commas(number / 1000), number % 1000),
    }
}

/// Code on one short line, in backticks.
pub fn quote(code: &str) -> String {
    let line = code.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(70) {
        Some((end, _)) => in_backticks(&format!("{}…", &line[..end])),
        None => in_backticks(&line),
    }
}

/// Marks code as CommonMark does, so that backticks or spaces at its ends stay part of it.
pub fn in_backticks(code: &str) -> String {
    let backticks = longer_run_of_backticks(code);
    let needs_padding =
        code.is_empty() || code.contains('`') || (code.starts_with(' ') && code.ends_with(' '));
    if needs_padding { format!("{backticks} {code} {backticks}") } else { format!("`{code}`") }
}

/// One backtick more than the text has in a row, so that the text cannot close what they open.
pub fn longer_run_of_backticks(text: &str) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(longest + 1)
}

/// The runs of letters, digits and underscores that do not start with a digit.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|sign: char| !sign.is_alphanumeric() && sign != '_');
    runs.filter(|run| run.starts_with(|sign: char| !sign.is_numeric()))
}

/// Text from a project or its suite, with nothing left in it that a terminal would obey.
pub fn harmless(text: &str) -> String {
    let is_control =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let plain = strip_ansi_escapes::strip_str(text.replace('\t', "    "));
    plain.chars().filter(|&c| c == '\n' || !is_control(c)).collect()
}

/// SHA-256, in hexadecimal, of parts whose boundaries count.
pub fn digest<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hex::encode(hasher.finalize())
}

/// The share that two sorted bags of words have in common, from 0 to 1.
pub fn similarity(a: &[u64], b: &[u64]) -> f64 {
    let (mut rest, mut shared) = (b, 0);
    for word in a {
        rest = &rest[rest.partition_point(|other| other < word)..];
        if rest.first() == Some(word) {
            (rest, shared) = (&rest[1..], shared + 1);
        }
    }
    if a.is_empty() && b.is_empty() { 1.0 } else { 2.0 * f64::from(shared) / (a.len() + b.len()) as f64 }
}
