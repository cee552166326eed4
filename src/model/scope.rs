//! How much of the suite ran.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scope {
    Full,
    Narrowed,
    #[default]
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TestScope {
    pub scope: Scope,
    /// What may have narrowed the run.
    pub signals: Vec<String>,
    /// The number of tests that ran.
    pub run: usize,
    /// The number of tests in the suite.
    pub found: usize,
    /// The number of tests that the project's own settings leave out of the suite.
    pub left_out: usize,
    /// The first few tests that did not run.
    pub missed: Vec<String>,
}
