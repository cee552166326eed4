//! The inputs of the engine, gathered so that every rule looks at the same things.

use serde::{Deserialize, Serialize};

use super::inference::roles::Roles;
use super::rules::Rules;
use crate::model::{Analysis, Code, Evidence, Finding, Level, PerSide, Run, RunKind, Side};

/// How much of the suite the user wants run, and how deep the proof must go.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct PlanOptions {
    pub level: Level,
    /// Run only the tests that reach the change.
    pub affected: bool,
    /// Run the tests that reach the change first, if the base's evidence is at hand.
    pub fail_fast: bool,
    /// Carry over the base's passes for the tests that the change cannot reach.
    pub reuse: bool,
    /// Let no run speak for tests of another.
    pub whole_runs: bool,
    /// The cache holds a run of the base.
    pub has_cached_base: bool,
    /// The tests load what a set-up command builds.
    pub has_a_build: bool,
    /// The tests can use a server, a socket or a folder that outlives any one of them.
    pub has_outer_state: bool,
    /// How many runs can go side by side.
    pub cores: usize,
}

/// The suite's run without the change, and its run with it.
pub type Runs<'a> = PerSide<&'a Run>;

/// One change, with all that is known about it so far.
pub struct Case<'a> {
    pub rules: &'a Rules,
    pub analysis: &'a Analysis,
    pub evidence: &'a Evidence,
    pub options: PlanOptions,
    pub roles: Roles<'a>,
}

impl<'a> Case<'a> {
    pub fn new(
        rules: &'a Rules,
        analysis: &'a Analysis,
        evidence: &'a Evidence,
        options: PlanOptions,
    ) -> Self {
        Self { rules, analysis, evidence, options, roles: Roles::new(rules, analysis, evidence) }
    }

    /// `None` until the suite has run on both sides.
    pub fn runs(&self) -> Option<Runs<'a>> {
        let base = self.evidence.run(RunKind::Base)?;
        Some(PerSide { base, candidate: self.evidence.run(RunKind::Candidate)? })
    }

    /// A finding with the effect and the hint that the rules give its code. Its id is made from `subject`.
    pub fn finding(
        &self,
        code: Code,
        subject: impl IntoIterator<Item = String>,
        message: impl Into<String>,
    ) -> Finding {
        let rule = self.rules.rule(code);
        Finding {
            id: Finding::id_of(code, subject),
            code,
            effect: rule.effect,
            needs: rule.needs,
            was: rule.was,
            file: None,
            side: Side::Candidate,
            lines: Vec::new(),
            tests: Vec::new(),
            message: message.into(),
            hint: rule.cure.clone(),
            detail: None,
            is_minor: false,
        }
    }
}
