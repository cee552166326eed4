//! The shape of the source: each layer imports only those before it, and the engine names no language.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use regex::Regex;
use walkdir::WalkDir;

/// The modules at the top of `src/`. Each may import itself and those before it.
const LAYERS: [&str; 13] = [
    "model", "engine", "support", "intake", "project", "exec", "analysis", "lang", "report", "render",
    "verify", "commands", "cli",
];

/// The stored format, which imports nothing of the program, so that no change elsewhere can alter it.
const FROZEN: &str = "report::format::";

/// Languages, their runtimes and packaging, test runners and frameworks.
const FOREIGN_NAMES: &str = "\
    python cpython pypy py pyi pip pyproject pytest unittest doctest doctests conftest tox nox xdist \
    django flask jinja alembic sqlalchemy numba mypy \
    javascript typescript js ts jsx tsx node nodejs npm pnpm yarn deno tsc tsconfig \
    jest vitest mocha jasmine react vue svelte \
    rust rustc cargo nextest golang java ruby";

/// A file of `src/`, by its path from there.
struct Source {
    path: String,
    text: String,
}

type ModulePath = Vec<String>;

impl Source {
    fn new(path: &str, text: &str) -> Self {
        Self { path: path.to_owned(), text: text.to_owned() }
    }

    fn module(&self) -> ModulePath {
        self.path.trim_end_matches(".rs").trim_end_matches("/mod").split('/').map(str::to_owned).collect()
    }

    /// What the file imports and may not, as paths from the crate's root.
    fn forbidden_imports(&self) -> Vec<String> {
        let module = self.module();
        let own_layer = layer_of(&module).unwrap_or_else(|| panic!("{} is in no layer", self.path));
        let is_frozen = |path: &ModulePath| (path.join("::") + "::").starts_with(FROZEN);
        let is_allowed = |import: &ModulePath| {
            layer_of(import).is_some_and(|layer| layer <= own_layer)
                && (is_frozen(import) || !is_frozen(&module))
        };
        let imports = imports(self.text.parse().expect("the file is Rust"), &module);
        imports.iter().filter(|import| !is_allowed(import)).map(|import| import.join("::")).collect()
    }

    /// The foreign names in the file's path, code and comments, also as parts of longer identifiers.
    fn foreign_names(&self) -> Vec<String> {
        let text = format!("{} {}", self.path, self.text);
        let whole_words = Regex::new("[A-Za-z]+").unwrap();
        let camel_case_parts = Regex::new("[A-Z]?[a-z]+").unwrap();
        let words = whole_words.find_iter(&text).chain(camel_case_parts.find_iter(&text));
        let words: BTreeSet<String> = words.map(|word| word.as_str().to_lowercase()).collect();
        FOREIGN_NAMES.split_whitespace().filter(|name| words.contains(*name)).map(str::to_owned).collect()
    }
}

fn layer_of(path: &ModulePath) -> Option<usize> {
    LAYERS.iter().position(|layer| path.first().is_some_and(|top| top == layer))
}

/// Every path in the tokens that starts with `crate` or `super`, in a `use` or anywhere else.
fn imports(tokens: TokenStream, module: &ModulePath) -> Vec<ModulePath> {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let mut found = Vec::new();
    for (place, token) in tokens.iter().enumerate() {
        let (before, from_here) = tokens.split_at(place);
        match token {
            TokenTree::Group(group) => {
                let mut inner = module.clone();
                if let [.., TokenTree::Ident(keyword), TokenTree::Ident(name)] = before
                    && keyword == "mod"
                {
                    inner.push(name.to_string());
                }
                if !ends_in_separator(before) {
                    found.extend(imports(group.stream(), &inner));
                }
            }
            // A lone `crate` or `super` is a visibility, as in `pub(super)`.
            TokenTree::Ident(word)
                if (word == "crate" || word == "super")
                    && from_here.len() > 1
                    && !ends_in_separator(before) =>
            {
                found.extend(follow(from_here, module.clone()));
            }
            _ => {}
        }
    }
    found
}

fn is_punctuation(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punctuation) if punctuation.as_char() == character)
}

fn ends_in_separator(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [.., one, other] if is_punctuation(one, ':') && is_punctuation(other, ':'))
}

/// Where the path at the start of the tokens leads from `path`. With braces, it leads to several places.
fn follow(tokens: &[TokenTree], mut path: ModulePath) -> Vec<ModulePath> {
    match tokens.first() {
        Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Brace => {
            let inner: Vec<TokenTree> = group.stream().into_iter().collect();
            let branches =
                inner.split(|token| is_punctuation(token, ',')).filter(|branch| !branch.is_empty());
            return branches.flat_map(|branch| follow(branch, path.clone())).collect();
        }
        Some(TokenTree::Ident(word)) if word == "crate" => path.clear(),
        Some(TokenTree::Ident(word)) if word == "super" => drop(path.pop()),
        Some(TokenTree::Ident(word)) if word == "self" => {}
        Some(TokenTree::Ident(word)) => path.push(word.to_string()),
        _ => return vec![path],
    }
    match tokens.split_at_checked(3) {
        Some((step, rest)) if ends_in_separator(step) => follow(rest, path),
        _ => vec![path],
    }
}

/// The Rust files of the layers. A language's runtime is a program of its own.
fn sources() -> Vec<Source> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut sources = Vec::new();
    for entry in WalkDir::new(&root).sort_by_file_name() {
        let file = entry.unwrap().into_path();
        let path = file.strip_prefix(&root).unwrap().to_str().unwrap();
        if path.ends_with(".rs")
            && !["fuzzing.rs", "lib.rs", "main.rs"].contains(&path)
            && !path.contains("/runtime/")
        {
            sources.push(Source::new(path, &fs::read_to_string(&file).unwrap()));
        }
    }
    sources
}

#[track_caller]
fn assert_none_in(sources: &[Source], faults_of: fn(&Source) -> Vec<String>) {
    assert!(!sources.is_empty());
    let mut faults = String::new();
    for source in sources {
        faults.extend(faults_of(source).iter().map(|fault| format!("\nsrc/{}: {fault}", source.path)));
    }
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn each_layer_imports_only_those_before_it() {
    let sources = sources();
    let layers_found: BTreeSet<_> = sources.iter().filter_map(|source| layer_of(&source.module())).collect();
    assert_eq!(layers_found.len(), LAYERS.len());
    assert_none_in(&sources, Source::forbidden_imports);
}

#[test]
fn the_engine_names_no_language_runner_or_framework() {
    let mut sources = sources();
    sources.retain(|source| source.path.starts_with("engine/"));
    assert_none_in(&sources, Source::foreign_names);
}

#[test]
fn an_import_against_the_layers_is_found_however_it_is_written() {
    for (path, text, forbidden) in [
        ("engine/plan.rs", "use crate::exec::Runner;", "exec::Runner"),
        ("engine/plan.rs", "pub use crate::{model::{Run, Site}, lang::{self as known},};", "lang"),
        ("engine/plan.rs", "fn next() { let run: crate::cli::Run = todo!(); }", "cli::Run"),
        ("engine/plan.rs", r#"fn next() { println!("{}", crate::report::VERSION); }"#, "report::VERSION"),
        ("engine/plan.rs", "use super::super::render::text;", "render::text"),
        ("engine/plan.rs", "use super::{Case, super::verify};", "verify"),
        ("engine/mod.rs", "use super::support::store;", "support::store"),
        ("engine/mod.rs", "mod tests { use super::*; use super::super::intake; }", "intake"),
        ("verify.rs", "use super::commands::map;", "commands::map"),
        ("report/format/mod.rs", "use crate::model::Code;", "model::Code"),
        ("report/format/words.rs", "use super::super::convert;", "report::convert"),
    ] {
        assert_eq!(Source::new(path, text).forbidden_imports(), [forbidden], "{text}");
    }
    for whole_crate in ["use crate::*;", "use crate as all;"] {
        assert_eq!(Source::new("model/site.rs", whole_crate).forbidden_imports().len(), 1, "{whole_crate}");
    }
}

#[test]
fn what_only_looks_like_such_an_import_is_allowed() {
    let text = r#"
        // use crate::cli;
        use super::super::lang;
        use crate::{engine::Case, model};
        pub(crate) const HINT: &str = "crate::cli";
        pub(super) fn check() {}
    "#;
    assert_eq!(Source::new("engine/findings/timeout.rs", text).forbidden_imports(), [""; 0]);
}

#[test]
fn a_foreign_name_is_found_in_any_case_but_not_inside_another_word() {
    let names = |text| Source::new("engine/judge.rs", text).foreign_names();
    assert_eq!(names("// As PyTest does in JavaScript."), ["py", "pytest", "javascript", "java"]);
    assert_eq!(names("const IS_DJANGO: bool = is_conftest(RunByJest);"), ["conftest", "django", "jest"]);
    assert_eq!(names("// It is no gesture to trust the cargoes."), [""; 0]);
}
