//! Finds the modules that the product's own code imports. Scripts and documentation are not the product.

use std::collections::BTreeSet;

use regex::Regex;

use crate::model::{Side, paths};
use crate::project::Project;

#[derive(Default)]
pub struct Imports {
    /// These are imported whenever their importer loads.
    pub at_the_top: BTreeSet<String>,
    pub anywhere: BTreeSet<String>,
}

impl Imports {
    pub fn of(project: &Project) -> Self {
        let import = Regex::new(r"(?m)^([ \t]*)(?:from|import) +([\w.]+)").expect("a valid pattern");
        let is_product = |path: &str| {
            let is_in_a_package =
                project.has(Side::Candidate, &paths::join(paths::parent(path), "__init__.py"));
            path.ends_with(".py")
                && !paths::looks_like_test(path)
                && (is_in_a_package || paths::parent(path).is_empty())
                && path != "noxfile.py"
        };
        let files = project.under("").filter(|(path, file)| !file.is_ignored && is_product(path));
        let mut imports = Self::default();
        for text in files.filter_map(|(path, _)| project.text(Side::Candidate, path)) {
            for (_, [indent, module]) in import.captures_iter(&text).map(|found| found.extract()) {
                // Importing `a.b` imports `a` too.
                let ends = module.match_indices('.').map(|(end, _)| end).chain([module.len()]);
                let modules = ends.map(|end| module[..end].to_owned());
                imports.at_the_top.extend(modules.clone().filter(|_| indent.is_empty()));
                imports.anywhere.extend(modules);
            }
        }
        imports
    }
}
