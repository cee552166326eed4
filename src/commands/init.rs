//! Looks at a project, runs its suite in the sandbox, and proposes a `verdiff.toml`.

mod obstacles;

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::Depth;
use crate::engine::findings::failures::sandbox_hint;
use crate::engine::inference::roles::Roles;
use crate::engine::rules;
use crate::model::text::{count, harmless};
use crate::model::{Analysis, Evidence, Exit, Level, Request, Role, Run, RunKind, Side, Site, Test};
use crate::support::control::Control;
use crate::support::error::Result;
use crate::verify::{Question, Session};

/// What people call code that is not the product. An untested package is never proposed.
#[rustfmt::skip]
const ASIDES: [&str; 15] = [
    "example", "examples", "samples", "demo", "demos", "doc", "docs", "bench", "benchmark", "benchmarks",
    "performance", "perf", "profiler", "fuzz", "fuzzer",
];
const REASON_CHARACTERS: usize = 130;
/// Enough for tox's settings, both services, a role and a database.
const MOST_TRIES: usize = 6;

pub fn propose(question: &Question, control: &Control) -> Result<String> {
    let mut question = question.clone();
    for _ in 1..MOST_TRIES {
        let (session, analysis, evidence) = try_out(&question, control)?;
        let run = evidence.run(RunKind::Base).expect("the base has run");
        match obstacles::next_try(&session, run, &question.options) {
            Some(options) => question.options = options,
            None => return proposal(&session, &analysis, &evidence),
        }
    }
    let (session, analysis, evidence) = try_out(&question, control)?;
    proposal(&session, &analysis, &evidence)
}

fn try_out(question: &Question, control: &Control) -> Result<(Session, Analysis, Evidence)> {
    let session = Session::open(question, control)?;
    let mut analysis = session.analyse(Depth::default());
    let asides = analysis.code_files.iter().filter(|file| is_aside(file));
    analysis.wide_probes.base = asides.map(|file| Site::load(file)).collect();
    let evidence = session.run_once(Request::Base, &analysis, &session.report_context())?;
    Ok((session, analysis, evidence))
}

fn proposal(session: &Session, analysis: &Analysis, evidence: &Evidence) -> Result<String> {
    let run = evidence.run(RunKind::Base).expect("the base has run");
    session.check_a_test_passed(run)?;
    let settings = &session.project.settings;
    let mut proposal = format!(
        "# In the sandbox this ran {}, of which {} failed.\ntest-cmd = {}\n",
        count(run.tests.len(), "test"),
        run.failures().count(),
        quoted(settings.test_cmd.as_ref().unwrap_or(&session.command))
    );
    if run.has_failed_outside_tests() {
        proposal.insert_str(
            0,
            "# The command failed, though no test did. Mend that first: `verdiff verify` shows its output.\n",
        );
    }
    if !settings.services.is_empty() {
        let services = Vec::from_iter(settings.services.iter().map(|service| quoted(&service.to_string())));
        proposal += &format!("service = [{}]\n", services.join(", "));
    }
    if let Some(setup) = &settings.setup {
        proposal += &format!("setup = {}\n", quoted(setup));
    }
    let level = if settings.level == Level::Branch { Level::Compared } else { settings.level };
    proposal += &format!(
        "# `compared` also shows where old and new code answer differently. The default is `branch`.\nlevel = \"{level}\"\n"
    );
    proposal.extend(check_setting(session, analysis)?);
    proposal.extend(exclude_tests_setting(run));
    proposal.extend(inert_setting(&unloaded_asides(analysis, evidence, run)));
    Ok(proposal)
}

/// The checks that the user gave. With none, it is the project's own type checks that pass in the sandbox.
fn check_setting(session: &Session, analysis: &Analysis) -> Result<Option<String>> {
    let mut commands = session.project.settings.checks.clone();
    if commands.is_empty() {
        let toolchains = session.languages.toolchains.base.iter();
        for command in toolchains.filter_map(|toolchain| toolchain.type_check(&session.project)) {
            let request = Request::Check { side: Side::Base, command: command.clone(), is_repeat: false };
            if session.run_once(request, analysis, &session.report_context())?.runs[0].1.exit == Exit::Success
            {
                commands.push(command);
            }
        }
    }
    let listed = Vec::from_iter(commands.iter().map(|command| quoted(command))).join(", ");
    Ok((!commands.is_empty()).then(|| format!("check = [{listed}]\n")))
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

/// The folder at the project's root that a file is in, or the file itself.
fn top(file: &str) -> &str {
    file.split_once('/').map_or(file, |(folder, _)| folder)
}

fn is_aside(file: &str) -> bool {
    let name = top(file);
    ASIDES.contains(&name.split_once('.').map_or(name, |(stem, _)| stem))
}

fn exclude_tests_setting(run: &Run) -> Option<String> {
    if !run.has_a_failure() {
        return None;
    }
    let rows = run.by_key();
    let glob = |test: &Test| match &test.row {
        Some(row) if rows[&test.key].iter().any(|other| !other.outcome.is_failure()) => {
            format!("{}[{row}]", test.key)
        }
        _ => test.key.to_string(),
    };
    let reasons: BTreeMap<String, String> =
        run.failures().map(|test| (glob(test), why_it_fails(test))).collect();
    let lines: String = reasons.iter().map(|(glob, why)| format!("  {}, # {why}\n", quoted(glob))).collect();
    Some(format!(
        "\n# These cannot pass in the sandbox as it is. An excluded test proves nothing, so mend what you can.\n\
         exclude-tests = [\n{lines}]\n"
    ))
}

/// One short line, fit for a comment.
fn why_it_fails(test: &Test) -> String {
    let why = sandbox_hint(test)
        .or_else(|| Some(test.failure.as_ref()?.summary.clone()))
        .unwrap_or_else(|| "it ends its process".to_owned());
    harmless(&why).replace('\n', " ").chars().take(REASON_CHARACTERS).collect()
}

fn inert_setting(unloaded: &BTreeSet<&str>) -> Option<String> {
    if unloaded.is_empty() {
        return None;
    }
    let glob = |name: &&str| if name.contains('.') { quoted(name) } else { quoted(&format!("{name}/**")) };
    let globs: Vec<String> = unloaded.iter().map(glob).collect();
    Some(format!(
        "\n# No test loads the code in these. A file that one does load is judged all the same.\ninert = [{}]\n",
        globs.join(", ")
    ))
}

/// The folders and files at the project's root that hold no test, and no code that the suite loaded.
fn unloaded_asides<'a>(analysis: &'a Analysis, evidence: &Evidence, run: &Run) -> BTreeSet<&'a str> {
    let roles = Roles::new(rules::current(), analysis, evidence);
    let mut unloaded: BTreeSet<&str> = analysis.wide_probes.base.iter().map(|site| top(&site.file)).collect();
    for site in &analysis.wide_probes.base {
        if run.ran(site) || roles.of(&site.file) == Role::Test {
            unloaded.remove(top(&site.file));
        }
    }
    unloaded
}
