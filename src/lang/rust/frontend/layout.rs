//! Says where a file's statements and tables stand, so that each can be taken back alone.

use ra_ap_syntax::ast::{self, AstNode};
use ra_ap_syntax::{SyntaxKind, SyntaxNode};

use super::source::{code_of, extent_of, parse_leniently, tokens_of};
use crate::analysis::pieces::{DEEPEST_TABLE, Entry, Extent, Layout};

pub fn layout(text: &str) -> Layout {
    let is_a_statement = |node: &SyntaxNode| {
        let is_a_tail = ast::Expr::can_cast(node.kind())
            && node.parent().is_some_and(|list| list.kind() == SyntaxKind::STMT_LIST);
        is_a_tail
            || ast::Stmt::can_cast(node.kind())
                && node.parent().is_some_and(|outer| outer.kind() != SyntaxKind::MACRO_EXPR)
            || matches!(node.kind(), SyntaxKind::RECORD_FIELD | SyntaxKind::VARIANT)
    };
    let extent = |node: SyntaxNode| {
        let is_a_value = matches!(node.kind(), SyntaxKind::CONST | SyntaxKind::STATIC);
        let value = node.children().find_map(ast::Expr::cast).filter(|_| is_a_value);
        Extent {
            range: extent_of(&node),
            after_decorators: code_of(&node).start,
            filler: "",
            binds: Vec::new(),
            value: value.map(|value| entry(&value, 0)),
            returns_a_name: false,
        }
    };
    let statements = parse_leniently(text).descendants().filter(is_a_statement).map(extent).collect();
    // No value is of every type. These are of most types that a table holds.
    Layout { statements, mentions: Vec::new(), no_value: "0", useless_value: "\"\"" }
}

fn entry(value: &ast::Expr, depth: usize) -> Entry {
    let range = extent_of(value.syntax());
    let inner = |inner: ast::Expr| entry(&inner, depth + 1);
    match value {
        _ if depth == DEEPEST_TABLE => {}
        ast::Expr::RefExpr(outer) if let Some(table @ ast::Expr::ArrayExpr(_)) = outer.expr() => {
            return Entry { range: range.clone(), value: range, ..inner(table) };
        }
        ast::Expr::ArrayExpr(array) if array.semicolon_token().is_none() => {
            return Entry::group(range, &"array", array.exprs().map(inner).collect());
        }
        // Each branch of a choice is an entry, since a read of the constant concerns only one.
        ast::Expr::IfExpr(_) => {
            let parts = value.syntax().children().filter_map(ast::Expr::cast);
            return Entry::group(range, &"if", parts.map(inner).collect());
        }
        ast::Expr::MatchExpr(choice) => {
            let arms = Vec::from_iter(choice.match_arm_list().iter().flat_map(ast::MatchArmList::arms));
            let headers = arms
                .iter()
                .map(|arm| (arm.pat().map(|own| own.to_string()), arm.guard().map(|own| own.to_string())));
            let parts = choice.expr().into_iter().chain(arms.iter().filter_map(ast::MatchArm::expr));
            return Entry::group(range, &Vec::from_iter(headers), parts.map(inner).collect());
        }
        ast::Expr::BlockExpr(block)
            if let Some(tail) = block.tail_expr().filter(|_| block.statements().next().is_none()) =>
        {
            return entry(&tail, depth);
        }
        ast::Expr::RecordExpr(record)
            if let Some(list) = record.record_expr_field_list().filter(|list| list.spread().is_none()) =>
        {
            let field = |field: ast::RecordExprField| {
                Some(inner(field.expr()?).keyed(field.field_name()?.to_string(), extent_of(field.syntax())))
            };
            return Entry::group(
                range,
                &record.path().map(|path| path.to_string()),
                list.fields().filter_map(field).collect(),
            );
        }
        _ => {}
    }
    Entry::atom(range, &Vec::from_iter(tokens_of(value.syntax()).map(|token| token.text().to_owned())))
}
