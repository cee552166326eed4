//! Inserts probes into a file's text. Lines, function names and TypeScript's narrowing stay as they were.

use std::cmp::Reverse;

use oxc_span::Span;

use super::module::Module;
use super::source::{Lines, is_typescript};
use crate::model::{Mutant, Probe, Site};

/// Babel lets a hoisted `jest.mock` factory name what starts with `__cov`, and nothing else of ours.
const MAP: &str = "__cov_verdiff";

/// Makes a value wrong but keeps its type where it can, so that an assertion fails sooner than the code.
const ALTERED: &str = "(it)=>typeof it=='number'?it+1:typeof it=='string'?it+'X':typeof it=='boolean'||it==null?!it:\
                       Array.isArray(it)&&it.length?it.slice(0,-1):undefined";

/// Of insertions at one offset, the outer come first.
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
}

/// Where a statement can be put.
#[derive(Clone, Copy, Debug)]
pub enum Spot {
    At(u32),
    /// Before a statement that is the whole body of an `if` or a loop, without braces.
    Bare(Span),
}

impl Spot {
    pub fn insert(self, before: &'static str) -> Vec<Insertion> {
        let statement =
            |at| Insertion { layer: Layer::Statement, ..Insertion::around(Span::empty(at), before, "") };
        match self {
            Self::At(at) => vec![statement(at)],
            Self::Bare(range) => {
                vec![
                    Insertion { layer: Layer::Block, ..Insertion::around(range, "{", "}") },
                    statement(range.start),
                ]
            }
        }
    }

    pub fn probe(self) -> Vec<Insertion> {
        self.insert(";HIT;")
    }
}

impl Insertion {
    pub fn around(range: Span, before: &'static str, after: &'static str) -> Self {
        Self { range, layer: Layer::Expression, before, after, name: Span::default() }
    }

    /// Is hit if the name at the head of an optional chain has a value.
    pub fn unless_nullish(chain: Span, name: Span) -> Self {
        Self { name, ..Self::around(chain, "(NAME===null||NAME===void 0||(HIT),", ")") }
    }

    pub fn as_no_arguments(at: u32, is_typescript: bool) -> Self {
        Self::around(Span::empty(at), if is_typescript { "...(HIT,[] as [])" } else { "...(HIT,[])" }, "")
    }

    /// A literal `true` or `false` after `&&` or `||` is what keeps a condition narrowing its types.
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

fn global(path: &str) -> &'static str {
    if is_typescript(path) { "(globalThis as any)" } else { "/** @type {any} */(globalThis)" }
}

/// Each insertion comes with what its `HIT` and `FLAG` stand for.
fn splice(text: &str, insertions: &[(Insertion, String, String)]) -> String {
    let mut pieces = Vec::new();
    for (number, (it, hit, flag)) in insertions.iter().enumerate() {
        let fill = |template: &str| {
            template.replace("HIT", hit).replace("FLAG", flag).replace("NAME", it.name.source_text(text))
        };
        let nesting = (it.range.start, it.layer, Reverse(it.range.end), number);
        pieces.push(((it.range.start, Some(nesting), Reverse(nesting)), fill(it.before)));
        // What closes at an offset comes before what opens there, the innermost first.
        pieces.push(((it.range.end, None, Reverse(nesting)), fill(it.after)));
    }
    pieces.sort();
    let (mut spliced, mut done) = (String::new(), 0);
    for ((offset, ..), piece) in pieces {
        spliced += &text[done..offset as usize];
        spliced += &piece;
        done = offset as usize;
    }
    spliced + &text[done..]
}

/// `text` is what `module` was lowered from. Each site comes with its slot.
pub fn probed(text: &str, module: &Module, sites: &[(usize, &Site)]) -> String {
    let path = &module.outline.file;
    let shared = format!("{}.__verdiff__||[]", global(path));
    // A global is slow to read in jest's contexts, so the file keeps the map. A function that runs
    // before the file's first line, or is sent elsewhere as text, has no such variable.
    let map = format!("(typeof {MAP}==\"object\"?{MAP}:{shared})");
    let annotation = if is_typescript(path) { ":any" } else { "" };
    let keep = format!("var {MAP}{annotation}={shared};void {MAP}");
    let mut insertions = vec![(Spot::At(module.start).probe()[0], keep, String::new())];
    for (slot, site) in sites {
        let each = module.probes.get(site).into_iter().flatten();
        insertions.extend(each.map(|it| (*it, format!("{map}[{slot}]=1"), format!("{map}.case{slot}"))));
    }
    splice(text, &insertions)
}

pub fn mutated(text: &str, mutant: &Mutant) -> Option<String> {
    let range = Lines::new(text).range(mutant.span)?;
    let (before, after) = (text.get(..range.start as usize)?, text.get(range.end as usize..)?);
    // The space parts it from a keyword, as in `return!done`.
    Some(if mutant.is_last_resort() {
        format!("{before} ({ALTERED})(({})){after}", mutant.original)
    } else {
        format!("{before} {}{after}", mutant.replacement())
    })
}

/// Makes a mutated file fit to run: its loops can be broken off, and its types go unchecked.
pub fn guarded(text: &str, module: &Module) -> String {
    let tick = format!("({}.__verdiff_tick__||Number)()", global(&module.outline.file));
    let bodies = module.loops.iter().filter_map(|site| module.probes.get(site)).flatten();
    let text = splice(text, &Vec::from_iter(bodies.map(|it| (*it, tick.clone(), String::new()))));
    let start = if text.starts_with("#!") { text.find('\n').map_or(text.len(), |at| at + 1) } else { 0 };
    let pragma = if is_typescript(&module.outline.file) { "// @ts-nocheck\n" } else { "" };
    format!("{}{pragma}{}", &text[..start], &text[start..])
}
