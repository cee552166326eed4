//! Merges the listed files with a commit, in memory.
//!
//! Even writing an object that a repository already has would update that object's time. So the merge is
//! made in a store of its own, into which only the files that both sides may have touched are copied.

use git2::{Commit, ObjectType, Odb, Repository, Tree};

use super::checkout::{Checkout, path_of};
use super::state::{self, Blob, State};
use super::stored::{self, Made};
use crate::model::{Mode, text};
use crate::support::control::Control;
use crate::support::error::{Error, Result};

pub struct Merge {
    pub state: State,
    pub made: Made,
}

/// Merges the checkout's state with `tip`, which the user called `name`. `bases` has at least one commit.
pub fn with_tip(
    checkout: &Checkout,
    repository: &Repository,
    bases: &[Commit],
    (tip, name): (&State, &str),
    control: &Control,
) -> Result<Merge> {
    let merger = Merger::new(checkout, repository, control)?;
    let state = match merger.merge(&merger.ancestor(bases)?, &checkout.state, tip)? {
        Outcome::Merged(state) => state,
        Outcome::Conflicts(paths) => {
            return Err(Error::new(format!("the change conflicts with {name} in {}", text::some_of(paths)))
                .cure(format!(
                    "Merge {name} into this branch, or leave out --merged to judge the branch alone."
                )));
        }
    };
    let mut made = Made::new();
    for (key, blob) in &state {
        if checkout.state.get(key) != Some(blob)
            && tip.get(key) != Some(blob)
            && let Ok(object) = merger.memory.find_blob(blob.id)
        {
            made.insert(blob.id, object.content().to_vec());
        }
    }
    Ok(Merge { state, made })
}

enum Outcome {
    Merged(State),
    Conflicts(Vec<String>),
}

struct Merger<'a> {
    checkout: &'a Checkout,
    repository: &'a Repository,
    /// The same repository, for its settings and attributes, with an empty store in memory.
    memory: Repository,
    control: &'a Control,
}

impl<'a> Merger<'a> {
    fn new(checkout: &'a Checkout, repository: &'a Repository, control: &'a Control) -> Result<Self> {
        let store = Odb::new()?;
        store.add_new_mempack_backend(1)?;
        let memory = Repository::open(&checkout.top)?;
        memory.set_odb(&store)?;
        Ok(Self { checkout, repository, memory, control })
    }

    /// Branches that were merged into each other have several merge bases, which git first merges into one.
    fn ancestor(&self, bases: &[Commit]) -> Result<State> {
        let mut ancestor = state::of_commit(self.repository, bases.first())?;
        for base in &bases[1..] {
            let common = self.repository.merge_base(bases[0].id(), base.id()).ok();
            let common = common.map(|id| self.repository.find_commit(id)).transpose()?;
            let common = state::of_commit(self.repository, common.as_ref())?;
            let other = state::of_commit(self.repository, Some(base))?;
            match self.merge(&common, &ancestor, &other)? {
                Outcome::Merged(merged) => ancestor = merged,
                // Against the older state, whatever the two sides settled differently is a conflict.
                Outcome::Conflicts(_) => ancestor = common,
            }
        }
        Ok(ancestor)
    }

    fn merge(&self, ancestor: &State, ours: &State, theirs: &State) -> Result<Outcome> {
        let mut merged = ours.clone();
        let mut contested = Vec::new();
        let mut changed = state::differences(ancestor, ours);
        changed.append(&mut state::differences(ancestor, theirs));
        for key in changed {
            // An added or deleted file may be half of a rename, so only a plain edit is settled here.
            match (ancestor.get(&key), ours.get(&key), theirs.get(&key)) {
                (Some(before), Some(_), Some(their)) if their == before => {}
                (Some(before), Some(our), Some(their)) if our == before => drop(merged.insert(key, *their)),
                _ => {
                    merged.remove(&key);
                    contested.push(key);
                }
            }
        }
        let tree = |state| self.tree(state, &contested);
        let index = self.memory.merge_trees(&tree(ancestor)?, &tree(ours)?, &tree(theirs)?, None)?;
        if index.has_conflicts() {
            return Ok(Outcome::Conflicts(Vec::from_iter(state::conflicts(&index)?)));
        }
        merged.extend(state::of_index(&index));
        Ok(Outcome::Merged(merged))
    }

    /// A tree in memory with those of a state's files that have these keys.
    fn tree(&self, state: &State, keys: &[Vec<u8>]) -> Result<Tree<'_>> {
        let files = || keys.iter().filter_map(|key| state.get_key_value(key));
        let store = self.memory.odb()?;
        for (key, blob) in files().filter(|(_, blob)| blob.mode != Mode::Submodule && !store.exists(blob.id))
        {
            self.control.check()?;
            store.write(ObjectType::Blob, &self.stored(key, *blob)?)?;
        }
        Ok(self.memory.find_tree(state::to_index(files())?.write_tree_to(&self.memory)?)?)
    }

    /// Uncommitted work is in the snapshot alone.
    fn stored(&self, key: &[u8], blob: Blob) -> Result<Vec<u8>> {
        let is_uncommitted =
            self.checkout.state.get(key) == Some(&blob) && !self.repository.odb()?.exists(blob.id);
        match self.checkout.entry(path_of(key)) {
            Some(entry) if is_uncommitted && blob.mode == Mode::Link => self.checkout.read(entry),
            Some(entry) if is_uncommitted => {
                Ok(stored::form(self.repository, key, &self.checkout.read(entry)?)?.into_owned())
            }
            _ => stored::read(self.repository, blob.id, key),
        }
    }
}
