//! A list of path globs, in which `*` stays within one folder and `**` crosses them.

use std::sync::OnceLock;

use globset::{Glob, GlobBuilder, GlobSet};
use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Globs {
    globs: Vec<Glob>,
    /// Built on first use: most runs consult few of the rules' lists.
    set: OnceLock<GlobSet>,
}

impl TryFrom<Vec<String>> for Globs {
    type Error = globset::Error;

    fn try_from(patterns: Vec<String>) -> Result<Self, Self::Error> {
        let globs = patterns.iter().map(|pattern| {
            let pattern = pattern.trim_start_matches("./").trim_matches('/');
            GlobBuilder::new(pattern).literal_separator(true).empty_alternates(true).build()
        });
        Ok(Self { globs: globs.collect::<Result<_, _>>()?, set: OnceLock::new() })
    }
}

impl Globs {
    pub fn matches(&self, path: &str) -> bool {
        self.set.get_or_init(|| GlobSet::new(&self.globs).expect("each glob was checked")).is_match(path)
    }

    /// Whether the path, or a folder above it, matches.
    pub fn covers(&self, path: &str) -> bool {
        self.matches(path) || crate::model::paths::folders(path).any(|folder| self.matches(folder))
    }
}
