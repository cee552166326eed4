//! Which packages the candidate's source imports.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::engine::rules;
use crate::lang::js::{is_code, is_sample};
use crate::model::{Side, paths};
use crate::project::Project;

/// Folders of a package whose code is for its developers.
const ASIDES: [&str; 8] =
    ["scripts", "bench", "benchmark", "benchmarks", "example", "examples", "docs", "cypress"];

static TYPES_ALONE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?:import|export)\s+type\b[^;"']*from\s*["']"#).expect("a valid pattern"));
static PACKAGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\b(?:from|import|require)\s*\(?\s*["']((?:@[\w.-]+/)?\w[\w.-]*)["'/]"#)
        .expect("a valid pattern")
});

/// The names that the product's own code imports, in a folder and below it.
pub fn by_source_in(project: &Project, folder: &str) -> BTreeSet<String> {
    let is_source = |path: &str| {
        let name = paths::name(path);
        let first_folder = path[folder.len()..].trim_start_matches('/').split('/').next().unwrap_or_default();
        let is_for_tools =
            name.starts_with('.') || name.contains(".config.") || ASIDES.contains(&first_folder);
        let is_inert = project.settings.inert.covers(path) || rules::current().inert.anywhere.matches(path);
        let is_for_tests =
            paths::looks_like_test(path) || is_sample(path) || crate::lang::js::convention(path).is_some();
        is_code(path) && !is_for_tools && !is_inert && !is_for_tests
    };
    let mut names = BTreeSet::new();
    for (path, _) in project.under(folder).filter(|(path, file)| !file.is_ignored && is_source(path)) {
        let text = project.text(Side::Candidate, path).unwrap_or_default();
        names.extend(
            PACKAGE.captures_iter(&TYPES_ALONE.replace_all(&text, "")).map(|found| found[1].to_owned()),
        );
    }
    names
}
