//! What a statement declares as its file loads, and who reads that.
//!
//! A class and an imported name are values like any other here.

use super::Changed;
use crate::analysis::compare::Edit;
use crate::analysis::rules::declarations::{self, Facts, Reader, Readers, Value};
use crate::lang::js::frontend::module::{Content, Declared, Place, Root, Use};
use crate::lang::js::frontend::resolve::Target;
use crate::lang::js::frontend::usage;
use crate::model::{Side, paths};

impl Facts for Changed<'_> {
    fn changed_declarations(&self, edit: Edit) -> Vec<declarations::Declared> {
        let all = &self.modules.candidate.facts[edit.candidate].declared;
        let fresh: Vec<&Declared> = all.iter().filter(|declared| !self.is_on_base(declared)).collect();
        let mut changed = Vec::new();
        for (place, declared) in all.iter().enumerate() {
            if !self.is_on_base(declared) && self.is_value_of_its_own(declared, &fresh) {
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
        let reads = values
            .iter()
            .flat_map(|value| usage::uses(self.index, Side::Candidate, file, &all[value.place].place));
        let reader = |read: Use| Reader {
            makes_tests: paths::looks_like_test(&read.site.file) && !read.in_test,
            site: read.site,
        };
        Readers::Code(reads.map(reader).collect())
    }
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
            let has_moved = is_changed(Side::Base, &module_before) && is_changed(Side::Candidate, &module);
            return from_before.path == from.path && (module_before == module || has_moved);
        }
        is_changed(Side::Candidate, &module)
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
