//! Finds the code that plainly uses an item, going by names and the paths before them.
//!
//! Where a name could be another item's, the use is left out. Reverting then decides.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Files;
use crate::analysis::outline::{Outline, PartKind, Shape};
use crate::analysis::rules::declarations::Reader;
use crate::lang::rust::frontend::module::{Item, Module};
use crate::model::{Side, Site, paths};

/// A path that starts with one of these leads to no item of the project.
#[rustfmt::skip]
const FOREIGN: [&str; 17] = [
    "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize", "f32", "f64", "char", "consts",
    "std",
];

/// An item of the candidate whose uses are sought.
struct Sought<'a> {
    module: &'a Module,
    node: usize,
    name: &'a str,
    /// The name of the type or the module that holds it.
    owner: &'a str,
    is_in_a_type: bool,
    has_a_namesake: bool,
}

pub fn reader(site: &Site) -> Reader {
    Reader { site: site.clone(), makes_tests: false }
}

/// The entries of the functions at and below a node.
pub fn entries(outline: &Outline, node: usize) -> impl Iterator<Item = Reader> {
    let functions =
        outline.nodes[outline.subtree(node)].iter().filter(|inner| inner.shape == Shape::Function);
    functions.filter_map(|function| function.entry.as_ref()).map(reader)
}

/// The sites that show a node to have used the tokens with these numbers.
pub fn at(module: &Module, node: usize, tokens: &[usize]) -> Vec<Reader> {
    let own = &module.outline.nodes[node];
    if matches!(module.details[node].kind, Item::Impl { .. }) || own.shape == Shape::Function {
        return entries(&module.outline, node).collect();
    }
    let innermost = |&token: &usize| {
        let span = module.source.span(&module.source.tokens[token].range);
        let parts = own.parts.iter().filter_map(|part| match &part.way {
            PartKind::Skippable { site, .. } => Some(site).filter(|site| site.span.contains(span)),
            PartKind::Condition { .. } => None,
        });
        parts.max_by_key(|site| site.span).or(own.site.as_ref()).map(reader)
    };
    tokens.iter().filter(|_| module.outline.is_in_function(node)).filter_map(innermost).collect()
}

/// Every use of a word in a module's functions, whatever it names.
pub fn of_word(module: &Module, word: &str) -> Vec<Reader> {
    let in_node = |node: usize| {
        let tokens = Vec::from_iter(
            module.details[node].tokens.iter().copied().filter(|&token| module.source.token(token) == word),
        );
        if tokens.is_empty() || matches!(module.details[node].kind, Item::Import(_)) {
            Vec::new()
        } else {
            at(module, node, &tokens)
        }
    };
    (0..module.details.len()).flat_map(in_node).collect()
}

pub fn name_of_file(path: &str) -> &str {
    let stem = paths::name(path).trim_end_matches(".rs");
    if stem == "mod" { paths::name(paths::parent(path)) } else { stem }
}

/// The name before the `::` that precedes a token.
pub fn qualifier(module: &Module, token: usize) -> Option<&str> {
    let mut before = (0..token).rev().take(3).map(|earlier| module.source.token(earlier));
    match (before.next()?, before.next()?) {
        ("::", name) => Some(name),
        (":", ":") => before.next(),
        _ => None,
    }
}

impl Files<'_> {
    /// The code that uses an item of the candidate, directly or through a constant or a type that does.
    pub(super) fn readers_of(&self, module: &Arc<Module>, node: usize) -> Vec<Reader> {
        let (mut readers, mut seen) = (Vec::new(), BTreeSet::new());
        let mut waiting = vec![(module.clone(), node)];
        while let Some((module, node)) = waiting.pop() {
            let name = &module.details[node].name;
            if name.is_empty() || !seen.insert((module.outline.file.clone(), node)) {
                continue;
            }
            let users = self.mentioning(Side::Candidate, name);
            let sought = Sought::new(&module, node, &users);
            // A reader may have been built with the twin that another `cfg` gives it.
            if sought.has_a_namesake
                && module.details[node].attributes.iter().any(|text| text.starts_with("#[cfg("))
            {
                continue;
            }
            for user in &users {
                for (using, tokens) in sought.uses_in(user) {
                    match user.details[using].kind {
                        Item::Value { is_table: false } | Item::Type => waiting.push((user.clone(), using)),
                        Item::Field | Item::Variant => {
                            waiting.push((user.clone(), user.outline.nodes[using].parent))
                        }
                        Item::Import(_) | Item::Value { .. } => {}
                        _ => readers.extend(at(user, using, &tokens)),
                    }
                }
            }
        }
        readers
    }
}

impl<'a> Sought<'a> {
    fn new(module: &'a Module, node: usize, users: &[Arc<Module>]) -> Self {
        let own = &module.details[node];
        let holder = module
            .outline
            .lineage(node)
            .map(|outer| &module.details[outer])
            .find(|outer| !outer.name.is_empty());
        let namesakes = users
            .iter()
            .flat_map(|user| &user.details)
            .filter(|other| other.name == own.name && !matches!(other.kind, Item::Impl { .. }));
        Self {
            module,
            node,
            name: &own.name,
            owner: holder.map_or(name_of_file(&module.outline.file), |holder| &holder.name),
            is_in_a_type: holder.is_some_and(|holder| matches!(holder.kind, Item::Impl { .. } | Item::Type)),
            has_a_namesake: namesakes.count() > 1,
        }
    }

    /// Whether a path with this name before the item's leads to it.
    fn is_reached_through(&self, qualifier: &str) -> bool {
        let is_a_module = qualifier.starts_with(char::is_lowercase) && !FOREIGN.contains(&qualifier);
        qualifier == self.owner || is_a_module && !self.has_a_namesake && !self.is_in_a_type
    }

    /// The nodes of a module that use the item, each with the tokens that name it.
    fn uses_in(&self, user: &Module) -> Vec<(usize, Vec<usize>)> {
        let mut imported = Vec::new();
        for (_, binding) in user.bindings() {
            match (&*binding.name, &binding.path[..]) {
                ("*", [.., from]) if self.is_reached_through(from) => imported.push(self.name),
                (local, [.., from, name]) if name == self.name && self.is_reached_through(from) => {
                    imported.push(local)
                }
                _ => {}
            }
        }
        let is_own_file = user.outline.file == self.module.outline.file;
        let is_use = |node: usize, token: usize| {
            let text = user.source.token(token);
            let is_named = |name: &str| {
                text == name || text.contains(&format!("{{{name}}}")) || text.contains(&format!("{{{name}:"))
            };
            match qualifier(user, token) {
                Some("Self") => {
                    text == self.name
                        && user.outline.lineage(node).any(|outer| user.details[outer].name == self.owner)
                }
                Some(qualifier) => text == self.name && self.is_reached_through(qualifier),
                None if is_own_file && is_named(self.name) && !self.is_in_a_type => self.is_nearest_to(node),
                None => imported.iter().any(|name| is_named(name)),
            }
        };
        let others = (0..user.details.len()).filter(|&node| !(is_own_file && node == self.node));
        let with_tokens = others.map(|node| {
            (
                node,
                Vec::from_iter(
                    user.details[node].tokens.iter().copied().filter(|&token| is_use(node, token)),
                ),
            )
        });
        with_tokens.filter(|(_, tokens)| !tokens.is_empty()).collect()
    }

    /// Whether, of the items of this name in its own file, it is the one in the nearest block around a node.
    fn is_nearest_to(&self, node: usize) -> bool {
        let (outline, details) = (&self.module.outline, &self.module.details);
        let blocks = outline.lineage(node).chain([Outline::ROOT]);
        let mut items = blocks.flat_map(|block| &outline.nodes[block].children);
        let nearest = items.find(|&&item| {
            details[item].name == self.name && !matches!(details[item].kind, Item::Impl { .. })
        });
        nearest.map_or(!self.has_a_namesake, |&item| {
            outline.nodes[item].parent == outline.nodes[self.node].parent
        })
    }
}
