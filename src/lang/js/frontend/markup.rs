//! The parts of a Vue or Svelte component: its scripts, its template and its other blocks.
//!
//! Both kinds of template are read into the same few items. Their expressions are then parsed together with
//! the scripts, as one program in which each piece of code keeps its offset.

mod reader;
mod svelte;
mod vue;

use oxc_span::Span;

use crate::model::hash;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framework {
    Vue,
    Svelte,
}

impl Framework {
    pub fn of(path: &str) -> Option<Self> {
        match path.rsplit_once('.')?.1 {
            "vue" => Some(Self::Vue),
            "svelte" => Some(Self::Svelte),
            _ => None,
        }
    }
}

pub struct Component {
    pub framework: Framework,
    pub scripts: Vec<Script>,
    pub template: Vec<Item>,
    /// What a finding calls it, and a hash, for each block that is neither script nor template, such as `style`.
    pub other_blocks: Vec<(String, u64)>,
}

pub struct Script {
    pub code: Span,
    /// The ending that a file of this code would have.
    pub language: &'static str,
    /// It runs for each instance of the component, and not once as the file loads.
    pub is_per_instance: bool,
}

#[derive(Debug)]
pub enum Item {
    Text(Span),
    /// Such as `{{ total }}`, or `{@html text}` with the keyword `html`.
    Tag {
        range: Span,
        keyword: String,
        code: Span,
    },
    Element(Element),
    /// A condition, a loop or their like. Vue's directives are read as these too.
    Block(Vec<Arm>),
}

#[derive(Debug)]
pub struct Element {
    pub name: String,
    /// The opening tag.
    pub head: Span,
    pub attributes: Vec<Attribute>,
    /// What it holds, if that is not markup.
    pub raw: Option<Span>,
    pub children: Vec<Item>,
}

#[derive(Debug)]
pub struct Attribute {
    pub name: String,
    pub range: Span,
    pub value: Vec<Value>,
}

#[derive(Clone, Copy, Debug)]
pub enum Value {
    Text(Span),
    Code(Span),
}

#[derive(Debug)]
pub struct Arm {
    /// Svelte's word for it: `if`, `else`, `each`, `await`, `then`, `catch`, `key` or `snippet`.
    pub keyword: String,
    pub head: Span,
    pub code: Option<Span>,
    /// The rest of its head, such as the variables of a loop.
    pub rest: String,
    pub children: Vec<Item>,
}

impl Item {
    pub fn start(&self) -> u32 {
        match self {
            Self::Text(range) | Self::Tag { range, .. } => range.start,
            Self::Element(element) => element.head.start,
            Self::Block(arms) => arms[0].head.start,
        }
    }

    fn gather_code(&self, found: &mut Vec<Span>) {
        let children = match self {
            Self::Text(_) => return,
            Self::Tag { code, .. } => return found.push(*code),
            Self::Element(element) => {
                found.extend(element.attributes.iter().flat_map(Attribute::code));
                vec![&element.children]
            }
            Self::Block(arms) => {
                found.extend(arms.iter().filter_map(|arm| arm.code));
                arms.iter().map(|arm| &arm.children).collect()
            }
        };
        children.into_iter().flatten().for_each(|child| child.gather_code(found));
    }
}

impl Element {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    fn text_of<'t>(&self, attribute: &str, text: &'t str) -> Option<&'t str> {
        match self.attribute(attribute)?.value[..] {
            [Value::Text(value)] => Some(value.source_text(text)),
            _ => None,
        }
    }
}

impl Attribute {
    pub fn code(&self) -> impl Iterator<Item = Span> {
        self.value.iter().filter_map(|value| if let Value::Code(code) = value { Some(*code) } else { None })
    }
}

/// The range without the white space at its ends.
pub fn trimmed(range: Span, text: &str) -> Span {
    let whole = range.source_text(text);
    let start = range.start + (whole.len() - whole.trim_start().len()) as u32;
    Span::sized(start, whole.trim().len() as u32)
}

impl Component {
    /// An error says why it cannot be read, in words that follow "and".
    pub fn read(framework: Framework, text: &str) -> Result<Self, String> {
        let mut component =
            Self { framework, scripts: Vec::new(), template: Vec::new(), other_blocks: Vec::new() };
        let malformed = || "its markup is not in a form that verdiff reads".to_owned();
        for item in reader::read(framework, text).ok_or_else(malformed)? {
            match item {
                Item::Element(block) if block.name == "script" => component.add_script(&block, text)?,
                Item::Element(block) if framework == Framework::Vue && block.raw.is_none() => {
                    component.template = vue::with_blocks(block.children, text).ok_or_else(malformed)?;
                }
                Item::Element(block) if block.name == "template" && framework == Framework::Vue => {
                    return Err("its template is not HTML in the same file".to_owned());
                }
                Item::Element(block) if framework == Framework::Vue || block.name == "style" => {
                    let whole = Span::new(block.head.start, block.raw.unwrap_or(block.head).end);
                    let words = Vec::from_iter(whole.source_text(text).split_whitespace());
                    component.other_blocks.push((format!("`<{}>`", block.name), hash(&words)));
                }
                _ if framework == Framework::Vue => {}
                item => component.template.push(item),
            }
        }
        Ok(component)
    }

    fn add_script(&mut self, block: &Element, text: &str) -> Result<(), String> {
        let named = block.text_of("lang", text).unwrap_or("js").replace("typescript", "ts");
        let language = ["js", "jsx", "ts", "tsx"].into_iter().find(|known| *known == named);
        let (Some(language), None, Some(code)) = (language, block.attribute("src"), block.raw) else {
            return Err("its script is not JavaScript or TypeScript in the same file".to_owned());
        };
        let is_per_instance = match self.framework {
            Framework::Vue => block.attribute("setup").is_some(),
            Framework::Svelte => block.attribute("module").is_none() && block.attribute("context").is_none(),
        };
        self.scripts.push(Script { code, language, is_per_instance });
        Ok(())
    }

    pub fn language(&self) -> &'static str {
        self.scripts.iter().map(|script| script.language).max().unwrap_or("js")
    }

    /// A program as long as the file. It has the scripts, and then or before them a block for each piece of the
    /// template's code. All else is blank.
    pub fn program(&self, text: &str) -> String {
        let mut program = vec![b' '; text.len()];
        let mut put = |offset: u32, code: &str| {
            program.iter_mut().skip(offset as usize).zip(code.bytes()).for_each(|(byte, new)| *byte = new);
        };
        for script in &self.scripts {
            put(script.code.start, &format!("{}\n;", script.code.source_text(text)));
        }
        let mut pieces = Vec::new();
        self.template.iter().for_each(|item| item.gather_code(&mut pieces));
        for piece in pieces {
            // The delimiters around a piece make room. At the start of a statement, these would mean something else.
            match piece.source_text(text) {
                code if code.starts_with('{')
                    || code.starts_with("function")
                    || code.starts_with("async function") =>
                {
                    put(piece.start - 2, &format!("{{({code})}}"));
                }
                code => put(piece.start - 1, &format!("{{{code}}}")),
            }
        }
        String::from_utf8_lossy(&program).into_owned()
    }
}
