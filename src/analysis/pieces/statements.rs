//! Gives each changed statement the ways to take it back, for the case that no probe can prove it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use super::MOST_PIECES;
use super::entries::{self, Difference, Entry, Kind};
use super::layout::{Extent, Layout, Mention};
use super::text::Lines;
use crate::model::text::quote;
use crate::model::{
    Declaration, Edit, Obligation, ObligationKind, PerSide, Piece, Revert, Side, Span, Statement, Syntax,
};

/// One version of a file of code.
pub struct Code<'a> {
    /// Without a byte order mark, as spans count.
    text: &'a str,
    /// The length of that mark.
    skipped: usize,
    lines: Lines,
    layout: Layout,
    /// The place in the layout of the statement that starts at each offset.
    starting_at: HashMap<usize, usize>,
    /// For each statement, the place of the one that holds it.
    parents: Vec<Option<usize>>,
}

impl<'a> Code<'a> {
    pub fn read(contents: &'a [u8], layout: impl FnOnce(&str) -> Option<Layout>) -> Option<Self> {
        let whole = str::from_utf8(contents).ok()?;
        let text = whole.strip_prefix('\u{feff}').unwrap_or(whole);
        let layout = layout(text)?;
        let (starting_at, parents) = (starts_of(&layout.statements), parents_of(&layout.statements));
        let lines = Lines::new(text.as_bytes());
        Some(Self { text, skipped: whole.len() - text.len(), lines, layout, starting_at, parents })
    }

    fn extent(&self, start: usize) -> Option<&Extent> {
        Some(&self.layout.statements[*self.starting_at.get(&start)?])
    }

    /// The bytes of a statement's span, and of its decorators.
    fn range(&self, span: Span) -> Option<Range<usize>> {
        let range = self.lines.range(span)?;
        let start = self.extent(range.start).map_or(range.start, |extent| extent.range.start);
        self.text.get(start..range.end).and(Some(start..range.end))
    }

    /// The statements that hold an offset, the innermost first.
    fn around(&self, offset: usize) -> impl Iterator<Item = &Extent> {
        let statements = &self.layout.statements;
        let last = statements.partition_point(|extent| extent.range.start <= offset).checked_sub(1);
        let outwards = std::iter::successors(last, |&place| self.parents[place]);
        outwards.map(|place| &statements[place]).filter(move |extent| extent.range.contains(&offset))
    }
}

/// Where two statements start at one offset, the outer one counts.
fn starts_of(statements: &[Extent]) -> HashMap<usize, usize> {
    let numbered = statements.iter().enumerate().rev();
    numbered
        .flat_map(|(place, extent)| [(extent.range.start, place), (extent.after_decorators, place)])
        .collect()
}

fn parents_of(statements: &[Extent]) -> Vec<Option<usize>> {
    let mut parents = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    for (place, extent) in statements.iter().enumerate() {
        while open.pop_if(|outer| statements[*outer].range.end <= extent.range.start).is_some() {}
        parents.push(open.last().copied());
        open.push(place);
    }
    parents
}

/// A changed file of source.
pub struct Source<'a> {
    /// Its place in the change.
    number: usize,
    base: Option<Code<'a>>,
    candidate: Code<'a>,
    /// By the offset at which each starts.
    changed: BTreeMap<usize, Changed>,
}

/// Where a changed statement is, or only its header if it has a body.
struct Changed {
    range: Range<usize>,
    /// The same for the statement of the base that it replaces.
    old: Option<Range<usize>>,
}

impl<'a> Source<'a> {
    pub fn new(
        number: usize,
        base: Option<Code<'a>>,
        candidate: Code<'a>,
        statements: &[&Statement],
    ) -> Self {
        let mut source = Self { number, base, candidate, changed: BTreeMap::new() };
        for statement in statements {
            if let Some(changed) = source.place(statement) {
                source.changed.entry(changed.range.start).or_insert(changed);
            }
        }
        source
    }

    fn place(&self, statement: &Statement) -> Option<Changed> {
        let old = match statement.replaces {
            Some(span) => Some(self.base.as_ref()?.range(span)?),
            None => None,
        };
        Some(Changed { range: self.candidate.range(statement.span)?, old })
    }

    fn revert(&self, edits: impl IntoIterator<Item = Edit>) -> Revert {
        let skipped = self.candidate.skipped;
        let shifted =
            |edit: Edit| Edit { range: edit.range.start + skipped..edit.range.end + skipped, ..edit };
        Revert::editing(self.number, edits.into_iter().map(shifted).collect())
    }

    fn removal(&self, extent: &Extent) -> Revert {
        self.revert([Edit::new(extent.range.clone(), extent.filler)])
    }

    fn blanking(&self, value: &Range<usize>) -> Revert {
        self.revert([Edit::new(value.clone(), self.candidate.layout.no_value)])
    }

    /// The ways to spoil a value, which a test can notice only if the value is read.
    fn spoiling(&self, value: &Range<usize>) -> Vec<Revert> {
        let useless = self.revert([Edit::new(value.clone(), self.candidate.layout.useless_value)]);
        vec![useless, self.blanking(value)]
    }

    /// A default is a piece by itself: the rest of its signature must stay for the body to work.
    fn default(&self, declaration: &Declaration) -> Option<Piece> {
        let Declaration::Default { name, value, replaces, .. } = declaration else { return None };
        let range = self.candidate.range(*value)?;
        let old = replaces.zip(self.base.as_ref()).and_then(|(old, base)| Some(&base.text[base.range(old)?]));
        let reverts = Vec::from_iter(old.map(|old| self.revert([Edit::new(range.clone(), old)])));
        let piece = self.piece(Side::Candidate, &range, reverts, self.spoiling(&range));
        Some(Piece { name: format!("the default of {}", quote(name)), ..piece })
    }

    fn is_new(&self, extent: &Extent) -> bool {
        self.changed.get(&extent.range.start).is_some_and(|changed| changed.old.is_none())
    }

    /// Whether another changed statement lies within the range, as the body of a callback may.
    fn holds_another(&self, range: &Range<usize>, own: &Changed) -> bool {
        self.changed.range(range.clone()).any(|(start, _)| *start != own.range.start)
    }

    fn piece(&self, side: Side, range: &Range<usize>, reverts: Vec<Revert>, erasures: Vec<Revert>) -> Piece {
        let code = match &self.base {
            Some(base) if side == Side::Base => base,
            _ => &self.candidate,
        };
        let shown = quote(&code.text[range.clone()]);
        let name = if side == Side::Base { format!("the removal of {shown}") } else { shown };
        Piece { name, side, lines: Some(code.lines.of(range)), reverts, erasures, syntax: Syntax::Known }
    }
}

/// How much goes when a use of a name is taken back.
#[derive(Clone, Copy, PartialEq)]
enum Breadth {
    OptionalPart,
    Statement,
}

/// All changed files of source, since a name that one defines may be used in another.
pub struct Sources<'a> {
    /// By each name, where the changed statements mention it.
    mentions: HashMap<&'a str, Vec<(&'a Source<'a>, &'a Mention)>>,
}

impl<'a> Sources<'a> {
    pub fn new(sources: impl IntoIterator<Item = &'a Source<'a>>) -> Self {
        let mut mentions: HashMap<&str, Vec<_>> = HashMap::new();
        for source in sources {
            for mention in &source.candidate.layout.mentions {
                let nearest = source.changed.range(..=mention.offset).next_back();
                if nearest.is_some_and(|(_, changed)| changed.range.contains(&mention.offset)) {
                    mentions.entry(&mention.name).or_default().push((source, mention));
                }
            }
        }
        Self { mentions }
    }

    /// There are none if the statement cannot be taken back by itself.
    pub fn pieces(&self, source: &Source, statement: &Statement) -> Vec<Piece> {
        let Some(changed) = source.place(statement) else { return Vec::new() };
        let mut pieces: Vec<Piece> =
            declarations(statement).filter_map(|each| source.default(each)).collect();
        if pieces.is_empty() {
            pieces = self.of_changed(source, &changed, statement);
        }
        if pieces.len() > MOST_PIECES { Vec::new() } else { pieces }
    }

    fn of_changed(&self, source: &Source, changed: &Changed, statement: &Statement) -> Vec<Piece> {
        match (&changed.old, &source.base, source.candidate.extent(changed.range.start)) {
            (Some(old), Some(base), _) => edited(source, changed, base, old, statement),
            (_, _, Some(extent)) if statement.function.is_some() => {
                vec![self.in_function(source, changed, extent)]
            }
            (_, _, Some(extent)) => {
                let is_steps = statement.obligations.iter().any(Obligation::is_about_a_migration_step);
                // Even an only step is named by itself, and not by its list.
                let mut pieces = self.at_load(source, changed, extent, if is_steps { 1 } else { 2 });
                if is_steps {
                    tie_to_later_steps(&mut pieces);
                }
                pieces
            }
            // The header of a new callback is part of the statement that holds it.
            (_, _, None) => match source.changed.range(..changed.range.start).next_back() {
                Some((_, outer)) if outer.range.end >= changed.range.end => {
                    self.of_changed(source, outer, statement)
                }
                _ => Vec::new(),
            },
        }
    }

    /// A new statement outside every function. Each entry is a piece, in a table that has at least `fewest`.
    fn at_load(&self, source: &Source, changed: &Changed, extent: &Extent, fewest: usize) -> Vec<Piece> {
        let ways = self.ways_to_remove(source, extent);
        let removal = Edit::new(extent.range.clone(), extent.filler);
        let additions =
            extent.value.as_ref().map(|value| entries::additions(source.candidate.text, value, removal));
        let Some(additions) = additions.filter(|additions| additions.len() >= fewest) else {
            let erasures = match &extent.value {
                Some(value) if !extent.binds.is_empty() => source.spoiling(&value.value),
                _ => Vec::new(),
            };
            return vec![source.piece(Side::Candidate, &changed.range, ways, erasures)];
        };
        let piece = |addition: Difference| {
            let mut reverts = vec![source.revert(addition.edits)];
            reverts.extend(addition.value.map(|value| source.blanking(&value)));
            source.piece(Side::Candidate, &addition.range, reverts, Vec::new())
        };
        additions.into_iter().map(piece).collect()
    }

    /// Where a new function cannot do without the statement, it is the function's uses that are taken back.
    fn in_function(&self, source: &Source, changed: &Changed, extent: &Extent) -> Piece {
        let around = source.candidate.around(extent.range.start).skip(1);
        let definitions = around.filter(|outer| source.is_new(outer) && !outer.binds.is_empty());
        let disuses: Vec<Revert> = definitions.flat_map(|outer| self.disuses(source, outer)).collect();
        let reverts = [self.ways_to_remove(source, extent), disuses.clone()].concat();
        let erasures = if extent.returns_a_name { disuses } else { Vec::new() };
        source.piece(Side::Candidate, &changed.range, reverts, erasures)
    }

    /// A name that other new code reads cannot just go. It is left to hold nothing, which spares that code.
    fn ways_to_remove(&self, source: &Source, extent: &Extent) -> Vec<Revert> {
        let disuses = self.disuses(source, extent);
        let mut ways = Vec::new();
        if disuses.is_empty() {
            ways.push(source.removal(extent));
        }
        if !extent.binds.is_empty() {
            ways.extend(extent.value.iter().map(|value| source.blanking(&value.value)));
        }
        ways.extend(disuses);
        ways
    }

    /// The ways to take back every new use of what a statement defines, the narrower first.
    fn disuses(&self, source: &Source, definition: &Extent) -> Vec<Revert> {
        let mut ways = Vec::new();
        for breadth in [Breadth::OptionalPart, Breadth::Statement] {
            let mut revert = Revert::default();
            self.take_back_uses(source, definition, breadth, &mut BTreeSet::new(), &mut revert);
            if !revert.is_empty() && !ways.contains(&revert) {
                ways.push(revert);
            }
        }
        ways
    }

    /// `seen` holds the statements, by file and offset, whose uses are already taken back.
    fn take_back_uses(
        &self,
        source: &Source,
        definition: &Extent,
        breadth: Breadth,
        seen: &mut BTreeSet<(usize, usize)>,
        revert: &mut Revert,
    ) {
        if seen.len() >= MOST_TIED_STATEMENTS || !seen.insert((source.number, definition.range.start)) {
            return;
        }
        let mentions = definition.binds.iter().filter_map(|name| self.mentions.get(name.as_str())).flatten();
        for (user, mention) in mentions.take(MOST_TIED_STATEMENTS) {
            if user.number == source.number && definition.range.contains(&mention.offset) {
                continue;
            }
            if let (Breadth::OptionalPart, Some(part)) = (breadth, &mention.optional_part) {
                let rest = &user.candidate.text[part.end..];
                let end = rest.trim_start().strip_prefix(',').map_or(0, |after| rest.len() - after.len());
                revert.include(&user.revert([Edit::deleting(part.start..part.end + end)]));
            } else if let Some(extent) = user.candidate.around(mention.offset).next() {
                revert.include(&user.removal(extent));
                self.take_back_uses(user, extent, breadth, seen, revert);
            }
        }
    }
}

/// Later steps of a migration may crash without an earlier one. It is then taken back together with them.
fn tie_to_later_steps(steps: &mut [Piece]) {
    let mut from_here = Revert::default();
    for (later, step) in steps.iter_mut().rev().enumerate() {
        step.reverts.truncate(1);
        step.reverts.iter().for_each(|revert| from_here.include(revert));
        step.reverts.extend((later > 0).then(|| from_here.clone()));
    }
}

/// No more statements than this are taken back for the sake of one.
const MOST_TIED_STATEMENTS: usize = 20;

fn declarations(statement: &Statement) -> impl Iterator<Item = &Declaration> {
    statement.obligations.iter().filter_map(|obligation| match &obligation.kind {
        ObligationKind::Declaration(declaration) => Some(declaration),
        _ => None,
    })
}

/// An edited statement has a piece for each entry of its table that differs, or else is one piece.
fn edited(
    source: &Source,
    changed: &Changed,
    base: &Code,
    old: &Range<usize>,
    statement: &Statement,
) -> Vec<Piece> {
    let texts = PerSide { base: base.text, candidate: source.candidate.text };
    let whole = Difference {
        kind: Kind::Edited,
        path: String::new(),
        range: changed.range.clone(),
        value: None,
        edits: vec![Edit::new(changed.range.clone(), &base.text[old.clone()])],
    };
    let extent = source.candidate.extent(changed.range.start);
    let values = value_of(base, old).zip(value_of(&source.candidate, &changed.range));
    // The entries of a renamed table are judged under its new name.
    let is_about_entries = declarations(statement).any(|each| matches!(each, Declaration::Member { .. }));
    let differences = match values {
        Some(((old_value, old_rest), (new_value, new_rest))) if old_rest == new_rest || is_about_entries => {
            entries::differences(texts, PerSide { base: old_value, candidate: new_value })
        }
        _ if texts.base[old.clone()] == texts.candidate[changed.range.clone()] => Vec::new(),
        _ => vec![whole],
    };
    let piece = |difference: Difference| {
        // The old text would undo the statements inside too, and their tests would speak for this one.
        if difference.kind == Kind::Edited && source.holds_another(&difference.range, changed) {
            return source.piece(difference.side(), &difference.range, Vec::new(), Vec::new());
        }
        let erasures = match (&difference.value, difference.kind) {
            (Some(value), _) if declarations(statement).any(Declaration::needs_only_a_read) => {
                source.spoiling(value)
            }
            (Some(value), _) => vec![source.blanking(value)],
            (None, Kind::Edited) => Vec::from_iter(extent.map(|extent| source.removal(extent))),
            (None, _) => Vec::new(),
        };
        let reverts = vec![source.revert(difference.edits.clone())];
        source.piece(difference.side(), &difference.range, reverts, erasures)
    };
    differences.into_iter().map(piece).collect()
}

/// A statement's value, and what it says besides, without its spacing.
fn value_of<'a>(code: &'a Code, statement: &Range<usize>) -> Option<(&'a Entry, String)> {
    let value = code.extent(statement.start)?.value.as_ref()?;
    let before = code.text.get(statement.start..value.range.start)?;
    let after = code.text.get(value.range.end..statement.end)?;
    Some((value, [before, after].concat().split_whitespace().collect()))
}
