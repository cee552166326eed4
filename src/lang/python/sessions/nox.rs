//! Reads one session from a noxfile, without running it. Only plain calls of `session.run` are understood.

use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;

use super::{Asked, ReadFile, Reading, Session, quoted, reports_coverage};

const USUAL_NAMES: [&str; 3] = ["tests", "test", "unit"];

pub fn read(read_file: ReadFile, asked: &Asked) -> Reading<Session> {
    let text = read_file("noxfile.py").ok_or("the base has no noxfile.py")?;
    let module = ruff_python_parser::parse_module(&text).map_err(|error| format!("noxfile.py: {error}"))?;
    // A session for one interpreter is asked for as `tests-3.13`.
    let names =
        asked.name.map_or(USUAL_NAMES.to_vec(), |name| vec![name, name.split('-').next().unwrap_or(name)]);
    let functions = || module.suite().iter().filter_map(Stmt::as_function_def_stmt);
    let function = names.iter().find_map(|name| functions().find(|function| name_of(function) == *name));
    let function = function.ok_or(format!("noxfile.py has no session `{}`", names[0]))?;
    let environment = format!(".nox/{}", asked.name.unwrap_or(name_of(function)).replace('.', "-"));
    let mut reader = Reader { text: &text, asked, session: Session { environment, ..Session::default() } };
    function.body.iter().try_for_each(|statement| reader.statement(statement))?;
    if reader.session.commands.is_empty() {
        return Err(format!("the session `{}` runs nothing", name_of(function)));
    }
    Ok(reader.session)
}

fn name_of(function: &ast::StmtFunctionDef) -> &str {
    let mut calls =
        function.decorator_list.iter().filter_map(|decorator| decorator.expression.as_call_expr());
    calls.find_map(|call| literal(&call.arguments.find_keyword("name")?.value)).unwrap_or(&function.name)
}

fn literal(expression: &Expr) -> Option<&str> {
    Some(expression.as_string_literal_expr()?.value.to_str())
}

/// The name after the dot in `session.run`.
fn member(expression: &Expr) -> Option<&str> {
    expression
        .as_attribute_expr()
        .filter(|member| member.value.is_name_expr())
        .map(|member| member.attr.as_str())
}

struct Reader<'a> {
    text: &'a str,
    asked: &'a Asked<'a>,
    session: Session,
}

impl Reader<'_> {
    fn statement(&mut self, statement: &Stmt) -> Reading<()> {
        let code = &self.text[statement.range()];
        let understood = match statement {
            Stmt::Expr(ast::StmtExpr { value, .. }) if value.is_call_expr() => {
                value.as_call_expr().and_then(|call| self.call(call))
            }
            Stmt::Assign(assignment) if code.contains(".env") => self.variable(assignment),
            // Anything else matters only if it runs a command.
            _ => (!code.contains(".run(") && !code.contains(".env")).then_some(()),
        };
        understood.ok_or(format!("verdiff does not read `{}`", code.lines().next().unwrap_or_default()))
    }

    fn call(&mut self, call: &ast::ExprCall) -> Option<()> {
        match member(&call.func)? {
            "run" => {
                let mut words = Vec::new();
                if let Some(variables) = call.arguments.find_keyword("env") {
                    for item in &variables.value.as_dict_expr()?.items {
                        let (name, value) = (literal(item.key.as_ref()?)?, literal(&item.value)?);
                        words.push(format!("{}={}", quoted(name), quoted(value)));
                    }
                }
                for argument in &call.arguments.args {
                    words.extend(self.words(argument)?.iter().map(|word| quoted(word)));
                }
                if !reports_coverage(&words) {
                    self.session.commands.push(words.join(" "));
                }
            }
            "chdir" | "cd" => {
                self.session.commands.push(format!("cd {}", quoted(literal(call.arguments.args.first()?)?)))
            }
            "install" | "run_install" | "run_always" | "conda_install" | "log" | "debug" | "notify" => {}
            _ => return None,
        }
        Some(())
    }

    fn words(&self, argument: &Expr) -> Option<Vec<String>> {
        let all = |elements: &[Expr]| {
            Some(elements.iter().map(|element| self.words(element)).collect::<Option<Vec<_>>>()?.concat())
        };
        match argument {
            Expr::Starred(starred) => self.words(&starred.value),
            Expr::List(list) => all(&list.elts),
            Expr::Tuple(tuple) => all(&tuple.elts),
            Expr::BoolOp(either) if either.op.is_or() => {
                let choices =
                    either.values.iter().map(|value| self.words(value)).collect::<Option<Vec<_>>>()?;
                Some(choices.into_iter().find(|words| !words.is_empty()).unwrap_or_default())
            }
            _ if member(argument) == Some("posargs") => Some(self.asked.passed_on.to_vec()),
            _ => Some(vec![literal(argument)?.to_owned()]),
        }
    }

    /// Reads `session.env["NAME"] = "value"`.
    fn variable(&mut self, assignment: &ast::StmtAssign) -> Option<()> {
        let target = assignment
            .targets
            .first()?
            .as_subscript_expr()
            .filter(|target| member(&target.value) == Some("env"))?;
        self.session
            .variables
            .push((literal(&target.slice)?.to_owned(), quoted(literal(&assignment.value)?)));
        Some(())
    }
}
