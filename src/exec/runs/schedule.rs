//! Spreads jobs over threads.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;

use crate::support::error::{Error, Result};
use crate::support::limits;

/// Does the jobs in order, `threads` at a time, and returns a result for each. After an error, none starts.
pub fn side_by_side<Job: Sync, Done: Send + Sync>(
    jobs: &[Job],
    threads: usize,
    work: impl Fn(&Job) -> Result<Done> + Sync,
) -> Result<Vec<Done>> {
    let next = AtomicUsize::new(0);
    let has_failed = AtomicBool::new(false);
    let results: Vec<OnceLock<Result<Done>>> = jobs.iter().map(|_| OnceLock::new()).collect();
    let take_jobs = || {
        while !has_failed.load(Ordering::Relaxed) {
            let number = next.fetch_add(1, Ordering::Relaxed);
            let Some(job) = jobs.get(number) else { break };
            if results[number].get_or_init(|| work(job)).is_err() {
                has_failed.store(true, Ordering::Relaxed);
            }
        }
    };
    thread::scope(|scope| {
        // Preparing a run walks syntax trees, which takes as much stack as the analysis did.
        let start = |_| {
            thread::Builder::new().stack_size(limits::STACK_BYTES).spawn_scoped(scope, take_jobs).map(drop)
        };
        (0..threads.min(jobs.len())).try_for_each(start)
    })
    .map_err(|error| Error::new(format!("cannot start a thread: {error}")))?;
    // A job lacks a result only if an earlier one gave an error, which is then returned.
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
