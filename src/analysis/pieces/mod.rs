//! Cuts what no probe can prove into pieces, each with the edits that take it alone back.

mod entries;
mod formats;
mod keys;
mod layout;
mod lines;
mod statements;
#[cfg(test)]
mod tests;
mod text;

use std::collections::BTreeMap;

pub use entries::Entry;
use formats::Format;
pub use layout::{DEEPEST_TABLE, Extent, Layout, Mention};
use lines::Grain;
use statements::{Code, Source, Sources};

use super::Frontend;
use crate::engine::rules::Rules;
use crate::model::{
    Analysis, Change, ChangedFile, FileChange, FileKind, ObligationKind, PerSide, Piece, Revert, Role, Side,
    Split, Statement, Status, Syntax, Unmeasurable, Version, paths,
};

/// Each piece takes runs of its own, so a file with more than this many is left to a reviewer.
const MOST_PIECES: usize = 200;

/// Adds the pieces of each changed file that is not code, and of each statement that may need them.
pub fn cut(change: &Change, frontends: &[Box<dyn Frontend>], rules: &Rules, analysis: &mut Analysis) {
    for (number, file) in change.files.iter().enumerate() {
        let is_code = analysis.code_files.contains(file.path());
        if !is_code && can_be_reverted(&analysis.files[number], file, rules) {
            analysis.files[number].split = Some(split(number, file));
        }
    }
    cut_statements(change, frontends, analysis);
}

/// A revert says nothing of a file's mode, nor of the packages that were installed before any run.
fn can_be_reverted(file: &ChangedFile, change: &FileChange, rules: &Rules) -> bool {
    let is_data = matches!(
        file.kind,
        FileKind::Inert | FileKind::Unmeasured(Unmeasurable::NotCode | Unmeasurable::ImportedBy { .. })
    );
    let keeps_its_mode = change.old.iter().zip(&change.new).all(|(old, new)| old.mode == new.mode);
    let lists_packages = |path| rules.inert.never.matches(path) || rules.reverting.never.matches(path);
    is_data
        && keeps_its_mode
        && change.versions().all(|version| version.mode.is_regular())
        && !file.paths().any(lists_packages)
}

fn split(number: usize, file: &FileChange) -> Split {
    let whole = |name: &str, side| Piece {
        name: name.to_owned(),
        side,
        lines: None,
        reverts: vec![Revert::of_file(number)],
        erasures: Vec::new(),
        syntax: Syntax::Known,
    };
    let Some(new) = &file.new else { return Split::Pieces(vec![whole("its deletion", Side::Base)]) };
    let is_binary = file.versions().any(|version| version.contents.contains(&0));
    if is_binary || (file.old.is_none() && new.contents.is_empty()) {
        return Split::Pieces(vec![whole("the whole file", Side::Candidate)]);
    }
    let mut split = split_text(number, file.old.as_ref(), new);
    if let Split::Pieces(pieces) = &mut split
        && file.old.as_ref().is_some_and(|old| old.path != new.path)
    {
        pieces.push(whole("its new name", Side::Candidate));
    }
    split
}

fn split_text(number: usize, old: Option<&Version>, new: &Version) -> Split {
    let name = paths::name(&new.path).to_ascii_lowercase();
    let extension = name.rsplit_once('.').map(|(_, extension)| extension);
    let by_keys = || {
        let base = old.map(|old| str::from_utf8(&old.contents)).transpose().ok()?;
        keys::split(number, Format::of(extension?)?, base, str::from_utf8(&new.contents).ok()?)
    };
    by_keys().unwrap_or_else(|| {
        let texts = PerSide { base: old.map_or(&[][..], |old| &old.contents), candidate: &new.contents[..] };
        lines::split(number, extension.map_or(Grain::Run, Grain::of), texts)
    })
}

fn cut_statements(change: &Change, frontends: &[Box<dyn Frontend>], analysis: &mut Analysis) {
    let mut changed: BTreeMap<&str, Vec<&Statement>> = BTreeMap::new();
    for statement in analysis.statements.iter().filter(|statement| is_changed_source(statement)) {
        changed.entry(&statement.file).or_default().push(statement);
    }
    let mut sources = BTreeMap::new();
    for (number, file) in change.files.iter().enumerate() {
        if let Some(statements) = changed.get(file.path())
            && let Some(candidate) = file.new.as_ref().and_then(|new| read(new, frontends))
        {
            let base = file.old.as_ref().and_then(|old| read(old, frontends));
            sources.insert(file.path(), Source::new(number, base, candidate, statements));
        }
    }
    // A test that is taken back with a piece could not fail for it.
    let users = sources.iter().filter(|(path, _)| !paths::looks_like_test(path));
    let all = Sources::new(users.map(|(_, source)| source));
    for statement in &mut analysis.statements {
        if let Some(source) = sources.get(statement.file.as_str())
            && is_changed_source(statement)
            && may_lack_a_witness(statement)
        {
            statement.pieces = all.pieces(source, statement);
        }
    }
}

fn read<'a>(version: &'a Version, frontends: &[Box<dyn Frontend>]) -> Option<Code<'a>> {
    let frontend = frontends.iter().find(|frontend| frontend.owns(&version.path))?;
    Code::read(&version.contents, |text| frontend.layout(&version.path, text))
}

fn is_changed_source(statement: &Statement) -> bool {
    statement.status == Status::Changed && statement.role == Role::Source
}

/// Whether the statement could run, and still be unproven.
fn may_lack_a_witness(statement: &Statement) -> bool {
    let mut kinds = statement.obligations.iter().map(|obligation| &obligation.kind);
    statement.function.is_some() || kinds.any(|kind| !matches!(kind, ObligationKind::Execution(_)))
}
