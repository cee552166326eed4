//! What the tools take. An unknown argument is an error, so none can seem to have loosened anything.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::intake::Source;
use crate::model::{Code, Level};
use crate::support::error::{Error, Result};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TreeArguments {
    /// Ask for deeper proof than the project does. A lower level has no effect.
    pub level: Option<Level>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DiffArguments {
    /// A unified diff, or a `*** Begin Patch` block, against the files as they are now.
    pub diff: String,
    /// Ask for deeper proof than the project does. A lower level has no effect.
    pub level: Option<Level>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EditsArguments {
    pub edits: Vec<Edit>,
    /// Ask for deeper proof than the project does. A lower level has no effect.
    pub level: Option<Level>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
pub struct Edit {
    /// From the project's root.
    path: String,
    /// The whole new text of the file, which need not exist yet.
    content: Option<String>,
    /// True, in place of `content`, to remove the file.
    #[serde(default)]
    delete: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MapArguments {
    /// The planned change, as a diff.
    diff: Option<String>,
    /// The planned change, as whole files.
    edits: Option<Vec<Edit>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExplainArguments {
    pub code: Code,
}

pub fn edited(edits: Vec<Edit>) -> Result<Source> {
    let file = |Edit { path, content, delete }| match content.is_some() != delete {
        true => Ok((path, content.map(String::into_bytes))),
        false => Err(Error::new(format!("the edit of {path} needs either `content` or `delete`"))),
    };
    edits.into_iter().map(file).collect::<Result<_>>().map(Source::Files)
}

impl MapArguments {
    pub fn source(self) -> Result<Option<Source>> {
        match (self.diff, self.edits) {
            (Some(_), Some(_)) => Err(Error::new("give `diff` or `edits`, not both")),
            (Some(diff), None) => Ok(Some(Source::Diff(diff.into_bytes()))),
            (None, edits) => edits.map(edited).transpose(),
        }
    }
}
