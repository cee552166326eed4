//! Finds the uses that a change breaks in JavaScript and TypeScript, from oxc's scopes on both sides.
//!
//! It checks the changed files, and those that mention a name whose definition the change removed or altered.

mod check;
mod collect;
mod globals;
mod loading;
mod lookup;
mod summary;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use oxc_allocator::Allocator;

use self::lookup::Scope;
use self::summary::{Id, Summary};
use super::index::Index;
use super::source::Source;
use crate::analysis::outline::Outline;
use crate::analysis::rules::broken_uses::{Checker, Misuse};
use crate::lang::js::is_code;
use crate::model::{FileChange, PerSide, Side, paths};

/// A file that does not parse has no summary.
type Summaries = HashMap<(Side, String), Option<Rc<Summary>>>;

/// The project's files on both sides, each summarised when it is first needed.
pub struct Files<'a> {
    index: &'a Index<'a>,
    /// An unchanged file is kept under the base, and serves both sides.
    summaries: RefCell<Summaries>,
    changed_classes: PerSide<OnceCell<Vec<Class>>>,
    supplied: OnceCell<BTreeSet<String>>,
}

/// A named class of a changed file.
struct Class {
    name: String,
    file: String,
    id: Id,
}

impl Checker for Files<'_> {
    fn misuses(&self) -> Result<PerSide<Vec<Misuse>>, String> {
        Ok(self.find_misuses())
    }

    fn outline(&self, side: Side, path: &str) -> Option<Outline> {
        Some(self.index.module(side, path)?.outline.clone())
    }
}

impl<'a> Files<'a> {
    pub fn new(index: &'a Index<'a>) -> Self {
        Self {
            index,
            summaries: RefCell::default(),
            changed_classes: PerSide::default(),
            supplied: OnceCell::new(),
        }
    }

    fn find_misuses(&'a self) -> PerSide<Vec<Misuse>> {
        let mut misuses = PerSide::<Vec<Misuse>>::default();
        for path in self.suspects() {
            let Some(file) = Scope::new(self, Side::Candidate, path) else { continue };
            let change = self.changes().find(|change| change.path() == path);
            let base_path =
                change.map_or(Some(path), |change| change.old.as_ref().map(|old| old.path.as_str()));
            let before = base_path.and_then(|path| Scope::new(self, Side::Base, path));
            let found = check::on_candidate(&file, before.as_ref());
            misuses.base.extend(before.iter().flat_map(|before| check::on_base(before, &found)));
            misuses.candidate.extend(found);
        }
        misuses
    }

    /// Whether a file is code of the product. A broken use in a test fails that test.
    fn is_checked(&self, path: &str) -> bool {
        is_code(path) && !paths::looks_like_test(path) && !self.index.project.settings.inert.covers(path)
    }

    fn changes(&self) -> impl Iterator<Item = &'a FileChange> {
        self.index.project.change().files.iter().filter(|change| self.is_checked(change.path()))
    }

    fn summary(&self, side: Side, path: &str) -> Option<Rc<Summary>> {
        // The index applies the limits on what is parsed.
        self.index.module(side, path)?;
        let summarise = || {
            let (allocator, text) = (Allocator::default(), self.index.project.text(side, path)?);
            Some(Rc::new(collect::summarise(&Source::parse(&allocator, path, &text).ok()?)))
        };
        let kept_under = if self.index.project.changed(side, path).is_some() { side } else { Side::Base };
        self.summaries.borrow_mut().entry((kept_under, path.to_owned())).or_insert_with(summarise).clone()
    }

    fn summary_of(&self, change: &FileChange, side: Side) -> Rc<Summary> {
        change.on(side).and_then(|version| self.summary(side, &version.path)).unwrap_or_default()
    }

    /// The candidate's files in which a use may have broken.
    fn suspects(&'a self) -> BTreeSet<&'a str> {
        let project = self.index.project;
        let mut suspects = BTreeSet::new();
        let mut altered = BTreeSet::new();
        for change in self.changes() {
            let summaries = PerSide::from_fn(|side| self.summary_of(change, side));
            altered.extend(
                summaries.base.offers.difference(&summaries.candidate.offers).map(|(name, _)| name.clone()),
            );
            suspects.insert(change.path());
            if let Some(old) = change.old.as_ref().filter(|old| !project.has(Side::Candidate, &old.path)) {
                suspects.extend(self.index.importers(Side::Base, &old.path).map(|(importer, _)| importer));
            }
        }
        if !altered.is_empty() {
            let mentions_one = |path: &&str| {
                let text = project.text(Side::Candidate, path);
                let is_separator = |letter: char| !letter.is_alphanumeric() && !matches!(letter, '_' | '$');
                text.is_some_and(|text| text.split(is_separator).any(|word| altered.contains(word)))
            };
            suspects.extend(
                self.index
                    .own_files(Side::Candidate)
                    .filter(|path| self.is_checked(path))
                    .filter(mentions_one),
            );
        }
        suspects.retain(|path| self.is_checked(path));
        suspects
    }

    fn changed_classes(&self, side: Side) -> &[Class] {
        self.changed_classes[side].get_or_init(|| {
            let mut classes = Vec::new();
            for change in self.changes() {
                let Some(version) = change.on(side) else { continue };
                for (&id, definition) in &self.summary_of(change, side).definitions {
                    classes.extend(definition.class_name.clone().map(|name| Class {
                        name,
                        file: version.path.clone(),
                        id,
                    }));
                }
            }
            classes
        })
    }

    /// Whether the change newly gives a member of this name to a subclass, or assigns one from outside its class.
    fn may_be_supplied(&self, name: &str) -> bool {
        let supplied = |summary: &Summary| {
            let subclasses = summary
                .definitions
                .values()
                .filter(|class| class.class_name.is_some() && !class.parents.is_empty());
            let from_outside = summary.stores.iter().filter(|store| !store.is_from_inside());
            let names = subclasses
                .flat_map(|class| class.members.keys())
                .chain(from_outside.flat_map(|store| &store.name));
            names.cloned().collect::<BTreeSet<String>>()
        };
        let newly_supplied = |change| {
            &supplied(&self.summary_of(change, Side::Candidate))
                - &supplied(&self.summary_of(change, Side::Base))
        };
        self.supplied.get_or_init(|| self.changes().flat_map(newly_supplied).collect()).contains(name)
    }
}
