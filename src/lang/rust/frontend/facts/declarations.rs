//! What a changed item declares, and which code must run for a test to have used it.

use std::collections::BTreeSet;
use std::sync::Arc;

use ra_ap_syntax::{Edition, SyntaxKind};

use super::{Changed, globs, readers};
use crate::analysis::compare::Edit;
use crate::analysis::rules::declarations::{Declared, Facts, Member, Reader, Readers, Value};
use crate::lang::rust::frontend::module::{Detail, Item, Module};
use crate::lang::rust::frontend::source::Kind;
use crate::model::{Declaration, Role, Side};

const BRANCHING: [&str; 6] = ["if", "match", "for", "while", "loop", "fn"];

fn member(name: String, readers: Vec<Reader>) -> Member<Declaration> {
    Member::new(Declaration::Member { names: vec![name] }, readers)
}

/// The attributes that steer what the compiler or a derive makes of an item.
fn settings(detail: &Detail) -> BTreeSet<&String> {
    let is_plain =
        |text: &str| text.contains("derive(") || text.starts_with("#[cfg(") || text == "#[non_exhaustive]";
    detail.attributes.iter().filter(|text| !is_plain(text)).collect()
}

impl Changed<'_> {
    fn details(&self, edit: Edit) -> (Option<&Detail>, &Detail) {
        (
            edit.base.map(|base| &self.modules.base.details[base]),
            &self.modules.candidate.details[edit.candidate],
        )
    }

    fn readers_of(&self, node: usize) -> Vec<Reader> {
        self.files.readers_of(&self.modules.candidate, node)
    }

    fn uses_of_word(&self, word: &str) -> Vec<Reader> {
        self.files
            .mentioning(Side::Candidate, word)
            .iter()
            .flat_map(|module| readers::of_word(module, word))
            .collect()
    }

    /// An edited attribute, or a variant's number, acts through code that no probe stands in.
    fn changed_setting(&self, edit: Edit) -> Option<String> {
        let (old, new) = self.details(edit);
        let number = |side: Side, node| {
            Vec::from_iter(
                self.modules[side]
                    .tokens_of(node)
                    .skip_while(|token| *token != new.name)
                    .skip_while(|token| *token != "="),
            )
        };
        let is_renumbered = new.kind == Item::Variant
            && number(Side::Base, edit.base?) != number(Side::Candidate, edit.candidate);
        let (before, after) = (settings(old?), settings(new));
        let attribute = after.difference(&before).chain(before.difference(&after)).next();
        attribute.map(|text| (*text).clone()).or_else(|| is_renumbered.then(|| new.name.clone()))
    }

    /// A rule that no probe can go into is shown to run by a call only if it is its macro's one rule, and has no branch.
    fn opaque_rule(&self, node: usize) -> Member<Declaration> {
        let module = &self.modules.candidate;
        let mut around = [node].into_iter().chain(module.outline.lineage(node));
        let definition =
            around.find(|&outer| module.details[outer].kind == Item::MacroDefinition).unwrap_or(node);
        let name = &module.details[definition].name;
        let is_straight = module.outline.nodes[definition].children.len() == 1
            && !module.tokens_of(node).any(|token| BRANCHING.contains(&token));
        member(format!("{name}!"), if is_straight { self.uses_of_word(name) } else { Vec::new() })
    }

    /// A test must use a name that the call gains, and run what the macro writes if that is the project's own.
    fn opaque_call(&self, edit: Edit) -> Vec<Member<Declaration>> {
        let module = &self.modules.candidate;
        let (_, detail) = self.details(edit);
        let known =
            BTreeSet::from_iter(edit.base.into_iter().flat_map(|base| self.modules.base.tokens_of(base)));
        let words = detail.tokens.iter().filter(|&&token| module.source.tokens[token].kind == Kind::Word);
        let new = words.map(|&token| module.source.token(token)).filter(|word| !known.contains(word));
        let named = BTreeSet::from_iter(
            new.filter(|word| SyntaxKind::from_keyword(word, Edition::Edition2021).is_none()),
        );
        let uses = Vec::from_iter(named.into_iter().flat_map(|word| self.uses_of_word(word)));
        let mut written = Vec::new();
        for other in self.files.mentioning(Side::Candidate, &detail.name) {
            let is_its_definition = |&node: &usize| {
                other.details[node].kind == Item::MacroDefinition && other.details[node].name == detail.name
            };
            written.extend(
                (0..other.details.len())
                    .filter(is_its_definition)
                    .flat_map(|node| readers::entries(&other.outline, node)),
            );
        }
        vec![Member {
            along_with: (!written.is_empty()).then_some(written),
            ..member(format!("{}!", detail.name), uses)
        }]
    }
}

impl Facts for Changed<'_> {
    fn changed_declarations(&self, edit: Edit) -> Vec<Declared> {
        let (old, new) = self.details(edit);
        let name = new.name.clone();
        match &new.kind {
            _ if self.keeps_its_essence(edit) => Vec::new(),
            // One with no name is there for the compiler to check.
            Item::Value { .. } if name.is_empty() => Vec::new(),
            Item::Value { .. } => {
                vec![Declared::Values(vec![Value { top_level_name: Some(name.clone()), name, place: 0 }])]
            }
            Item::Type => vec![Declared::Class { name }],
            Item::Impl { .. } if old.is_some_and(|old| old.kind != new.kind) => {
                vec![Declared::Class { name }]
            }
            Item::Import(bindings) => {
                let before = Vec::from_iter(self.modules.base.bindings().map(|(_, binding)| binding));
                let is_redirected = |name: &String, path: &Vec<String>| {
                    let namesakes = || before.iter().filter(|old| old.name == *name && name != "*");
                    namesakes().next().is_some() && namesakes().all(|old| old.path != *path)
                };
                let redirected =
                    bindings.iter().filter(|binding| is_redirected(&binding.name, &binding.path));
                let taken_over = bindings.iter().flat_map(|binding| self.taken_from_globs(binding));
                let names =
                    BTreeSet::from_iter(redirected.map(|binding| binding.name.clone()).chain(taken_over));
                names.into_iter().map(|name| Declared::RedirectedImport { name }).collect()
            }
            _ => Vec::new(),
        }
    }

    fn readers(&self, edit: Edit, declared: &Declared) -> Readers {
        let module = &self.modules.candidate;
        let (_, detail) = self.details(edit);
        let readers = match (declared, &detail.kind) {
            (Declared::RedirectedImport { name }, _) if detail.is_public => self.uses_of_word(name),
            (Declared::RedirectedImport { name }, _) => readers::of_word(module, name),
            (_, Item::Impl { .. }) => readers::entries(&module.outline, edit.candidate).collect(),
            _ => self.readers_of(edit.candidate),
        };
        // A trait, or a type that is only named in other types, is used by the compiler alone.
        let is_for_the_compiler = !matches!(declared, Declared::Values(_))
            && !module.tokens_of(edit.candidate).any(|token| matches!(token, "struct" | "enum"));
        if readers.is_empty() && is_for_the_compiler {
            Readers::LikelyTypeCheckers
        } else {
            Readers::Code(readers)
        }
    }

    fn changed_members(&self, edit: Edit) -> Vec<Member<Declaration>> {
        let module = &self.modules.candidate;
        let (old, new) = self.details(edit);
        let owner = module.outline.nodes[edit.candidate].parent;
        let is_in_a_definition = module
            .outline
            .lineage(edit.candidate)
            .any(|outer| module.details[outer].kind == Item::MacroDefinition);
        let is_a_declaration = matches!(
            new.kind,
            Item::Type | Item::Field | Item::Variant | Item::Impl { .. } | Item::Module { .. }
        );
        if is_a_declaration && let Some(setting) = self.changed_setting(edit) {
            return vec![member(setting, Vec::new())];
        }
        let name = module.path_of(edit.candidate);
        let gained =
            old.iter().flat_map(|old| new.alternatives.iter().filter(|own| !old.alternatives.contains(own)));
        let gained = Vec::from_iter(gained.map(|alternative| {
            Member::new(Declaration::Value { names: vec![alternative.clone()] }, Vec::new())
        }));
        let has_moved = self.keeps_its_essence(edit) && old.is_some_and(|old| old.is_public == new.is_public);
        let is_ordered = module.details[owner]
            .attributes
            .iter()
            .any(|text| text.contains("Ord") || text.contains("repr("));
        match new.kind {
            _ if !gained.is_empty() => gained,
            // The order of members decides how values compare, and how they are laid out. No read shows that.
            Item::Variant | Item::Field if has_moved && is_ordered => vec![member(name, Vec::new())],
            Item::OpaqueCall if module.outline.nodes[edit.candidate].role == Role::Test => Vec::new(),
            Item::Variant => vec![member(name, self.readers_of(edit.candidate))],
            Item::OpaqueRule => vec![self.opaque_rule(edit.candidate)],
            _ if self.keeps_its_essence(edit) => Vec::new(),
            Item::Value { is_table: true } => vec![member(name, Vec::new())],
            Item::Field => vec![Member {
                along_with: Some(self.readers_of(owner)),
                ..member(name, self.uses_of_word(&new.name))
            }],
            Item::OpaqueCall if is_in_a_definition => vec![self.opaque_rule(edit.candidate)],
            Item::OpaqueCall => self.opaque_call(edit),
            _ => Vec::new(),
        }
    }

    fn lost_entries(&self, base: usize) -> Vec<Member<String>> {
        let module = &self.modules.base;
        let names = module.details[base].bindings().iter().map(|binding| &binding.name);
        let left_to_globs = names.filter(|name| *name != "*" && globs::supply(&self.modules.candidate, name));
        left_to_globs.map(|name| Member::new(name.clone(), readers::of_word(module, name))).collect()
    }

    /// The compiler rejects any read of what is gone, unless a glob or a trait's default takes its place.
    fn removed_member(&self, base: usize) -> Option<Member<String>> {
        let (detail, parent) =
            (&self.modules.base.details[base], self.modules.base.outline.nodes[base].parent);
        let is_in_a_kept_impl = matches!(self.modules.base.details[parent].kind, Item::Impl { .. })
            && self.compared.pairing.candidate_of[parent].is_some();
        let has_a_default = |module: &Arc<Module>| {
            (0..module.details.len()).any(|node| {
                module.details[node].name == detail.name
                    && module.details[module.outline.nodes[node].parent].kind == Item::Type
                    && module.tokens_of(node).any(|token| token == "=")
            })
        };
        let falls_back = matches!(detail.kind, Item::Value { .. })
            && is_in_a_kept_impl
            && self.files.mentioning(Side::Candidate, &detail.name).iter().any(has_a_default);
        let overriding = falls_back.then(|| Member::new(self.modules.base.path_of(base), Vec::new()));
        overriding.or_else(|| self.lost_entries(base).pop())
    }

    fn is_effect(&self, _edit: Edit) -> bool {
        false
    }

    fn called_names(&self, _node: usize) -> Vec<String> {
        Vec::new()
    }
}
