//! Hints, analyses and reviews. The engines run on a pool of their own, within time limits.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use quick_cache::sync::Cache;
use tokio::sync::Semaphore;
use twenty48_core::{Board, Direction, Seed};
use twenty48_engines::Engines;
use twenty48_protocol::{Analysis, CurvePoint, Engine, Hint, HintRequest, Mistake, Replay, Review};
use uuid::Uuid;

use super::{
    games::{Games, Outcome},
    limit::{Limit, Limits},
    pool::{Pool, Ticket},
    replays::Replays,
};
use crate::{
    domain::{
        caller::{Address, Caller},
        error::{Error, Result},
        judgement,
        secrets::{Digest, sha256},
        view,
    },
    metrics::Metrics,
};

/// Both include the time in the queue, so that a long queue makes answers shallower and not later.
const SEARCH_TIME: Duration = Duration::from_secs(1);
const REVIEW_TIME: Duration = Duration::from_secs(4);
const MAX_SHARED_REVIEWS: usize = 256;
/// What a search still gets if its time ran out in the queue.
const LEAST_TIME: Duration = Duration::from_millis(20);
/// A search yields its core this often. A low priority alone is not enough, since Linux may leave a move waiting behind
/// a search until the scheduler's next tick, which takes some milliseconds.
const YIELD_EVERY: Duration = Duration::from_micros(500);

pub(crate) struct Hints {
    games: Arc<Games>,
    replays: Arc<Replays>,
    engines: Engines,
    pool: Pool,
    /// Reviews take seconds, so they get only half of the pool's threads.
    reviews: Arc<Semaphore>,
    /// The reviews that are being worked out, by a hash of the game's seed and moves.
    reviews_under_way: Cache<Digest, Result<Review>>,
    searches: Limit<Address>,
}

impl Hints {
    pub(super) fn new(
        games: Arc<Games>,
        replays: Arc<Replays>,
        engines: Engines,
        limits: &Limits,
        metrics: &Metrics,
    ) -> Self {
        let pool = Pool::new("ai", "the AI's queue is full", metrics);
        let searches = limits.limit("hints, analyses and reviews from this address", 200, Duration::from_secs(1) / 100);
        let reviews = Arc::new(Semaphore::new(pool.threads().div_ceil(2)));
        Self { games, replays, engines, pool, reviews, reviews_under_way: Cache::new(MAX_SHARED_REVIEWS), searches }
    }

    pub(crate) async fn analyse(&self, address: Address, board: Board, request: HintRequest) -> Result<Analysis> {
        self.searches.take(address)?;
        self.search(self.pool.ticket()?, board, self.engine(request.engine)?, request.depth).await
    }

    pub(crate) async fn hint(
        &self,
        address: Address,
        caller: &Caller,
        id: Uuid,
        request: HintRequest,
    ) -> Result<(Hint, Outcome)> {
        self.searches.take(address)?;
        // The place in the queue is taken first, so that a game is not marked as assisted for a hint that is refused.
        let (engine, ticket) = (self.engine(request.engine)?, self.pool.ticket()?);
        let outcome = self.games.assist(caller, id).await?;
        let analysis = self.search(ticket, outcome.after.game.state.board(), engine, request.depth).await?;
        Ok((Hint { analysis, game: view::game(&outcome.after) }, outcome))
    }

    async fn search(
        &self,
        ticket: Ticket<'_>,
        board: Board,
        engine: twenty48_engines::Engine,
        depth: Option<u8>,
    ) -> Result<Analysis> {
        let (engines, deadline) = (self.engines.clone(), Instant::now() + SEARCH_TIME);
        ticket
            .run(move || {
                judgement::analysis(&engines, board, &engines.analyse(board, engine, depth, &mut stop_at(deadline)))
            })
            .await
    }

    /// Callers who ask while the same game is being reviewed share that review. It is not kept afterwards, since a
    /// review that was worked out on a busy server is a shallower one.
    pub(crate) async fn review(&self, address: Address, id: Uuid) -> Result<Review> {
        self.searches.take(address)?;
        let Replay { seed, moves, .. } = self.replays.get(id).await?.replay;
        let key =
            sha256(seed.as_bytes().iter().copied().chain(moves.iter().map(|&push| push as u8)).collect::<Vec<_>>());
        let for_the_others = match self.reviews_under_way.get_value_or_guard_async(&key).await {
            Ok(shared) => return shared,
            Err(guard) => guard,
        };
        let review = self.work_out_review(seed, moves).await;
        drop(for_the_others.insert(review.clone()));
        self.reviews_under_way.remove(&key);
        review
    }

    async fn work_out_review(&self, seed: Seed, moves: Vec<Direction>) -> Result<Review> {
        let engines = self.engines.clone();
        let permit = tokio::time::timeout(REVIEW_TIME, self.reviews.clone().acquire_owned()).await;
        let permit = permit.map_err(|_| Error::Unavailable("too many reviews are waiting"))?;
        let review = self.pool.run(move || {
            let _permit = permit;
            let record = twenty48_record::Record::of_replay(Replay::new(seed, moves, false));
            let pause = &mut std::thread::yield_now;
            record.map(|record| engines.review(record.start, &record.steps, pause).expect("a record is legal"))
        });
        let review = review.await?.map_err(Error::stored_move)?;
        let mistakes = review.mistakes.iter().map(|mistake| Mistake {
            turn: mistake.turn,
            played: mistake.played,
            best: mistake.best,
            loss: mistake.loss.into(),
        });
        let curve = review.curve.iter();
        let curve = curve.map(|point| CurvePoint { turn: point.turn, score: point.score, value: point.value.into() });
        let (mistakes, curve) = (mistakes.collect(), curve.collect());
        Ok(Review { engine: judgement::word(review.engine), accuracy: review.accuracy, mistakes, curve })
    }

    fn engine(&self, asked: Option<Engine>) -> Result<twenty48_engines::Engine> {
        let Some(asked) = asked else { return Ok(self.engines.strongest()) };
        asked.name().parse().map_err(|error| Error::Invalid(format!("`engine`: {error}")))
    }
}

/// Makes the function that a search calls to ask whether it should stop.
///
/// The time that is left starts to run at the first call, so that unpacking the network, which happens once, is free.
fn stop_at(deadline: Instant) -> impl FnMut() -> bool {
    let (time_left, mut end) = (deadline.saturating_duration_since(Instant::now()).max(LEAST_TIME), None);
    let mut yield_at = Instant::now() + YIELD_EVERY;
    move || {
        let now = Instant::now();
        if now >= yield_at {
            std::thread::yield_now();
            yield_at = Instant::now() + YIELD_EVERY;
        }
        now >= *end.get_or_insert(now + time_left)
    }
}
