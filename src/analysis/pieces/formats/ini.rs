//! Reads INI files into entries. Libraries for the format give no places, and its lines say all there is.

use std::ops::Range;

use crate::analysis::pieces::entries::Entry;

pub fn read(text: &str) -> Option<Entry> {
    let mut top: Vec<Entry> = Vec::new();
    let mut is_in_section = false;
    for range in items(text) {
        let item = &text[range.clone()];
        if let Some(name) = item.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            top.push(Entry::group(range.clone(), &"section", Vec::new()).keyed(name, range));
            is_in_section = true;
            continue;
        }
        let (key, value) = item.split_once(['=', ':'])?;
        let lines: Vec<&str> = value.split('\n').map(str::trim).collect();
        let value_range = range.end - value.trim_start().len()..range.end;
        let entry = Entry::atom(value_range, &lines).keyed(key.trim(), range.clone());
        match top.last_mut() {
            Some(section) if is_in_section => {
                section.range.end = range.end;
                section.entries.push(entry);
            }
            _ => top.push(entry),
        }
    }
    Some(Entry::group(0..text.len(), &"sections", top))
}

/// The ranges of the headers and keys. A line that is indented further than a key continues its value.
fn items(text: &str) -> Vec<Range<usize>> {
    let mut items: Vec<Range<usize>> = Vec::new();
    let mut key_indent = None;
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        let indent = line.len() - line.trim_start().len();
        let range = offset + indent..offset + line.trim_end().len();
        offset += line.len();
        if line.trim().is_empty() || line.trim_start().starts_with(['#', ';']) {
            continue;
        }
        match items.last_mut() {
            Some(key) if key_indent.is_some_and(|least| indent > least) => key.end = range.end,
            _ => {
                key_indent = (!line.trim_start().starts_with('[')).then_some(indent);
                items.push(range);
            }
        }
    }
    items
}
