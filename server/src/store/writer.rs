//! Group commit: gathers the writes of all games into one transaction and one sync.
//!
//! A batch commits as soon as the one before it has, with no timer, so a lone player waits for one sync and a
//! thousand players share one.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use tokio::sync::{mpsc, oneshot};
use tokio_util::task::TaskTracker;

use super::{
    Listener,
    database::Backend,
    lane::{Answer, Job, Lane, Write},
    record::PlainMove,
    sql::Db,
};
use crate::{
    clock::Clock,
    error::{Error, Result},
    metrics::CommitMetrics,
};

const NOT_SAVED: Error = Error::Unavailable("the database cannot save this now");

pub(super) struct Writer {
    moves: mpsc::Sender<Write>,
    jobs: mpsc::Sender<Write>,
    lanes: TaskTracker,
    pub(super) metrics: CommitMetrics,
}

impl Writer {
    pub(super) fn start(backend: &Arc<Backend>, clock: &Clock, listener: &Listener) -> Self {
        let (lanes, metrics) = (TaskTracker::new(), CommitMetrics::new());
        let start_lane = || Lane::start(backend.clone(), clock.clone(), listener.clone(), metrics.clone(), &lanes);
        let jobs = start_lane();
        // On PostgreSQL a job waits for other servers' jobs, and moves need not wait with it.
        let moves = if matches!(**backend, Backend::Postgres(_)) { start_lane() } else { jobs.clone() };
        Self { moves, jobs, lanes, metrics }
    }

    /// False if the game had moved on, and nothing was written.
    pub(super) async fn play(&self, plain: PlainMove) -> Result<bool> {
        let (answer, answered) = oneshot::channel();
        self.moves.send(Write::Move(plain, answer)).await.map_err(|_| NOT_SAVED)?;
        answered.await.map_err(|_| NOT_SAVED)
    }

    pub(super) async fn run<T: Send + 'static>(
        &self,
        job: impl for<'a> FnOnce(&'a mut Db) -> BoxFuture<'a, Result<T>> + Send + 'static,
    ) -> Result<T> {
        let (answer, answered) = oneshot::channel();
        let job: Job = Box::new(|db| {
            Box::pin(async {
                match job(db).await {
                    Err(error @ (Error::Database(_) | Error::Internal(_))) => Err(error),
                    outcome => Ok(Box::new(|| drop(answer.send(outcome))) as Answer),
                }
            })
        });
        self.jobs.send(Write::Job(job)).await.map_err(|_| NOT_SAVED)?;
        answered.await.map_err(|_| NOT_SAVED)?
    }

    pub(super) async fn stop(&self) {
        for lane in [&self.moves, &self.jobs] {
            drop(lane.send(Write::Stop).await);
        }
        self.lanes.close();
        self.lanes.wait().await;
    }
}
