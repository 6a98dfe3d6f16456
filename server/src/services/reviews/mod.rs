//! Reviews of stored games and of game files. Each is worked out once, in the background, and then kept for a while.
//!
//! A review is found by the game's moves, never by its id. So a request first reads the game, and is refused there if
//! the game has been deleted or its seed is still secret.

mod job;
mod queue;

use std::{sync::Arc, time::Duration};

use futures_util::future::join_all;
use parking_lot::Mutex;
use quick_cache::{Weighter, unsync::Cache};
use tokio::{
    sync::{Notify, Semaphore, watch},
    time::{Instant, timeout_at},
};
use twenty48_protocol::Review;
use twenty48_record::Record;
use uuid::Uuid;

use self::{
    job::{Game, Progress, Work, Worker},
    queue::Queue,
};
use super::{
    hints::Hints,
    limit::{Limit, Limits},
    pool::{Pool, cores},
    replays::Replays,
};
use crate::{
    config::Config,
    domain::{
        caller::Address,
        error::{Error, Result},
        judgement,
        secrets::Digest,
    },
    metrics::{Metrics, ReviewMetrics},
};

/// The queue's capacity, in moves. A quarter of it holds the longest game that the rules allow.
const QUEUE_MOVES: u64 = 1_000_000;
/// What a game costs beside its moves, since even a short one has its last boards searched deeply.
const MOVES_A_GAME: u64 = 1000;

const FULL: &str = "too many reviews are waiting";
const STOPPING: Error = Error::Unavailable("the server is stopping");

pub(crate) struct Reviews {
    replays: Arc<Replays>,
    /// It is `None` once the server is stopping.
    state: Mutex<Option<State>>,
    has_work: Notify,
    pool: Pool,
    worker: Worker,
    wait: Duration,
    analyses: Arc<Limit<Address>>,
    files: Limit<Address>,
    /// Files take turns to be read and written out, so that a crowd of them waits here and not in front of uploads.
    file_turns: Semaphore,
    metrics: ReviewMetrics,
}

/// One lock covers both, so that a review is never missed on its way from the queue to the cache.
struct State {
    queue: Queue<Job>,
    cache: Cache<Digest, Arc<Review>, Bytes>,
}

struct Job {
    /// It is `None` while a thread has it.
    work: Option<Work>,
    outcome: watch::Sender<Option<Result<Arc<Review>>>>,
}

impl Reviews {
    pub(super) fn new(
        replays: Arc<Replays>,
        hints: &Hints,
        config: &Config,
        limits: &Limits,
        metrics: &Metrics,
    ) -> Self {
        let threads = cores().div_ceil(2);
        let cache = Cache::with_weighter(config.review_cache_bytes, Bytes);
        Self {
            replays,
            state: Mutex::new(Some(State { queue: Queue::new(QUEUE_MOVES), cache })),
            has_work: Notify::new(),
            pool: Pool::new("reviews", threads, FULL, metrics),
            worker: Worker { engines: config.engines.clone(), searches: hints.load(), spare_cores: cores() - threads },
            wait: config.review_wait,
            analyses: hints.analyses.clone(),
            files: limits.limit("game files from this address", 100, Duration::from_secs(1) / 5),
            file_turns: Semaphore::new(threads),
            metrics: metrics.reviews.clone(),
        }
    }

    pub(crate) async fn of_game(&self, address: Address, id: Uuid) -> Result<Arc<Review>> {
        let deadline = Instant::now() + self.wait;
        self.analyses.take(address)?;
        let game = Game::Seeded(self.replays.get(id).await?.replay);
        self.review(address, game, deadline).await
    }

    /// Gives the reply as JSON, since writing out every step of a long game is too slow for an async thread.
    pub(crate) async fn of_file(&self, address: Address, file: Vec<u8>) -> Result<Vec<u8>> {
        let deadline = Instant::now() + self.wait;
        self.files.take(address)?;
        self.analyses.take(address)?;
        let turn = timeout_at(deadline, self.file_turns.acquire()).await.map_err(|_| Error::Unavailable(FULL))?;
        let record = self.replays.run(move || Record::read(&file)).await??;
        drop(turn);
        let review = self.review(address, Game::of(&record), deadline).await?;
        let write = move || serde_json::to_vec(&judgement::game_with(&record, Review::clone(&review)));
        let _turn = self.file_turns.acquire().await;
        Ok(self.replays.run(write).await?.expect("a review has string keys"))
    }

    async fn review(&self, address: Address, game: Game, deadline: Instant) -> Result<Arc<Review>> {
        let (key, cost) = (game.key(), MOVES_A_GAME + game.moves() as u64);
        let mut outcome = {
            let mut state = self.state.lock();
            let State { queue, cache } = state.as_mut().ok_or(STOPPING)?;
            if let Some(review) = cache.get(&key) {
                return Ok(review.clone());
            }
            let new = || Job { work: Some(Work::Waiting(game)), outcome: watch::Sender::new(None) };
            let outcome = queue.ask(address, key, cost, new).ok_or(Error::Unavailable(FULL))?.outcome.subscribe();
            self.metrics.queued.set(queue.len() as i64);
            outcome
        };
        self.has_work.notify_one();
        timeout_at(deadline, outcome.changed()).await.map_err(|_| Error::ReviewPending)?.map_err(|_| STOPPING)?;
        outcome.borrow().clone().expect("a job sends nothing but its outcome")
    }

    /// Works through the queue for ever, whether or not anyone still waits.
    pub(super) async fn work(&self) {
        join_all((0..self.pool.threads()).map(|_| self.feed_thread())).await;
    }

    async fn feed_thread(&self) {
        loop {
            let next = self.state.lock().as_mut().and_then(|state| state.queue.next(|job| job.work.take()));
            let Some((key, work)) = next else {
                self.has_work.notified().await;
                continue;
            };
            let worker = self.worker.clone();
            self.record(key, self.pool.run(move || worker.advance(work)).await.flatten());
        }
    }

    /// Puts unfinished work back, or hands its outcome to all who wait. A failure is not kept.
    fn record(&self, key: Digest, progress: Result<Progress>) {
        let Some(State { queue, cache }) = &mut *self.state.lock() else { return };
        let outcome = match progress {
            Ok(Progress::Unfinished(work)) => {
                queue.get(&key).expect("a job stays until it ends").work = Some(work);
                return;
            }
            Ok(Progress::Finished(review)) => {
                let review = Arc::new(review);
                cache.insert(key, review.clone());
                self.metrics.finished.inc();
                self.metrics.cache_bytes.set(cache.weight() as i64);
                Ok(review)
            }
            Err(error) => Err(error),
        };
        queue.remove(&key).expect("a job stays until it ends").outcome.send_replace(Some(outcome));
        self.metrics.queued.set(queue.len() as i64);
    }

    /// Drops every unfinished review, so that no request holds up a shutdown by waiting for one.
    pub(crate) fn stop(&self) {
        self.state.lock().take();
    }
}

/// Weighs a review by the memory that it takes.
#[derive(Clone)]
struct Bytes;

impl Weighter<Digest, Arc<Review>> for Bytes {
    fn weight(&self, key: &Digest, review: &Arc<Review>) -> u64 {
        let lists = size_of_val(&*review.mistakes) + size_of_val(&*review.curve) + size_of_val(&*review.moments);
        let text = review.summary.len() + review.moments.iter().map(|moment| moment.reason.len()).sum::<usize>();
        (size_of_val(key) + size_of::<Review>() + lists + text) as u64
    }
}
