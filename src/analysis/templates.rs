//! A template is code: a passing test must render each part of it that changed.

use super::compare::{self, Compared};
use super::frontend::Frontend;
use super::outline::Outline;
use crate::model::{
    Analysis, Criterion, Execution, FileKind, ObligationKind, PerSide, Side, Statement, Status, Unmeasurable,
};
use crate::project::Project;

pub fn analyse(project: &Project, frontend: &dyn Frontend, analysis: &mut Analysis) {
    let mut templates = Vec::new();
    for file in &mut analysis.files {
        let outline_on = |side: Side| match file.on(side) {
            Some(path) => frontend.template(path, &project.text(side, path)?),
            None => Some(Outline::new(file.path())),
        };
        let outlines = PerSide::from_fn(outline_on);
        // A new name changes which pages use the file, and no part of its text shows that.
        let keeps_its_name = file.paths().all(|path| path == file.path());
        if let (Some(base), Some(candidate)) = (outlines.base, outlines.candidate)
            && keeps_its_name
            && file.kind == FileKind::Unmeasured(Unmeasurable::NotCode)
        {
            file.is_template = true;
            if file.old.is_some() {
                analysis.wide_probes.base.extend(base.statement_sites());
            }
            templates.push(Compared::new(base, candidate));
        }
    }
    let drafts = compare::drafts(&Vec::from_iter(&templates));
    let touched =
        drafts.into_iter().map(|draft| draft.statement).filter(|statement| statement.status != Status::Kept);
    analysis.statements.extend(touched.map(require_a_test));
}

/// No part of a template is there only to load, as the top of a module is.
fn require_a_test(mut statement: Statement) -> Statement {
    for obligation in &mut statement.obligations {
        if let Criterion::Ran(site) = &obligation.met_by {
            obligation.met_by = Criterion::Witnessed(site.clone());
        }
        if let ObligationKind::Execution(Execution::AtLoad { code }) = &obligation.kind {
            obligation.kind = ObligationKind::Execution(Execution::Rendered { code: code.clone() });
        }
    }
    statement
}
