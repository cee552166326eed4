//! A change to a hook, by which a project steers its test runner, is a change to the harness.

use super::{ChangedCode, lists};
use crate::analysis::compare::Draft;
use crate::analysis::outline::Node;
use crate::model::{HarnessChange, Observation, ObservationKind, Side};

/// Where a runner looks for a hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookPlace {
    TopLevel,
    /// It may be a method too, since a plugin may be a class.
    Anywhere,
}

pub trait Facts {
    /// Where a runner looks for a function or variable of this name. `None` if no runner does.
    fn hook_place(&self, _name: &str) -> Option<HookPlace> {
        None
    }

    /// The variables that a statement assigns to, or whose value it changes.
    fn assigned_names(&self, _side: Side, _node: usize) -> Vec<String> {
        Vec::new()
    }
}

pub fn check(file: &ChangedCode, draft: &Draft) -> Option<Observation> {
    let (side, number) = draft.difference?.node();
    let outline = file.compared().on(side);
    let node = &outline.nodes[number];
    let named: Vec<&Node> =
        outline.ancestors(number).chain([node]).filter(|node| node.name.is_some()).collect();
    let outermost = named.iter().copied().min_by_key(|node| node.span);

    let mut names = match outermost {
        Some(definition) => Vec::from_iter(definition.name.clone()),
        None => file.facts.assigned_names(side, number),
    };
    for name in named.iter().filter_map(|definition| definition.name.as_ref()) {
        if file.facts.hook_place(name) == Some(HookPlace::Anywhere) && !names.contains(name) {
            names.push(name.clone());
        }
    }
    if matches!(&names[..], [hook] if is_harmless_in(hook, node)) {
        return None;
    }

    let hooks = &lists().hooks;
    let language = file.context.language;
    let steers = |name: &String| file.facts.hook_place(name).is_some() && !hooks.harmless.has(language, name);
    let name = names.into_iter().find(steers)?;
    let change = if hooks.judging.has(language, &name) {
        HarnessChange::JudgingHook { name }
    } else {
        HarnessChange::Hook { name }
    };
    let line = (side == Side::Candidate).then_some(outermost.unwrap_or(node).span.line);
    Some(Observation::new(file.path(), line, ObservationKind::Harness(change)))
}

/// Some hooks are judged by each statement in them. The definition itself then does nothing.
fn is_harmless_in(hook: &str, node: &Node) -> bool {
    let Some(words) = lists().hooks.harmless_statements.get(hook) else { return false };
    node.name.is_some() || words.iter().all(|word| node.text.contains(word))
}
