//! One queue of writes, and the connection that commits them a batch at a time.

use std::{
    panic::AssertUnwindSafe,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use futures_util::{FutureExt, future::BoxFuture};
use tokio::{
    runtime::Handle,
    sync::{mpsc, oneshot},
    time,
};
use tokio_util::task::TaskTracker;

use super::{Event, Listener, database::Backend, events, record::PlainMove, sql::Db};
use crate::{
    clock::Clock,
    error::{Error, Result},
    metrics::CommitMetrics,
};

const MAX_BATCH: usize = 512;
const GATHERING_ROUNDS: usize = 4;
/// Past this PostgreSQL is taken to be gone, though it has not said so.
const BATCH_TIMEOUT: Duration = Duration::from_secs(60);
/// An idle lane hands its PostgreSQL connection back to the pool, which checks it before it is used again.
const IDLE: Duration = Duration::from_secs(1);

/// Answers a job's caller. It runs only after the commit, refusals included: one may rest on a neighbour's write.
pub(super) type Answer = Box<dyn FnOnce() + Send>;
pub(super) type Job = Box<dyn for<'a> FnOnce(&'a mut Db) -> BoxFuture<'a, Result<Answer>> + Send>;

pub(super) enum Write {
    Move(PlainMove, oneshot::Sender<bool>),
    Job(Job),
    Stop,
}

pub(super) struct Lane {
    queue: mpsc::Receiver<Write>,
    batch: Vec<Write>,
    backend: Arc<Backend>,
    clock: Clock,
    listener: Listener,
    metrics: CommitMetrics,
    db: Option<Db>,
    failing: bool,
}

impl Lane {
    /// Returns the way into its queue. `lanes` counts it until it has ended and let go of its connection.
    pub(super) fn start(
        backend: Arc<Backend>,
        clock: Clock,
        listener: Listener,
        metrics: CommitMetrics,
        lanes: &TaskTracker,
    ) -> mpsc::Sender<Write> {
        let (sender, queue) = mpsc::channel(8 * MAX_BATCH);
        let lane = Self { queue, batch: Vec::new(), backend, clock, listener, metrics, db: None, failing: false };
        if let Backend::Postgres(_) = *lane.backend {
            lanes.spawn(lane.run_as_task());
        } else {
            let (runtime, running) = (Handle::current(), lanes.token());
            let run = move || {
                runtime.block_on(lane.run_on_own_thread());
                drop(running);
            };
            let started = thread::Builder::new().name("writer".into()).spawn(run);
            started.expect("a process that has just started can start threads");
        }
        sender
    }

    /// For SQLite, whose statements block.
    async fn run_on_own_thread(mut self) {
        while self.queue.recv_many(&mut self.batch, MAX_BATCH).await > 0 {
            self.save().await;
        }
    }

    /// For PostgreSQL.
    async fn run_as_task(mut self) {
        loop {
            match time::timeout(IDLE, self.queue.recv_many(&mut self.batch, MAX_BATCH)).await {
                Ok(0) => return,
                Ok(_) => {
                    self.gather().await;
                    if time::timeout(BATCH_TIMEOUT, self.save()).await.is_err() {
                        self.fail(&Error::Unavailable("the database does not answer"));
                    }
                }
                Err(_) => self.db = None,
            }
        }
    }

    /// Lets the tasks that are already runnable add their writes, which spares them a sync of their own. It waits for
    /// nothing that has yet to arrive.
    async fn gather(&mut self) {
        for _ in 0..GATHERING_ROUNDS {
            tokio::task::yield_now().await;
            let had = self.batch.len();
            self.batch.extend(std::iter::from_fn(|| self.queue.try_recv().ok()).take(MAX_BATCH - had));
            if self.batch.len() == had {
                break;
            }
        }
    }

    async fn save(&mut self) {
        let (mut moves, mut jobs) = (Vec::with_capacity(self.batch.len()), Vec::new());
        for write in self.batch.drain(..) {
            match write {
                Write::Move(plain, answer) => moves.push((plain, answer)),
                Write::Job(job) => jobs.push(job),
                Write::Stop => self.queue.close(),
            }
        }
        let (start, writes) = (Instant::now(), moves.len() + jobs.len());
        if writes == 0 {
            return;
        }
        // A failed batch drops its answers, which each caller reads as "not saved".
        let outcome = AssertUnwindSafe(self.commit(moves, jobs)).catch_unwind().await;
        if let Err(error) = outcome.unwrap_or_else(|_| Err(Error::Internal("a write panicked".into()))) {
            return self.fail(&error);
        }
        self.metrics.committed(writes, start.elapsed());
        if std::mem::take(&mut self.failing) {
            tracing::info!("the database takes writes again");
        }
        if let (Backend::Sqlite(sqlite), Some(db)) = (&*self.backend, &mut self.db)
            && let Err(error) = sqlite.trim_wal(db).await
        {
            tracing::warn!(%error, "cannot empty the WAL");
        }
    }

    fn fail(&mut self, error: &Error) {
        self.metrics.failed();
        if let Some(db) = self.db.take() {
            db.abandon();
        }
        if !std::mem::replace(&mut self.failing, true) {
            tracing::error!(%error, "cannot write; changes get 503 until a write succeeds");
        }
    }

    async fn commit(&mut self, mut moves: Vec<(PlainMove, oneshot::Sender<bool>)>, jobs: Vec<Job>) -> Result<()> {
        let db = match &mut self.db {
            Some(db) => db,
            none => none.insert(self.backend.writer().await?),
        };
        // On PostgreSQL moves alone are one statement, which is its own transaction and needs no lock.
        let needs_transaction = !jobs.is_empty() || !db.is_postgres();
        if needs_transaction {
            db.begin_write().await?;
        }

        // Of two moves in one game, the first is tried and the second loses.
        moves.sort_by_key(|(plain, _)| plain.game);
        let tried = moves.chunk_by(|a, b| a.0.game == b.0.game).map(|rivals| &rivals[0].0).collect::<Vec<_>>();
        let mut written = db.write_moves(&tried).await?;
        written.sort_unstable();

        let mut answers = Vec::with_capacity(jobs.len());
        for job in jobs {
            answers.push(job(db).await?);
        }
        let mut news = std::mem::take(&mut db.events);
        news.sort_unstable();
        news.dedup();
        let recorded = events::record(db, &news, self.clock.now()).await?;
        if needs_transaction {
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
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::{Access, ScratchDatabase, Store, sql::params};

    #[tokio::test]
    async fn a_job_that_fails_or_panics_is_rolled_back_and_the_next_is_saved() {
        const INSERT: &str = "INSERT INTO seeds (sha256, game) VALUES ($2, $1)";
        let scratch = ScratchDatabase::new().await;
        let store = Store::open(&scratch.database(), Access::Serve, Clock::default(), Arc::new(drop)).await.unwrap();
        for game in 1..=3_u32 {
            let outcome = store.write(move |db| {
                Box::pin(async move {
                    db.execute(INSERT, params![game, [0; 32]]).await?;
                    assert_ne!(game, 1);
                    if game == 2 { db.execute("DELETE FROM nothing_here", params![]).await } else { Ok(0) }
                })
            });
            assert_eq!(outcome.await.is_ok(), game == 3);
        }
        assert_eq!(store.read().await.unwrap().number("SELECT game FROM seeds", params![]).await.unwrap(), 3);
        store.close().await;
    }

    #[tokio::test]
    async fn a_writer_that_is_never_idle_lets_another_process_write() {
        let scratch = ScratchDatabase::sqlite();
        let open = async |access| Store::open(&scratch.database(), access, Clock::default(), Arc::new(drop)).await;
        let (server, admin) = (open(Access::Serve).await.unwrap(), open(Access::Admin).await.unwrap());
        // Each job stands for a slow disk, and more keep coming while it runs.
        let slow = || {
            server.write(|_| {
                Box::pin(async {
                    thread::sleep(Duration::from_millis(20));
                    Ok(())
                })
            })
        };
        let keep_busy = async |start_ms| {
            time::sleep(Duration::from_millis(start_ms)).await;
            while slow().await.is_ok() {}
        };
        let writes = async {
            for _ in 0..5 {
                time::sleep(Duration::from_millis(100)).await;
                admin.create_player(None, false).await.unwrap();
            }
        };
        tokio::select! {
            () = writes => {}
            _ = async { tokio::join!(keep_busy(0), keep_busy(5), keep_busy(10)) } => panic!("the busy writer failed"),
        }
    }
}
