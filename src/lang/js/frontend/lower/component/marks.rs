//! Finds a place for a probe that is hit when an item of a template renders, and that leaves the page as it was.

use oxc_span::Span;

use crate::lang::js::frontend::lower::Lowerer;
use crate::lang::js::frontend::markup::{Element, Framework, Item, trimmed};
use crate::lang::js::frontend::probes::Insertion;
use crate::model::Probe;

/// Vue ignores an attribute whose computed name is null. The number only keeps two probes apart.
const VUE_ATTRIBUTE: &str = " :[null&&SLOT]=\"HIT\"";
const SVELTE_ATTRIBUTE: &str = " data-verdiff-SLOT={(HIT,undefined)}";
const VUE_TEXT: &str = "{{(HIT,``)}}";
const SVELTE_TEXT: &str = "{(HIT,``)}";
/// Svelte evaluates this at once only in development mode, so it serves where nothing else can.
const SVELTE_CONSTANT: &str = "{@const __verdiff_SLOT=(HIT)}";

pub type Mark = Vec<Insertion>;

fn at(offset: u32, text: &'static str) -> Mark {
    vec![Insertion::around(Span::empty(offset), text, "")]
}

/// Whether it is rendered only if the component that it is given to asks for it by name.
pub fn fills_a_slot(element: &Element) -> bool {
    let names_a_slot =
        |name: &str| name == "slot" || name.starts_with("v-slot") && element.name == "template";
    element.attributes.iter().any(|attribute| names_a_slot(&attribute.name))
}

/// Whether it is an element of the page, which renders all that it holds.
pub fn is_plain(element: &Element) -> bool {
    let is_lower_case = element.name.chars().all(|sign| sign.is_ascii_alphanumeric())
        && element.name.starts_with(char::is_lowercase);
    is_lower_case && !matches!(&*element.name, "slot" | "template" | "title")
}

impl Lowerer<'_, '_> {
    pub(super) fn is_vue(&self) -> bool {
        Framework::of(&self.source.path) == Some(Framework::Vue)
    }

    /// A mark in the item itself, if it has room for one.
    pub(super) fn own_mark(&self, item: &Item) -> Option<Mark> {
        match item {
            Item::Text(range) => {
                let words = Some(trimmed(*range, self.source.text)).filter(|words| !words.is_empty())?;
                Some(at(words.start, if self.is_vue() { VUE_TEXT } else { SVELTE_TEXT }))
            }
            Item::Tag { keyword, code, .. } => {
                matches!(&**keyword, "" | "html").then(|| vec![Insertion::of(Probe::Part, *code)])
            }
            Item::Block(arms) => Some(vec![Insertion::of(Probe::Part, arms[0].code?)]),
            Item::Element(element) if element.raw.is_some() => None,
            Item::Element(element) => {
                let after_name = element.head.start + 1 + element.name.len() as u32;
                match &*element.name {
                    "template" | "svelte:fragment" => self.mark_among(&element.children, None),
                    // Its attributes are handed to whoever fills it.
                    "slot" => None,
                    _ if self.is_vue() => Some(at(after_name, VUE_ATTRIBUTE)),
                    _ => is_plain(element).then(|| at(after_name, SVELTE_ATTRIBUTE)),
                }
            }
        }
    }

    /// A mark for items that are rendered together. `known` is one that the code around them gives.
    pub(super) fn mark_among(&self, items: &[Item], known: Option<&[Insertion]>) -> Option<Mark> {
        let is_apart = |item: &&Item| match item {
            Item::Element(element) => fills_a_slot(element),
            Item::Block(arms) => {
                arms[0].keyword == "snippet"
                    || arms[0]
                        .children
                        .iter()
                        .any(|child| matches!(child, Item::Element(element) if fills_a_slot(element)))
            }
            Item::Text(range) => trimmed(*range, self.source.text).is_empty(),
            Item::Tag { .. } => false,
        };
        let together = Vec::from_iter(items.iter().filter(|item| !is_apart(item)));
        let last_resort = || match together.first()? {
            Item::Element(slot) if self.is_vue() && slot.raw.is_none() => {
                Some(at(slot.head.start + 1 + slot.name.len() as u32, VUE_ATTRIBUTE))
            }
            first => (!self.is_vue()).then(|| at(first.start(), SVELTE_CONSTANT)),
        };
        known
            .map(<[_]>::to_vec)
            .or_else(|| together.iter().find_map(|item| self.own_mark(item)))
            .or_else(last_resort)
    }
}
