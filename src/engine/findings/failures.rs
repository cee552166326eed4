//! What the findings about failing tests have in common.

use std::collections::{BTreeMap, BTreeSet};

use super::shared::first_of;
use crate::engine::Case;
use crate::engine::inference::blame::{Blame, Blamed};
use crate::model::{Code, Finding, Outcome, Run, RunKind, Service, Test, Withheld};

/// Tests that fail in the same way, and so make one finding. There is at least one.
pub struct Alike<'a>(Vec<&'a Test>);

pub fn grouped<'a>(failures: &[Blamed<'a>], blame: Blame) -> Vec<Alike<'a>> {
    let mut groups: BTreeMap<Option<&str>, Vec<&Test>> = BTreeMap::new();
    for failure in failures.iter().filter(|failure| failure.blame == blame) {
        groups.entry(failure.test.failure_signature()).or_default().push(failure.test);
    }
    groups.into_values().map(Alike).collect()
}

impl Alike<'_> {
    pub fn first(&self) -> &Test {
        self.0[0]
    }

    pub fn subject(&self) -> String {
        first_of(&self.first().id, self.0.len())
    }

    /// The start of a sentence, such as "a, like 2 other tests, cannot be loaded".
    pub fn subject_and_verb(&self) -> String {
        let verb = match self.first().outcome {
            Outcome::Crashed => "ends its process",
            Outcome::Uncollectable => "cannot be loaded",
            _ => "fails",
        };
        format!("{} {verb}", self.subject())
    }

    pub fn finding(&self, case: &Case, code: Code, message: String) -> Finding {
        let versioned = |test: &&Test| match case.analysis.changed_file(&test.key.file) {
            Some(file) => format!("{}{}", test.key, file.digest),
            None => test.key.to_string(),
        };
        let subject: BTreeSet<String> = self.0.iter().map(versioned).collect();
        let mut finding = case.finding(code, subject, message).in_file(&self.first().key.file);
        if let Some(message) = self.first().failure_message() {
            finding = finding.with_detail(message);
        }
        finding.with_tests(self.0.iter().map(|test| test.id.clone()))
    }

    /// The flag that would open what these tests seem to have missed.
    pub fn sandbox_hint(&self, case: &Case) -> Option<String> {
        let asked_outside_tests = || case.evidence.run(RunKind::Candidate)?.asked.first();
        sandbox_hint(self.first()).or_else(|| asked_outside_tests().map(|name| pass_variable(name)))
    }
}

/// The flag that would open what a failing test seems to have missed.
pub fn sandbox_hint(test: &Test) -> Option<String> {
    if let Some(name) = test.asked.first() {
        return Some(pass_variable(name));
    }
    Some(match test.failure.as_ref()?.withheld.as_ref()? {
        Withheld::Network => network_hint(test.failure_message().unwrap_or_default()),
        Withheld::Path(path) => {
            format!("If the sandbox keeps the test from {path}, open it with --bind {path}.")
        }
        Withheld::WritingTo(path) => {
            format!("If the sandbox keeps the test from {path}, open it with --bind {path}:rw.")
        }
    })
}

/// The server that a run's tests, or its runner as it started, failed to connect to.
pub fn missed_service(run: &Run) -> Option<Service> {
    let is_cut_off = |test: &&Test| {
        test.failure.as_ref().is_some_and(|failure| failure.withheld == Some(Withheld::Network))
    };
    let errors = run.failures().filter(is_cut_off).filter_map(Test::failure_message);
    let at_start = (!run.has_a_pass() && Withheld::is_about_the_network(&run.output)).then_some(&*run.output);
    errors.chain(at_start).find_map(Service::named_in)
}

/// What to do about an error that says a connection failed.
pub fn network_hint(error: &str) -> String {
    match Service::named_in(error) {
        Some(service) => format!(
            "The sandbox has no network: give each run a server with --service {service}, or reach yours with \
             --forward {}.",
            service.usual_port()
        ),
        None => {
            "The sandbox has no network: open it with --allow-network, a port of localhost with --forward, \
            or a Unix socket with --bind."
                .to_owned()
        }
    }
}

fn pass_variable(name: &str) -> String {
    format!("The sandbox dropped {name}, which the suite asks for: pass it with --pass-env {name}.")
}
