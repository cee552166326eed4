//! Follows a value through variables, members and imports to what it is on one side of the change.

use std::rc::Rc;

use super::Files;
use super::summary::{Definition, Function, Id, Summary, Value};
use crate::analysis::rules::broken_uses::is_named_after;
use crate::model::Side;

/// Modules that export each other's names could be followed without end.
const MOST_STEPS: usize = 48;

/// A file, with the side that it is read on.
#[derive(Clone)]
pub struct Scope<'a> {
    pub files: &'a Files<'a>,
    pub side: Side,
    pub path: Rc<str>,
    pub summary: Rc<Summary>,
    /// How many steps led here.
    steps: usize,
}

/// What a value turned out to be.
#[derive(Clone)]
pub enum Found<'a> {
    Defined(Scope<'a>, Id),
    Getter,
    /// It exists, and that is all that is known.
    Other,
    /// It is a member that its object does not have.
    Missing,
    /// Not even whether it exists is known.
    Unknown,
}

impl Found<'_> {
    pub fn definition(&self) -> Option<&Definition> {
        let Self::Defined(scope, id) = self else { return None };
        scope.summary.definitions.get(id)
    }

    pub fn function(&self) -> Option<&Function> {
        self.definition()?.function.as_ref()
    }

    /// Whether it is a function that is sure to return no promise.
    pub fn is_plain_function(&self) -> bool {
        let (Self::Defined(scope, _), Some(function)) = (self, self.function()) else { return false };
        !function.is_async && function.returns.iter().all(|value| scope.is_no_promise(value))
    }
}

impl<'a> Scope<'a> {
    /// `None` if the file is missing or does not parse.
    pub fn new(files: &'a Files<'a>, side: Side, path: &str) -> Option<Self> {
        Some(Self { files, side, path: path.into(), summary: files.summary(side, path)?, steps: 0 })
    }

    /// The same scope, one step on. `None` once there have been too many.
    fn step(&self) -> Option<Self> {
        (self.steps < MOST_STEPS).then(|| Self { steps: self.steps + 1, ..self.clone() })
    }

    pub fn find(&self, value: &Value) -> Found<'a> {
        let Some(next) = self.step() else { return Found::Unknown };
        match value {
            Value::Defined(id) => Found::Defined(next, *id),
            Value::Variable(symbol) => {
                self.summary.variables.get(symbol).map_or(Found::Other, |value| next.find(value))
            }
            Value::Exports => {
                next.find(self.summary.all_exports.as_ref().unwrap_or(&Value::Defined(Id::EXPORTS)))
            }
            Value::Module(specifier) => {
                next.imported(specifier).map_or(Found::Unknown, |file| file.find(&Value::Exports))
            }
            Value::Member(object, name) => next.member(object, name),
            Value::Getter => Found::Getter,
            Value::Global(_) | Value::Result(_) | Value::Unknown => Found::Other,
        }
    }

    fn imported(&self, specifier: &str) -> Option<Self> {
        let path = self.files.index.likely_target(self.side, &self.path, specifier)?;
        Some(Self { steps: self.steps, ..Self::new(self.files, self.side, &path)? })
    }

    fn member(&self, object: &Value, name: &str) -> Found<'a> {
        // To an `import`, all that a CommonJS file exports is also its default.
        if let (Value::Module(specifier), "default") = (object, name)
            && self.imported(specifier).is_some_and(|file| !file.summary.is_esm)
        {
            return self.find(object);
        }
        match self.find(object) {
            Found::Defined(scope, id) => scope.member_of(id, name),
            _ => self.guessed_class(object).map_or(Found::Unknown, |(scope, id)| scope.member_of(id, name)),
        }
    }

    /// The class of a changed file after which an object of unknown type is named, if there is just one.
    fn guessed_class(&self, object: &Value) -> Option<(Self, Id)> {
        let variable = match object {
            Value::Variable(symbol) if !self.summary.taken.contains(symbol) => &self.summary.names[symbol],
            Value::Member(_, name) => name,
            _ => return None,
        };
        let mut classes = self.files.changed_classes(self.side).iter();
        let class = classes.find(|class| is_named_after(variable, &class.name))?;
        let scope = Self { steps: self.steps, ..Self::new(self.files, self.side, &class.file)? };
        classes.all(|other| !is_named_after(variable, &other.name)).then_some((scope, class.id))
    }

    /// The name of the class that an object is taken for, if only the object's name speaks for it.
    pub fn guess(&self, object: &Value) -> Option<String> {
        if let Found::Defined(..) = self.find(object) {
            return None;
        }
        let (scope, id) = self.guessed_class(object)?;
        scope.summary.definitions.get(&id)?.class_name.clone()
    }

    fn member_of(&self, id: Id, name: &str) -> Found<'a> {
        let Some(definition) = self.summary.definitions.get(&id) else { return Found::Unknown };
        let exists = |found| if let Found::Missing | Found::Unknown = found { Found::Other } else { found };
        if let Some(value) = definition.members.get(name) {
            // An export that only passes on a missing one is missing too.
            return match self.find(value) {
                Found::Missing if id == Id::EXPORTS => Found::Missing,
                found => exists(found),
            };
        }
        let is_here = |object: &Value| matches!(self.find_object(object), Some(found) if found == id);
        let stores = || self.summary.stores.iter();
        let mut named =
            stores().filter(|store| store.name.as_deref() == Some(name) && is_here(&store.object));
        if let Some(first) = named.next() {
            return if named.next().is_none() { exists(self.find(&first.value)) } else { Found::Other };
        }
        if stores().any(|store| store.name.is_none() && is_here(&store.object)) {
            return Found::Unknown;
        }
        let mut inherited = definition.parents.iter().map(|parent| match self.find(parent) {
            Found::Defined(scope, id) => scope.member_of(id, name),
            _ => Found::Unknown,
        });
        inherited.find(|found| !matches!(found, Found::Missing)).unwrap_or(Found::Missing)
    }

    /// The definition in this file that a store goes to. Members are not followed, since that takes stores.
    fn find_object(&self, object: &Value) -> Option<Id> {
        let next = self.step()?;
        match object {
            Value::Defined(id) => Some(*id),
            Value::Variable(symbol) => next.find_object(self.summary.variables.get(symbol)?),
            Value::Exports => {
                self.summary.all_exports.as_ref().map_or(Some(Id::EXPORTS), |all| next.find_object(all))
            }
            _ => None,
        }
    }

    fn is_no_promise(&self, value: &Value) -> bool {
        let Some(next) = self.step() else { return false };
        match value {
            Value::Variable(symbol) => {
                self.summary.variables.get(symbol).is_none_or(|value| next.is_no_promise(value))
            }
            Value::Result(callee) => is_of_the_language(callee) || next.find(callee).is_plain_function(),
            _ => true,
        }
    }
}

/// Whether a function is one of the language's own that give no promise, such as `String` or `Math.round`.
fn is_of_the_language(callee: &Value) -> bool {
    match callee {
        Value::Global(name) => name != "Promise" && javascript_globals::GLOBALS_BUILTIN.contains_key(name),
        Value::Member(object, _) => is_of_the_language(object),
        _ => false,
    }
}
