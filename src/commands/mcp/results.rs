//! What the tools answer: the part of a report that tells a model what to do next, and no more.

use schemars::JsonSchema;
use serde::Serialize;

use crate::engine::{findings, rules};
use crate::model::text::harmless;
use crate::report::{Code, Excuse, Finding, Level, Map, Needs, Report, Side, Verdict};
use crate::{model, render};

const FINDINGS_SHOWN: usize = 10;
const TESTS_SHOWN: usize = 30;
const LINES_SHOWN: usize = 20;
const DETAIL_CHARACTERS: usize = 1_200;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Verified {
    verdict: Verdict,
    /// Whether the project's policy lets the change through. An UNPROVEN may pass; an UNSAFE never does.
    passes_gate: bool,
    reason: String,
    /// The counts of tests and statements, if the suite ran.
    summary: Option<String>,
    /// The findings that block the change come first.
    findings: Vec<Brief>,
    findings_not_shown: usize,
    notes: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Brief {
    code: Code,
    id: String,
    /// What cures it: a `rerun`, more `code`, or a person's `review`, which no tool can give.
    #[serde(skip_serializing_if = "Option::is_none")]
    needs: Option<Needs>,
    file: Option<String>,
    lines: Vec<u32>,
    /// `base` if the lines are those of the file before the change.
    #[serde(skip_serializing_if = "Option::is_none")]
    side: Option<Side>,
    message: String,
    /// What to do: the test to write, or the thing to fix.
    next: String,
    /// A failure's own message, or the mutant that survived.
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<String>,
    /// Why policy lets this finding through.
    #[serde(skip_serializing_if = "Option::is_none")]
    excused: Option<String>,
}

impl Brief {
    fn new(finding: &Finding, excuse: Option<&Excuse>) -> Self {
        Self {
            code: finding.code.clone(),
            id: finding.id.clone(),
            needs: finding.needs,
            file: finding.file.clone(),
            lines: finding.lines.iter().copied().take(LINES_SHOWN).collect(),
            side: finding.side,
            message: harmless(&finding.message),
            next: harmless(&finding.hint),
            detail: finding.detail.as_deref().map(|detail| shorten(&harmless(detail))),
            excused: excuse.map(|excuse| harmless(&excuse.reason)),
        }
    }
}

/// An assertion says most at its start, and a traceback at its end.
fn shorten(text: &str) -> String {
    let characters: Vec<char> = text.chars().collect();
    if characters.len() <= DETAIL_CHARACTERS {
        return text.to_owned();
    }
    let half = DETAIL_CHARACTERS / 2;
    let start = String::from_iter(&characters[..half]);
    let end = String::from_iter(&characters[characters.len() - half..]);
    format!("{start}\n…\n{end}")
}

impl Verified {
    pub fn new(report: &Report) -> Self {
        let mut findings = Vec::from_iter(report.findings_with_excuses());
        findings.sort_by_key(|(_, excuse)| excuse.is_some());
        let shown = findings.into_iter().take(FINDINGS_SHOWN);
        Self {
            verdict: report.verdict,
            passes_gate: report.policy.exit_code == 0,
            reason: harmless(&report.reason),
            summary: render::summary(report),
            findings: shown.map(|(finding, excuse)| Brief::new(finding, excuse)).collect(),
            findings_not_shown: report.findings.len().saturating_sub(FINDINGS_SHOWN),
            notes: report.notes.iter().chain(&report.policy.unmet).map(|note| harmless(note)).collect(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Mapped {
    /// Tests that execute what the change touches, as their runner names them.
    witnesses: Vec<String>,
    witnesses_not_shown: usize,
    /// Statements that the change touches and that no passing test executes. Test these first.
    orphans: Vec<Brief>,
    orphans_not_shown: usize,
    notes: Vec<String>,
}

impl Mapped {
    pub fn new(map: &Map) -> Self {
        Self {
            witnesses: map.witnesses.iter().take(TESTS_SHOWN).map(|test| harmless(test)).collect(),
            witnesses_not_shown: map.witnesses.len().saturating_sub(TESTS_SHOWN),
            orphans: map.orphans.iter().take(FINDINGS_SHOWN).map(|orphan| Brief::new(orphan, None)).collect(),
            orphans_not_shown: map.orphans.len().saturating_sub(FINDINGS_SHOWN),
            notes: map.notes.iter().map(|note| harmless(note)).collect(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Explained {
    code: Code,
    effect: Verdict,
    /// The lowest level at which it is looked for.
    from_level: Level,
    when: String,
    /// A change that gets the finding, and what would cure it.
    example: &'static str,
    next: String,
}

impl Explained {
    pub fn new(code: model::Code) -> Self {
        let rule = rules::current().rule(code);
        Self {
            code: code.into(),
            effect: rule.effect.into(),
            from_level: rule.level.into(),
            when: rule.when.clone(),
            example: findings::example(code),
            next: rule.cure.clone(),
        }
    }
}
