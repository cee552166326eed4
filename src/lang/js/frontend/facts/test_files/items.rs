//! Says what each statement at the top of a JavaScript file is.

use oxc_ast::ast::{Declaration, Expression, Statement, VariableDeclaration};
use oxc_span::GetSpan;

use crate::analysis::rules::test_files::{Item, ItemKind};
use crate::lang::js::frontend::source::Source;
use crate::lang::js::frontend::{assertions, places};

/// vitest runs the block under this condition as a file's tests, and a build leaves it out.
const IN_SOURCE_TESTS: &str = "import.meta.vitest";
const HOOKS: [&str; 6] = ["before", "after", "beforeEach", "afterEach", "beforeAll", "afterAll"];

/// What a statement is, and the names that it binds.
type Meaning = (ItemKind, Vec<String>);

pub fn items(source: &Source) -> Vec<Item> {
    let item = |statement: &Statement| {
        let (kind, names) = meaning(source, statement)?;
        let span = statement.span();
        Some(Item { range: span.start as usize..span.end as usize, kind, names })
    };
    source.program.body.iter().filter_map(item).collect()
}

/// Lists the names that imports bind, each with its specifier.
pub fn imports<'a>(source: &Source<'a>) -> Vec<(String, &'a str)> {
    let mut imports = Vec::new();
    for statement in &source.program.body {
        let specifier = match statement {
            Statement::ImportDeclaration(import) => Some(import.source.value.as_str()),
            Statement::VariableDeclaration(variables) => required(variables),
            _ => None,
        };
        if let Some(specifier) = specifier {
            let names = meaning(source, statement).into_iter().flat_map(|(_, names)| names);
            imports.extend(names.map(|name| (name, specifier)));
        }
    }
    imports
}

/// `None` for a statement that does nothing of its own, such as a type or a list of exports.
fn meaning(source: &Source, statement: &Statement) -> Option<Meaning> {
    let nameless = |kind| Some((kind, Vec::new()));
    match statement {
        Statement::ImportDeclaration(import) => {
            let specifiers = import.specifiers.iter().flatten();
            Some((ItemKind::Import, specifiers.map(|specifier| specifier.local().name.to_string()).collect()))
        }
        Statement::IfStatement(guard)
            if source.compact(guard.test.span()) == IN_SOURCE_TESTS && guard.alternate.is_none() =>
        {
            nameless(ItemKind::GuardedTests)
        }
        Statement::ExpressionStatement(statement) => of_expression(source, &statement.expression),
        Statement::ExportDeclaration(export) => of_declaration(&export.declaration),
        Statement::ExportNamedDeclaration(_) => None,
        Statement::ExportDefaultDeclaration(export) => {
            nameless(export.declaration.as_expression().map_or(ItemKind::Definition, kind_of_value))
        }
        _ => statement.as_declaration().map_or(nameless(ItemKind::Other), of_declaration),
    }
}

fn of_expression(source: &Source, expression: &Expression) -> Option<Meaning> {
    let is_hook = |callee: &Expression| matches!(places::chain(callee)[..], [name] if HOOKS.contains(&name));
    match expression {
        Expression::CallExpression(call)
            if assertions::block(source, call).is_some() || is_hook(&call.callee) =>
        {
            Some((ItemKind::Tests, Vec::new()))
        }
        Expression::AssignmentExpression(assignment) => {
            let target = source.compact(assignment.left.span());
            let name = target.strip_prefix("module.").unwrap_or(&target).strip_prefix("exports.");
            let kind = kind_of_value(&assignment.right);
            // A list of names in braces only exports what the file has defined.
            let only_exports = target == "module.exports"
                && !source.slice(assignment.right.span()).contains([':', '(', '[']);
            (!only_exports).then(|| (kind, name.map(String::from).into_iter().collect()))
        }
        _ => Some((ItemKind::Other, Vec::new())),
    }
}

fn of_declaration(declaration: &Declaration) -> Option<Meaning> {
    match declaration {
        Declaration::VariableDeclaration(variables) => {
            let bound =
                variables.declarations.iter().flat_map(|variable| variable.id.get_binding_identifiers());
            let value = variables.declarations.first().and_then(|variable| variable.init.as_ref());
            let kind = match required(variables) {
                Some(_) => ItemKind::Import,
                None => value.map_or(ItemKind::Other, kind_of_value),
            };
            Some((kind, bound.map(|identifier| identifier.name.to_string()).collect()))
        }
        Declaration::FunctionDeclaration(_) | Declaration::ClassDeclaration(_) => {
            Some((ItemKind::Definition, declaration.id().iter().map(|id| id.name.to_string()).collect()))
        }
        _ => None,
    }
}

fn required<'a>(variables: &VariableDeclaration<'a>) -> Option<&'a str> {
    let Expression::CallExpression(call) = variables.declarations.first()?.init.as_ref()? else {
        return None;
    };
    places::required(call)
}

fn kind_of_value(value: &Expression) -> ItemKind {
    match value.get_inner_expression() {
        Expression::ArrowFunctionExpression(_)
        | Expression::FunctionExpression(_)
        | Expression::ClassExpression(_) => ItemKind::Definition,
        Expression::ArrayExpression(_)
        | Expression::ObjectExpression(_)
        | Expression::TemplateLiteral(_)
        | Expression::UnaryExpression(_) => ItemKind::Data,
        other if other.is_literal() => ItemKind::Data,
        _ => ItemKind::Other,
    }
}
