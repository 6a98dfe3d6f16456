//! Hints and analyses, within a time limit.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use prometheus_client::metrics::gauge::Gauge;
use twenty48_core::Board;
use twenty48_engines::{Engine, Engines};
use twenty48_protocol::{self as api, Analysis, Hint, HintRequest};
use uuid::Uuid;

use super::{
    games::{Games, Outcome},
    limit::{Limit, Limits, OverLimit},
    searches::{Asker, Searches},
};
use crate::{
    domain::{
        caller::{Address, Caller},
        change::Change,
        error::{Error, Result},
        judgement::{self, NO_MEMORY},
        keys::PlayerKey,
        view,
    },
    metrics::Metrics,
};

/// It includes the time in the queue, so that a long queue makes answers shallower and not later.
const SEARCH_TIME: Duration = Duration::from_secs(1);
/// A search for a game's first hint is in vain if another server moves the game on meanwhile.
const MAX_ATTEMPTS: u32 = 20;

pub(crate) struct Hints {
    games: Arc<Games>,
    engines: Engines,
    searches: Searches,
    /// It is not by address, or a class on auto-play would use it up. The queue keeps an address to its share.
    hints: Limit<PlayerKey>,
    /// Reviews count against this limit too.
    pub(super) analyses: Arc<Limit<Address>>,
    has_lacked_memory: AtomicBool,
}

/// A search that is ready to be queued.
#[derive(Clone, Copy)]
struct Question {
    asker: Asker,
    engine: Engine,
    deadline: Instant,
}

impl Hints {
    pub(super) fn new(games: Arc<Games>, engines: Engines, limits: &Limits, metrics: &Metrics) -> Self {
        let interval = Duration::from_secs(1) / 100;
        Self {
            games,
            engines,
            searches: Searches::new(metrics),
            hints: limits.limit("hints for this player", 200, interval),
            analyses: Arc::new(limits.limit("analyses and reviews from this address", 200, interval)),
            has_lacked_memory: AtomicBool::new(false),
        }
    }

    /// The number of searches for which background work should leave its core, as it changes.
    pub(super) fn load(&self) -> Gauge {
        self.searches.pressing()
    }

    pub(crate) async fn analyse(&self, address: Address, board: Board, request: HintRequest) -> Result<Analysis> {
        self.analyses.take(address)?;
        let asker = Asker { address, player: None, depth: request.depth };
        self.search(self.question(asker, request.engine).await?, board).await
    }

    /// A game is marked as assisted only once its hint is ready, and the hint is shown only once the mark is stored.
    pub(crate) async fn hint(
        &self,
        address: Address,
        caller: &Caller,
        id: Uuid,
        request: HintRequest,
        over: OverLimit,
    ) -> Result<(Hint, Outcome)> {
        over.take(&self.hints, caller.key).await?;
        // Until the mark is stored, this server's other requests for the game wait, so that the hint fits its board.
        let mut game = self.games.hold(caller, id).await?;
        let mut outcome = game.change(Change::AskForHint).await?;
        let asker = Asker { address, player: Some(caller.key), depth: request.depth };
        let question = self.question(asker, request.engine).await?;
        let reply = |analysis, outcome: Outcome| (Hint { analysis, game: view::game(&outcome.after) }, outcome);
        for _ in 0..MAX_ATTEMPTS {
            let board = outcome.after.game.state.board();
            if outcome.after.game.is_known_to_be_assisted() {
                drop(game);
                return Ok(reply(self.search(question, board).await?, outcome));
            }
            let analysis = self.search(question, board).await?;
            outcome = game.change(Change::TakeHint(board)).await?;
            if outcome.after.game.state.board() == board {
                return Ok(reply(analysis, outcome));
            }
        }
        Err(Error::Unavailable("the game is changing too fast"))
    }

    /// While the network lacks its memory, the heuristic answers a caller who names no engine.
    async fn question(&self, asker: Asker, named: Option<api::Engine>) -> Result<Question> {
        let parse = |named: api::Engine| named.name().parse::<Engine>();
        let named = named.map(parse).transpose().map_err(|error| Error::Invalid(format!("`engine`: {error}")))?;
        let mut engine = named.unwrap_or(self.engines.strongest());
        if engine == Engine::Network && !self.engines.is_unpacked() && !self.unpack(asker).await? {
            engine = if named.is_none() { Engine::Heuristic } else { return Err(NO_MEMORY) };
        }
        Ok(Question { asker, engine, deadline: Instant::now() + SEARCH_TIME })
    }

    /// Returns whether there was the memory for the network.
    async fn unpack(&self, asker: Asker) -> Result<bool> {
        let (engines, deadline) = (self.engines.clone(), Instant::now() + SEARCH_TIME);
        let outcome = self.searches.run(asker, deadline, move |_| engines.unpack().map(drop)).await?;
        if let Err(error) = outcome
            && !self.has_lacked_memory.swap(true, Relaxed)
        {
            tracing::warn!(%error, "hints come from the heuristic until there is more memory");
        }
        Ok(outcome.is_ok())
    }

    async fn search(&self, Question { asker, engine, deadline }: Question, board: Board) -> Result<Analysis> {
        let engines = self.engines.clone();
        let search = move |must_stop: &mut dyn FnMut() -> bool| {
            judgement::analysis(&engines, board, &engines.analyse(board, engine, asker.depth, must_stop))
        };
        self.searches.run(asker, deadline, search).await
    }
}
