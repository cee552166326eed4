//! The hunk table: the change by lines, with each hunk's statements and witnesses.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use similar::{Algorithm, ChangeTag, DiffOp, capture_diff_slices, group_diff_ops};

use super::{Hunk, HunkStatement, HunkStatus, LineSpan, ReportContext, Witness};
use crate::engine::Case;
use crate::engine::inference::proofs::Proof;
use crate::engine::judge::Judgement;
use crate::model::{ChangedFile, FileKind, PerSide, Role, Side, Status};

const CONTEXT_LINES: usize = 3;
const WITNESSES_KEPT: usize = 20;

/// The proofs of the changed and removed statements, by side and file.
type ProofsByFile<'a> = BTreeMap<(Side, &'a str), Vec<&'a Proof<'a>>>;

/// The hunks of a change whose suite did not run.
pub fn not_judged(case: &Case, judgement: &Judgement, context: &ReportContext) -> Vec<Hunk> {
    let hunks = judged(case, judgement, context).into_iter();
    hunks.map(|hunk| Hunk { status: HunkStatus::NotJudged, ..hunk }).collect()
}

pub fn judged(case: &Case, judgement: &Judgement, context: &ReportContext) -> Vec<Hunk> {
    let mut proofs = ProofsByFile::new();
    for proof in judgement.proofs.iter().filter(|proof| proof.statement.status != Status::Kept) {
        proofs.entry((proof.statement.side(), &proof.statement.file)).or_default().push(proof);
    }
    let about_whole_files =
        judgement.findings.iter().filter(|finding| finding.lines.is_empty() && finding.tests.is_empty());
    let flagged: BTreeSet<&str> = about_whole_files.filter_map(|finding| finding.file.as_deref()).collect();

    let mut all = Vec::new();
    for file in &case.analysis.files {
        let mut hunks = of_file(file, context);
        let shares = share_out(&proofs, file, &hunks);
        for (hunk, share) in hunks.iter_mut().zip(shares) {
            if share.is_empty() {
                hunk.status = status_without_statements(case, file, &flagged);
            } else {
                add_proofs(hunk, &share);
            }
        }
        all.extend(hunks);
    }
    all
}

/// Gives each of the file's proofs to the hunk that holds its statement, or else to the next or the last.
fn share_out<'a>(
    proofs: &ProofsByFile<'a>,
    file: &'a ChangedFile,
    hunks: &[Hunk],
) -> Vec<Vec<&'a Proof<'a>>> {
    let mut shares = vec![Vec::new(); hunks.len()];
    let paths = PerSide { base: file.old.as_deref(), candidate: Some(file.path()) };
    for side in Side::BOTH {
        for &proof in paths[side].and_then(|path| proofs.get(&(side, path))).into_iter().flatten() {
            let hunks_before = hunks.partition_point(|hunk| {
                let span = hunk.span(side.into());
                span.start + span.lines <= proof.statement.span.line
            });
            shares[hunks_before.min(hunks.len() - 1)].push(proof);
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

fn add_proofs(hunk: &mut Hunk, proofs: &[&Proof]) {
    hunk.statements = proofs.iter().map(|proof| statement(proof)).collect();
    let is_proven = hunk.statements.iter().all(HunkStatement::is_proven);
    hunk.status = if is_proven { HunkStatus::Proven } else { HunkStatus::Unproven };
    let witnesses = proofs.iter().flat_map(|proof| &proof.witnesses);
    let seconds_by_test: BTreeMap<&str, f64> = witnesses.map(|test| (&*test.id, test.seconds)).collect();
    hunk.witness_count = seconds_by_test.len();
    // `sum` gives -0.0 for no numbers.
    hunk.seconds = seconds_by_test.values().fold(0.0, |sum, seconds| sum + seconds);
}

fn statement(proof: &Proof) -> HunkStatement {
    let kept = proof.witnesses.iter().take(WITNESSES_KEPT);
    HunkStatement {
        side: proof.statement.side().into(),
        line: proof.statement.span.line,
        end_line: proof.statement.span.end_line,
        codes: proof.codes().into_iter().map(Into::into).collect(),
        witness_count: proof.witnesses.len(),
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
