//! Gives one verdict from the evidence of several shards or interpreters.

mod union;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crate::engine::findings::evidence_incomplete;
use crate::engine::judge::{self, Judgement};
use crate::engine::policy::Reviews;
use crate::engine::{Case, rules};
use crate::model::{Code, Evidence, Exit, Finding, Level, Run, RunKind, Test, TestKey, text};
use crate::project::settings::{Options, Settings};
use crate::report::{self, Report};
use crate::support::error::{Error, Result};
use crate::support::store;
use crate::verify::SavedEvidence;

/// Failures that another shard's evidence could hide, and cannot cure.
const FAILURES: [Code; 5] =
    [Code::TestRegressed, Code::CheckFailed, Code::TestFlaky, Code::CommandFailed, Code::TestRewritten];

/// `paths` is not empty. `options` holds the policy from the command line. The joined evidence comes with the report.
pub fn merge(paths: &[PathBuf], options: &Options, reviews: &Reviews) -> Result<(Report, SavedEvidence)> {
    let open = |path: &PathBuf| SavedEvidence::open(path).map_err(|error| store::about(path, error));
    let shards: Vec<SavedEvidence> = paths.iter().map(open).collect::<Result<_>>()?;
    let first = &shards[0];
    for (shard, path) in shards.iter().zip(paths) {
        check_alike(first, shard).map_err(|error| Error {
            cause: format!("{} and {} {}", paths[0].display(), path.display(), error.cause),
            ..error
        })?;
    }
    let settings = Settings::new(options, first.settings.as_deref().map(str::as_bytes))?;

    let analysis = union::analysis(&shards);
    let evidence = union::evidence(&shards);
    let mut context = union::context(&shards);
    let case = Case::new(rules::current(), &analysis, &evidence, first.plan_options);
    let mut judgement = judge::judge(&case);
    context.notes.push(format!("Merged from the evidence of {}.", text::count(shards.len(), "shard")));
    for (shard, path) in shards.iter().zip(paths) {
        let failures = failures(shard, &evidence);
        if !failures.is_empty() {
            let codes: BTreeSet<Code> = failures.iter().map(|finding| finding.code).collect();
            context.notes.push(format!("The shard {} has {}.", path.display(), text::some_of(codes)));
        }
        add(&mut judgement, failures);
    }
    add(&mut judgement, gap_in_the_base(&shards, &case));
    let mut report = report::assemble(&case, &judgement, &context);
    report::policy::apply(&mut report, &settings.policy(reviews))?;
    let (plan_options, settings) = (first.plan_options, first.settings.clone());
    Ok((report, SavedEvidence { analysis, evidence, plan_options, context, settings }))
}

fn check_alike(first: &SavedEvidence, other: &SavedEvidence) -> Result<()> {
    let change = |shard: &SavedEvidence| {
        let subject = shard.context.subject.clone();
        (subject.base_tree, subject.candidate_tree, subject.diff, subject.folder)
    };
    let mutants =
        |shard: &SavedEvidence| Vec::from_iter(shard.analysis.mutants().map(|(_, mutant)| mutant.clone()));
    let has_mutants =
        |shard: &SavedEvidence| shard.plan_options.level >= Level::Compared && !shard.analysis.fails_a_gate();
    if change(first) != change(other) {
        Err(Error::new("are of different changes").cure(
            "Give every shard the same commit and base, and write evidence outside the project or where git ignores it.",
        ))
    } else if first.plan_options.level != other.plan_options.level {
        Err(Error::new(format!(
            "are of different levels, {} and {}",
            first.plan_options.level, other.plan_options.level
        )))
    } else if first.settings != other.settings {
        Err(Error::new("were judged under different versions of verdiff.toml")
            .cure("Give every shard the same base."))
    } else if has_mutants(first) && has_mutants(other) && mutants(first) != mutants(other) {
        Err(Error::new("tried different mutants").cure("Merge them at level branch."))
    } else {
        Ok(())
    }
}

/// What went wrong on one shard. A test that regressed there may have failed on another shard's base, which
/// in the union would excuse it.
fn failures(shard: &SavedEvidence, all: &Evidence) -> Vec<Finding> {
    let mut evidence = shard.evidence.clone();
    // A splitter may give a test to one shard without the change and to another with it.
    for (_, base) in evidence.runs.iter_mut().filter(|(request, _)| request.kind() == RunKind::Base) {
        let own: BTreeSet<_> = base.tests.iter().map(|test| (test.key.clone(), test.row.clone())).collect();
        let elsewhere = all.run(RunKind::Base).into_iter().flat_map(|run| run.failures());
        let elsewhere = elsewhere
            .filter(|test| !test.key.is_whole_file() && !own.contains(&(test.key.clone(), test.row.clone())));
        base.tests.extend(elsewhere.map(|test| Test { hits: Vec::new(), ..test.clone() }));
    }
    let findings =
        judge::judge(&Case::new(rules::current(), &shard.analysis, &evidence, shard.plan_options)).findings;
    findings.into_iter().filter(|finding| FAILURES.contains(&finding.code)).collect()
}

/// A shard whose command names a new file runs nothing on the base. Its older tests then cannot be compared,
/// and the other shards' runs make the base look whole.
fn gap_in_the_base(shards: &[SavedEvidence], case: &Case) -> Option<Finding> {
    let Case { analysis, evidence: all, .. } = case;
    let is_broken = |run: &&Run| run.tests.is_empty() && run.exit != Exit::Success;
    let broken = shards.iter().filter_map(|shard| shard.evidence.run(RunKind::Base)).find(is_broken)?;
    let base = all.run(RunKind::Base)?.by_key();
    let candidate = all.run(RunKind::Candidate)?.by_key();
    let changed: BTreeSet<&str> = analysis.files.iter().flat_map(|file| file.paths()).collect();
    let is_changed = |key: &TestKey| changed.contains(key.file.as_str());
    let listed = all.all(RunKind::BaseInventory).flat_map(Run::listed).filter(|key| is_changed(key));
    let old = listed.chain(candidate.into_keys().filter(|key| !is_changed(key)));
    let has_result =
        |key: &TestKey| base.contains_key(key) || base.contains_key(&TestKey::whole_file(&key.file));
    let tests =
        Vec::from_iter(old.filter(|key| !has_result(key)).map(TestKey::to_string).collect::<BTreeSet<_>>());
    (!tests.is_empty()).then(|| evidence_incomplete::unrun_by_any_shard(case, tests, broken))
}

/// Adds the findings that name a code or a test which the judgement lacks. This can only make a verdict worse.
fn add(judgement: &mut Judgement, findings: impl IntoIterator<Item = Finding>) {
    let mut known: BTreeMap<Code, BTreeSet<String>> = BTreeMap::new();
    for finding in &judgement.findings {
        known.entry(finding.code).or_default().extend(finding.tests.iter().cloned());
    }
    for finding in findings {
        let names_only_these =
            |tests: &BTreeSet<String>| finding.tests.iter().all(|test| tests.contains(test));
        if !known.get(&finding.code).is_some_and(names_only_these) {
            known.entry(finding.code).or_default().extend(finding.tests.iter().cloned());
            judgement.verdict = judgement.verdict.max(finding.effect);
            judgement.findings.push(finding);
        }
    }
    judgement.findings.sort_by_key(|finding| (finding.needs, finding.code));
}
