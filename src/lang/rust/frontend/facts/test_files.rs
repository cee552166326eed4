//! The tests in a file: their bodies, their assertions, and how to put the base's back.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use ra_ap_syntax::ast::{self, AstNode};

use super::{Changed, Files};
use crate::analysis::outline::{Outline, Shape};
use crate::analysis::rules::conditional_assertions;
use crate::analysis::rules::test_files::{Facts, Item as TopItem, ItemKind};
use crate::lang::rust::frontend::examples;
use crate::lang::rust::frontend::module::{Check, Item, Module};
use crate::lang::rust::frontend::source::{self, Kind};
use crate::lang::rust::manifests;
use crate::model::{
    Assertion, BodyKind, Edit, Probe, Role, Side, Site, Span, Strength, TestBody, hash, text,
};

fn assertion(site: Site, text: String, hash: u64, check: &Check) -> Assertion {
    Assertion { site, hash, text, strength: check.strength, slack: check.slack, rows: None }
}

/// A `panic!` in a test is a check that what leads to it does not happen.
fn assertions_in(module: &Module, function: usize) -> Vec<Assertion> {
    let outline = &module.outline;
    let hash_of = |node: usize| {
        hash(&Vec::from_iter(
            module.source.texts_in(&module.details[node].extent).filter(|token| *token != ";"),
        ))
    };
    let mut assertions = Vec::new();
    let expected_panic =
        module.details[function].attributes.iter().find(|text| text.starts_with("#[should_panic"));
    if let Some((text, entry)) = expected_panic.zip(outline.nodes[function].entry.clone()) {
        let strength = if text.contains('"') { Strength::Partial } else { Strength::Weak };
        assertions.push(assertion(entry, text.clone(), hash(text), &Check { strength, slack: None }));
    }
    for number in outline.subtree(function).skip(1) {
        let node = &outline.nodes[number];
        let (site, check) = match &module.details[number].check {
            Some(check) => (node.site.clone(), check),
            None if node.only_fails => {
                (outline.nodes[function].entry.clone(), &Check { strength: Strength::Weak, slack: None })
            }
            None => continue,
        };
        assertions.extend(site.map(|site| assertion(site, node.text.clone(), hash_of(number), check)));
    }
    assertions
}

fn function_body(module: &Module, side: Side, node: usize) -> TestBody {
    let detail = &module.details[node];
    let tokens =
        module.source.tokens_in(&detail.extent).filter(|&token| !module.source.tokens[token].is_optional);
    let tokens = Vec::from_iter(tokens.filter(|&token| {
        module.source.token(token.saturating_sub(1)) != "fn" || module.source.token(token) != detail.name
    }));
    let named = tokens.iter().filter(|&&token| module.source.tokens[token].kind != Kind::Sign);
    let mut words = Vec::from_iter(named.map(|&token| hash(&module.source.token(token))));
    words.sort_unstable();
    TestBody {
        side,
        kind: if detail.kind == Item::Test { BodyKind::Test } else { BodyKind::Helper },
        file: module.outline.file.to_string(),
        name: module.path_of(node),
        line: module.outline.nodes[node].span.line,
        hash: hash(&Vec::from_iter(tokens.iter().map(|&token| module.source.token(token)))),
        words,
        text: module.source.text[detail.extent.clone()].to_owned(),
        assertions: assertions_in(module, node),
    }
}

/// No probe stands in a comment, so these assertions are judged by their text alone.
fn examples_body(module: &Module, side: Side, node: usize) -> Option<TestBody> {
    let all = examples::of(module, node);
    let code = String::from_iter(all.iter().map(|(_, code)| code.as_str()));
    let mut words = Vec::from_iter(text::words(&code).map(|word| hash(&word)));
    words.sort_unstable();
    let squeezed = |code: &str| hash(&String::from_iter(code.split_whitespace()));
    let assertions = all.iter().flat_map(|(first, code)| {
        examples::assertions(code).into_iter().map(move |(lines, text, check)| {
            let span = Span { line: first + lines, end_line: first + lines, ..Span::default() };
            let site = Site { file: module.outline.file.clone(), span, probe: Probe::Statement };
            assertion(site, text.clone(), squeezed(&text), &check)
        })
    });
    Some(TestBody {
        side,
        kind: BodyKind::Examples,
        file: module.outline.file.to_string(),
        name: examples::name(module, node),
        line: all.first()?.0,
        hash: squeezed(&code),
        words,
        assertions: assertions.collect(),
        text: code,
    })
}

/// The nodes of the tests, and of the functions that serve them.
fn test_functions(module: &Module, is_product: bool) -> impl Iterator<Item = usize> {
    (0..module.details.len()).filter(move |&node| {
        let is_for_tests = !is_product || module.outline.nodes[node].role == Role::Test;
        is_for_tests
            && matches!(module.details[node].kind, Item::Test | Item::Function)
            && !module.outline.is_in_function(node)
    })
}

impl conditional_assertions::Facts for Files<'_> {
    fn conditional_tests(&self, path: &str) -> Option<Vec<TestBody>> {
        let module = self.module(Side::Base, path)?;
        let is_conditional = |&function: &usize| {
            let mut inner = module.outline.subtree(function).skip(1);
            let may_be_skipped = |node: usize| {
                module.outline.nodes[node].parent != function && module.details[node].check.is_some()
            };
            inner.any(|node| may_be_skipped(node) || module.outline.nodes[node].text.starts_with("return"))
        };
        let functions = test_functions(&module, self.is_product(Side::Base, path)).filter(is_conditional);
        Some(functions.map(|node| function_body(&module, Side::Base, node)).collect())
    }
}

/// The outermost items for tests that stand inside a module of source.
fn nested_tests(module: &Module) -> Vec<usize> {
    let nodes = &module.outline.nodes;
    let is_nested = |&node: &usize| {
        let parent = nodes[node].parent;
        nodes[node].role == Role::Test
            && nodes[parent].role == Role::Source
            && matches!(module.details[parent].kind, Item::Module { .. })
    };
    (Outline::ROOT + 1..nodes.len()).filter(is_nested).collect()
}

impl Changed<'_> {
    /// The edits that give each item the base's documentation, where an example of that is gone or edited.
    fn edits_to_examples(&self) -> Vec<Edit> {
        let (base, candidate) = (&self.modules.base, &self.modules.candidate);
        let codes =
            |module, node| Vec::from_iter(examples::of(module, node).into_iter().map(|(_, code)| code));
        let mut edits = Vec::new();
        for (node, old) in
            self.compared.pairing.base_of.iter().enumerate().filter_map(|(node, old)| Some((node, (*old)?)))
        {
            let now = codes(candidate, node);
            if codes(base, old).iter().all(|code| now.contains(code)) {
                continue;
            }
            let detail = &candidate.details[node];
            let start = detail.docs.first().map_or(detail.extent.start, |first| first.start);
            let lines =
                base.details[old].docs.iter().map(|line| format!("{}\n", &base.source.text[line.clone()]));
            edits.push(Edit::new(start..start, String::from_iter(lines)));
            edits.extend(detail.docs.iter().cloned().map(Edit::deleting));
        }
        edits
    }

    /// The edits that give each inner module the base's tests.
    fn edits_to_nested_tests(&self) -> Vec<Edit> {
        let (base, candidate) = (&self.modules.base, &self.modules.candidate);
        let code =
            |module: &Module, node: usize| module.source.text[module.details[node].extent.clone()].to_owned();
        let (old, new) = (nested_tests(base), nested_tests(candidate));
        if old.iter().map(|&node| code(base, node)).eq(new.iter().map(|&node| code(candidate, node))) {
            return Vec::new();
        }
        let restored = old.iter().filter_map(|&node| {
            let end = candidate.details[self.compared.pairing.candidate_of[base.outline.nodes[node].parent]?]
                .extent
                .end
                - 1;
            Some(Edit::new(end..end, format!("\n{}\n", code(base, node))))
        });
        new.iter()
            .map(|&node| Edit::deleting(candidate.details[node].extent.clone()))
            .chain(restored)
            .collect()
    }
}

impl Facts for Changed<'_> {
    fn test_bodies(&self, side: Side) -> Vec<TestBody> {
        let module = &self.modules[side];
        let functions = test_functions(module, self.files.is_product(side, self.path(side)));
        let examples = (0..module.details.len()).filter_map(|node| examples_body(module, side, node));
        functions.map(|node| function_body(module, side, node)).chain(examples).collect()
    }

    /// It is the manifest that builds a file of the product. A module of tests is used by the files that declare it.
    fn importers(&self, side: Side, path: &str) -> BTreeSet<String> {
        if self.files.project.has(side, path)
            && self.files.products(side).contains_key(path)
            && self.files.is_product(side, path)
        {
            return BTreeSet::from([manifests::NAME.to_owned()]);
        }
        let declares_it = |module: &&std::sync::Arc<Module>| {
            let place = super::Place::root(&module.outline.file);
            !self.files.is_product(side, &module.outline.file)
                && place.children(module).iter().any(|child| child.file == path)
        };
        self.files
            .mentioning(side, "mod ")
            .iter()
            .filter(declares_it)
            .map(|module| module.outline.file.to_string())
            .collect()
    }

    fn project_imports(&self, _side: Side) -> BTreeMap<String, String> {
        BTreeMap::new()
    }

    fn items(&self, text: &str) -> Vec<TopItem> {
        let is_product = Side::BOTH.into_iter().all(|side| self.files.is_product(side, self.path(side)));
        let tests = if is_product { ItemKind::GuardedTests } else { ItemKind::Tests };
        let tree = source::parse_leniently(text);
        let module = self.files.frontend.modules.read(self.path(Side::Base), text.as_bytes()).ok();
        let nodes = module.iter().flat_map(|module| {
            module.outline.nodes[Outline::ROOT].children.iter().map(|&node| &module.outline.nodes[node])
        });
        let roles = Vec::from_iter(nodes.filter(|node| node.tag != "attribute").map(|node| node.role));
        let top_item = |(place, item): (usize, ast::Item)| {
            let syntax = item.syntax();
            let (kind, names) = match &item {
                _ if roles.get(place) == Some(&Role::Test) => (tests, Vec::new()),
                ast::Item::Use(_) => (ItemKind::Import, imported_names(syntax)),
                _ => (
                    ItemKind::Other,
                    syntax.children().find_map(ast::Name::cast).iter().map(ToString::to_string).collect(),
                ),
            };
            TopItem { range: Range::from(syntax.text_range()), kind, names }
        };
        let mut items = Vec::from_iter(tree.children().filter_map(ast::Item::cast).enumerate().map(top_item));
        // Tests further down are put back with the examples. This only says that the file has some.
        let has_tests = Side::BOTH.into_iter().any(|side| !nested_tests(&self.modules[side]).is_empty());
        items.extend(has_tests.then(|| TopItem {
            range: text.len()..text.len(),
            kind: tests,
            names: Vec::new(),
        }));
        items
    }

    fn line_comment(&self) -> &'static str {
        "//"
    }

    fn with_base_examples(&self) -> Option<String> {
        let edits = [self.edits_to_examples(), self.edits_to_nested_tests()].concat();
        let edited = Edit::apply_all(&edits, self.modules.candidate.source.text.as_bytes());
        String::from_utf8(edited).ok().filter(|_| !edits.is_empty())
    }

    fn is_private(&self, name: &str) -> bool {
        let module = &self.modules.base;
        let is_a_variable = |node: usize| {
            module.outline.is_in_function(node) && module.outline.nodes[node].shape != Shape::Function
        };
        let mut namesakes = (0..module.details.len())
            .filter(|&node| module.details[node].name == name && !is_a_variable(node));
        namesakes.all(|node| !module.details[node].is_public && module.details[node].kind != Item::Variant)
    }
}

fn imported_names(import: &ra_ap_syntax::SyntaxNode) -> Vec<String> {
    let leaves =
        import.descendants().filter_map(ast::UseTree::cast).filter(|tree| tree.use_tree_list().is_none());
    leaves
        .filter_map(|tree| source::tokens_of(tree.syntax()).last())
        .map(|name| name.text().to_owned())
        .collect()
}
