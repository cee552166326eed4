//! A package whose wanted version the change alters, beside the version that is installed.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChangedDependency {
    /// The manifest or the lock file.
    pub file: String,
    /// `None` if the change drops it.
    pub line: Option<u32>,
    pub name: String,
    /// What the base asks for, such as `money==1.0`. `None` if the change adds it.
    pub old: Option<String>,
    /// `None` if the change drops it.
    pub new: Option<String>,
    /// The project's own folder that the base has it from, if the change takes it from elsewhere.
    #[serde(default)]
    pub replaced_folder: Option<String>,
    /// The version that the candidate's runs have.
    pub installed: Option<String>,
    pub fit: Fit,
    /// The base's runs have a version that the base asks for, or need none.
    pub base_has_its_own: bool,
    /// It is listed among the tools of developers, or is known as one.
    pub is_for_developers: bool,
    /// The candidate's source imports it, whether or not a test gets there.
    pub is_imported: bool,
}

/// How the installed version stands to what the change asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fit {
    /// It is the version that the change is about.
    Fits,
    /// The change does not allow it, or none is installed.
    Stale,
    /// The same, but the entry may be meant for another platform, or for an extra that nobody installed.
    MayNotApply,
    /// The change allows newer versions, and it is none of them.
    OlderThanWhatIsNew,
    /// The change allows older versions, and it is not the oldest of them.
    AboveTheLoweredBound,
    /// The change asks for an extra of the package, and what that brings is not checked.
    NewExtra,
    /// Everyone got the package, and now only some do.
    MadeOptional,
    Dropped,
}

impl ChangedDependency {
    /// The name under which a run reports that it loaded the installed version.
    pub fn as_loaded(&self) -> Option<String> {
        self.installed.as_ref().map(|version| format!("{} {version}", self.name))
    }
}
