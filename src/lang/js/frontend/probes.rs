//! Inserts probes into a file's text. Lines, function names and TypeScript's narrowing stay as they were.

mod crashes;

use std::cmp::Reverse;

use oxc_span::Span;

pub use self::crashes::{Ending, Region, Watch};
use super::markup::Framework;
use super::module::Module;
use super::source::{Lines, Source, is_typescript};
use crate::model::{Mutant, Probe, Site};

/// The variable in which a probed file keeps the map of hits. Babel lets a hoisted `jest.mock` factory
/// use an outer variable only if its name has one of a few prefixes, such as `__cov`.
const MAP: &str = "__cov_verdiff";

const STATEMENT_PROBE: &str = ";HIT;";

/// How far out an insertion stands. Of the insertions at one offset, the outer ones come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Layer {
    Block,
    Statement,
    Expression,
}

/// Text to put around a range. In it, `HIT` marks the probe, and `FLAG` is a variable of the probe's own.
#[derive(Clone, Copy, Debug)]
pub struct Insertion {
    range: Span,
    layer: Layer,
    before: &'static str,
    after: &'static str,
    /// The code that `NAME` stands for.
    name: Span,
    /// The number that `POSITION` stands for.
    position: usize,
}

/// Where a statement can be put.
#[derive(Clone, Copy, Debug)]
pub enum Spot {
    /// It can go at this offset.
    At(u32),
    /// It can go before this statement once both are in braces: this is the bare body of an `if` or a loop.
    Bare(Span),
}

impl Spot {
    pub fn insert(self, statement: &'static str) -> Vec<Insertion> {
        match self {
            Self::At(offset) => vec![Insertion::statement(offset, statement)],
            Self::Bare(range) => {
                let braces = Insertion { layer: Layer::Block, ..Insertion::around(range, "{", "}") };
                vec![braces, Insertion::statement(range.start, statement)]
            }
        }
    }

    pub fn probe(self) -> Vec<Insertion> {
        self.insert(STATEMENT_PROBE)
    }
}

impl Insertion {
    pub fn around(range: Span, before: &'static str, after: &'static str) -> Self {
        Self { range, layer: Layer::Expression, before, after, name: Span::default(), position: 0 }
    }

    pub fn statement(offset: u32, statement: &'static str) -> Self {
        Self { layer: Layer::Statement, ..Self::around(Span::empty(offset), statement, "") }
    }

    /// The same, where `NAME` stands for the code at the range.
    pub fn around_a_name(range: Span, before: &'static str, after: &'static str) -> Self {
        Self { name: range, ..Self::around(range, before, after) }
    }

    /// Makes a probe that is hit if the name at the head of an optional chain has a value.
    pub fn unless_nullish(chain: Span, name: Span) -> Self {
        Self { name, ..Self::around(chain, "(NAME===null||NAME===void 0||(HIT),", ")") }
    }

    /// Makes a probe that is hit if the name at the head of an optional chain has no value.
    pub fn if_nullish(chain: Span, name: Span) -> Self {
        Self { name, ..Self::around(chain, "((NAME===null||NAME===void 0)&&(HIT),", ")") }
    }

    /// Makes a probe at the start of a function's body, which is hit if the call left out an argument.
    pub fn if_left_out(offset: u32, position: usize) -> Self {
        Self { position, ..Self::statement(offset, ";if(arguments[POSITION]===void 0)HIT;") }
    }

    /// Makes a probe that shows a value to the runtime. An assignment has the value and the type of its right
    /// side, and TypeScript narrows through it, as it would not through a call.
    pub fn tap(range: Span) -> Self {
        Self::around(range, "(TAP=(", "))")
    }

    /// Makes a probe of a property's name, by writing it as a computed key. Its quotes fit inside an attribute.
    pub fn as_computed_key(property: Span) -> Self {
        Self::around(property, "[(HIT,`", "`)]")
    }

    /// Makes a probe between the parentheses of a call without arguments, which still passes none.
    pub fn as_no_arguments(offset: u32, source: &Source) -> Self {
        let spread = if source.is_typescript() { "...(HIT,[] as [])" } else { "...(HIT,[])" };
        Self::around(Span::empty(offset), spread, "")
    }

    /// Makes a probe around an expression. The literal `true` or `false` in a condition's probe is what
    /// lets TypeScript go on narrowing types by that condition.
    pub fn of(probe: Probe, range: Span) -> Self {
        match probe {
            Probe::IfTrue => Self::around(range, "((", ")&&((HIT)||true))"),
            Probe::IfFalse => Self::around(range, "((", ")||(HIT)&&false)"),
            _ => Self::around(range, "(HIT,", ")"),
        }
    }

    pub fn start(&self) -> u32 {
        self.range.start
    }
}

pub(super) fn global(path: &str) -> &'static str {
    match Framework::of(path) {
        // A Vue template sees only a few globals, and `globalThis` is not among them.
        Some(_) => "Object.constructor(`return this`)()",
        None if is_typescript(path) => "(globalThis as any)",
        None => "/** @type {any} */(globalThis)",
    }
}

/// An insertion with the code that each of its words in capitals stands for.
struct Filled {
    insertion: Insertion,
    words: Vec<(&'static str, String)>,
}

impl Filled {
    fn expand(&self, template: &str, text: &str) -> String {
        let code =
            self.words.iter().fold(template.to_owned(), |code, (word, meaning)| code.replace(word, meaning));
        let code = code.replace("POSITION", &self.insertion.position.to_string());
        code.replace("NAME", self.insertion.name.source_text(text))
    }
}

fn splice(text: &str, insertions: &[Filled]) -> String {
    let mut pieces = Vec::new();
    for (number, filled) in insertions.iter().enumerate() {
        let Insertion { range, layer, before, after, .. } = filled.insertion;
        let outermost_first = (range.start, layer, Reverse(range.end), number);
        let innermost_first = Reverse(outermost_first);
        // What closes at an offset comes before what opens there, as `None` sorts before `Some`.
        pieces.push(((range.start, Some(outermost_first), innermost_first), filled.expand(before, text)));
        pieces.push(((range.end, None, innermost_first), filled.expand(after, text)));
    }
    pieces.sort();
    with_pieces(text, pieces.into_iter().map(|((offset, ..), piece)| (offset, piece)))
}

/// Puts each piece at its offset. They must come in the order of their offsets.
pub(super) fn with_pieces(text: &str, pieces: impl IntoIterator<Item = (u32, String)>) -> String {
    let mut spliced = String::new();
    let mut done = 0;
    for (offset, piece) in pieces {
        spliced += &text[done..offset as usize];
        spliced += &piece;
        done = offset as usize;
    }
    spliced + &text[done..]
}

/// The runtime's name for the values that hit a probe, if the probe looks at one.
fn wanted_value(probe: &Probe) -> Option<&'static str> {
    Some(match probe {
        Probe::IfTrue | Probe::Truthy => "truthy",
        Probe::IfFalse | Probe::Falsy => "falsy",
        Probe::NotFalse => "notFalse",
        Probe::NotTrue => "notTrue",
        Probe::Present => "present",
        Probe::Missing => "missing",
        _ => return None,
    })
}

/// Puts a probe at each site, which comes with its slot in the map. `module` was lowered from `text`.
pub fn probed(text: &str, module: &Module, sites: &[(usize, &Site)]) -> String {
    let path = &module.outline.file;
    let shared = format!("{}.__verdiff__||[]", global(path));
    // A global is slow to read in jest's contexts, so the file keeps the map. A function that runs
    // before the file's first line, or is sent elsewhere as text, has no such variable.
    let mut map = format!("(typeof {MAP}==\"object\"?{MAP}:{shared})");
    let annotation = if is_typescript(path) { ":any" } else { "" };
    let mut insertions = vec![Filled {
        insertion: Insertion::statement(module.start, STATEMENT_PROBE),
        words: vec![("HIT", format!("var {MAP}{annotation}={shared};void {MAP}"))],
    }];
    // The compiler of a component moves code out of the reach of its variables.
    if Framework::of(path).is_some() {
        map = format!("({shared})");
        insertions.clear();
    }
    for (slot, site) in sites {
        let mut words = vec![
            ("HIT", format!("{map}[{slot}]=1")),
            ("FLAG", format!("{map}.case{slot}")),
            ("SLOT", slot.to_string()),
        ];
        let mut found = module.probes.get(site);
        if let Some(wanted) = wanted_value(&site.probe) {
            words.push(("TAP", format!("({}.__verdiff_tap__||{{}}).{wanted}_{slot}", global(path))));
            found = found.or_else(|| module.probes.get(&site.with(Probe::Truthy)));
        }
        insertions
            .extend(found.into_iter().flatten().map(|&insertion| Filled { insertion, words: words.clone() }));
    }
    insertions.extend(crashes::insertions(module, sites, &map));
    splice(&format!("{text}{}", module.appendix), &insertions)
}

/// Applies a mutant to a file's text, unless its span lies outside the text.
pub fn mutated(text: &str, mutant: &Mutant) -> Option<String> {
    let range = Lines::new(text).range(mutant.span)?;
    let before = text.get(..range.start as usize)?;
    let after = text.get(range.end as usize..)?;
    // The space parts it from a keyword, as in `return!done`.
    Some(if mutant.is_last_resort() {
        format!("{before} {}.__verdiff_altered__(({})){after}", global(&mutant.file), mutant.original)
    } else {
        format!("{before} {}{after}", mutant.replacement())
    })
}

/// Makes a mutated or watched file fit to run: its loops can be broken off, and its types go unchecked.
pub fn guarded(text: &str, module: &Module) -> String {
    let tick = format!("({}.__verdiff_tick__||Number)()", global(&module.outline.file));
    let bodies = module.loops.iter().filter_map(|site| module.probes.get(site)).flatten();
    let ticks: Vec<_> =
        bodies.map(|&insertion| Filled { insertion, words: vec![("HIT", tick.clone())] }).collect();
    let text = splice(text, &ticks);
    let start =
        if text.starts_with("#!") { text.find('\n').map_or(text.len(), |newline| newline + 1) } else { 0 };
    let pragma = if is_typescript(&module.outline.file) { "// @ts-nocheck\n" } else { "" };
    format!("{}{pragma}{}", &text[..start], &text[start..])
}

#[cfg(test)]
mod tests;
