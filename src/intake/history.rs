//! Reads a change from git: the user's own work, or a commit, against a commit before it.

use git2::{Commit, Repository};

use super::checkout::Checkout;
use super::source::{Against, Work};
use super::state::{self, State};
use super::stored::{Made, Unpacker};
use super::worktree::Edits;
use super::{Intake, compare, git, merge, settings_file, switch};
use crate::model::PerSide;
use crate::support::control::Control;
use crate::support::error::{Error, Result};

pub fn local(checkout: &mut Checkout, work: Work, against: &Against, control: &Control) -> Result<Intake> {
    let repository = repository(checkout)?;
    let head = git::head(&repository)?;
    let mut reading =
        Reading { checkout, repository: &repository, control, notes: Vec::new(), made: Made::new() };
    let (base, settings_commit) = match against {
        Against::Head => {
            reading.take(work)?;
            if !git::merge_heads(&repository)?.is_empty() {
                reading.notes.push(MERGE_IN_PROGRESS.to_owned());
            }
            (head.clone(), head.clone())
        }
        Against::MergeBase(name) | Against::Tip(name) => {
            let tip = git::resolve(&repository, name)?;
            let bases = git::merge_bases(&repository, &tip, name)?;
            reading.take(work)?;
            let has_moved = bases[0].id() != tip.id();
            if has_moved && matches!(against, Against::Tip(_)) {
                reading.merge(&bases, &tip, name)?;
                (Some(tip.clone()), Some(tip))
            } else {
                reading.notes.extend(has_moved.then(|| moved_note(name)));
                (bases.into_iter().next(), Some(tip))
            }
        }
    };
    let settings =
        settings_commit.map(|commit| settings_file::in_commit(reading.checkout, &repository, &commit));
    reading.finish(base.as_ref(), head.as_ref(), settings.transpose()?.flatten())
}

const MERGE_IN_PROGRESS: &str = "A merge is in progress, so the change includes the commits that it brings in. \
    To judge only this branch's own work, give --base MERGE_HEAD.";

fn moved_note(name: &str) -> String {
    format!(
        "{name} has moved since this branch left it, and the branch was judged without its new commits. To judge the merge, give --merged."
    )
}

pub fn commit(checkout: &mut Checkout, name: &str, control: &Control) -> Result<Intake> {
    let repository = repository(checkout)?;
    let commit = git::resolve(&repository, name)?;
    let parent = git::parent(&commit)?;
    let settings = settings_file::on_disk(checkout)?;
    let mut reading =
        Reading { checkout, repository: &repository, control, notes: Vec::new(), made: Made::new() };
    reading.replace_working_tree(state::of_commit(&repository, Some(&commit))?)?;
    reading.finish(parent.as_ref(), Some(&commit), settings)
}

fn repository(checkout: &Checkout) -> Result<Repository> {
    checkout.repository()?.ok_or_else(|| {
        Error::new("this folder is in no git repository, so there is nothing to compare it with")
            .cure("Give the change as a diff: verdiff verify --diff FILE")
    })
}

/// Turns the listing of the checkout into the candidate, step by step.
struct Reading<'a> {
    checkout: &'a mut Checkout,
    repository: &'a Repository,
    control: &'a Control,
    notes: Vec<String>,
    made: Made,
}

impl Reading<'_> {
    fn take(&mut self, work: Work) -> Result<()> {
        if work == Work::Staged {
            return self.replace_working_tree(state::staged(self.repository, &self.checkout.top)?);
        }
        let edits = Edits::find(self.checkout, Some(self.repository), self.control)?;
        edits.check_size(self.checkout, self.repository)?;
        edits.record(self.checkout, Some(self.repository), self.control)
    }

    fn replace_working_tree(&mut self, target: State) -> Result<()> {
        Edits::find(self.checkout, Some(self.repository), self.control)?.disregard(self.checkout)?;
        self.switch(target)
    }

    fn merge(&mut self, bases: &[Commit], tip: &Commit, name: &str) -> Result<()> {
        let tip = state::of_commit(self.repository, Some(tip))?;
        let merge = merge::with_tip(self.checkout, self.repository, bases, (&tip, name), self.control)?;
        self.made = merge.made;
        self.switch(merge.state)
    }

    fn switch(&mut self, target: State) -> Result<()> {
        let unpacker = Unpacker::new(self.repository, &target, self.made.clone())?;
        self.notes.extend(switch::to(self.checkout, target, &unpacker, self.control)?);
        Ok(())
    }

    fn finish(
        self,
        base: Option<&Commit>,
        head: Option<&Commit>,
        settings: Option<Vec<u8>>,
    ) -> Result<Intake> {
        let unpacker = Unpacker::new(self.repository, &self.checkout.state, self.made)?;
        let committed = state::of_commit(self.repository, base)?;
        let (mut change, base_state) =
            compare::with_base(self.checkout, &committed, &unpacker, self.control)?;
        change.notes.extend(self.notes);
        Ok(Intake {
            change,
            trees: PerSide {
                base: state::tree_id(&base_state)?,
                candidate: state::tree_id(&self.checkout.state)?,
            },
            settings,
            base_commit: base.map(|commit| commit.id().to_string()),
            head_commit: head.map(|commit| commit.id().to_string()),
        })
    }
}
