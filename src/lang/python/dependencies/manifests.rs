//! Reads the files in which people list packages: requirements files, `pyproject.toml` and `setup.cfg`.

use toml::{Table, Value};

use super::requirement::{Audience, Listed, normalized};
use crate::engine::rules;
use crate::model::paths;

#[rustfmt::skip]
const PYPROJECT_KEYS: [&str; 8] = [
    "project.dependencies", "project.optional-dependencies", "dependency-groups", "tool.uv.dev-dependencies",
    "tool.pdm.dev-dependencies", "tool.poetry.dependencies", "tool.poetry.dev-dependencies", "tool.poetry.group",
];
const SETUP_KEYS: [&str; 2] = ["options.install_requires", "options.extras_require"];

pub fn read(path: &str, text: &str) -> Option<Listed> {
    match paths::name(path) {
        "pyproject.toml" => Some(pyproject(&toml::from_str(text).ok()?)),
        "setup.cfg" => setup(text),
        _ if rules::current().inert.never.matches(path) => Some(requirements(path, text)),
        _ => None,
    }
}

fn requirements(path: &str, text: &str) -> Listed {
    let usual = if path.contains("constraints") { Audience::Some } else { Audience::Everyone };
    let audience = Audience::named(path, usual);
    let mut listed = Listed::default();
    for line in text.replace("\r\n", "\n").replace("\\\n", " ").lines() {
        let line = format!(" {line}").replace('\t', " ");
        let entry =
            line.split(" #").next().and_then(|entry| entry.split(" --hash").next()).unwrap_or_default();
        if !entry.trim().is_empty() {
            listed.add(entry, audience);
        }
    }
    listed
}

fn pyproject(file: &Table) -> Listed {
    let mut listed = Listed { keys: &PYPROJECT_KEYS, ..Listed::default() };
    for key in PYPROJECT_KEYS {
        let mut parts = key.split('.');
        let top = parts.next().and_then(|top| file.get(top));
        let Some(value) = parts.fold(top, |table, part| table?.get(part)) else { continue };
        let groups = value.as_table().into_iter().flatten();
        match key {
            "project.dependencies" => add_list(value, Audience::Everyone, &mut listed),
            "project.optional-dependencies" => {
                groups.for_each(|(extra, list)| {
                    add_list(list, Audience::named(extra, Audience::Some), &mut listed)
                });
            }
            "tool.uv.dev-dependencies" => add_list(value, Audience::Developers, &mut listed),
            "tool.poetry.dependencies" => add_poetry(value, Audience::Everyone, &mut listed),
            "tool.poetry.dev-dependencies" => add_poetry(value, Audience::Developers, &mut listed),
            "tool.poetry.group" => {
                for (group, table) in
                    groups.filter_map(|(group, table)| Some((group, table.get("dependencies")?)))
                {
                    add_poetry(table, Audience::named(group, Audience::Some), &mut listed);
                }
            }
            _ => groups.for_each(|(group, list)| {
                add_list(list, Audience::named(group, Audience::Some), &mut listed)
            }),
        }
    }
    // An extra may include the project's other extras, and a member of a workspace may need another.
    let sources = file.get("tool").and_then(|tool| tool.get("uv")?.get("sources")?.as_table());
    let members = sources.into_iter().flatten().filter(|(_, source)| source.get("workspace").is_some());
    let name = file.get("project").and_then(|project| project.get("name")?.as_str());
    let own = Vec::from_iter(members.map(|(name, _)| name.as_str()).chain(name).map(normalized));
    listed.requirements.retain(|requirement| !own.contains(&requirement.name));
    listed
}

fn add_list(list: &Value, audience: Audience, listed: &mut Listed) {
    for entry in list.as_array().into_iter().flatten() {
        listed.add(&entry.as_str().map_or_else(|| entry.to_string(), String::from), audience);
    }
}

fn add_poetry(table: &Value, audience: Audience, listed: &mut Listed) {
    for (name, value) in table.as_table().into_iter().flatten() {
        match poetry_entry(name, value) {
            Some(entry) if value.get("optional").is_some() => listed.add(&entry, Audience::Some),
            Some(entry) => listed.add(&entry, audience),
            None => drop(listed.sources.insert(format!("{name} = {value}"))),
        }
    }
}

/// Poetry's entry as other tools write it. `None` for the interpreter itself, and for a link.
fn poetry_entry(name: &str, value: &Value) -> Option<String> {
    let constraint = value.get("version").unwrap_or(value).as_str()?;
    if name == "python" || value.get("source").is_some() {
        return None;
    }
    let versions: Vec<String> =
        constraint.split(',').map(|part| poetry_versions(part.trim())).collect::<Option<_>>()?;
    let extras = value.get("extras").map_or(String::new(), Value::to_string);
    let conditions =
        ["python", "platform", "markers"].iter().filter_map(|key| Some(format!(";{}", value.get(key)?)));
    Some(format!("{name}{extras}{}{}", versions.join(","), conditions.collect::<String>()))
}

/// `^1.2` allows all up to the next change in its first part that is not zero, and `~1.2` up to 1.3.
fn poetry_versions(constraint: &str) -> Option<String> {
    let floor = constraint.trim_start_matches(['^', '~']);
    if constraint == "*" {
        return Some(String::new());
    } else if floor == constraint || floor.starts_with('=') {
        return Some(if constraint.starts_with(char::is_numeric) {
            format!("=={constraint}")
        } else {
            constraint.to_owned()
        });
    }
    let mut ceiling = floor.parse::<pep440_rs::Version>().ok()?.release().to_vec();
    let last = ceiling.len() - 1;
    let fixed = if constraint.starts_with('^') {
        ceiling.iter().position(|&part| part > 0).unwrap_or(last)
    } else {
        last.min(1)
    };
    ceiling.truncate(fixed + 1);
    ceiling[fixed] += 1;
    Some(format!(">={floor},<{}", pep440_rs::Version::new(ceiling)))
}

fn setup(text: &str) -> Option<Listed> {
    let file = crate::analysis::read_ini(text)?;
    let mut listed = Listed { keys: &SETUP_KEYS, ..Listed::default() };
    let required = file.get_from(Some("options"), "install_requires").map(|list| (list, Audience::Everyone));
    let extras = file.section(Some("options.extras_require")).into_iter().flat_map(|section| section.iter());
    for (list, audience) in
        extras.map(|(extra, list)| (list, Audience::named(extra, Audience::Some))).chain(required)
    {
        list.lines().filter(|line| !line.trim().is_empty()).for_each(|line| listed.add(line, audience));
    }
    Some(listed)
}
