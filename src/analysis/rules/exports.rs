//! No test can prove that an export may be withdrawn, since its users may be outside the project.

use super::ChangedCode;
use crate::analysis::compare::{self, Draft};
use crate::analysis::outline::Outline;
use crate::model::{Criterion, Declaration, Obligation, ObligationKind, Removal, Span, Statement, Status};

/// How a language says what a module exports. This decides where a finding points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExportStyle {
    /// A statement lists the names. The finding is about that statement as the change left it.
    Listed,
    /// Each declaration says that it is exported. The finding is about the base's declaration.
    Marked,
}

pub trait Facts {
    fn export_style(&self) -> ExportStyle;

    /// The public names that a statement of the base exported, and that the file no longer exports.
    fn withdrawn_exports(&self, node: usize) -> Vec<String>;

    /// The public types that the file no longer exports, each with its line on the base. No node stands for one.
    fn withdrawn_types(&self) -> Vec<(String, u32)> {
        Vec::new()
    }

    /// The names that a statement of the candidate newly lists as exports, and that the file does not define.
    fn undefined_exports(&self, _edit: compare::Edit) -> Vec<String> {
        Vec::new()
    }
}

/// Checks a changed or removed statement that lists exports.
pub fn check_list(file: &ChangedCode, draft: &mut Draft) {
    let (ExportStyle::Listed, Some(difference)) = (file.facts.export_style(), draft.difference) else {
        return;
    };
    let undefined = draft.edit().map_or(Vec::new(), |edit| file.facts.undefined_exports(edit));
    let obligations = &mut draft.statement.obligations;
    if !undefined.is_empty() {
        let kind = ObligationKind::Declaration(Declaration::UndefinedExports { names: undefined });
        obligations.push(Obligation::new(kind, Criterion::IMPOSSIBLE));
    }
    // The first unmet obligation decides the finding, and this one matters most.
    if let Some(withdrawal) = difference.base().and_then(|base| withdrawal(file, base)) {
        obligations.insert(0, withdrawal);
    }
}

/// One statement for each declaration of the base that is no longer exported, even if it only moved.
pub fn withdrawn_from_declarations(file: &ChangedCode) -> Vec<Statement> {
    if file.facts.export_style() != ExportStyle::Marked {
        return Vec::new();
    }
    let base = &file.compared().base;
    let statement =
        |node| Some(compare::statement(base, node, Status::Removed, vec![withdrawal(file, node)?]));
    (0..base.nodes.len()).filter_map(statement).collect()
}

pub fn withdrawn_types(file: &ChangedCode) -> Vec<Statement> {
    let statement = |(name, line): (String, u32)| {
        let digest = format!("type {name}");
        let kind = ObligationKind::Removal(Removal::Exports { names: vec![name] });
        let obligations = vec![Obligation::new(kind, Criterion::IMPOSSIBLE)];
        let whole = compare::statement(&file.compared().base, Outline::ROOT, Status::Removed, obligations);
        Statement { digest, span: Span { line, end_line: line, ..whole.span }, ..whole }
    };
    file.facts.withdrawn_types().into_iter().map(statement).collect()
}

fn withdrawal(file: &ChangedCode, node: usize) -> Option<Obligation> {
    let names = file.facts.withdrawn_exports(node);
    if names.is_empty() {
        return None;
    }
    Some(Obligation::new(ObligationKind::Removal(Removal::Exports { names }), Criterion::IMPOSSIBLE))
}
