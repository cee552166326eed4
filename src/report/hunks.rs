//! The hunk table: the change by lines, with each hunk's statements and witnesses.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Range, RangeInclusive};

use similar::{Algorithm, ChangeTag, DiffOp, capture_diff_slices, group_diff_ops};

use super::{Hunk, HunkStatement, HunkStatus, LineSpan, ReportContext, Witness};
use crate::engine::Case;
use crate::engine::inference::reverts::Outcome;
use crate::engine::judge::Judgement;
use crate::model::{ChangedFile, Code, FileKind, PerSide, Role, Side, Status, Test};

const CONTEXT_LINES: usize = 3;
const WITNESSES_KEPT: usize = 20;

/// What the evidence says of a changed or removed statement, or of a piece of a file that is not code.
struct Item<'a> {
    side: Side,
    lines: RangeInclusive<u32>,
    codes: BTreeSet<Code>,
    witnesses: Vec<&'a Test>,
}

type ItemsByFile<'a> = BTreeMap<(Side, &'a str), Vec<Item<'a>>>;

fn items<'a>(case: &Case<'a>, judgement: &Judgement<'a>) -> ItemsByFile<'a> {
    let mut items = ItemsByFile::new();
    for proof in judgement.proofs.iter().filter(|proof| proof.statement.status != Status::Kept) {
        let (side, span) = (proof.statement.side(), proof.statement.span);
        let witnesses = proof.witnesses.clone();
        let item = Item { side, lines: span.line..=span.end_line, codes: proof.codes(), witnesses };
        items.entry((side, &proof.statement.file)).or_default().push(item);
    }
    for file in &case.analysis.files {
        let Some(proofs) = judgement.pieces.get(file.path()) else { continue };
        if proofs.iter().all(|proof| proof.outcome <= Outcome::Untried) {
            continue;
        }
        for proof in proofs {
            let passes = case.runs().into_iter().flat_map(|runs| runs.candidate.passes());
            let item = Item {
                side: proof.piece.side,
                lines: proof.piece.lines.clone().unwrap_or(1..=1),
                codes: BTreeSet::from_iter((!proof.is_proven()).then_some(Code::UnmeasuredFile)),
                witnesses: passes.filter(|test| proof.is_missed_by(test)).collect(),
            };
            items.entry((item.side, file.on(item.side).unwrap_or(file.path()))).or_default().push(item);
        }
    }
    items
}

/// The hunks of a change whose suite did not run.
pub fn not_judged(case: &Case, judgement: &Judgement, context: &ReportContext) -> Vec<Hunk> {
    let hunks = judged(case, judgement, context).into_iter();
    hunks.map(|hunk| Hunk { status: HunkStatus::NotJudged, ..hunk }).collect()
}

pub fn judged(case: &Case, judgement: &Judgement, context: &ReportContext) -> Vec<Hunk> {
    let items = items(case, judgement);
    let about_whole_files =
        judgement.findings.iter().filter(|finding| finding.lines.is_empty() && finding.tests.is_empty());
    let flagged: BTreeSet<&str> = about_whole_files.filter_map(|finding| finding.file.as_deref()).collect();

    let mut all = Vec::new();
    for file in &case.analysis.files {
        let mut hunks = of_file(file, context);
        let shares = share_out(&items, file, &hunks);
        for (hunk, share) in hunks.iter_mut().zip(shares) {
            if share.is_empty() {
                hunk.status = status_without_statements(case, file, &flagged);
            } else {
                add_items(hunk, &share);
            }
        }
        all.extend(hunks);
    }
    all
}

/// Gives each of the file's items to the hunk that holds it, or else to the next or the last.
fn share_out<'a>(
    items: &'a ItemsByFile<'a>,
    file: &'a ChangedFile,
    hunks: &[Hunk],
) -> Vec<Vec<&'a Item<'a>>> {
    let mut shares = vec![Vec::new(); hunks.len()];
    let paths = PerSide { base: file.old.as_deref(), candidate: Some(file.path()) };
    for side in Side::BOTH {
        for item in paths[side].and_then(|path| items.get(&(side, path))).into_iter().flatten() {
            let hunks_before = hunks.partition_point(|hunk| {
                let span = hunk.span(side.into());
                span.start + span.lines <= *item.lines.start()
            });
            shares[hunks_before.min(hunks.len() - 1)].push(item);
        }
    }
    shares
}

/// `flagged` holds the files that have a finding about them as a whole.
fn status_without_statements(case: &Case, file: &ChangedFile, flagged: &BTreeSet<&str>) -> HunkStatus {
    if case.roles.of(file.path()) == Role::Test {
        HunkStatus::Test
    } else if file.is_harness || (flagged.contains(file.path()) && file.kind != FileKind::Measured) {
        HunkStatus::Unmeasured
    } else {
        HunkStatus::Inert
    }
}

fn add_items(hunk: &mut Hunk, items: &[&Item]) {
    hunk.statements = items.iter().map(|item| statement(item)).collect();
    let is_proven = hunk.statements.iter().all(HunkStatement::is_proven);
    hunk.status = if is_proven { HunkStatus::Proven } else { HunkStatus::Unproven };
    let witnesses = items.iter().flat_map(|item| &item.witnesses);
    let seconds_by_test: BTreeMap<&str, f64> = witnesses.map(|test| (&*test.id, test.seconds)).collect();
    hunk.witness_count = seconds_by_test.len();
    // `sum` gives -0.0 for no numbers.
    hunk.seconds = seconds_by_test.values().fold(0.0, |sum, seconds| sum + seconds);
}

fn statement(item: &Item) -> HunkStatement {
    let kept = item.witnesses.iter().take(WITNESSES_KEPT);
    HunkStatement {
        side: item.side.into(),
        line: *item.lines.start(),
        end_line: *item.lines.end(),
        codes: item.codes.iter().map(|&code| code.into()).collect(),
        witness_count: item.witnesses.len(),
        witnesses: kept.map(|test| Witness { test: test.id.clone(), seconds: test.seconds }).collect(),
    }
}

/// A file has at least one hunk, so that a binary file, a rename or a new mode has its row.
fn of_file(file: &ChangedFile, context: &ReportContext) -> Vec<Hunk> {
    let lines_on = |side, path: &Option<String>| match path {
        Some(path) => context.text(side, path).map(|text| Vec::from_iter(text.lines())),
        None => Some(Vec::new()),
    };
    let lines = match (lines_on(Side::Base, &file.old), lines_on(Side::Candidate, &file.new)) {
        (Some(base), Some(candidate)) => PerSide { base, candidate },
        _ => PerSide::default(),
    };
    let edits = capture_diff_slices(Algorithm::Myers, &lines.base, &lines.candidate);
    let mut groups = group_diff_ops(edits, CONTEXT_LINES);
    if groups.is_empty() {
        groups.push(Vec::new());
    }
    groups.iter().map(|edits| hunk(file, edits, &lines)).collect()
}

fn hunk(file: &ChangedFile, edits: &[DiffOp], lines: &PerSide<Vec<&str>>) -> Hunk {
    let changes = edits.iter().flat_map(|edit| edit.iter_changes(&lines.base, &lines.candidate));
    let signed = changes.map(|change| match change.tag() {
        ChangeTag::Equal => format!(" {}", change.value()),
        ChangeTag::Delete => format!("-{}", change.value()),
        ChangeTag::Insert => format!("+{}", change.value()),
    });
    Hunk {
        file: file.path().to_owned(),
        old: span(edits, DiffOp::old_range),
        new: span(edits, DiffOp::new_range),
        status: HunkStatus::NotJudged,
        lines: signed.collect(),
        statements: Vec::new(),
        witness_count: 0,
        seconds: 0.0,
    }
}

/// As in a unified diff, a span with no lines starts at the line before it.
fn span(edits: &[DiffOp], range: fn(&DiffOp) -> Range<usize>) -> LineSpan {
    let start = edits.first().map_or(0, |first| range(first).start);
    let end = edits.last().map_or(0, |last| range(last).end);
    LineSpan { start: (start + usize::from(end > start)) as u32, lines: (end - start) as u32 }
}
