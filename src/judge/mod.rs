//! The rules. Pure functions of the obligations and the evidence: no I/O, and no knowledge of any language.

mod blame;
mod files;
mod integrity;
#[cfg(test)]
mod laws;
mod lineage;
mod mutants;
mod roles;
mod runs;
mod scope;
mod statements;
mod weakening;

use std::collections::BTreeSet;

pub use blame::{gist, has_regressed, sandbox_hint, suspects};
pub use lineage::new_or_changed;
pub use mutants::mutants_due;
pub use roles::Roles;
pub use scope::unlisted_languages;
pub use statements::{Proof, witnesses};

use crate::change::Side;
use crate::evidence::{Evidence, Purpose, Run};
use crate::obligation::Analysis;
use crate::plan::Aim;
use crate::report::{Finding, Scope, TestScope};
use crate::rules::{Code, Verdict};
use crate::text;

pub struct Judgement<'a> {
    pub verdict: Verdict,
    pub findings: Vec<Finding>,
    pub scope: TestScope,
    /// One for each changed or removed statement of source.
    pub proofs: Vec<Proof<'a>>,
    pub roles: Roles<'a>,
    /// New or changed tests that fail on the base's source and pass on the candidate's.
    pub proving_tests: Vec<String>,
}

/// What every rule looks at, once both sides have run.
struct Case<'a> {
    analysis: &'a Analysis,
    evidence: &'a Evidence,
    roles: &'a Roles<'a>,
    base: &'a Run,
    candidate: &'a Run,
    aim: Aim,
}

impl Case<'_> {
    fn run(&self, side: Side) -> &Run {
        if side == Side::Base { self.base } else { self.candidate }
    }
}

impl Finding {
    /// `subject` is what the finding is about. Its id changes when that does, and only then.
    fn new(code: Code, subject: impl IntoIterator<Item = String>, message: impl Into<String>) -> Self {
        let mut id = text::digest([code.to_string()].into_iter().chain(subject));
        id.truncate(10);
        let (file, line, side, lines, test, tests, detail, excerpt) = Default::default();
        let (effect, message, hint) = (code.rule().effect, message.into(), code.rule().cure.clone());
        Self { id, code, effect, file, line, side, lines, test, tests, message, hint, detail, excerpt }
    }

    fn at(self, file: &str, line: Option<u32>) -> Self {
        Self { file: Some(file.to_owned()), line, lines: Vec::from_iter(line), ..self }
    }

    fn about(self, tests: impl IntoIterator<Item = String>) -> Self {
        let tests = Vec::from_iter(tests.into_iter().collect::<BTreeSet<_>>());
        Self { test: tests.first().cloned(), tests, ..self }
    }

    fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: hint.into(), ..self }
    }

    fn detail(self, detail: &str) -> Self {
        Self { detail: Some(detail.trim_end().to_owned()).filter(|it| !it.is_empty()), ..self }
    }
}

pub fn judge<'a>(analysis: &'a Analysis, evidence: &'a Evidence, aim: Aim) -> Judgement<'a> {
    let roles = Roles::new(analysis, evidence);
    let mut findings = files::faults(analysis, &roles);
    let (mut scope, mut proofs, mut proving_tests) = (TestScope::default(), Vec::new(), Vec::new());
    let sides = evidence.run(Purpose::Base).zip(evidence.run(Purpose::Candidate));
    findings.extend(blame::findings(analysis, evidence));
    let is_unsafe = findings.iter().any(|finding| finding.effect == Verdict::Unsafe);
    match sides {
        Some((base, candidate)) => {
            let case = Case { analysis, evidence, roles: &roles, base, candidate, aim };
            findings.extend(files::unmeasured(&case));
            scope = scope::observe(&case);
            proofs = statements::proofs(analysis, &roles, base, candidate);
            // After a regression the runs stop, so what they would have shown is not held against it.
            if !is_unsafe {
                findings.extend(runs::findings(&case));
                findings.extend(scope::finding(&case, &scope));
                findings.extend(integrity::findings(&case));
                findings.extend(mutants::findings(&case, &mut proofs));
                proving_tests = integrity::proving_tests(&case);
            }
            findings.extend(statements::findings(&case, &proofs, &findings));
        }
        None if is_unsafe => {}
        None => {
            findings.push(Finding::new(Code::EvidenceIncomplete, [], "The suite did not run on both sides."))
        }
    }
    findings.sort_by(|a, b| {
        (a.code, &a.file, a.line, &a.test, &a.id).cmp(&(b.code, &b.file, b.line, &b.test, &b.id))
    });
    findings.dedup_by(|a, b| a.id == b.id && a.line == b.line);

    // The one place where SAFE is made, and only from what is there.
    let is_whole = scope.scope == Scope::Full && sides.is_some_and(|(_, candidate)| candidate.is_green());
    if findings.is_empty() && !is_whole {
        findings.push(Finding::new(
            Code::EvidenceIncomplete,
            [],
            "The evidence does not show a whole, green run.",
        ));
    }
    let verdict = findings.iter().map(|finding| finding.effect).max().unwrap_or(Verdict::Safe);
    Judgement { verdict, findings, scope, proofs, roles, proving_tests }
}

/// Before a change is made: which of the base's statements that it touches do tests execute?
/// `touched` holds those statements in place of the change's own.
pub fn judge_base<'a>(touched: &'a Analysis, evidence: &'a Evidence, base: &'a Run) -> Judgement<'a> {
    let roles = Roles::new(touched, evidence);
    let proofs = statements::proofs(touched, &roles, base, base);
    let findings = statements::orphans(&proofs, base);
    let verdict = Verdict::Unproven;
    Judgement { verdict, findings, scope: TestScope::default(), proofs, roles, proving_tests: Vec::new() }
}
