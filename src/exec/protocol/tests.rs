//! Holds the examples in `docs/protocol.md` to the types.

use std::collections::BTreeSet;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Event, TestPlan};

const PAGE: &str = include_str!("../../../docs/protocol.md");

/// The page's code blocks that are marked with this language.
fn blocks(language: &str) -> Vec<&'static str> {
    let fenced = PAGE.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// Writing an example back shows both a field that it lacks and one that the type does not have.
fn assert_reads_back<T: Serialize + DeserializeOwned>(example: &str) -> Value {
    let written: Value = serde_json::from_str(example).unwrap();
    let typed: T = serde_json::from_str(example).unwrap();
    assert_eq!(serde_json::to_value(typed).unwrap(), written);
    written
}

#[test]
fn the_pages_plans_fit_the_type() {
    let plans = blocks("json");
    assert!(!plans.is_empty());
    for plan in plans {
        assert_reads_back::<TestPlan>(plan);
    }
}

#[test]
fn the_page_shows_every_event_as_the_type_has_it() {
    let events = blocks("jsonl").into_iter().flat_map(str::lines).map(assert_reads_back::<Event>);
    let shown: BTreeSet<String> = events.map(|event| event["event"].as_str().unwrap().to_owned()).collect();

    // serde lists the variants when it meets one that it does not know.
    let complaint = serde_json::from_str::<Event>(r#"{"event": "?"}"#).unwrap_err().to_string();
    let known = complaint.split('`').skip(3).step_by(2).map(str::to_owned).collect();
    assert_eq!(shown, known);
}
