//! Answers the analysis's questions about Rust. Those that take more than a few lines have a file each.

mod declarations;
mod exports;
mod globs;
mod mutants;
mod readers;
mod test_edits;
mod test_files;

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Rust;
use super::lower::lower;
use super::module::{Item, Module, Read};
use super::module_tree::{self, Place};
use crate::analysis::Frontend;
use crate::analysis::compare::{Compared, Difference, Edit};
use crate::analysis::frontend::{Codebase, FileFacts, Unreadable};
use crate::analysis::outline::{Outline, Shape};
use crate::analysis::rules::broken_uses::cycles::{Loading, Step};
use crate::analysis::rules::{
    broken_uses, bundled_files, directives, drift, dropped_imports, footprint, hooks, imports, migrations,
    other_blocks, reach, renames, runner_settings, signatures, syntax, test_aware, unreachable,
};
use crate::lang::rust::manifests;
use crate::model::{FileChange, PerSide, Reach, Role, Side, Site, paths};
use crate::project::Project;

pub struct Files<'a> {
    frontend: &'a Rust,
    project: &'a Project,
    products: PerSide<OnceCell<BTreeMap<String, Inclusion>>>,
}

/// How a library or a program includes a file.
struct Inclusion {
    place: Place,
    root: String,
    is_library: bool,
}

impl<'a> Files<'a> {
    pub fn new(frontend: &'a Rust, project: &'a Project) -> Self {
        Self { frontend, project, products: PerSide::default() }
    }

    fn read(&self, side: Side, path: &str) -> Option<Read> {
        Some(self.frontend.modules.read(path, &self.project.read(side, path)?))
    }

    fn module(&self, side: Side, path: &str) -> Option<Arc<Module>> {
        self.read(side, path)?.ok()
    }

    /// The files of every library and program.
    fn products(&self, side: Side) -> &BTreeMap<String, Inclusion> {
        self.products[side].get_or_init(|| {
            let mut products = BTreeMap::new();
            for manifest in manifests::all(self.project, side) {
                let programs = manifest.programs(self.project).into_iter().map(|root| (root, false));
                for (root, is_library) in
                    manifest.library().map(|root| (root, true)).into_iter().chain(programs)
                {
                    for place in module_tree::walk(&root, |path| self.module(side, path)) {
                        let inclusion = Inclusion { place: place.clone(), root: root.clone(), is_library };
                        products.entry(place.file).or_insert(inclusion);
                    }
                }
            }
            products
        })
    }

    /// Whether a file is part of what is built when the tests are not. A macro may declare a module unseen.
    fn is_product(&self, side: Side, path: &str) -> bool {
        match self.products(side).get(path) {
            Some(inclusion) => !inclusion.place.is_for_tests,
            None => !paths::looks_like_test(path),
        }
    }

    fn modules(&self, side: Side) -> impl Iterator<Item = Arc<Module>> {
        self.own_files(side).into_iter().filter_map(move |path| self.module(side, path))
    }

    /// The modules of a side whose text has a word.
    fn mentioning(&self, side: Side, word: &str) -> Vec<Arc<Module>> {
        self.modules(side).filter(|module| module.source.text.contains(word)).collect()
    }
}

impl Codebase for Files<'_> {
    fn own_files(&self, side: Side) -> Vec<&str> {
        let own = self.project.all_files().filter(|(_, file)| file.is_on(side) && !file.is_ignored);
        own.map(|(path, _)| path).filter(|path| self.frontend.owns(path)).collect()
    }

    fn changed_file(&self, number: usize) -> Box<dyn FileFacts + '_> {
        let change = &self.project.change().files[number];
        let path = |side| change.on(side).map_or(change.path(), |version| &version.path);
        let read = PerSide::from_fn(|side| {
            change.on(side).map(|version| self.frontend.modules.read(&version.path, &version.contents))
        });
        let modules = PerSide::from_fn(|side| match &read[side] {
            Some(Ok(module)) => module.clone(),
            _ => Arc::new(lower(path(side), b"").expect("an empty file parses")),
        });
        let outline = |side: Side| {
            let mut outline = modules[side].outline.clone();
            let outer =
                self.products(side).get(path(side)).map_or(&[][..], |inclusion| &inclusion.place.built_if);
            outline.nodes[Outline::ROOT].built_if.splice(..0, outer.iter().cloned());
            outline
        };
        let compared = Compared::new(outline(Side::Base), outline(Side::Candidate));
        Box::new(Changed { files: self, failures: read.map(|read| read?.err()), modules, compared })
    }
}

/// Both versions of a changed file.
struct Changed<'a> {
    files: &'a Files<'a>,
    modules: PerSide<Arc<Module>>,
    failures: PerSide<Option<String>>,
    compared: Compared,
}

impl Changed<'_> {
    fn path(&self, side: Side) -> &str {
        &self.modules[side].outline.file
    }

    /// Whether an edit changes no more than who may use an item, or where it stands.
    fn keeps_its_essence(&self, edit: Edit) -> bool {
        edit.base.is_some_and(|base| {
            self.modules.base.details[base].essence == self.modules.candidate.details[edit.candidate].essence
        })
    }
}

impl FileFacts for Changed<'_> {
    fn compared(&self) -> &Compared {
        &self.compared
    }

    fn unreadable(&self, side: Side) -> Option<Unreadable> {
        self.failures[side].clone().map(|cause| Unreadable { cause, may_be_valid: true })
    }
}

// The compiler is the gate for syntax, for imports and for every use of a name.

impl syntax::Facts for Files<'_> {
    fn syntax_fault(&self, _: &FileChange) -> Option<syntax::SyntaxFault> {
        None
    }

    fn is_malformed_on_base(&self, _: &FileChange) -> bool {
        false
    }
}

impl imports::Facts for Files<'_> {
    fn files_with_imports_at_risk(&self) -> BTreeSet<String> {
        BTreeSet::new()
    }

    fn failing_imports(&self, _: Side, _: &str) -> Vec<imports::FailingImport> {
        Vec::new()
    }
}

impl broken_uses::Facts for Files<'_> {
    fn checker(&self) -> Box<dyn broken_uses::Checker + '_> {
        Box::new(LeftToTheCompiler)
    }
}

struct LeftToTheCompiler;

impl Loading for LeftToTheCompiler {
    fn steps(&self, _: Side, _: &str) -> Vec<Step> {
        Vec::new()
    }
}

impl broken_uses::Checker for LeftToTheCompiler {
    fn misuses(&self) -> Result<PerSide<Vec<broken_uses::Misuse>>, String> {
        Ok(PerSide::default())
    }

    fn outline(&self, _: Side, _: &str) -> Option<Outline> {
        None
    }
}

impl bundled_files::Facts for Files<'_> {
    /// An attribute that makes a file into documentation is in no node's own tokens.
    fn bundlers_of(&self, path: &str) -> Vec<&str> {
        let ending = format!("{}\"", paths::name(path));
        let includes_it = |module: Arc<Module>| {
            let mut nodes =
                (0..module.details.len()).filter(|&node| module.outline.nodes[node].role == Role::Source);
            nodes.any(|node| {
                let mut rest = module
                    .tokens_of(node)
                    .skip_while(|token| !matches!(*token, "include_str" | "include_bytes"));
                rest.any(|token| token.ends_with(&ending))
            })
        };
        let files = self.own_files(Side::Candidate).into_iter();
        files.filter(|file| self.module(Side::Candidate, file).is_some_and(includes_it)).collect()
    }
}

impl drift::Facts for Files<'_> {
    fn all_sites(&self, path: &str) -> Vec<Site> {
        self.outline(path).map_or(Vec::new(), |outline| outline.statement_sites().collect())
    }

    fn outline(&self, path: &str) -> Option<Outline> {
        Some(self.module(Side::Base, path)?.outline.clone())
    }
}

impl dropped_imports::Facts for Changed<'_> {
    fn is_plain_import(&self, node: usize) -> bool {
        matches!(self.modules.base.details[node].kind, Item::Import(_))
    }

    fn only_drops_plain_imports(&self, edit: Edit) -> bool {
        let Some(old) = edit.base.map(|base| &self.modules.base.details[base]) else { return false };
        let new = &self.modules.candidate.details[edit.candidate];
        matches!(new.kind, Item::Import(_))
            && new.attributes == old.attributes
            && new.bindings().iter().all(|binding| old.bindings().contains(binding))
    }
}

impl other_blocks::Facts for Changed<'_> {
    fn other_blocks(&self, side: Side) -> &[(String, u64)] {
        &self.modules[side].unprobed
    }
}

impl reach::Facts for Changed<'_> {
    /// A type, a trait or an import can alter what any call resolves to. The file's loading reaches every test.
    fn reach_at_load(&self, difference: Difference) -> Reach {
        let (side, number) = difference.node();
        let node = &self.compared.on(side).nodes[number];
        let is_a_new_function =
            difference.base().is_none() && node.shape == Shape::Function && node.parent == Outline::ROOT;
        let reaches_nothing = is_a_new_function || node.role == Role::Test;
        Reach {
            sites: (!reaches_nothing).then(|| Site::load(self.path(Side::Base))).into_iter().collect(),
            ..Reach::default()
        }
    }
}

impl signatures::Facts for Changed<'_> {
    fn function_name(&self, node: usize) -> String {
        let outline = &self.compared.candidate;
        if outline.nodes[node].tag == "closure" { String::new() } else { outline.qualified_name(node) }
    }

    /// The order of items means nothing. That of closures does.
    fn keeps_its_signature(&self, edit: Edit) -> bool {
        self.keeps_its_essence(edit) && self.compared.candidate.nodes[edit.candidate].tag == "fn"
    }
}

impl test_aware::Facts for Changed<'_> {
    fn asks_for_runner(&self, side: Side, node: usize) -> bool {
        let module = &self.modules[side];
        let nodes = &module.outline.nodes;
        let is_test_code = nodes[node].role == Role::Test || !self.files.is_product(side, self.path(side));
        let is_in_a_body = module.outline.is_in_function(node);
        let names_test = |predicate: &str| {
            crate::model::text::words(predicate.split('"').step_by(2).collect::<String>().as_str())
                .any(|word| word == "test")
        };
        let mut cfgs = module.details[node].attributes.iter().filter(|text| text.starts_with("#[cfg("));
        let is_left_out_of_tests = nodes[node].tag != "import"
            && cfgs.any(|text| text.contains("not(test)") || is_in_a_body && names_test(text));
        let code = String::from_iter(module.tokens_of(node));
        let asks =
            code.split("cfg!").skip(1).any(|rest| names_test(rest.split([';', '{']).next().unwrap_or(rest)));
        !is_test_code && (is_left_out_of_tests || asks || code.contains("\"NEXTEST"))
    }
}

impl unreachable::Facts for Changed<'_> {
    /// The compiler wants no arm for what cannot occur, so none needs excusing.
    fn members_of_enum(&self, _: Side, _: &str) -> Option<Vec<String>> {
        None
    }
}

impl directives::Facts for Changed<'_> {}
impl footprint::Facts for Changed<'_> {}
impl hooks::Facts for Changed<'_> {}
impl migrations::Facts for Changed<'_> {}
impl renames::Facts for Changed<'_> {}
impl runner_settings::Facts for Changed<'_> {}
