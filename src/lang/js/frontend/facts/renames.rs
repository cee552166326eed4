//! Whether a file is there at run time.

use super::Changed;
use crate::analysis::outline::Outline;
use crate::analysis::rules::renames::Facts;

impl Facts for Changed<'_> {
    /// A file of nothing but types has an empty outline.
    fn is_erased(&self) -> bool {
        self.compared.candidate.is_empty(Outline::ROOT)
    }
}
