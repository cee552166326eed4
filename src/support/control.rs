//! How the caller of a verification watches it and stops it.

use std::future::Future;
use std::sync::Arc;

use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use crate::support::error::{Error, Result};
use crate::support::limits;

/// A callback that is given one line of text on what verdiff is doing now.
pub type Progress = Arc<dyn Fn(&str) + Send + Sync>;

#[derive(Clone)]
pub struct Control {
    pub cancel: CancellationToken,
    pub progress: Option<Progress>,
    runtime: Handle,
}

impl Control {
    /// Runs blocking work on a thread of its own, while the caller's runtime drives its processes.
    pub async fn supervise<T: Send + 'static>(
        cancel: CancellationToken,
        progress: Option<Progress>,
        work: impl FnOnce(&Control) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let control = Self { cancel, progress, runtime: Handle::current() };
        on_own_thread(move || work(&control))?.await.map_err(|_| panicked())?
    }

    /// Fails if the caller has asked to stop. Long loops call this on every turn.
    pub fn check(&self) -> Result<()> {
        if self.cancel.is_cancelled() { Err(interrupted()) } else { Ok(()) }
    }

    /// Runs work that cannot be interrupted on a thread of its own, and stops waiting for it when the caller
    /// asks to stop. The thread then runs on unobserved, so the work must only read.
    pub fn abandon_on_cancel<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let receiver = on_own_thread(work)?;
        match self.block_on(self.cancel.run_until_cancelled(receiver)) {
            Some(outcome) => outcome.map_err(|_| panicked())?,
            None => Err(interrupted()),
        }
    }

    pub fn say(&self, line: &str) {
        if let Some(progress) = &self.progress {
            progress(line);
        }
    }

    /// A copy whose progress lines start with `place`, such as "commit 2 of 20".
    pub fn within(&self, place: String) -> Self {
        let within =
            |outer: Progress| Arc::new(move |line: &str| outer(&format!("{place} · {line}"))) as Progress;
        Self { progress: self.progress.clone().map(within), ..self.clone() }
    }

    pub fn block_on<T>(&self, future: impl Future<Output = T>) -> T {
        self.runtime.block_on(future)
    }
}

fn on_own_thread<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<oneshot::Receiver<T>> {
    let (sender, receiver) = oneshot::channel();
    let thread = std::thread::Builder::new().stack_size(limits::STACK_BYTES);
    let started = thread.spawn(move || drop(sender.send(work())));
    started.map_err(|error| Error::new(format!("cannot start a thread: {error}")))?;
    Ok(receiver)
}

fn interrupted() -> Error {
    Error::new("interrupted")
}

fn panicked() -> Error {
    Error::new("verdiff has a bug, shown above, and gives no verdict")
}
