//! The test runners of JavaScript: how each is detected and started. Their adapters are in `runtime`.

use serde::Serialize;

use super::{Installation, packages};
use crate::model::{Run, Side, paths};
use crate::project::Project;

struct Runner {
    /// The name in its adapter's `begin` event.
    name: &'static str,
    origin: Origin,
}

enum Origin {
    /// A package puts a program into `node_modules/.bin`. With these arguments it runs all tests once.
    Package { program: &'static str, arguments: &'static [&'static str] },
    /// Node has it built in. Tests import `module`, and `node` runs them when it is given `option`.
    Node { module: &'static str, option: &'static str },
}

const RUNNERS: [Runner; 4] = [
    Runner { name: "vitest", origin: Origin::Package { program: "vitest", arguments: &["run"] } },
    Runner { name: "jest", origin: Origin::Package { program: "jest", arguments: &[] } },
    Runner { name: "mocha", origin: Origin::Package { program: "mocha", arguments: &[] } },
    Runner { name: "node:test", origin: Origin::Node { module: "node:test", option: "--test" } },
];

/// The words that start a runner for which there is no adapter, each with the runner's name.
#[rustfmt::skip]
const UNKNOWN: [(&str, &str); 16] = [
    ("ava", "AVA"), ("jasmine", "Jasmine"), ("tap", "tap"), ("tape", "tape"), ("uvu", "uvu"), ("qunit", "QUnit"),
    ("karma", "Karma"), ("ng test", "Angular's `ng test`"), ("lab", "lab"), ("bun test", "`bun test`"),
    ("deno test", "`deno test`"), ("playwright test", "Playwright"), ("cypress run", "Cypress"),
    ("web-test-runner", "Web Test Runner"), ("wtr", "Web Test Runner"), ("rstest", "Rstest"),
];

/// A sentence that names the runner which the command starts, if that is one without an adapter.
pub fn unknown(project: &Project, command: &str) -> Option<String> {
    let spelled = packages::spelled_out(project, command);
    let words = spelled.split(|sign: char| sign.is_whitespace() || "&|;()\"'/".contains(sign));
    let words = format!(" {} ", Vec::from_iter(words.filter(|word| !word.is_empty())).join(" "));
    let starts = |start: &str| words.contains(&format!(" {start} "));
    let (_, name) =
        UNKNOWN.iter().find(|(start, _)| starts(start)).filter(|_| !starting_words().any(starts))?;
    Some(format!(
        "The tests run under {name}, and verdiff can follow only vitest, jest, mocha and `node --test`."
    ))
}

/// A runner that can be started in this project. The inventory finds these in the plan.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Available {
    pub name: &'static str,
    /// It starts the runner with nothing that selects tests.
    pub command: String,
    /// The project installs the runner or imports it.
    pub is_detected: bool,
}

pub fn available(project: &Project, installation: &Installation) -> Vec<Available> {
    RUNNERS.iter().filter_map(|runner| runner.find(project, installation)).collect()
}

impl Runner {
    fn find(&self, project: &Project, installation: &Installation) -> Option<Available> {
        match self.origin {
            Origin::Package { program, arguments } => {
                let folders = project.checkout.project.ancestors();
                let mut paths = folders.map(|folder| folder.join("node_modules/.bin").join(program));
                let path = paths.find(|path| installation.on_disk(path).exists())?;
                let command =
                    shlex::try_join([path.to_str()?].into_iter().chain(arguments.iter().copied())).ok()?;
                Some(Available { name: self.name, command, is_detected: true })
            }
            Origin::Node { module, option } => Some(Available {
                name: self.name,
                command: format!("node {option}"),
                is_detected: a_test_mentions(project, module),
            }),
        }
    }
}

fn a_test_mentions(project: &Project, module: &str) -> bool {
    project.under("").any(|(path, file)| {
        let is_test = super::is_code(path) && paths::looks_like_test(path) && !super::is_sample(path);
        is_test
            && !file.is_ignored
            && project.text(Side::Candidate, path).is_some_and(|text| text.contains(module))
    })
}

/// Whether the word is the program of a runner that comes as a package.
pub fn is_program(word: &str) -> bool {
    RUNNERS.iter().any(|runner| matches!(runner.origin, Origin::Package { program, .. } if program == word))
}

/// Whether the word is the option by which `node` starts a runner of its own.
pub fn is_node_option(word: &str) -> bool {
    RUNNERS.iter().any(|runner| matches!(runner.origin, Origin::Node { option, .. } if option == word))
}

/// For each runner, the word of a command after which its own arguments come.
pub fn starting_words() -> impl Iterator<Item = &'static str> {
    RUNNERS.iter().map(|runner| match runner.origin {
        Origin::Package { program, .. } => program,
        Origin::Node { option, .. } => option,
    })
}

/// The command that lists the suite, with the project's scripts and the runners that ran on the candidate.
pub fn inventory_command(candidate: &Run) -> String {
    let used: Vec<&str> =
        RUNNERS.iter().map(|runner| runner.name).filter(|name| candidate.used(name)).collect();
    format!(r#"node "$VERDIFF_JS/inventory.js" {}"#, used.join(" "))
}
