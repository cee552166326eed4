//! The pipeline: intake → analysis → (plan → run → evidence)* → judge → report.

mod question;
mod saved;
mod session;
mod siblings;
mod survey;

use std::collections::BTreeSet;

pub use question::{Answer, Question};
pub use saved::SavedEvidence;
pub use session::Session;

use self::survey::Survey;
use crate::analysis::Depth;
use crate::engine::{Case, PlanOptions, judge, plan, rules};
use crate::exec::runs::Runner;
use crate::model::{Code, Evidence, Run, RunKind, Verdict};
use crate::project::Project;
use crate::project::settings::Drift;
use crate::report;
use crate::support::control::Control;
use crate::support::error::Result;

pub fn verify(question: &Question, control: &Control) -> Result<Answer> {
    answer(question, Session::open(question, control)?)
}

/// Judges the change in a session that was opened for this question.
pub fn answer(question: &Question, mut session: Session) -> Result<Answer> {
    loop {
        match attempt(question, &session)? {
            Attempt::Answered(answer) => return Ok(*answer),
            Attempt::UsesSiblings(paths) => session = session.adopt(&paths)?,
        }
    }
}

enum Attempt {
    Answered(Box<Answer>),
    /// The suite uses these changed files outside the project, so it must run again with them measured.
    UsesSiblings(BTreeSet<String>),
}

fn plan_options(question: &Question, session: &Session, runner: &mut Runner) -> PlanOptions {
    let Project { settings, intake, .. } = &session.project;
    // Only a whole run shows that the suite leaves a changed file outside the project alone.
    let whole_runs = question.whole_runs || !intake.change.siblings.is_empty();
    if whole_runs {
        runner.require_a_full_base();
    } else if !question.fail_fast {
        runner.require_a_real_base();
    }
    PlanOptions {
        level: settings.level,
        affected: question.affected,
        fail_fast: question.fail_fast,
        reuse: question.reuse,
        whole_runs,
        cores: runner.cores(),
        has_cached_base: runner.has_cached_base(),
        has_a_build: settings.setup.is_some(),
        has_outer_state: !settings.services.is_empty() || session.sandbox.is_shared_by_runs(),
    }
}

fn attempt(question: &Question, session: &Session) -> Result<Attempt> {
    let change = session.project.change();
    let settings = &session.project.settings;
    // A part of the suite leaves most code idle, so it can show no drift.
    let looks_for_drift =
        !question.affected && rules::current().rule(Code::WitnessDrift).level <= settings.level;
    let drift = looks_for_drift && settings.drift == Drift::Project;
    let can_spare_a_run = !(question.whole_runs || question.reuse || question.fail_fast);
    let survey = if drift && can_spare_a_run { survey::take(session)? } else { Survey::default() };
    let mut analysis = session.analyse(Depth {
        whole_base: question.affected,
        drift,
        idle_files: Some(&survey.idle_files),
        whole_source: question.reuse,
        every_statement: question.measures_every_line,
    });
    analysis.maps_the_base = question.affected;
    if question.affected {
        analysis.forget_dropped_checks();
    }
    let mut context = session.report_context();
    let mut runner = session.runner(&analysis, &context);
    runner.keep(&question.keep)?;
    let plan_options = plan_options(question, session, &mut runner);

    let mut evidence = Evidence::default();
    while let requests = plan::next(&Case::new(rules::current(), &analysis, &evidence, plan_options))
        && !requests.is_empty()
    {
        runner.make(requests, &mut evidence)?;
        let used = siblings::used(question, change, &evidence);
        if !used.is_empty() {
            return Ok(Attempt::UsesSiblings(used));
        }
        session.check_the_command_exists(&evidence)?;
        session.check_the_set_up_works(&evidence)?;
        if change.has_only_siblings() && evidence.run(RunKind::Candidate).is_some_and(Run::is_green) {
            return Err(session.nothing_to_judge(question));
        }
    }

    evidence.runs.extend(survey.evidence.runs);
    let case = Case::new(rules::current(), &analysis, &evidence, plan_options);
    let judgement = judge::judge(&case);
    // A test can fail by a file's mere presence or absence, without opening it.
    if change.has_only_siblings() && judgement.verdict != Verdict::Unsafe {
        return Err(session.nothing_to_judge(question));
    }
    context.read_texts(&session.project, &analysis, &judgement.findings);
    let mut report = report::assemble(&case, &judgement, &context);
    report::policy::apply(&mut report, &settings.policy(&question.reviews))?;
    let saved =
        SavedEvidence { analysis, evidence, plan_options, context, settings: session.settings_text() };
    Ok(Attempt::Answered(Box::new(Answer { report, diff: session.diff.clone(), saved })))
}
