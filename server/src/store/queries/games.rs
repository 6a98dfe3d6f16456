//! Reading and saving games.

use futures_util::future::try_join_all;
use jiff::Timestamp;
use sqlx::AssertSqlSafe;
use twenty48_core::Direction;
use twenty48_protocol::StatusFilter;
use uuid::Uuid;

use super::{
    check_queue,
    damage::first_sound,
    game_rows::{self, moves_of, read_snapshot, read_snapshots, select_games},
    players, ranks, stats, tallies,
};
use crate::{
    domain::{
        error::{Error, Result},
        event::Event,
        game::{GameRecord, MAX_ACTIVE_GAMES, Snapshot},
        keys::{GameKey, PlayerKey},
        packed_moves::Chunk,
        packed_moves::{CHUNK_MOVES, pack},
        secrets::sha256,
        stats::TileCounts,
    },
    store::db::{
        backend::ReadClass::{self, Browse, Play},
        connection::{Db, list_of},
        lock::Lock,
        plain_move::PlainMove,
        store::Store,
        value::params,
    },
};

/// An uploaded game, and whether this upload is the one that stored it.
pub(crate) struct Stored {
    pub(crate) game: GameRecord,
    pub(crate) is_new: bool,
}

impl Store {
    /// A game whose deadline has passed is ended first, so it is never seen to be active after that instant.
    pub(crate) async fn game(&self, id: Uuid) -> Result<Snapshot> {
        loop {
            let snapshot = by_id(&mut self.read(Play).await?, id).await?;
            if !self.end_if_overdue(&snapshot.game).await? {
                return Ok(snapshot);
            }
        }
    }

    /// Returns whether the game was overdue, in which case it must be read again.
    async fn end_if_overdue(&self, game: &GameRecord) -> Result<bool> {
        let is_overdue = game.is_overdue(self.clock.now());
        if is_overdue {
            self.end_at_deadline(game).await?;
        }
        Ok(is_overdue)
    }

    /// Stores the end of a game whose deadline has passed, unless its row has changed since it was read.
    pub(super) async fn end_at_deadline(&self, game: &GameRecord) -> Result<()> {
        let (game, now) = (Box::new(game.clone()), self.clock.now());
        self.write([Lock::Player(game.player)], move |db| {
            Box::pin(async move {
                let mut ended = GameRecord { revision: game.revision + 1, ..*game.clone() };
                ended.end_at_deadline();
                if update(db, &game, &ended, None, now).await? {
                    // No request made this change, so nothing else tells this server's watchers of it.
                    db.events.push(Event::Game(game.key));
                }
                Ok(())
            })
        })
        .await
    }

    /// Those of these games that still exist, and are not damaged.
    pub(crate) async fn games(&self, keys: &[GameKey]) -> Result<Vec<Snapshot>> {
        let mut db = self.read(Play).await?;
        let mut games = Vec::new();
        for keys in keys.chunks(64) {
            let (list, keys) = list_of(keys);
            let sql = format!("{} {list}", select_games!("WHERE g.key IN"));
            games.extend(read_snapshots(&db.all(AssertSqlSafe(sql), keys).await?)?);
        }
        Ok(games)
    }

    /// A game and all its moves, for a replay.
    pub(crate) async fn game_with_moves(&self, id: Uuid) -> Result<(GameRecord, Vec<Direction>)> {
        self.read_with_moves(Browse, id).await
    }

    /// A game's moves, for a player who is waiting to take one back.
    pub(crate) async fn moves_for_undo(&self, id: Uuid) -> Result<Vec<Direction>> {
        Ok(self.read_with_moves(Play, id).await?.1)
    }

    async fn read_with_moves(&self, class: ReadClass, id: Uuid) -> Result<(GameRecord, Vec<Direction>)> {
        loop {
            let mut db = self.snapshot(class).await?;
            let game = by_id(&mut db, id).await?.game;
            let moves = moves_of(&mut db, &game).await?;
            drop(db);
            if !self.end_if_overdue(&game).await? {
                return Ok((game, moves));
            }
        }
    }

    /// A player's games that are older than `before`, newest first.
    ///
    /// Released clients resume any active ranked game, so a list of active games has those in contests only on request.
    pub(crate) async fn games_of(
        &self,
        player: Uuid,
        filter: Option<StatusFilter>,
        with_contests: bool,
        before: Option<GameKey>,
        limit: u32,
    ) -> Result<Vec<Snapshot>> {
        let sql = match filter {
            Some(StatusFilter::Active) if !with_contests => select_games!(
                "WHERE g.player = $1 AND g.key < $2 AND g.status = 'active' AND g.contest IS NULL \
                 ORDER BY g.key DESC LIMIT $3"
            ),
            Some(StatusFilter::Active) => {
                select_games!("WHERE g.player = $1 AND g.key < $2 AND g.status = 'active' ORDER BY g.key DESC LIMIT $3")
            }
            Some(_) => {
                select_games!(
                    "WHERE g.player = $1 AND g.key < $2 AND g.status <> 'active' ORDER BY g.key DESC LIMIT $3"
                )
            }
            None => select_games!("WHERE g.player = $1 AND g.key < $2 ORDER BY g.key DESC LIMIT $3"),
        };
        loop {
            let mut db = self.read(Browse).await?;
            let (player, before) = (players::key_of(&mut db, player).await?, before.unwrap_or(GameKey(i64::MAX)));
            let games = first_sound(&mut db, sql, limit, |limit| params![player, before, limit], read_snapshot).await?;
            drop(db);
            let were_overdue = try_join_all(games.iter().map(|snapshot| self.end_if_overdue(&snapshot.game))).await?;
            if !were_overdue.contains(&true) {
                return Ok(games);
            }
        }
    }

    pub(crate) async fn create_game(&self, mut game: GameRecord) -> Result<GameRecord> {
        self.write(locks_for_new(&game), move |db| {
            Box::pin(async move {
                require_room(db, game.player).await?;
                insert(db, &mut game).await?;
                Ok(game)
            })
        })
        .await
    }

    /// Stores a finished game whose seed is new to this server, or finds the same upload from before.
    pub(crate) async fn upload(&self, mut game: GameRecord, moves: Vec<Direction>) -> Result<Stored> {
        let clock = self.clock.clone();
        self.write(locks_for_new(&game), move |db| {
            Box::pin(async move {
                players::require(db, game.player).await?;
                let seed = params![sha256(game.state.seed().as_bytes())];
                if let Some(taken) = db.optional("SELECT game FROM seeds WHERE sha256 = $1", seed).await? {
                    let key: GameKey = taken.get("game")?;
                    let earlier = db.optional(select_games!("WHERE g.key = $1"), params![key]).await?;
                    let earlier = read_snapshot(&earlier.ok_or(Error::SeedTaken)?)?.game;
                    let same = (earlier.player, earlier.kind, earlier.state) == (game.player, game.kind, game.state)
                        && moves_of(db, &earlier).await? == moves;
                    return if same { Ok(Stored { game: earlier, is_new: false }) } else { Err(Error::SeedTaken) };
                }
                insert(db, &mut game).await?;
                let chunks = moves[..game.tail_start() as usize].chunks(CHUNK_MOVES as usize).zip(0..);
                let rows = chunks.map(|(chunk, index)| params![game.key, index * CHUNK_MOVES, pack(chunk)]).collect();
                db.insert_rows("INSERT INTO moves (game, first_turn, packed)", rows, "").await?;
                record_finish(db, &game, clock.now()).await?;
                Ok(Stored { game, is_new: true })
            })
        })
        .await
    }

    /// Replaces `before` with `after`, and gives `after` its revision. False if the row had changed in the meantime.
    ///
    /// A plain move also gives up on a row that another server has locked, unless it `waits_for_lock`. If `after`
    /// has begun a new tail, `filled` is the one before it.
    pub(crate) async fn save(
        &self,
        before: &GameRecord,
        after: &mut GameRecord,
        filled: Option<Chunk>,
        waits_for_lock: bool,
    ) -> Result<bool> {
        after.revision = before.revision + 1;
        if !waits_for_lock && let Some(plain) = PlainMove::between(before, after) {
            return self.write_move(plain).await;
        }
        let (change, clock) = (Box::new((before.clone(), after.clone(), filled)), self.clock.clone());
        self.write([Lock::Player(before.player)], move |db| {
            Box::pin(async move { update(db, &change.0, &change.1, change.2, clock.now()).await })
        })
        .await
    }
}

/// Nobody else can be about to use a seed that is secret.
fn locks_for_new(game: &GameRecord) -> Vec<Lock> {
    game.public_seed().map(Lock::Seed).into_iter().chain([Lock::Player(game.player)]).collect()
}

pub(super) async fn by_id(db: &mut Db, id: Uuid) -> Result<Snapshot> {
    read_snapshot(&db.optional(select_games!("WHERE g.id = $1"), params![id]).await?.ok_or(Error::NotFound("game"))?)
}

/// Refuses unless the player exists and may have one more active game.
pub(super) async fn require_room(db: &mut Db, player: PlayerKey) -> Result<()> {
    let sql = "SELECT (SELECT COUNT(*) FROM games WHERE player = $1 AND status = 'active') AS active \
               FROM players WHERE key = $1";
    let active: i64 = db.optional(sql, params![player]).await?.ok_or(Error::UnknownToken)?.get("active")?;
    if active < MAX_ACTIVE_GAMES { Ok(()) } else { Err(Error::TooManyGames) }
}

pub(super) async fn insert(db: &mut Db, game: &mut GameRecord) -> Result<()> {
    game.key = db.one(game_rows::INSERT_ONE, game_rows::all_columns(game)).await?.get("key")?;
    take_seed(db, game).await
}

pub(super) async fn take_seed(db: &mut Db, game: &GameRecord) -> Result<()> {
    let sql = "INSERT INTO seeds (sha256, game) VALUES ($1, $2) ON CONFLICT DO NOTHING";
    db.send(sql, params![sha256(game.state.seed().as_bytes()), game.key]).await?;
    Ok(())
}

async fn update(
    db: &mut Db,
    before: &GameRecord,
    after: &GameRecord,
    filled: Option<Chunk>,
    now: Timestamp,
) -> Result<bool> {
    if after.is_active() && !before.is_active() {
        require_room(db, after.player).await?;
    }
    let mut columns = game_rows::changing_columns(after);
    columns.extend(params![after.key, before.revision]);
    if db.execute(game_rows::UPDATE, columns).await? == 0 {
        return Ok(false);
    }
    if let Some(filled) = filled {
        let sql = "INSERT INTO moves (game, first_turn, packed) VALUES ($1, $2, $3)";
        db.send(sql, params![after.key, before.tail_start(), filled]).await?;
        check_queue::enqueue(db, after).await?;
    } else if after.tail_start() < before.tail_start() {
        let sql = "DELETE FROM moves WHERE game = $1 AND first_turn >= $2";
        db.send(sql, params![after.key, after.tail_start()]).await?;
    }
    if before.is_active() && !after.is_active() {
        record_finish(db, after, now).await?;
    }
    db.events.push(Event::Saved(after.key));
    Ok(true)
}

/// Adds a game that has just finished to its player's count, statistics, contest and leaderboards, and to the engine
/// check's queue, as far as its policy says.
async fn record_finish(db: &mut Db, game: &GameRecord, now: Timestamp) -> Result<()> {
    if !game.is_counted() {
        return Ok(());
    }
    let sql = "UPDATE players SET games = games + 1 WHERE key = $1 RETURNING bot";
    let bot = db.one(sql, params![game.player]).await?.get("bot")?;
    stats::add(db, game.player, &TileCounts::of(game, bot)).await?;
    tallies::add(db, game, bot).await?;
    check_queue::enqueue(db, game).await?;
    ranks::offer(db, game, bot, now).await
}
