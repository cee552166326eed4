//! What declarations need beyond loading, and which of them need nothing.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::index::Index;
use super::module::{Content, Declared, Module, Place, Root};
use super::resolve::Target;
use super::usage;
use crate::analysis::compare::{Compared, Draft};
use crate::analysis::outline::{Shape, executed};
use crate::lang::js::packages;
use crate::model::{
    Criterion, Declaration, Execution, Obligation, ObligationKind, Observation, ObservationKind, Reach,
    Removal, Role, Side, Statement, Status, TestAwareness,
};

/// A changed file. On a side where it does not exist, it is an empty module.
pub struct Changed<'a> {
    pub index: &'a Index<'a>,
    pub compared: &'a Compared,
    pub old: Rc<Module>,
    pub new: Rc<Module>,
}

/// The name under which a declaration is exported.
fn exported(declared: &Declared) -> Option<&str> {
    declared.place.path.first().map(String::as_str).filter(|_| declared.place.root == Root::Exports)
}

fn is_key_of(key: &Declared, table: &Declared) -> bool {
    key.name.strip_prefix(&table.name).is_some_and(|rest| rest.starts_with('.'))
}

impl Changed<'_> {
    /// Adds to, or excuses, a statement's shared obligations.
    pub fn refine(&self, draft: &mut Draft) {
        match (draft.statement.status, draft.old, draft.new) {
            (Status::Changed, _, Some(new)) => self.changed(draft, new),
            (Status::Removed, Some(old), _) if self.old.facts[old].is_plain_import => {
                draft.statement.obligations.clear()
            }
            _ => {}
        }
    }

    pub fn fault(&self, draft: &Draft) -> Option<Observation> {
        let new = draft.new.filter(|&new| self.new.facts[new].asks_for_a_runner)?;
        let node = &self.new.outline.nodes[new];
        let kind = ObservationKind::TestAware(TestAwareness::AsksForRunner { code: node.text.clone() });
        let asked_before = draft.old.is_some_and(|old| self.old.facts[old].asks_for_a_runner);
        (!asked_before).then(|| Observation::new(&self.new.outline.file, Some(node.span.line), kind))
    }

    fn changed(&self, draft: &mut Draft, new: usize) {
        let (outline, facts) = (&self.new.outline, &self.new.facts[new]);
        let (node, obligations) = (&outline.nodes[new], &mut draft.statement.obligations);
        let before = draft.old.map(|old| &self.old.facts[old]);
        if let Some(entry) = node.entry.as_ref().filter(|_| node.shape == Shape::Function) {
            // A new function's body needs its own witness, which says the same.
            let is_implied = before.is_none() && !node.children.is_empty();
            let is_as_before = before.is_some_and(|it| it.behaviour == facts.behaviour)
                && (node.name.is_some() || !self.compared.pairing.moved[new]);
            if !is_implied && !is_as_before {
                let function = node.name.as_ref().unwrap_or(&node.text).clone();
                let kind = ObligationKind::Declaration(Declaration::Signature { function });
                obligations.push(Obligation::new(kind, Criterion::Witnessed(entry.clone())));
            }
        }
        let is_known =
            |it: &Declared| self.old.declared().any(|old| old.name == it.name && old.hash == it.hash);
        let fresh: Vec<&Declared> = facts.declared.iter().filter(|it| !is_known(it)).collect();
        if facts.is_plain_import
            && fresh.is_empty()
            && before.is_some_and(|it| it.declared.len() > facts.declared.len())
        {
            return obligations.clear();
        }
        // With a method to witness, or a member to use, those say the same of a new class.
        let is_new_class = node.shape == Shape::Class && before.is_none() && !node.children.is_empty();
        for declared in fresh.iter().filter(|it| self.must_be_used(it, &fresh) && !is_new_class) {
            let need = usage::need(usage::uses(self.index, Side::Candidate, &outline.file, &declared.place));
            let kind = ObligationKind::Declaration(Declaration::Value { names: vec![declared.name.clone()] });
            obligations.push(Obligation::new(kind, need));
        }
    }

    /// `fresh` are all of its statement's declarations that the base lacks.
    fn must_be_used(&self, declared: &Declared, fresh: &[&Declared]) -> bool {
        let mut before = self.old.declared().filter(|old| old.name == declared.name).peekable();
        let last_word = declared.name.rsplit(['.', '_']).find(|it| !it.is_empty()).unwrap_or_default();
        let is_new_table = |it: &Declared| {
            it.content == Content::Table
                && it.place != Place::new(Root::Exports)
                && self.old.declared().all(|old| old.name != it.name)
        };
        let mut keys = fresh.iter().filter(|it| is_key_of(it, declared));
        match &declared.content {
            // A new table is one constant. In an old one, each key is.
            _ if fresh.iter().any(|it| is_key_of(declared, it) && is_new_table(it)) => false,
            Content::Table if is_new_table(declared) => keys.any(|it| it.content == Content::Value),
            // For keys that are gone or reordered, the whole must be read.
            Content::Table => declared.place != Place::new(Root::Exports) && keys.next().is_none(),
            Content::Definition => false,
            Content::Value => !last_word.eq_ignore_ascii_case("version"),
            // A new name needs only to load. One that now means something else must be read.
            Content::Alias(from) => before.peek().is_some() && !before.any(|old| self.is_same(old, from)),
        }
    }

    /// Whether an alias names what the base's declaration did. That may have moved, and then has obligations of its own.
    fn is_same(&self, old: &Declared, new: &Place) -> bool {
        let target = |side, file: &str, place: &Place| match &place.root {
            Root::Module(specifier) => Some(match self.index.resolver(side).resolve(file, specifier) {
                Target::File(path) => path,
                _ => specifier.trim_start_matches("node:").to_owned(),
            }),
            _ => None,
        };
        let is_changed = |side, path: &str| self.index.project.changed(side, path).is_some();
        let Some(after) = target(Side::Candidate, &self.new.outline.file, new) else {
            // `exports.tip = tip`, where the function stood in the assignment or was exported in place.
            return old
                .name
                .rsplit('.')
                .next()
                .is_some_and(|name| self.new.declared().any(|it| it.name == name && it.place == *new));
        };
        match &old.content {
            Content::Alias(from) if let Some(before) = target(Side::Base, &self.old.outline.file, from) => {
                let has_moved = is_changed(Side::Base, &before) && is_changed(Side::Candidate, &after);
                from.path == new.path && (before == after || has_moved)
            }
            _ => {
                is_changed(Side::Candidate, &after)
                    && new.path.last().is_some_and(|it| old.name.ends_with(it))
            }
        }
    }

    /// Exports that are gone, and whose users may be outside the project.
    pub fn withdrawn(&self) -> Vec<Statement> {
        let (old_file, file) = (&*self.old.outline.file, &*self.new.outline.file);
        let names =
            |module: &Module| BTreeSet::from_iter(module.declared().filter_map(exported).map(str::to_owned));
        let mut left = names(&self.new);
        left.extend(self.index.exports(Side::Candidate, file).into_iter().flatten());
        let stars = |module: &Module| {
            module
                .declared()
                .filter(|it| it.place == Place::new(Root::Exports) && it.content != Content::Table)
                .count()
        };
        let mut statements = Vec::new();
        for (number, facts) in self.old.facts.iter().enumerate() {
            let mut lost = Vec::from_iter(facts.declared.iter().filter_map(exported).map(str::to_owned));
            for star in facts.declared.iter().filter_map(|it| it.name.strip_prefix("* from ")) {
                if let Target::File(target) = self.index.resolver(Side::Base).resolve(old_file, star)
                    && !self.new.stars.iter().any(|it| it == star)
                {
                    let offered = self.index.module(Side::Base, &target).map(|it| names(&it));
                    lost.extend(offered.into_iter().flatten().filter(|it| it != "default"));
                }
            }
            // Exports that are no longer listed one by one may all still be there.
            lost.retain(|name| {
                !left.contains(name) && (self.new.is_esm || stars(&self.new) <= stars(&self.old))
            });
            lost.retain(|name| self.is_public(name));
            lost.dedup();
            if !lost.is_empty() {
                let obligation = Obligation::new(
                    ObligationKind::Removal(Removal::Exports { names: lost }),
                    Criterion::IMPOSSIBLE,
                );
                statements.push(crate::analysis::compare::statement(
                    &self.old.outline,
                    number,
                    Status::Removed,
                    vec![obligation],
                ));
            }
        }
        statements
    }

    /// An export of a package's entry is, and so is one that nothing in the project uses, unless the package hides it.
    fn is_public(&self, name: &str) -> bool {
        let (file, place) = (&*self.old.outline.file, Place::new(Root::Exports).member(name));
        let is_used =
            || usage::uses(self.index, Side::Base, file, &place).iter().any(|it| *it.site.file != *file);
        packages::is_entry(self.index.project, file)
            || !packages::hides_files(self.index.project, file) && !is_used()
    }

    /// When a name or an export is gone, each read of it that is left must be shown to work.
    pub fn remaining_uses(&self) -> Vec<Statement> {
        let file = &*self.new.outline.file;
        let gone = self.old.bound.difference(&self.new.bound);
        let mut places =
            Vec::from_iter(gone.map(|name| (name.as_str(), Place::new(Root::Global(name.clone())))));
        let is_listed = self
            .new
            .declared()
            .all(|it| it.place != Place::new(Root::Exports) || it.content == Content::Table);
        let is_gone = |name: &&str| is_listed && !self.new.declared().any(|it| exported(it) == Some(name));
        let exports = BTreeSet::from_iter(self.old.declared().filter_map(exported).filter(is_gone));
        places.extend(exports.into_iter().map(|name| (name, Place::new(Root::Exports).member(name))));
        let mut places = Vec::from_iter(places.into_iter().map(|(name, place)| (name, file, place)));
        // The import gate passes an import that may never run.
        let old_file = &*self.old.outline.file;
        if !self.index.project.has(Side::Candidate, old_file) {
            let is_lost = |(user, specifier): &(&str, &str)| {
                self.index.likely_target(Side::Candidate, user, specifier).is_none()
            };
            let users = self.index.importers(Side::Base, old_file).filter(is_lost);
            places.extend(users.map(|(user, it)| (it, user, Place::new(Root::Module(it.to_owned())))));
        }
        let mut statements = Vec::new();
        for (name, holder, place) in places {
            for read in usage::uses(self.index, Side::Candidate, holder, &place) {
                let kind = ObligationKind::Execution(Execution::UseOfLostName {
                    name: name.to_owned(),
                    file: file.to_owned(),
                });
                statements.push(Statement {
                    status: Status::Kept,
                    file: read.site.file.to_string(),
                    span: read.site.span,
                    digest: name.to_owned(),
                    function: None,
                    guard: None,
                    role: Role::Source,
                    depends_on_platform: false,
                    obligations: vec![Obligation::new(kind, executed(&read.site, read.in_function))],
                    mutants: Vec::new(),
                    before: None,
                });
            }
        }
        statements
    }

    /// Adds the base's code through which a test could notice a changed or removed statement.
    pub fn reach(&self, draft: &Draft, reach: &mut Reach) {
        let (old, new) = (&self.old.outline, &self.new.outline);
        let before = draft.old.map(|node| &old.nodes[node]);
        let (outline, node) = draft.new.map_or((old, draft.old.unwrap_or_default()), |node| (new, node));
        if outline.is_in_function(node) {
            let way_in =
                draft.new.map_or(before.and_then(|it| it.site.as_ref()), |node| self.compared.way_in(node));
            reach.sites.extend(way_in.cloned());
        } else if let Some(entry) =
            before.filter(|it| it.shape == Shape::Function).and_then(|it| it.entry.as_ref())
        {
            reach.sites.insert(entry.clone());
        } else if before.is_some()
            || outline.nodes[node].shape != Shape::Function
            || outline.nodes[node].parent != 0
        {
            // Only changed code can call a new function. All else acts on every test that loads the file.
            reach.files.extend(self.index.dependants(Side::Base, &old.file));
            let functions = old.nodes.iter().filter(|it| it.shape == Shape::Function);
            reach.sites.extend(functions.filter_map(|it| it.entry.clone()));
        }
    }
}
