//! Which public items of a library does a change take from its users?

use std::sync::Arc;

use super::{Changed, Files};
use crate::analysis::outline::Outline;
use crate::analysis::rules::exports::{ExportStyle, Facts};
use crate::lang::rust::frontend::module::{Item, Module};
use crate::model::{Role, Side};

impl Files<'_> {
    /// The modules of the crate with this root.
    fn modules_of(&self, side: Side, root: &str) -> impl Iterator<Item = Arc<Module>> {
        let files = self.products(side).iter().filter(move |(_, inclusion)| inclusion.root == root);
        files.filter_map(move |(file, _)| self.module(side, file))
    }
}

/// The names that a node offers, if it is public. Those of a type's members start with the type's name.
fn offered(module: &Module, node: usize) -> Vec<String> {
    let detail = &module.details[node];
    let parent = &module.details[module.outline.nodes[node].parent];
    let is_in_a_macro =
        module.outline.lineage(node).any(|outer| module.details[outer].kind == Item::MacroDefinition);
    if is_in_a_macro || module.outline.is_in_function(node) || module.outline.nodes[node].role == Role::Test {
        return Vec::new();
    }
    match (&detail.kind, &parent.kind) {
        (Item::Variant, _) => vec![format!("{}::{}", parent.name, detail.name)],
        (Item::MacroDefinition, _)
            if detail.attributes.iter().any(|text| text.starts_with("#[macro_export")) =>
        {
            vec![detail.name.clone()]
        }
        _ if !detail.is_public => Vec::new(),
        (Item::Import(bindings), _) => {
            bindings.iter().map(|binding| binding.name.clone()).filter(|name| name != "*").collect()
        }
        (_, Item::Impl { .. } | Item::Type) => vec![format!("{}::{}", parent.name, detail.name)],
        _ => vec![detail.name.clone()],
    }
}

fn offers(module: &Module, name: &str) -> bool {
    module.source.text.contains(name.rsplit("::").next().unwrap_or(name))
        && (Outline::ROOT + 1..module.details.len())
            .any(|node| offered(module, node).iter().any(|own| own == name))
}

impl Changed<'_> {
    /// Whether users of the base's library can name an item, by its own path or through a `pub use`.
    fn can_be_named(&self, root: &str, name: &str) -> bool {
        let products = self.files.products(Side::Base);
        let is_open = |module: &Module, node: usize| {
            let mut around = module.outline.lineage(node).map(|outer| &module.details[outer]);
            products[&*module.outline.file].place.is_public
                && around.all(|outer| outer.is_public || !matches!(outer.kind, Item::Module { .. }))
        };
        let own_module = products[self.path(Side::Base)].place.path.last();
        self.files.modules_of(Side::Base, root).any(|module| {
            let has_it = |node: usize| {
                let detail = &module.details[node];
                let takes_all = detail.is_public
                    && detail
                        .bindings()
                        .iter()
                        .any(|binding| binding.name == "*" && binding.path.last() == own_module);
                let is_it = (detail.name == name || !detail.bindings().is_empty())
                    && offered(&module, node).iter().any(|own| own == name);
                (is_it || takes_all) && (is_open(&module, node) || detail.kind == Item::MacroDefinition)
            };
            (Outline::ROOT + 1..module.details.len()).any(has_it)
        })
    }
}

impl Facts for Changed<'_> {
    fn export_style(&self) -> ExportStyle {
        ExportStyle::Marked
    }

    fn withdrawn_exports(&self, node: usize) -> Vec<String> {
        let inclusion = self.files.products(Side::Base).get(self.path(Side::Base));
        let Some(inclusion) = inclusion.filter(|inclusion| inclusion.is_library && node != Outline::ROOT)
        else {
            return Vec::new();
        };
        let (root, module) = (&inclusion.root, &self.modules.base);
        let mut names = offered(module, node);
        names.retain(|name| {
            // A member may stand in any file. So may an item that its users reach through a `pub use`.
            let may_move = name.contains("::")
                || !inclusion.place.is_public
                || module.details[node].kind == Item::MacroDefinition;
            let has_globs =
                self.modules.candidate.bindings().any(|(node, binding)| {
                    binding.name == "*" && self.modules.candidate.details[node].is_public
                });
            let is_elsewhere =
                || self.files.modules_of(Side::Candidate, root).any(|other| offers(&other, name));
            let remains = offers(&self.modules.candidate, name)
                || (may_move || has_globs || self.modules.candidate.source.text.is_empty()) && is_elsewhere();
            !remains && self.can_be_named(root, name.split("::").next().unwrap_or(name))
        });
        names
    }
}
