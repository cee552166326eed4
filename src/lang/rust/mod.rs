//! Rust: a frontend, and a toolchain that runs `cargo test` or nextest.

mod builds;
mod cargo;
mod cargo_home;
mod dependencies;
mod extension;
mod frontend;
mod instruments;
mod manifests;
mod plan;
pub mod runtime;
mod toolchain;

pub use cargo::Cargo;
pub use cargo_home::Fetching;
pub use frontend::Rust;
pub use toolchain::RustToolchain;

use crate::model::{Convention, paths};

const NAME: &str = "Rust";

pub fn convention(path: &str) -> Option<Convention> {
    (path.ends_with(".snap") && paths::is_in_folder_named(path, "snapshots")).then_some(Convention::Snapshot)
}
