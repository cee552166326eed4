//! How the caller of a verification watches it and stops it.

use std::future::Future;
use std::sync::Arc;

use tokio::runtime::Handle;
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
        let (sender, receiver) = tokio::sync::oneshot::channel();
        let thread = std::thread::Builder::new().stack_size(limits::STACK_BYTES);
        let started = thread.spawn(move || drop(sender.send(work(&control))));
        started.map_err(|error| Error::new(format!("cannot start a thread: {error}")))?;
        receiver.await.map_err(|_| Error::new("verdiff has a bug, shown above, and gives no verdict"))?
    }

    /// Fails if the caller has asked to stop. Long loops call this on every turn.
    pub fn check(&self) -> Result<()> {
        if self.cancel.is_cancelled() { Err(Error::new("interrupted")) } else { Ok(()) }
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
