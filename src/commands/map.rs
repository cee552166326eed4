//! Before a change is applied: which tests execute the lines that it will touch?

use std::collections::BTreeSet;

use serde::Serialize;

use crate::engine::{Case, PlanOptions, judge, rules};

use crate::analysis::Depth;
use crate::model::{Criterion, Evidence, Request, RunKind, Statement, Status};
use crate::report::{self, Finding, Hunk, Subject};
use crate::support::control::Control;
use crate::support::error::{Error, Result};
use crate::verify::{Question, Session};

#[derive(Debug, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Map {
    /// Their statements are the base's.
    pub hunks: Vec<Hunk>,
    /// Statements that the change touches and no passing test executes.
    pub orphans: Vec<Finding>,
    pub witnesses: Vec<String>,
    pub subject: Subject,
    pub notes: Vec<String>,
}

pub fn map(question: &Question, control: &Control) -> Result<Map> {
    let session = Session::open(question, control)?;
    let mut analysis = session.analyse(Depth { reach: true, whole_base: true });
    if analysis.fails_a_gate() {
        let no_evidence = Evidence::default();
        let case = Case::new(rules::current(), &analysis, &no_evidence, PlanOptions::default());
        let fault = &judge::judge(&case).findings[0];
        let line = fault.line().map_or(String::new(), |line| format!(":{line}"));
        return Err(Error::new(format!(
            "the change cannot be mapped: {}{line}: {}",
            fault.file.as_deref().unwrap_or_default(),
            fault.message
        )));
    }
    let (mut frame, _) = session.frame()?;
    let mut evidence = Evidence::default();
    session.runner(&analysis, &frame).make(vec![Request::Base], &mut evidence)?;
    session.check_the_command_exists(&evidence)?;
    let Some(base) = evidence.run(RunKind::Base).filter(|run| run.is_complete() && run.has_a_pass()) else {
        let output = evidence.run(RunKind::Base).map_or("", |run| run.output.trim_end());
        return Err(Error::new(format!("the suite did not run to its end with a passing test:\n{output}")));
    };
    if let failures @ 1.. = base.failures().count() {
        frame.notes.push(format!(
            "{} of the base failed, and so witnessed nothing.",
            crate::model::text::count(failures, "test")
        ));
    }

    let on_base = |mut it: Statement| {
        it.obligations.retain(|obligation| obligation.met_by != Criterion::IMPOSSIBLE);
        if it.status == Status::Removed { Some(it) } else { it.before.map(|before| *before) }
    };
    analysis.statements = std::mem::take(&mut analysis.statements).into_iter().filter_map(on_base).collect();
    analysis.statements.sort_by(|a, b| (&a.file, a.span).cmp(&(&b.file, b.span)));
    analysis.statements.dedup_by(|a, b| (&a.file, a.span) == (&b.file, b.span));
    let case = Case::new(rules::current(), &analysis, &evidence, PlanOptions::default());
    let judgement = judge::judge_base(&case, base);
    frame.read_texts(&session.project, &analysis, &judgement.findings);
    let witnesses = judgement.proofs.iter().flat_map(|proof| &proof.witnesses).map(|test| test.id.clone());
    Ok(Map {
        hunks: report::hunks::hunks(&case, &judgement, &frame, true),
        orphans: report::with_excerpts(&judgement.findings, &frame),
        witnesses: BTreeSet::from_iter(witnesses).into_iter().collect(),
        subject: frame.subject,
        notes: frame.notes,
    })
}
