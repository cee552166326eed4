//! The report for a terminal. Colour is always written; the output stream drops it where it is not wanted.

use std::fmt::{Display, Write};

use anstyle::{AnsiColor, Style};

use crate::commands::map::Map;
use crate::commands::replay::{Replay, Replayed};
use crate::model::text::{count, harmless, some_of};
use crate::model::{Side, Verdict};
use crate::report::{Excuse, ExcusedBy, Finding, Hunk, HunkStatus, Report, Scope};

const FINDINGS_SHOWN: usize = 30;
const HUNKS_SHOWN: usize = 40;
const DETAIL_LINES: usize = 30;
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const GUTTER: Style = AnsiColor::Blue.on_default();

fn colour(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Safe => AnsiColor::Green,
        Verdict::Unsafe => AnsiColor::Red,
        Verdict::Unproven => AnsiColor::Yellow,
    }
    .on_default()
}

/// Everything that is written passes through here, so no text of a project's can steer the terminal.
#[derive(Default)]
struct Page(String);

impl Page {
    fn put(&mut self, style: Style, text: impl Display) -> &mut Self {
        write!(self.0, "{style}{}{style:#}", harmless(&text.to_string())).expect("a string takes any text");
        self
    }

    fn line(&mut self, text: impl Display) -> &mut Self {
        self.put(Style::new(), text).0.push('\n');
        self
    }

    /// `said` is what the page has said already.
    fn finding(&mut self, finding: &Finding, excuse: Option<&Excuse>, said: &str) {
        let style = colour(finding.effect);
        self.line("").put(style.bold(), finding.code);
        if let Some(place) = finding.place() {
            self.put(BOLD, format!("  {place}"))
                .put(DIM, if finding.side == Some(Side::Base) { " (before the change)" } else { "" });
        }
        self.put(DIM, format!("  [{}]", finding.id)).line("");
        if !said.ends_with(&finding.message) {
            self.line(format!("  {}", finding.message));
        }
        let width = finding.excerpt.last().map_or(0, |last| last.line.to_string().len());
        for source in &finding.excerpt {
            let is_marked = finding.lines.contains(&source.line);
            self.put(style, if is_marked { "  > " } else { "    " })
                .put(GUTTER, format!("{:width$} │ ", source.line));
            self.put(if is_marked { Style::new() } else { DIM }, &source.text).line("");
        }
        let detail: Vec<&str> = finding.detail.iter().flat_map(|detail| detail.lines()).collect();
        for line in detail.iter().take(DETAIL_LINES) {
            self.put(GUTTER, "    │ ").line(line.chars().take(300).collect::<String>());
        }
        if detail.len() > DETAIL_LINES {
            self.put(DIM, format!("    … {} in --json", count(detail.len() - DETAIL_LINES, "more line")))
                .line("");
        }
        if finding.tests.len() > 1
            || (finding.test.as_ref()).is_some_and(|test| !finding.message.contains(test))
        {
            self.put(BOLD, "  Tests: ").line(some_of(&finding.tests));
        }
        match excuse {
            Some(excuse) if excuse.by == ExcusedBy::Waiver => {
                self.put(BOLD, "  Waived: ").line(&excuse.reason)
            }
            Some(excuse) => self.put(BOLD, "  Allowed: ").line(&excuse.reason),
            None => self.put(BOLD, "  Next: ").line(&finding.hint),
        };
    }

    fn findings<'a>(
        &mut self,
        findings: &'a [Finding],
        reason: &str,
        excuse: impl Fn(&'a Finding) -> Option<&'a Excuse>,
    ) {
        let said = if findings.len() == 1 { reason } else { "" };
        findings.iter().take(FINDINGS_SHOWN).for_each(|finding| self.finding(finding, excuse(finding), said));
        if findings.len() > FINDINGS_SHOWN {
            self.line("")
                .line(format!("… and {} in --json.", count(findings.len() - FINDINGS_SHOWN, "more finding")));
        }
    }

    fn hunks(&mut self, hunks: &[Hunk], side: Side) {
        let mut rows: Vec<&Hunk> = hunks.iter().filter(|hunk| !hunk.statements.is_empty()).collect();
        let hidden = rows.len().saturating_sub(HUNKS_SHOWN);
        if hidden > 0 {
            rows.sort_by_key(|hunk| hunk.status == HunkStatus::Proven);
            rows.truncate(HUNKS_SHOWN);
        }
        let place = |hunk: &Hunk| {
            let own: Vec<_> = hunk.statements.iter().filter(|it| it.side == side).collect();
            let span = if side == Side::Base { &hunk.old } else { &hunk.new };
            match (own.iter().map(|it| it.line).min(), own.iter().map(|it| it.end_line).max()) {
                (Some(first), Some(last)) if first < last => format!("{}:{first}-{last}", hunk.file),
                (first, _) => format!("{}:{}", hunk.file, first.unwrap_or(span.start)),
            }
        };
        let Some(width) = rows.iter().map(|hunk| place(hunk).chars().count()).max() else { return };
        self.line("").put(DIM, format!("{:width$}  Tests     Time  Status", "Hunk")).line("");
        for hunk in rows {
            self.put(
                Style::new(),
                format!("{:width$}  {:5}  {:5.2} s  ", place(hunk), hunk.witness_count, hunk.seconds),
            );
            let mut lacking: Vec<u32> =
                hunk.statements.iter().filter(|it| !it.codes.is_empty()).map(|it| it.line).collect();
            lacking.dedup();
            let names = hunk
                .statements
                .iter()
                .flat_map(|it| &it.witnesses)
                .map(|it| it.test.rsplit("::").next().unwrap_or_default());
            let (good, bad) = if side == Side::Base { ("tested", "no test") } else { ("proven", "unproven") };
            match (&lacking[..], names.min()) {
                ([], Some(name)) => self
                    .put(colour(Verdict::Safe), good)
                    .put(DIM, format!(" by {name}{}", if hunk.witness_count > 1 { ", …" } else { "" })),
                ([], None) => self.put(colour(Verdict::Safe), good).put(DIM, " by loading"),
                ([line], _) => self.put(colour(Verdict::Unproven), format!("{bad}: line {line}")),
                (lines, _) => self.put(colour(Verdict::Unproven), format!("{bad}: lines {}", some_of(lines))),
            }
            .line("");
        }
        if hidden > 0 {
            self.line(format!("… and {} in --json.", count(hidden, "more hunk")));
        }
    }

    fn notes(&mut self, notes: &[String]) {
        for note in notes {
            self.put(BOLD, "Note: ").line(note);
        }
        if notes.iter().any(|note| note.starts_with("Repaired")) {
            self.line("To see exactly what was judged, add --emit-diff FILE.");
        }
    }
}

/// The counts that close a report, on one line.
pub fn summary(report: &Report) -> String {
    let (tests, statements) = (&report.tests, &report.coverage.changed_statements);
    let outcomes = [
        (tests.failed, "failed"),
        (tests.skipped, "skipped"),
        (tests.expected_failures, "expected to fail"),
        (report.test_scope.left_out, "left out by settings"),
    ];
    let others: String = outcomes
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, what)| format!(", {number} {what}"))
        .collect();
    let mut parts = vec![format!("{} passed{others}", count(tests.passed, "test"))];
    if statements.total > 0 && report.verdict != Verdict::Unsafe {
        parts.push(format!(
            "{} of {} proven",
            statements.proven,
            count(statements.total, "changed statement")
        ));
    }
    parts.extend((report.test_scope.scope == Scope::Narrowed).then(|| "scope narrowed".to_owned()));
    parts.push(format!("level {}", report.level));
    parts.join(" · ")
}

pub fn report(report: &Report) -> String {
    let mut page = Page::default();
    page.put(colour(report.verdict).bold(), report.verdict).line(format!("  {}", report.reason));
    page.findings(&report.findings, &report.reason, |finding| report.excuse(finding));
    if report.verdict != Verdict::Unsafe {
        page.hunks(&report.hunks, Side::Candidate);
    }
    if report.gates.tests.passed.is_some() {
        page.line("").put(DIM, summary(report)).line("");
    }
    if !report.proving_tests.is_empty() {
        page.line(format!("Red without the change, green with it: {}", some_of(&report.proving_tests)));
    }
    page.notes(&report.notes);
    for unmet in &report.policy.unmet {
        page.put(BOLD, "Policy: ").line(unmet);
    }
    if report.verdict == Verdict::Unproven && report.policy.exit_code == 0 {
        page.put(BOLD, "Policy: ").line("every finding is allowed or waived, so the exit code is 0.");
    }
    page.0
}

pub fn map(map: &Map) -> String {
    let mut page = Page::default();
    let orphans: usize = map.orphans.iter().map(|finding| finding.lines.len()).sum();
    match orphans {
        0 => page
            .put(BOLD, "No orphans")
            .line(format!("  {} execute what the change will touch.", count(map.witnesses.len(), "test"))),
        _ => page
            .put(colour(Verdict::Unproven).bold(), count(orphans, "orphan"))
            .line("  The change will touch statements that no test executes."),
    };
    page.findings(&map.orphans, "", |_| None);
    page.hunks(&map.hunks, Side::Base);
    page.notes(&map.notes);
    page.0
}

pub fn replayed(commit: &Replayed) -> String {
    let mut page = Page::default();
    let verdict = [Verdict::Safe, Verdict::Unproven].into_iter().find(|it| it.to_string() == commit.verdict);
    page.put(DIM, &commit.commit[..10])
        .put(colour(verdict.unwrap_or(Verdict::Unsafe)), format!("  {:8}", commit.verdict));
    let why = if commit.verdict == "ERROR" {
        commit.reason.lines().take(1).collect()
    } else {
        some_of(&commit.codes)
    };
    page.put(Style::new(), format!("  {:50.50}  ", commit.summary)).put(DIM, why).line("");
    page.0
}

pub fn replay(replay: &Replay) -> String {
    let mut page = Page::default();
    let verdicts: Vec<String> =
        replay.verdicts.iter().map(|(verdict, number)| format!("{number} {verdict}")).collect();
    page.line("").put(BOLD, count(replay.commits.len(), "commit")).line(format!(": {}", verdicts.join(", ")));
    let mut findings = Vec::from_iter(&replay.findings);
    findings.sort_by_key(|(_, commits)| std::cmp::Reverse(**commits));
    for (code, commits) in findings {
        page.line(format!("{commits:5}  {code}"));
    }
    page.line(format!("Each commit's report is in {}; `verdiff show` opens one.", replay.folder.display()));
    page.0
}
