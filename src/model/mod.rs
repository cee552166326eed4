//! The data that the other layers pass to each other. It imports none of them, and does no I/O.

mod analysis;
mod broken_use;
mod change;
mod evidence;
mod finding;
mod globs;
mod hash;
mod mutant;
mod obligation;
mod observation;
mod piece;
mod request;
mod scope;
mod side;
mod site;
mod test_body;
mod test_code;
mod test_edit;
mod test_result;
mod unprobed;
mod verdict;

pub mod paths;
pub mod text;

pub use analysis::*;
pub use broken_use::*;
pub use change::*;
pub use evidence::*;
pub use finding::*;
pub use globs::*;
pub use hash::*;
pub use mutant::*;
pub use obligation::*;
pub use observation::*;
pub use piece::*;
pub use request::*;
pub use scope::*;
pub use side::*;
pub use site::*;
pub use test_body::*;
pub use test_code::*;
pub use test_edit::*;
pub use test_result::*;
pub use unprobed::*;
pub use verdict::*;
