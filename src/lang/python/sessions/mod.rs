//! Reads what `tox` or `nox` would run. They build environments as they go, which the sandbox does not allow.
//!
//! The base's settings are read, so that a change cannot choose its own command.

mod nox;
mod tox;

use super::runners::quoted;
use crate::model::paths;
use crate::project::Project;
use crate::support::error::{Error, Result};

/// One of tox's environments, or one of nox's sessions.
#[derive(Debug, Default, PartialEq)]
pub struct Session {
    /// The start of the path of the virtual environment that the tool makes for it.
    pub environment: String,
    /// Names and values. Values, the folder and the commands are all words of the shell.
    variables: Vec<(String, String)>,
    folder: Option<String>,
    commands: Vec<String>,
}

impl Session {
    /// The shell command that does the same in an environment that exists.
    pub fn command(&self) -> String {
        let exports = self.variables.iter().map(|(name, value)| format!("export {}={value}", quoted(name)));
        let folder = self.folder.iter().map(|folder| format!("cd {folder}"));
        Vec::from_iter(exports.chain(folder).chain(self.commands.iter().cloned())).join(" && ")
    }
}

/// What a command such as `tox -e py313 -- -x` asks for.
struct Asked<'a> {
    name: Option<&'a str>,
    /// The arguments after `--`.
    passed_on: &'a [String],
}

impl<'a> Asked<'a> {
    /// `flags` are the spellings of the option that names a session.
    fn new(tool: &str, arguments: &'a [String], flags: &[&str]) -> Result<Self> {
        let end = arguments.iter().position(|word| word == "--").unwrap_or(arguments.len());
        let name = arguments[..end].iter().enumerate().find_map(|(place, word)| {
            let rest = flags.iter().find_map(|flag| word.strip_prefix(flag))?.trim_start_matches('=');
            if rest.is_empty() { arguments.get(place + 1).map(String::as_str) } else { Some(rest) }
        });
        let is_compound = arguments.iter().any(|word| ["&&", "||", ";", "|"].contains(&&**word));
        if is_compound || name.is_some_and(|name| name.contains(',')) {
            return Err(Error::new(format!("verdiff reads one {tool} environment at a time")).cure(format!(
                "Give the command as `{tool} {} NAME`, with nothing joined to it.",
                flags[flags.len() - 1]
            )));
        }
        Ok(Self { name, passed_on: arguments.get(end + 1..).unwrap_or_default() })
    }
}

/// `None` unless the command starts tox or nox, and leaves it to make the environment.
pub fn read(project: &Project, command: &str) -> Result<Option<Session>> {
    let words = shlex::split(command).unwrap_or_default();
    if words.iter().any(|word| word.contains("current-env") || word == "--no-venv") {
        return Ok(None);
    }
    let is_launcher =
        |word: &String| ["-m", "uv", "uvx", "run"].contains(&&**word) || word.starts_with("python");
    let Some(place) = words.iter().position(|word| !is_launcher(word)) else { return Ok(None) };
    let (tool, arguments) = (paths::name(&words[place]), &words[place + 1..]);
    let read_file = |path: &str| project.text(crate::model::Side::Base, path);
    let session = match tool {
        "tox" => tox::read(&read_file, &Asked::new(tool, arguments, &["-e"])?, &project.checkout.project),
        "nox" => {
            nox::read(&read_file, &Asked::new(tool, arguments, &["--sessions", "--session", "-e", "-s"])?)
        }
        _ => return Ok(None),
    };
    let unreadable = |cause| {
        Error::new(format!("cannot tell what `{command}` runs: {cause}"))
            .cure("Give the command that it would run, such as --test-cmd 'python -m pytest'.")
    };
    session.map(Some).map_err(unreadable)
}

/// Such a command runs no test, and its threshold cannot be met by a run that leaves some tests out.
fn reports_coverage(words: &[String]) -> bool {
    const REPORTS: [&str; 6] = ["combine", "report", "html", "xml", "json", "lcov"];
    words.windows(2).any(|pair| paths::name(&pair[0]) == "coverage" && REPORTS.contains(&&*pair[1]))
}

type ReadFile<'a> = &'a dyn Fn(&str) -> Option<String>;

/// The error is a clause that says what could not be read.
type Reading<T> = std::result::Result<T, String>;

#[cfg(test)]
mod tests;
