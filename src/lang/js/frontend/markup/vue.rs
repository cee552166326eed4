//! Reads Vue's directives: `v-if` and `v-for` become blocks around their elements, and other values become code.

use std::sync::LazyLock;

use oxc_span::Span;
use regex::Regex;

use super::{Arm, Attribute, Element, Item, Value, trimmed};

static LOOP: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?s)^(.*?)\s+(?:in|of)\s").expect("a valid pattern"));

/// `None` if a directive is malformed.
pub fn with_blocks(items: Vec<Item>, text: &str) -> Option<Vec<Item>> {
    let mut done: Vec<Item> = Vec::new();
    for item in items {
        let Item::Element(mut element) = item else {
            done.push(item);
            continue;
        };
        element.children = with_blocks(std::mem::take(&mut element.children), text)?;
        if element.raw.is_none() {
            element.attributes.iter_mut().for_each(|attribute| spell_out(attribute, text));
        }
        let condition = ["v-if", "v-else-if", "v-else"].into_iter().find_map(|name| take(&mut element, name));
        let item = match take(&mut element, "v-for") {
            Some(directive) => Item::Block(vec![looping(&directive, element, text)?]),
            None => Item::Element(element),
        };
        let Some(directive) = condition else {
            done.push(item);
            continue;
        };
        let code = directive.code().next();
        let keyword = if directive.name == "v-else" { "else" } else { code.map(|_| "if")? }.to_owned();
        let arm = Arm { keyword, head: directive.range, code, rest: String::new(), children: vec![item] };
        if directive.name == "v-if" {
            done.push(Item::Block(vec![arm]));
            continue;
        }
        while done.pop_if(|last| matches!(last, Item::Text(gap) if trimmed(*gap, text).is_empty())).is_some()
        {
        }
        match done.last_mut()? {
            Item::Block(arms) if arms.last()?.keyword == "if" => arms.push(arm),
            _ => return None,
        }
    }
    Some(done)
}

fn take(element: &mut Element, name: &str) -> Option<Attribute> {
    let place = element.attributes.iter().position(|attribute| attribute.name == name)?;
    element.raw.is_none().then(|| element.attributes.remove(place))
}

/// Gives a directive its long name, and marks its value as code. That of a slot only names variables.
fn spell_out(attribute: &mut Attribute, text: &str) {
    for (short, long) in [(':', "v-bind:"), ('.', "v-bind:."), ('@', "v-on:"), ('#', "v-slot:")] {
        if let Some(rest) = attribute.name.strip_prefix(short) {
            attribute.name = format!("{long}{rest}");
        }
    }
    if let [Value::Text(value)] = attribute.value[..]
        && attribute.name.starts_with("v-")
        && !attribute.name.starts_with("v-slot")
    {
        let code = trimmed(value, text);
        attribute.value = Vec::from_iter((!code.is_empty()).then_some(Value::Code(code)));
    }
}

fn looping(directive: &Attribute, element: Element, text: &str) -> Option<Arm> {
    let whole = directive.code().next()?;
    let parts = LOOP.captures(whole.source_text(text))?;
    Some(Arm {
        keyword: "each".to_owned(),
        head: directive.range,
        code: Some(trimmed(Span::new(whole.start + parts[0].len() as u32, whole.end), text)),
        rest: parts[1].to_owned(),
        children: vec![Item::Element(element)],
    })
}
