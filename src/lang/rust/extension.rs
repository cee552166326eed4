//! Finds the Python extension that a maturin project builds from its Rust.

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::frontend::module_tree::joined;
use super::manifests;
use crate::model::{Side, paths};
use crate::project::Project;

/// Paths are from the project's root.
#[derive(Clone, Serialize, Deserialize)]
pub struct Extension {
    pub manifest: String,
    pub features: Vec<String>,
    /// The name of the file that cargo builds.
    pub library: String,
    /// The folder that Python imports it from. `None` if the project has no Python package to put it in.
    pub import_root: Option<String>,
    /// Its path below that folder, without an ending.
    pub module: String,
}

pub fn find(project: &Project) -> Option<Extension> {
    let settings: Table = project.text(Side::Candidate, "pyproject.toml")?.parse().ok()?;
    settings
        .get("build-system")?
        .get("build-backend")
        .filter(|backend| backend.as_str() == Some("maturin"))?;
    let setting = |key: &str| settings.get("tool")?.get("maturin")?.get(key);
    let text = |key: &str| setting(key).and_then(Value::as_str);
    if text("bindings").is_some_and(|bindings| !bindings.starts_with("pyo3")) {
        return None;
    }
    let default =
        if project.has(Side::Candidate, manifests::NAME) { manifests::NAME } else { "rust/Cargo.toml" };
    let manifest = joined("", text("manifest-path").unwrap_or(default));
    let package = manifests::read(project, Side::Candidate, paths::parent(&manifest))
        .filter(manifests::Manifest::is_loaded_dynamically)?;
    let name = package.library_name()?;
    let module = text("module-name").unwrap_or(&name).replace('.', "/");
    let top = module.split('/').next()?;
    let roots = text("python-source")
        .map_or(vec!["", "src"], |folder| vec![folder])
        .into_iter()
        .map(|root| joined("", root));
    let import_root = roots
        .into_iter()
        .find(|root| project.under(&paths::join(root, top)).any(|(path, _)| path.ends_with(".py")));
    let features =
        setting("features").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
    Some(Extension {
        manifest,
        features: features.map(str::to_owned).collect(),
        library: format!("lib{name}.so"),
        module: if import_root.is_some() && top == module { format!("{top}/{top}") } else { module.clone() },
        import_root,
    })
}
