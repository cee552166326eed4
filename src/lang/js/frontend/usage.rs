//! Follows a value from where it is declared, through aliases and imports, to the code that reads it.

use std::collections::HashSet;

use super::index::Index;
use super::module::{Flow, Place, Root, Use};
use crate::model::Side;

/// Modules that import each other's namespaces could make a path grow without end.
const LONGEST_PATH: usize = 8;

/// Stands in a place's path for a key that is computed, as in `RATES[country]`.
pub const COMPUTED_KEY: &str = "[computed]";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Certainty {
    Possible,
    /// The read cannot be of another key, or of another class's member of the same name.
    Plain,
}

/// Lists what may read the value that a file keeps at a place, sorted by site.
pub fn uses(index: &Index, side: Side, file: &str, place: &Place) -> Vec<Use> {
    follow(index, side, file, place, Certainty::Possible)
}

/// Lists those of the [`uses`] that plainly read this value, and not one beside it.
pub fn plain_uses(index: &Index, side: Side, file: &str, place: &Place) -> Vec<Use> {
    follow(index, side, file, place, Certainty::Plain)
}

/// Whether another object or class in the file has a member of the same name.
fn has_namesake(index: &Index, side: Side, file: &str, place: &Place) -> bool {
    let is_namesake = |other: &Place| {
        other != place && other.root != Root::Exports && other.path.last() == place.path.last()
    };
    index.module(side, file).is_some_and(|module| module.declared().any(|other| is_namesake(&other.place)))
}

fn follow(index: &Index, side: Side, file: &str, place: &Place, certainty: Certainty) -> Vec<Use> {
    let is_possible_enough = certainty == Certainty::Possible;
    let mut found = Vec::new();
    let mut seen = HashSet::new();
    let mut waiting = vec![(file.to_owned(), place.clone())];
    // An object's or a class's own methods reach its members through `this`.
    if let Some(key) = place.path.last()
        && (is_possible_enough || !has_namesake(index, side, file, place))
    {
        waiting.push((file.to_owned(), Place::new(Root::This).member(key)));
    }
    while let Some((file, place)) = waiting.pop() {
        if place.path.len() > LONGEST_PATH || !seen.insert((file.clone(), place.clone())) {
            continue;
        }
        if place.root == Root::Exports {
            waiting.extend(as_imported(index, side, &file, &place.path));
        }
        let Some(module) = index.module(side, &file) else { continue };
        for (path, flow) in module.flows.get(&place.root).into_iter().flatten() {
            let is_other_member = path
                .iter()
                .zip(&place.path)
                .any(|(read, held)| read != held && !(is_possible_enough && read == COMPUTED_KEY));
            if is_other_member || (place.root == Root::This && path.is_empty()) {
                continue;
            }
            match flow {
                Flow::Used(read) => found.push(read.clone()),
                Flow::Derived(into) => waiting.push((file.clone(), into.clone())),
                Flow::Alias(into) => {
                    let rest = place.path.iter().skip(path.len());
                    waiting.push((file.clone(), rest.fold(into.clone(), |into, key| into.member(key))));
                }
            }
        }
    }
    found.sort_by(|first, second| first.site.cmp(&second.site));
    found.dedup_by(|first, second| first.site == second.site);
    found
}

/// Lists the files that import a file, each with the place at which it sees one of the exports.
fn as_imported(index: &Index, side: Side, file: &str, export: &[String]) -> Vec<(String, Place)> {
    let is_commonjs = index.module(side, file).is_some_and(|module| !module.is_esm);
    let mut places = Vec::new();
    for (importer, specifier) in index.importers(side, file) {
        let whole = Place::new(Root::Module(specifier.to_owned()));
        // To an `import`, all that a CommonJS file exports is also its default.
        let default = is_commonjs.then(|| whole.clone().member("default"));
        for mut place in default.into_iter().chain([whole]) {
            place.path.extend_from_slice(export);
            places.push((importer.to_owned(), place));
        }
    }
    places
}
