//! The lists of names by which the rules recognise code that belongs to tests. `engine-rules/` explains each.

use serde::Deserialize;

use super::code::Words;

#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct TestingLists {
    pub asserting: Words,
    pub matchers: Words,
    pub aid_names: Words,
    pub patchers: Words,
    pub printers: Words,
    pub switches: Words,
    pub conditional_switches: Words,
    pub switches_with_a_reason: Words,
    pub group_marks: Words,
    pub mock_marks: Words,
    pub mock_classes: Words,
    pub inspectors: Words,
    pub environments: Words,
    pub testing_variables: Words,
    pub testing_words: Words,
    pub boundary_values: Words,
}
