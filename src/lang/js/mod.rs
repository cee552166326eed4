//! JavaScript and TypeScript: vitest, jest, mocha and `node --test`.

mod builds;
mod dependencies;
mod frontend;
mod install;
mod installation;
mod instruments;
mod launchers;
mod node;
mod packages;
mod runners;
mod toolchain;

pub use frontend::JavaScript;
pub use installation::Installation;
pub use node::Node;
pub use toolchain::NodeToolchain;

use crate::analysis::rules::samples;
use crate::model::{Convention, paths};

const NAME: &str = "JavaScript";
const ENDINGS: [&str; 10] = ["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte"];
/// How the names of the files start that a runner is commonly told to load before the tests.
const SET_UP_FILES: [&str; 6] =
    ["setupTests.", "jest.setup.", "jest-setup.", "vitest.setup.", "vitest-setup.", "test-setup."];

/// Declaration files hold nothing that runs.
fn is_code(path: &str) -> bool {
    let is_declaration = |stem: &str, ending: &str| stem.ends_with(".d") && ending.ends_with("ts");
    path.rsplit_once('.')
        .is_some_and(|(stem, ending)| ENDINGS.contains(&ending) && !is_declaration(stem, ending))
}

/// Whether a file is one that tests feed to the code, or that a generator copies.
fn is_sample(path: &str) -> bool {
    samples::is_sample(NAME, path)
}

/// What jest and vitest make of a file, by its path.
pub fn convention(path: &str) -> Option<Convention> {
    let is_set_up = SET_UP_FILES.iter().any(|start| paths::name(path).starts_with(start));
    let is_mock = paths::is_in_folder_named(path, "__mocks__");
    (is_code(path) && (is_set_up || is_mock)).then_some(Convention::TestSupport)
}
