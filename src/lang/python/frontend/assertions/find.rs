//! Turns the checks in a function's body into assertions, each weighed with the code around it.

use std::collections::HashMap;

use ruff_python_ast::comparable::{ComparableExpr, ComparableStmt};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};

use super::checks::{self, is_asserting_call};
use super::constants::Constants;
use super::locals::Locals;
use super::slack::{member_count, slack};
use super::strength;
use crate::lang::python::frontend::source::{Source, any_statement, statements};
use crate::model::text::count;
use crate::model::{Assertion, Strength, hash};

/// What one file offers its tests.
#[derive(Default)]
pub struct Helpers<'a> {
    /// How much a call of each function asserts, by the function's last name.
    strengths: HashMap<&'a str, Strength>,
    constants: Constants<'a>,
}

impl<'a> Helpers<'a> {
    pub fn of(source: &'a Source) -> Self {
        let mut helpers =
            Self { constants: Constants::default().with(&source.module.body), ..Self::default() };
        statements(&source.module.body, &mut |statement| {
            let Stmt::FunctionDef(function) = statement else { return };
            let strength = strongest(source, &function.body);
            // A function with no assertion that can be seen is judged by its name, unless it plainly does nothing.
            if strength == Strength::Void && any_statement(&function.body, calls_or_raises) {
                return;
            }
            let known = helpers.strengths.entry(&function.name).or_insert(strength);
            *known = strength.max(*known);
        });
        helpers
    }

    fn strength_of(&self, call: &Expr) -> Option<Strength> {
        self.strengths.get(checks::own_callee(call)?).copied()
    }
}

fn calls_or_raises(statement: &Stmt) -> bool {
    match statement {
        Stmt::Raise(_) => true,
        Stmt::Expr(ast::StmtExpr { value, .. })
        | Stmt::Return(ast::StmtReturn { value: Some(value), .. }) => {
            value.is_call_expr() || value.is_await_expr()
        }
        _ => false,
    }
}

/// Gives the strength of the strictest assertion in a block, without looking into helpers.
pub fn strongest(source: &Source, block: &[Stmt]) -> Strength {
    let assertions = assertions_in(source, block, &Helpers::default());
    assertions.iter().map(|assertion| assertion.strength).max().unwrap_or(Strength::Void)
}

/// Lists the assertions of a block at any depth, in the order in which they stand.
pub fn assertions_in(source: &Source, block: &[Stmt], helpers: &Helpers) -> Vec<Assertion> {
    let mut finder = Finder {
        source,
        helpers,
        constants: helpers.constants.clone().with(block),
        locals: Locals::of(block),
        swallowed: Vec::new(),
        tables: Vec::new(),
        found: Vec::new(),
    };
    statements(block, &mut |statement| finder.statement(statement));
    finder.found
}

/// A loop over a literal, which runs each of its checks once for each row.
struct Table {
    range: TextRange,
    rows: usize,
}

struct Finder<'a> {
    source: &'a Source,
    helpers: &'a Helpers<'a>,
    constants: Constants<'a>,
    locals: Locals<'a>,
    /// The statements whose failures are caught.
    swallowed: Vec<TextRange>,
    tables: Vec<Table>,
    found: Vec<Assertion>,
}

impl Finder<'_> {
    fn statement(&mut self, statement: &Stmt) {
        if let Some(block) = checks::block_with_swallowed_failures(statement) {
            self.swallowed.extend(block.iter().map(Ranged::range));
        }
        if let Stmt::For(for_loop) = statement
            && let Some(rows) = member_count(&self.constants.put_into(&for_loop.iter))
        {
            self.tables.push(Table { range: for_loop.range(), rows });
        }
        for check in checks::checks_of(statement) {
            self.add(check, statement);
        }
    }

    fn add(&mut self, check: &Expr, statement: &Stmt) {
        let is_disarmed = self.is_disarmed(check, statement);
        // The code that is expected to raise an error belongs to the assertion.
        let block: Option<Vec<_>> =
            statement.as_with_stmt().map(|with| with.body.iter().map(ComparableStmt::from).collect());
        let rows = self.rows_around(statement);
        let text = self.source.slice(check);
        let assertion = Assertion {
            site: self.source.statement_site(statement),
            hash: hash(&(ComparableExpr::from(check), is_disarmed, block, rows)),
            text: match rows {
                Some(rows) => format!("{} of {text}", count(rows, "row")),
                None => text.to_owned(),
            },
            strength: if is_disarmed { Strength::Void } else { self.strength(check, statement) },
            slack: slack(&self.constants.put_into(check)),
            rows,
        };
        // An error's type and its message are two things asserted.
        if !is_disarmed && let Some(pattern) = checks::expected_message(check) {
            self.found.push(Assertion {
                site: assertion.site.clone(),
                hash: hash(&ComparableExpr::from(pattern)),
                text: self.source.slice(pattern).to_owned(),
                strength: Strength::Partial,
                slack: None,
                rows,
            });
        }
        self.found.push(assertion.with_slack_in_hash());
    }

    /// Whether other code in the file keeps the check from ever failing the test.
    fn is_disarmed(&self, check: &Expr, statement: &Stmt) -> bool {
        let is_swallowed = self.swallowed.iter().any(|range| range.contains_range(statement.range()));
        let calls_an_empty_helper =
            is_asserting_call(check) && self.helpers.strength_of(check) == Some(Strength::Void);
        is_swallowed || calls_an_empty_helper || self.locals.settle(check, statement)
    }

    fn strength(&self, check: &Expr, statement: &Stmt) -> Strength {
        if statement.is_assert_stmt() {
            strength::of_condition(check)
        } else if checks::is_failure(check) {
            Strength::Weak
        } else if let Some(strength) = self.helpers.strength_of(check) {
            strength
        } else if is_asserting_call(check) {
            strength::of_call(check)
        } else {
            Strength::Void
        }
    }

    /// Counts how often the tables around a statement run it, if it stands in any.
    fn rows_around(&self, statement: &Stmt) -> Option<usize> {
        let around = self.tables.iter().filter(|table| table.range.contains_range(statement.range()));
        around.map(|table| table.rows).reduce(usize::saturating_mul)
    }
}
