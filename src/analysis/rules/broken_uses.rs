//! A use that a checker finds broken on the candidate, and not on the base, must be shown to work.
//!
//! A frontend reports each [`Misuse`] on both sides. This module keeps the new ones, and gives each an
//! obligation that only a passing test which completes the use can meet.

pub mod cycles;

use std::collections::BTreeMap;
use std::mem::discriminant;

use super::Context;
use super::imports::DoubtfulImport;
use crate::analysis::compare;
use crate::analysis::outline::{Node, Outline, PartKind, Shape, executed};
use crate::model::{
    Analysis, BrokenUse, Criterion, Obligation, ObligationKind, Observation, ObservationKind, PerSide, Side,
    Span, Status, UseFault,
};

pub trait Facts {
    fn checker(&self) -> Box<dyn Checker + '_>;
}

/// Looks for uses that cannot work, in one language.
pub trait Checker: cycles::Loading {
    /// The candidate's misuses in the files that the change bears on, and the base's that are like them.
    /// The error says why there is no answer, in words that follow "the type checker".
    fn misuses(&self) -> Result<PerSide<Vec<Misuse>>, String>;

    /// `None` for a file that is missing or does not parse.
    fn outline(&self, side: Side, path: &str) -> Option<Outline>;
}

/// A use that a checker holds to be broken, on one side.
#[derive(Clone, Debug)]
pub struct Misuse {
    pub file: String,
    /// It lies within the statement that makes the use.
    pub span: Span,
    pub broken: BrokenUse,
    pub certainty: Certainty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    Certain,
    /// New code may rely on what no checker sees, such as a mixin's host. So the misuse counts only in a
    /// statement that the base has too, and that the checker accepts there.
    IfItWorkedBefore,
}

/// Whether a variable is named after a class, as `order` and `last_order` are after `Order`.
pub fn is_named_after(variable: &str, class: &str) -> bool {
    let variable = words(variable);
    let class = words(class);
    !class.is_empty() && !variable.is_empty() && (variable.ends_with(&class) || class.ends_with(&variable))
}

/// The words of a name in `snake_case` or `camelCase`, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower_case = false;
    for letter in name.chars() {
        if letter.is_uppercase() && follows_lower_case {
            spaced.push('_');
        }
        follows_lower_case = letter.is_lowercase();
        spaced.extend(letter.to_lowercase());
    }
    spaced.split(['_', '#', '$']).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// `first_file` is a changed file of the language, in whose name a failure of the checker is reported.
pub fn check(context: Context, first_file: &str, imports: &[DoubtfulImport], analysis: &mut Analysis) {
    let checker = &*context.code.checker();
    let mut misuses = checker.misuses().unwrap_or_else(|cause| {
        analysis.observations.push(Observation::new(
            first_file,
            None,
            ObservationKind::UsesUnchecked { cause },
        ));
        PerSide::default()
    });
    misuses.candidate.extend(cycles::misuses(context.project.change(), checker));
    misuses.candidate.extend(imports.iter().filter_map(|import| of_import(import, checker)));
    add_obligations(&misuses, checker, analysis);
}

fn of_import(import: &DoubtfulImport, checker: &dyn Checker) -> Option<Misuse> {
    let outline = checker.outline(Side::Candidate, &import.file)?;
    let holds_it =
        |node: &&Node| node.site.is_some() && (node.span.line..=node.span.end_line).contains(&import.line);
    Some(Misuse {
        file: import.file.clone(),
        span: outline.nodes.iter().rfind(holds_it)?.span,
        broken: BrokenUse { name: import.cause.wanted().to_owned(), fault: UseFault::Unsupplied },
        certainty: Certainty::Certain,
    })
}

fn add_obligations(misuses: &PerSide<Vec<Misuse>>, checker: &dyn Checker, analysis: &mut Analysis) {
    let mut outlines: PerSide<BTreeMap<String, Option<Outline>>> = PerSide::default();
    let mut load = |side: Side, path: &str| {
        outlines[side].entry(path.to_owned()).or_insert_with(|| checker.outline(side, path));
    };
    for side in Side::BOTH {
        misuses[side].iter().for_each(|misuse| load(side, &misuse.file));
    }
    misuses.candidate.iter().for_each(|misuse| load(Side::Base, path_on_base(analysis, &misuse.file)));

    let placed = PerSide::from_fn(|side| {
        let place = |misuse| Placed::new(misuse, &outlines[side]);
        misuses[side].iter().filter_map(place).collect::<Vec<_>>()
    });
    for misuse in &placed.candidate {
        let base = outlines.base[path_on_base(analysis, &misuse.misuse.file)].as_ref();
        if misuse.is_new(base, &placed.base, analysis) {
            misuse.oblige(analysis);
        }
    }
}

fn path_on_base<'a>(analysis: &'a Analysis, path: &'a str) -> &'a str {
    analysis.changed_file(path).and_then(|file| file.on(Side::Base)).unwrap_or(path)
}

fn contains(outer: Span, inner: Span) -> bool {
    let start = (inner.line, inner.column);
    (outer.line, outer.column) <= start && start < (outer.end_line, outer.end_column)
}

/// A misuse, with the statement that it is in.
struct Placed<'a> {
    misuse: &'a Misuse,
    outline: &'a Outline,
    number: usize,
}

impl<'a> Placed<'a> {
    /// `None` if the misuse is in nothing that runs, such as a declaration for type checkers.
    fn new(misuse: &'a Misuse, outlines: &'a BTreeMap<String, Option<Outline>>) -> Option<Self> {
        let outline = outlines[&misuse.file].as_ref()?;
        let holds_it = |node: &Node| node.site.is_some() && contains(node.span, misuse.span);
        Some(Self { misuse, outline, number: outline.nodes.iter().rposition(holds_it)? })
    }

    fn node(&self) -> &'a Node {
        &self.outline.nodes[self.number]
    }

    /// `base` is the outline that this misuse's file has on the base, and `old` are the base's misuses.
    fn is_new(&self, base: Option<&Outline>, old: &[Placed], analysis: &Analysis) -> bool {
        let is_kept = base.is_some_and(|base| base.nodes.iter().any(|node| node.own == self.node().own));
        if self.misuse.certainty == Certainty::IfItWorkedBefore && !is_kept {
            return false;
        }
        let is_in_changed_file = analysis.changed_file(&self.misuse.file).is_some();
        !old.iter().filter(|old| self.is_like(old)).any(|old| {
            let has_same_text = old.node().own == self.node().own;
            if analysis.renamed(&old.misuse.file) != self.misuse.file {
                // The statement may have moved here from another file.
                return has_same_text && is_in_changed_file && !is_kept;
            }
            // What a checker gets wrong about a name in a file, it gets wrong in that file's new lines too.
            has_same_text || !is_kept
        })
    }

    fn is_like(&self, other: &Placed) -> bool {
        let (ours, theirs) = (&self.misuse.broken, &other.misuse.broken);
        ours.name == theirs.name && discriminant(&ours.fault) == discriminant(&theirs.fault)
    }

    /// The evidence that would show the checker to be wrong.
    fn overruled_by(&self) -> Criterion {
        match self.misuse.broken.fault {
            // The suite's own order of imports is what hides this fault.
            UseFault::HalfLoaded { .. } => Criterion::IMPOSSIBLE,
            UseFault::Abstract { .. } if self.node().shape == Shape::Class => {
                let methods = self.outline.nodes[self.outline.subtree(self.number)].iter();
                let entries =
                    methods.filter(|node| node.shape == Shape::Function).flat_map(|node| &node.entry);
                Criterion::Any(entries.cloned().map(Criterion::Witnessed).collect())
            }
            _ => self.completion(),
        }
    }

    /// Asks for the innermost site around the use, since its statement can run and skip it.
    fn completion(&self) -> Criterion {
        let of_part = self.node().parts.iter().rev().find_map(|part| {
            let sites = match &part.way {
                PartKind::Condition { if_true, if_false } => vec![if_true, if_false],
                PartKind::Skippable { site, .. } => vec![site],
            };
            let criteria = sites.iter().map(|site| executed(site, part.in_function));
            contains(sites[0].span, self.misuse.span).then(|| Criterion::Any(criteria.collect()))
        });
        let site = self.node().site.as_ref().expect("a misuse is placed only in a node that has a site");
        of_part.unwrap_or_else(|| executed(site, self.outline.is_in_function(self.number)))
    }

    /// The obligation goes before the statement's others, so that a line which is broken gets only this finding.
    fn oblige(&self, analysis: &mut Analysis) {
        let kind = ObligationKind::Use(self.misuse.broken.clone());
        let obligation = Obligation::new(kind, self.overruled_by());
        let mut of_candidate =
            analysis.statements.iter_mut().filter(|statement| statement.side() == Side::Candidate);
        match of_candidate
            .find(|statement| statement.file == self.misuse.file && statement.span == self.node().span)
        {
            Some(statement) if statement.obligations.contains(&obligation) => {}
            Some(statement) => statement.obligations.insert(0, obligation),
            None => {
                let statement = compare::statement(self.outline, self.number, Status::Kept, vec![obligation]);
                analysis.statements.push(statement);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::is_named_after;

    #[test]
    fn a_variable_is_named_after_a_class_by_whole_words() {
        for (variable, class) in [("order", "Order"), ("lastOrder", "Order"), ("_order", "SalesOrder")] {
            assert!(is_named_after(variable, class), "{variable}");
        }
        for (variable, class) in [("border", "Order"), ("order_id", "Order"), ("_", "Order")] {
            assert!(!is_named_after(variable, class), "{variable}");
        }
    }
}
