//! Lowers a file's syntax tree to an outline, and notes where each probe would go.
//!
//! A node's hash is made from every token in its extent that no node below it has claimed. So each token of the
//! file counts in exactly one node, whatever the lowering understands of it.

mod control;
mod expressions;
mod faults;
mod items;
mod lazy_arguments;
mod logic;
mod macro_calls;
mod macro_rules;
mod statements;

use std::collections::BTreeMap;
use std::ops::Range;

use ra_ap_syntax::SyntaxNode;

use super::attributes::{self, Attribute};
use super::module::{Caution, Detail, Form, Module, Placement, Spot};
use super::source::{self, Kind, Source, nesting};
use crate::analysis::outline::{BuildCondition, Node, Outline, Shape};
use crate::model::{PlatformGuard, Probe, Site, hash};
use crate::support::limits;

/// The error follows "and".
pub fn lower(path: &str, contents: &[u8]) -> Result<Module, String> {
    limits::check_source(contents)?;
    let text = source::normalized(str::from_utf8(contents).map_err(|_| "it is not UTF-8")?);
    let tree = source::parse(&text).ok_or("it does not parse")?;
    let source = Source::new(text, &tree);
    let mut lowerer = Lowerer {
        claimed: vec![false; source.tokens.len()],
        module: Module {
            source,
            outline: Outline::new(path),
            details: vec![Detail::default()],
            probes: BTreeMap::new(),
            unprobed: Vec::new(),
        },
        scope: Scope::default(),
        next_id: hash(&path) as u32,
    };
    lowerer.file(&tree);
    Ok(lowerer.module)
}

struct Lowerer {
    module: Module,
    /// For each token, whether a node has it, or it means nothing.
    claimed: Vec<bool>,
    scope: Scope,
    next_id: u32,
}

/// What holds for the code that is being lowered.
#[derive(Clone)]
struct Scope {
    /// What to add to an offset in the parsed text, which may be a macro's arguments, to get one in the file.
    shift: isize,
    /// The `cfg` predicates around it.
    conditions: Vec<String>,
    caution: Caution,
    is_in_a_macro_definition: bool,
    /// `None` outside functions, and in what the compiler evaluates.
    function: Option<FunctionScope>,
    /// Its value is not one that a test is expected to assert, such as a message's.
    is_unasserted: bool,
}

impl Default for Scope {
    fn default() -> Self {
        Self {
            shift: 0,
            conditions: Vec::new(),
            caution: Caution::None,
            is_in_a_macro_definition: false,
            function: None,
            is_unasserted: false,
        }
    }
}

#[derive(Clone)]
struct FunctionScope {
    entry: Spot,
    returns: Returns,
    is_const: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Returns {
    Nothing,
    Option,
    /// A formatter's errors come from the writer, and no test is expected to cause one.
    FormatResult,
    Other,
}

/// A node's attributes, once they are read.
struct Attributed {
    all: Vec<Attribute>,
    /// Those that decide whether it is compiled, as text to put before a probe.
    cfgs: String,
}

impl Lowerer {
    fn in_file(&self, range: Range<usize>) -> Range<usize> {
        range.start.saturating_add_signed(self.scope.shift)..range.end.saturating_add_signed(self.scope.shift)
    }

    /// Where a node stands in the file, with its attributes.
    fn extent(&self, syntax: &SyntaxNode) -> Range<usize> {
        self.in_file(source::extent_of(syntax))
    }

    /// The same, without them.
    fn code(&self, syntax: &SyntaxNode) -> Range<usize> {
        self.in_file(source::code_of(syntax))
    }

    fn text(&self, range: &Range<usize>) -> String {
        self.module.source.text[range.clone()].to_owned()
    }

    fn hash(&self, range: &Range<usize>) -> u64 {
        hash(&Vec::from_iter(self.module.source.texts_in(range)))
    }

    fn words(&self, tokens: impl Iterator<Item = usize>) -> Vec<u64> {
        let source = &self.module.source;
        tokens
            .filter(|&number| source.tokens[number].kind != Kind::Sign)
            .map(|number| hash(&source.token(number)))
            .collect()
    }

    fn node(&mut self, number: usize) -> &mut Node {
        &mut self.module.outline.nodes[number]
    }

    fn detail(&mut self, number: usize) -> &mut Detail {
        &mut self.module.details[number]
    }

    /// Lowers something in a scope of its own, which starts as a copy of this one.
    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let result = lower(self);
        self.scope = outer;
        result
    }

    /// Adds a node whose header, or whole statement, stands in `shown`.
    fn open(&mut self, parent: usize, shape: Shape, tag: &'static str, shown: &Range<usize>) -> usize {
        let node = Node { text: self.text(shown), ..Node::new(shape, tag, self.module.source.span(shown)) };
        self.module.details.push(Detail::default());
        self.module.outline.add(parent, node)
    }

    /// Gives a node the tokens that are left in its extent, once all nodes below it have theirs.
    fn close(&mut self, number: usize, extent: Range<usize>) {
        let source = &self.module.source;
        let is_own = |&token: &usize| !self.claimed[token] && !source.tokens[token].is_optional;
        let tokens = Vec::from_iter(source.tokens_in(&extent).filter(is_own));
        let texts = Vec::from_iter(tokens.iter().map(|&token| source.token(token)));
        let own = hash(&(self.module.outline.nodes[number].own, &texts));
        let essence = hash(&without_visibility(&texts));
        let words = self.words(tokens.iter().copied());
        self.ignore(&extent);
        let node = self.node(number);
        (node.own, node.words) = (own, words);
        let detail = self.detail(number);
        (detail.extent, detail.tokens, detail.essence) = (extent, tokens, essence);
    }

    /// Keeps the tokens in a range out of every hash that is made from now on.
    fn ignore(&mut self, range: &Range<usize>) {
        self.claimed[self.module.source.tokens_in(range)].fill(true);
    }

    fn site(&self, range: &Range<usize>, probe: Probe) -> Site {
        Site { file: self.module.outline.file.clone(), span: self.module.source.span(range), probe }
    }

    /// A site that is hit at any of these spots.
    fn probed(&mut self, range: &Range<usize>, probe: Probe, spots: impl IntoIterator<Item = Spot>) -> Site {
        let site = self.site(range, probe);
        let spots = Vec::from_iter(spots.into_iter().filter(|spot| self.is_balanced(&spot.range)));
        self.next_id = self.next_id.wrapping_add(1);
        let new = Placement::Probed { id: self.next_id, spots: Vec::new(), caution: self.scope.caution };
        if let Placement::Probed { spots: all, .. } = self.module.probes.entry(site.clone()).or_insert(new) {
            all.extend(spots);
        }
        site
    }

    /// In a macro's definition, what parses as one expression may begin inside a repetition and end outside it.
    fn is_balanced(&self, range: &Range<usize>) -> bool {
        if !self.scope.is_in_a_macro_definition {
            return true;
        }
        let mut depth = 0;
        let stays_inside = self.module.source.texts_in(range).all(|token| {
            depth += nesting(token);
            depth >= 0
        });
        stays_inside && depth == 0
    }

    fn compiled(&mut self, range: &Range<usize>, probe: Probe, conditions: Vec<String>) -> Site {
        let site = self.site(range, probe);
        self.module.probes.insert(site.clone(), Placement::Compiled(conditions));
        site
    }

    /// Reads a node's attributes, and adds its `cfg` predicates to the scope.
    fn attributes(&mut self, number: usize, syntax: &SyntaxNode) -> Attributed {
        let all = attributes::of(syntax);
        let mut cfgs = String::new();
        for attribute in &all {
            let range = self.in_file(attribute.range.clone());
            if attribute.is_inert() {
                self.ignore(&range);
                continue;
            }
            self.detail(number).attributes.push(attribute.text());
            if let Some(predicate) = attribute.condition() {
                cfgs += &format!("{} ", self.module.source.on_one_line(&range));
                self.require(number, &range, predicate);
            }
        }
        Attributed { all, cfgs }
    }

    /// Says that a node is compiled only if the predicate that is written in `range` holds.
    fn require(&mut self, number: usize, range: &Range<usize>, predicate: String) {
        // What rustdoc compiles to find its tests is built wherever the other tests are.
        let predicate = if predicate == "doctest" { "test".to_owned() } else { predicate };
        let platform = attributes::is_about_the_platform(&predicate).then(|| {
            let with = |last: String| [self.scope.conditions.clone(), vec![last]].concat();
            let (holds, fails) = (with(predicate.clone()), with(format!("not({predicate})")));
            PlatformGuard {
                code: format!("cfg({predicate})"),
                needs: true,
                open: self.compiled(range, Probe::IfTrue, holds),
                shut: self.compiled(range, Probe::IfFalse, fails),
                is_inside: false,
            }
        });
        if predicate != "test" {
            self.node(number)
                .built_if
                .push(BuildCondition { wording: attributes::wording(&predicate), platform });
        }
        self.scope.conditions.push(predicate);
    }
}

/// Leaves out `pub`, with the parentheses that may follow it.
fn without_visibility<'a>(tokens: &[&'a str]) -> Vec<&'a str> {
    let Some(start) = tokens.iter().position(|token| *token == "pub") else { return tokens.to_vec() };
    let length = match tokens[start + 1..] {
        ["(", "crate" | "super" | "self" | "in", ..] => {
            1 + tokens[start..].iter().take_while(|token| **token != ")").count()
        }
        _ => 1,
    };
    tokens[..start].iter().chain(tokens.iter().skip(start + length)).copied().collect()
}

fn spot(range: Range<usize>, form: Form) -> Spot {
    Spot { range, form }
}

/// A statement's probe, at one offset.
fn spot_at(offset: usize, attributes: &str) -> Spot {
    spot(offset..offset, Form::Statement(attributes.to_owned()))
}
