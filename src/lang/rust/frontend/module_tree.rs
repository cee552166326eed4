//! Follows `mod` declarations from a crate's root to its files.

use std::sync::Arc;

use super::module::{Item, Module};
use crate::analysis::outline::{BuildCondition, Outline};
use crate::model::{Role, paths};

/// A file as one crate includes it.
#[derive(Clone)]
pub struct Place {
    pub file: String,
    /// The names of the modules from the crate's root to it.
    pub path: Vec<String>,
    /// Every one of those modules is `pub`.
    pub is_public: bool,
    pub is_for_tests: bool,
    pub built_if: Vec<BuildCondition>,
    /// The folder in which the files of its own modules lie.
    folder: String,
}

/// Joins a relative path to a folder, and leaves `..` only at the start of the result.
pub fn joined(folder: &str, path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in folder.split('/').chain(path.split('/')).filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    parts.join("/")
}

impl Place {
    pub fn root(file: &str) -> Self {
        let folder = paths::parent(file).to_owned();
        Self {
            file: file.to_owned(),
            path: Vec::new(),
            is_public: true,
            is_for_tests: false,
            built_if: Vec::new(),
            folder,
        }
    }

    /// The places in which the modules that this file declares may lie. Not all of them exist.
    pub fn children(&self, module: &Module) -> Vec<Self> {
        let mut children = Vec::new();
        for (node, detail) in module.details.iter().enumerate() {
            let Item::Module { is_inline: false, paths: named } = &detail.kind else { continue };
            let mut place = self.clone();
            place.built_if.extend(module.outline.nodes[Outline::ROOT].built_if.iter().cloned());
            let mut around = Vec::from_iter([node].into_iter().chain(module.outline.lineage(node)));
            around.reverse();
            let mut is_nested = false;
            for outer in around {
                let detail = &module.details[outer];
                place.built_if.extend(module.outline.nodes[outer].built_if.iter().cloned());
                if let Item::Module { is_inline, paths: named } = &detail.kind {
                    place.path.push(detail.name.clone());
                    place.is_public &= detail.is_public;
                    if *is_inline {
                        place.folder = joined(&place.folder, named.first().unwrap_or(&detail.name));
                        is_nested = true;
                    }
                }
            }
            place.is_for_tests |= module.outline.nodes[node].role == Role::Test;
            let start = if is_nested { &place.folder } else { paths::parent(&self.file) };
            for file in named.iter().map(|path| joined(start, path)) {
                children.push(Self { folder: paths::parent(&file).to_owned(), file, ..place.clone() });
            }
            let folder = joined(&place.folder, &detail.name);
            for file in [format!("{folder}.rs"), format!("{folder}/mod.rs")] {
                children.push(Self { file, folder: folder.clone(), ..place.clone() });
            }
        }
        children
    }
}

/// Every file of a crate that `read` can give, its root first.
pub fn walk(root: &str, read: impl Fn(&str) -> Option<Arc<Module>>) -> Vec<Place> {
    let (mut found, mut waiting) = (Vec::<Place>::new(), vec![Place::root(root)]);
    while let Some(place) = waiting.pop() {
        // A `path` attribute can lead in a circle.
        let is_a_circle =
            found.iter().any(|outer| outer.file == place.file && place.path.starts_with(&outer.path));
        if !is_a_circle && let Some(module) = read(&place.file) {
            waiting.extend(place.children(&module));
            found.push(place);
        }
    }
    found
}
