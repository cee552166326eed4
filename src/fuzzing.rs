//! What the fuzz targets in `fuzz/` call.

use std::thread;

use crate::lang::analyse_in_memory;
use crate::model::Level;
use crate::support::limits;

/// This line parts the input's files.
const DIVIDER: &str = "\n====\n";

/// Analyses a change that the input describes: the base's and the candidate's version of `source`, then those
/// of `test`. Where the input ends early, the rest is empty.
pub fn analyse(input: &str, source: &str, test: &str) {
    let mut texts = input.split(DIVIDER);
    let [base_source, candidate_source, base_test, candidate_test] =
        std::array::from_fn(|_| texts.next().unwrap_or(""));
    let base = [(source, base_source), (test, base_test)];
    let candidate = [(source, candidate_source), (test, candidate_test)];
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(limits::STACK_BYTES);
        let work = || drop(analyse_in_memory(&base, &candidate, Level::Asserted));
        builder.spawn_scoped(scope, work).expect("a thread starts");
    });
}
