//! What goes into the pipeline, and what comes out.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::SavedEvidence;
use crate::engine::policy::Reviews;
use crate::exec::outside::FileTimes;
use crate::exec::runs::keep::Keep;
use crate::exec::sandbox::Access;
use crate::intake::Source;
use crate::intake::checkout::Inode;
use crate::model::Level;
use crate::project::settings::Options;
use crate::report::Report;

/// A change, and how to judge it.
#[derive(Clone, Debug)]
pub struct Question {
    pub folder: PathBuf,
    pub source: Source,
    pub options: Options,
    /// Raises the level that the options and the settings come to, and never lowers it.
    pub least_level: Option<Level>,
    pub access: Access,
    pub cache_dir: Option<PathBuf>,
    pub file_times: FileTimes,
    /// How many runs may go side by side, if not one for each core.
    pub jobs: Option<NonZeroUsize>,
    pub keep: Vec<Keep>,
    /// A file of line coverage may be written from the answer.
    pub measures_every_line: bool,
    pub affected: bool,
    pub fail_fast: bool,
    pub reuse: bool,
    /// No run may speak for tests of another.
    pub whole_runs: bool,
    pub reviews: Reviews,
    /// The real paths of the files that the waivers were read from. The change may touch none of them.
    pub waiver_files: Vec<PathBuf>,
    /// What this command reads and writes is no part of the change, even inside the project.
    pub own_files: BTreeSet<Inode>,
}

pub struct Answer {
    pub report: Report,
    /// The clean git diff of what was judged.
    pub diff: Vec<u8>,
    /// What the verdict was made from, for merging with other machines' evidence.
    pub saved: SavedEvidence,
}
