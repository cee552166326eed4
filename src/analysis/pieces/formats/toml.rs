//! Reads TOML into entries: the keys at the top, then one entry for each section.

use std::iter::Peekable;
use std::vec;

use toml_parser::parser::{Event, EventKind, parse_document};
use toml_parser::{ParseError, Source};

use crate::analysis::pieces::entries::Entry;

pub fn read(text: &str) -> Option<Entry> {
    // This also bounds the depth of nesting.
    text.parse::<toml::Table>().ok()?;
    let tokens = Source::new(text).lex().into_vec();
    let mut events: Vec<Event> = Vec::new();
    parse_document(&tokens, &mut events, &mut Vec::<ParseError>::new());
    events.retain(|event| {
        use EventKind::{Comment, KeySep, Newline, ValueSep, Whitespace};
        !matches!(event.kind(), Whitespace | Comment | Newline | KeySep | ValueSep)
    });
    let mut reader = Reader { text, events: events.into_iter().peekable() };
    let mut entries = reader.pairs()?;
    while let Some(opening) = reader.events.next() {
        entries.push(reader.section(opening)?);
    }
    Some(Entry::group(0..text.len(), &"table", entries))
}

struct Reader<'a> {
    text: &'a str,
    events: Peekable<vec::IntoIter<Event>>,
}

impl Reader<'_> {
    fn next_is(&mut self, kind: EventKind) -> bool {
        self.events.peek().is_some_and(|event| event.kind() == kind)
    }

    fn slice(&self, event: &Event) -> &str {
        &self.text[event.span().start()..event.span().end()]
    }

    fn dotted_key(&mut self) -> String {
        let mut parts = Vec::new();
        while let Some(part) = self.events.next_if(|event| event.kind() == EventKind::SimpleKey) {
            parts.push(self.slice(&part).to_owned());
        }
        parts.join(".")
    }

    fn section(&mut self, opening: Event) -> Option<Entry> {
        let name = self.dotted_key();
        let header_end = self.events.next()?.span().end();
        let entries = self.pairs()?;
        let range = opening.span().start()..entries.last().map_or(header_end, |last| last.range.end);
        if opening.kind() == EventKind::ArrayTableOpen {
            // Such sections share their name, so they are told apart as elements are.
            Some(Entry::group(range, &("element", name), entries))
        } else {
            Some(Entry::group(range.clone(), &"section", entries).keyed(name, range))
        }
    }

    fn pairs(&mut self) -> Option<Vec<Entry>> {
        let mut entries = Vec::new();
        while self.next_is(EventKind::SimpleKey) {
            let start = self.events.peek()?.span().start();
            let key = self.dotted_key();
            self.events.next_if(|event| event.kind() == EventKind::KeyValSep)?;
            let value = self.value()?;
            let end = value.range.end;
            entries.push(value.keyed(key, start..end));
        }
        Some(entries)
    }

    fn value(&mut self) -> Option<Entry> {
        let first = self.events.next()?;
        let start = first.span().start();
        let (kind, entries) = match first.kind() {
            EventKind::InlineTableOpen => ("table", self.pairs()?),
            EventKind::ArrayOpen => {
                let mut elements = Vec::new();
                while !self.next_is(EventKind::ArrayClose) {
                    elements.push(self.value()?);
                }
                ("array", elements)
            }
            _ => {
                let value: toml::Value = self.slice(&first).parse().ok()?;
                return Some(Entry::atom(start..first.span().end(), &value.to_string()));
            }
        };
        Some(Entry::group(start..self.events.next()?.span().end(), &kind, entries))
    }
}
