//! What the findings about unmet obligations have in common: they are grouped by cause, and name the missing test.

mod missing_test;

use std::collections::BTreeMap;

use super::{
    branch_not_taken, import_time_only, not_executed, other_platform, pieces, removed_unwitnessed, unprobed,
    use_broken, witness_drift,
};
use crate::engine::inference::proofs::Proof;
use crate::engine::inference::reverts::{Outcome, PieceProof};
use crate::engine::{Case, Runs};
use crate::model::text::{count, quote};
use crate::model::{
    Branch, Code, Criterion, Declaration, Execution, Finding, Function, Obligation, ObligationKind, Removal,
    Run, Side, Site, Span, Statement, Status,
};

const SENTENCES_IN_A_MESSAGE: usize = 2;

/// `others` are the findings so far. What they already explain is not said again.
pub fn check(case: &Case, runs: Runs, proofs: &[Proof], others: &[Finding]) -> Vec<Finding> {
    let candidate = runs.candidate;
    if !candidate.is_complete() || (!candidate.has_a_pass() && !case.options.affected) {
        return Vec::new();
    }
    let drift_is_explained = witness_drift::is_explained(case, others);
    let is_news = |proof: &&Proof| match proof.unmet.first().map(|obligation| obligation.code()) {
        None => false,
        Some(_) if proof.shut_by.is_some() => false,
        Some(_) if unprobed::cause(case, proof).is_some() => false,
        Some(Code::WitnessDrift) => !drift_is_explained,
        Some(_) => !candidate.other_copies.contains_key(&proof.statement.file),
    };
    let mut findings = grouped(case, runs, proofs.iter().filter(is_news));
    findings.extend(other_platform::check(case, proofs));
    findings.extend(unprobed::check_statements(case, proofs));
    findings
}

/// One finding for each cause. Every proof must have an unmet obligation.
pub fn grouped<'a>(case: &Case, runs: Runs<'a>, proofs: impl Iterator<Item = &'a Proof<'a>>) -> Vec<Finding> {
    let mut causes: BTreeMap<Cause, Vec<&Proof>> = BTreeMap::new();
    for proof in proofs {
        causes.entry(Cause::of(case, proof, runs[proof.statement.side()])).or_default().push(proof);
    }
    let group = |(cause, proofs): (Cause<'a>, _)| Group {
        run: runs[cause.side],
        is_template: is_template(case, cause.file),
        cause,
        proofs,
    };
    causes.into_iter().map(group).flat_map(|group| group.findings(case)).collect()
}

fn is_template(case: &Case, path: &str) -> bool {
    case.analysis.changed_file(path).is_some_and(|file| file.is_template)
}

/// What statements share if one test would cure them all.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Cause<'a> {
    code: Code,
    file: &'a str,
    side: Side,
    extent: Extent<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Extent<'a> {
    /// No test loaded the file.
    UnloadedFile,
    TopLevel,
    Function(&'a str),
    /// The parts of a template that are rendered under one condition, or under none.
    Block(Option<&'a str>),
    /// The steps of a migration.
    Steps,
    /// The uses of a name that are broken in one function, or at the top level.
    Use(&'a str, Option<&'a str>),
    /// The statement needs a test of its own.
    Statement(Span),
}

impl<'a> Cause<'a> {
    fn of(case: &Case, proof: &'a Proof, run: &Run) -> Self {
        let (statement, obligation) = (proof.statement, proof.unmet[0]);
        let is_particular = matches!(
            obligation.kind,
            ObligationKind::Branch(_)
                | ObligationKind::Declaration(_)
                | ObligationKind::Removal(Removal::Part { .. })
        );
        let extent = if obligation.is_about_a_migration_step() {
            Extent::Steps
        } else if is_particular || obligation.met_by == Criterion::IMPOSSIBLE {
            Extent::Statement(statement.span)
        } else if let ObligationKind::Use(broken) = &obligation.kind {
            Extent::Use(&broken.name, statement.function.as_ref().map(|function| function.name.as_str()))
        } else if statement.status != Status::Kept && !run.ran(&Site::load(&statement.file)) {
            Extent::UnloadedFile
        } else if is_template(case, &statement.file)
            || statement.function.as_ref().is_some_and(Function::is_component)
        {
            Extent::Block(statement.guard.as_deref())
        } else {
            statement.function.as_ref().map_or(Extent::TopLevel, |function| Extent::Function(&function.name))
        };
        Self { code: obligation.code(), file: &statement.file, side: statement.side(), extent }
    }
}

/// Statements that lack a test for one reason. There is at least one.
pub(super) struct Group<'a> {
    cause: Cause<'a>,
    proofs: Vec<&'a Proof<'a>>,
    run: &'a Run,
    pub(super) is_template: bool,
}

/// One sentence on what an obligation lacks.
fn shortfall(obligation: &Obligation) -> String {
    match &obligation.kind {
        ObligationKind::Use(broken) => use_broken::message(broken),
        ObligationKind::Execution(execution) => not_executed::message(execution),
        ObligationKind::Branch(branch) => branch_not_taken::message(branch),
        ObligationKind::Declaration(declaration) => import_time_only::message(declaration),
        ObligationKind::Removal(removal) => removed_unwitnessed::message(removal),
        ObligationKind::StillRuns { code } => witness_drift::message(code),
    }
}

/// Waivers hold ids that the rules of version 1 made, and those rules had none of the obligations left out here.
fn is_part_of_id(obligation: &Obligation) -> bool {
    !matches!(
        obligation.kind,
        ObligationKind::Branch(Branch::Operand { .. } | Branch::NewError { .. } | Branch::Targets { .. })
            | ObligationKind::Removal(Removal::Part { .. })
    )
}

impl Group<'_> {
    /// The group's finding, with what reverting showed if that was tried.
    fn findings(&self, case: &Case) -> Vec<Finding> {
        let mut finding = self.finding(case);
        if self.only_crashed() {
            finding.message += " Each time that a passing test got there, the statement crashed with an error \
                                such as an undefined name, a missing attribute or a wrong type.";
            finding.hint = format!(
                "Mend the crash or, if it is meant, have the test expect that very error. {}",
                finding.hint
            );
        }
        let all = self.proofs.iter().flat_map(|proof| &proof.pieces);
        let tried: Vec<&PieceProof> =
            all.filter(|piece| piece.outcome > Outcome::Untried && !piece.is_proven()).collect();
        if !tried.is_empty() {
            finding.message += &format!(" {}", pieces::sentences(tried.iter().copied()));
        }
        let is_unnoticed = !tried.is_empty() && tried.iter().all(|piece| piece.outcome == Outcome::Unnoticed);
        if is_unnoticed && !self.asks_for_a_failing_test() {
            finding.hint += " A test that fails with this change reverted is enough too.";
        }
        pieces::out_of_budget(case, &finding, tried).into_iter().chain([finding]).collect()
    }

    fn finding(&self, case: &Case) -> Finding {
        let mut subject = vec![self.cause.file.to_owned()];
        for proof in &self.proofs {
            subject.push(proof.statement.digest.clone());
            let further = proof.unmet.iter().skip(1).filter(|obligation| is_part_of_id(obligation));
            subject.extend(further.map(|obligation| shortfall(obligation)));
        }
        let (message, hint) = match &self.telling().unmet[0].kind {
            ObligationKind::Use(broken) => {
                (use_broken::summary(self, broken), use_broken::hint(self, broken))
            }
            ObligationKind::Execution(execution) => {
                (not_executed::summary(self), not_executed::hint(self, execution))
            }
            ObligationKind::Branch(branch) => (self.about_a_branch(), branch_not_taken::hint(self, branch)),
            ObligationKind::Declaration(declaration) => {
                (self.own_message(), import_time_only::hint(self, declaration))
            }
            ObligationKind::Removal(removal) => {
                (removed_unwitnessed::summary(self), removed_unwitnessed::hint(self, removal))
            }
            ObligationKind::StillRuns { .. } => {
                (witness_drift::summary(self), case.rules.rule(Code::WitnessDrift).cure.clone())
            }
        };
        let lines = self.proofs.iter().flat_map(|proof| self.lines_of(proof));
        let finding = case.finding(self.cause.code, subject, message).at(self.cause.file, lines);
        let finding = finding.on_side(self.cause.side).with_hint(hint).with_detail(&self.missing_branches());
        if self.is_template { finding.formerly(Code::UnmeasuredFile) } else { finding }
    }

    /// Lists every branch that the statements lack, unless the message has them all. So one round of tests can do.
    fn missing_branches(&self) -> String {
        let is_branch = |unmet: &&&Obligation| matches!(unmet.kind, ObligationKind::Branch(_));
        let mut sentences = Vec::new();
        for proof in &self.proofs {
            sentences.extend(proof.unmet.iter().filter(is_branch).map(|unmet| {
                let own_site =
                    unmet.met_by.sites().into_iter().find(|site| proof.statement.span.contains(site.span));
                format!(
                    "line {}: {}",
                    own_site.map_or(proof.statement.span, |site| site.span).line,
                    shortfall(unmet)
                )
            }));
        }
        let are_all_said =
            self.cause.code == Code::BranchNotTaken && sentences.len() <= SENTENCES_IN_A_MESSAGE;
        if are_all_said { String::new() } else { sentences.join("\n") }
    }

    /// A branch may stand many lines into its statement, and so may the steps of a migration.
    fn lines_of(&self, proof: &Proof) -> Vec<u32> {
        let (statement, unmet) = (proof.statement, proof.unmet[0]);
        if let ObligationKind::Branch(Branch::Condition { .. } | Branch::Part { .. }) = unmet.kind
            && let Some(site) =
                unmet.met_by.sites().into_iter().find(|site| statement.span.contains(site.span))
        {
            return vec![site.span.line];
        }
        let steps = proof.pieces.iter().filter(|tried| self.is_of_steps() && !tried.is_proven());
        let shown = steps.map(|tried| tried.piece).filter(|piece| piece.side == self.cause.side);
        let lines = Vec::from_iter(shown.filter_map(|piece| Some(*piece.lines.as_ref()?.start())));
        if lines.is_empty() { vec![proof.statement.span.line] } else { lines }
    }

    /// The proof from which the hint is made. One in a function says more than one that only has to load.
    fn telling(&self) -> &Proof<'_> {
        self.proofs.iter().find(|proof| proof.statement.function.is_some()).unwrap_or(&self.proofs[0])
    }

    pub(super) fn statement(&self) -> &Statement {
        self.telling().statement
    }

    /// The file, if the cause is that no test loaded it.
    pub(super) fn unloaded_file(&self) -> Option<&str> {
        (self.cause.extent == Extent::UnloadedFile).then_some(self.cause.file)
    }

    pub(super) fn is_single(&self) -> bool {
        self.proofs.len() == 1
    }

    /// What the first statement lacks, in a sentence or two.
    pub(super) fn own_message(&self) -> String {
        let sentences: Vec<String> =
            self.proofs[0].unmet.iter().take(SENTENCES_IN_A_MESSAGE).map(|unmet| shortfall(unmet)).collect();
        sentences.join(" ")
    }

    fn has_only_crashed(&self, proof: &Proof) -> bool {
        proof.unmet[0].met_by.sites().iter().any(|site| self.run.only_crashed(site))
    }

    /// Whether passing tests got to one of the statements, and it crashed there.
    pub(super) fn only_crashed(&self) -> bool {
        self.proofs.iter().any(|proof| self.has_only_crashed(proof))
    }

    /// The code of the one statement, or such as "3 statements in `refund`".
    pub(super) fn code_or_count(&self) -> String {
        match &self.proofs[0].unmet[0].kind {
            ObligationKind::Execution(Execution::InFunction { code }) if self.is_single() => quote(code),
            _ => format!("{} {}", self.count(), self.place()),
        }
    }

    /// Whether the hint itself asks for a test that fails with the change reverted.
    fn asks_for_a_failing_test(&self) -> bool {
        matches!(
            self.telling().unmet[0].kind,
            ObligationKind::Declaration(
                Declaration::MigrationStep { .. }
                    | Declaration::Effect { .. }
                    | Declaration::DroppedEntry { .. }
            )
        )
    }

    pub(super) fn is_of_steps(&self) -> bool {
        self.cause.extent == Extent::Steps
    }

    /// Such as "3 statements".
    pub(super) fn count(&self) -> String {
        count(self.proofs.len(), if self.is_template { "part" } else { "statement" })
    }

    /// Such as "in `refund`".
    pub(super) fn place(&self) -> String {
        match &self.statement().function {
            Some(function) => format!("in {}", quote(&function.name)),
            None if self.is_template => "of the template".to_owned(),
            None => "at the top level".to_owned(),
        }
    }

    /// "Never" needs a qualifier if the branch was taken during import, or in a test that failed.
    fn about_a_branch(&self) -> String {
        let unmet = self.proofs.iter().flat_map(|proof| &proof.unmet);
        let taken = unmet.filter(|obligation| {
            matches!(obligation.kind, ObligationKind::Branch(_))
                && obligation.met_by.sites().iter().any(|site| self.run.ran(site))
        });
        taken.map(|obligation| shortfall(obligation)).fold(self.own_message(), |message, sentence| {
            message.replacen(&sentence, &format!("{} in a passing test.", sentence.trim_end_matches('.')), 1)
        })
    }

    /// Adds to the message that the statements did run, if they all did, though not in a way that counts.
    pub(super) fn noting_what_ran(&self, message: String) -> String {
        let has_run = |proof: &&Proof| proof.unmet[0].met_by.sites().iter().any(|site| self.run.ran(site));
        if self.proofs.iter().all(has_run) {
            let subject = if self.is_single() { "It" } else { "They" };
            format!("{message} {subject} ran only during import, or in tests that did not pass.")
        } else {
            message
        }
    }
}
