//! Follows imports, from a name to its definition and from a definition to its reads.

use std::collections::HashSet;

use crate::lang::python::frontend::index::{Index, Module, stem_of};
use crate::lang::python::frontend::symbols::{Import, Owner, Symbols, Use};
use crate::model::{Side, paths};

/// Modules that import a name from each other would be followed without end.
const MOST_HOPS: usize = 8;

/// Where a module-level name is defined.
pub struct Definition<'a> {
    pub file: String,
    pub symbols: &'a Symbols,
    pub name: String,
}

/// Finds what a dotted name in a file stands for, if the project defines it.
pub fn definition<'a>(index: &'a Index, side: Side, file: &str, dotted: &str) -> Option<Definition<'a>> {
    follow(index, side, file, dotted, 0)
}

fn follow<'a>(index: &'a Index, side: Side, file: &str, dotted: &str, hops: usize) -> Option<Definition<'a>> {
    if hops >= MOST_HOPS {
        return None;
    }
    let symbols = index.symbols(side, file)?;
    let within = |stems: Vec<String>, name: &str| {
        stems.iter().find_map(|stem| match index.locate(side, stem)? {
            Module::File(file) => follow(index, side, &file, name, hops + 1),
            _ => None,
        })
    };
    if let Some((object, name)) = dotted.rsplit_once('.') {
        return within(index.modules_named(side, file, object), name);
    }
    if let Some(import) = symbols.imports.iter().find(|import| import.bound == dotted) {
        return within(index.stems(side, file, import), import.name.as_deref()?);
    }
    if symbols.bound.contains(dotted) {
        return Some(Definition { file: file.to_owned(), symbols, name: dotted.to_owned() });
    }
    let mut stars = symbols.imports.iter().filter(|import| import.bound == "*");
    stars.find_map(|star| within(index.stems(side, file, star), dotted))
}

/// Lists every read of a module-level name, in its own file or through imports, each with the file it is in.
pub fn uses_of<'a>(index: &'a Index, side: Side, file: &str, name: &str) -> Vec<(&'a str, &'a Use)> {
    let mut found = Vec::new();
    let mut seen = HashSet::new();
    let mut aliases = vec![(file.to_owned(), name.to_owned())];
    while let Some((file, name)) = aliases.pop() {
        if !seen.insert((file.clone(), name.clone())) {
            continue;
        }
        let stem = stem_of(&file);
        let is_this_module = |stems: Vec<String>| stems.iter().any(|other| other == stem);
        // Django and its like hand out a settings module's names through an object.
        let is_setting = file.contains("settings") && !name.contains(char::is_lowercase);
        for (other, symbols) in index.mentioning(side, &name) {
            for import in &symbols.imports {
                if let Some(alias) = alias_given(import, &name)
                    && is_this_module(index.stems(side, other, import))
                {
                    aliases.push((other.to_owned(), alias.to_owned()));
                }
            }
            let reads_it = |read: &&Use| match &read.owner {
                Owner::Module => other == file,
                Owner::Object(Some(object)) if is_setting && object.ends_with("settings") => true,
                Owner::Object(Some(object)) => is_this_module(index.modules_named(side, other, object)),
                Owner::Object(None) => false,
            };
            let reads = symbols.uses.iter().filter(|read| read.name == name).filter(reads_it);
            found.extend(reads.map(|read| (other, read)));
        }
        // A package that takes everything from the module does not mention the name.
        let package = paths::join(paths::parent(stem), "__init__.py");
        let mut imports = index.symbols(side, &package).into_iter().flat_map(|symbols| &symbols.imports);
        if imports.any(|import| import.bound == "*" && is_this_module(index.stems(side, &package, import))) {
            aliases.push((package, name));
        }
    }
    found
}

/// What an import calls one of its module's names, if it takes that name.
fn alias_given<'a>(import: &'a Import, name: &'a str) -> Option<&'a str> {
    match import.name.as_deref()? {
        "*" => Some(name),
        taken if taken == name => Some(&import.bound),
        _ => None,
    }
}
