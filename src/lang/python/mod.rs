//! Python: pytest, unittest and Django's runner, on Python 3.9 and later.

mod frontend;
mod instruments;
mod interpreter;
mod plan;
mod runners;
mod survey;
mod toolchain;

#[cfg(test)]
pub use frontend::Installation;
pub use frontend::Python;
pub use toolchain::PythonToolchain;

use crate::model::paths;
use crate::project::Project;

const NAME: &str = "Python";

/// Samples that tests feed to the code, which may be broken on purpose.
fn is_test_data(path: &str) -> bool {
    let is_data = |folder: &str| {
        let mut words = paths::name(folder).split(['_', '-']);
        words.any(|word| {
            matches!(word, "data" | "testdata" | "fixtures" | "samples" | "cases" | "resources" | "examples")
        })
    };
    paths::folders(path).any(|folder| is_data(folder) && paths::looks_like_test(&format!("{folder}/it")))
}

/// If a test does load such a file, the test fails, so nothing is lost.
fn is_exempt_from_gates(project: &Project, path: &str) -> bool {
    project.settings.inert.covers(path) || is_test_data(path) || path.contains("{{")
}
