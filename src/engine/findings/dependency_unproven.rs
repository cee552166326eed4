//! `dependency-unproven`: the suite did not show that a changed dependency works.

use std::collections::BTreeMap;

use super::failures::{self, Alike};
use crate::engine::Case;
use crate::engine::inference::blame::{Blame, Blamed};
use crate::model::text::{quote, some_of};
use crate::model::{ChangedDependency, Code, Finding, Fit, Needs, Run};

pub const EXAMPLE: &str = "A bot raises `money` from 1.0 to 2.0, and the environment still has 1.0. The suite is \
    green, and says nothing of 2.0. Install the new version, or have verdiff do so with --install.";

const INSTALL: &str = "give --install with the command that installs the project's dependencies";

/// Why a changed dependency is unproven. Packages with the same cause share a finding.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cause {
    Stale,
    Old,
    MayNotApply,
    Lowered,
    NewExtra,
    Untested,
    NotLoaded,
    MadeOptional,
    StillUsed,
}

fn cause(dependency: &ChangedDependency, candidate: &Run) -> Option<Cause> {
    let is_loaded = dependency.as_loaded().is_some_and(|name| candidate.packages.contains(&name));
    let is_used = is_loaded || dependency.is_imported;
    match dependency.fit {
        _ if dependency.is_for_developers && !is_used => None,
        Fit::Fits if is_loaded => None,
        Fit::Fits if dependency.is_imported => Some(Cause::Untested),
        Fit::Fits => Some(Cause::NotLoaded),
        Fit::NewExtra => Some(Cause::NewExtra),
        Fit::MadeOptional => is_used.then_some(Cause::MadeOptional),
        Fit::Stale => Some(Cause::Stale),
        Fit::OlderThanWhatIsNew => Some(Cause::Old),
        Fit::MayNotApply => Some(Cause::MayNotApply),
        Fit::AboveTheLoweredBound => Some(Cause::Lowered),
        Fit::Dropped => is_used.then_some(Cause::StillUsed),
    }
}

pub fn check(case: &Case, candidate: &Run) -> Vec<Finding> {
    // A run that broke off has its own finding, and says nothing of what it would have loaded.
    if !candidate.is_complete() || !candidate.has_a_pass() {
        return Vec::new();
    }
    let mut groups: BTreeMap<Cause, Vec<&ChangedDependency>> = BTreeMap::new();
    for dependency in &case.analysis.dependencies {
        if let Some(cause) = cause(dependency, candidate) {
            groups.entry(cause).or_default().push(dependency);
        }
    }
    groups.into_iter().map(|(cause, dependencies)| finding(case, cause, &dependencies)).collect()
}

fn finding(case: &Case, cause: Cause, dependencies: &[&ChangedDependency]) -> Finding {
    let first = dependencies[0];
    let asked = |dependency: &ChangedDependency| quote(dependency.new.as_ref().unwrap_or(&dependency.name));
    let with_version = |dependency: &&ChangedDependency| match &dependency.installed {
        Some(version) => format!("{} ({version} is installed)", asked(dependency)),
        None => format!("{} (not installed)", asked(dependency)),
    };
    let mut each_once = dependencies.to_vec();
    each_once.sort_by_key(|dependency| &dependency.name);
    each_once.dedup_by_key(|dependency| &dependency.name);
    let names = some_of(each_once.iter().map(|dependency| asked(dependency)));
    let versions = some_of(each_once.iter().map(with_version));
    let (needs, message, hint) = match cause {
        Cause::Stale => (
            Needs::Rerun,
            format!("The tests ran without what the change asks for: {versions}."),
            format!("Install what the change asks for, or {INSTALL}."),
        ),
        Cause::Old => (
            Needs::Rerun,
            format!("The change allows newer versions, and the tests ran with none of them: {versions}."),
            "Install the newest version that the change allows. If none is released yet, waive this with --waive.".to_owned(),
        ),
        Cause::MayNotApply => (
            Needs::Review,
            format!("The tests ran without what the change asks for, which may be optional or for another platform: {versions}."),
            "Install it if it belongs here, or have the change reviewed.".to_owned(),
        ),
        Cause::Lowered => (
            Needs::Review,
            format!("The change allows older versions, and the tests did not run with the oldest: {versions}."),
            "Run with the oldest version that the change allows, or have the change reviewed.".to_owned(),
        ),
        Cause::NewExtra => (
            Needs::Review,
            format!("The change asks for a new extra, and no test is known to load what that brings: {names}."),
            "Have the change reviewed.".to_owned(),
        ),
        Cause::Untested => (
            Needs::Code,
            format!("No test loaded {names}, which the source imports."),
            "Add a test of the code that uses it.".to_owned(),
        ),
        Cause::MadeOptional => (
            Needs::Review,
            format!("The change leaves {names} out of some installations, and the tests or the source still use it."),
            "Keep it for everyone. If the code can do without it, have the change reviewed.".to_owned(),
        ),
        Cause::NotLoaded => {
            (Needs::Review, format!("No test loaded {names}."), case.rules.rule(Code::DependencyUnproven).cure.clone())
        }
        Cause::StillUsed => (
            Needs::Review,
            format!("The change drops {names}, which the tests still load or the source still imports."),
            "Keep it. If another dependency brings it, or it is optional, have the change reviewed.".to_owned(),
        ),
    };
    let subject = dependencies.iter().map(|dependency| format!("{} {:?}", dependency.name, dependency.new));
    let lines = dependencies.iter().filter(|other| other.file == first.file).filter_map(|other| other.line);
    let detail = if each_once.len() > 3 {
        Vec::from_iter(each_once.iter().map(with_version)).join("\n")
    } else {
        String::new()
    };
    let finding = case.finding(Code::DependencyUnproven, subject.chain([needs.to_string()]), message);
    finding.at(&first.file, lines).needing(needs).with_hint(hint).with_detail(&detail)
}

/// What the base asks for and its runs lack. While there is any, the base cannot be blamed for a failure.
pub fn lacked_by_the_base<'a>(case: &Case<'a>) -> Vec<&'a String> {
    let loaded = |dependency: &ChangedDependency| {
        let name = dependency.as_loaded();
        case.runs().zip(name).is_some_and(|(runs, name)| runs.candidate.packages.contains(&name))
    };
    let lacking = case.analysis.dependencies.iter().filter(|dependency| !dependency.base_has_its_own);
    let telling = lacking.filter(|dependency| !dependency.is_for_developers || loaded(dependency));
    telling.filter_map(|dependency| dependency.old.as_ref()).collect()
}

/// Tests that fail on both sides, where both ran with the candidate's dependencies.
pub fn check_failures(case: &Case, failures: &[Blamed]) -> Vec<Finding> {
    let lacked = lacked_by_the_base(case);
    if lacked.is_empty() {
        return Vec::new();
    }
    let finding = |tests: Alike| {
        let message = format!(
            "{} with and without the change, but the base ran without its own {}. So the change may be the cause.",
            tests.subject_and_verb(),
            some_of(lacked.iter().map(|asked| quote(asked))),
        );
        let finding = tests.finding(case, Code::DependencyUnproven, message).needing(Needs::Rerun);
        finding.formerly(Code::BaselineFailing).with_hint(format!("To give each side its own, {INSTALL}."))
    };
    failures::grouped(failures, Blame::Base).into_iter().map(finding).collect()
}
