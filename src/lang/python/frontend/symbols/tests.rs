//! Checks what a Python file is found to bind, import and read.

use super::{Holder, Owner, Symbols};
use crate::lang::python::frontend::source::Source;

fn symbols() -> Symbols {
    Symbols::new(&Source::parse("shop/price.py", include_bytes!("../fixtures/symbols.py")).unwrap())
}

#[test]
fn a_file_binds_only_its_module_level_names_at_run_time() {
    let expected = ["HIGH", "LOW", "NAMES", "TYPE_CHECKING", "os", "price", "table", "tomllib"];
    assert_eq!(Vec::from_iter(symbols().bound), expected);
}

#[test]
fn an_import_says_what_it_takes_and_when() {
    let imports = symbols().imports;
    let bound = Vec::from_iter(imports.iter().map(|import| import.bound.as_str()));
    assert_eq!(bound, ["os", "TYPE_CHECKING", "table", "tomllib", "math"]);
    let import_of = |name: &str| imports.iter().find(|import| import.bound == name).unwrap();
    assert_eq!(import_of("os").origin(), (0, "os.path", None));
    assert_eq!(import_of("table").origin(), (1, "", Some("rates")));
    assert!(import_of("table").is_certain && !import_of("table").in_function);
    assert!(!import_of("tomllib").is_certain);
    assert!(import_of("math").in_function);
}

#[test]
fn a_use_says_what_takes_in_the_value() {
    let uses = symbols().uses;
    let use_of = |name: &str| uses.iter().find(|read| read.name == name);
    let bounds = use_of("bounds").unwrap();
    assert_eq!(bounds.owner, Owner::Object(Some("table".into())));
    assert_eq!(bounds.holder, Holder::Names { class: None, names: vec!["LOW".into(), "HIGH".into()] });
    assert_eq!(use_of("HIGH").unwrap().holder, Holder::Code);
    assert!(use_of("math").unwrap().is_imported_locally);
    assert!(use_of("amount").is_none() && use_of("name").is_none(), "a local variable is no use");
}
