//! Finds out whether a file's two versions differ only inside the bodies of functions.
//!
//! Both sides then run alike until one of those functions is called, so a test that calls none need not run on
//! both. The outline leaves out docstrings and annotations, which code can read, so the text is compared too.

use std::collections::BTreeSet;
use std::ops::Range;

use similar::{DiffTag, TextDiff};

use super::ChangedCode;
use crate::analysis::compare::{Compared, Difference};
use crate::analysis::outline::Outline;
use crate::model::{Analysis, Footprint, PerSide, Probe, Side, Site, Span};

pub trait Facts {
    /// Whether a changed statement outside any function only binds names, and so cannot act on other files.
    fn only_binds_names(&self, _difference: Difference) -> bool {
        false
    }
}

/// A function that both versions have, by its node in each.
type Twin = (usize, usize);

pub fn record(file: &ChangedCode, differences: &[Difference], analysis: &mut Analysis) {
    let compared = file.compared();
    if differences.iter().any(|difference| acts_at_load(file, *difference)) {
        analysis.acting_at_load.insert(file.path().to_owned());
    }
    if let Some(functions) = edited_functions(file, differences) {
        analysis.footprints.insert(file.path().to_owned(), footprint(compared, &functions));
    }
}

fn acts_at_load(file: &ChangedCode, difference: Difference) -> bool {
    let (side, node) = difference.node();
    !file.compared().on(side).is_in_function(node) && !file.facts.only_binds_names(difference)
}

/// `None` if anything differs outside the bodies of functions.
fn edited_functions(file: &ChangedCode, differences: &[Difference]) -> Option<BTreeSet<Twin>> {
    let (old, new) = (file.change().on(Side::Base)?, file.change().on(Side::Candidate)?);
    if (&old.path, old.mode) != (&new.path, new.mode) {
        return None;
    }
    let compared = file.compared();
    let project = file.context.project;
    let texts = PerSide {
        base: project.text(Side::Base, &old.path)?,
        candidate: project.text(Side::Candidate, &new.path)?,
    };
    let of_statements = differences.iter().map(|difference| {
        let (side, node) = difference.node();
        (side, compared.on(side).nodes[node].span)
    });
    let places = of_statements.chain(edited_spans(texts.as_ref().map(String::as_str)));
    let twins = twin_functions(compared);
    let innermost = |(side, span): (Side, Span)| {
        let holds_it = |twin: &&Twin| {
            let node = if side == Side::Base { twin.0 } else { twin.1 };
            compared.on(side).nodes[node].body.is_some_and(|body| body.span.contains(span))
        };
        twins.iter().rfind(holds_it).copied()
    };
    places.map(innermost).collect()
}

/// The functions that a call enters on both sides alike, outer ones first.
fn twin_functions(compared: &Compared) -> Vec<Twin> {
    let twin = |candidate: usize| {
        let base = compared.pairing.base_of[candidate]?;
        let (old, new) = (&compared.base.nodes[base], &compared.candidate.nodes[candidate]);
        let is_alike = old.body?.is_generator == new.body?.is_generator && old.name == new.name;
        (is_alike && old.entry.is_some() && new.entry.is_some()).then_some((base, candidate))
    };
    (0..compared.candidate.nodes.len()).filter_map(twin).collect()
}

/// The text that either side has and the other lacks.
fn edited_spans(texts: PerSide<&str>) -> Vec<(Side, Span)> {
    let lines = texts.map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let diff = TextDiff::from_slices(&lines.base, &lines.candidate);
    let mut spans = Vec::new();
    for hunk in diff.ops().iter().filter(|hunk| hunk.tag() != DiffTag::Equal) {
        let ranges = PerSide { base: hunk.old_range(), candidate: hunk.new_range() };
        let parts = PerSide::from_fn(|side| lines[side][ranges[side].clone()].concat().into_bytes());
        let same = |(old, new): &(&u8, &u8)| old == new;
        let start = parts.base.iter().zip(&parts.candidate).take_while(same).count();
        let end = parts.base[start..]
            .iter()
            .rev()
            .zip(parts.candidate[start..].iter().rev())
            .take_while(same)
            .count();
        for side in Side::BOTH {
            let own = start..parts[side].len() - end;
            if !own.is_empty() {
                spans.push((
                    side,
                    span_in(&parts[side], without_margins(&parts[side], own), ranges[side].start),
                ));
            }
        }
    }
    spans
}

/// White space alone is kept, since it may stand inside a text.
fn without_margins(text: &[u8], range: Range<usize>) -> Range<usize> {
    let part = &text[range.clone()];
    let start = range.end - part.trim_ascii_start().len();
    if start == range.end { range } else { start..start + part.trim_ascii().len() }
}

/// The place of a range of `text`, which follows `lines_before` lines of its file.
fn span_in(text: &[u8], range: Range<usize>, lines_before: usize) -> Span {
    let place = |offset: usize| {
        let lines = Vec::from_iter(text[..offset].split(|&byte| byte == b'\n'));
        ((lines_before + lines.len()) as u32, lines[lines.len() - 1].len() as u32)
    };
    let ((line, column), (end_line, end_column)) = (place(range.start), place(range.end));
    Span { line, column, end_line, end_column }
}

fn footprint(compared: &Compared, functions: &BTreeSet<Twin>) -> Footprint {
    let mut footprint = Footprint::default();
    for &(base, candidate) in functions {
        footprint.sites.base.extend(sites_inside(&compared.base, base));
        footprint.sites.candidate.extend(sites_inside(&compared.candidate, candidate));
    }
    let load = Site::load(&compared.base.file);
    footprint.twins.push(PerSide { base: load.clone(), candidate: load });
    for (number, new) in compared.candidate.nodes.iter().enumerate() {
        let Some(old) = compared.predecessor(number) else { continue };
        for pair in [old.site.clone().zip(new.site.clone()), old.entry.clone().zip(new.entry.clone())] {
            footprint.twins.extend(pair.map(|(base, candidate)| PerSide { base, candidate }));
        }
    }
    footprint
}

fn sites_inside(outline: &Outline, function: usize) -> impl Iterator<Item = Site> {
    let inner = outline.nodes[outline.subtree(function)].iter().skip(1);
    let sites =
        inner.flat_map(|node| node.site.iter().chain(&node.entry)).chain(&outline.nodes[function].entry);
    sites.filter(|site| site.probe != Probe::CaseMissed).cloned()
}
