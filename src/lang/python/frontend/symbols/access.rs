//! Says what the code around a name does with its value.

use std::ptr;

use ruff_python_ast::{Comprehension, Expr, ExprCall};

use crate::lang::python::frontend::source::{Source, last_name};

/// These functions go through all of their argument.
const COLLECTORS: [&str; 4] = ["list", "tuple", "set", "sorted"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Access {
    /// It is looked into by these keys, one after another, each as [`key_text`] gives it.
    Keys(Vec<String>),
    /// A loop goes over it, which gives a dictionary's keys or an enum's members.
    Iterated,
    /// All values of a dictionary are taken.
    Values,
    /// It is called with arguments that are all spelled out.
    Called {
        positional: usize,
        keywords: Vec<String>,
    },
    Other,
}

/// Spells a key so that its kind of quotes does not matter.
pub fn key_text(source: &Source, key: &Expr) -> String {
    match key {
        Expr::StringLiteral(text) => format!("{:?}", text.value.to_str()),
        _ => source.slice(key).to_owned(),
    }
}

impl Access {
    /// Gives the access to a child of an expression that has this one.
    pub fn inside(&self, source: &Source, parent: &Expr, child: &Expr) -> Self {
        let is_child = |other: &Expr| ptr::eq(other, child);
        let looped_over = |loops: &[Comprehension]| {
            if loops.iter().any(|each| is_child(&each.iter)) { Self::Iterated } else { Self::Other }
        };
        match parent {
            Expr::Subscript(item) if item.ctx.is_load() && is_child(&item.value) => {
                self.after(key_text(source, &item.slice))
            }
            Expr::Call(call) if is_child(&call.func) => self.of_callee(source, call),
            Expr::Call(call) if COLLECTORS.contains(&last_name(&call.func)) => Self::Iterated,
            Expr::Attribute(method) if matches!(&*method.attr, "items" | "values") => Self::Values,
            Expr::Attribute(method) if &*method.attr == "get" => self.clone(),
            Expr::ListComp(list) => looped_over(&list.generators),
            Expr::SetComp(set) => looped_over(&set.generators),
            Expr::DictComp(dict) => looped_over(&dict.generators),
            Expr::Generator(generator) => looped_over(&generator.generators),
            _ => Self::Other,
        }
    }

    fn of_callee(&self, source: &Source, call: &ExprCall) -> Self {
        let (positional, keywords) = (&call.arguments.args, &call.arguments.keywords);
        if let (Expr::Attribute(method), Some(key)) = (&*call.func, positional.first())
            && &*method.attr == "get"
        {
            return self.after(key_text(source, key));
        }
        let names = keywords.iter().map(|keyword| Some(keyword.arg.as_ref()?.to_string()));
        match names.collect() {
            Some(keywords) if !positional.iter().any(Expr::is_starred_expr) => {
                Self::Called { positional: positional.len(), keywords }
            }
            _ => Self::Other,
        }
    }

    /// Gives the access to a table whose entry under `key` has this one.
    fn after(&self, key: String) -> Self {
        let mut keys = vec![key];
        if let Self::Keys(deeper) = self {
            keys.extend_from_slice(deeper);
        }
        Self::Keys(keys)
    }

    /// Whether this is sure to read the value that a table holds under these keys.
    pub fn reads_entry(&self, entry: &[String]) -> bool {
        match self {
            Self::Keys(keys) => keys.starts_with(entry),
            Self::Values => entry.len() == 1,
            _ => false,
        }
    }

    /// Whether this is a call that leaves out a parameter. `place` is `None` if only a keyword can pass it.
    pub fn omits(&self, name: &str, place: Option<usize>) -> bool {
        let Self::Called { positional, keywords } = self else { return false };
        place.is_none_or(|place| *positional <= place) && !keywords.iter().any(|keyword| keyword == name)
    }
}
