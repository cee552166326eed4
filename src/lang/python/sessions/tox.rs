//! Reads one environment from tox's settings, in INI or in TOML.

use std::path::Path;
use std::sync::LazyLock;

use ini::{Ini, ParseOption};
use regex::Regex;
use toml::{Table, Value};

use super::{Asked, ReadFile, Reading, Session, quoted, reports_coverage};

/// A substitution with none inside it.
static INNERMOST: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{([^{}]*)\}").expect("a valid pattern"));
/// The factors before a line that holds only for some environments, as in `py39,!django: `.
static CONDITION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^([\w!{}.,-]+):\s+").expect("a valid pattern"));
/// References may lead in a circle.
const MOST_SUBSTITUTIONS: usize = 500;

pub fn read(read_file: ReadFile, asked: &Asked, root: &Path) -> Reading<Session> {
    let name = asked.name.unwrap_or("py");
    let reader = Reader { settings: Settings::find(read_file)?, name, passed_on: asked.passed_on, root };
    let mut session = Session { environment: format!(".tox/{name}"), ..Session::default() };
    for line in reader.lines(&["set_env", "setenv"])? {
        let (variable, value) = line.split_once('=').ok_or(format!("`{line}` sets no variable"))?;
        session.variables.push((variable.trim().to_owned(), quoted(value.trim())));
    }
    session.folder = reader.lines(&["change_dir", "changedir"])?.first().map(|folder| quoted(folder));
    for line in [reader.lines(&["commands_pre"])?, reader.lines(&["commands"])?].concat() {
        let words = shlex::split(&line).ok_or(format!("`{line}` has an open quote"))?;
        let join = |words: &[String]| Vec::from_iter(words.iter().map(|word| quoted(word))).join(" ");
        // A leading dash tells tox to ignore the exit code.
        let command = match words.split_first() {
            Some((first, rest)) if first == "-" => format!("{{ {} || true; }}", join(rest)),
            _ => join(&words),
        };
        if !installs(&words) && !reports_coverage(&words) {
            session.commands.push(command);
        }
    }
    if session.commands.is_empty() {
        return Err(format!("the environment `{name}` has no commands"));
    }
    Ok(session)
}

/// The environment exists already, and is read-only.
fn installs(words: &[String]) -> bool {
    let is_installer = |word: &String| ["pip", "uv", "poetry", "pdm"].contains(&&**word);
    words.windows(2).any(|pair| is_installer(&pair[0]) && ["install", "sync"].contains(&&*pair[1]))
}

enum Settings {
    Ini(Ini),
    Toml(Table),
}

impl Settings {
    fn find(read_file: ReadFile) -> Reading<Self> {
        let in_setup = || read_file("setup.cfg").filter(|text| text.contains("[tox:tox]"));
        if let Some(text) = read_file("tox.ini").or_else(in_setup) {
            return Self::ini(&text);
        }
        let table = |path| {
            read_file(path).map(|text| text.parse::<Table>().map_err(|error| format!("{path}: {error}")))
        };
        let project = table("pyproject.toml").transpose()?;
        let own = project.and_then(|project| project.get("tool")?.get("tox")?.as_table().cloned());
        match own.map(Ok).or_else(|| table("tox.toml")).ok_or("the base has no settings for tox")?? {
            own if own.contains_key("legacy_tox_ini") => {
                Self::ini(own["legacy_tox_ini"].as_str().unwrap_or_default())
            }
            own => Ok(Self::Toml(own)),
        }
    }

    fn ini(text: &str) -> Reading<Self> {
        let options = ParseOption {
            enabled_quote: false,
            enabled_escape: false,
            enabled_indented_mutiline_value: true,
            ..ParseOption::default()
        };
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace("\\\n", " ");
        let lines =
            text.lines().filter(|line| !line.trim_start().starts_with(['#', ';']) && !line.trim().is_empty());
        let text = Vec::from_iter(lines).join("\n");
        Ini::load_from_str_opt(&text, options)
            .map(Self::Ini)
            .map_err(|error| format!("tox's settings: {error}"))
    }
}

struct Reader<'a> {
    settings: Settings,
    name: &'a str,
    passed_on: &'a [String],
    root: &'a Path,
}

impl Reader<'_> {
    /// The lines of a setting that hold for this environment, with their substitutions made.
    fn lines(&self, spellings: &[&str]) -> Reading<Vec<String>> {
        let text = match &self.settings {
            Settings::Ini(ini) => {
                let sections = [format!("testenv:{}", self.name), "testenv".to_owned()];
                let in_section =
                    |section: &String| spellings.iter().find_map(|key| ini.get_from(Some(section), key));
                self.that_hold(sections.iter().find_map(in_section).unwrap_or_default())
            }
            Settings::Toml(table) => {
                let tables = [table.get("env").and_then(|all| all.get(self.name)), table.get("env_run_base")];
                let value = tables.into_iter().flatten().find_map(|table| table.get(spellings[0]));
                value.map_or(Ok(String::new()), |value| self.toml_lines(value))?
            }
        };
        let text = self.substituted(text)?;
        Ok(text.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect())
    }

    fn that_hold(&self, text: &str) -> String {
        let own = |line: &'_ str| match CONDITION.captures(line) {
            Some(found) => self.holds(&found[1]).then(|| line[found[0].len()..].to_owned()),
            None => Some(line.to_owned()),
        };
        Vec::from_iter(text.lines().map(str::trim).filter_map(own)).join("\n")
    }

    /// In a condition a comma means "or", a dash "and", and braces list alternatives.
    fn holds(&self, condition: &str) -> bool {
        if let Some(group) = INNERMOST.captures(condition) {
            return group[1].split(',').any(|choice| self.holds(&condition.replacen(&group[0], choice, 1)));
        }
        let has = |factor: &str| self.name.split('-').any(|own| own == factor);
        let is_met = |factor: &str| factor.strip_prefix('!').map_or(has(factor), |factor| !has(factor));
        condition.split(',').any(|alternative| alternative.split('-').all(is_met))
    }

    /// Spells a TOML value as INI would.
    fn toml_lines(&self, value: &Value) -> Reading<String> {
        let unreadable = || format!("verdiff does not read `{value}`");
        let lines: Reading<Vec<String>> = match value {
            Value::String(text) => return Ok(text.clone()),
            Value::Table(variables) => {
                let line = |(name, value): (&String, &Value)| Some(format!("{name}={}", value.as_str()?));
                variables.iter().map(|variable| line(variable).ok_or_else(unreadable)).collect()
            }
            Value::Array(commands) => {
                commands.iter().map(|command| self.toml_words(command).ok_or_else(unreadable)).collect()
            }
            _ => Err(unreadable()),
        };
        Ok(lines?.join("\n"))
    }

    fn toml_words(&self, command: &Value) -> Option<String> {
        let word = |word: &Value| match word {
            Value::String(text) if text.starts_with("{posargs") => Some(text.clone()),
            Value::String(text) => Some(quoted(text)),
            _ if word.get("replace")?.as_str()? != "posargs" => None,
            _ => match word.get("default") {
                Some(default) if self.passed_on.is_empty() => self.toml_words(default),
                _ => Some("{posargs}".to_owned()),
            },
        };
        Some(command.as_array()?.iter().map(word).collect::<Option<Vec<_>>>()?.join(" "))
    }

    fn substituted(&self, mut text: String) -> Reading<String> {
        for _ in 0..MOST_SUBSTITUTIONS {
            let Some(found) = INNERMOST.captures(&text) else { return Ok(text) };
            let value = self.value_of(&found[1]).ok_or(format!("verdiff does not know `{}`", &found[0]))?;
            text = text.replacen(&found[0], &value, 1);
        }
        Err("its substitutions do not end".to_owned())
    }

    fn value_of(&self, substitution: &str) -> Option<String> {
        if let (Some(reference), Settings::Ini(ini)) = (substitution.strip_prefix('['), &self.settings) {
            let (section, key) = reference.split_once(']')?;
            return Some(self.that_hold(ini.get_from(Some(section), key)?));
        }
        let (name, default) = substitution.split_once(':').unwrap_or((substitution, ""));
        Some(match &*name.replace('_', "") {
            "" => ":".to_owned(),
            "/" => "/".to_owned(),
            "posargs" if self.passed_on.is_empty() => default.to_owned(),
            "posargs" => Vec::from_iter(self.passed_on.iter().map(|word| quoted(word))).join(" "),
            // The sandbox has no terminal, and drops the user's variables. The last part is the default.
            "env" | "tty" => default.split_once(':').map_or("", |(_, otherwise)| otherwise).to_owned(),
            "toxinidir" | "toxroot" => self.root.display().to_string(),
            "envname" => self.name.to_owned(),
            "envpython" => "python".to_owned(),
            "envtmpdir" => "/tmp/tox".to_owned(),
            "toxworkdir" | "workdir" | "tempdir" | "envlogdir" | "envdir" => "/tmp".to_owned(),
            _ => return None,
        })
    }
}
