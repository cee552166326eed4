//! Follows a value from where it is declared, through aliases and imports, to the code that reads it.

use std::collections::HashSet;

use super::index::Index;
use super::module::{Flow, Place, Root, Use};
use crate::model::{Criterion, Side, paths};

/// Modules that import each other's namespaces could make a path grow without end.
const LONGEST_PATH: usize = 8;

pub fn uses(index: &Index, side: Side, file: &str, place: &Place) -> Vec<Use> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    let mut waiting = vec![(file.to_owned(), place.clone())];
    // An object's or a class's own methods reach its members through `this`.
    if let Some(key) = place.path.last() {
        waiting.push((file.to_owned(), Place::new(Root::This).member(key)));
    }
    while let Some((file, place)) = waiting.pop() {
        if place.path.len() > LONGEST_PATH || !seen.insert((file.clone(), place.clone())) {
            continue;
        }
        let module = index.module(side, &file);
        if place.root == Root::Exports {
            for (importer, specifier) in index.importers(side, &file) {
                let whole = Place::new(Root::Module(specifier.to_owned()));
                // To an `import`, all that a CommonJS file exports is also its default.
                let default = module.iter().filter(|it| !it.is_esm).map(|_| whole.clone().member("default"));
                for mut seen_as in default.chain([whole.clone()]) {
                    seen_as.path.extend(place.path.iter().cloned());
                    waiting.push((importer.to_owned(), seen_as));
                }
            }
        }
        for (path, flow) in module.iter().filter_map(|it| it.flows.get(&place.root)).flatten() {
            let is_other_member = path.iter().zip(&place.path).any(|(read, held)| read != held);
            match flow {
                _ if is_other_member || (place.root == Root::This && path.is_empty()) => {}
                Flow::Used(it) => found.push(it.clone()),
                Flow::Derived(into) => waiting.push((file.clone(), into.clone())),
                Flow::Alias(into) => {
                    let rest = place.path.iter().skip(path.len());
                    waiting.push((file.clone(), rest.fold(into.clone(), |into, key| into.member(key))));
                }
            }
        }
    }
    found.sort_by(|a, b| a.site.cmp(&b.site));
    found.dedup_by(|a, b| a.site == b.site);
    found
}

/// What a test file reads outside its tests makes their parameters, so there it need only run.
pub fn need(uses: Vec<Use>) -> Criterion {
    let need = |it: Use| match paths::looks_like_test(&it.site.file) && !it.in_test {
        true => Criterion::Ran(it.site),
        false => Criterion::Witnessed(it.site),
    };
    Criterion::Any(uses.into_iter().map(need).collect())
}
