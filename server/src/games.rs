//! The games service. REST and sockets are two doors to it.
//!
//! The cache only prepares writes. A write names the revision that it builds on, and if the row has moved on, the
//! game is loaded and the request applied again. A request that writes nothing, a refusal included, is decided on
//! the database's game. That one rule covers two tabs, admin commands and several servers.

use std::sync::Arc;

use prometheus_client::metrics::counter::Counter;
use quick_cache::sync::Cache;
use tokio::sync::Mutex;
use twenty48_core::{Direction, Game, Seed};
use twenty48_protocol::{BoardName, Frame, Mode, MoveRequest, Replay, Status, Uploaded};
use uuid::Uuid;

use crate::{
    clock::Clock,
    error::{Error, Result},
    hub::Hub,
    metrics::Metrics,
    pool::Pool,
    store::{Caller, GameRecord, Snapshot, Store, Stored},
    view,
};

/// Each lost attempt means that another server's write to the same game won.
const MAX_ATTEMPTS: u32 = 100;

#[derive(Clone, Copy)]
enum Change {
    Move { direction: Direction, turn: Option<u32> },
    Undo { turn: Option<u32> },
    Resign,
    Assist,
}

/// What a request did.
pub(crate) struct Outcome {
    /// The state that it was applied to.
    pub(crate) before: Game,
    pub(crate) after: Arc<Snapshot>,
    /// False if the game was already as it asked.
    pub(crate) changed: bool,
}

pub(crate) struct Games {
    store: Arc<Store>,
    hub: Arc<Hub>,
    clock: Clock,
    /// The lock makes this server's requests for one game take turns, rather than race and retry.
    cache: Cache<Uuid, Arc<Mutex<Option<GameRecord>>>>,
    /// Its own pool, so that a flood of hints does not hold up uploads.
    replays: Pool,
    moves_played: Counter,
}

impl Games {
    pub(crate) fn new(store: Arc<Store>, hub: Arc<Hub>, clock: Clock, cached: usize, metrics: &Metrics) -> Self {
        let replays = Pool::new("replays", "too many replays are waiting to be checked", metrics);
        Self { store, hub, clock, cache: Cache::new(cached), replays, moves_played: metrics.moves.clone() }
    }

    pub(crate) async fn create(&self, caller: &Caller, seed: Option<Seed>) -> Result<Snapshot> {
        let mode = if seed.is_some() { Mode::Practice } else { Mode::Ranked };
        let seed = seed.unwrap_or_else(|| Seed::new(rand::random()));
        let game = GameRecord::new(caller.key, mode, seed, caller.player.bot, self.clock.now());
        let game = self.store.create_game(game).await?;
        self.cache.insert(game.id, Arc::new(Mutex::new(Some(game.clone()))));
        Ok(Snapshot { game, player: caller.player.clone() })
    }

    pub(crate) async fn play(&self, caller: &Caller, id: Uuid, request: MoveRequest) -> Result<Outcome> {
        let outcome =
            self.change(caller, id, Change::Move { direction: request.direction, turn: request.turn }).await?;
        self.moves_played.inc_by(outcome.changed.into());
        Ok(outcome)
    }

    pub(crate) async fn undo(&self, caller: &Caller, id: Uuid, turn: Option<u32>) -> Result<Outcome> {
        self.change(caller, id, Change::Undo { turn }).await
    }

    pub(crate) async fn resign(&self, caller: &Caller, id: Uuid) -> Result<Outcome> {
        self.change(caller, id, Change::Resign).await
    }

    /// Marks the game as assisted, which comes before any hint is shown.
    pub(crate) async fn assist(&self, caller: &Caller, id: Uuid) -> Result<Outcome> {
        self.change(caller, id, Change::Assist).await
    }

    async fn change(&self, caller: &Caller, id: Uuid, change: Change) -> Result<Outcome> {
        let slot = self.cache.get_or_insert_with(&id, || Ok::<_, Error>(Arc::default()))?;
        let mut slot = slot.lock().await;
        // The slot stays empty until the outcome is known, so a failed commit leaves nothing in it.
        let mut cached = slot.take();
        for attempt in 0..MAX_ATTEMPTS {
            let is_fresh = cached.is_none();
            let before = match cached.take() {
                Some(game) => game,
                None => Box::pin(self.store.game(id)).await?.game,
            };
            let mut after = before.clone();
            let decision = self.apply(caller, &mut after, change).await;
            let changed = after != before;
            let stands = if changed { self.store.save(&before, &mut after, attempt > 1).await? } else { is_fresh };
            if stands {
                if after.is_active() {
                    *slot = Some(after.clone());
                } else {
                    // It has few writes left to prepare, and a day's finished games would fill the cache.
                    self.cache.remove(&id);
                }
                decision?;
                let after = Arc::new(Snapshot { game: after, player: caller.player.clone() });
                self.hub.publish_as_caller(&after);
                return Ok(Outcome { before: before.state, after, changed });
            }
        }
        Err(Error::Unavailable("the game is changing too fast"))
    }

    /// Applies the change to `game`, or refuses it and leaves `game` as it was.
    async fn apply(&self, caller: &Caller, game: &mut GameRecord, change: Change) -> Result<()> {
        if game.player != caller.key {
            return Err(Error::Forbidden("this is another player's game"));
        }
        let shown = || Arc::new(Snapshot { game: game.clone(), player: caller.player.clone() });
        let stale = |turn: Option<u32>| turn.filter(|&turn| turn != game.state.turn());
        match change {
            Change::Move { .. } | Change::Assist if !game.is_active() => return Err(Error::GameFinished(shown())),
            Change::Undo { .. } if game.mode != Mode::Practice => {
                return Err(Error::CannotUndo("only a practice game, which is made with a `seed`, has undo"));
            }
            Change::Undo { .. } if game.status == Status::Resigned => return Err(Error::GameFinished(shown())),
            Change::Move { turn, .. } | Change::Undo { turn } if let Some(given) = stale(turn) => {
                return Err(Error::StaleTurn { game: shown(), given });
            }
            Change::Undo { .. } if game.state.turn() == 0 => return Err(Error::CannotUndo("no move has been made")),
            Change::Undo { .. } => Box::pin(self.take_back(game)).await?,
            Change::Move { direction, .. } => game.play(direction, self.clock.now()),
            Change::Resign if game.is_active() => game.finish(self.clock.now()),
            Change::Resign => {}
            Change::Assist => game.assisted = true,
        }
        Ok(())
    }

    async fn take_back(&self, game: &mut GameRecord) -> Result<()> {
        // If the stored game has moved on, these moves are not `game`'s, and the save that follows loses.
        let (_, mut moves) = self.store.game_with_moves(game.id).await?;
        moves.truncate(game.state.turn() as usize - 1);
        let seed = game.state.seed();
        let (state, moves) = self.replays.run(move || (Game::replay(seed, moves.iter().copied()), moves)).await?;
        game.set_moves(state.map_err(Error::stored_move)?, &moves);
        Ok(())
    }

    /// The reply, and whether the game is new to the server.
    pub(crate) async fn upload(&self, caller: &Caller, replay: Replay) -> Result<(Uploaded, bool)> {
        if replay.moves.is_empty() {
            return Err(Error::Invalid("`moves` takes at least one move".into()));
        }
        let (state, replay) = self.replays.run(move || (replay.play(), replay)).await?;
        let (assisted, now) = (replay.assisted || caller.player.bot, self.clock.now());
        let mut game = GameRecord::new(caller.key, Mode::Device, replay.seed, assisted, now);
        game.set_moves(state?, &replay.moves);
        game.finish(now);
        let Stored { game, is_new } = self.store.upload(game, replay.moves).await?;
        let board = if game.assisted { BoardName::Assisted } else { BoardName::Overall };
        let rank = self.store.rank(board, caller.player.id).await?;
        Ok((Uploaded { game: view::game(&Snapshot { game, player: caller.player.clone() }), rank }, is_new))
    }

    /// The replay and its score, unless the seed is still secret.
    pub(crate) async fn replay(&self, id: Uuid) -> Result<(Replay, u32)> {
        let (Snapshot { game, .. }, moves) = self.store.game_with_moves(id).await?;
        let seed = view::public_seed(&game).ok_or(Error::GameActive)?;
        Ok((Replay::new(seed, moves, game.assisted), game.state.score()))
    }

    /// Up to `limit` frames from turn `from`, and the turn of the frame after them.
    pub(crate) async fn frames(&self, id: Uuid, from: u32, limit: u32) -> Result<(Vec<Frame>, Option<u32>)> {
        let (Replay { seed, moves, .. }, _) = self.replay(id).await?;
        let next = Some(from.saturating_add(limit)).filter(|&next| next as usize <= moves.len());
        let frames = self.replays.spare_ticket()?.run(move || {
            let mut game = Game::replay(seed, moves.iter().copied().take(from.saturating_sub(1) as usize))?;
            let steps = [None::<Direction>].into_iter().chain(moves.into_iter().map(Some));
            Ok(steps.skip(from as usize).take(limit as usize).map(|step| view::step(&mut game, step)).collect())
        });
        Ok((frames.await?.map_err(Error::stored_move)?, next))
    }
}
