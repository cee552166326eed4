//! Lowers the rules of a `macro_rules!`. With its `$` signs masked, what a rule writes often reads as ordinary code.

use std::ops::Range;

use ra_ap_syntax::ast::{self, AstNode};

use super::macro_calls::Reading;
use super::statements::Position;
use super::{FunctionScope, Lowerer, Returns, spot_at};
use crate::analysis::outline::Shape;
use crate::lang::rust::frontend::module::{Caution, Item};
use crate::lang::rust::frontend::source::Source;
use crate::model::Probe;

/// The text of a range, of the same length, with each variable made a name and each repetition written once.
fn masked(source: &Source, matcher: &Range<usize>, range: &Range<usize>) -> String {
    let declared = Vec::from_iter(source.texts_in(matcher));
    let kind_of =
        |name: &str| declared.windows(4).find(|four| four[..3] == ["$", name, ":"]).map(|four| four[3]);
    let mut text = source.text[range.clone()].to_owned();
    let mut fill = |tokens: Range<usize>, sign: &str| {
        for token in &source.tokens[tokens] {
            text.replace_range(
                token.range.start - range.start..token.range.end - range.start,
                &sign.repeat(token.range.len()),
            );
        }
    };
    let tokens = source.tokens_in(range);
    for dollar in tokens.clone().filter(|&token| source.token(token) == "$" && token + 1 < tokens.end) {
        match (source.token(dollar + 1), kind_of(source.token(dollar + 1))) {
            ("(", _) => {
                let closing = source.closing(dollar + 1);
                let last = (closing + 1..tokens.end)
                    .take(4)
                    .find(|&token| matches!(source.token(token), "*" | "+" | "?"));
                fill(dollar..dollar + 2, " ");
                fill(closing..last.unwrap_or(closing) + 1, " ");
            }
            (_, Some("vis" | "item")) => fill(dollar..dollar + 2, " "),
            (_, Some("lifetime")) => fill(dollar..dollar + 1, "'"),
            _ => fill(dollar..dollar + 1, "_"),
        }
    }
    text
}

impl Lowerer {
    pub(super) fn macro_definition(&mut self, number: usize, definition: &ast::MacroRules) -> Item {
        let name = format!("{}!", self.detail(number).name);
        self.node(number).name = Some(name);
        // A definition inside another has variables of both.
        if self.scope.is_in_a_macro_definition {
            return Item::OpaqueRule;
        }
        let trees = definition.token_tree().into_iter().flat_map(|rules| rules.syntax().children());
        let trees =
            Vec::from_iter(trees.filter_map(ast::TokenTree::cast).map(|tree| self.extent(tree.syntax())));
        for rule in trees.chunks_exact(2) {
            self.scoped(|this| this.rule(number, &rule[0], &rule[1]));
        }
        Item::MacroDefinition
    }

    fn rule(&mut self, parent: usize, matcher: &Range<usize>, written: &Range<usize>) {
        self.scope.is_in_a_macro_definition = true;
        self.scope.caution = Caution::OnlyInChangedFiles;
        let inner = written.start + 1..written.end - 1;
        let text = masked(&self.module.source, matcher, &inner);
        let number = self.open(parent, Shape::Statement, "rule", matcher);
        self.node(number).site = self.node(parent).site.clone();
        if let Some(items) = self.read(&text, inner.start, Reading::Items) {
            self.items(number, &items);
        } else if let Some(block) =
            self.read(&text, inner.start, Reading::Statements).and_then(ast::BlockExpr::cast)
        {
            self.code_of_a_rule(number, matcher, &block, inner.start);
        } else {
            self.detail(number).kind = Item::OpaqueRule;
        }
        let source = &self.module.source;
        let next = source.tokens_in(written).end;
        if source.token(next) == ";" {
            self.ignore(&source.tokens[next].range.clone());
        }
        self.close(number, matcher.start..written.end);
    }

    /// A rule that writes statements or an expression is called, as a function is.
    fn code_of_a_rule(
        &mut self,
        number: usize,
        matcher: &Range<usize>,
        block: &ast::BlockExpr,
        start: usize,
    ) {
        let lone = block.tail_expr().filter(|_| block.statements().next().is_none());
        let entry = lone.as_ref().map_or(spot_at(start, ""), |lone| self.start_of_body(lone));
        // What reads as one expression may be meant as a pattern or a type, where no block can stand.
        if lone.as_ref().is_some_and(|lone| !matches!(lone, ast::Expr::BlockExpr(_))) {
            self.scope.caution = Caution::OnlyIfNeeded;
        }
        self.node(number).shape = Shape::Function;
        self.node(number).entry = Some(self.probed(matcher, Probe::Part, [entry.clone()]));
        self.scope.function = Some(FunctionScope { entry, returns: Returns::Other, is_const: false });
        match lone {
            Some(lone) => self.arm_of_a_macro(number, &lone),
            None => self.block(number, block, Position::Operand),
        }
    }
}
