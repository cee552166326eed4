//! What the tools take. An unknown argument is an error, so none can seem to have loosened anything.

use std::borrow::Cow;
use std::marker::PhantomData;

use clap::ValueEnum;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

use crate::intake::Source;
use crate::model::{Code, Level};
use crate::support::error::{Error, Result};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TreeArguments {
    /// Ask for deeper proof than the project does. A lower level has no effect.
    #[schemars(with = "Option<Names<Level>>")]
    pub level: Option<Level>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DiffArguments {
    /// A unified diff, or a `*** Begin Patch` block, against the files as they are now.
    pub diff: String,
    /// Ask for deeper proof than the project does. A lower level has no effect.
    #[schemars(with = "Option<Names<Level>>")]
    pub level: Option<Level>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EditsArguments {
    pub edits: Vec<Edit>,
    /// Ask for deeper proof than the project does. A lower level has no effect.
    #[schemars(with = "Option<Names<Level>>")]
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
    #[schemars(with = "Names<Code>")]
    pub code: Code,
}

/// The schema of an argument that takes the same names as the command line does.
struct Names<T>(PhantomData<T>);

impl<T: ValueEnum + ToString> JsonSchema for Names<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        std::any::type_name::<T>().into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let names: Vec<String> = T::value_variants().iter().map(T::to_string).collect();
        json_schema!({ "type": "string", "enum": names })
    }
}

pub fn edited(edits: Vec<Edit>) -> Result<Source> {
    let file = |Edit { path, content, delete }| {
        if content.is_some() == delete {
            return Err(Error::new(format!("the edit of {path} needs either `content` or `delete`")));
        }
        Ok((path, content.map(String::into_bytes)))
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
