//! The stored format. Its doc comments are the published schema's descriptions.
//!
//! These types are frozen, so that every stored report still opens. They use no type from the rest of the
//! program: `convert.rs` translates. A field is never renamed or removed, and a new one has a default.

mod words;

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use words::{Code, Isolation, Level, Needs, Purpose, Side, Verdict};

pub const VERSION: u32 = 1;

/// Whether a project's own tests prove a change. The same input gives the same report, timings aside.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// The version of this format.
    pub report_version: u32,
    /// The version of the rules that judged the change.
    pub engine_version: u32,
    /// The version of the program.
    pub tool_version: String,
    pub verdict: Verdict,
    /// Why the verdict was given, in one sentence.
    pub reason: String,
    pub level: Level,
    pub findings: Vec<Finding>,
    pub gates: Gates,
    /// Paths from the project's root. A renamed file has its new name.
    pub changed_files: Vec<String>,
    pub test_files_changed: Vec<String>,
    pub coverage: Coverage,
    pub hunks: Vec<Hunk>,
    /// Every passing test that executed a changed statement, as its runner names it.
    pub witnesses: Vec<String>,
    /// Tests that fail without the change and pass with it.
    pub proving_tests: Vec<String>,
    /// How the tests went with the change.
    pub tests: TestCounts,
    pub test_scope: TestScope,
    pub policy: Policy,
    pub subject: Subject,
    pub environment: Environment,
    pub runs: Vec<RunSummary>,
    /// What the reader should know besides, such as how a damaged diff was repaired.
    pub notes: Vec<String>,
}

/// One reason that the verdict is not SAFE.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    /// Changes when the code or test that the finding is about does. `--waive` takes it.
    pub id: String,
    pub code: Code,
    pub effect: Verdict,
    /// Absent from an UNSAFE finding, and from the reports of `engineVersion` 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub needs: Option<Needs>,
    /// The code that earlier rules gave this finding. Allowing that code allows the finding too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub was: Option<Code>,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// `base` if the lines are those of the file before the change.
    pub side: Option<Side>,
    /// The first line of every statement that has this one cause.
    pub lines: Vec<u32>,
    pub test: Option<String>,
    /// Every test that has this one cause.
    pub tests: Vec<String>,
    pub message: String,
    /// What to do next.
    pub hint: String,
    /// A test's own message, a command's output, or a small diff.
    pub detail: Option<String>,
    /// The source around the lines.
    pub excerpt: Vec<SourceLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SourceLine {
    pub line: u32,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Gates {
    pub syntax: Gate,
    pub imports: Gate,
    pub tests: Gate,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Gate {
    /// Null if the gate did not run.
    pub passed: Option<bool>,
    pub blocking_reason: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Coverage {
    /// The instruments that were used.
    pub tool: String,
    pub changed_statements: StatementCounts,
    /// The first line of each changed statement that no passing test executed.
    pub uncovered: Vec<Place>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StatementCounts {
    pub total: usize,
    /// The number that were executed.
    pub covered: usize,
    /// The number that meet all that the level asks.
    pub proven: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Place {
    pub file: String,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Hunk {
    pub file: String,
    pub old: LineSpan,
    pub new: LineSpan,
    pub status: HunkStatus,
    /// As in a unified diff, each starting with a space, `+` or `-`. Empty for a binary or very large file.
    pub lines: Vec<String>,
    pub statements: Vec<HunkStatement>,
    /// The number of passing tests that executed the hunk.
    pub witness_count: usize,
    /// The time that the hunk's witnesses took together.
    pub seconds: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LineSpan {
    pub start: u32,
    pub lines: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum HunkStatus {
    Proven,
    Unproven,
    /// It changes nothing that runs.
    Inert,
    /// It is in a test file.
    Test,
    Unmeasured,
    /// The suite did not run.
    NotJudged,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HunkStatement {
    /// `base` for a removed statement.
    pub side: Side,
    pub line: u32,
    pub end_line: u32,
    /// The findings about the statement. Empty if it is proven.
    pub codes: Vec<Code>,
    pub witness_count: usize,
    /// The first twenty witnesses, by name.
    pub witnesses: Vec<Witness>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Witness {
    pub test: String,
    pub seconds: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TestCounts {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub expected_failures: usize,
    /// How many of the passes `--reuse` carried over from the base, without running them. Absent if none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub carried_over: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TestScope {
    pub scope: Scope,
    /// What may have kept tests from running, such as a runner's options.
    pub signals: Vec<String>,
    pub run: usize,
    pub found: usize,
    /// The number of tests that the base's markers and `exclude-tests` leave out. A file that is excluded whole counts as one.
    pub left_out: usize,
    /// The first twenty tests that did not run.
    pub missed: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Scope {
    Full,
    Narrowed,
    #[default]
    Unknown,
}

/// What the exit code is, and why it may not be the verdict's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Policy {
    pub exit_code: u8,
    pub excused: Vec<Excuse>,
    /// Conditions of exit code 0 that do not hold.
    pub unmet: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Excuse {
    /// The finding's id.
    pub finding: String,
    pub by: ExcusedBy,
    /// The reviewer's words, the names of those who approved, or the setting.
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ExcusedBy {
    Allow,
    MinProven,
    Waiver,
    Approval,
}

/// What was judged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Subject {
    /// The id that git gives the repository's tree without the change.
    pub base_tree: String,
    /// The id that git gives the repository's tree with the change.
    pub candidate_tree: String,
    /// SHA-256 of the change as `--emit-diff` writes it.
    pub diff: String,
    /// The commit that was checked out.
    pub commit: Option<String>,
    pub base_commit: Option<String>,
    /// The project's folder within the repository.
    pub folder: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Environment {
    pub command: String,
    pub setup: Option<String>,
    /// The commands of `--check`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<String>,
    pub interpreters: Vec<Interpreter>,
    pub runners: Vec<String>,
    pub isolation: Isolation,
    pub network: bool,
    /// Paths opened with `--bind`.
    pub bound: Vec<String>,
    /// The servers that each run had to itself.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub services: Vec<String>,
    /// Ports of the host that `--forward` opened.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub forwarded: Vec<u16>,
    /// The command that installed each side's dependencies, with the network.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub install: Option<String>,
    /// The names of the variables that the suite got, never their values.
    pub variables: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Interpreter {
    /// The language.
    pub name: String,
    pub version: String,
    pub path: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunSummary {
    pub kind: Purpose,
    pub seconds: f64,
    pub cached: bool,
}

impl Report {
    /// Each finding, in order, with what excuses it.
    pub fn findings_with_excuses(&self) -> impl ExactSizeIterator<Item = (&Finding, Option<&Excuse>)> {
        let excuses: HashMap<&str, &Excuse> =
            self.policy.excused.iter().map(|excuse| (excuse.finding.as_str(), excuse)).collect();
        self.findings.iter().map(move |finding| (finding, excuses.get(finding.id.as_str()).copied()))
    }
}

impl Hunk {
    pub fn span(&self, side: Side) -> &LineSpan {
        match side {
            Side::Base => &self.old,
            Side::Candidate => &self.new,
        }
    }
}

impl HunkStatement {
    pub fn is_proven(&self) -> bool {
        self.codes.is_empty()
    }
}

impl Finding {
    /// The finding as the one sentence that heads a report.
    pub fn headline(&self) -> String {
        match self.file.as_ref().zip(self.line) {
            Some((file, line)) if self.tests.is_empty() => format!("{file}:{line}: {}", self.message),
            _ => self.message.clone(),
        }
    }

    /// `file:line`, or as much of it as there is.
    pub fn place(&self) -> Option<String> {
        let file = self.file.as_ref()?;
        Some(self.line.map_or_else(|| file.clone(), |line| format!("{file}:{line}")))
    }
}
