//! Lowers a template to an outline, and says where the probe of each of its sites stands.

use std::collections::HashMap;
use std::ops::Range;

use ruff_source_file::LineIndex;
use ruff_text_size::TextSize;

use super::Engine;
use super::tags::{self, Cut, Tag};
use crate::analysis::outline::{Node, Outline, Part, PartKind, Shape};
use crate::model::text::{quote, words};
use crate::model::{Probe, Site, Span, hash};

/// The engine reads what is inside these by rules of its own, so no marker may stand there.
const SEALED: [&str; 4] = ["blocktrans", "blocktranslate", "trans", "verbatim"];
/// In such a file, the spaces around a line of text mean nothing.
const MARKUP: [&str; 4] = [".htm", ".xml", ".svg", ".djhtml"];
/// Deeper blocks than this would overflow the stack of the engine too.
const DEEPEST: usize = 200;

/// A place at which a probe is hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// The start of the gap with this number.
    Gap(usize),
    /// An `else` that is added before the `endif` with this number.
    Else(usize),
}

pub struct Template {
    pub outline: Outline,
    pub marks: HashMap<Site, Vec<Mark>>,
    /// The line on which each tag starts.
    pub tag_lines: Vec<u32>,
}

impl Template {
    /// A file whose blocks do not nest is all text. An engine that finds tags in it gives it no marker.
    pub fn read(path: &str, text: &str, engine: Engine) -> Self {
        let outlined = tags::cut(text, engine).and_then(|cut| Self::lower(path, text, &cut));
        let as_text = || Self::lower(path, text, &Cut::without_tags(text));
        outlined.or_else(as_text).expect("text alone has no blocks")
    }

    fn lower(path: &str, text: &str, cut: &Cut) -> Option<Self> {
        let template = Self { outline: Outline::new(path), marks: HashMap::new(), tag_lines: Vec::new() };
        let is_markup = MARKUP.iter().any(|extension| path.contains(extension));
        let mut lowerer = Lowerer {
            text,
            lines: LineIndex::from_source_text(text),
            cut,
            is_markup,
            extends: None,
            template,
        };
        lowerer.block(0..cut.tags.len(), Outline::ROOT)?;
        let tag_lines = cut.tags.iter().map(|tag| lowerer.span(&tag.range).line).collect();
        Some(Self { tag_lines, ..lowerer.template })
    }
}

struct Lowerer<'a> {
    text: &'a str,
    lines: LineIndex,
    cut: &'a Cut<'a>,
    is_markup: bool,
    /// The place of the `extends` tag, once it has been met.
    extends: Option<usize>,
    template: Template,
}

impl Lowerer<'_> {
    fn span(&self, range: &Range<usize>) -> Span {
        let place = |offset: usize| {
            let offset = TextSize::new(offset as u32);
            let line = self.lines.line_index(offset);
            (line.get() as u32, (offset - self.lines.line_start(line, self.text)).to_u32())
        };
        let ((line, column), (end_line, end_column)) = (place(range.start), place(range.end));
        Span { line, column, end_line, end_column }
    }

    fn site(&mut self, span: Span, probe: Probe, marks: Vec<Mark>) -> Site {
        let site = Site { file: self.template.outline.file.clone(), span, probe };
        self.template.marks.insert(site.clone(), marks);
        site
    }

    /// Makes the node for some text, which control reaches in a gap.
    fn node(&mut self, tag: &'static str, range: Range<usize>, gap: usize, parent: usize) -> Node {
        // What follows `extends` outside every block is never rendered, and takes effect when `extends` does.
        let gap = self.extends.filter(|_| parent == Outline::ROOT).unwrap_or(gap);
        let mut node = Node::new(Shape::Statement, tag, self.span(&range));
        node.text = self.text[range].to_owned();
        node.own = if self.is_markup {
            let is_spaced =
                [node.text.starts_with(char::is_whitespace), node.text.ends_with(char::is_whitespace)];
            hash(&(tag, is_spaced, Vec::from_iter(node.text.split_whitespace())))
        } else {
            hash(&(tag, &node.text))
        };
        node.words = words(&node.text).map(|word| hash(&word)).collect();
        node.site = Some(self.site(node.span, Probe::Statement, vec![Mark::Gap(gap)]));
        node
    }

    /// Lowers these tags, with the gap before each and the gap after the last.
    fn block(&mut self, tags: Range<usize>, parent: usize) -> Option<()> {
        if self.template.outline.lineage(parent).count() > DEEPEST {
            return None;
        }
        let mut place = tags.start;
        loop {
            self.lines_of_text(place, parent);
            if place >= tags.end {
                return Some(());
            }
            self.tag(place, parent)?;
            place = self.cut.tags[place].end.unwrap_or(place) + 1;
        }
    }

    fn lines_of_text(&mut self, gap: usize, parent: usize) {
        for stretch in &self.cut.gaps[gap] {
            let mut start = stretch.start;
            for line in self.text[stretch.clone()].split_inclusive('\n') {
                let shown = self.shown(start..start + line.len());
                if !shown.is_empty() || !self.is_markup {
                    let node = self.node("text", shown, gap, parent);
                    self.template.outline.add(parent, node);
                }
                start += line.len();
            }
        }
    }

    /// The part of a line of text that means something. A space next to a value does: it parts two words.
    fn shown(&self, line: Range<usize>) -> Range<usize> {
        let mut text = self.text[line.clone()].trim_end_matches(['\r', '\n']);
        if !self.is_markup {
            return line.start..line.start + text.len();
        }
        let is_blank = text.trim().is_empty();
        let starts_the_line = line.start == 0 || self.text[..line.start].ends_with('\n');
        let ends_the_line = text.len() < line.len() || line.end == self.text.len();
        let follows_a_value = self.text[..line.start].ends_with("}}") && !(is_blank && ends_the_line);
        let precedes_a_value =
            !ends_the_line && self.text[line.end..].starts_with("{{") && !(is_blank && starts_the_line);
        if is_blank && (follows_a_value || precedes_a_value) {
            return line;
        }
        if !precedes_a_value {
            text = text.trim_end();
        }
        let indent = if follows_a_value { 0 } else { text.len() - text.trim_start().len() };
        line.start + indent..line.start + text.len()
    }

    fn tag(&mut self, place: usize, parent: usize) -> Option<()> {
        let tag = &self.cut.tags[place];
        let (Some(name), Some(end)) = (tag.name, tag.end) else {
            let node =
                self.node(if tag.name.is_some() { "tag" } else { "value" }, tag.range.clone(), place, parent);
            self.template.outline.add(parent, node);
            if tag.name == Some("extends") && parent == Outline::ROOT {
                self.extends = Some(place);
            }
            return Some(());
        };
        if SEALED.contains(&name) || (name == "block" && tag.rest.ends_with(" required")) {
            let node = self.node("tag", tag.range.start..self.cut.tags[end].range.end, place, parent);
            self.template.outline.add(parent, node);
            return Some(());
        }
        match name {
            "comment" => Some(()),
            "if" => self.branching(place, end, parent),
            _ => self.with_a_body(place, end, parent),
        }
    }

    /// The tags that divide a block into arms, after its opening tag and before its end.
    fn arms(&self, opening: usize, end: usize) -> Vec<usize> {
        let next =
            |&place: &usize| Some(self.cut.tags[place].end.unwrap_or(place) + 1).filter(|&next| next < end);
        let inside = std::iter::successors(Some(opening + 1).filter(|&first| first < end), next);
        let dividers =
            inside.filter(|&place| matches!(self.cut.tags[place].name, Some("elif" | "else" | "empty")));
        [opening].into_iter().chain(dividers).chain([end]).collect()
    }

    fn branching(&mut self, opening: usize, end: usize, parent: usize) -> Option<()> {
        let arms = self.arms(opening, end);
        let tags = &self.cut.tags;
        let container = Node::new(Shape::Container, "if", self.span(&tags[opening].range));
        let container = self.template.outline.add(parent, container);
        let has_else = arms.iter().any(|&arm| tags[arm].name == Some("else"));
        // Control gets to an arm's tag if it goes on to enter that arm, a later one, or none.
        let ways_on = |first: usize| {
            let entries = arms[first..arms.len() - 1].iter().map(|&arm| Mark::Gap(arm + 1));
            Vec::from_iter(entries.chain((!has_else).then_some(Mark::Else(end))))
        };
        for (number, arm) in arms.windows(2).enumerate() {
            let Tag { range, name, rest: condition, .. } = &tags[arm[0]];
            let clause = if *name == Some("else") {
                self.plain_arm(arm[0], format!("{} is false", quote(tags[arms[number - 1]].rest)))
            } else {
                let mut clause =
                    Node { shape: Shape::Clause, ..self.node("if", range.clone(), opening, parent) };
                if number > 0 {
                    self.site(clause.span, Probe::Statement, ways_on(number));
                }
                let if_true = self.site(clause.span, Probe::IfTrue, vec![Mark::Gap(arm[0] + 1)]);
                let if_false = self.site(clause.span, Probe::IfFalse, ways_on(number + 1));
                clause.entry = Some(if_true.clone());
                clause.guard = Some(format!("{} is true", quote(condition)));
                let (hash, text) =
                    (hash(&Vec::from_iter(condition.split_whitespace())), (*condition).to_owned());
                clause.parts.push(Part {
                    hash,
                    text,
                    way: PartKind::Condition { if_true, if_false },
                    in_function: true,
                });
                clause
            };
            let clause = self.template.outline.add(container, clause);
            self.block(arm[0] + 1..arm[1], clause)?;
        }
        Some(())
    }

    /// An arm that decides nothing itself.
    fn plain_arm(&mut self, place: usize, guard: String) -> Node {
        let mut arm = Node::new(Shape::Clause, "else", self.span(&self.cut.tags[place].range));
        arm.entry = Some(self.site(arm.span, Probe::Part, vec![Mark::Gap(place + 1)]));
        arm.guard = Some(guard);
        arm
    }

    /// A loop, a block, a macro, or a tag of the project's own. Changing it bears on its body, which must be rendered.
    fn with_a_body(&mut self, opening: usize, end: usize, parent: usize) -> Option<()> {
        let tag = &self.cut.tags[opening];
        let is_loop = tag.name == Some("for");
        let mut node = self.node(if is_loop { "for" } else { "block" }, tag.range.clone(), opening, parent);
        let site = self.site(node.span, Probe::Part, vec![Mark::Gap(opening + 1)]);
        let way = PartKind::Skippable { what: "body of", site };
        // A block that is there only for others to fill has no body to render.
        let is_empty = self.text[tag.range.end..self.cut.tags[end].range.start].trim().is_empty();
        if !is_empty {
            node.parts.push(Part { hash: node.own, text: node.text.clone(), way, in_function: true });
        }
        let items = quote(tag.rest.split_once(" in ").map_or(tag.rest, |(_, items)| items));
        node.guard = match tag.name {
            Some("for") => Some(format!("{items} is not empty")),
            Some("macro") => Some(format!("{} is called", quote(tag.rest))),
            _ => None,
        };
        let otherwise = if is_loop {
            format!("{items} is empty")
        } else {
            format!("{} does not hold", quote(&node.text))
        };
        let node = self.template.outline.add(parent, node);
        for (number, arm) in self.arms(opening, end).windows(2).enumerate() {
            let mut holder = node;
            if number > 0 {
                let clause = self.plain_arm(arm[0], otherwise.clone());
                holder = self.template.outline.add(node, clause);
            }
            self.block(arm[0] + 1..arm[1], holder)?;
        }
        Some(())
    }
}
