//! The group commit, which saves the writes of many requests in one transaction with one sync to disk.
//!
//! A batch commits as soon as the one before it has, with no timer. So a lone player waits for one sync, and a thousand
//! players share one.

use std::sync::Arc;

use tokio::sync::{mpsc, oneshot};
use tokio_util::task::TaskTracker;

use super::{
    backend::Backend,
    batch::{self, Statements},
    plain_move::PlainMove,
    queue::{Queue, Write},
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

pub(super) struct Writer {
    moves: mpsc::Sender<Write>,
    compound: mpsc::Sender<Write>,
    queues: TaskTracker,
    pub(super) metrics: CommitMetrics,
}

impl Writer {
    pub(super) fn start(backend: &Arc<Backend>, clock: &Clock, listener: &Listener) -> Self {
        let (queues, metrics) = (TaskTracker::new(), CommitMetrics::new());
        let start_queue = || Queue::start(backend.clone(), clock.clone(), listener.clone(), metrics.clone(), &queues);
        let compound = start_queue();
        // On PostgreSQL a compound write waits for those of other servers, so moves get a queue of their own.
        let moves = if backend.postgres().is_some() { start_queue() } else { compound.clone() };
        Self { moves, compound, queues, metrics }
    }

    pub(super) async fn write_move(&self, plain: PlainMove) -> Result<bool> {
        let (reply, outcome) = oneshot::channel();
        self.moves.send(Write::Move(plain, reply)).await.map_err(|_| NOT_SAVED)?;
        outcome.await.map_err(|_| NOT_SAVED)
    }

    pub(super) async fn write<T: Send + 'static>(&self, statements: impl Statements<T>) -> Result<T> {
        let (reply, outcome) = oneshot::channel();
        self.compound.send(Write::Compound(batch::compound(statements, reply))).await.map_err(|_| NOT_SAVED)?;
        outcome.await.map_err(|_| NOT_SAVED)?
    }

    pub(super) async fn stop(&self) {
        for queue in [&self.moves, &self.compound] {
            drop(queue.send(Write::Stop).await);
        }
        self.queues.close();
        self.queues.wait().await;
    }
}
