//! Reads the lock files of uv, Poetry, PDM and Pipenv.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;
use toml::{Table, Value};

use super::requirement::{Audience, Listed, normalized};
use crate::model::paths;

/// The start of a link, up to its path. Packages that come from another host are another matter than a new version.
static HOST: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"url"? ?[=:] ?"([a-z+]+://[^/"]*)"#).expect("a valid pattern"));

pub fn read(path: &str, text: &str) -> Option<Listed> {
    let mut listed = match paths::name(path) {
        "uv.lock" | "poetry.lock" | "pdm.lock" => of_packages(&toml::from_str(text).ok()?),
        "Pipfile.lock" => of_pipenv(&serde_json::from_str(text).ok()?),
        _ => return None,
    };
    listed.sources.extend(HOST.captures_iter(text).map(|link| link[1].to_owned()));
    // A lock has several versions of a package only for different platforms.
    let names = Vec::from_iter(listed.requirements.iter().map(|requirement| requirement.name.clone()));
    for requirement in &mut listed.requirements {
        requirement.is_conditional |= names.iter().filter(|name| **name == requirement.name).count() > 1;
    }
    Some(listed)
}

fn text_of<'a>(table: &'a Value, key: &str) -> &'a str {
    table.get(key).and_then(Value::as_str).unwrap_or_default()
}

/// The workspace's own packages are in uv's lock too.
fn is_own(package: &Value) -> bool {
    package.get("source").is_some_and(|source| source.get("editable").or(source.get("virtual")).is_some())
}

fn of_packages(lock: &Table) -> Listed {
    let packages = lock.get("package").and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
    let for_the_product = reached_from_the_product(packages);
    let mut listed = Listed::default();
    for package in packages.iter().filter(|package| !is_own(package)) {
        let name = text_of(package, "name");
        let groups =
            package.get("groups").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
        let mut audiences = groups
            .chain(package.get("category").and_then(Value::as_str))
            .map(|group| Audience::named(group, Audience::Some))
            .peekable();
        let is_for_developers = match &for_the_product {
            Some(reached) => !reached.contains(&normalized(name)),
            None => audiences.peek().is_some() && audiences.all(|audience| audience == Audience::Developers),
        };
        let audience = if is_for_developers { Audience::Developers } else { Audience::Some };
        listed.add(&format!("{name}=={}", text_of(package, "version")), audience);
        listed.sources.extend(package.get("source").map(Value::to_string));
    }
    listed
}

/// The packages that the workspace's own need, with any extra. `None` if the lock does not have its own.
fn reached_from_the_product(packages: &[Value]) -> Option<BTreeSet<String>> {
    let mut needs: BTreeMap<&str, Vec<&Value>> = BTreeMap::new();
    for package in packages {
        let is_for_users = |name: &&String| {
            !is_own(package) || Audience::named(name, Audience::Some) != Audience::Developers
        };
        let extras = package.get("optional-dependencies").and_then(Value::as_table).into_iter().flatten();
        let groups = package.get("dev-dependencies").and_then(Value::as_table).into_iter().flatten();
        let lists = extras
            .chain(groups)
            .filter(|(name, _)| is_for_users(name))
            .map(|(_, list)| list)
            .chain(package.get("dependencies"));
        needs
            .entry(text_of(package, "name"))
            .or_default()
            .extend(lists.filter_map(Value::as_array).flatten());
    }
    let mut waiting =
        Vec::from_iter(packages.iter().filter(|package| is_own(package)).map(|own| text_of(own, "name")));
    waiting.first()?;
    let mut reached = BTreeSet::new();
    while let Some(name) = waiting.pop() {
        if reached.insert(normalized(name)) {
            waiting.extend(needs.get(name).into_iter().flatten().map(|need| text_of(need, "name")));
        }
    }
    Some(reached)
}

fn of_pipenv(lock: &serde_json::Value) -> Listed {
    let mut listed = Listed::default();
    for (section, audience) in [("default", Audience::Some), ("develop", Audience::Developers)] {
        for (name, package) in lock[section].as_object().into_iter().flatten() {
            match package["version"].as_str() {
                Some(version) => listed.add(&format!("{name}{version}"), audience),
                None => drop(listed.sources.insert(package.to_string())),
            }
        }
    }
    listed
}
