//! A queue of writes, and the loop that takes them from it in batches.

use std::{sync::Arc, thread, time::Instant};

use tokio::{
    runtime::Handle,
    sync::{Semaphore, mpsc, oneshot},
};
use tokio_util::task::TaskTracker;

use super::{
    batch::{Batch, Compound},
    committer::Committer,
    plain_move::PlainMove,
};

pub(super) const MAX_BATCH: usize = 512;
const GATHERING_ROUNDS: usize = 4;

pub(super) enum Write {
    Move(PlainMove, oneshot::Sender<bool>),
    Compound(Box<dyn Compound>),
    /// Closes the queue. The writes that are already in it are still saved.
    Stop,
}

/// A write, and the time after which it is dropped if no batch has taken it.
pub(super) type Queued = (Write, Instant);

pub(super) struct Queue {
    waiting: mpsc::Receiver<Queued>,
    taken: Vec<Queued>,
    committer: Arc<Committer>,
}

impl Queue {
    /// Returns the sender that fills the queue too.
    pub(super) fn new(committer: Arc<Committer>) -> (mpsc::Sender<Queued>, Self) {
        let (sender, waiting) = mpsc::channel(8 * MAX_BATCH);
        (sender, Self { waiting, taken: Vec::new(), committer })
    }

    /// For SQLite, whose statements block. `running` counts the thread until it has released its connection.
    pub(super) fn run_on_own_thread(self, running: &TaskTracker) {
        let (runtime, token) = (Handle::current(), running.token());
        let run = move || {
            runtime.block_on(self.save_one_at_a_time());
            drop(token);
        };
        let started = thread::Builder::new().name("writer".into()).spawn(run);
        started.expect("a process that has just started can start threads");
    }

    async fn save_one_at_a_time(mut self) {
        let mut db = None;
        while self.waiting.recv_many(&mut self.taken, MAX_BATCH).await > 0 {
            let Some(batch) = self.batch() else { continue };
            self.committer.save(batch, &mut db).await;
            if let (Some(sqlite), Some(db)) = (self.committer.backend.sqlite(), &mut db)
                && let Err(error) = sqlite.trim_wal(db).await
            {
                tracing::warn!(%error, "cannot empty the WAL");
            }
        }
    }

    /// For PostgreSQL. It keeps up to `at_once` batches under way, each of at most `size` writes.
    pub(super) async fn run_as_tasks(mut self, at_once: usize, size: usize, running: TaskTracker) {
        let places = Arc::new(Semaphore::new(at_once));
        while let Ok(place) = places.clone().acquire_owned().await
            && self.waiting.recv_many(&mut self.taken, size).await > 0
        {
            self.gather(size).await;
            let (Some(batch), committer) = (self.batch(), self.committer.clone()) else { continue };
            running.spawn(async move {
                committer.save(batch, &mut None).await;
                drop(place);
            });
        }
    }

    /// Lets the tasks that are ready to run add their writes, which saves them a commit of their own. It does not wait
    /// for requests that have yet to arrive.
    async fn gather(&mut self, size: usize) {
        for _ in 0..GATHERING_ROUNDS {
            tokio::task::yield_now().await;
            let had = self.taken.len();
            self.taken.extend(std::iter::from_fn(|| self.waiting.try_recv().ok()).take(size - had));
            if self.taken.len() == had {
                break;
            }
        }
    }

    fn batch(&mut self) -> Option<Batch> {
        let (mut batch, now) =
            (Batch { moves: Vec::with_capacity(self.taken.len()), compound: Vec::new() }, Instant::now());
        for (write, deadline) in self.taken.drain(..) {
            match write {
                Write::Stop => self.waiting.close(),
                _ if now > deadline => self.committer.metrics.failed(),
                Write::Move(plain, reply) => batch.moves.push((plain, reply)),
                Write::Compound(compound) => batch.compound.push(compound),
            }
        }
        (batch.len() > 0).then_some(batch)
    }
}
