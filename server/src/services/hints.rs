//! Hints and analyses. The engines run on a pool of their own, within a time limit.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use prometheus_client::metrics::gauge::Gauge;
use twenty48_core::Board;
use twenty48_engines::Engines;
use twenty48_protocol::{Analysis, Engine, Hint, HintRequest};
use uuid::Uuid;

use super::{
    games::{Games, Outcome},
    limit::{Limit, Limits},
    pool::{Pool, Ticket, cores, now_and_then},
};
use crate::{
    domain::{
        caller::{Address, Caller},
        error::{Error, Result},
        judgement, view,
    },
    metrics::Metrics,
};

/// It includes the time in the queue, so that a long queue makes answers shallower and not later.
const SEARCH_TIME: Duration = Duration::from_secs(1);
/// What a search still gets if its time ran out in the queue.
const LEAST_TIME: Duration = Duration::from_millis(20);

pub(crate) struct Hints {
    games: Arc<Games>,
    engines: Engines,
    pool: Pool,
    /// Reviews count against this limit too.
    pub(super) searches: Arc<Limit<Address>>,
}

impl Hints {
    pub(super) fn new(games: Arc<Games>, engines: Engines, limits: &Limits, metrics: &Metrics) -> Self {
        let pool = Pool::new("ai", cores(), "the AI's queue is full", metrics);
        let searches = limits.limit("hints, analyses and reviews from this address", 200, Duration::from_secs(1) / 100);
        Self { games, engines, pool, searches: Arc::new(searches) }
    }

    /// The number of searches that are queued or running, as it changes.
    pub(super) fn load(&self) -> Gauge {
        self.pool.load()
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
    let mut pause = now_and_then(std::thread::yield_now);
    move || {
        pause();
        let now = Instant::now();
        now >= *end.get_or_insert(now + time_left)
    }
}
