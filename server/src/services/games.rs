//! Starting, playing, uploading, listing and watching games.
//!
//! A game in play is cached, but only to prepare its next write. That write names the revision that it builds on, and
//! if the row has changed since, the game is loaded and the request is applied again. A request that writes nothing,
//! such as one that is refused, is decided on the database's game. This one rule covers two tabs, admin commands and
//! several servers.

use std::{sync::Arc, time::Duration};

use prometheus_client::metrics::counter::Counter;
use quick_cache::sync::Cache;
use tokio::sync::{Mutex, OwnedMutexGuard};
use twenty48_core::{Game, Seed};
use twenty48_protocol::{
    self as api, AssistedBy, GamePage, MoveRequest, MovesRequest, NewGame, Replay, StatusFilter, Uploaded,
};
use uuid::Uuid;

use super::{
    limit::{Limit, Limits, OverLimit},
    replays::Replays,
};
use crate::{
    clock::Clock,
    config::Config,
    domain::{
        caller::Caller,
        change::{Accepted, Change},
        cursor,
        error::{Error, Result},
        game::{GameRecord, Snapshot},
        keys::{GameKey, PlayerKey},
        kind::Kind,
        list::List,
        view,
    },
    live::hub::{Hub, Watch},
    metrics::Metrics,
    store::{Store, Stored},
};

/// An attempt is lost only when another server's write to the same game wins.
const MAX_ATTEMPTS: u32 = 100;

/// The most pushes in one request. They must not fill more than one chunk.
const MAX_PUSHES: usize = 100;

/// An undo plays its game again, so it counts as one more move for this many that the game has.
const REPLAYED_PER_PERMIT: u32 = 1000;

/// What a request did to a game.
pub(crate) struct Outcome {
    /// The position that it was applied to.
    pub(crate) before: Game,
    pub(crate) after: Arc<Snapshot>,
    /// False if the game was already as the request asked.
    pub(crate) changed: bool,
}

pub(crate) struct Games {
    store: Arc<Store>,
    hub: Arc<Hub>,
    replays: Arc<Replays>,
    clock: Clock,
    /// The lock makes this server's requests for one game take turns, so that they do not race and retry.
    cache: Cache<Uuid, Arc<Mutex<Option<GameRecord>>>>,
    new_games: Limit<PlayerKey>,
    moves: Limit<PlayerKey>,
    /// Such an undo is a compound write, and so is the move that takes it forward again.
    compound_undos: Limit<PlayerKey>,
    moves_played: Counter,
}

impl Games {
    pub(super) fn new(
        store: Arc<Store>,
        hub: Arc<Hub>,
        replays: Arc<Replays>,
        config: &Config,
        limits: &Limits,
        metrics: &Metrics,
    ) -> Self {
        Self {
            store,
            hub,
            replays,
            clock: config.clock.clone(),
            cache: Cache::new(config.cached_games),
            new_games: limits.limit("new games and uploads by this player", 200, Duration::from_secs(1) / 5),
            moves: limits.limit("moves by this player", 2000, Duration::from_secs(1) / 2000),
            compound_undos: limits.limit(
                "undos of a game's last move, or back to a multiple of 256 moves, by this player",
                100,
                Duration::from_secs(1) / 10,
            ),
            moves_played: metrics.moves.clone(),
        }
    }

    /// Starts a practice game from a `seed`, or with none a ranked game, which may be in a contest.
    pub(crate) async fn create(&self, caller: &Caller, new: NewGame) -> Result<api::Game> {
        self.new_games.take(caller.key)?;
        let assisted_by = caller.player.bot.then_some(AssistedBy::Bot);
        let record = |kind, seed| GameRecord::new(caller.key, kind, seed, assisted_by, self.clock.now());
        let secret = Seed::new(rand::random());
        let game = match (new.seed, new.contest_id) {
            (Some(_), Some(_)) => return Err(Error::Invalid("give `seed` or `contest_id`, not both".into())),
            (Some(seed), None) => self.store.create_game(record(Kind::Practice, seed)).await?,
            (None, Some(contest)) => self.store.create_contest_game(contest, caller, secret).await?,
            (None, None) => self.store.create_game(record(Kind::Ranked, secret)).await?,
        };
        self.cache.insert(game.id, Arc::new(Mutex::new(Some(game.clone()))));
        Ok(view::game(&Snapshot { game, player: caller.player.clone() }))
    }

    /// Returns the reply, and whether the game is new to the server.
    pub(crate) async fn upload(&self, caller: &Caller, replay: Replay) -> Result<(Uploaded, bool)> {
        caller.require_unbanned()?;
        self.new_games.take(caller.key)?;
        if replay.moves.is_empty() {
            return Err(Error::Invalid("`moves` takes at least one move".into()));
        }
        let (state, moves) = self.replays.play(replay.seed, replay.moves).await?;
        let assisted_by =
            caller.player.bot.then_some(AssistedBy::Bot).or(replay.assisted.then_some(AssistedBy::Replay));
        let now = self.clock.now();
        let mut game = GameRecord::new(caller.key, Kind::Uploaded, replay.seed, assisted_by, now);
        game.set_moves(state?, &moves);
        game.finish(now);
        let Stored { game, is_new } = self.store.upload(game, moves).await?;
        let rank = match game.leaderboards(caller.player.bot).first() {
            Some(&main) => self.store.rank(List::all_time(main), caller.player.id).await?,
            None => None,
        };
        Ok((Uploaded { game: view::game(&Snapshot { game, player: caller.player.clone() }), rank }, is_new))
    }

    pub(crate) async fn get(&self, id: Uuid) -> Result<api::Game> {
        Ok(view::game(&self.store.game(id).await?))
    }

    /// A page of a player's games, newest first.
    pub(crate) async fn of_player(
        &self,
        player: Uuid,
        filter: Option<StatusFilter>,
        with_contests: bool,
        cursor: Option<&str>,
        limit: u32,
    ) -> Result<GamePage> {
        let paged = format!("games of {player}");
        let before = cursor.map(|cursor| cursor::decode(&paged, cursor)).transpose()?.map(|[key]| GameKey(key));
        let games = self.store.games_of(player, filter, with_contests, before, limit + 1).await?;
        let (games, more) = games.split_at(games.len().min(limit as usize));
        let next = games.last().filter(|_| !more.is_empty()).map(|last| cursor::encode(&paged, [last.game.key.0]));
        Ok(GamePage { games: games.iter().map(view::game).collect(), next })
    }

    /// The game as it stands, and a subscription to every change after that.
    pub(crate) async fn watch(&self, id: Uuid) -> Result<(Arc<Snapshot>, Watch)> {
        let watch = self.hub.watch(&self.store.game(id).await?);
        // The game may have changed before the subscription began, so it is read again.
        let current = Arc::new(self.store.game(id).await?);
        self.hub.publish(&current);
        Ok((current, watch))
    }

    pub(crate) async fn play(&self, caller: &Caller, id: Uuid, push: MoveRequest, over: OverLimit) -> Result<Outcome> {
        over.take(&self.moves, caller.key).await?;
        self.push(caller, id, Change::Move { directions: &[push.direction], turn: push.turn, is_rewound: false }).await
    }

    /// Plays the pushes with one write. If the caller knows that the game `is_rewound`, they are refused.
    pub(crate) async fn play_all(
        &self,
        caller: &Caller,
        id: Uuid,
        MovesRequest { directions, turn }: &MovesRequest,
        is_rewound: bool,
    ) -> Result<Outcome> {
        if !(1..=MAX_PUSHES).contains(&directions.len()) {
            return Err(Error::Invalid(format!("`directions` takes 1 to {MAX_PUSHES}, not {}", directions.len())));
        }
        for _ in directions {
            OverLimit::Wait.take(&self.moves, caller.key).await?;
        }
        self.push(caller, id, Change::Move { directions, turn: *turn, is_rewound }).await
    }

    async fn push(&self, caller: &Caller, id: Uuid, pushes: Change<'_>) -> Result<Outcome> {
        let outcome = self.hold(caller, id).await?.change(pushes).await?;
        self.moves_played.inc_by((outcome.after.game.state.turn() - outcome.before.turn()).into());
        Ok(outcome)
    }

    pub(crate) async fn undo(
        &self,
        caller: &Caller,
        id: Uuid,
        turn: Option<u32>,
        is_rewound: bool,
        over: OverLimit,
    ) -> Result<Outcome> {
        over.take(&self.moves, caller.key).await?;
        let mut game = Held { over, ..self.hold(caller, id).await? };
        game.change(Change::Undo { turn, is_rewound }).await
    }

    /// It has no limit of its own, since it writes only once for each game.
    pub(crate) async fn resign(&self, caller: &Caller, id: Uuid) -> Result<Outcome> {
        self.hold(caller, id).await?.change(Change::Resign).await
    }

    pub(super) async fn hold<'a>(&'a self, caller: &'a Caller, id: Uuid) -> Result<Held<'a>> {
        let slot = self.cache.get_or_insert_with(&id, || Ok::<_, Error>(Arc::default()))?;
        Ok(Held { games: self, caller, id, over: OverLimit::Refuse, slot: slot.lock_owned().await })
    }
}

/// One request's turn at a game. This server's other requests for that game wait until it is dropped.
pub(super) struct Held<'a> {
    games: &'a Games,
    caller: &'a Caller,
    id: Uuid,
    /// For the limit on undos that are compound writes.
    over: OverLimit,
    slot: OwnedMutexGuard<Option<GameRecord>>,
}

impl Held<'_> {
    /// The rare steps are boxed, which keeps the future of a plain move small.
    pub(super) async fn change(&mut self, change: Change<'_>) -> Result<Outcome> {
        let (Games { store, hub, cache, clock, .. }, caller, id) = (self.games, self.caller, self.id);
        // The slot stays empty until the outcome is known, so a failed commit leaves nothing in it.
        let mut cached = self.slot.take();
        for attempt in 0..MAX_ATTEMPTS {
            let is_fresh = cached.is_none();
            let before = match cached.take() {
                Some(game) => game,
                None => Box::pin(store.game(id)).await?.game,
            };
            let mut after = before.clone();
            let (decision, filled) = match change.apply(&mut after, caller, clock.now()) {
                Ok(Accepted::NeedsReplay) => (Box::pin(self.take_back(&mut after)).await, None),
                Ok(Accepted::Filled(chunk)) => (Ok(()), Some(chunk)),
                decision => (decision.map(drop), None),
            };
            let changed = after != before;
            let stands = if changed { store.save(&before, &mut after, filled, attempt > 1).await? } else { is_fresh };
            if !stands {
                continue;
            }
            if after.is_active() {
                *self.slot = Some(after.clone());
            } else {
                // A finished game is seldom written again, and a day's worth of them would fill the cache.
                cache.remove(&id);
            }
            let after = Arc::new(Snapshot { game: after, player: caller.player.clone() });
            // A refused caller may not be the game's player, unless the refusal came with a change.
            if decision.is_ok() || changed {
                hub.publish_as_caller(&after);
            }
            return decision.map(|()| Outcome { before: before.state, after, changed });
        }
        Err(Error::Unavailable("the game is changing too fast"))
    }

    async fn take_back(&self, game: &mut GameRecord) -> Result<()> {
        let (games, player, turn) = (self.games, self.caller.key, game.state.turn());
        if !game.is_active() || (turn > 1 && turn == game.tail_start() + 1) {
            self.over.take(&games.compound_undos, player).await?;
        }
        games.moves.charge(player, turn / REPLAYED_PER_PERMIT);
        // If the stored game has changed, these moves are not those of `game`, and the save that follows loses.
        let mut moves = games.store.moves_for_undo(game.id).await?;
        moves.truncate(turn as usize - 1);
        let (state, moves) = games.replays.play(game.state.seed(), moves).await?;
        game.set_moves(state.map_err(Error::stored_move)?, &moves);
        Ok(())
    }
}
