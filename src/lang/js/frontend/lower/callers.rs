//! A test cannot call a function that its file keeps to itself. This finds one that it can call to get there.

use std::collections::{HashMap, VecDeque};

use crate::analysis::outline::{Outline, Shape};
use crate::lang::js::frontend::module::Module;
use crate::model::hash;

pub fn note(module: &mut Module) {
    let outline = &module.outline;
    let is_exported =
        |node: usize| module.facts[node].declared.iter().any(|declared| declared.export_name().is_some());
    let named = |&node: &usize| Some((hash(&outline.nodes[node].name.as_deref()?), node));
    let top = outline.nodes[Outline::ROOT].children.iter();
    let mut private: HashMap<u64, usize> = top
        .filter(|&&node| outline.nodes[node].shape == Shape::Function && !is_exported(node))
        .filter(|&&node| outline.nodes[node].tag != "component")
        .filter_map(named)
        .collect();
    let is_private = |node: usize| named(&node).is_some_and(|(name, _)| private.get(&name) == Some(&node));

    // Each of these is code that a test can get to, with the function that it calls for that, if it needs one.
    let mut reached: VecDeque<(usize, Option<String>)> = VecDeque::new();
    let mut callers = Vec::new();
    for node in (1..outline.nodes.len()).filter(|&node| !outline.is_in_function(node) && !is_private(node)) {
        if outline.nodes[node].shape == Shape::Function {
            let wrapped = wrapped_component(module, node);
            callers.push((node, wrapped.clone()));
            reached.push_back((
                node,
                wrapped.or(Some(outline.qualified_name(node)).filter(|name| !name.is_empty())),
            ));
        } else {
            reached.push_front((node, None));
        }
    }
    while let Some((node, caller)) = reached.pop_front() {
        let is_function = outline.nodes[node].shape == Shape::Function;
        let words = if is_function { outline.all_words(node) } else { outline.nodes[node].words.clone() };
        for called in words.iter().filter_map(|word| private.remove(word)) {
            callers.push((called, caller.clone()));
            // A function that the top level names may be exported or handed on there.
            reached.push_back((called, caller.clone().or_else(|| outline.nodes[called].name.clone())));
        }
    }
    for (node, caller) in callers {
        module.outline.nodes[node].reached_through = caller;
    }
}

/// The name of the component that a function without one makes, as in `const Row = memo(() => ...)`.
fn wrapped_component(module: &Module, node: usize) -> Option<String> {
    let function = Some(&module.outline.nodes[node]).filter(|function| function.name.is_none())?;
    let names = module.facts[function.parent].declared.iter().map(|declared| &declared.name);
    names
        .into_iter()
        .find(|name| name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase))
        .cloned()
}
