//! `verdiff show`, `decide`, `merge` and `audit`: the commands that read stored files and run nothing.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::Args;

use super::deliver::Delivery;
use super::output;
use super::reviews::Reviewed;
use crate::commands::audit::{self, Trusted, envelope, stored};
use crate::commands::merge;
use crate::engine::policy::Allowance;
use crate::model::text;
use crate::project::settings::{Options, Settings};
use crate::render::{self, Format};
use crate::report;
use crate::support::error::{Error, Result};
use crate::support::store;

const AUDIT_FAILED: u8 = 1;

#[derive(Args)]
pub struct Show {
    /// A report, signed or not. Only `audit` checks signatures
    #[arg(value_name = "REPORT")]
    path: PathBuf,
    /// What to print
    #[arg(long, default_value = "text")]
    format: Format,
}

impl Show {
    pub fn run(self) -> Result<u8> {
        let (report, _) = stored::open(&self.path, &[]).map_err(|error| store::about(&self.path, error))?;
        output::print_report(&report, self.format).map(|()| 0)
    }
}

/// The policy, for a command that has no other settings.
#[derive(Args)]
#[command(next_help_heading = "Policy")]
struct PolicyFlags {
    /// Exit 0 despite findings of this kind. The verdict stays UNPROVEN
    #[arg(long, value_name = "CODE", value_parser = Allowance::parse)]
    allow: Vec<Allowance>,
    /// Exit 0 despite unproven statements, if this share of the changed ones is proven
    #[arg(long, value_name = "PERCENT")]
    min_proven: Option<f64>,
    /// Exit 0 only if a new or changed test fails without the change and passes with it
    #[arg(long)]
    require_failing_test: bool,
    #[command(flatten)]
    reviewed: Reviewed,
}

impl PolicyFlags {
    fn options(&self) -> Options {
        let Self { allow, min_proven, require_failing_test, .. } = self;
        let (allow, min_proven, require_failing_test) = (allow.clone(), *min_proven, *require_failing_test);
        Options { allow, min_proven, require_failing_test, ..Options::default() }
    }
}

#[derive(Args)]
#[command(
    after_help = "What the report's settings excused stays excused. Its approvals and waivers are replaced."
)]
pub struct Decide {
    /// A report, signed or not. Only `audit` checks signatures
    #[arg(value_name = "REPORT")]
    path: PathBuf,
    #[command(flatten)]
    policy: PolicyFlags,
    #[command(flatten)]
    delivery: Delivery,
}

impl Decide {
    pub fn run(self) -> Result<u8> {
        let Self { path, policy, delivery } = self;
        if delivery.sign.is_some() {
            return Err(Error::new(
                "decide signs nothing, because it cannot vouch for a report that it only read",
            )
            .cure("Give the approvals and --sign to `verdiff verify` or `verdiff merge`."));
        }
        delivery.prepare(&Vec::from_iter(policy.reviewed.files().chain([path.as_path()])), &[])?;
        let (mut report, _) = stored::open(&path, &[]).map_err(|error| store::about(&path, error))?;
        let settings = Settings::new(&policy.options(), None)?;
        report::policy::apply(&mut report, &settings.policy(&policy.reviewed.read()?))?;
        delivery.deliver(&report, None, None).map(|()| report.policy.exit_code)
    }
}

#[derive(Args)]
pub struct Merge {
    /// What `verify --evidence-out` wrote on each shard or interpreter
    #[arg(value_name = "FILE", required = true)]
    paths: Vec<PathBuf>,
    /// Give no verdict unless there are this many files, so that a shard which wrote none is noticed
    #[arg(long, visible_alias = "legs", value_name = "COUNT")]
    shards: Option<usize>,
    #[command(flatten)]
    policy: PolicyFlags,
    #[command(flatten)]
    delivery: Delivery,
}

impl Merge {
    pub fn run(self) -> Result<u8> {
        let Self { paths, shards, policy, delivery } = self;
        let inputs: Vec<&Path> = paths.iter().map(PathBuf::as_path).chain(policy.reviewed.files()).collect();
        let identities = paths.iter().map(|path| store::identity(path).unwrap_or_else(|| path.clone()));
        let given = BTreeSet::from_iter(identities).len();
        if let Some(shards) = shards.filter(|shards| *shards != given) {
            return Err(Error::new(format!(
                "expected {}, and got {given}",
                text::count(shards, "evidence file")
            ))
            .cure("Look at the log of the shard that wrote none."));
        }
        let key = delivery.prepare(&inputs, &[])?;
        let (report, merged) = merge::merge(&paths, &policy.options(), &policy.reviewed.read()?)?;
        delivery.deliver(&report, Some(&merged.case()), key.as_ref()).map(|()| report.policy.exit_code)
    }
}

#[derive(Args)]
#[command(after_help = "Exit codes: 0 passed, 1 a report is refused or a commit lacks one, 2 bad usage.")]
pub struct Audit {
    /// Reports, or folders of them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Refuse every report that this Ed25519 key did not sign. Repeat it to trust several
    #[arg(long, value_name = "PUBLIC.pem")]
    key: Vec<PathBuf>,
    /// List the commits after A, up to B along first parents, that have no SAFE report
    #[arg(long, value_name = "A..B")]
    range: Option<String>,
    /// Print JSON instead of text
    #[arg(long)]
    json: bool,
}

impl Audit {
    pub fn run(self) -> Result<u8> {
        let trusted = |path: &PathBuf| {
            Ok(Trusted { name: path.display().to_string(), key: envelope::public_key(path)? })
        };
        let keys: Vec<Trusted> = self.key.iter().map(trusted).collect::<Result<_>>()?;
        let audit = audit::audit(&self.paths, &keys, self.range.as_deref())?;
        if self.json { output::print_json(&audit) } else { output::print(&render::audit::audit(&audit)) }?;
        Ok(if audit.passed { 0 } else { AUDIT_FAILED })
    }
}
