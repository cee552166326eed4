//! Lowers the arguments of a macro, as far as they read as ordinary code.

use std::ops::Range;

use ra_ap_syntax::SyntaxNode;
use ra_ap_syntax::ast::{self, AstNode};

use super::statements::Position;
use super::{Lowerer, spot};
use crate::lang::rust::frontend::module::{Caution, Form, Item};
use crate::lang::rust::frontend::source::{self, nesting};
use crate::model::Role;

/// The arguments of these are not run where they stand.
#[rustfmt::skip]
const QUOTING: [&str; 16] = [
    "quote", "quote_spanned", "parse_quote", "parse_quote_spanned", "stringify", "concat", "cfg", "env", "option_env",
    "include", "include_str", "include_bytes", "asm", "global_asm", "compile_error", "format_ident",
];
/// These take any expression. A string that is their first or second argument is a format.
const FORMATTING: [&str; 6] = ["format", "format_args", "write", "writeln", "print", "println"];
/// So do these, and no test is expected to assert on what they say.
#[rustfmt::skip]
pub(super) const REPORTING: [&str; 21] = [
    "panic", "unreachable", "unimplemented", "todo", "eprint", "eprintln", "dbg", "assert", "assert_eq", "assert_ne",
    "debug_assert", "debug_assert_eq", "debug_assert_ne", "trace", "debug", "info", "warn", "error", "bail", "anyhow",
    "ensure",
];
const BRANCHING: [&str; 6] = ["if", "match", "for", "while", "loop", "move"];

/// What a piece of a macro's text is taken for.
#[derive(Clone, Copy)]
pub(super) enum Reading {
    Items,
    Statements,
    /// Expressions with commas between them.
    List,
}

impl Lowerer {
    /// Parses a text that stands at `start` in the file, and shifts the scope to it. Returns the file, block or array.
    pub(super) fn read(&mut self, text: &str, start: usize, reading: Reading) -> Option<SyntaxNode> {
        let (before, after) = match reading {
            Reading::Items => ("", ""),
            Reading::Statements => ("fn f(){", "\n}"),
            Reading::List => ("const C:T=[", "\n];"),
        };
        let tree = source::parse(&[before, text, after].concat())?;
        self.scope.shift = start as isize - before.len() as isize;
        match reading {
            Reading::Items => Some(tree),
            _ => tree.descendants().find(|inner| ast::Expr::can_cast(inner.kind())),
        }
    }

    /// The macro's name, the range between its brackets, and that text as it was parsed.
    fn parts_of(&self, call: &ast::MacroCall) -> Option<(String, Range<usize>, String)> {
        let tree = call.token_tree()?;
        let (brackets, text) = (self.extent(tree.syntax()), tree.to_string());
        Some((
            call.path()?.segment()?.to_string(),
            brackets.start + 1..brackets.end - 1,
            text[1..text.len() - 1].to_owned(),
        ))
    }

    pub(super) fn macro_in_expression(&mut self, number: usize, call: &ast::MacroCall) {
        let Some((name, inner, text)) = self.parts_of(call).filter(|(name, ..)| !QUOTING.contains(&&**name))
        else {
            return;
        };
        let plain_matches =
            Some(self.code(call.syntax())).filter(|whole| self.text(whole).starts_with("matches!("));
        self.scoped(|this| {
            let is_formatting = FORMATTING.contains(&&*name);
            this.scope.is_unasserted |= REPORTING.contains(&&*name);
            if !is_formatting && !REPORTING.contains(&&*name) && name != "vec" && name != "matches" {
                this.scope.caution = this.scope.caution.max(Caution::OnlyInChangedFiles);
                this.scope.is_unasserted = true;
            }
            let has_a_pattern = name.ends_with("matches");
            if has_a_pattern {
                let subject = this.pieces(&inner).into_iter().next();
                subject
                    .into_iter()
                    .for_each(|(range, _)| this.piece(number, &name, range, Position::Operand));
                if let Some(whole) = plain_matches {
                    this.pattern_of_matches(number, whole, &inner, &text);
                }
            } else if let Some(list) =
                this.read(&text, inner.start, Reading::List).and_then(ast::ArrayExpr::cast)
            {
                let is_a_format =
                    |argument: &ast::Expr| is_formatting && matches!(argument, ast::Expr::Literal(_));
                for (place, argument) in
                    list.exprs().enumerate().filter(|(_, argument)| !is_a_format(argument))
                {
                    if !is_formatting && name != "vec" {
                        this.watch_argument(number, &name, place, &argument);
                    }
                    this.expression(number, &argument);
                }
            } else if this.scope.function.is_some() && !this.scope.is_in_a_macro_definition {
                this.scope.caution = this.scope.caution.max(Caution::OnlyInChangedFiles);
                this.unusual_arguments(number, &name, &inner);
            } else {
                this.note_branches(&name, &inner);
            }
        });
    }

    /// The pattern and the guard of `matches!` are those of an arm. `text` is what stands in `inner`.
    fn pattern_of_matches(&mut self, number: usize, whole: Range<usize>, inner: &Range<usize>, text: &str) {
        const START: &str = "match x{";
        let [(subject, _), _, ..] = &self.pieces(inner)[..] else { return };
        let start = subject.end + 1;
        let arm = text[start - inner.start..].trim_end().trim_end_matches(',');
        let block = self.read(&format!("{START}{arm}\n=>0}}"), start - START.len(), Reading::Statements);
        let arm = block.and_then(|block| block.descendants().find_map(ast::MatchArm::cast));
        let Some(arm) = arm.filter(|_| self.scope.function.is_some()) else { return };
        arm.guard().and_then(|guard| guard.condition()).iter().for_each(|guard| self.guard(number, guard));
        self.scope.caution = self.scope.caution.max(Caution::OnlyInChangedFiles);
        if let Some(pattern) = arm.pat() {
            self.alternatives(number, &pattern, |alone| spot(whole.clone(), Form::ArmOfMatches(alone)));
        }
    }

    /// Cuts a range at each comma, semicolon and arrow. What follows an arrow may be an arm that is not taken.
    fn pieces(&self, range: &Range<usize>) -> Vec<(Range<usize>, Position)> {
        let source = &self.module.source;
        let tokens = source.tokens_in(range);
        let (mut pieces, mut start, mut position) = (Vec::new(), range.start, Position::Operand);
        let mut token = tokens.start;
        while token < tokens.end {
            let at = source.tokens[token].range.start;
            let is_an_arm = position == Position::Unused
                && source.token(token) == "{"
                && source.text[start..at].trim().is_empty();
            if nesting(source.token(token)) > 0 {
                token = source.closing(token);
            }
            let end = source.tokens[token].range.end;
            if is_an_arm || matches!(source.token(token), "," | ";") {
                pieces.push((start..if is_an_arm { end } else { at }, position));
                (start, position) = (end, Position::Operand);
            } else if source.text[at..].starts_with("=>") {
                pieces.push((start..at, position));
                (start, position) = (at + 2, Position::Unused);
            }
            token += 1;
        }
        pieces.push((start..range.end, position));
        pieces
    }

    fn unusual_arguments(&mut self, number: usize, name: &str, inner: &Range<usize>) {
        for (range, position) in self.pieces(inner) {
            self.scoped(|this| this.piece(number, name, range, position));
        }
    }

    /// Lowers the longest end of a piece that is an expression, as in `"total": 2 * count` or `name = %user`.
    fn piece(&mut self, number: usize, name: &str, range: Range<usize>, position: Position) {
        let source = &self.module.source;
        let tokens = source.tokens_in(&range);
        let after_a_key =
            tokens.clone().take(4).filter(|&token| matches!(source.token(token), ":" | "%" | "?"));
        let starts = Vec::from_iter(
            [range.start].into_iter().chain(after_a_key.map(|token| source.tokens[token].range.end)),
        );
        for start in starts {
            let list = self
                .read(&self.text(&(start..range.end)), start, Reading::List)
                .and_then(ast::ArrayExpr::cast);
            match (list.map(|list| list.exprs().next()), position) {
                (None, _) => continue,
                (Some(None), _) => {}
                (Some(Some(arm)), Position::Unused) if self.scope.function.is_some() => {
                    self.arm_of_a_macro(number, &arm)
                }
                (Some(Some(value)), _) => self.expression(number, &value),
            }
            return;
        }
        let mut token = tokens.start;
        while token < tokens.end {
            let source = &self.module.source;
            let (at, last) = (
                source.tokens[token].range.clone(),
                if nesting(source.token(token)) > 0 { source.closing(token) } else { token },
            );
            if last > token {
                self.unusual_arguments(number, name, &(at.end..source.tokens[last].range.start));
            } else if BRANCHING.contains(&source.token(token)) {
                return self.note_branches(name, &(at.start..range.end));
            }
            token = last + 1;
        }
    }

    pub(super) fn arm_of_a_macro(&mut self, parent: usize, arm: &ast::Expr) {
        if !matches!(arm, ast::Expr::BlockExpr(_)) {
            self.scope.caution = Caution::OnlyIfNeeded;
        }
        self.body(parent, arm, Position::Operand);
    }

    /// Records that a range has branches which no probe can go into, if it has any.
    fn note_branches(&mut self, name: &str, range: &Range<usize>) {
        if self.module.source.texts_in(range).any(|token| BRANCHING.contains(&token)) {
            self.module.unprobed.push((format!("the branches inside `{name}!`"), self.hash(range)));
        }
    }

    pub(super) fn macro_among_items(&mut self, number: usize, call: &ast::MacroCall) -> Item {
        let Some((name, inner, text)) = self.parts_of(call) else { return Item::OpaqueCall };
        self.scoped(|this| {
            if name == "cfg_if" {
                return this.conditional_items(number, &inner, &text);
            }
            this.scope.caution = this.scope.caution.max(Caution::OnlyInChangedFiles);
            let text = text.replace("static ref ", "static     ");
            // The last item may lack its semicolon, which then stands for the closing bracket.
            let mut texts = [text.clone(), format!("{text};")].into_iter();
            let items = texts.find_map(|text| this.read(&text, inner.start, Reading::Items));
            if let Some(items) = items.filter(|items| items.first_child().is_some()) {
                this.items(number, &items);
                return Item::Other;
            }
            if text.contains("#[test]") || this.is_a_macro_of_tests(&name) {
                this.node(number).role = Role::Test;
            } else {
                this.note_branches(&name, &inner);
            }
            this.detail(number).name = name.clone();
            Item::OpaqueCall
        })
    }

    fn is_a_macro_of_tests(&self, name: &str) -> bool {
        let mut definitions = self.module.details.iter().zip(&self.module.outline.nodes);
        definitions.any(|(detail, node)| {
            detail.kind == Item::MacroDefinition && detail.name == name && node.role == Role::Test
        })
    }

    /// The blocks of `cfg_if!`, each of which is compiled only if no earlier one is.
    fn conditional_items(&mut self, number: usize, inner: &Range<usize>, text: &str) -> Item {
        let tokens = self.module.source.tokens_in(inner);
        let (mut token, mut predicate) = (tokens.start, None);
        while token < tokens.end {
            let source = &self.module.source;
            let last = if nesting(source.token(token)) > 0 { source.closing(token) } else { token };
            let inside = source.tokens[token].range.end..source.tokens[last].range.start;
            if source.token(token) == "[" && last > token + 3 {
                predicate =
                    Some(source.on_one_line(
                        &(source.tokens[token + 2].range.end..source.tokens[last - 1].range.start),
                    ));
            } else if source.token(token) == "{" {
                let block = &text[inside.start - inner.start..inside.end - inner.start];
                let is_read = self.scoped(|this| {
                    let items = this.read(block, inside.start, Reading::Items)?;
                    this.scope.conditions.extend(predicate.clone());
                    this.items(number, &items);
                    Some(())
                });
                if is_read.is_none() {
                    return Item::OpaqueCall;
                }
                self.scope.conditions.extend(predicate.take().map(|earlier| format!("not({earlier})")));
            }
            token = last + 1;
        }
        Item::Other
    }
}
