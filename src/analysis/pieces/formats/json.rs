//! Reads JSON into entries.

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

use crate::analysis::pieces::entries::Entry;

pub fn read(text: &str) -> Option<Entry> {
    // The parser that gives places is lenient, and a comment or a trailing comma is no mere layout in JSON.
    serde_json::from_str::<serde_json::Value>(text).ok()?;
    let parsed = parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default()).ok()?;
    Some(entry(&parsed.value?, text))
}

fn entry(value: &Value, text: &str) -> Entry {
    let range = value.start()..value.end();
    match value {
        Value::Object(object) => {
            let entries = object.properties.iter().map(|property| {
                entry(&property.value, text).keyed(property.name.as_str(), property.start()..property.end())
            });
            Entry::group(range, &"object", entries.collect())
        }
        Value::Array(array) => {
            Entry::group(range, &"array", array.elements.iter().map(|element| entry(element, text)).collect())
        }
        Value::StringLit(string) => Entry::atom(range, &("string", &string.value)),
        _ => Entry::atom(range.clone(), &&text[range]),
    }
}
