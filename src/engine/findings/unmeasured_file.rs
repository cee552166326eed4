//! `unmeasured-file`: a changed file may affect behaviour, and nothing shows that a test depends on the change.

use super::pieces;
use super::shared::observed;
use crate::engine::Case;
use crate::engine::inference::reverts::{self, Outcome, PieceProof, Reverts};
use crate::model::text::some_quoted;
use crate::model::{
    ChangedFile, Code, FileKind, Finding, Needs, Observation, ObservationKind, Side, Split, Unmeasurable,
};

pub const EXAMPLE: &str = "A change edits two rates in `rates.csv`, and adds a test of the first. verdiff takes \
    each row back in turn, and no test fails without the second. Add a test of that rate. If no test could \
    depend on a file, such as the script that deploys the application, have a reviewer waive the finding.";

const REVIEW: &str = "Have the change reviewed and waive it with --waive.";
const OR_REVIEW: &str = "or have the change reviewed and waive it with --waive.";
const MODE_CHANGED: &str = "changed its file mode, which no test measures";

pub fn check(case: &Case, reverts: &Reverts) -> Vec<Finding> {
    let mut findings = Vec::new();
    for file in case.analysis.files.iter().filter(|file| reverts::lacks_proof(case, file)) {
        match reverts.files.get(file.path()) {
            Some(proofs) if proofs.iter().all(PieceProof::is_proven) => {}
            Some(proofs) if proofs.iter().any(|proof| proof.outcome > Outcome::Untried) => {
                let finding = about_pieces(case, file, proofs);
                findings.extend(pieces::out_of_budget(case, &finding, proofs));
                findings.push(finding);
            }
            _ => findings.extend(about_the_whole_file(case, file)),
        }
    }
    findings
}

/// Files whose code is measured, and that changed in some other way too.
pub fn check_observations(case: &Case) -> Vec<Finding> {
    let finding = |observation: &Observation| {
        let ObservationKind::Unmeasurable(cause) = &observation.kind else { return None };
        let message = match cause {
            Unmeasurable::ModeChanged => format!("{} {MODE_CHANGED}.", observation.file),
            other => format!("{} changed, and {}.", observation.file, describe(other)),
        };
        let is_source = case.roles.needs_witnesses(&observation.file);
        let finding = observed(case, Code::UnmeasuredFile, observation, message);
        is_source.then(|| finding.with_hint(REVIEW))
    };
    case.analysis.observations.iter().filter_map(finding).collect()
}

/// The id stays the same however many of the file's pieces are proven.
fn finding(case: &Case, file: &ChangedFile, message: String) -> Finding {
    let finding = case.finding(Code::UnmeasuredFile, [file.path().to_owned(), file.digest.clone()], message);
    // The suite reads this template, so a test could check what it gives.
    if file.is_template { finding.needing(Needs::Code) } else { finding }.in_file(file.path())
}

fn about_pieces(case: &Case, file: &ChangedFile, proofs: &[PieceProof]) -> Finding {
    let unproven: Vec<&PieceProof> = proofs.iter().filter(|proof| !proof.is_proven()).collect();
    let opening = match why_not_inert(case, file) {
        Some(reason) => format!("{} changed, and {reason}.", file.path()),
        None => format!("{} changed.", file.path()),
    };
    let is_all_removed = unproven.iter().all(|proof| proof.piece.side == Side::Base);
    let side =
        if is_all_removed && file.old.as_deref() == Some(file.path()) { Side::Base } else { Side::Candidate };
    let shown = unproven.iter().filter(|proof| proof.piece.side == side);
    let lines = shown.filter_map(|proof| proof.piece.lines.as_ref()).map(|lines| *lines.start());
    let target = if let [only] = unproven[..] { only.piece.name.as_str() } else { "any one of these" };
    finding(case, file, format!("{opening} {}", pieces::sentences(proofs)))
        .at(file.path(), lines)
        .on_side(side)
        .with_hint(format!("Add a test whose assertion fails with {target} reverted, {OR_REVIEW}"))
}

fn about_the_whole_file(case: &Case, file: &ChangedFile) -> Option<Finding> {
    let path = file.path();
    let is_unread = file.split.is_some() && case.runs().is_some_and(|runs| reverts::is_unread(runs, file));
    let reason = why_not_inert(case, file);
    let about = |cause: &str| finding(case, file, format!("{path} changed, and {cause}."));
    Some(match (&file.split, reason, &file.kind) {
        (Some(Split::TooMany(count)), ..) if !is_unread => {
            about(&format!("its {count} changed parts are too many to revert one by one")).with_hint(REVIEW)
        }
        (Some(Split::Pieces(_)), Some(reason), _) => {
            about(&reason).with_hint(format!("Add a test that fails without the change to it, {OR_REVIEW}"))
        }
        (_, Some(reason), _) => about(&reason).with_hint(REVIEW),
        (_, None, _) if is_unread => about("nothing opened it while the tests ran"),
        (_, None, FileKind::Unmeasured(cause)) => about(&describe(cause)),
        (_, None, _) => return None,
    })
}

/// `None` unless the file would be inert, were it not used. Listing it under `inert` then cures nothing.
fn why_not_inert(case: &Case, file: &ChangedFile) -> Option<String> {
    match &file.kind {
        FileKind::Inert => {
            case.roles.opened_by(file).map(|opener| format!("{opener} opens it, so it is not inert"))
        }
        FileKind::Unmeasured(cause @ Unmeasurable::ImportedBy { .. }) => Some(describe(cause)),
        _ => None,
    }
}

fn describe(cause: &Unmeasurable) -> String {
    match cause {
        Unmeasurable::NotCode => "it is not code that verdiff measures".to_owned(),
        Unmeasurable::PackageSources => "it names other indexes, links or lists than before".to_owned(),
        Unmeasurable::Link => "it is a link".to_owned(),
        Unmeasurable::Submodule => "it is a submodule, whose own changes no test here measures".to_owned(),
        Unmeasurable::ModeChanged => format!("it {MODE_CHANGED}"),
        Unmeasurable::UnknownKeys(keys) => format!("no test measures {}", some_quoted(keys)),
        Unmeasurable::Unreadable { cause } => cause.clone(),
        Unmeasurable::DroppedDirective { text } => {
            format!("no test can notice that it drops the directive `{text}`")
        }
        Unmeasurable::ImportedBy { file } => format!("{file} imports it, so it is not inert"),
    }
}
