//! From level `compared`, the changed functions are watched, and so are those through which a caller sees them.

mod constants;
mod pieces;

use std::collections::{BTreeMap, BTreeSet};

use super::{ChangedCode, Context};
use crate::analysis::compare::{Compared, Draft};
use crate::analysis::outline::{Outline, Shape};
use crate::model::{Audience, FunctionChange, Level, PerSide, Role, Side, Watched, hash, paths};

/// Each watched function slows its calls, so a file has no more than this many beside its changed ones.
const MOST_ONLOOKERS: usize = 80;

pub fn functions(context: Context, files: &[ChangedCode], drafts: &[Draft]) -> Vec<Watched> {
    if context.project.settings.level < Level::Compared {
        return Vec::new();
    }
    let mut watched = Vec::new();
    for (place, file) in files.iter().enumerate().filter(|(_, file)| !paths::looks_like_test(file.path())) {
        let changed = changed_functions(file.compared(), drafts.iter().filter(|draft| draft.file == place));
        if !changed.is_empty() {
            watched.extend(of_file(file, files, &changed));
        }
    }
    watched
}

/// Where no call is recorded, a comparison only shows which tests fail on the old code, and mutants do the rest.
/// At level `asserted` all mutants must be killed anyway, so it is needed only for a function that has none.
pub fn keep_those_that_need_a_run(context: Context, drafts: &[Draft], watched: &mut Vec<Watched>) {
    let has_mutants = |change: &FunctionChange| {
        let mut own = drafts
            .iter()
            .map(|draft| &draft.statement)
            .filter(|statement| statement.file == *change.entry.file);
        own.any(|statement| change.lines.contains(&statement.span.line) && !statement.mutants.is_empty())
    };
    let is_asserted = context.project.settings.level >= Level::Asserted;
    watched.retain(|function| {
        function.change.as_ref().is_some_and(|change| !(is_asserted && has_mutants(change)))
    });
}

/// The candidate's functions whose own statements differ, each with the lines of those that it has.
fn changed_functions<'a>(
    compared: &Compared,
    drafts: impl Iterator<Item = &'a Draft>,
) -> BTreeMap<usize, Vec<u32>> {
    let wholes = PerSide::from_fn(|side| compared.on(side).wholes());
    let mut changed: BTreeMap<usize, Vec<u32>> = BTreeMap::new();
    for draft in drafts.filter(|draft| draft.statement.role == Role::Source) {
        let Some((side, node)) = draft.difference.map(|difference| difference.node()) else { continue };
        let outline = compared.on(side);
        let is_function = outline.nodes[node].shape == Shape::Function;
        // A function that comes or goes changes the one around it.
        let is_own = is_function && side == Side::Candidate;
        let function = if is_own { Some(node) } else { outline.enclosing_function(node) };
        let function = function.and_then(|found| {
            if side == Side::Base { compared.pairing.candidate_of[found] } else { Some(found) }
        });
        let only_moved = |&function: &usize| {
            compared.pairing.base_of[function]
                .is_some_and(|was| wholes.base[was] == wholes.candidate[function])
        };
        if let Some(function) = function.filter(|function| !only_moved(function)) {
            changed
                .entry(function)
                .or_default()
                .extend((side == Side::Candidate).then_some(draft.statement.span.line));
        }
    }
    changed
}

fn of_file(file: &ChangedCode, files: &[ChangedCode], changed: &BTreeMap<usize, Vec<u32>>) -> Vec<Watched> {
    let compared = file.compared();
    let outline = &compared.candidate;
    let leading = leading_to(outline, changed.keys().copied().collect());
    // Any method may show what a changed one left in its object.
    let classes = BTreeSet::from_iter(leading.iter().map(|&function| outline.nodes[function].parent));
    let methods = classes.iter().filter(|&&class| outline.nodes[class].shape == Shape::Class);
    let methods = methods.flat_map(|&class| &outline.nodes[class].children);
    let methods =
        methods.filter(|&&node| outline.nodes[node].shape == Shape::Function && !leading.contains(&node));
    let onlookers = leading.iter().filter(|function| !changed.contains_key(function)).chain(methods);
    let constants = constants::of(compared, changed);
    let hunks = pieces::Hunks::of(file);

    let mut by_name: BTreeMap<String, Watched> = BTreeMap::new();
    for &function in changed.keys().chain(onlookers.take(MOST_ONLOOKERS)) {
        let node = &outline.nodes[function];
        let name = outline.name_for_watching(function);
        let before = match compared.pairing.base_of[function] {
            Some(was) => Some((&compared.base, was)),
            None => moved_from(files, &name),
        };
        let change = changed.get(&function).zip(node.entry.clone()).map(|(lines, entry)| {
            let words = (outline.all_words(function), before.map(|(base, was)| base.all_words(was)));
            let shapes = Vec::from_iter(outline.nodes[outline.subtree(function)].iter().map(|node| node.own));
            FunctionChange {
                is_new: before.is_none(),
                entry,
                lines: if lines.is_empty() { vec![node.span.line] } else { lines.clone() },
                digest: format!("{name} {:x}", hash(&(words, shapes))),
                pieces: hunks.within(outline, function),
            }
        });
        let audience = match before {
            _ if !is_private(outline, function) => Audience::Anyone,
            Some((base, was)) if base.nodes[was].own != node.own => Audience::Nobody,
            _ => Audience::Outsiders,
        };
        let (old_file, old_name) = before
            .map_or((&outline.file, name.clone()), |(base, was)| (&base.file, base.name_for_watching(was)));
        let watched = Watched {
            files: PerSide { base: old_file.to_string(), candidate: outline.file.to_string() },
            names: PerSide { base: old_name, candidate: name.clone() },
            audience,
            leads_to_the_change: leading.contains(&function),
            constants: if leading.contains(&function) { constants.clone() } else { Vec::new() },
            change,
        };
        // Namesakes, such as a getter and its setter, are watched as one. The changed ones come first.
        match by_name.get_mut(&name) {
            Some(Watched { change: Some(first), .. }) => first.include(watched.change),
            Some(_) => {}
            None => drop(by_name.insert(name, watched)),
        }
    }
    by_name.into_values().collect()
}

/// A function of this name that another file loses.
fn moved_from<'a>(files: &'a [ChangedCode], name: &str) -> Option<(&'a Outline, usize)> {
    files.iter().map(ChangedCode::compared).find_map(|Compared { base, pairing, .. }| {
        let is_lost =
            |&node: &usize| base.nodes[node].shape == Shape::Function && pairing.candidate_of[node].is_none();
        let mut lost = (0..base.nodes.len()).filter(is_lost).filter(|&node| base.nodes[node].name.is_some());
        Some((base, lost.find(|&node| base.name_for_watching(node) == name)?))
    })
}

fn is_private(outline: &Outline, function: usize) -> bool {
    let is_marked =
        |name: &str| name.starts_with(['_', '#']) && !(name.starts_with("__") && name.ends_with("__"));
    let node = &outline.nodes[function];
    outline.is_in_function(function)
        || node.name.is_none()
        || node.reached_through.is_some()
        || outline.qualified_name(function).split('.').any(is_marked)
}

/// These functions, and for each private one those of its file that hold it or name it, up to the public ones.
fn leading_to(outline: &Outline, mut found: BTreeSet<usize>) -> BTreeSet<usize> {
    let mut waiting = Vec::from_iter(found.iter().copied());
    while let Some(function) = waiting.pop().filter(|_| found.len() < MOST_ONLOOKERS) {
        if !is_private(outline, function) {
            continue;
        }
        let node = &outline.nodes[function];
        // A private class is called by its own name.
        let class = Some(&outline.nodes[node.parent]).filter(|parent| parent.shape == Shape::Class);
        let names = [Some(node), class].into_iter().flatten().filter_map(|named| named.name.as_deref());
        let names = Vec::from_iter(names.map(|name| hash(&name.trim_start_matches('#'))));
        let users = (0..outline.nodes.len())
            .filter(|&user| outline.nodes[user].words.iter().any(|word| names.contains(word)));
        for caller in users.chain([function]).filter_map(|user| outline.enclosing_function(user)) {
            if found.insert(caller) {
                waiting.push(caller);
            }
        }
    }
    found
}
