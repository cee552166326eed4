//! Before a change is applied: which tests execute the lines that it will touch?

use crate::analysis::Depth;
use crate::engine::{Case, PlanOptions, judge, rules};
use crate::model::text::count;
use crate::model::{Analysis, Criterion, Evidence, RunKind, Statement, Status};
use crate::report::{Finding, Map};
use crate::support::control::Control;
use crate::support::error::{Error, Result};
use crate::verify::{Question, Session};

pub fn map(question: &Question, control: &Control) -> Result<Map> {
    let session = Session::open(question, control)?;
    let mut analysis = session.analyse(Depth { whole_base: true, ..Depth::default() });
    analysis.forget_dropped_checks();
    check_the_gates(&analysis)?;
    let mut context = session.report_context();
    let evidence = session.run_base(&analysis, &context)?;
    let base = evidence.run(RunKind::Base).expect("the base has run");
    if base.has_a_failure() {
        let failed = count(base.failures().count(), "test");
        context.notes.push(format!("{failed} of the base failed, and so witnessed nothing."));
    }

    analysis.statements = as_the_base_has_them(std::mem::take(&mut analysis.statements));
    let case = Case::new(rules::current(), &analysis, &evidence, PlanOptions::default());
    let judgement = judge::judge_base(&case, base);
    context.read_texts(&session.project, &analysis, &judgement.findings);
    Ok(Map::new(&case, &judgement, context))
}

/// A change with a syntax error or a broken import cannot be compared with the base.
fn check_the_gates(analysis: &Analysis) -> Result<()> {
    if !analysis.fails_a_gate() {
        return Ok(());
    }
    let no_evidence = Evidence::default();
    let case = Case::new(rules::current(), analysis, &no_evidence, PlanOptions::default());
    let fault = Finding::from(judge::judge(&case).findings.swap_remove(0));
    let parts: Vec<String> = fault.place().into_iter().chain([fault.message]).collect();
    Err(Error::new(format!("the change cannot be mapped: {}", parts.join(": "))))
}

/// The base's statements that the change removes or edits, in order and each once.
fn as_the_base_has_them(touched: Vec<Statement>) -> Vec<Statement> {
    let on_base = |mut statement: Statement| {
        if statement.status != Status::Removed {
            return statement.before.map(|before| *before);
        }
        statement.obligations.retain(|obligation| obligation.met_by != Criterion::IMPOSSIBLE);
        Some(statement)
    };
    let mut statements: Vec<Statement> = touched.into_iter().filter_map(on_base).collect();
    statements.sort_by(|one, other| (&one.file, one.span).cmp(&(&other.file, other.span)));
    statements.dedup_by(|one, other| (&one.file, one.span) == (&other.file, other.span));
    statements
}
