//! Turns two outlines of each changed file into the obligations that all languages share.

mod successors;

use std::collections::HashMap;

use super::outline::{Node, Outline, Part, PartKind, Shape, executed};
use super::pairing::{Pairing, pair};
use crate::model::{
    Analysis, Branch, Criterion, Execution, Mutant, Obligation, ObligationKind, Removal, Role, Site, Span,
    Statement, Status,
};

use successors::Successors;

/// One changed file. A side on which it does not exist has an outline with no statements.
pub struct Compared {
    pub old: Outline,
    pub new: Outline,
    pub pairing: Pairing,
}

impl Compared {
    pub fn new(old: Outline, new: Outline) -> Self {
        Self { pairing: pair(&old, &new), old, new }
    }

    /// A clause moves with the statement that it is part of.
    fn has_moved(&self, new: usize) -> bool {
        let node = &self.new.nodes[new];
        self.pairing.moved[new] || (node.shape == Shape::Clause && self.pairing.moved[node.parent])
    }

    /// The base's sites through which control gets to where a new node stands.
    pub fn way_in(&self, new: usize) -> Option<&Site> {
        let mut at = new;
        while at != 0 {
            let old = self.pairing.old_of[at].map(|old| &self.old.nodes[old]);
            let is_in_place = !self.has_moved(at) && self.new.nodes[at].shape != Shape::Clause;
            let site = old.and_then(|old| {
                if at == new { old.site.as_ref().filter(|_| is_in_place) } else { old.entry.as_ref() }
            });
            if site.is_some() {
                return site;
            }
            at = self.new.nodes[at].parent;
        }
        None
    }
}

/// A statement with the shared obligations, for its language to add to or to excuse.
pub struct Draft {
    /// The place of its file among those compared.
    pub file: usize,
    pub old: Option<usize>,
    pub new: Option<usize>,
    /// Parts that the change left alone.
    untouched: Vec<Span>,
    pub statement: Statement,
}

impl Draft {
    pub fn mutate(&mut self, mutants: Vec<Mutant>) {
        let is_within = |inner: Span, outer: &Span| {
            (outer.line, outer.column) <= (inner.line, inner.column)
                && (inner.end_line, inner.end_column) <= (outer.end_line, outer.end_column)
        };
        let is_touched = |mutant: &Mutant| !self.untouched.iter().any(|part| is_within(mutant.span, part));
        // What needs only to load has no witness that could notice a mutant.
        let has_witnesses =
            self.statement.obligations.iter().any(|it| !matches!(it.met_by, Criterion::Ran(_)));
        self.statement.mutants = mutants.into_iter().filter(|it| has_witnesses && is_touched(it)).collect();
    }
}

pub fn statement(
    outline: &Outline,
    number: usize,
    status: Status,
    obligations: Vec<Obligation>,
) -> Statement {
    let node = &outline.nodes[number];
    let within = outline.ancestors(number).take_while(|it| it.shape != Shape::Function);
    let guard = within.filter_map(|it| it.guard.clone()).next();
    let depends_on_platform = guard.iter().chain(node.parts.iter().map(|part| &part.text)).any(|condition| {
        ["platform", "version", "os.name", "ImportError", "WIN"].iter().any(|sign| condition.contains(sign))
    });
    let digest = format!("{} {:x}", outline.qualified_name(number), node.own);
    let (file, function) = (outline.file.to_string(), outline.function_around(number));
    Statement {
        status,
        file,
        span: node.span,
        role: Role::Source,
        depends_on_platform,
        digest,
        function,
        guard,
        obligations,
        mutants: Vec::new(),
        before: None,
    }
}

pub fn drafts(files: &[Compared]) -> Vec<Draft> {
    let (mut drafts, mut successors) = (Vec::new(), Successors::new(files));
    for (file, compared) in files.iter().enumerate() {
        let Compared { old, new, pairing } = compared;
        let (moved, gone) = successors.sort_out(file);
        let departed: HashMap<u64, &Node> =
            moved.into_iter().map(|it| (old.nodes[it].own, &old.nodes[it])).collect();
        for number in gone {
            let draft =
                |statement| Draft { file, old: Some(number), new: None, untouched: Vec::new(), statement };
            drafts.extend(removed(old, number).map(draft));
        }
        for (number, node) in new.nodes.iter().enumerate() {
            let Some(site) = &node.site else { continue };
            let was = pairing.old_of[number];
            let in_place = was.filter(|_| !compared.has_moved(number)).map(|was| &old.nodes[was]);
            let (mut statement, untouched) = match in_place {
                Some(before) if before.own == node.own => (kept(new, number, before, site), Vec::new()),
                _ => {
                    let before = was.map(|was| &old.nodes[was]).or(departed.get(&node.own).copied());
                    changed(new, number, before, in_place.is_some(), site)
                }
            };
            if statement.status == Status::Changed {
                statement.before = touched(compared, number).map(Box::new);
            }
            drafts.push(Draft { file, old: was, new: Some(number), untouched, statement });
        }
    }
    drafts
}

fn removed(old: &Outline, number: usize) -> Option<Statement> {
    let node = &old.nodes[number];
    let is_empty = node.children.iter().all(|&child| old.nodes[child].shape == Shape::Filler);
    let site = match node.shape {
        Shape::Filler => None,
        // A clause that does nothing still decides what happens.
        Shape::Clause if is_empty && node.site.is_some() => node.entry.as_ref(),
        _ => node.site.as_ref(),
    }?;
    let need = executed(site, old.is_in_function(number));
    let kind = ObligationKind::Removal(Removal::Statement { code: node.text.clone() });
    Some(statement(old, number, Status::Removed, vec![Obligation::new(kind, need)]))
}

/// The statement of the base that a test must execute to notice a changed one.
fn touched(compared: &Compared, new: usize) -> Option<Statement> {
    let old = compared.pairing.old_of[new].or_else(|| {
        let siblings = &compared.new.nodes[compared.new.nodes[new].parent].children;
        let place = siblings.binary_search(&new).ok().filter(|_| compared.new.is_in_function(new))?;
        let neighbours = siblings[place..].iter().chain(siblings[..place].iter().rev());
        neighbours
            .take(64)
            .find_map(|&it| compared.pairing.old_of[it].filter(|&old| compared.old.nodes[old].site.is_some()))
    })?;
    let node = &compared.old.nodes[old];
    let need = match &node.entry {
        Some(entry) if node.shape == Shape::Function => Criterion::Witnessed(entry.clone()),
        _ => executed(node.site.as_ref()?, compared.old.is_in_function(old)),
    };
    let kind = ObligationKind::Execution(Execution::Touched { code: node.text.clone() });
    Some(statement(&compared.old, old, Status::Removed, vec![Obligation::new(kind, need)]))
}

pub fn kept(new: &Outline, number: usize, before: &Node, site: &Site) -> Statement {
    let kind = ObligationKind::StillRuns { code: new.nodes[number].text.clone() };
    let given = before.site.as_ref().map(|site| executed(site, new.is_in_function(number)));
    let drift = Obligation { kind, met_by: Criterion::Ran(site.clone()), given };
    statement(new, number, Status::Kept, vec![drift])
}

/// The obligations that keep every statement of an unchanged file running.
pub fn watch_for_drift(outline: &Outline, analysis: &mut Analysis) {
    for (number, node) in outline.nodes.iter().enumerate() {
        analysis.statements.extend(node.site.as_ref().map(|site| kept(outline, number, node, site)));
    }
}

fn changed(
    new: &Outline,
    number: usize,
    before: Option<&Node>,
    in_place: bool,
    site: &Site,
) -> (Statement, Vec<Span>) {
    let (node, in_function) = (&new.nodes[number], new.is_in_function(number));
    let code = node.text.clone();
    let execution = if in_function { Execution::InFunction { code } } else { Execution::AtLoad { code } };
    let mut obligations =
        vec![Obligation::new(ObligationKind::Execution(execution), executed(site, in_function))];
    let mut old_parts: Vec<u64> = before.iter().flat_map(|it| &it.parts).map(|part| part.hash).collect();
    let mut untouched = Vec::new();
    for (place, part) in node.parts.iter().enumerate() {
        // In a new place, a branch's own condition meets other values.
        let steers = !in_place && place == 0 && node.guard.is_some();
        match old_parts.iter().position(|&hash| hash == part.hash).filter(|_| !steers) {
            Some(at) => {
                old_parts.swap_remove(at);
                if let PartKind::Skippable { site, .. } = &part.way {
                    untouched.push(site.span);
                }
            }
            None => obligations.extend(ways(part)),
        }
    }
    (statement(new, number, Status::Changed, obligations), untouched)
}

fn ways(part: &Part) -> Vec<Obligation> {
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
