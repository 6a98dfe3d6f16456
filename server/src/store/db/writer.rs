//! The group commit, which saves the writes of many requests in one transaction with one sync to disk.
//!
//! A batch commits as soon as the one before it has, with no timer. So a lone player waits for one sync, and a thousand
//! players share one.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::{
    sync::{mpsc, oneshot},
    time,
};
use tokio_util::task::TaskTracker;

use super::{
    access::Access,
    backend::Backend,
    batch::{self, Statements},
    committer::Committer,
    lock::{Locks, Turns},
    plain_move::PlainMove,
    postgres::COMPOUND_WRITERS,
    queue::{MAX_BATCH, Queue, Queued, Write},
};
use crate::{
    clock::Clock,
    domain::{
        error::{Error, Result},
        event::Listener,
    },
    metrics::CommitMetrics,
};

const NOT_SAVED: Error = Error::Unavailable("the database cannot save this now");

/// How long a server's write may wait for its locks and for a place in a batch. An admin command's may wait longer.
const SERVER_PATIENCE: Duration = Duration::from_secs(15);
const COMMAND_PATIENCE: Duration = Duration::from_secs(600);
/// A write has at most four locks, and PostgreSQL has room for 64 in the average transaction, by default. Most of the
/// connections that it counts on take hardly any.
const COMPOUND_BATCH: usize = 64;

pub(super) struct Writer {
    moves: mpsc::Sender<Queued>,
    compound: mpsc::Sender<Queued>,
    /// SQLite needs none.
    turns: Option<Turns>,
    patience: Duration,
    committer: Arc<Committer>,
    running: TaskTracker,
}

impl Writer {
    pub(super) fn start(backend: &Arc<Backend>, clock: &Clock, listener: &Listener) -> Self {
        let committer = Arc::new(Committer::new(backend.clone(), clock.clone(), listener.clone()));
        let (running, (moves, queue)) = (TaskTracker::new(), Queue::new(committer.clone()));
        let (compound, turns) = if backend.postgres().is_some() {
            // A compound write takes several round trips and may wait for a lock, so moves have a queue of their own.
            running.spawn(queue.run_as_tasks(1, MAX_BATCH, running.clone()));
            let (compound, queue) = Queue::new(committer.clone());
            running.spawn(queue.run_as_tasks(COMPOUND_WRITERS, COMPOUND_BATCH, running.clone()));
            (compound, Some(Turns::default()))
        } else {
            queue.run_on_own_thread(&running);
            (moves.clone(), None)
        };
        let patience = if backend.access == Access::Serve { SERVER_PATIENCE } else { COMMAND_PATIENCE };
        Self { moves, compound, turns, patience, committer, running }
    }

    pub(super) fn metrics(&self) -> &CommitMetrics {
        &self.committer.metrics
    }

    /// Whether a write has failed, and none has been saved since.
    pub(super) fn has_failed(&self) -> bool {
        self.committer.has_failed()
    }

    pub(super) async fn write_move(&self, plain: PlainMove) -> Result<bool> {
        let (reply, outcome) = oneshot::channel();
        self.moves.send((Write::Move(plain, reply), Instant::now() + self.patience)).await.map_err(|_| NOT_SAVED)?;
        outcome.await.map_err(|_| NOT_SAVED)
    }

    pub(super) async fn write<T: Send + 'static>(&self, locks: Locks, statements: impl Statements<T>) -> Result<T> {
        let deadline = Instant::now() + self.patience;
        loop {
            let mut held = None;
            if let Some(turns) = &self.turns {
                let turn = time::timeout_at(deadline.into(), turns.wait(&locks)).await.map_err(|_| NOT_SAVED)?;
                held = Some((locks.clone(), turn));
            }
            let (reply, outcome) = oneshot::channel();
            let write = Write::Compound(batch::compound(held, statements.clone(), reply));
            self.compound.send((write, deadline)).await.map_err(|_| NOT_SAVED)?;
            if let Some(outcome) = outcome.await.map_err(|_| NOT_SAVED)? {
                return outcome;
            }
            // Two processes that each got one of two locks must not try again at the same instant.
            time::sleep(Duration::from_millis(rand::random_range(1..20))).await;
        }
    }

    pub(super) async fn stop(&self) {
        for queue in [&self.moves, &self.compound] {
            drop(queue.send((Write::Stop, Instant::now())).await);
        }
        self.running.close();
        self.running.wait().await;
    }
}
