//! The lists of names that the rules about code consult. `engine-rules/` says what each list is for.

use std::collections::BTreeMap;

use serde::Deserialize;

/// The key under which a list holds the words that count in every language.
const EVERY_LANGUAGE: &str = "all";

/// A list of words, some of which count in one language only.
#[derive(Default, Deserialize)]
pub struct Words(BTreeMap<String, Vec<String>>);

impl Words {
    pub fn of(&self, language: &str) -> impl Iterator<Item = &str> + use<'_> {
        let lists = [self.0.get(EVERY_LANGUAGE), self.0.get(language)];
        lists.into_iter().flatten().flatten().map(String::as_str)
    }

    pub fn has(&self, language: &str, word: &str) -> bool {
        self.of(language).any(|listed| listed == word)
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct CodeLists {
    pub release_numbers: Words,
    pub routine_set_up: Words,
    pub lists_of_modules: Words,
    pub developer_tools: Words,
    pub developer_groups: Words,
    pub platform_facts: Words,
    pub platform_constants: Vec<String>,
    pub platform_words: Vec<String>,
    pub samples: Samples,
    pub suppliers: Suppliers,
    pub hooks: Hooks,
    pub unmutated: UnmutatedCalls,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Samples {
    pub among_tests: Words,
    pub anywhere: Words,
    pub placeholders: Words,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Suppliers {
    pub search_paths: Words,
    pub stand_ins: Words,
    pub exclusions: Words,
    pub skips: Words,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Hooks {
    pub harmless: Words,
    pub judging: Words,
    /// For a hook's name, the words that a harmless statement in it has.
    pub harmless_statements: BTreeMap<String, Vec<String>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct UnmutatedCalls {
    pub logger_names: Words,
    pub logger_words: Words,
    pub logger_endings: Words,
    pub logging_methods: Words,
    pub logging_functions: Words,
    pub logger_factories: Words,
    pub for_tools: Words,
}
