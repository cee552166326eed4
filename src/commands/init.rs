//! Looks at a project, runs its suite once in the sandbox, and proposes a `verdiff.toml`.

use std::collections::{BTreeMap, BTreeSet};

use crate::engine::findings::failures::sandbox_hint;
use crate::engine::inference::roles::Roles;
use crate::engine::rules;

use crate::analysis::Depth;
use crate::model::text::count;
use crate::model::{Analysis, Evidence, Request, Role, Run, RunKind, Site};
use crate::support::control::Control;
use crate::support::error::{Error, Result};
use crate::verify::{Question, Session};

/// What people call code that is not the product. An untested package is never proposed.
#[rustfmt::skip]
const ASIDES: [&str; 15] = [
    "example", "examples", "samples", "demo", "demos", "doc", "docs", "bench", "benchmark", "benchmarks",
    "performance", "perf", "profiler", "fuzz", "fuzzer",
];

pub fn propose(question: &Question, control: &Control) -> Result<String> {
    let session = Session::open(question, control)?;
    let mut analysis = session.analyse(Depth::default());
    let asides = analysis
        .code_files
        .iter()
        .filter(|file| ASIDES.contains(&top(file).split('.').next().unwrap_or_default()));
    analysis.base_probes = asides.map(|file| Site::load(file)).collect();
    let (frame, _) = session.frame()?;
    let mut evidence = Evidence::default();
    session.runner(&analysis, &frame).make(vec![Request::Base], &mut evidence)?;
    session.check_the_command_exists(&evidence)?;
    let Some(run) = evidence.run(RunKind::Base).filter(|run| run.is_complete() && run.has_a_pass()) else {
        let output = evidence.run(RunKind::Base).map_or("", |run| run.output.trim_end());
        return Err(Error::new(format!(
            "`{}` did not run to its end with a passing test:\n{output}",
            session.command
        ))
        .cure("Give the command that runs the tests with --test-cmd."));
    };

    let quoted = |text: &str| toml::Value::from(text).to_string();
    let failed = run.failures().count();
    let mut proposal =
        format!("# In the sandbox this ran {}, of which {failed} failed.\n", count(run.tests.len(), "test"));
    proposal += &format!("test-cmd = {}\n", quoted(&session.command));
    proposal
        .extend(session.project.settings.setup.iter().map(|setup| format!("setup = {}\n", quoted(setup))));
    if failed > 0 {
        proposal += "\n# These cannot pass in the sandbox as it is. An excluded test proves nothing, so mend what you can.\nexclude-tests = [\n";
        for (glob, why) in exclusions(run) {
            proposal += &format!("  {}, # {why}\n", quoted(&glob));
        }
        proposal += "]\n";
    }
    let unloaded = unloaded_folders(&analysis, &evidence, run);
    if !unloaded.is_empty() {
        let globs: Vec<String> = unloaded
            .iter()
            .map(|it| quoted(&if it.contains('.') { (*it).to_owned() } else { format!("{it}/**") }))
            .collect();
        proposal += &format!(
            "\n# No test loads the code in these. A file that one does load is judged all the same.\ninert = [{}]\n",
            globs.join(", ")
        );
    }
    Ok(proposal)
}

/// The folder at the project's root that a file is in, or the file itself.
fn top(file: &str) -> &str {
    file.split_once('/').map_or(file, |(folder, _)| folder)
}

/// Each failing test as a glob, with the first line of why.
fn exclusions(run: &Run) -> BTreeMap<String, String> {
    let exclusion = |test: &crate::model::Test| {
        let has_passing_rows =
            run.tests.iter().any(|other| other.key == test.key && !other.outcome.is_failure());
        let row =
            test.row.as_ref().filter(|_| has_passing_rows).map_or(String::new(), |row| format!("[{row}]"));
        let why = sandbox_hint(test)
            .or_else(|| Some(test.failure.as_ref()?.summary.clone()))
            .unwrap_or_else(|| "it ends its process".to_owned());
        (
            format!("{}{row}", test.key),
            crate::model::text::harmless(&why).replace('\n', " ").chars().take(110).collect(),
        )
    };
    run.failures().map(exclusion).collect()
}

fn unloaded_folders<'a>(analysis: &'a Analysis, evidence: &Evidence, run: &Run) -> BTreeSet<&'a str> {
    let roles = Roles::new(rules::current(), analysis, evidence);
    let mut folders: BTreeSet<&str> = analysis.base_probes.iter().map(|site| top(&site.file)).collect();
    for site in analysis.base_probes.iter().filter(|site| run.ran(site) || roles.of(&site.file) == Role::Test)
    {
        folders.remove(top(&site.file));
    }
    folders
}
