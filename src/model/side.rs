//! The two sides of a change, and values that exist once for each.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

/// The project without the change, or with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Side {
    Base,
    Candidate,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Base, Self::Candidate];

    pub fn other(self) -> Self {
        match self {
            Self::Base => Self::Candidate,
            Self::Candidate => Self::Base,
        }
    }
}

/// One value for each side. Name the field where the side is known, and index by [`Side`] where it is not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PerSide<T> {
    pub base: T,
    pub candidate: T,
}

impl<T> PerSide<T> {
    pub fn from_fn(mut value_on: impl FnMut(Side) -> T) -> Self {
        Self { base: value_on(Side::Base), candidate: value_on(Side::Candidate) }
    }

    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> PerSide<U> {
        PerSide { base: convert(self.base), candidate: convert(self.candidate) }
    }

    pub fn as_ref(&self) -> PerSide<&T> {
        PerSide { base: &self.base, candidate: &self.candidate }
    }
}

impl<T> Index<Side> for PerSide<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        match side {
            Side::Base => &self.base,
            Side::Candidate => &self.candidate,
        }
    }
}

impl<T> IndexMut<Side> for PerSide<T> {
    fn index_mut(&mut self, side: Side) -> &mut T {
        match side {
            Side::Base => &mut self.base,
            Side::Candidate => &mut self.candidate,
        }
    }
}
