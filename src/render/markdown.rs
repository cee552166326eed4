//! The report as a pull request comment.
//!
//! A forge acts on mentions, links and commands even when they are escaped, but never inside code. So every
//! word that is not plain prose is set as code.

use super::{excuse_label, remarks, text};
use crate::model::Side;
use crate::model::text::{count, some_of};
use crate::report::{Finding, Hunk, HunkStatus, Report};

/// With these, and the lines around them, a comment stays under GitHub's 65,536 characters.
const FINDINGS_BYTES: usize = 35_000;
const HUNKS_BYTES: usize = 12_000;
const REMARKS_BYTES: usize = 5_000;
const SENTENCE_CHARACTERS: usize = 600;
const BLOCK_LINES: usize = 20;
const LINE_CHARACTERS: usize = 200;

fn cut(text: &str, characters: usize) -> String {
    text.char_indices()
        .nth(characters)
        .map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// More backticks than the text has in a row, so that it cannot end what they open.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

fn code(text: &str) -> String {
    let text = cut(text, SENTENCE_CHARACTERS).replace('\n', " ");
    let (fence, pad) = (fence(&text, 1), if text.contains('`') || text.is_empty() { " " } else { "" });
    format!("{fence}{pad}{text}{pad}{fence}")
}

fn word(word: &str) -> String {
    let bare = word.trim_end_matches(['.', ',', ';', ':']);
    let is_plain = bare.chars().all(|it| it.is_alphanumeric() || "'()-%,·…".contains(it));
    if is_plain && !bare.starts_with('-') { word.to_owned() } else { code(bare) + &word[bare.len()..] }
}

/// A sentence of the report, in which backticks mark code.
fn prose(sentence: &str) -> String {
    let mut out = String::new();
    for (number, part) in cut(sentence, SENTENCE_CHARACTERS).replace('\n', " ").split('`').enumerate() {
        let part = match number % 2 {
            0 => part.split(' ').map(word).collect::<Vec<_>>().join(" "),
            _ => code(part),
        };
        // Two spans that touched would be read as one longer fence.
        if out.ends_with('`') && part.starts_with('`') {
            out.push(' ');
        }
        out += &part;
    }
    out
}

fn block(lines: impl IntoIterator<Item = String>) -> String {
    let mut lines: Vec<String> = lines.into_iter().map(|line| cut(&line, LINE_CHARACTERS)).collect();
    if lines.len() > BLOCK_LINES {
        lines.truncate(BLOCK_LINES);
        lines.push("…".to_owned());
    }
    let text = lines.join("\n");
    if lines.is_empty() { text } else { format!("{0}text\n{text}\n{0}\n\n", fence(&text, 3)) }
}

/// As many parts as fit, and how many did not.
fn within(bytes: usize, noun: &str, parts: impl ExactSizeIterator<Item = String>) -> String {
    let (mut out, total) = (String::new(), parts.len());
    for (shown, part) in parts.enumerate() {
        if out.len() + part.len() > bytes {
            return format!("{out}\n… and {} in the full report.\n\n", count(total - shown, noun));
        }
        out += &part;
    }
    out
}

fn finding(report: &Report, finding: &Finding) -> String {
    let place = finding.place().map_or(String::new(), |place| format!(" at {}", code(&place)));
    let side = if finding.side == Some(Side::Base) { ", before the change" } else { "" };
    let mut out = format!("#### {}{place}{side}\n\n{}\n\n", finding.code, prose(&finding.message));
    let width = finding.excerpt.last().map_or(0, |last| last.line.to_string().len());
    out += &block(finding.excerpt.iter().map(|source| {
        let mark = if finding.lines.contains(&source.line) { '>' } else { ' ' };
        format!("{mark} {:width$} │ {}", source.line, source.text)
    }));
    out += &block(finding.detail.iter().flat_map(|detail| detail.lines()).map(str::to_owned));
    if finding.tests.iter().any(|test| !finding.message.contains(test)) {
        out += &format!("**Tests:** {}\n\n", some_of(finding.tests.iter().map(|test| code(test))));
    }
    let (label, next) =
        report.excuse(finding).map_or(("Next", &finding.hint), |it| (excuse_label(it), &it.reason));
    out + &format!("**{label}:** {} <sub>id {}</sub>\n\n", prose(next), code(&finding.id))
}

fn hunk(hunk: &Hunk) -> String {
    let first =
        hunk.statements.iter().find(|it| it.side == Side::Candidate).map_or(hunk.new.start, |it| it.line);
    let proven = hunk.statements.iter().filter(|it| it.codes.is_empty()).count();
    let witness = hunk.statements.iter().flat_map(|it| &it.witnesses).map(|it| &it.test).min();
    let by = witness.map_or(String::new(), |test| match hunk.witness_count {
        0 | 1 => format!(", run by {}", code(test)),
        all => format!(", run by {} and {} more", code(test), all - 1),
    });
    let place = code(&format!("{}:{first}", hunk.file));
    format!("- {place}: {proven} of {} proven{by}\n", count(hunk.statements.len(), "statement"))
}

pub fn report(report: &Report) -> String {
    let mut out = format!("### verdiff: {}\n\n{}\n\n", report.verdict, prose(&report.reason));
    out += &within(FINDINGS_BYTES, "more finding", report.findings.iter().map(|it| finding(report, it)));
    let mut hunks: Vec<&Hunk> = report.hunks.iter().filter(|hunk| !hunk.statements.is_empty()).collect();
    hunks.sort_by_key(|hunk| hunk.status == HunkStatus::Proven);
    if !hunks.is_empty() {
        let list = within(HUNKS_BYTES, "more hunk", hunks.into_iter().map(hunk));
        out += &format!("<details><summary>Witnesses</summary>\n\n{list}\n</details>\n\n");
    }
    if !report.proving_tests.is_empty() {
        let tests = some_of(report.proving_tests.iter().map(|test| code(test)));
        out += &format!("Red without the change, green with it: {tests}\n\n");
    }
    let remarks = remarks(report);
    out +=
        &within(REMARKS_BYTES, "more note", remarks.iter().map(|it| format!("**Note:** {}\n\n", prose(it))));
    if report.gates.tests.passed.is_some() {
        out += &format!("<sub>{}</sub>\n", text::summary(report));
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_words_stay_outside_code() {
        assert_eq!(prose("Add a test that calls `take`."), "Add a test that calls `take`.");
        assert_eq!(
            prose("ask @team, see www.example.com: /merge"),
            "ask `@team`, see `www.example.com`: `/merge`"
        );
        assert_eq!(prose("<b>`x`<i>"), "`<b>` `x` `<i>`");
        assert_eq!(prose("open ` <img>\n# end"), "open ` <img> # end`");
    }

    #[test]
    fn text_cannot_close_its_fence() {
        assert_eq!(code("a``b"), "``` a``b ```");
        assert_eq!(block(["```".to_owned()]), "````text\n```\n````\n\n");
    }
}
