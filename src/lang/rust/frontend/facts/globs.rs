//! Which names does a change to imports give another meaning, by way of a `use` that ends in `*`?

use std::sync::Arc;

use super::{Changed, readers};
use crate::analysis::outline::Outline;
use crate::lang::rust::frontend::module::{Binding, Item, Module};
use crate::model::{Role, Side};

fn bindings_of_source(module: &Module) -> impl Iterator<Item = &Binding> {
    let own = module.bindings().filter(|(node, _)| module.outline.nodes[*node].role == Role::Source);
    own.map(|(_, binding)| binding)
}

/// The names of the modules and enums that a file's source takes everything from.
fn globbed(module: &Module) -> Vec<&String> {
    bindings_of_source(module)
        .filter(|binding| binding.name == "*")
        .filter_map(|glob| glob.path.last())
        .collect()
}

/// Whether a file's source uses a name that, as far as the file shows, only a glob can give it.
pub fn supply(module: &Module, name: &str) -> bool {
    let nodes = &module.outline.nodes;
    let is_a_use = |&token: &usize| {
        module.source.token(token) == name
            && readers::qualifier(module, token).is_none()
            && token.checked_sub(1).is_none_or(|before| module.source.token(before) != ".")
    };
    let uses_it =
        |node: usize| nodes[node].role == Role::Source && module.details[node].tokens.iter().any(is_a_use);
    let defines_it = |&node: &usize| {
        let detail = &module.details[node];
        detail.name == name && !matches!(detail.kind, Item::Impl { .. })
    };
    !globbed(module).is_empty()
        && bindings_of_source(module).all(|binding| binding.name != name)
        && !nodes[Outline::ROOT].children.iter().any(defines_it)
        && (0..nodes.len()).any(uses_it)
}

impl Changed<'_> {
    /// The names that a binding of the candidate takes over from a glob of the base.
    pub(super) fn taken_from_globs(&self, binding: &Binding) -> Vec<String> {
        let (base, candidate) = (&self.modules.base, &self.modules.candidate);
        let (before, after) = (globbed(base), globbed(candidate));
        let mut names = match binding.path.last() {
            _ if self.spells_out_a_glob(binding) => Vec::new(),
            _ if binding.name != "*" => vec![binding.name.clone()],
            // Two globs that give one name do not compile, so a new one matters only if an old one went.
            Some(from) if !before.contains(&from) && before.iter().any(|old| !after.contains(old)) => {
                self.items_in(from)
            }
            _ => Vec::new(),
        };
        names.retain(|name| supply(base, name));
        names
    }

    /// Whether a binding names the very item that a glob of the base gave, from its own module or by a `pub use`.
    fn spells_out_a_glob(&self, binding: &Binding) -> bool {
        let [.., from, name] = &binding.path[..] else { return false };
        let (before, ending) = (globbed(&self.modules.base), [from.clone(), name.clone()]);
        let passes_it_on = |module: &Arc<Module>| {
            before.iter().any(|glob| *glob == readers::name_of_file(&module.outline.file))
                && bindings_of_source(module).any(|own| own.name == *name && own.path.ends_with(&ending))
        };
        *name == binding.name
            && (before.contains(&from) || self.files.mentioning(Side::Base, name).iter().any(passes_it_on))
    }

    /// The names of the items in each of the candidate's modules and enums of this name.
    fn items_in(&self, owner: &str) -> Vec<String> {
        let mut names = Vec::new();
        for module in self.files.modules(Side::Candidate) {
            let is_the_owner = |&node: &usize| match node {
                Outline::ROOT => readers::name_of_file(&module.outline.file) == owner,
                _ => module.details[node].name == owner,
            };
            let items = (0..module.details.len())
                .filter(is_the_owner)
                .flat_map(|node| &module.outline.nodes[node].children);
            names.extend(items.map(|&item| module.details[item].name.clone()));
        }
        names
    }
}
