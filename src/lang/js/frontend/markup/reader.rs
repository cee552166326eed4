//! Reads the markup that Vue and Svelte share. Neither is HTML: any tag may close itself, and code may hold a `<`.

use oxc_span::Span;

use super::{Attribute, Element, Framework, Item, Value, trimmed};

#[rustfmt::skip]
const VOID: [&str; 14] = [
    "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track", "wbr",
];
const DEEPEST: usize = 200;

pub struct Reader<'t> {
    pub text: &'t str,
    pub offset: usize,
    framework: Framework,
    /// The names of the elements around the offset.
    open: Vec<String>,
    depth: usize,
}

/// `None` if the markup is malformed.
pub fn read(framework: Framework, text: &str) -> Option<Vec<Item>> {
    let mut reader = Reader { text, offset: 0, framework, open: Vec::new(), depth: 0 };
    reader.items().filter(|_| reader.rest().is_empty())
}

impl<'t> Reader<'t> {
    pub fn rest(&self) -> &'t str {
        &self.text[self.offset..]
    }

    pub fn since(&self, start: usize) -> Span {
        Span::new(start as u32, self.offset as u32)
    }

    pub fn take(&mut self, wanted: &str) -> bool {
        let is_there = self.rest().starts_with(wanted);
        self.offset += if is_there { wanted.len() } else { 0 };
        is_there
    }

    pub fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'t str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|sign| !is_wanted(sign)).unwrap_or(rest.len())];
        self.offset += taken.len();
        taken
    }

    /// Goes past the next `end`, and gives what stood before it.
    fn take_through(&mut self, end: &str) -> Option<Span> {
        let start = self.offset;
        self.offset += self.rest().find(end)?;
        let inside = self.since(start);
        self.offset += end.len();
        Some(inside)
    }

    fn starts_code(&self) -> bool {
        self.rest().starts_with(if self.framework == Framework::Vue { "{{" } else { "{" })
    }

    fn starts_a_tag(&self) -> bool {
        let name = self.rest().strip_prefix('<');
        name.is_some_and(|name| name.starts_with(|first: char| first.is_alphabetic() || "/!".contains(first)))
    }

    /// Reads up to what ends the element or the arm around the offset.
    pub fn items(&mut self) -> Option<Vec<Item>> {
        self.depth = Some(self.depth + 1).filter(|depth| *depth < DEEPEST)?;
        let mut items = Vec::new();
        while !self.rest().is_empty() && !self.rest().starts_with("</") && !self.ends_an_arm() {
            if self.take("<!") {
                let end = if self.take("--") { "-->" } else { ">" };
                self.take_through(end)?;
            } else if self.starts_a_tag() {
                items.push(Item::Element(self.element()?));
            } else if !self.starts_code() {
                items.push(self.plain_text());
            } else if self.framework == Framework::Vue {
                let start = self.offset;
                self.take("{{");
                let code = trimmed(self.take_through("}}")?, self.text);
                items.push(Item::Tag { range: self.since(start), keyword: String::new(), code });
            } else {
                items.push(self.svelte_item()?);
            }
        }
        self.depth -= 1;
        Some(items)
    }

    fn ends_an_arm(&self) -> bool {
        let inside = self
            .rest()
            .strip_prefix('{')
            .filter(|_| self.framework == Framework::Svelte)
            .map(str::trim_start);
        inside.is_some_and(|inside| {
            inside.starts_with([':', '/']) && inside[1..].starts_with(char::is_alphabetic)
        })
    }

    fn plain_text(&mut self) -> Item {
        let start = self.offset;
        while let Some(sign) =
            self.rest().chars().next().filter(|_| !self.starts_a_tag() && !self.starts_code())
        {
            self.offset += sign.len_utf8();
        }
        Item::Text(self.since(start))
    }

    fn element(&mut self) -> Option<Element> {
        let start = self.offset;
        self.take("<");
        let name = self.take_while(|sign| !sign.is_whitespace() && !"/>".contains(sign)).to_owned();
        let mut attributes = Vec::new();
        let is_closed = loop {
            self.take_while(char::is_whitespace);
            if self.take("/>") {
                break true;
            } else if self.take(">") {
                break VOID.contains(&&*name);
            }
            attributes.push(self.attribute()?);
        };
        let mut element =
            Element { name, head: self.since(start), attributes, raw: None, children: Vec::new() };
        if is_closed {
            element.raw = self.holds_no_markup(&element).then(|| self.since(self.offset));
        } else if self.holds_no_markup(&element) {
            element.raw = Some(self.raw_contents(&element.name)?);
        } else {
            self.open.push(element.name.clone());
            element.children = self.items()?;
            self.open.pop();
            self.close(&element.name)?;
        }
        Some(element)
    }

    fn holds_no_markup(&self, element: &Element) -> bool {
        let is_a_plain_template = element.name == "template"
            && element.attribute("src").is_none()
            && element.text_of("lang", self.text).is_none_or(|language| language == "html");
        let is_vues = self.framework == Framework::Vue;
        matches!(&*element.name, "script" | "style")
            || is_vues
                && (element.attribute("v-pre").is_some() || self.open.is_empty() && !is_a_plain_template)
    }

    /// An element of the same name may stand inside, unless this is a script.
    fn raw_contents(&mut self, name: &str) -> Option<Span> {
        let start = self.offset;
        loop {
            let contents = Span::new(start as u32, self.take_through(&format!("</{name}"))?.end);
            let count = |tag: String| contents.source_text(self.text).matches(&tag).count();
            if self.open.is_empty() || count(format!("<{name}")) <= count(format!("</{name}")) {
                return self.take_through(">").map(|_| contents);
            }
        }
    }

    /// Svelte lets the end of what is around an element close it too.
    fn close(&mut self, name: &str) -> Option<()> {
        let closing = self.rest().strip_prefix("</").and_then(|rest| rest.split_once('>'));
        if closing.is_some_and(|(closed, _)| closed.trim_end() == name) {
            return self.take_through(">").map(drop);
        }
        (self.framework == Framework::Svelte && !self.rest().is_empty()).then_some(())
    }

    fn attribute(&mut self) -> Option<Attribute> {
        let start = self.offset;
        if self.framework == Framework::Svelte && self.take("{") {
            self.take_while(char::is_whitespace);
            let keyword = ["...", "@attach "].into_iter().find(|keyword| self.take(keyword));
            let code = self.code_through_brace()?;
            // `{name}` is short for `name={name}`.
            let name = keyword.unwrap_or(code.source_text(self.text)).to_owned();
            return Some(Attribute { name, range: self.since(start), value: vec![Value::Code(code)] });
        }
        let name = self.take_while(|sign| !sign.is_whitespace() && !"=>/".contains(sign)).to_owned();
        let mut value = Vec::new();
        if self.rest().trim_start().starts_with('=') {
            self.take_through("=");
            self.take_while(char::is_whitespace);
            value = self.attribute_value()?;
        }
        (!name.is_empty()).then(|| Attribute { name, range: self.since(start), value })
    }

    fn attribute_value(&mut self) -> Option<Vec<Value>> {
        let quote = ["\"", "'"].into_iter().find(|quote| self.take(quote));
        let is_svelte = self.framework == Framework::Svelte;
        let ends = |rest: &str| match quote {
            Some(quote) => rest.starts_with(quote),
            None => rest.starts_with(char::is_whitespace) || rest.starts_with('>') || rest.starts_with("/>"),
        };
        let mut value = Vec::new();
        while !ends(self.rest()) {
            let start = self.offset;
            if is_svelte && self.take("{") {
                value.push(Value::Code(self.code_through_brace()?));
                continue;
            }
            while !(ends(self.rest()) || is_svelte && self.starts_code()) {
                self.offset += self.rest().chars().next()?.len_utf8();
            }
            value.push(Value::Text(self.since(start)));
        }
        self.take(quote.unwrap_or_default());
        Some(value)
    }
}
