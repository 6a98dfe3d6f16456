//! Group commit: gathers the writes of all games into one transaction and one sync.
//!
//! A batch commits as soon as the one before it has, with no timer, so a lone player waits for one sync and a
//! thousand players share one.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::future::BoxFuture;
use tokio::sync::{mpsc, oneshot};
use tokio_util::task::TaskTracker;

use super::{
    Event, Listener,
    database::Backend,
    events, postgres,
    record::PlainMove,
    sql::{Connection, Db},
    sqlite,
};
use crate::{
    clock::Clock,
    error::{Error, Result},
    metrics::CommitMetrics,
};

pub(super) const MAX_BATCH: usize = 512;
const GATHERING_ROUNDS: usize = 4;
/// Past this the database is taken to be gone, though it has not said so.
const BATCH_TIMEOUT: Duration = Duration::from_secs(60);
/// An idle lane hands its connection back to the pool, which checks it before it is used again.
const IDLE: Duration = Duration::from_secs(1);
const NOT_SAVED: Error = Error::Unavailable("the database cannot save this now");

/// Answers a job's caller. It runs only after the commit, refusals included: one may rest on a neighbour's write.
type Answer = Box<dyn FnOnce() + Send>;
type Job = Box<dyn for<'a> FnOnce(&'a mut Db) -> BoxFuture<'a, Result<Answer>> + Send>;

enum Write {
    Move(PlainMove, oneshot::Sender<bool>),
    Job(Job),
    Stop,
}

pub(super) struct Writer {
    moves: mpsc::Sender<Write>,
    jobs: mpsc::Sender<Write>,
    lanes: TaskTracker,
    pub(super) metrics: CommitMetrics,
}

impl Writer {
    pub(super) fn start(backend: &Arc<Backend>, clock: &Clock, listener: &Listener) -> Self {
        let (lanes, metrics) = (TaskTracker::new(), CommitMetrics::new());
        let start_lane = || {
            let (sender, queue) = mpsc::channel(8 * MAX_BATCH);
            let (backend, clock, listener) = (backend.clone(), clock.clone(), listener.clone());
            lanes.spawn(Lane { backend, clock, listener, metrics: metrics.clone(), db: None }.run(queue));
            sender
        };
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

/// Lets the tasks that are already runnable add their writes, which spares them a sync of their own. It waits for
/// nothing that has yet to arrive.
async fn gather(queue: &mut mpsc::Receiver<Write>, batch: &mut Vec<Write>) {
    for _ in 0..GATHERING_ROUNDS {
        tokio::task::yield_now().await;
        let had = batch.len();
        batch.extend(std::iter::from_fn(|| queue.try_recv().ok()).take(MAX_BATCH - had));
        if batch.len() == had {
            break;
        }
    }
}

/// One queue of writes and the connection that commits them.
struct Lane {
    backend: Arc<Backend>,
    clock: Clock,
    listener: Listener,
    metrics: CommitMetrics,
    db: Option<Db>,
}

impl Lane {
    async fn run(mut self, mut queue: mpsc::Receiver<Write>) {
        let mut batch = Vec::new();
        let mut failing = false;
        loop {
            match tokio::time::timeout(IDLE, queue.recv_many(&mut batch, MAX_BATCH)).await {
                Ok(0) => return,
                Ok(_) => {}
                Err(_) => {
                    self.db = None;
                    continue;
                }
            }
            gather(&mut queue, &mut batch).await;
            let (mut moves, mut jobs) = (Vec::with_capacity(batch.len()), Vec::new());
            for write in batch.drain(..) {
                match write {
                    Write::Move(plain, answer) => moves.push((plain, answer)),
                    Write::Job(job) => jobs.push(job),
                    Write::Stop => queue.close(),
                }
            }
            let (start, writes) = (Instant::now(), moves.len() + jobs.len());
            if writes == 0 {
                continue;
            }
            // A failed batch drops its answers, which each caller reads as "not saved".
            let outcome = tokio::time::timeout(BATCH_TIMEOUT, self.commit(moves, jobs)).await;
            match outcome.unwrap_or(Err(Error::Unavailable("the database does not answer"))) {
                Ok(()) => {
                    self.metrics.committed(writes, start.elapsed());
                    if std::mem::take(&mut failing) {
                        tracing::info!("the database takes writes again");
                    }
                }
                Err(error) => {
                    self.metrics.failed();
                    if let Some(db) = self.db.take() {
                        db.abandon();
                    }
                    if !std::mem::replace(&mut failing, true) {
                        tracing::error!(%error, "cannot write; changes get 503 until a write succeeds");
                    }
                }
            }
        }
    }

    async fn commit(&mut self, mut moves: Vec<(PlainMove, oneshot::Sender<bool>)>, jobs: Vec<Job>) -> Result<()> {
        let db = match &mut self.db {
            Some(db) => db,
            none => none.insert(self.backend.writer().await?),
        };
        // Moves alone are one statement, which is its own transaction.
        let has_jobs = !jobs.is_empty();
        if has_jobs {
            db.begin_write().await?;
        }

        // Of two moves in one game, the first is tried and the second loses.
        moves.sort_by_key(|(plain, _)| plain.game);
        let tried = moves.chunk_by(|a, b| a.0.game == b.0.game).map(|rivals| &rivals[0].0).collect::<Vec<_>>();
        let mut written = match db.connection() {
            _ if tried.is_empty() => Vec::new(),
            Connection::Sqlite(connection) => sqlite::write_moves(connection, &tried).await?,
            Connection::Postgres(connection) => postgres::write_moves(connection, &tried).await?,
        };
        written.sort_unstable();

        let mut answers = Vec::with_capacity(jobs.len());
        for job in jobs {
            answers.push(job(db).await?);
        }
        let mut news = std::mem::take(&mut db.events);
        news.sort_unstable();
        news.dedup();
        let recorded = events::record(db, &news, self.clock.now()).await?;
        if has_jobs {
            db.commit().await?;
        }

        let saved = news.iter().filter_map(|event| if let Event::Saved(game) = event { Some(*game) } else { None });
        self.backend.nudge(written.iter().copied().chain(saved), recorded);
        news.into_iter().for_each(|event| (self.listener)(event));
        let mut written = written.into_iter().peekable();
        for (plain, answer) in moves {
            let _ = answer.send(written.next_if_eq(&plain.game).is_some());
        }
        answers.into_iter().for_each(|answer| answer());

        if matches!(&*self.backend, Backend::Sqlite(sqlite) if sqlite.wal_needs_truncating()) {
            sqlite::truncate_wal(db).await?;
        }
        Ok(())
    }
}
