//! A bounded pool of threads for slow work, which keeps it off the async threads.

use std::{
    num::NonZero,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use prometheus_client::metrics::gauge::Gauge;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use crate::{
    domain::error::{Error, Result},
    metrics::Metrics,
};

pub(super) const QUEUED_PER_THREAD: usize = 64;
/// Long work yields its core this often. A low priority alone is not enough, since Linux may leave a move waiting behind
/// it until the scheduler's next tick, which takes some milliseconds.
pub(super) const YIELD_EVERY: Duration = Duration::from_micros(500);
/// While hints need its core, background work sleeps in steps of this length.
const NAP: Duration = Duration::from_micros(250);
/// It then works for a moment after this many steps, so that an endless stream of hints cannot stop it for good.
const MOST_NAPS: usize = 32;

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
    /// `when_full` is the message of the 503 for a full queue.
    pub(super) fn new(name: &'static str, threads: usize, when_full: &'static str, metrics: &Metrics) -> Self {
        let threads = rayon_core::ThreadPoolBuilder::new()
            .num_threads(threads)
            .thread_name(move |_| name.into())
            .start_handler(|_| lower_priority())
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
            // A task that panics must leave the count too.
            let outcome = catch_unwind(AssertUnwindSafe(work));
            queued.dec();
            drop(place);
            drop(done.send(outcome.ok()));
        });
        // The panic is already on standard error.
        outcome.await.ok().flatten().ok_or_else(|| Error::Internal("work on a pool panicked".into()))
    }
}

pub(super) fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

/// Makes a function for long work to call often. After each half millisecond of work, it calls `give_way`.
pub(super) fn now_and_then(mut give_way: impl FnMut()) -> impl FnMut() {
    let mut due = Instant::now() + YIELD_EVERY;
    move || {
        if Instant::now() >= due {
            give_way();
            due = Instant::now() + YIELD_EVERY;
        }
    }
}

/// Yields this thread's core, and sleeps while there are more pressing `searches` than `spare_cores` can take.
pub(super) fn give_way(searches: &Gauge, spare_cores: usize) {
    thread::yield_now();
    (0..MOST_NAPS).take_while(|_| searches.get() > spare_cores as i64).for_each(|_| thread::sleep(NAP));
}

/// Lowers this thread's priority, so that a move does not wait behind a search for a core.
pub(super) fn lower_priority() {
    #[cfg(target_os = "linux")]
    if let Err(error) = rustix::process::setpriority_process(Some(rustix::thread::gettid()), 10) {
        tracing::debug!(%error, "cannot lower a pool thread's priority");
    }
}
