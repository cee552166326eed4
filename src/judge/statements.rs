//! Holds each statement's obligations against the evidence, and says what test is missing.

use std::collections::{BTreeMap, BTreeSet};

use super::{Case, Finding, Roles};
use crate::change::Side;
use crate::evidence::{Run, Test};
use crate::obligation::{Analysis, Fate, Need, Obligation, Site, Span, Statement};
use crate::rules::{Code, Verdict};
use crate::text::{self, quote};

/// How far from a statement to look for a tested neighbour, in probes.
const NEIGHBOURHOOD: usize = 200;

/// What the evidence says of one statement.
pub struct Proof<'a> {
    pub statement: &'a Statement,
    pub unmet: Vec<&'a Obligation>,
    pub has_survivor: bool,
    pub witnesses: Vec<&'a Test>,
}

impl Proof<'_> {
    pub fn codes(&self) -> BTreeSet<Code> {
        self.unmet.iter().map(|it| it.code).chain(self.has_survivor.then_some(Code::MutantSurvived)).collect()
    }
}

/// The passing tests that executed a statement or, if it only loads, that used it.
pub fn witnesses<'a>(statement: &Statement, run: &'a Run) -> Vec<&'a Test> {
    let telling = statement
        .obligations
        .iter()
        .find(|it| !matches!(it.need, Need::Ran(_)) && it.need != Need::IMPOSSIBLE);
    let sites = telling.into_iter().flat_map(|obligation| obligation.need.sites());
    let mut tests: Vec<&Test> = sites.flat_map(|site| run.witnesses(site)).collect();
    tests.sort_by_key(|test| std::ptr::from_ref(*test));
    tests.dedup_by_key(|test| std::ptr::from_ref(*test));
    tests
}

pub fn proofs<'a>(
    analysis: &'a Analysis,
    roles: &Roles,
    base: &'a Run,
    candidate: &'a Run,
) -> Vec<Proof<'a>> {
    let mut proofs = Vec::new();
    for statements in
        analysis.statements.chunk_by(|a, b| a.file == b.file).filter(|it| roles.needs_witnesses(&it[0].file))
    {
        for statement in statements {
            let run = if statement.side() == Side::Base { base } else { candidate };
            let is_unmet = |it: &&Obligation| {
                it.given.as_ref().is_none_or(|given| base.meets(given)) && !run.meets(&it.need)
            };
            let mut unmet: Vec<&Obligation> = statement.obligations.iter().filter(is_unmet).collect();
            if let Some(cause) = unmet.first().map(|it| it.code) {
                unmet.retain(|it| it.code == cause);
            }
            if statement.fate != Fate::Kept || !unmet.is_empty() {
                proofs.push(Proof {
                    statement,
                    unmet,
                    has_survivor: false,
                    witnesses: witnesses(statement, run),
                });
            }
        }
    }
    proofs
}

/// `others` are the findings so far. What they already explain is not said again.
pub fn findings(case: &Case, proofs: &[Proof], others: &[Finding]) -> Vec<Finding> {
    let has = |codes: &[Code]| others.iter().any(|finding| codes.contains(&finding.code));
    let is_broken_off = !case.candidate.is_complete() || (!case.candidate.has_a_pass() && !case.aim.affected);
    if is_broken_off || others.iter().any(|finding| finding.effect == Verdict::Unsafe) {
        return Vec::new();
    }
    let lost_tests = has(&[Code::TestRemoved, Code::TestDisabled, Code::TestFlaky]) || case.aim.affected;
    let is_news = |proof: &&Proof| match proof.unmet.first().map(|it| it.code) {
        Some(Code::WitnessDrift) => !lost_tests,
        code => code.is_some() && !case.candidate.other_copies.contains_key(&proof.statement.file),
    };
    grouped(proofs.iter().filter(is_news), |side| case.run(side))
}

pub fn orphans(proofs: &[Proof], base: &Run) -> Vec<Finding> {
    grouped(proofs.iter().filter(|proof| !proof.unmet.is_empty()), |_| base)
}

/// Statements that lack a test for one reason: those of one function, or of a file that never loaded.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Cause<'a> {
    code: Code,
    file: &'a str,
    side: Side,
    function: Option<&'a str>,
    /// Set for a statement that needs a test of its own.
    alone: Option<Span>,
    is_unloaded: bool,
}

impl<'a> Cause<'a> {
    fn of(proof: &'a Proof, run: &Run) -> Self {
        let (statement, code) = (proof.statement, proof.unmet[0].code);
        let is_unloaded = !run.ran(&Site::load(&statement.file)) && statement.fate != Fate::Kept;
        let stands_alone = matches!(code, Code::BranchNotTaken | Code::ImportTimeOnly)
            || proof.unmet[0].need == Need::IMPOSSIBLE;
        Self {
            code,
            file: &statement.file,
            side: statement.side(),
            function: statement.function.as_ref().map(|it| it.name.as_str()).filter(|_| !is_unloaded),
            alone: stands_alone.then_some(statement.span),
            is_unloaded: is_unloaded && !stands_alone,
        }
    }

    fn message(&self, proofs: &[&Proof], run: &Run) -> String {
        let Self { code, file, function, is_unloaded, .. } = *self;
        let count = text::count(proofs.len(), "statement");
        let place = function.map_or("at the top level".to_owned(), |name| format!("in {}", quote(name)));
        let message = match (code, proofs) {
            (_, [only]) if !is_unloaded => {
                only.unmet.iter().take(2).map(|it| it.message.as_str()).collect::<Vec<_>>().join(" ")
            }
            (Code::WitnessDrift, _) => format!("{count} {place} ran before the change and no longer run."),
            (Code::RemovedUnwitnessed, _) if is_unloaded => {
                format!("The change removes {count} from {file}, which no test loaded.")
            }
            (Code::RemovedUnwitnessed, _) => {
                format!("The change removes {count} {place} that no passing test executed before.")
            }
            _ if is_unloaded => format!("No test loads {file}, where the change touches {count}."),
            _ => format!("No passing test executed {count} {place} that the change touches."),
        };
        let has_run = |it: &&Proof| it.unmet[0].need.sites().iter().any(|site| run.ran(site));
        if matches!(code, Code::NotExecuted | Code::RemovedUnwitnessed) && proofs.iter().all(has_run) {
            return message + " It ran only during import, or in tests that did not pass.";
        }
        message
    }

    fn finding(&self, proofs: &[&Proof], run: &Run) -> Finding {
        let subject = proofs.iter().flat_map(|it| {
            [it.statement.digest.clone()]
                .into_iter()
                .chain(it.unmet.iter().skip(1).map(|it| it.message.clone()))
        });
        let subject = [self.file.to_owned()].into_iter().chain(subject);
        let mut finding = Finding::new(self.code, subject, self.message(proofs, run))
            .at(self.file, Some(proofs[0].statement.span.line));
        finding.lines =
            BTreeSet::from_iter(proofs.iter().map(|it| it.statement.span.line)).into_iter().collect();
        finding.side = (self.side == Side::Base).then_some(self.side);
        let telling = proofs.iter().find(|it| it.statement.function.is_some()).unwrap_or(&proofs[0]);
        match advice(telling, run) {
            Some(advice) => finding.hint(advice),
            None => finding,
        }
    }
}

fn grouped<'a, 'b: 'a>(
    proofs: impl Iterator<Item = &'a Proof<'b>>,
    run: impl Fn(Side) -> &'a Run,
) -> Vec<Finding> {
    let mut groups: BTreeMap<Cause, Vec<&Proof>> = BTreeMap::new();
    for proof in proofs {
        groups.entry(Cause::of(proof, run(proof.statement.side()))).or_default().push(proof);
    }
    groups.iter().map(|(cause, proofs)| cause.finding(proofs, run(cause.side))).collect()
}

/// The function to call, the condition to meet, and the nearest test to extend.
fn advice(proof: &Proof, run: &Run) -> Option<String> {
    let (statement, obligation) = (proof.statement, proof.unmet[0]);
    if obligation.code == Code::WitnessDrift {
        return None;
    } else if obligation.need == Need::IMPOSSIBLE && obligation.wanted.is_none() {
        return Some(
            "Keep the export, or have its withdrawal reviewed and waive it with --waive.".to_owned(),
        );
    }
    let mut steps =
        Vec::from_iter(statement.function.iter().map(|function| format!("calls {}", quote(&function.name))));
    steps.extend(obligation.wanted.clone());
    let mut wanted =
        if steps.is_empty() { format!("imports {}", statement.file) } else { steps.join(" and ") };
    if let Some(guard) = statement.guard.as_ref().filter(|_| obligation.wanted.is_none()) {
        wanted += &format!(" when {guard}");
    }
    let mut advice = match statement.side() {
        Side::Candidate => format!("Add a test that {wanted}."),
        Side::Base => format!("Before the change, add a characterization test that {wanted}."),
    };
    if let Some(test) = nearest_test(proof, run) {
        advice += &format!(" The nearest test to extend is {}.", test.key);
    }
    let conditions = [statement.guard.as_deref(), obligation.wanted.as_deref()].into_iter().flatten();
    if conditions.into_iter().any(|it| {
        ["platform", "version", "os.name", "ImportError", "WIN"].iter().any(|sign| it.contains(sign))
    }) {
        advice += " If that takes another platform or version, run there too with --evidence-out, and use `verdiff merge`.";
    } else if obligation.code == Code::RemovedUnwitnessed {
        advice += " If it is dead code, have the removal reviewed and waive it with --waive.";
    }
    Some(advice)
}

fn nearest_test<'a>(proof: &Proof<'a>, run: &'a Run) -> Option<&'a Test> {
    let statement = proof.statement;
    let at = run
        .sites
        .partition_point(|site| (&*site.file, site.span) < (statement.file.as_str(), statement.span));
    let mut around: Vec<&Site> =
        run.sites[at.saturating_sub(NEIGHBOURHOOD)..].iter().take(2 * NEIGHBOURHOOD).collect();
    around.retain(|site| *site.file == statement.file);
    around.sort_by_key(|site| site.span.line.abs_diff(statement.span.line));
    let entry = statement.function.iter().map(|function| &function.entry);
    proof
        .witnesses
        .first()
        .copied()
        .or_else(|| entry.chain(around).find_map(|site| run.witnesses(site).next()))
}
