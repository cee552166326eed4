//! Tells a name that nothing defines from a global that the platform or the project supplies.

use javascript_globals::{GLOBALS, GLOBALS_BUILTIN};
use regex::Regex;

use super::lookup::Scope;
use crate::analysis::rules::broken_uses::Certainty;
use crate::lang::js::frontend::markup::Framework;
use crate::model::{Side, paths};

/// How sure it is that a name which no scope of the candidate's file declares has no value, or not the one that
/// it had. `None` if something supplies it. `before` is the same file on the base.
pub fn undefined(name: &str, file: &Scope, before: Option<&Scope>) -> Option<Certainty> {
    // The global `crypto` is not the module of that name, so it cannot stand in for a dropped import.
    let is_in_node = GLOBALS.get("node").is_some_and(|node| node.contains_key(name));
    let is_everywhere = GLOBALS_BUILTIN.contains_key(name) || is_in_node && name != "crypto";
    if is_everywhere || name == "arguments" || file.summary.expected_globals.contains(name) {
        return None;
    }
    let was_declared = before.is_some_and(|before| before.summary.names.values().any(|known| known == name));
    let may_be_global =
        GLOBALS.entries().any(|(_, platform)| platform.contains_key(name)) || !file.summary.is_module();
    // A component has names that no script declares: those of its framework, its loops and its options.
    let is_component = Framework::of(&file.path).is_some();
    let is_suspect = was_declared || !may_be_global && !is_component && is_new_to(before, name);
    if !is_suspect || is_supplied_by_the_project(name, file) {
        return None;
    }
    // A browser's `name` or `event` is not the variable that an old statement had, but new code may mean it.
    Some(if may_be_global { Certainty::IfItWorkedBefore } else { Certainty::Certain })
}

/// A global that the base's file used already is supplied somehow.
fn is_new_to(before: Option<&Scope>, name: &str) -> bool {
    before.is_none_or(|before| {
        before.summary.uses.iter().all(|used| used.name != name || !used.value.is_global())
    })
}

/// Whether a file assigns the global, a declaration file declares it, or a bundler's settings name it.
fn is_supplied_by_the_project(name: &str, file: &Scope) -> bool {
    let project = file.files.index.project;
    let name = regex::escape(name);
    let pattern = |pattern: String| Regex::new(&pattern).expect("a valid pattern");
    let assigned = pattern(format!(r"\b(globalThis|global|window|self)\.{name}\s*(\?\?|\|\|)?=[^=]"));
    let declared = pattern(format!(
        r"\bdeclare global\b(?s:.*)\b{name}\b|(?m:^)declare (const|let|var|function) {name}\b"
    ));
    let named = pattern(format!(r"\b{name}\b"));
    let mut code = project
        .under("")
        .filter(|(path, file)| !file.is_ignored && crate::lang::js::is_code(path) || path.ends_with(".d.ts"));
    code.any(|(path, _)| {
        let Some(text) = project.text(Side::Candidate, path) else { return false };
        let is_settings = paths::name(path).contains(".config.") && path != &*file.path;
        named.is_match(&text) && (is_settings || assigned.is_match(&text) || declared.is_match(&text))
    })
}
