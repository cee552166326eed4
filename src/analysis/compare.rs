//! Turns the two outlines of each changed file into statements that must run, and branches that must be taken.

pub mod excerpts;
mod successors;

use std::collections::HashMap;

use successors::Successors;

use super::outline::{Node, Outline, Part, PartKind, Shape, executed};
use super::pairing::{Pairing, pair};
use super::rules::platform;
use crate::model::{
    Branch, Criterion, Execution, Obligation, ObligationKind, Removal, Side, Site, Span, Statement, Status,
    WayIn,
};

/// How many of a new statement's neighbours are searched for one that the base has too.
const MOST_NEIGHBOURS: usize = 64;

/// One changed file. A side on which it does not exist has an outline with no statements.
pub struct Compared {
    pub base: Outline,
    pub candidate: Outline,
    pub pairing: Pairing,
}

impl Compared {
    pub fn new(base: Outline, candidate: Outline) -> Self {
        Self { pairing: pair(&base, &candidate), base, candidate }
    }

    pub fn on(&self, side: Side) -> &Outline {
        match side {
            Side::Base => &self.base,
            Side::Candidate => &self.candidate,
        }
    }

    /// Whether a node of the candidate has moved. A clause moves with the statement that it is part of.
    pub fn has_moved(&self, number: usize) -> bool {
        let node = &self.candidate.nodes[number];
        self.pairing.moved[number] || (node.shape == Shape::Clause && self.pairing.moved[node.parent])
    }

    /// The node of the base that a node of the candidate was.
    pub fn predecessor(&self, number: usize) -> Option<&Node> {
        self.pairing.base_of[number].map(|was| &self.base.nodes[was])
    }
}

/// A node of the candidate that is new, moved or edited, with the node of the base that it was.
#[derive(Clone, Copy, Debug)]
pub struct Edit {
    pub base: Option<usize>,
    pub candidate: usize,
}

/// What the change did to a statement, in terms of the outlines' nodes.
#[derive(Clone, Copy, Debug)]
pub enum Difference {
    Changed(Edit),
    Removed { base: usize },
}

impl Difference {
    /// The node that stands for the statement, and its side: the candidate's, unless it was removed.
    pub fn node(self) -> (Side, usize) {
        match self {
            Self::Changed(edit) => (Side::Candidate, edit.candidate),
            Self::Removed { base } => (Side::Base, base),
        }
    }

    /// The statement's node on the base, unless it is new.
    pub fn base(self) -> Option<usize> {
        match self {
            Self::Changed(edit) => edit.base,
            Self::Removed { base } => Some(base),
        }
    }
}

/// A statement whose obligations the rules may still add to or excuse.
pub struct Draft {
    /// The place of its file among those compared.
    pub file: usize,
    /// `None` if the change left the statement alone.
    pub difference: Option<Difference>,
    /// The parts of a changed statement that the change left alone.
    pub untouched: Vec<Span>,
    pub statement: Statement,
}

impl Draft {
    /// `None` unless the statement is new, moved or edited.
    pub fn edit(&self) -> Option<Edit> {
        match self.difference? {
            Difference::Changed(edit) => Some(edit),
            Difference::Removed { .. } => None,
        }
    }
}

pub fn statement(
    outline: &Outline,
    number: usize,
    status: Status,
    obligations: Vec<Obligation>,
) -> Statement {
    let node = &outline.nodes[number];
    let mut blocks_around = outline.ancestors(number).take_while(|block| block.shape != Shape::Function);
    let guard = blocks_around.find_map(|block| block.guard.clone());
    let mut conditions = guard.iter().chain(node.parts.iter().map(|part| &part.text));
    Statement {
        status,
        file: outline.file.to_string(),
        span: node.span,
        role: node.role,
        depends_on_platform: conditions.any(|condition| platform::is_asked_about(condition)),
        digest: format!("{} {:x}", outline.qualified_name(number), node.own),
        function: outline.function_around(number),
        guard,
        way_in: if status == Status::Kept { WayIn::default() } else { outline.way_in(number) },
        platform_guards: Vec::new(),
        obligations,
        mutants: Vec::new(),
        pieces: Vec::new(),
        replaces: None,
        before: None,
    }
}

/// One draft for each statement of the candidate, and for each statement of the base that is gone.
pub fn drafts(files: &[&Compared]) -> Vec<Draft> {
    let mut drafts = Vec::new();
    let mut successors = Successors::new(files);
    for (file, compared) in files.iter().enumerate() {
        let unpaired = successors.sort_out(file);
        for base in unpaired.gone {
            if let Some(statement) = removed(&compared.base, base) {
                let difference = Some(Difference::Removed { base });
                drafts.push(Draft { file, difference, untouched: Vec::new(), statement });
            }
        }
        let moved_nodes = unpaired.moved.into_iter().map(|number| &compared.base.nodes[number]);
        let moved: HashMap<u64, &Node> = moved_nodes.map(|node| (node.own, node)).collect();
        let numbers = 0..compared.candidate.nodes.len();
        drafts.extend(numbers.filter_map(|number| candidate_draft(file, compared, number, &moved)));
    }
    drafts
}

/// `moved` holds the base's nodes that went to another block unchanged, by their hash.
fn candidate_draft(
    file: usize,
    compared: &Compared,
    number: usize,
    moved: &HashMap<u64, &Node>,
) -> Option<Draft> {
    let outline = &compared.candidate;
    let node = &outline.nodes[number];
    let site = node.site.as_ref()?;
    let predecessor = compared.predecessor(number);
    let is_in_place = predecessor.is_some() && !compared.has_moved(number);
    if let Some(before) = predecessor
        && is_in_place
        && before.own == node.own
    {
        let statement = kept(outline, number, before, site);
        return Some(Draft { file, difference: None, untouched: Vec::new(), statement });
    }

    let before = predecessor.or_else(|| moved.get(&node.own).copied());
    let mut known_parts: Vec<u64> = before.iter().flat_map(|old| &old.parts).map(|part| part.hash).collect();
    let mut obligations = vec![execution(outline, number, site)];
    let mut untouched = Vec::new();
    for (place, part) in node.parts.iter().enumerate() {
        // In a new place, a branch's own condition meets other values.
        let is_moved_condition = !is_in_place && place == 0 && node.guard.is_some();
        match known_parts.iter().position(|&hash| hash == part.hash) {
            Some(known) if !is_moved_condition => {
                known_parts.swap_remove(known);
                if let PartKind::Skippable { site, .. } = &part.way {
                    untouched.push(site.span);
                }
            }
            _ => obligations.extend(branches(part)),
        }
    }
    let mut statement = statement(outline, number, Status::Changed, obligations);
    statement.before = touched(compared, number).map(Box::new);
    statement.replaces = predecessor.map(|old| old.span);
    let edit = Edit { base: compared.pairing.base_of[number], candidate: number };
    Some(Draft { file, difference: Some(Difference::Changed(edit)), untouched, statement })
}

fn execution(outline: &Outline, number: usize, site: &Site) -> Obligation {
    let in_function = outline.is_in_function(number);
    let code = outline.nodes[number].text.clone();
    let execution = if in_function { Execution::InFunction { code } } else { Execution::AtLoad { code } };
    Obligation::new(ObligationKind::Execution(execution), executed(site, in_function))
}

fn branches(part: &Part) -> Vec<Obligation> {
    let obligation =
        |branch, site| Obligation::new(ObligationKind::Branch(branch), executed(site, part.in_function));
    let code = || part.text.clone();
    match &part.way {
        PartKind::Condition { if_true, if_false } => vec![
            obligation(Branch::Condition { code: code(), value: true }, if_true),
            obligation(Branch::Condition { code: code(), value: false }, if_false),
        ],
        PartKind::Skippable { what, site } => {
            vec![obligation(Branch::Part { what: (*what).to_owned(), code: code() }, site)]
        }
    }
}

fn removed(base: &Outline, number: usize) -> Option<Statement> {
    let node = &base.nodes[number];
    let site = match node.shape {
        Shape::Filler => None,
        // A clause that does nothing still decides what happens.
        Shape::Clause if base.is_empty(number) && node.site.is_some() => node.entry.as_ref(),
        _ => node.site.as_ref(),
    }?;
    let met_by = executed(site, base.is_in_function(number));
    let kind = ObligationKind::Removal(Removal::Statement { code: node.text.clone() });
    Some(statement(base, number, Status::Removed, vec![Obligation::new(kind, met_by)]))
}

/// The statement of the base that a test must execute to notice a changed one.
fn touched(compared: &Compared, changed: usize) -> Option<Statement> {
    let number = compared.pairing.base_of[changed].or_else(|| neighbour_on_base(compared, changed))?;
    let node = &compared.base.nodes[number];
    let met_by = match &node.entry {
        Some(entry) if node.shape == Shape::Function => Criterion::Witnessed(entry.clone()),
        _ => executed(node.site.as_ref()?, compared.base.is_in_function(number)),
    };
    let kind = ObligationKind::Execution(Execution::Touched { code: node.text.clone() });
    Some(statement(&compared.base, number, Status::Removed, vec![Obligation::new(kind, met_by)]))
}

/// The base's statement next to which a new one was put in a function: the one after it, or else before it.
fn neighbour_on_base(compared: &Compared, added: usize) -> Option<usize> {
    let Compared { base, candidate, pairing } = compared;
    if !candidate.is_in_function(added) {
        return None;
    }
    let siblings = &candidate.nodes[candidate.nodes[added].parent].children;
    let (before, after) = siblings.split_at(siblings.binary_search(&added).ok()?);
    let neighbours = after.iter().chain(before.iter().rev()).take(MOST_NEIGHBOURS);
    neighbours.filter_map(|&sibling| pairing.base_of[sibling]).find(|&was| base.nodes[was].site.is_some())
}

/// A statement that the change left alone must go on running, if it ran on the base as `before`.
pub fn kept(candidate: &Outline, number: usize, before: &Node, site: &Site) -> Statement {
    let kind = ObligationKind::StillRuns { code: candidate.nodes[number].text.clone() };
    let given = before.site.as_ref().map(|site| executed(site, candidate.is_in_function(number)));
    let still_runs = Obligation { kind, met_by: Criterion::Ran(site.clone()), given };
    statement(candidate, number, Status::Kept, vec![still_runs])
}
