//! What level `compared` works with: the functions that it watches, and the calls that runs record of them.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{MixedTree, PerSide, Revert, Side, Site, Tree};

/// A function whose calls are recorded: a changed one, or one through which a caller may see the change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Watched {
    /// A function that is new has the candidate's file and name on both sides.
    pub files: PerSide<String>,
    /// With the classes and functions around it, and dots between the parts.
    pub names: PerSide<String>,
    pub audience: Audience,
    /// Calling it may run changed code, so other inputs are worth trying.
    pub leads_to_the_change: bool,
    /// The numbers, strings and truth values in both versions of the changed code, as JSON.
    pub constants: Vec<String>,
    /// `None` if the change left it alone.
    pub change: Option<FunctionChange>,
}

/// Whose calls of a function are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Audience {
    /// It is public.
    Anyone,
    /// It is private, so only those calls count that no watched function makes.
    Outsiders,
    /// It is private and takes other arguments than it did, so its callers answer for it.
    Nobody,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FunctionChange {
    /// The base has nothing to compare it with.
    pub is_new: bool,
    pub entry: Site,
    /// The first lines of its changed statements or, if it only lost some, its own.
    pub lines: Vec<u32>,
    /// Changes when either version of the function does.
    pub digest: String,
    /// One for each run of changed lines in it.
    pub pieces: Vec<Revert>,
}

impl FunctionChange {
    /// Takes in the change to a function of the same name.
    pub fn include(&mut self, other: Option<Self>) {
        let Some(other) = other else { return };
        self.is_new &= other.is_new;
        self.lines.extend(other.lines);
        self.digest += &other.digest;
        self.pieces
            .extend(Vec::from_iter(other.pieces.into_iter().filter(|piece| !self.pieces.contains(piece))));
    }
}

/// The version of the source whose calls a run records.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Rival {
    /// The candidate.
    New,
    /// The base's source under the candidate's tests.
    Old(MixedTree),
    /// The base, for when the candidate's tests do not load on its source.
    Base,
    Reverted(Revert),
    /// The candidate with the mutant of this number.
    Mutant(usize),
}

impl Rival {
    pub fn tree(&self) -> Tree<'_> {
        match self {
            Self::New | Self::Mutant(_) => Tree::Whole(Side::Candidate),
            Self::Old(tree) => Tree::Mixed(tree),
            Self::Base => Tree::Whole(Side::Base),
            Self::Reverted(revert) => Tree::Reverted(revert),
        }
    }
}

/// A value taken apart: for the path to each of its parts, such as `result[0].price`, that part as short text.
pub type Leaves = BTreeMap<String, String>;

/// One call that a test made, with the calls on nearby inputs that were derived from it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Call {
    /// The function's place among the watched ones.
    pub function: usize,
    pub file: String,
    /// The name of the test in that file.
    pub test: String,
    pub row: Option<String>,
    /// All that a caller can see of the arguments and of the object that was called.
    pub input: Leaves,
    pub answer: Answer,
    /// By a label that says which argument got which value. The test's own input has the labels "" and "again",
    /// and a label that starts with "both " is about two arguments.
    pub nearby: BTreeMap<String, Answer>,
    /// How many more calls of the function the test made than are recorded. One of its calls has the whole count.
    pub unrecorded: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    /// The call as a person would write it.
    pub call: String,
    pub ending: Ending,
    /// The result or the error, shortened.
    pub shown: String,
    /// The parts of the result, the error or a new object. A part that only one version has says nothing.
    pub values: Leaves,
    /// What the call did to its arguments and to the world. A part that is absent was left alone.
    pub changes: Leaves,
    /// A digest of the private state that it left.
    pub private: String,
    /// What else it rests on, such as the random numbers that it drew. Answers are compared only if this is equal.
    pub footing: String,
    /// The changed functions that ran.
    pub entered: BTreeSet<usize>,
    /// A test that asserts this answer, if the call can be written out.
    pub example: Option<Example>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Ending {
    Returned,
    /// The code raised an error on purpose.
    Raised,
    /// Something that it relies on refused a value.
    Crashed,
    /// The error says that the input is of a kind that the code is not for.
    Rejected,
    /// A nearby call was broken off, as it took too long.
    TooSlow,
    /// A nearby call was broken off, as it would have written a file or started a program.
    HasEffects,
}

/// A test to add at the end of a file of tests.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Example {
    pub file: String,
    /// Its name, as its runner will report it.
    pub name: String,
    pub text: String,
}
