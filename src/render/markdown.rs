//! The report as a pull request comment.
//!
//! A forge acts on mentions, links and commands even when they are escaped, but never inside code. So every
//! word that is not plain prose is set as code.

use super::spans::{Span, spans};
use super::{closing_line, has_unnamed_tests, heading, remarks, summary};
use crate::model::text::{count, in_backticks, longer_run_of_backticks, some_of};
use crate::report::{Excuse, Finding, Hunk, HunkStatus, Report, Side};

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

fn code(text: &str) -> String {
    in_backticks(&cut(text, SENTENCE_CHARACTERS).replace('\n', " "))
}

fn word(word: &str) -> String {
    let bare = word.trim_end_matches(['.', ',', ';', ':']);
    let is_plain =
        bare.chars().all(|character| character.is_alphanumeric() || "'()-%,·…".contains(character));
    if is_plain && !bare.starts_with('-') { word.to_owned() } else { code(bare) + &word[bare.len()..] }
}

/// A sentence of the report, in which backticks mark code.
fn prose(sentence: &str) -> String {
    let mut out = String::new();
    for span in spans(&cut(sentence, SENTENCE_CHARACTERS).replace('\n', " ")) {
        let part = match span {
            Span::Prose(text) => text.split(' ').map(word).collect::<Vec<_>>().join(" "),
            Span::Code(text) => code(text),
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
    if lines.is_empty() {
        return String::new();
    }
    let text = lines.join("\n");
    let fence = format!("{:`<3}", longer_run_of_backticks(&text));
    format!("{fence}text\n{text}\n{fence}\n\n")
}

/// As many parts as fit, and how many did not.
fn within(bytes: usize, noun: &str, parts: impl ExactSizeIterator<Item = String>) -> String {
    let total = parts.len();
    let mut out = String::new();
    for (shown, part) in parts.enumerate() {
        if out.len() + part.len() > bytes {
            return format!("{out}\n… and {} in the full report.\n\n", count(total - shown, noun));
        }
        out += &part;
    }
    out
}

fn section(finding: &Finding, excuse: Option<&Excuse>) -> String {
    let place = finding.place().map_or(String::new(), |place| format!(" at {}", code(&place)));
    let side = if finding.side == Some(Side::Base) { ", before the change" } else { "" };
    let mut out = format!("#### {}{place}{side}\n\n{}\n\n", prose(&finding.code.0), prose(&finding.message));
    let width = finding.excerpt.last().map_or(0, |last| last.line.to_string().len());
    out += &block(finding.excerpt.iter().map(|source| {
        let mark = if finding.lines.contains(&source.line) { '>' } else { ' ' };
        format!("{mark} {:width$} │ {}", source.line, source.text)
    }));
    out += &block(finding.detail.iter().flat_map(|detail| detail.lines()).map(str::to_owned));
    if has_unnamed_tests(finding) {
        out += &format!("**Tests:** {}\n\n", some_of(finding.tests.iter().map(|test| code(test))));
    }
    let (label, next) = closing_line(finding, excuse);
    out + &format!("**{label}:** {} <sub>id {}</sub>\n\n", prose(next), code(&finding.id))
}

fn hunk(hunk: &Hunk) -> String {
    let first = hunk.statements.iter().find(|statement| statement.side == Side::Candidate);
    let place = code(&format!("{}:{}", hunk.file, first.map_or(hunk.new.start, |statement| statement.line)));
    let proven = hunk.statements.iter().filter(|statement| statement.is_proven()).count();
    let witnesses = hunk.statements.iter().flat_map(|statement| &statement.witnesses);
    let run_by = match witnesses.map(|witness| &witness.test).min() {
        Some(test) if hunk.witness_count > 1 => {
            format!(", run by {} and {} more", code(test), hunk.witness_count - 1)
        }
        Some(test) => format!(", run by {}", code(test)),
        None => String::new(),
    };
    format!("- {place}: {proven} of {} proven{run_by}\n", count(hunk.statements.len(), "statement"))
}

pub fn report(report: &Report) -> String {
    let mut out = format!("### verdiff: {}\n\n{}\n\n", report.verdict, prose(&report.reason));
    let mut needs = None;
    let findings = report.findings_with_excuses().map(|(finding, excuse)| {
        let heading = heading(finding, &mut needs).map(|heading| format!("### {heading}\n\n"));
        heading.unwrap_or_default() + &section(finding, excuse)
    });
    out += &within(FINDINGS_BYTES, "more finding", findings);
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
    let notes = remarks(report).into_iter().map(|remark| format!("**Note:** {}\n\n", prose(&remark)));
    out += &within(REMARKS_BYTES, "more note", notes);
    if let Some(summary) = summary(report) {
        out += &format!("<sub>{}</sub>\n", prose(&summary));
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
        assert_eq!(prose("open ` <img>\n# end"), "open `` ` `` `<img>` `#` end");
        assert_eq!(prose("Run `` return `a` ``, twice."), "Run `` return `a` ``, twice.");
    }

    #[test]
    fn text_cannot_close_its_fence() {
        assert_eq!(code("a``b"), "``` a``b ```");
        assert_eq!(block(["```".to_owned()]), "````text\n```\n````\n\n");
    }
}
