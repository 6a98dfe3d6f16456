//! One queue of writes, and the loop that commits them a batch at a time.
//!
//! If a write in a batch fails, the batch is rolled back and its halves are tried apart, until that write is alone. So
//! a write fails only its own caller. Savepoints would cost every write a statement, and would not be enough: once
//! SQLite has met a damaged page, it refuses to commit that transaction at all.

use std::{
    panic::AssertUnwindSafe,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use futures_util::FutureExt;
use tokio::{
    runtime::Handle,
    sync::{mpsc, oneshot},
    time,
};
use tokio_util::task::TaskTracker;

use super::{
    backend::Backend,
    batch::{Attempt, Batch, Changes, Compound},
    connection::Db,
    error::{DbError, Result},
    plain_move::PlainMove,
};
use crate::{
    clock::Clock,
    domain::{
        error::Error,
        event::{Event, Listener},
    },
    metrics::CommitMetrics,
};

const MAX_BATCH: usize = 512;
const GATHERING_ROUNDS: usize = 4;
/// If a batch takes longer than this, PostgreSQL is taken to be gone, though the connection has not broken.
const BATCH_TIMEOUT: Duration = Duration::from_secs(60);
/// A queue that is idle for this long returns its PostgreSQL connection to the pool, which checks it before reuse.
const IDLE: Duration = Duration::from_secs(1);

pub(super) enum Write {
    Move(PlainMove, oneshot::Sender<bool>),
    Compound(Box<dyn Compound>),
    /// Closes the queue. The writes that are already in it are still saved.
    Stop,
}

pub(super) struct Queue {
    waiting: mpsc::Receiver<Write>,
    taken: Vec<Write>,
    backend: Arc<Backend>,
    clock: Clock,
    listener: Listener,
    metrics: CommitMetrics,
    db: Option<Db>,
    is_failing: bool,
}

impl Queue {
    /// Returns the sender that fills the queue. `running` counts it until it has ended and released its connection.
    pub(super) fn start(
        backend: Arc<Backend>,
        clock: Clock,
        listener: Listener,
        metrics: CommitMetrics,
        running: &TaskTracker,
    ) -> mpsc::Sender<Write> {
        let (sender, waiting) = mpsc::channel(8 * MAX_BATCH);
        let queue = Self { waiting, taken: Vec::new(), backend, clock, listener, metrics, db: None, is_failing: false };
        if queue.backend.postgres().is_some() {
            running.spawn(queue.run_as_task());
        } else {
            let (runtime, token) = (Handle::current(), running.token());
            let run = move || {
                runtime.block_on(queue.run_on_own_thread());
                drop(token);
            };
            let started = thread::Builder::new().name("writer".into()).spawn(run);
            started.expect("a process that has just started can start threads");
        }
        sender
    }

    /// For SQLite, whose statements block.
    async fn run_on_own_thread(mut self) {
        while self.waiting.recv_many(&mut self.taken, MAX_BATCH).await > 0 {
            self.save_taken().await;
        }
    }

    /// For PostgreSQL.
    async fn run_as_task(mut self) {
        loop {
            match time::timeout(IDLE, self.waiting.recv_many(&mut self.taken, MAX_BATCH)).await {
                Ok(0) => return,
                Ok(_) => {
                    self.gather().await;
                    if time::timeout(BATCH_TIMEOUT, self.save_taken()).await.is_err() {
                        self.fail(&DbError::Unavailable("the database does not answer"));
                    }
                }
                Err(_) => self.db = None,
            }
        }
    }

    /// Lets the tasks that are ready to run add their writes, which saves them a commit of their own. It does not wait
    /// for requests that have yet to arrive.
    async fn gather(&mut self) {
        for _ in 0..GATHERING_ROUNDS {
            tokio::task::yield_now().await;
            let had = self.taken.len();
            self.taken.extend(std::iter::from_fn(|| self.waiting.try_recv().ok()).take(MAX_BATCH - had));
            if self.taken.len() == had {
                break;
            }
        }
    }

    async fn save_taken(&mut self) {
        let mut batch = Batch { moves: Vec::with_capacity(self.taken.len()), compound: Vec::new() };
        for write in self.taken.drain(..) {
            match write {
                Write::Move(plain, reply) => batch.moves.push((plain, reply)),
                Write::Compound(compound) => batch.compound.push(compound),
                Write::Stop => self.waiting.close(),
            }
        }
        if batch.len() == 0 {
            return;
        }
        // A failure drops the replies that are left, which each caller reads as "perhaps not saved".
        let outcome = AssertUnwindSafe(self.save(batch)).catch_unwind().await;
        if let Err(error) = outcome.unwrap_or_else(|_| Err(DbError::Bug("a commit panicked".into()))) {
            return self.fail(&error);
        }
        if let (Some(sqlite), Some(db)) = (self.backend.sqlite(), &mut self.db)
            && let Err(error) = sqlite.trim_wal(db).await
        {
            tracing::warn!(%error, "cannot empty the WAL");
        }
    }

    async fn save(&mut self, batch: Batch) -> Result<()> {
        let mut batches = vec![batch];
        while let Some(mut batch) = batches.pop() {
            let start = Instant::now();
            let db = match &mut self.db {
                Some(db) => db,
                none => none.insert(self.backend.writer().await?),
            };
            match batch.attempt(db, self.clock.now()).await? {
                Attempt::Committed(changes) => {
                    self.metrics.committed(batch.len(), start.elapsed());
                    if std::mem::take(&mut self.is_failing) {
                        tracing::info!("the database takes writes again");
                    }
                    self.announce(&changes);
                    batch.answer(changes.moved);
                }
                Attempt::RolledBack(_) if batch.len() > 1 => {
                    let later = batch.split();
                    batches.extend([later, batch]);
                }
                // The fault may lie with the connection, such as one to a server that has become read-only.
                Attempt::RolledBack(Error::Database(cause)) => self.fail(&DbError::Statement(cause)),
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
    fn announce(&self, Changes { moved, events, has_logged }: &Changes) {
        if let Some(postgres) = self.backend.postgres() {
            let saved =
                events.iter().filter_map(|event| if let Event::Saved(game) = event { Some(game) } else { None });
            postgres.notifications.announce(moved.iter().chain(saved).copied(), *has_logged);
        }
        events.iter().for_each(|&event| (self.listener)(event));
    }

    /// Gives up the connection, so that the next batch gets a new one.
    fn fail(&mut self, error: &DbError) {
        self.metrics.failed();
        if let Some(db) = self.db.take() {
            db.abandon();
        }
        if !std::mem::replace(&mut self.is_failing, true) {
            tracing::error!(%error, "cannot write; changes get 503 until a write succeeds");
        }
    }
}
