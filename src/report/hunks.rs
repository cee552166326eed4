//! The hunk table: the change by lines, with each hunk's statements and witnesses.

use std::collections::BTreeMap;

use similar::{Algorithm, ChangeTag, DiffOp, capture_diff_slices, group_diff_ops};

use super::{Hunk, HunkStatement, HunkStatus, LineSpan, ReportContext, Witness};
use crate::engine::Case;
use crate::engine::inference::proofs::Proof;
use crate::engine::judge::Judgement;
use crate::model::{ChangedFile, FileKind, Role, Side, Status};

const CONTEXT: usize = 3;
const WITNESSES_KEPT: usize = 20;

pub fn hunks(case: &Case, judgement: &Judgement, frame: &ReportContext, has_run: bool) -> Vec<Hunk> {
    let mut proofs: BTreeMap<(Side, &str), Vec<&Proof>> = BTreeMap::new();
    for proof in judgement.proofs.iter().filter(|proof| proof.statement.status != Status::Kept) {
        proofs.entry((proof.statement.side(), &proof.statement.file)).or_default().push(proof);
    }
    let mut all = Vec::new();
    for file in &case.analysis.files {
        let mut hunks = of_file(file, frame);
        let mut held: Vec<Vec<&Proof>> = vec![Vec::new(); hunks.len()];
        for (side, path) in [(Side::Base, file.old.as_deref()), (Side::Candidate, Some(file.path()))] {
            for proof in path.and_then(|path| proofs.get(&(side, path))).into_iter().flatten() {
                let span =
                    |hunk: &'_ Hunk| if side == Side::Base { hunk.old.clone() } else { hunk.new.clone() };
                let at = hunks
                    .partition_point(|hunk| span(hunk).start + span(hunk).lines <= proof.statement.span.line);
                held[at.min(hunks.len() - 1)].push(proof);
            }
        }
        for (hunk, proofs) in hunks.iter_mut().zip(held) {
            let is_flagged = judgement.findings.iter().any(|it| {
                it.lines.is_empty() && it.tests.is_empty() && it.file.as_deref() == Some(file.path())
            });
            hunk.status = match () {
                () if !has_run => HunkStatus::NotJudged,
                () if proofs.iter().any(|proof| !proof.codes().is_empty()) => HunkStatus::Unproven,
                () if !proofs.is_empty() => HunkStatus::Proven,
                () if case.roles.of(file.path()) == Role::Test => HunkStatus::Test,
                () if file.is_harness || (is_flagged && file.kind != FileKind::Measured) => {
                    HunkStatus::Unmeasured
                }
                () => HunkStatus::Inert,
            };
            let witnesses: BTreeMap<&str, f64> =
                proofs.iter().flat_map(|it| &it.witnesses).map(|it| (&*it.id, it.seconds)).collect();
            (hunk.witness_count, hunk.seconds) =
                (witnesses.len(), witnesses.values().fold(0.0, |sum, it| sum + it));
            hunk.statements = proofs.into_iter().map(statement).collect();
        }
        all.extend(hunks);
    }
    all
}

fn statement(proof: &Proof) -> HunkStatement {
    let shown = proof.witnesses.iter().take(WITNESSES_KEPT);
    HunkStatement {
        side: proof.statement.side(),
        line: proof.statement.span.line,
        end_line: proof.statement.span.end_line,
        codes: proof.codes().into_iter().collect(),
        witness_count: proof.witnesses.len(),
        witnesses: shown.map(|test| Witness { test: test.id.clone(), seconds: test.seconds }).collect(),
    }
}

/// At least one, so that a binary file, a rename or a mode has its row.
fn of_file(file: &ChangedFile, frame: &ReportContext) -> Vec<Hunk> {
    let lines = |side, path: &Option<String>| match path {
        Some(path) => frame.text(side, path).map(|text| Vec::from_iter(text.lines())),
        None => Some(Vec::new()),
    };
    let (old, new) = lines(Side::Base, &file.old).zip(lines(Side::Candidate, &file.new)).unwrap_or_default();
    let hunk = |ops: &[DiffOp]| {
        let span = |range: fn(&DiffOp) -> std::ops::Range<usize>| {
            let (start, end) = ops
                .first()
                .zip(ops.last())
                .map_or((0, 0), |(first, last)| (range(first).start, range(last).end));
            LineSpan { start: (start + usize::from(end > start)) as u32, lines: (end - start) as u32 }
        };
        let lines = ops.iter().flat_map(|op| op.iter_changes(&old, &new)).map(|change| match change.tag() {
            ChangeTag::Equal => format!(" {}", change.value()),
            ChangeTag::Delete => format!("-{}", change.value()),
            ChangeTag::Insert => format!("+{}", change.value()),
        });
        let (file, status) = (file.path().to_owned(), HunkStatus::NotJudged);
        let (old, new) = (span(DiffOp::old_range), span(DiffOp::new_range));
        Hunk {
            file,
            old,
            new,
            status,
            lines: lines.collect(),
            statements: Vec::new(),
            witness_count: 0,
            seconds: 0.0,
        }
    };
    let groups = group_diff_ops(capture_diff_slices(Algorithm::Myers, &old, &new), CONTEXT);
    if groups.is_empty() { vec![hunk(&[])] } else { groups.iter().map(|ops| hunk(ops)).collect() }
}
