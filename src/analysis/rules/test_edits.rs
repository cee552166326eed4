//! Records where a change does more to the tests than add to them, and makes faults to compare them with.

use std::collections::{BTreeSet, HashMap};

use similar::{ChangeTag, TextDiff};

use super::{ChangedCode, Context};
use crate::analysis::compare::Compared;
use crate::analysis::outline::{Node, Outline, Shape};
use crate::model::{
    Analysis, BodyKind, EditedTests, Fault, Guard, Mutant, PerSide, Side, Site, Span, TestBody, paths,
};

const FAULTS_PER_STATEMENT: usize = 3;

/// What a file of tests says, beyond its assertions.
#[derive(Default)]
pub struct TestText {
    /// Each number and string, with its line. Titles and messages for a reader are left out.
    pub values: Vec<(u32, String)>,
    pub guards: Vec<Guard>,
    /// The groups of tests that are skipped on no condition, if a runner may not list their tests.
    pub skipped: Vec<Span>,
}

pub trait Facts {
    /// `None` if the file cannot be read.
    fn test_text(&self, side: Side, path: &str) -> Option<TestText>;

    /// Each statement in the functions of a file of the candidate, with its mutants from coarse to subtle.
    fn mutable_statements(&self, path: &str) -> Vec<(Site, Vec<Mutant>)>;
}

pub fn record(context: Context, files: &[ChangedCode], analysis: &mut Analysis) {
    let among_tests = files.iter().filter(|file| analysis.importers.contains_key(file.path()));
    let edited: Vec<EditedTests> = among_tests.map(|file| edited_tests(file, analysis)).collect();
    if edited.iter().any(|file| file.has_edited_support || !file.edited_tests.is_empty()) {
        analysis.test_edits.faults.extend(faults(context, files));
    }
    analysis.test_edits.files.extend(edited);
}

fn edited_tests(file: &ChangedCode, analysis: &Analysis) -> EditedTests {
    let paths = PerSide::from_fn(|side| file.change().on(side).map(|version| version.path.clone()));
    let bodies: PerSide<Vec<&TestBody>> = PerSide::from_fn(|side| {
        analysis.bodies_on(side).filter(|body| Some(&body.file) == paths[side].as_ref()).collect()
    });
    let texts = PerSide::from_fn(|side| {
        let text = paths[side].as_ref().and_then(|path| file.context.code.test_text(side, path));
        // A side that lacks the file says nothing.
        text.unwrap_or_else(TestText::default)
    });
    let lines = own_lines(file);
    let values = PerSide::from_fn(|side| {
        let own = texts[side].values.iter().filter(|(line, _)| lines[side].contains(line));
        own.map(|(_, value)| value.clone()).collect()
    });

    let base = &file.compared().base;
    let tests = test_nodes(base, &bodies.base);
    let groups: BTreeSet<usize> = tests.keys().flat_map(|&test| base.lineage(test)).collect();
    let mut edited_tests = BTreeSet::new();
    let mut has_edited_support = false;
    for node in disturbed(file.compared(), &bodies.candidate) {
        match [node].into_iter().chain(base.lineage(node)).find_map(|outer| tests.get(&outer)) {
            Some(test) => drop(edited_tests.insert(test.name.clone())),
            None => has_edited_support |= !groups.contains(&node),
        }
    }
    let skipped = texts.candidate.skipped.clone();
    EditedTests {
        paths,
        edited_tests,
        has_edited_support,
        values,
        guards: texts.map(|text| text.guards),
        skipped,
    }
}

/// The numbers of the lines that each side has and the other lacks.
fn own_lines(file: &ChangedCode) -> PerSide<BTreeSet<u32>> {
    let texts = PerSide::from_fn(|side| {
        String::from_utf8_lossy(file.change().on(side).map_or(&[][..], |version| &version.contents))
    });
    let mut lines: PerSide<BTreeSet<u32>> = PerSide::default();
    let diff = TextDiff::from_lines(&*texts.base, &*texts.candidate);
    for change in diff.iter_all_changes().filter(|change| change.tag() != ChangeTag::Equal) {
        lines.base.extend(change.old_index().map(|index| index as u32 + 1));
        lines.candidate.extend(change.new_index().map(|index| index as u32 + 1));
    }
    lines
}

/// Each test, by the number of its function's node.
fn test_nodes<'a>(outline: &Outline, bodies: &[&'a TestBody]) -> HashMap<usize, &'a TestBody> {
    let tests = bodies.iter().filter(|body| body.kind == BodyKind::Test);
    let by_line: HashMap<u32, &TestBody> = tests.map(|body| (body.line, *body)).collect();
    let functions = outline.nodes.iter().enumerate().filter(|(_, node)| node.shape == Shape::Function);
    functions.filter_map(|(number, node)| Some((number, *by_line.get(&node.span.line)?))).collect()
}

/// The nodes of the base that are gone or edited, or that have something new before them in a function.
fn disturbed(compared: &Compared, new_bodies: &[&TestBody]) -> BTreeSet<usize> {
    let Compared { base, candidate, pairing } = compared;
    let assertions = new_bodies.iter().flat_map(|body| &body.assertions);
    let asserting: BTreeSet<&Site> =
        assertions.filter(|assertion| assertion.can_fail()).map(|assertion| &assertion.site).collect();
    let mut disturbed: BTreeSet<usize> = (Outline::ROOT + 1..base.nodes.len()).collect();
    // What an import that is gone gave, some edited code used.
    disturbed.retain(|&number| !is_import(&base.nodes[number]));
    let mut follows_something_new = BTreeSet::new();
    for (number, node) in candidate.nodes.iter().enumerate().skip(1) {
        let is_in_function = candidate.is_in_function(number);
        let Some(was) = pairing.base_of[number] else {
            if is_in_function && !node.site.as_ref().is_some_and(|site| asserting.contains(site)) {
                follows_something_new.insert(node.parent);
            }
            continue;
        };
        let before = &base.nodes[was];
        let is_displaced = is_in_function && pairing.moved[number] && node.shape != Shape::Function;
        let is_kept = before.own == node.own || (!is_in_function && only_grew(before, node));
        // A group of tests may be a function too, and a new test in it disturbs none of the others.
        let is_preceded =
            follows_something_new.contains(&node.parent) && !holds_a_function(candidate, number);
        if is_kept && !is_displaced && !is_preceded {
            disturbed.remove(&was);
        } else {
            disturbed.insert(was);
        }
    }
    disturbed
}

fn holds_a_function(outline: &Outline, node: usize) -> bool {
    outline.nodes[outline.subtree(node)].iter().any(|inner| inner.shape == Shape::Function)
}

fn is_import(node: &Node) -> bool {
    node.tag == "import"
}

/// Whether a list gained members and lost none, as a table with a new row does.
fn only_grew(before: &Node, after: &Node) -> bool {
    let mut rest = after.words.iter();
    let keeps_its_words = before.words.iter().all(|word| rest.any(|other| other == word));
    let has_more_members = after.text.matches(',').count() > before.text.matches(',').count();
    (keeps_its_words && has_more_members) || (is_import(after) && keeps_a_side(before, after))
}

/// Whether all the words of one node are in the other.
fn keeps_a_side(first: &Node, second: &Node) -> bool {
    let is_within = |inner: &Node, outer: &Node| inner.words.iter().all(|word| outer.words.contains(word));
    is_within(first, second) || is_within(second, first)
}

/// The faults of every statement of source that the base has too. The runs show which of them matter.
fn faults(context: Context, files: &[ChangedCode]) -> Vec<Fault> {
    let mut sites_on_base: HashMap<&Site, &Site> = HashMap::new();
    for compared in files.iter().map(ChangedCode::compared) {
        let nodes = compared.candidate.nodes.iter().enumerate();
        sites_on_base.extend(nodes.filter_map(|(number, node)| {
            node.site.as_ref().zip(compared.predecessor(number)?.site.as_ref())
        }));
    }
    let mut source = context.code.own_files(Side::Candidate);
    source.retain(|path| !paths::looks_like_test(path) && !context.project.settings.inert.covers(path));
    let mut faults = Vec::new();
    for path in source {
        let is_changed = context.project.changed(Side::Candidate, path).is_some();
        for (site, mutants) in context.code.mutable_statements(path) {
            let on_base = if is_changed { sites_on_base.get(&site).copied() } else { Some(&site) };
            let Some(base) = on_base else { continue };
            let sites = PerSide { base: base.clone(), candidate: site.clone() };
            let subtlest = mutants.into_iter().rev().take(FAULTS_PER_STATEMENT).enumerate();
            faults.extend(subtlest.map(|(rank, mutant)| Fault { sites: sites.clone(), mutant, rank }));
        }
    }
    faults
}
