//! Finds the places whose execution shows that a declaration was used.

mod lookup;
mod members;

use std::collections::{BTreeSet, HashSet};

pub use lookup::{definition, uses_of};
pub use members::Reads;

use super::index::Index;
use super::source::first_segment;
use super::symbols::{Class, Holder, Owner, Use};
use crate::analysis::rules::declarations::Reader;
use crate::model::{Reach, Side, Site, paths};

/// Every instance runs one of these, if its class has it.
const CONSTRUCTORS: [&str; 3] = ["__init__", "__new__", "__post_init__"];
/// A class with more generations above it than this is taken to belong to a framework.
const MOST_ANCESTORS: usize = 16;

#[derive(PartialEq, Eq, Hash)]
enum Question {
    Name,
    Member,
    Instance,
}

fn is_through_self(read: &Use) -> bool {
    matches!(&read.owner, Owner::Object(Some(object)) if object == "self" || object == "cls")
}

/// The answer grows with each question. A read by another declaration counts when that one is used.
pub struct Usage<'a> {
    index: &'a Index<'a>,
    side: Side,
    /// Each question so far, with the file and the name that it was about.
    asked: HashSet<(Question, String, String)>,
    /// A hit at one of these proves a use.
    sites: BTreeSet<Site>,
    /// Those of the sites that only enter a function whose default the declaration is.
    through_defaults: BTreeSet<Site>,
    /// The same places as whole statements, and the files that read the declaration as they load.
    reach: Reach,
}

impl<'a> Usage<'a> {
    pub fn new(index: &'a Index<'a>, side: Side) -> Self {
        Self {
            index,
            side,
            asked: HashSet::new(),
            sites: BTreeSet::new(),
            through_defaults: BTreeSet::new(),
            reach: Reach::default(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.sites.is_empty() && self.reach.files.is_empty()
    }

    /// A call may pass the argument itself, so it does not show that a default applied. Says if any was counted.
    pub fn forget_defaults(&mut self) -> bool {
        self.sites.retain(|site| !self.through_defaults.contains(site));
        !self.through_defaults.is_empty()
    }

    pub fn into_reach(self) -> Reach {
        self.reach
    }

    pub fn into_readers(self) -> Vec<Reader> {
        self.sites.into_iter().map(|site| Reader { site, makes_tests: false }).collect()
    }

    fn is_new(&mut self, question: Question, file: &str, name: &str) -> bool {
        self.asked.insert((question, file.to_owned(), name.to_owned()))
    }

    /// Counts a call of the function with this entry as a use.
    pub fn entered(&mut self, entry: &Site) {
        self.sites.insert(entry.clone());
        self.reach.sites.insert(entry.clone());
    }

    fn any_entered<'f>(&mut self, functions: impl IntoIterator<Item = &'f (String, Site)>) {
        for (_, entry) in functions {
            self.entered(entry);
        }
    }

    fn take(&mut self, file: &str, read: &Use) {
        if read.holder != Holder::Code && paths::looks_like_test(file) {
            self.reach.files.insert(file.to_owned());
        }
        match &read.holder {
            Holder::Code => {
                self.sites.insert(read.site.clone());
                self.reach.sites.insert(read.statement.clone());
            }
            Holder::Names { class: None, names } => names.iter().for_each(|name| self.name(file, name)),
            Holder::Names { class: Some(class), names } => {
                names.iter().for_each(|name| self.member(file, class, name))
            }
            Holder::Signature(entry) => self.entered(entry),
            Holder::Default(entry) => {
                self.entered(entry);
                self.through_defaults.insert(entry.clone());
            }
            Holder::Class(class) => self.instance(file, class),
            Holder::Loading => drop(self.reach.sites.insert(read.statement.clone())),
        }
    }

    /// Adds the uses of a module-level name.
    pub fn name(&mut self, file: &str, name: &str) {
        if !self.is_new(Question::Name, file, name) {
            return;
        }
        // pytest applies these marks to every test of the file.
        if name == "pytestmark"
            && let Some(symbols) = self.index.symbols(self.side, file)
        {
            self.any_entered(&symbols.functions);
            self.any_entered(symbols.classes.iter().flat_map(|class| &class.methods));
        }
        for (user, read) in uses_of(self.index, self.side, file, name) {
            self.take(user, read);
        }
    }

    /// Adds a function or class of the project, which a framework calls because a declaration names it.
    pub fn callee(&mut self, file: &str, dotted: &str) {
        let Some(found) = definition(self.index, self.side, file, dotted) else { return };
        self.any_entered(found.symbols.functions.iter().filter(|(name, _)| *name == found.name));
        let classes = found.symbols.classes.iter().filter(|class| class.name == found.name);
        self.any_entered(classes.flat_map(|class| &class.methods));
    }

    fn class(&self, file: &str, name: &str) -> Option<&'a Class> {
        self.index.symbols(self.side, file)?.classes.iter().find(|class| class.name == name)
    }

    /// Whether code outside the class may read its declarations without naming them.
    fn has_framework(&self, file: &str, class: &Class, depth: usize) -> bool {
        let is_framework = |base: &String| {
            let Some(found) = definition(self.index, self.side, file, base) else { return true };
            let Some(parent) = self.class(&found.file, &found.name) else { return true };
            depth >= MOST_ANCESTORS
                || parent.methods.iter().any(|(name, _)| name == "__init_subclass__")
                || self.has_framework(&found.file, parent, depth + 1)
        };
        class.has_machinery || class.name.contains('.') || class.bases.iter().any(is_framework)
    }

    /// Adds the uses of a name that a class's body assigns.
    pub fn member(&mut self, file: &str, class_name: &str, name: &str) {
        if !self.is_new(Question::Member, file, &format!("{class_name}.{name}")) {
            return;
        }
        for (other, read) in self.reads_of_member(file, class_name, name) {
            self.take(other, read);
        }
        self.instance_if_read_unnamed(file, class_name, name);
    }

    /// Lists what may read a class's member.
    fn reads_of_member(&self, file: &str, class_name: &str, name: &str) -> Reads<'a> {
        let Some(class) = self.class(file, class_name) else { return Vec::new() };
        let parents = class.bases.iter().filter_map(|base| definition(self.index, self.side, file, base));
        let family: HashSet<String> = parents.map(|parent| parent.file).chain([file.to_owned()]).collect();
        let mut reads = Vec::new();
        for (other, symbols) in self.index.mentioning(self.side, name) {
            let is_related =
                family.contains(other) || self.index.mentions(self.side, other, first_segment(class_name));
            let may_be_this_member = |read: &&Use| match read.owner {
                Owner::Module => other == file && read.holder != Holder::Code,
                // In a file that has nothing to do with the class, `self` is something else.
                Owner::Object(_) => is_related || !is_through_self(read),
            };
            let named = symbols.uses.iter().filter(|read| read.name == name);
            reads.extend(named.filter(may_be_this_member).map(|read| (other, read)));
        }
        reads
    }

    /// Lets an instance count as a use of a member that the interpreter or a framework may read.
    fn instance_if_read_unnamed(&mut self, file: &str, class_name: &str, name: &str) {
        let Some(class) = self.class(file, class_name) else { return };
        let mut reads = self.index.symbols(self.side, file).into_iter().flat_map(|symbols| &symbols.uses);
        // A constant that the class's own code reads is no framework's.
        let is_constant = !name.contains(char::is_lowercase)
            && reads.any(|read| read.name == name && is_through_self(read));
        if name.starts_with("__") || (self.has_framework(file, class, 0) && !is_constant) {
            self.instance(file, first_segment(class_name));
        }
    }

    /// Adds the places that show that an instance of the class, or of a subclass, was made.
    pub fn instance(&mut self, file: &str, name: &str) {
        let Some(class) = self.class(file, name) else { return };
        if !self.is_new(Question::Instance, file, name) {
            return;
        }
        self.any_entered(&class.methods);
        if let Some((outer, _)) = name.rsplit_once('.') {
            return self.instance(file, outer);
        }
        // An enum's instances exist from the start, so any mention of it has one.
        let is_enum = class.is_enum();
        let has_constructor = class.methods.iter().any(|(name, _)| CONSTRUCTORS.contains(&name.as_str()));
        if self.side == Side::Base || is_enum || !has_constructor {
            for (user, read) in uses_of(self.index, self.side, file, name) {
                if read.is_active || is_enum {
                    self.take(user, read);
                }
            }
        }
    }
}
