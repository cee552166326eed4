//! What a statement declares as its file loads, and who reads that.
//!
//! A class and an imported name are values like any other here.

use super::Changed;
use crate::analysis::compare::Edit;
use crate::analysis::outline::Shape;
use crate::analysis::rules::declarations::{self, Facts, Member, Reader, Readers, Value};
use crate::lang::js::frontend::module::{Content, Declared, Place, Root, Use};
use crate::lang::js::frontend::resolve::Target;
use crate::lang::js::frontend::usage;
use crate::model::{Side, paths, text};

impl Facts for Changed<'_> {
    fn changed_declarations(&self, edit: Edit) -> Vec<declarations::Declared> {
        let all = &self.modules.candidate.facts[edit.candidate].declared;
        let fresh: Vec<&Declared> = all.iter().filter(|declared| !self.is_on_base(declared)).collect();
        let mut changed = Vec::new();
        for (place, declared) in all.iter().enumerate() {
            let is_changed = !self.is_on_base(declared) && self.is_value_of_its_own(declared, &fresh);
            if is_changed || self.is_reordered(edit, declared) {
                let value =
                    Value { name: declared.name.clone(), top_level_name: top_level_name(declared), place };
                changed.push(declarations::Declared::Values(vec![value]));
            }
        }
        changed
    }

    fn readers(&self, edit: Edit, declared: &declarations::Declared) -> Readers {
        let declarations::Declared::Values(values) = declared else { return Readers::Code(Vec::new()) };
        let all = &self.modules.candidate.facts[edit.candidate].declared;
        let file = self.path(Side::Candidate);
        let places = || values.iter().map(|value| &all[value.place].place);
        let possible =
            places().flat_map(|place| usage::uses(self.index, Side::Candidate, file, place)).count();
        let plain =
            readers(places().flat_map(|place| usage::plain_uses(self.index, Side::Candidate, file, place)));
        if plain.len() < possible { Readers::AmongOthers(plain) } else { Readers::Code(plain) }
    }

    fn lost_entries(&self, base: usize) -> Vec<Member<String>> {
        let file = self.path(Side::Base);
        let lost = self.modules.base.facts[base].declared.iter().filter(|entry| self.is_lost_entry(entry));
        let readable =
            lost.filter(|entry| !usage::uses(self.index, Side::Base, file, &entry.place).is_empty());
        let member = |entry: &Declared| {
            Member::new(
                entry.name.clone(),
                readers(usage::plain_uses(self.index, Side::Base, file, &entry.place)),
            )
        };
        readable.map(member).collect()
    }

    fn removed_member(&self, base: usize) -> Option<Member<String>> {
        self.lost_entries(base).into_iter().next()
    }

    fn is_effect(&self, edit: Edit) -> bool {
        let outline = &self.compared.candidate;
        let node = &outline.nodes[edit.candidate];
        let only_moved =
            self.compared.predecessor(edit.candidate).is_some_and(|before| before.own == node.own);
        node.tag == "expression"
            && !only_moved
            // Loading a module is an import, however it is spelled.
            && self.called_names(edit.candidate) != ["require"]
            && !outline.is_in_function(edit.candidate)
            && self.modules.candidate.facts[edit.candidate].declared.is_empty()
    }

    fn called_names(&self, node: usize) -> Vec<String> {
        let node = &self.compared.candidate.nodes[node];
        let Some((head, _)) = node.text.split_once('(') else { return Vec::new() };
        let callee = head.split_once('=').map_or(head, |(_, value)| value);
        let is_chain = !callee.trim().contains([' ', '{', '[']);
        if is_chain { text::words(callee).map(str::to_owned).collect() } else { Vec::new() }
    }
}

fn readers(reads: impl IntoIterator<Item = Use>) -> Vec<Reader> {
    let reader = |read: Use| Reader {
        makes_tests: paths::looks_like_test(&read.site.file) && !read.in_test,
        site: read.site,
    };
    reads.into_iter().map(reader).collect()
}

fn top_level_name(declared: &Declared) -> Option<String> {
    match (&declared.place.root, &declared.place.path[..]) {
        (Root::Symbol(_), []) => Some(declared.name.clone()),
        (Root::Exports, [export]) => Some(export.clone()),
        _ => None,
    }
}

fn is_key_of(key: &Declared, table: &Declared) -> bool {
    key.name.strip_prefix(&table.name).is_some_and(|rest| rest.starts_with('.'))
}

impl Changed<'_> {
    /// Whether a declaration has a new value that no other declaration or node accounts for.
    ///
    /// `fresh` are all of its statement's declarations that the base lacks.
    fn is_value_of_its_own(&self, declared: &Declared, fresh: &[&Declared]) -> bool {
        // A new table is one constant. In a table of the base, each key is.
        if fresh.iter().any(|table| is_key_of(declared, table) && self.is_new_table(table)) {
            return false;
        }
        let mut fresh_keys = fresh.iter().filter(|key| is_key_of(key, declared));
        match &declared.content {
            Content::Table if self.is_new_table(declared) => {
                fresh_keys.any(|key| key.content == Content::Value)
            }
            // With no new key, some key is gone or has moved, and that changes the whole.
            Content::Table => !declared.is_all_exports() && fresh_keys.next().is_none(),
            Content::Definition => false,
            Content::Value => true,
            Content::Alias(from) => self.is_redirected(&declared.name, from),
        }
    }

    /// Among several assignments to one name, the order decides which of them holds.
    fn is_reordered(&self, edit: Edit, declared: &Declared) -> bool {
        let is_rival = |other: &Declared| other.place == declared.place && other.hash != declared.hash;
        let facts = self.modules.candidate.facts.iter().enumerate();
        let mut others =
            facts.filter(|(node, _)| *node != edit.candidate).flat_map(|(_, facts)| &facts.declared);
        self.compared.pairing.moved[edit.candidate]
            && declared.content == Content::Value
            && others.any(is_rival)
    }

    /// Whether the base gave a key to a table or class that the candidate still spells out, without that key.
    fn is_lost_entry(&self, entry: &Declared) -> bool {
        let Some((owner, _)) = entry.name.rsplit_once('.') else { return false };
        let named = |name: &str| self.modules.candidate.declared().find(|after| after.name == name);
        let is_spelled_out = |table: &Declared| matches!(table.content, Content::Table | Content::Definition);
        top_level_name(entry).is_none()
            && entry.content != Content::Definition
            && named(&entry.name).is_none()
            && (named(owner).is_some_and(is_spelled_out) || self.is_class(owner))
    }

    fn is_class(&self, name: &str) -> bool {
        let mut nodes = self.compared.candidate.nodes.iter().zip(&self.modules.candidate.facts);
        nodes.any(|(node, facts)| {
            node.shape == Shape::Class && facts.declared.iter().any(|declared| declared.name == name)
        })
    }

    /// Whether a file gives an export its value itself, and does not pass on another module's.
    fn defines(&self, side: Side, path: &str, export: &Place) -> bool {
        let is_own = |declared: &Declared| {
            declared.export_name() == export.path.first().map(String::as_str)
                && declared.place.root == Root::Exports
                && !matches!(&declared.content, Content::Alias(Place { root: Root::Module(_), .. }))
        };
        self.index.module(side, path).is_some_and(|module| module.declared().any(is_own))
    }

    fn is_new_table(&self, declared: &Declared) -> bool {
        declared.content == Content::Table
            && !declared.is_all_exports()
            && self.modules.base.declared().all(|before| before.name != declared.name)
    }

    /// Whether an alias has a name that meant something else on the base.
    fn is_redirected(&self, name: &str, from: &Place) -> bool {
        let mut namesakes = self.modules.base.declared().filter(|before| before.name == name).peekable();
        namesakes.peek().is_some() && !namesakes.any(|before| self.names_the_same(before, from))
    }

    /// Whether an alias names what the base's declaration did. That may have moved, and then has obligations
    /// of its own.
    fn names_the_same(&self, before: &Declared, from: &Place) -> bool {
        let Some(module) = self.module_of(Side::Candidate, from) else {
            // This is `exports.tip = tip`, where the function stood in the assignment or was exported in place.
            let name = before.name.rsplit_once('.').map_or(&*before.name, |(_, last)| last);
            return self.modules.candidate.declared().any(|local| local.name == name && local.place == *from);
        };
        let is_changed = |side, path: &str| self.index.project.changed(side, path).is_some();
        if let Content::Alias(from_before) = &before.content
            && let Some(module_before) = self.module_of(Side::Base, from_before)
        {
            let has_moved = is_changed(Side::Base, &module_before)
                && is_changed(Side::Candidate, &module)
                && !self.defines(Side::Candidate, &module_before, from)
                && !self.defines(Side::Base, &module, from);
            return from_before.path == from.path && (module_before == module || has_moved);
        }
        is_changed(Side::Candidate, &module)
            && !self.defines(Side::Base, &module, from)
            && from.path.last().is_some_and(|last| before.name.ends_with(last))
    }

    /// The file or package whose exports a place is among. `None` for a place in this file.
    fn module_of(&self, side: Side, place: &Place) -> Option<String> {
        let Root::Module(specifier) = &place.root else { return None };
        Some(match self.index.resolver(side).resolve(self.path(side), specifier) {
            Target::File(path) => path,
            _ => specifier.trim_start_matches("node:").to_owned(),
        })
    }
}
