//! Reads YAML into entries.

use std::iter::Peekable;
use std::ops::Range;
use std::vec;

use saphyr_parser::{Event, Parser, ScalarStyle};

use crate::analysis::pieces::entries::Entry;

const DEEPEST: usize = 100;
/// Without quotes, these words are no strings to some readers.
const KEYWORDS: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];

pub fn read(text: &str) -> Option<Entry> {
    // The parser counts characters.
    let offsets: Vec<usize> = text.char_indices().map(|(offset, _)| offset).chain([text.len()]).collect();
    let offset = |index: usize| offsets.get(index).copied().unwrap_or(text.len());
    let mut events = Vec::new();
    for parsed in Parser::new_from_str(text) {
        let (event, span) = parsed.ok()?;
        if !matches!(
            event,
            Event::StreamStart | Event::StreamEnd | Event::DocumentStart(_) | Event::DocumentEnd
        ) {
            events.push((event, offset(span.start.index())..offset(span.end.index())));
        }
    }
    let mut reader = Reader { text, events: events.into_iter().peekable() };
    let mut documents = Vec::new();
    while reader.events.peek().is_some() {
        documents.push(reader.node(0)?);
    }
    if documents.len() == 1 {
        documents.pop()
    } else {
        Some(Entry::group(0..text.len(), &"documents", documents))
    }
}

struct Reader<'a> {
    text: &'a str,
    events: Peekable<vec::IntoIter<(Event<'a>, Range<usize>)>>,
}

impl Reader<'_> {
    fn node(&mut self, depth: usize) -> Option<Entry> {
        if depth > DEEPEST {
            return None;
        }
        let (event, range) = self.events.next()?;
        match event {
            Event::Scalar(value, style, anchor, tag) => {
                let is_word = value.starts_with(char::is_alphabetic)
                    && !KEYWORDS.contains(&value.to_ascii_lowercase().as_str());
                let is_string = style != ScalarStyle::Plain || is_word;
                // The range of a block of text runs on to the next key.
                let range = range.start..range.start + self.text.get(range)?.trim_end().len();
                Some(Entry::atom(range, &(value, is_string, anchor, tag.map(|tag| tag.to_string()))))
            }
            Event::Alias(anchor) => Some(Entry::atom(range, &anchor)),
            Event::SequenceStart(anchor, tag) => {
                let mut elements = Vec::new();
                while !self.is_at_an_end() {
                    elements.push(self.node(depth + 1)?);
                }
                self.close(range.start, &("sequence", anchor, tag.map(|tag| tag.to_string())), elements)
            }
            Event::MappingStart(anchor, tag) => {
                let mut entries = Vec::new();
                while !self.is_at_an_end() {
                    entries.push(self.pair(depth + 1)?);
                }
                self.close(range.start, &("mapping", anchor, tag.map(|tag| tag.to_string())), entries)
            }
            _ => None,
        }
    }

    fn pair(&mut self, depth: usize) -> Option<Entry> {
        let key = self.node(depth)?.range;
        let value = self.node(depth)?;
        let end = value.range.end.max(key.end);
        Some(value.keyed(self.text.get(key.clone())?, key.start..end))
    }

    fn is_at_an_end(&mut self) -> bool {
        matches!(self.events.peek(), Some((Event::SequenceEnd | Event::MappingEnd, _)))
    }

    /// A collection in brackets ends with its bracket, and any other with its last entry.
    fn close(&mut self, start: usize, kind: &impl std::hash::Hash, entries: Vec<Entry>) -> Option<Entry> {
        let (_, closing) = self.events.next()?;
        let has_brackets = self.text[start..].starts_with(['[', '{'])
            && entries.first().is_none_or(|first| first.range.start > start);
        let end = match entries.last() {
            Some(last) if !has_brackets => last.range.end,
            _ => closing.start + self.text[closing.start..].find([']', '}'])? + 1,
        };
        let start = entries.first().map_or(start, |first| first.range.start.min(start));
        let is_in_order = entries.windows(2).all(|pair| pair[0].range.end <= pair[1].range.start);
        (is_in_order && start <= end).then(|| Entry::group(start..end, kind, entries))
    }
}
