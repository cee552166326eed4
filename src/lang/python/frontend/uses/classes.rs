//! What a class and its ancestors define. ty finds the ancestors, and their text gives the rest.

use std::collections::BTreeMap;

use ruff_db::files::File;
use ruff_db::parsed::parsed_module;
use ruff_python_ast::helpers::map_subscript;
use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::{Ranged, TextRange};
use ty_python_semantic::types::Type;
use ty_python_semantic::{Db, HasType, SemanticModel};

use super::database::Database;
use super::definitions::{Binding, Bindings, Definitions, is_async, is_property};
use crate::lang::python::frontend::source::{last_name, statements};

/// Broken code can make a class its own ancestor.
const MOST_ANCESTORS: usize = 200;

/// A class and its ancestors, in the order in which members are looked up.
#[derive(Default)]
pub struct Lineage {
    classes: Vec<Class>,
    /// ty could not tell what some base is, so there may be more members.
    pub has_unknown_base: bool,
}

struct Class {
    /// Its file, and the place of its name there.
    identity: (File, TextRange),
    is_in_project: bool,
    members: BTreeMap<String, Bindings>,
    /// It makes the interpreter refuse instances while a method is abstract.
    enforces_abstract_methods: bool,
    /// Its fields cannot be assigned to.
    is_frozen: bool,
}

impl Lineage {
    /// The lineage of a class, or of an instance's class. `None` for any other type.
    pub fn of_type<'db>(database: &'db Database, model: &SemanticModel<'db>, of: Type<'db>) -> Option<Self> {
        let mut lineage = Self::default();
        lineage.add_type(database, model, of);
        (!lineage.classes.is_empty()).then_some(lineage)
    }

    /// `None` if the project's file has no class of that name.
    pub fn of_name(database: &Database, path: &str, name: &str) -> Option<Self> {
        let mut lineage = Self::default();
        lineage.add_class(database, database.project_file(path)?, &|class| class.name.as_str() == name);
        (!lineage.classes.is_empty()).then_some(lineage)
    }

    fn add_type<'db>(&mut self, database: &'db Database, model: &SemanticModel<'db>, of: Type<'db>) {
        let definition = of.definition(database, &model.program_environment());
        let known = self.classes.len();
        if let Some(name) = definition.and_then(|definition| definition.focus_range(database)) {
            self.add_class(database, name.file(), &|class| class.name.range() == name.range());
        }
        // `Generic` and `Protocol` are no classes to ty, and bring no members.
        self.has_unknown_base |= self.classes.len() == known && !matches!(of, Type::SpecialForm(_));
    }

    fn add_class(&mut self, database: &Database, file: File, is_it: &dyn Fn(&ast::StmtClassDef) -> bool) {
        let model = SemanticModel::new(database, database.program_file(file));
        let module = parsed_module(database, model.python_file()).load(database);
        let mut found = None;
        statements(module.suite(), &mut |statement| {
            found = found.or(statement.as_class_def_stmt().filter(|class| is_it(class)));
        });
        let Some(class) = found else { return };
        if self.classes.len() >= MOST_ANCESTORS {
            return;
        }
        self.classes.push(Class {
            identity: (file, class.name.range()),
            is_in_project: database.is_in_project(file),
            members: Definitions::members_of(class),
            enforces_abstract_methods: enforces_abstract_methods(class),
            is_frozen: is_frozen(class),
        });
        for base in class.bases() {
            match map_subscript(base).inferred_type(&model) {
                Some(base) => self.add_type(database, &model, base),
                None => self.has_unknown_base = true,
            }
        }
    }

    /// An ancestor that is reached twice comes after all of its children, as it does in the interpreter.
    fn in_order(&self) -> impl Iterator<Item = &Class> {
        let is_last = |(place, class): &(usize, &Class)| {
            self.classes[place + 1..].iter().all(|later| later.identity != class.identity)
        };
        self.classes.iter().enumerate().filter(is_last).map(|(_, class)| class)
    }

    fn member(&self, name: &str) -> Option<(&Class, &Bindings)> {
        self.in_order().find_map(|class| Some((class, class.members.get(name)?)))
    }

    /// Whether a class of the lineage defines the member, or answers for any name.
    pub fn may_have(&self, name: &str) -> bool {
        self.member(name).or_else(|| self.member("__getattr__")).is_some()
    }

    /// Whether `ancestor`'s own class is in this lineage.
    pub fn includes(&self, ancestor: &Self) -> bool {
        self.classes.iter().any(|class| class.identity == ancestor.classes[0].identity)
    }

    /// `None` if there is no such member.
    pub fn is_async(&self, name: &str) -> Option<bool> {
        self.member(name).map(|(_, bindings)| is_async(bindings))
    }

    pub fn is_property(&self, name: &str) -> bool {
        self.member(name).is_some_and(|(_, bindings)| is_property(bindings))
    }

    /// Whether the member is a field of a frozen class, or a property with no setter.
    pub fn is_read_only(&self, name: &str) -> bool {
        let has_only_getter = |class: &Class| {
            let bindings = || class.members.get(name).into_iter().flatten();
            bindings().any(|binding| binding.is_decorated_with("property"))
                && !bindings().any(|binding| binding.is_decorated_with("setter"))
        };
        self.member(name).is_some_and(|(class, _)| class.is_frozen) || self.in_order().any(has_only_getter)
    }

    /// The abstract methods of the project's classes that keep this class from having instances.
    /// Stubs call many methods abstract that the interpreter does not, so theirs do not count.
    pub fn abstract_methods(&self) -> Vec<String> {
        if self.has_unknown_base || !self.classes.iter().any(|class| class.enforces_abstract_methods) {
            return Vec::new();
        }
        let mut in_class_body: BTreeMap<&String, bool> = BTreeMap::new();
        for class in self.in_order() {
            for (name, bindings) in &class.members {
                if bindings.iter().any(|binding| *binding != Binding::Attribute) {
                    let is_abstract = class.is_in_project && bindings.iter().any(Binding::is_abstract);
                    in_class_body.entry(name).or_insert(is_abstract);
                }
            }
        }
        in_class_body
            .into_iter()
            .filter(|(_, is_abstract)| *is_abstract)
            .map(|(name, _)| name.clone())
            .collect()
    }

    /// Whether the class itself declares an abstract method, and so is meant to have no instances.
    pub fn is_abstract_on_purpose(&self) -> bool {
        self.classes[0].members.values().flatten().any(Binding::is_abstract)
    }
}

fn enforces_abstract_methods(class: &ast::StmtClassDef) -> bool {
    let mut header = class.bases().iter().chain(class.keywords().iter().map(|keyword| &keyword.value));
    header.any(|expression| matches!(last_name(expression), "ABC" | "ABCMeta" | "Protocol"))
}

fn is_frozen(class: &ast::StmtClassDef) -> bool {
    let decorators = class.decorator_list.iter().filter_map(|decorator| decorator.expression.as_call_expr());
    let mut keywords = decorators.flat_map(|call| &call.arguments.keywords).chain(class.keywords());
    let freezes = |keyword: &ast::Keyword| {
        keyword.arg.as_deref() == Some("frozen")
            && matches!(&keyword.value, Expr::BooleanLiteral(flag) if flag.value)
    };
    keywords.any(freezes) || class.bases().iter().any(|base| last_name(base) == "NamedTuple")
}
