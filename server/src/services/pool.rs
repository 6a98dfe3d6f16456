//! A bounded pool of threads for slow work, which keeps it off the async threads.

use std::sync::Arc;

use prometheus_client::metrics::gauge::Gauge;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use crate::{
    domain::error::{Error, Result},
    metrics::Metrics,
};

const QUEUED_PER_THREAD: usize = 64;

pub(super) struct Pool {
    threads: rayon_core::ThreadPool,
    places: Arc<Semaphore>,
    when_full: &'static str,
    queued: Gauge,
}

/// A place in a pool's queue.
pub(super) struct Ticket<'a> {
    pool: &'a Pool,
    place: OwnedSemaphorePermit,
}

impl Pool {
    /// It has a thread for each core. `when_full` is the message of the 503 for a full queue.
    pub(super) fn new(name: &'static str, when_full: &'static str, metrics: &Metrics) -> Self {
        let threads = rayon_core::ThreadPoolBuilder::new()
            .thread_name(move |_| name.into())
            .start_handler(|_| lower_priority())
            // The panic is already on standard error, and its caller gets a 500.
            .panic_handler(drop)
            .build()
            .expect("a process that has just started can start threads");
        let places = Arc::new(Semaphore::new(threads.current_num_threads() * QUEUED_PER_THREAD));
        Self { threads, places, when_full, queued: metrics.pool_gauge(name) }
    }

    pub(super) fn threads(&self) -> usize {
        self.threads.current_num_threads()
    }

    /// Refuses at once if the queue is full.
    pub(super) fn ticket(&self) -> Result<Ticket<'_>> {
        let place = self.places.clone().try_acquire_owned().map_err(|_| Error::Unavailable(self.when_full))?;
        Ok(Ticket { pool: self, place })
    }

    /// For work that has no rate limit. It refuses when the queue is half full, which leaves room for other work.
    pub(super) fn spare_ticket(&self) -> Result<Ticket<'_>> {
        if self.places.available_permits() <= self.threads() * QUEUED_PER_THREAD / 2 {
            return Err(Error::Unavailable(self.when_full));
        }
        self.ticket()
    }

    pub(super) async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        self.ticket()?.run(work).await
    }
}

impl Ticket<'_> {
    /// The work itself holds the place, so a caller that gives up does not free the place early.
    pub(super) async fn run<T: Send + 'static>(self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        let (done, outcome) = oneshot::channel();
        let (place, queued) = (self.place, self.pool.queued.clone());
        queued.inc();
        self.pool.threads.spawn(move || {
            let outcome = work();
            queued.dec();
            drop(place);
            drop(done.send(outcome));
        });
        outcome.await.map_err(|_| Error::Internal("work on a pool panicked".into()))
    }
}

/// Lowers this thread's priority, so that a move does not wait behind a search for a core.
fn lower_priority() {
    #[cfg(target_os = "linux")]
    if let Err(error) = rustix::process::setpriority_process(Some(rustix::thread::gettid()), 10) {
        tracing::debug!(%error, "cannot lower a pool thread's priority");
    }
}
