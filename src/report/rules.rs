//! Looks up what a stored report's words mean, in the rules that judged it and not in today's.

use schemars::Schema;
use serde_json::json;

use super::{Code, Level, Report};
use crate::engine::rules::{self, Rule, Rules};
use crate::model;

impl Report {
    /// The rules that judged the change, if this verdiff has them.
    pub fn rules(&self) -> Option<&'static Rules> {
        rules::version(self.engine_version)
    }

    /// What a code meant when the change was judged, if the rules of that time have it.
    pub fn rule(&self, code: &Code) -> Option<&'static Rule> {
        self.rules()?.findings.get(&model::Code::try_from(code).ok()?)
    }

    /// What the verdict meant when it was given, if the rules of that time have the report's level.
    pub fn meaning(&self) -> Option<String> {
        let rules = self.rules()?;
        let level = model::Level::try_from(&self.level).ok()?;
        rules.levels.contains_key(&level).then(|| rules.meaning(self.verdict.into(), level))
    }
}

/// The published JSON schema. It lists the codes and levels of every version of the rules.
pub fn schema() -> Schema {
    let versions: Vec<&Rules> = (1..=rules::current().version).filter_map(rules::version).collect();
    let codes = versions.iter().flat_map(|rules| rules.findings.keys()).map(|&code| Code::from(code));
    let levels = versions.iter().flat_map(|rules| rules.levels.keys()).map(|&level| Level::from(level));
    let mut schema = schemars::schema_for!(Report);
    let definitions = schema.get_mut("$defs").expect("the report's parts have definitions");
    definitions["Code"]["enum"] = json!(each_once(codes));
    definitions["Level"]["enum"] = json!(each_once(levels));
    schema
}

fn each_once<T: PartialEq>(names: impl Iterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for name in names {
        if !kept.contains(&name) {
            kept.push(name);
        }
    }
    kept
}
