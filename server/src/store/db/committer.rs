//! Commits batches of writes, and tells their callers and everyone who listens.
//!
//! If a write in a batch fails, the batch is rolled back and its halves are tried apart, until that write is alone. So
//! a write fails only its own caller. Savepoints would cost every write a statement, and would not be enough: once
//! SQLite has met a damaged page, it refuses to commit that transaction at all.

use std::{
    panic::AssertUnwindSafe,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Instant,
};

use futures_util::FutureExt;

use super::{
    backend::Backend,
    batch::{Attempt, Batch, Changes},
    connection::{Connection, Db},
    error::{DbError, Result},
};
use crate::{
    clock::Clock,
    domain::{
        error::Error,
        event::{Event, Listener},
    },
    metrics::CommitMetrics,
};

pub(super) struct Committer {
    pub(super) backend: Arc<Backend>,
    clock: Clock,
    listener: Listener,
    pub(super) metrics: CommitMetrics,
    /// Whether a write has failed, and none has been saved since.
    has_failed: AtomicBool,
}

impl Committer {
    pub(super) fn new(backend: Arc<Backend>, clock: Clock, listener: Listener) -> Self {
        Self { backend, clock, listener, metrics: CommitMetrics::new(), has_failed: AtomicBool::new(false) }
    }

    pub(super) fn has_failed(&self) -> bool {
        self.has_failed.load(Ordering::Relaxed)
    }

    /// It uses the connection in `db`, or gets one, and leaves it there unless its state is in doubt.
    pub(super) async fn save(&self, batch: Batch, db: &mut Option<Db>) {
        // A failure drops the replies that are left, which each caller reads as "perhaps not saved".
        let outcome = AssertUnwindSafe(self.save_in_halves(batch, db)).catch_unwind().await;
        if let Err(error) = outcome.unwrap_or_else(|_| Err(DbError::Bug("a commit panicked".into()))) {
            self.fail(&error, db);
        }
    }

    async fn save_in_halves(&self, batch: Batch, slot: &mut Option<Db>) -> Result<()> {
        let mut batches = vec![batch];
        while let Some(mut batch) = batches.pop() {
            let start = Instant::now();
            let db = match slot {
                Some(db) => db,
                None => slot.insert(self.backend.writer().await?),
            };
            match batch.attempt(db, self.clock.now()).await? {
                Attempt::Committed(changes) => {
                    if changes.has_written {
                        self.metrics.committed(batch.len(), start.elapsed());
                        if self.has_failed.swap(false, Ordering::Relaxed) {
                            tracing::info!("a write has been saved since the last failure");
                        }
                    }
                    self.announce(&changes);
                    batch.answer(changes.moved);
                }
                Attempt::RolledBack(_) if batch.len() > 1 => {
                    let later = batch.split();
                    batches.extend([later, batch]);
                }
                // The fault may lie with the connection, such as one to a server that has become read-only.
                Attempt::RolledBack(Error::Database(cause)) => self.fail(&DbError::Statement(cause), slot),
                Attempt::RolledBack(error) => {
                    if error.is_failure() {
                        self.metrics.failed();
                    }
                    batch.answer(Vec::new());
                }
            }
        }
        Ok(())
    }

    /// Tells this server's listener, and any other servers, what has been committed.
    fn announce(&self, Changes { moved, events, has_logged, .. }: &Changes) {
        if let Some(postgres) = self.backend.postgres() {
            let saved =
                events.iter().filter_map(|event| if let Event::Saved(game) = event { Some(game) } else { None });
            postgres.notifications.announce(moved.iter().chain(saved).copied(), *has_logged);
        }
        events.iter().for_each(|&event| (self.listener)(event));
    }

    /// On PostgreSQL the next batch gets a new connection. SQLite's stays open, as no file descriptor may be left to
    /// open it again.
    fn fail(&self, error: &DbError, db: &mut Option<Db>) {
        self.metrics.failed();
        if let (Some(mut db), Some(postgres)) = (db.take(), self.backend.postgres()) {
            if let Connection::Postgres(lent) = db.connection() {
                lent.abandon();
            }
            postgres.writers.drop_idle();
        }
        if !self.has_failed.swap(true, Ordering::Relaxed) {
            tracing::error!(%error, "a write has failed; further failures are logged once a write has been saved");
        }
    }
}
