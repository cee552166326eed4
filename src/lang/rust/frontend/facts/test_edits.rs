//! What the text of tests says beyond their assertions, and the faults with which to compare old tests and new.

use super::{Files, mutants};
use crate::analysis::rules::test_edits::{Facts, TestText};
use crate::lang::rust::frontend::module::Module;
use crate::lang::rust::frontend::source::Kind;
use crate::model::{Guard, Mutant, Role, Side, Site, Span};

/// The conditions on which a node of a test is left out, or ends its test early.
fn guards(module: &Module, number: usize) -> Vec<Guard> {
    let (outline, detail) = (&module.outline, &module.details[number]);
    let node = &outline.nodes[number];
    let own = module.source.span(&detail.extent);
    let is_a_guard = |text: &&String| {
        text.starts_with("#[cfg(") && *text != "#[cfg(test)]"
            || text.starts_with("#[cfg_attr(") && text.contains("ignore")
    };
    let mut guards = Vec::from_iter(detail.attributes.iter().filter(is_a_guard).map(|text| Guard {
        text: text.clone(),
        line: own.line,
        scope: own,
    }));
    if let (Some(condition), Some(function), "if") =
        (node.parts.first(), outline.enclosing_function(number), node.tag)
    {
        let leaves = |inner: &usize| {
            outline.nodes[*inner].text.starts_with("return") || outline.nodes[*inner].text == "continue"
        };
        let whole = module.source.span(&module.details[function].extent);
        let after = Span { line: own.end_line, column: own.end_column, ..whole };
        let block = Span { line: node.span.end_line, column: node.span.end_column, ..own };
        let scope = if node.children.iter().any(leaves) { after } else { block };
        guards.push(Guard { text: condition.text.clone(), line: node.span.line, scope });
    }
    guards
}

impl Facts for Files<'_> {
    fn test_text(&self, side: Side, path: &str) -> Option<TestText> {
        let module = self.module(side, path)?;
        let is_product = self.is_product(side, path);
        let mut text = TestText::default();
        for node in (0..module.details.len())
            .filter(|&node| !is_product || module.outline.nodes[node].role == Role::Test)
        {
            let tokens = module.details[node].tokens.iter().map(|&number| &module.source.tokens[number]);
            let literals = tokens.filter(|token| token.kind == Kind::Literal).map(|token| &token.range);
            text.values.extend(
                literals.map(|range| {
                    (module.source.span(range).line, module.source.text[range.clone()].to_owned())
                }),
            );
            text.guards.extend(guards(&module, node));
        }
        Some(text)
    }

    fn mutable_statements(&self, path: &str) -> Vec<(Site, Vec<Mutant>)> {
        let Some(module) = self.module(Side::Candidate, path) else { return Vec::new() };
        let outline = &module.outline;
        let of_source = (0..outline.nodes.len())
            .filter(|&node| outline.is_in_function(node) && outline.nodes[node].role == Role::Source);
        let with_mutants = |node: usize| {
            let mut mutants = mutants::of(&module, node);
            // A value that cannot be altered says nothing of the tests.
            mutants.retain(|mutant| !mutant.is_last_resort() || module.details[node].faults.len() == 1);
            Some((outline.nodes[node].site.clone()?, mutants))
        };
        of_source.filter_map(with_mutants).collect()
    }
}
