//! Results for a terminal. Colour is always written; the output stream drops it where it is not wanted.

use std::cmp::Reverse;
use std::fmt::{Display, Write};

use anstyle::{AnsiColor, Style};

use super::{closing_line, has_unnamed_tests, heading, is_excused_whole, one_line, summary};
use crate::model::text::{count, some_of};
use crate::report::replay::{Outcome, Replay, Replayed};
use crate::report::{Excuse, Finding, Hunk, HunkStatus, Map, Report, Side, Verdict};

const FINDINGS_SHOWN: usize = 30;
const HUNKS_SHOWN: usize = 40;
const DETAIL_LINES: usize = 30;
const DETAIL_LINE_CHARACTERS: usize = 300;
const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const GUTTER: Style = AnsiColor::Blue.on_default();

pub fn report(report: &Report) -> String {
    let mut page = Page::default();
    page.put(colour(report.verdict).bold(), report.verdict).line(format!("  {}", report.reason));
    // The headline is the first finding's message, which a lone finding need not repeat.
    let message = if report.findings.len() == 1 { Message::InHeadline } else { Message::Shown };
    page.findings(report.findings_with_excuses(), message);
    if report.verdict != Verdict::Unsafe {
        page.hunks(&report.hunks, Side::Candidate);
    }
    if let Some(summary) = summary(report) {
        page.end_line().put(DIM, summary).end_line();
    }
    if !report.proving_tests.is_empty() {
        page.line(format!("Red without the change, green with it: {}", some_of(&report.proving_tests)));
    }
    page.notes(&report.notes);
    for unmet in &report.policy.unmet {
        page.put(BOLD, "Policy: ").line(unmet);
    }
    if is_excused_whole(report) {
        page.put(BOLD, "Policy: ")
            .line("every finding is allowed, approved or waived, so the exit code is 0.");
    }
    page.text
}

pub fn map(map: &Map) -> String {
    let mut page = Page::default();
    let orphans: usize = map.orphans.iter().map(|finding| finding.lines.len()).sum();
    if orphans == 0 {
        let tests = count(map.witnesses.len(), "test");
        page.put(BOLD, "No orphans").line(format!("  {tests} execute what the change will touch."));
    } else {
        page.put(colour(Verdict::Unproven).bold(), count(orphans, "orphan"));
        page.line("  The change will touch statements that no test executes.");
    }
    page.findings(map.orphans.iter().map(|finding| (finding, None)), Message::Shown);
    page.hunks(&map.hunks, Side::Base);
    page.notes(&map.notes);
    page.text
}

/// One commit's row in a replay.
pub fn replayed(commit: &Replayed) -> String {
    let (style, why) = match commit.verdict {
        Outcome::Judged(verdict) => (colour(verdict), some_of(&commit.codes)),
        Outcome::Error => (colour(Verdict::Unsafe), commit.reason.lines().take(1).collect()),
    };
    let mut page = Page::default();
    page.put(DIM, format!("{:.10}", commit.commit)).put(style, format!("  {:8}", commit.verdict));
    page.put(PLAIN, format!("  {:50.50}  ", commit.summary)).put(DIM, why).end_line();
    page.text
}

/// The sums that close a replay.
pub fn replay(replay: &Replay) -> String {
    let mut page = Page::default();
    let verdicts: Vec<String> =
        replay.verdicts.iter().map(|(verdict, number)| format!("{number} {verdict}")).collect();
    page.end_line()
        .put(BOLD, count(replay.commits.len(), "commit"))
        .line(format!(": {}", verdicts.join(", ")));
    let mut findings = Vec::from_iter(&replay.findings);
    findings.sort_by_key(|(_, commits)| Reverse(**commits));
    for (code, commits) in findings {
        page.line(format!("{commits:5}  {code}"));
    }
    page.line(format!("Each commit's report is in {}; `verdiff show` opens one.", replay.folder.display()));
    page.text
}

fn colour(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Safe => AnsiColor::Green,
        Verdict::Unsafe => AnsiColor::Red,
        Verdict::Unproven => AnsiColor::Yellow,
    }
    .on_default()
}

/// Where a finding's message stands.
#[derive(Clone, Copy, PartialEq)]
enum Message {
    Shown,
    InHeadline,
}

/// All text passes through [`Page::put`], so a project's own can neither steer the terminal nor start a line.
#[derive(Default)]
struct Page {
    text: String,
}

impl Page {
    fn put(&mut self, style: Style, text: impl Display) -> &mut Self {
        write!(self.text, "{style}{}{style:#}", one_line(&text.to_string()))
            .expect("a string takes any text");
        self
    }

    fn end_line(&mut self) -> &mut Self {
        self.text.push('\n');
        self
    }

    fn line(&mut self, text: impl Display) -> &mut Self {
        self.put(PLAIN, text).end_line()
    }

    fn findings<'a>(
        &mut self,
        findings: impl ExactSizeIterator<Item = (&'a Finding, Option<&'a Excuse>)>,
        message: Message,
    ) {
        let hidden = findings.len().saturating_sub(FINDINGS_SHOWN);
        let mut needs = None;
        for (finding, excuse) in findings.take(FINDINGS_SHOWN) {
            if let Some(heading) = heading(finding, &mut needs) {
                self.end_line().put(BOLD.underline(), heading).end_line();
            }
            self.finding(finding, excuse, message);
        }
        if hidden > 0 {
            self.end_line().line(format!("… and {} in --json.", count(hidden, "more finding")));
        }
    }

    fn finding(&mut self, finding: &Finding, excuse: Option<&Excuse>, message: Message) {
        self.end_line().put(colour(finding.effect).bold(), &finding.code);
        if let Some(place) = finding.place() {
            self.put(BOLD, format!("  {place}"));
            if finding.side == Some(Side::Base) {
                self.put(DIM, " (before the change)");
            }
        }
        self.put(DIM, format!("  [{}]", finding.id)).end_line();
        if message == Message::Shown {
            self.line(format!("  {}", finding.message));
        }
        self.excerpt(finding);
        if let Some(detail) = &finding.detail {
            self.detail(detail);
        }
        if finding.tests.len() > 1 || has_unnamed_tests(finding) {
            self.put(BOLD, "  Tests: ").line(some_of(&finding.tests));
        }
        let (label, text) = closing_line(finding, excuse);
        self.put(BOLD, format!("  {label}: ")).line(text);
    }

    fn excerpt(&mut self, finding: &Finding) {
        let width = finding.excerpt.last().map_or(0, |last| last.line.to_string().len());
        for source in &finding.excerpt {
            let (mark, style) = if finding.lines.contains(&source.line) { ('>', PLAIN) } else { (' ', DIM) };
            self.put(colour(finding.effect), format!("  {mark} "));
            self.put(GUTTER, format!("{:width$} │ ", source.line)).put(style, &source.text).end_line();
        }
    }

    fn detail(&mut self, detail: &str) {
        for line in detail.lines().take(DETAIL_LINES) {
            self.put(GUTTER, "    │ ").line(format!("{line:.DETAIL_LINE_CHARACTERS$}"));
        }
        let hidden = detail.lines().skip(DETAIL_LINES).count();
        if hidden > 0 {
            self.put(DIM, format!("    … {} in --json", count(hidden, "more line"))).end_line();
        }
    }

    /// The table of hunks, with their lines as `side` numbers them.
    fn hunks(&mut self, hunks: &[Hunk], side: Side) {
        let mut rows: Vec<&Hunk> = hunks.iter().filter(|hunk| !hunk.statements.is_empty()).collect();
        let hidden = rows.len().saturating_sub(HUNKS_SHOWN);
        if hidden > 0 {
            rows.sort_by_key(|hunk| hunk.status == HunkStatus::Proven);
            rows.truncate(HUNKS_SHOWN);
        }
        let Some(width) = rows.iter().map(|hunk| hunk_place(hunk, side).chars().count()).max() else {
            return;
        };
        self.end_line().put(DIM, format!("{:width$}  Tests     Time  Status", "Hunk")).end_line();
        for hunk in rows {
            let place = hunk_place(hunk, side);
            self.put(PLAIN, format!("{place:width$}  {:5}  {:5.2} s  ", hunk.witness_count, hunk.seconds));
            self.hunk_status(hunk, side).end_line();
        }
        if hidden > 0 {
            self.line(format!("… and {} in --json.", count(hidden, "more hunk")));
        }
    }

    fn hunk_status(&mut self, hunk: &Hunk, side: Side) -> &mut Self {
        let unproven = hunk.statements.iter().filter(|statement| !statement.is_proven());
        let mut lines: Vec<u32> = unproven.map(|statement| statement.line).collect();
        lines.dedup();
        if lines.is_empty() {
            let status = if side == Side::Base { "tested" } else { "proven" };
            return self.put(colour(Verdict::Safe), status).put(DIM, format!(" by {}", proven_by(hunk)));
        }
        let status = if side == Side::Base { "no test" } else { "unproven" };
        let noun = if lines.len() == 1 { "line" } else { "lines" };
        self.put(colour(Verdict::Unproven), format!("{status}: {noun} {}", some_of(lines)))
    }

    fn notes(&mut self, notes: &[String]) {
        for note in notes {
            self.put(BOLD, "Note: ").line(note);
        }
    }
}

/// The file, and the lines of the hunk's statements on one side.
fn hunk_place(hunk: &Hunk, side: Side) -> String {
    let statements = || hunk.statements.iter().filter(|statement| statement.side == side);
    let first = statements().map(|statement| statement.line).min().unwrap_or(hunk.span(side).start);
    match statements().map(|statement| statement.end_line).max() {
        Some(last) if first < last => format!("{}:{first}-{last}", hunk.file),
        _ => format!("{}:{first}", hunk.file),
    }
}

/// The short name of a proven hunk's first witness. Code that needs only to load has none.
fn proven_by(hunk: &Hunk) -> String {
    let witnesses = hunk.statements.iter().flat_map(|statement| &statement.witnesses);
    match witnesses.filter_map(|witness| witness.test.rsplit("::").next()).min() {
        Some(name) if hunk.witness_count > 1 => format!("{name}, …"),
        Some(name) => name.to_owned(),
        None => "loading".to_owned(),
    }
}
