//! Stands in for the interpreter, so that Python source can be analysed without one.

use std::collections::BTreeMap;

use super::{Installation, SyntaxError};
use crate::model::{PerSide, Version};
use crate::project::Project;

const INSTALLED: &str = "pytest django";
const STANDARD: &str = "__future__ abc argparse asyncio collections contextlib copy dataclasses datetime \
    decimal doctest enum functools importlib inspect io itertools json logging math operator os pathlib \
    platform random re shutil string subprocess sys tempfile threading time types typing unittest warnings";

impl Installation {
    /// An interpreter with the common standard modules, pytest and Django. It rejects what verdiff's parser does.
    pub fn assumed(project: &Project) -> Self {
        let mut syntax_errors = BTreeMap::new();
        for file in project.change().files.iter().filter(|file| file.path().ends_with(".py")) {
            if let Some(error) = file.new.as_ref().and_then(syntax_error) {
                let on_base = file.old.as_ref().and_then(syntax_error).is_some();
                syntax_errors.insert(file.path().to_owned(), SyntaxError { on_base, ..error });
            }
        }
        Self {
            version: "3.12.0".to_owned(),
            import_path: Vec::new(),
            site_packages: Vec::new(),
            installed: INSTALLED.split_whitespace().map(str::to_owned).collect(),
            standard: STANDARD.split_whitespace().map(str::to_owned).collect(),
            syntax_errors,
            packages: PerSide::default(),
        }
    }
}

fn syntax_error(version: &Version) -> Option<SyntaxError> {
    let text = String::from_utf8_lossy(&version.contents);
    let error = ruff_python_parser::parse_module(&text).err()?;
    let line = text[..error.location.start().to_usize()].matches('\n').count() + 1;
    Some(SyntaxError { line: line as u32, message: error.error.to_string(), on_base: false })
}
