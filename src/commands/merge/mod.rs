//! Gives one verdict from the evidence of several shards or interpreters.

mod union;

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::engine::findings::evidence_incomplete;
use crate::engine::judge::{self, Judgement};
use crate::engine::policy::Waiver;
use crate::engine::{Case, rules};
use crate::model::{Code, Evidence, Exit, Finding, Level, Run, RunKind, Test, TestKey, text};
use crate::project::settings::{Options, Settings};
use crate::report::{self, Report};
use crate::support::error::{Error, Result};
use crate::support::store;
use crate::verify::SavedEvidence;

/// Failures that another leg's evidence could hide, and cannot cure.
const FAILURES: [Code; 4] = [Code::TestRegressed, Code::TestFlaky, Code::CommandFailed, Code::TestRewritten];

/// `paths` is not empty. `options` holds the policy from the command line.
pub fn merge(paths: &[PathBuf], options: &Options, waivers: &[Waiver]) -> Result<Report> {
    let open = |path: &PathBuf| SavedEvidence::open(path).map_err(|error| store::about(path, error));
    let legs: Vec<SavedEvidence> = paths.iter().map(open).collect::<Result<_>>()?;
    for (leg, path) in legs.iter().zip(paths) {
        check_alike(&legs[0], leg).map_err(|it| Error {
            cause: format!("{} and {} {}", paths[0].display(), path.display(), it.cause),
            ..it
        })?;
    }
    let settings = Settings::new(options, legs[0].settings.as_deref().map(str::as_bytes))?;

    let (analysis, evidence, mut frame) =
        (union::analysis(&legs), union::evidence(&legs), union::frame(&legs));
    let case = Case::new(rules::current(), &analysis, &evidence, legs[0].plan_options);
    let mut judgement = judge::judge(&case);
    frame.notes.push(format!("Merged from the evidence of {}.", text::count(legs.len(), "leg")));
    for (leg, path) in legs.iter().zip(paths) {
        let failures = failures(leg, &evidence);
        if !failures.is_empty() {
            let codes: BTreeSet<Code> = failures.iter().map(|finding| finding.code).collect();
            frame.notes.push(format!("The leg {} has {}.", path.display(), text::some_of(codes)));
        }
        failures.into_iter().for_each(|finding| add(&mut judgement, finding));
    }
    if let Some(finding) = gap_in_the_base(&legs, &case) {
        add(&mut judgement, finding);
    }
    let mut report = report::assemble(&case, &judgement, &frame);
    report::policy::apply(&mut report, &settings.policy(waivers));
    Ok(report)
}

fn check_alike(first: &SavedEvidence, other: &SavedEvidence) -> Result<()> {
    let change = |leg: &SavedEvidence| {
        let subject = leg.context.subject.clone();
        (subject.base_tree, subject.candidate_tree, subject.diff, subject.folder)
    };
    let mutants =
        |leg: &SavedEvidence| Vec::from_iter(leg.analysis.mutants().map(|(_, mutant)| mutant.clone()));
    let has_mutants =
        |leg: &SavedEvidence| leg.plan_options.level == Level::Asserted && !leg.analysis.fails_a_gate();
    if change(first) != change(other) {
        Err(Error::new("are of different changes").cure(
            "Give every leg the same commit and base, and write evidence outside the project or where git ignores it.",
        ))
    } else if first.plan_options.level != other.plan_options.level {
        Err(Error::new(format!(
            "are of different levels, {} and {}",
            first.plan_options.level, other.plan_options.level
        )))
    } else if first.settings != other.settings {
        Err(Error::new("were judged under different versions of verdiff.toml")
            .cure("Give every leg the same base."))
    } else if has_mutants(first) && has_mutants(other) && mutants(first) != mutants(other) {
        Err(Error::new("tried different mutants").cure("Merge them at level branch."))
    } else {
        Ok(())
    }
}

/// What went wrong on one leg. A test that regressed there may have failed on another leg's base, which
/// in the union would excuse it.
fn failures(leg: &SavedEvidence, all: &Evidence) -> Vec<Finding> {
    let mut evidence = leg.evidence.clone();
    // A splitter may give a test to one shard without the change and to another with it.
    for (_, base) in evidence.runs.iter_mut().filter(|(request, _)| request.kind() == RunKind::Base) {
        let own: BTreeSet<_> = base.tests.iter().map(|test| (test.key.clone(), test.row.clone())).collect();
        let elsewhere = all.run(RunKind::Base).into_iter().flat_map(|run| run.failures());
        let elsewhere = elsewhere
            .filter(|it| !it.key.is_whole_file() && !own.contains(&(it.key.clone(), it.row.clone())));
        base.tests.extend(elsewhere.map(|test| Test { hits: Vec::new(), ..test.clone() }));
    }
    let findings =
        judge::judge(&Case::new(rules::current(), &leg.analysis, &evidence, leg.plan_options)).findings;
    findings.into_iter().filter(|finding| FAILURES.contains(&finding.code)).collect()
}

/// A shard whose command names a new file runs nothing on the base. Its older tests then cannot be compared,
/// and the other shards' runs make the base look whole.
fn gap_in_the_base(legs: &[SavedEvidence], case: &Case) -> Option<Finding> {
    let Case { analysis, evidence: all, .. } = case;
    let is_broken = |run: &&Run| run.tests.is_empty() && run.exit != Exit::Success;
    let broken = legs.iter().filter_map(|leg| leg.evidence.run(RunKind::Base)).find(is_broken)?;
    let (base, candidate) = (all.run(RunKind::Base)?.by_key(), all.run(RunKind::Candidate)?.by_key());
    let is_changed = |key: &TestKey| analysis.files.iter().any(|file| file.paths().any(|it| it == key.file));
    let listings = all.all(RunKind::BaseInventory).flat_map(|run| &run.listings);
    let listed =
        listings.flat_map(|listing| &listing.tests).map(|(key, _)| key).filter(|key| is_changed(key));
    let old = listed.chain(candidate.into_keys().filter(|key| !is_changed(key)));
    let has_result =
        |key: &TestKey| base.contains_key(key) || base.contains_key(&TestKey::whole_file(&key.file));
    let tests =
        Vec::from_iter(old.filter(|key| !has_result(key)).map(TestKey::to_string).collect::<BTreeSet<_>>());
    (!tests.is_empty()).then(|| evidence_incomplete::unrun_by_any_shard(case, tests, broken))
}

/// This can only make a verdict worse.
fn add(judgement: &mut Judgement, finding: Finding) {
    let alike = || judgement.findings.iter().filter(|known| known.code == finding.code);
    let is_known = alike().next().is_some()
        && finding.tests.iter().all(|test| alike().any(|it| it.tests.contains(test)));
    if !is_known {
        judgement.verdict = judgement.verdict.max(finding.effect);
        let at = judgement.findings.partition_point(|known| known.code <= finding.code);
        judgement.findings.insert(at, finding);
    }
}
