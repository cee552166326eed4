//! One entry of a list of packages, however its file spells it.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use pep440_rs::{Version, VersionSpecifiers};
use regex::Regex;
use version_ranges::Ranges;

use crate::engine::rules;

/// A name, its extras, its versions and its marker.
static ENTRY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^([A-Za-z0-9][\w.-]*)\s*(\[[^\]]*\])?\s*\(?([^;()]*)\)?\s*(?:;(.*))?$")
        .expect("a valid pattern")
});

/// What one version of a file lists.
#[derive(Default)]
pub struct Listed {
    pub requirements: Vec<Requirement>,
    /// All else that decides what is installed: indexes, links, and lists that it includes.
    pub sources: BTreeSet<String>,
    /// See [`crate::analysis::dependencies::ManifestChange::keys`].
    pub keys: &'static [&'static str],
}

impl Listed {
    /// An entry that names no plain range of versions, such as a link, counts as a source.
    pub fn add(&mut self, entry: &str, audience: Audience) {
        match Requirement::parse(entry, audience) {
            Some(requirement) => self.requirements.push(requirement),
            None => drop(self.sources.insert(entry.trim().to_owned())),
        }
    }
}

/// Who installs a list of packages.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Everyone,
    /// Only those who ask for it, or whose platform needs it.
    Some,
    Developers,
}

impl Audience {
    /// The audience of a file, a group or an extra with this name.
    pub fn named(name: &str, otherwise: Self) -> Self {
        let groups = &rules::current().code.developer_groups;
        let mut words = name.split(|sign: char| !sign.is_alphanumeric());
        if words.any(|word| groups.has(crate::lang::python::NAME, word)) {
            Self::Developers
        } else {
            otherwise
        }
    }
}

pub struct Requirement {
    /// Normalized, as package indexes do.
    pub name: String,
    /// As a finding quotes it.
    pub text: String,
    pub versions: Ranges<Version>,
    pub extras: BTreeSet<String>,
    pub marker: String,
    /// It holds only on some platforms, so another version may rightly be installed.
    pub is_conditional: bool,
    /// An environment may rightly lack it.
    pub may_not_apply: bool,
    pub audience: Audience,
}

impl PartialEq for Requirement {
    fn eq(&self, other: &Self) -> bool {
        let meaning =
            |entry: &Self| (entry.name.clone(), entry.extras.clone(), entry.marker.clone(), entry.audience);
        self.versions == other.versions && meaning(self) == meaning(other)
    }
}

pub fn normalized(name: &str) -> String {
    name.to_lowercase().replace(['_', '.'], "-")
}

impl Requirement {
    pub fn parse(entry: &str, audience: Audience) -> Option<Self> {
        let parts = ENTRY.captures(entry.trim())?;
        let part = |number| parts.get(number).map_or("", |part| part.as_str().trim());
        let without_layout = |text: &str| text.replace([' ', '"', '\''], "");
        let is_conditional = !part(4).is_empty();
        Some(Self {
            name: normalized(part(1)),
            text: format!("{}{}{}", part(1), part(2), part(3)),
            versions: part(3).parse::<VersionSpecifiers>().ok()?.into(),
            extras: without_layout(part(2))
                .split(['[', ',', ']'])
                .filter(|extra| !extra.is_empty())
                .map(normalized)
                .collect(),
            marker: without_layout(part(4)),
            is_conditional,
            may_not_apply: is_conditional || audience != Audience::Everyone,
            audience,
        })
    }

    pub fn is_for_developers(&self) -> bool {
        self.audience == Audience::Developers
    }

    /// The line that spells the entry, or else the one that gives the package's name.
    pub fn line_in(&self, text: &str) -> Option<u32> {
        let find =
            |wanted: &str| text.lines().position(|line| normalized(line).contains(&normalized(wanted)));
        let names_it = |line: &str| normalized(line) == format!("name = \"{}\"", self.name);
        let place =
            text.lines().position(names_it).or_else(|| find(&self.text)).or_else(|| find(&self.name))?;
        Some(place as u32 + 1)
    }
}
