//! Says whose fault each failing test is: the change's, the base's, or chance's.

use std::collections::{BTreeMap, BTreeSet};

use super::Finding;
use super::lineage::Lineage;
use crate::evidence::{Evidence, Outcome, Purpose, Run, Test, TestKey};
use crate::obligation::Analysis;
use crate::rules::Code;
use crate::{paths, text};

/// What an error says when the sandbox's lack of a network caused it.
#[rustfmt::skip]
const NO_NETWORK: [&str; 9] = [
    "name resolution", "Name or service not known", "Network is unreachable", "Connection refused", "gaierror",
    "Max retries exceeded", "ENOTFOUND", "EAI_AGAIN", "ECONNREFUSED",
];
const NO_FILE: [&str; 4] = ["No such file or directory", "Read-only file system", "ENOENT", "EROFS"];

/// A run's tests, ready to be asked how one of another run's fared.
pub struct Results<'a> {
    pub run: &'a Run,
    by_key: BTreeMap<&'a TestKey, Vec<&'a Test>>,
    uncollected: Vec<&'a Test>,
}

impl<'a> Results<'a> {
    pub fn new(run: &'a Run) -> Self {
        let uncollected = run.failures().filter(|test| test.key.name.is_empty()).collect();
        Self { run, by_key: run.by_key(), uncollected }
    }

    pub fn rows(&self, key: &TestKey) -> &[&'a Test] {
        self.by_key.get(key).map_or(&[], Vec::as_slice)
    }

    /// The failure to load that kept a test from running.
    pub fn obstacle(&self, key: &TestKey) -> Option<&'a Test> {
        let has_nothing_else = self.run.tests.len() == self.uncollected.len() && self.run.listings.is_empty();
        self.uncollected.iter().copied().find(|broken| {
            let place = &broken.key.file;
            *place == key.file || place == "." || paths::is_under(&key.file, place) || has_nothing_else
        })
    }

    /// This run's failure of the test that is `test` in the run `from`, and `key` here.
    pub fn failure(&self, key: &TestKey, test: &Test, from: &Results) -> Option<&'a Test> {
        let rows = self.rows(key);
        if rows.is_empty() {
            return self.obstacle(key);
        }
        // A row's id may differ from run to run, and then any row that has no twin may be it.
        let has_no_twin = |row: &Test| !from.rows(&test.key).iter().any(|other| other.row == row.row);
        let same = rows.iter().find(|row| row.row == test.row);
        same.or_else(|| rows.iter().find(|row| row.outcome.is_failure() && has_no_twin(row)))
            .copied()
            .filter(|it| it.outcome.is_failure())
    }
}

/// The candidate's failures, each with the code that it comes to so far.
fn blamed<'a>(analysis: &'a Analysis, evidence: &'a Evidence) -> Vec<(&'a Test, Code, bool)> {
    let first = evidence.run(Purpose::Candidate).or(evidence.run(Purpose::FirstLook));
    let Some((first, base)) =
        first.filter(|run| run.failures().next().is_some()).zip(evidence.run(Purpose::Base))
    else {
        return Vec::new();
    };
    let lineage = Lineage::new(analysis, &base.rows(), &first.rows());
    let (candidate, base) = (Results::new(first), Results::new(base));
    let results = |purposes: &[Purpose]| {
        Vec::from_iter(purposes.iter().flat_map(|&it| evidence.all(it)).map(Results::new))
    };
    let (rechecks, retries) = (results(&[Purpose::Recheck]), results(&[Purpose::Retry, Purpose::FullRetry]));
    let blame = |test: &'a Test| {
        let old_key = lineage.before(&test.key);
        if base.failure(&old_key, test, &candidate).is_some() {
            return (test, Code::BaselineFailing, false);
        }
        let has_answer = |results: &Results, key| !results.rows(key).is_empty() || results.run.is_complete();
        let code = if rechecks.iter().any(|recheck| recheck.failure(&old_key, test, &candidate).is_some()) {
            // Alone, a test may fail for want of those before it. A whole run of the base knows better.
            let passes = |results: &Results| {
                !results.rows(&old_key).is_empty() && results.failure(&old_key, test, &candidate).is_none()
            };
            let passed_just_now = (!base.run.cached && passes(&base)) || rechecks.iter().any(passes);
            if passed_just_now { Code::TestRegressed } else { Code::BaselineFailing }
        } else if !has_answer(&base, &old_key)
            && !rechecks.iter().any(|recheck| has_answer(recheck, &old_key))
        {
            Code::EvidenceIncomplete
        } else {
            Code::TestRegressed
        };
        let code = match code {
            Code::TestRegressed
                if retries.iter().any(|it| it.failure(&test.key, test, &candidate).is_some()) =>
            {
                code
            }
            Code::TestRegressed if retries.iter().any(|it| it.run.is_complete()) => Code::TestFlaky,
            Code::TestRegressed => Code::EvidenceIncomplete,
            other => other,
        };
        (test, code, true)
    };
    first.failures().map(blame).collect()
}

/// The candidate's failures that the base's run does not share.
pub fn suspects<'a>(analysis: &'a Analysis, evidence: &'a Evidence) -> Vec<&'a Test> {
    blamed(analysis, evidence).into_iter().filter(|(_, _, is_new)| *is_new).map(|(test, ..)| test).collect()
}

pub fn has_regressed(analysis: &Analysis, evidence: &Evidence) -> bool {
    blamed(analysis, evidence).iter().any(|(_, code, _)| *code == Code::TestRegressed)
}

/// The line of a failure's message that says most.
pub fn gist(test: &Test) -> &str {
    let mut lines = test.message.lines().filter(|line| !line.trim().is_empty());
    if test.outcome == Outcome::Uncollectable { lines.next_back() } else { lines.next() }.unwrap_or_default()
}

/// Failures that say the same but for their values have one cause.
pub fn cause(test: &Test) -> String {
    let line = gist(test);
    match line.split_once(':') {
        _ if test.by_assertion && !line.contains("DID NOT") => "assertion".to_owned(),
        Some((kind, rest)) => format!(
            "{kind}:{}",
            rest.replace(|c: char| c.is_ascii_digit(), "").chars().take(40).collect::<String>()
        ),
        None => line.to_owned(),
    }
}

pub fn findings(analysis: &Analysis, evidence: &Evidence) -> Vec<Finding> {
    let mut groups: BTreeMap<(Code, String), Vec<&Test>> = BTreeMap::new();
    for (test, code, _) in blamed(analysis, evidence) {
        groups.entry((code, cause(test))).or_default().push(test);
    }
    let asked_early = evidence.run(Purpose::Candidate).map(|run| &run.asked);
    let finding = |((code, _), tests): ((Code, String), Vec<&Test>)| {
        let first = tests[0];
        let who = match tests.len() {
            1 => first.id.clone(),
            count => format!("{}, like {},", first.id, text::count(count - 1, "other test")),
        };
        let fails = match first.outcome {
            Outcome::Crashed => "ends its process",
            Outcome::Uncollectable => "cannot be loaded",
            _ => "fails",
        };
        let message = match code {
            Code::TestRegressed => format!("{who} {fails} with the change, and did not without it."),
            Code::BaselineFailing => format!("{who} {fails} with and without the change."),
            Code::TestFlaky => format!("{who} failed, then did not in a fresh tree with no probes."),
            _ => format!("{who} {fails}, and the run that would say whose fault that is did not finish."),
        };
        let version = |test: &Test| {
            analysis.files.iter().find(|file| file.path() == test.key.file).map_or("", |file| &file.digest)
        };
        let keys: BTreeSet<String> = tests.iter().map(|it| format!("{}{}", it.key, version(it))).collect();
        let finding = Finding::new(code, keys, message).at(&first.key.file, None).detail(&first.message);
        let finding = finding.about(tests.iter().map(|test| test.id.clone()));
        match sandbox_hint(first, asked_early) {
            Some(hint) if code == Code::BaselineFailing => {
                finding.hint(format!("{hint} Otherwise: {}", code.rule().cure))
            }
            Some(hint) if code == Code::TestRegressed && !first.by_assertion => {
                finding.hint(format!("{} {hint}", code.rule().cure))
            }
            _ => finding,
        }
    };
    groups.into_iter().map(finding).collect()
}

/// The flag that would open what the failing test seems to have missed.
pub fn sandbox_hint(test: &Test, asked_early: Option<&BTreeSet<String>>) -> Option<String> {
    let says = |signs: &[&str]| signs.iter().any(|sign| test.message.contains(sign));
    let missed = |name: &String| {
        format!("The sandbox dropped {name}, which the suite asks for: pass it with --pass-env {name}.")
    };
    let path =
        test.message.split(['\'', '"']).skip(1).find(|part| part.starts_with('/') && !part.contains('\n'));
    if let Some(name) = test.asked.first() {
        Some(missed(name))
    } else if says(&NO_NETWORK) {
        Some(
            "The sandbox has no network: open it with --allow-network, or a Unix socket with --bind."
                .to_owned(),
        )
    } else if let Some(path) = path.filter(|_| says(&NO_FILE)) {
        let suffix = if says(&["Read-only", "EROFS"]) { ":rw" } else { "" };
        Some(format!("If the sandbox keeps the test from {path}, open it with --bind {path}{suffix}."))
    } else {
        asked_early?.first().map(missed)
    }
}
