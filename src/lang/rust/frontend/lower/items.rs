//! Lowers items: functions, types, constants, imports and the blocks that group them.

use std::ops::Range;

use ra_ap_syntax::ast::{self, AstNode};
use ra_ap_syntax::{SyntaxKind, SyntaxNode};

use super::{FunctionScope, Lowerer, Returns, spot_at};
use crate::analysis::outline::{FunctionBody, Outline, Shape};
use crate::lang::rust::frontend::attributes::{self, Attribute};
use crate::lang::rust::frontend::module::{Binding, Item};
use crate::lang::rust::frontend::source::{self, is_comment};
use crate::model::{Probe, Role, hash};

fn name_of(syntax: &SyntaxNode) -> Option<String> {
    syntax.children().find_map(ast::Name::cast).map(|name| name.text().trim_start_matches("r#").to_owned())
}

/// The part of an item that holds other nodes.
fn block_of(syntax: &SyntaxNode) -> Option<SyntaxNode> {
    use SyntaxKind::*;
    syntax.children().find(|child| match child.kind() {
        ITEM_LIST | ASSOC_ITEM_LIST | EXTERN_ITEM_LIST | RECORD_FIELD_LIST | VARIANT_LIST => true,
        BLOCK_EXPR => syntax.kind() == FN,
        TOKEN_TREE => syntax.kind() == MACRO_RULES,
        _ => false,
    })
}

/// `Foo` for `&'a bar::Foo<T>`.
fn short_name(named: &ast::Type) -> String {
    let path = named.syntax().descendants().find_map(ast::PathType::cast);
    let name = path.and_then(|path| path.path()?.segment()?.name_ref());
    name.map_or_else(|| named.to_string(), |name| name.to_string())
}

fn returns(function: &ast::Fn) -> Returns {
    let Some(returned) = function.ret_type().and_then(|returned| returned.ty()) else {
        return Returns::Nothing;
    };
    let takes_a_formatter = function.param_list().is_some_and(|list| list.to_string().contains("Formatter"));
    match &*short_name(&returned) {
        "Option" => Returns::Option,
        "Result" if takes_a_formatter || returned.to_string().ends_with("fmt::Result") => {
            Returns::FormatResult
        }
        _ => Returns::Other,
    }
}

fn add_bindings(tree: &ast::UseTree, mut path: Vec<String>, bindings: &mut Vec<Binding>) {
    let segments = tree.path().into_iter().flat_map(|own| Vec::from_iter(own.segments()));
    path.extend(segments.map(|segment| segment.to_string()).filter(|name| name != "self"));
    if let Some(list) = tree.use_tree_list() {
        return list.use_trees().for_each(|inner| add_bindings(&inner, path.clone(), bindings));
    }
    let name = match tree.rename() {
        _ if tree.star_token().is_some() => Some("*".to_owned()),
        Some(rename) => name_of(rename.syntax()),
        None => path.last().cloned(),
    };
    bindings.extend(name.map(|name| Binding { name, path }));
}

/// Whether a value is a list, a record or a choice, of which a read may concern only a part.
fn is_table(value: &ast::Expr) -> bool {
    value.syntax().descendants().any(|inner| match ast::Expr::cast(inner) {
        Some(ast::Expr::ArrayExpr(array)) => array.semicolon_token().is_none() && array.exprs().count() > 1,
        Some(ast::Expr::RecordExpr(_) | ast::Expr::IfExpr(_) | ast::Expr::MatchExpr(_)) => true,
        _ => false,
    })
}

impl Lowerer {
    pub(super) fn file(&mut self, tree: &SyntaxNode) {
        self.detail(Outline::ROOT).docs = self.docs(tree);
        for attribute in attributes::of(tree).iter().filter(|attribute| !attribute.is_inert()) {
            let range = attribute.range.clone();
            let number = self.open(Outline::ROOT, Shape::Statement, "attribute", &range);
            self.node(number).site = Some(self.compiled(&range, Probe::Statement, Vec::new()));
            self.detail(number).attributes.push(attribute.text());
            self.close(number, range.clone());
            if let Some(predicate) = attribute.condition() {
                self.require(Outline::ROOT, &range, predicate);
            }
        }
        self.items(Outline::ROOT, tree);
        self.mark_values_of_tests();
        if attributes::mark_tests(&attributes::of(tree)) {
            self.module.outline.mark_as_test(Outline::ROOT);
        }
    }

    /// A private constant that only tests read is theirs, though no attribute says so.
    fn mark_values_of_tests(&mut self) {
        let (module, nodes) = (&self.module, &self.module.outline.nodes);
        let of_source = || (0..nodes.len()).filter(|&node| nodes[node].role == Role::Source);
        if of_source().any(|node| matches!(module.details[node].kind, Item::Module { is_inline: false, .. }))
        {
            return;
        }
        let is_of_tests = |&value: &usize| {
            let detail = &module.details[value];
            let is_private = matches!(detail.kind, Item::Value { .. })
                && nodes[value].parent == Outline::ROOT
                && detail.attributes.is_empty()
                && module.tokens_of(value).all(|token| token != "pub");
            let reads_it = |&node: &usize| {
                node != value && module.tokens_of(node).any(|token| token.contains(&detail.name))
            };
            let readers = || (0..nodes.len()).filter(reads_it);
            is_private && readers().next().is_some() && readers().all(|node| nodes[node].role == Role::Test)
        };
        for value in Vec::from_iter(of_source().filter(is_of_tests)) {
            self.module.outline.mark_as_test(value);
        }
    }

    /// Whether a node defines a macro that writes tests and nothing else.
    fn writes_only_tests(&self, number: usize) -> bool {
        let nodes = &self.module.outline.nodes;
        let writes_tests = |&rule: &usize| {
            !nodes[rule].children.is_empty()
                && nodes[rule].children.iter().all(|&item| nodes[item].role == Role::Test)
        };
        self.module.details[number].kind == Item::MacroDefinition
            && nodes[number].children.iter().all(writes_tests)
    }

    /// Lowers the items, fields or variants in a list.
    pub(super) fn items(&mut self, parent: usize, list: &SyntaxNode) {
        let is_member = |kind| matches!(kind, SyntaxKind::RECORD_FIELD | SyntaxKind::VARIANT);
        for item in
            list.children().filter(|child| ast::Item::can_cast(child.kind()) || is_member(child.kind()))
        {
            self.item(parent, &item);
        }
    }

    pub(super) fn item(&mut self, parent: usize, syntax: &SyntaxNode) {
        use SyntaxKind::*;
        let (shape, tag) = match syntax.kind() {
            FN => (Shape::Function, "fn"),
            IMPL => (Shape::Class, "impl"),
            MODULE => (Shape::Class, "mod"),
            MACRO_RULES => (Shape::Class, "macro"),
            STRUCT | ENUM | UNION | TRAIT | TYPE_ALIAS => (Shape::Class, "type"),
            USE | EXTERN_CRATE => (Shape::Statement, "import"),
            CONST | STATIC => (Shape::Statement, "value"),
            RECORD_FIELD | VARIANT => (Shape::Statement, "member"),
            _ => (Shape::Statement, "item"),
        };
        let mut shown = self.code(syntax);
        if let Some(block) = block_of(syntax) {
            shown.end = self.extent(&block).start;
            shown.end = shown.start + self.text(&shown).trim_end().len();
        }
        let number = self.open(parent, shape, tag, &shown);
        let name = name_of(syntax);
        self.node(number).name.clone_from(&name);
        let visibility = syntax.children().find(|child| child.kind() == VISIBILITY);
        let docs = self.docs(syntax);
        let detail = self.detail(number);
        detail.name = name.unwrap_or_default();
        detail.is_public = visibility.is_some_and(|visibility| visibility.text() == "pub");
        detail.docs = docs;

        self.scoped(|this| {
            let attributed = this.attributes(number, syntax);
            // An item in a function has no place in the flow of control.
            let site = match this.scope.function.take() {
                Some(function) if attributed.cfgs.is_empty() => {
                    this.probed(&shown, Probe::Statement, [function.entry])
                }
                Some(function) => this.probed(
                    &shown,
                    Probe::Statement,
                    [spot_at(function.entry.range.start, &attributed.cfgs)],
                ),
                None => this.site_outside_functions(parent, &shown),
            };
            this.node(number).site = Some(site);
            this.detail(number).kind = this.contents(number, syntax, &attributed.all);
            this.close(number, this.extent(syntax));
            if attributes::mark_tests(&attributed.all) || this.writes_only_tests(number) {
                this.module.outline.mark_as_test(number);
            }
        });
    }

    /// The members of an item that stands in a function count as reached with that item.
    fn site_outside_functions(&mut self, parent: usize, shown: &Range<usize>) -> crate::model::Site {
        let outline = &self.module.outline;
        match outline.nodes[parent].site.clone().filter(|_| outline.is_in_function(parent)) {
            Some(site) => site,
            None => self.compiled(shown, Probe::Statement, self.scope.conditions.clone()),
        }
    }

    fn contents(&mut self, number: usize, syntax: &SyntaxNode, attributes: &[Attribute]) -> Item {
        let block = block_of(syntax);
        let kind = match ast::Item::cast(syntax.clone()) {
            Some(ast::Item::Fn(function)) => {
                self.function(number, &function);
                return if attributes.iter().any(Attribute::marks_a_test) {
                    Item::Test
                } else {
                    Item::Function
                };
            }
            Some(ast::Item::MacroRules(rules)) => return self.macro_definition(number, &rules),
            Some(ast::Item::MacroCall(call)) => return self.macro_among_items(number, &call),
            Some(ast::Item::Const(_) | ast::Item::Static(_)) => {
                let value = syntax.children().find_map(ast::Expr::cast);
                value.iter().for_each(|value| self.expression(number, value));
                Item::Value { is_table: value.as_ref().is_some_and(is_table) }
            }
            Some(ast::Item::Use(import)) => {
                let mut bindings = Vec::new();
                import.use_tree().iter().for_each(|tree| add_bindings(tree, Vec::new(), &mut bindings));
                Item::Import(bindings)
            }
            Some(ast::Item::Impl(block)) => self.name_an_impl(number, &block),
            Some(ast::Item::Module(_)) => Item::Module {
                is_inline: block.is_some(),
                paths: attributes.iter().filter_map(Attribute::path).collect(),
            },
            Some(_) if self.node(number).tag == "type" => Item::Type,
            Some(_) => Item::Other,
            None if syntax.kind() == SyntaxKind::VARIANT => Item::Variant,
            None => Item::Field,
        };
        block.iter().for_each(|block| self.items(number, block));
        kind
    }

    fn name_an_impl(&mut self, number: usize, block: &ast::Impl) -> Item {
        let own = block.self_ty().as_ref().map(short_name).unwrap_or_default();
        self.node(number).name = Some(match block.trait_() {
            Some(implemented) => format!("{own} ({})", short_name(&implemented)),
            None => own.clone(),
        });
        self.detail(number).name = own.clone();
        Item::Impl {
            subject: hash(&(
                own,
                block.trait_().map(|implemented| self.hash(&self.code(implemented.syntax()))),
            )),
        }
    }

    fn function(&mut self, number: usize, function: &ast::Fn) {
        let Some(body) = function.body() else { return };
        let outline = &self.module.outline;
        let outer_id = std::mem::replace(
            &mut self.next_id,
            hash(&(&outline.file, outline.qualified_name(number))) as u32,
        );
        let scope = FunctionScope {
            entry: self.start_of(&body),
            returns: returns(function),
            is_const: function.const_token().is_some(),
        };
        let header = self.code(function.syntax()).start..self.extent(body.syntax()).start;
        self.node(number).entry = Some(self.probed(&header, Probe::Part, [scope.entry.clone()]));
        // The compiler may call a `const fn`, which no probe sees.
        if !scope.is_const && self.scope.caution == super::Caution::None {
            let span = self.module.source.span(&self.extent(body.syntax()));
            self.node(number).body =
                Some(FunctionBody { span, is_generator: function.async_token().is_some() });
        }
        let position = scope.returns.position();
        self.scope.function = Some(scope);
        self.block(number, &body, position);
        self.next_id = outer_id;
    }

    /// The lines of `///` before an item, and those of `//!` at the start of its block.
    fn docs(&self, syntax: &SyntaxNode) -> Vec<Range<usize>> {
        let code = source::code_of(syntax);
        let start_of_the_block = |block: &SyntaxNode| {
            let first = block.children().find(|child| ast::Item::can_cast(child.kind()));
            first.map_or(code.end, |first| source::extent_of(&first).start)
        };
        let (outer_end, inner_end) = match syntax.kind() {
            SyntaxKind::SOURCE_FILE => (0, start_of_the_block(syntax)),
            SyntaxKind::MODULE => (code.start, block_of(syntax).as_ref().map_or(0, start_of_the_block)),
            _ => (code.start, 0),
        };
        let tokens = syntax.descendants_with_tokens().filter_map(|element| element.into_token());
        let early =
            tokens.take_while(|token| usize::from(token.text_range().start()) < outer_end.max(inner_end));
        let docs = early.filter(is_comment).filter(|comment| {
            comment.text().starts_with(if usize::from(comment.text_range().start()) < outer_end {
                "///"
            } else {
                "//!"
            })
        });
        docs.map(|comment| self.in_file(comment.text_range().into())).collect()
    }
}
