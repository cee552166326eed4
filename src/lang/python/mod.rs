//! Python: pytest, unittest and Django's runner, on Python 3.9 and later.

mod bytecode;
mod dependencies;
mod frontend;
mod install;
mod instruments;
mod interpreter;
mod plan;
mod runners;
mod sessions;
mod survey;
mod templates;
mod toolchain;
mod workspace;

#[cfg(any(test, fuzzing))]
pub use frontend::Installation;
pub use frontend::Python;
pub use toolchain::PythonToolchain;

use crate::analysis::rules::samples;
use crate::model::{Convention, paths};

const NAME: &str = "Python";

/// Whether a file is one that tests feed to the code.
fn is_test_data(path: &str) -> bool {
    samples::is_sample(NAME, path)
}

/// What pytest, Django and the import system make of a file, by its path.
pub fn convention(path: &str) -> Option<Convention> {
    match paths::name(path) {
        "conftest.py" => Some(Convention::TestSupport),
        name if name.ends_with(".py") && path.contains("settings") => Some(Convention::FrameworkSettings),
        "__init__.py" => Some(Convention::PackageMarker),
        _ => None,
    }
}
