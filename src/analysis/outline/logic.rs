//! What can decide inside one statement: the operands of `and` and `or`, and checks such as a filter.

use crate::model::{Site, Span, Way};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    And,
    Or,
    /// It gives the first operand that has a value.
    Coalesce,
}

/// An expression that joins operands with `and`, `or` or their like, and is itself no operand.
#[derive(Clone, Debug)]
pub struct Logic {
    pub whole: Operand,
    /// Only its truth is used. Otherwise its value is.
    pub is_condition: bool,
    pub in_function: bool,
}

#[derive(Clone, Debug)]
pub struct Operand {
    pub text: String,
    pub span: Span,
    /// The hashes of its names and literals.
    pub words: Vec<u64>,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub enum Form {
    /// A literal or a new object, whose truth the text settles.
    Constant,
    /// The negation of a chain.
    Not(Box<Operand>),
    /// Two or more operands, with one operator between them.
    Chain(Operator, Vec<Operand>),
    Other,
}

/// A way through an expression that an edit can take out while the rest stays.
#[derive(Clone, Debug)]
pub struct Check {
    /// What a finding calls it, such as "filter".
    pub what: &'static str,
    /// The code that a finding quotes.
    pub code: String,
    /// The code that decides whether this way is taken.
    pub test: String,
    /// Code that no longer stands in the statement once the check is dropped.
    pub lost: String,
    /// Code that still does.
    pub kept: String,
    /// The site is hit when `code` goes this way, which is when the check makes a difference.
    pub way: Way,
    pub site: Site,
    pub in_function: bool,
}

impl Check {
    /// Makes the check that one arm of a conditional expression is. `test` is the condition.
    pub fn of_arm(arm: &str, other_arm: &str, test: &str, site: Site, in_function: bool) -> Self {
        Self {
            what: "arm",
            code: arm.to_owned(),
            test: test.to_owned(),
            lost: arm.to_owned(),
            kept: other_arm.to_owned(),
            way: Way::Reached,
            site,
            in_function,
        }
    }
}
