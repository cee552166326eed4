//! JavaScript and TypeScript: vitest, jest and `node --test`.

mod frontend;
mod instruments;
mod packages;
mod runners;
mod toolchain;

pub use frontend::JavaScript;
pub use toolchain::NodeToolchain;

use crate::model::paths;

const NAME: &str = "JavaScript";
const ENDINGS: [&str; 8] = ["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"];

/// Declaration files hold nothing that runs.
fn is_code(path: &str) -> bool {
    let is_declaration = |stem: &str, ending: &str| stem.ends_with(".d") && ending.ends_with("ts");
    path.rsplit_once('.')
        .is_some_and(|(stem, ending)| ENDINGS.contains(&ending) && !is_declaration(stem, ending))
}

/// Whether a file is one that tests feed to the code, or that a generator copies.
fn is_sample(path: &str) -> bool {
    paths::folders(path).any(|folder| match paths::name(folder).trim_matches('_') {
        "fixtures" | "fixture" | "testdata" | "testfixtures" | "template" | "templates" | "node_modules" => {
            true
        }
        "data" | "samples" | "cases" | "examples" => paths::looks_like_test(&format!("{folder}/it")),
        _ => false,
    })
}
