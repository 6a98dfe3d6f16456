//! Reading and writing games.

use std::time::Duration;

use sqlx::AssertSqlSafe;
use twenty48_core::Direction;
use twenty48_protocol::{Mode, StatusFilter};
use uuid::Uuid;

use super::{
    Event, GameKey, GameRecord, PlayerKey, Snapshot, Store, ranks,
    record::{CHUNK_MOVES, LISTING_LAG, pack, select_games},
    sql::{Db, Value, params, read_rows},
};
use crate::{
    error::{Error, Result},
    secrets::sha256,
};

pub(crate) const MAX_ACTIVE_GAMES: i64 = 100;
const LIVE_FOR: Duration = Duration::from_secs(300);
const NO_GAME: Error = Error::NotFound("game");

/// An uploaded game, and whether this upload is the one that stored it.
pub(crate) struct Stored {
    pub(crate) game: GameRecord,
    pub(crate) is_new: bool,
}

impl Store {
    pub(crate) async fn game(&self, id: Uuid) -> Result<Snapshot> {
        by_id(&mut self.read().await?, id).await
    }

    /// Those of these games that still exist.
    pub(crate) async fn games(&self, keys: &[GameKey]) -> Result<Vec<Snapshot>> {
        let mut db = self.read().await?;
        let mut games = Vec::new();
        for keys in keys.chunks(64) {
            // Padded to a power of two, so that there are few statements to prepare.
            let count = keys.len().next_power_of_two();
            let list = (1..=count).map(|n| format!("${n}")).collect::<Vec<_>>().join(", ");
            let sql = format!("{} ({list})", select_games!("WHERE g.key IN"));
            let keys = keys.iter().cycle().take(count).map(|&key| Value::from(key)).collect();
            games.extend(read_rows(db.all(AssertSqlSafe(sql), keys).await?, Snapshot::read)?);
        }
        Ok(games)
    }

    pub(crate) async fn game_with_moves(&self, id: Uuid) -> Result<(Snapshot, Vec<Direction>)> {
        let mut db = self.snapshot().await?;
        let snapshot = by_id(&mut db, id).await?;
        let moves = moves_of(&mut db, &snapshot.game).await?;
        Ok((snapshot, moves))
    }

    /// Newest first, from before `before`.
    pub(crate) async fn games_of(
        &self,
        player: Uuid,
        filter: Option<StatusFilter>,
        before: Option<GameKey>,
        limit: u32,
    ) -> Result<Vec<Snapshot>> {
        let sql = match filter {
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
        let mut db = self.read().await?;
        let player = super::players::key_of(&mut db, player).await?;
        read_rows(db.all(sql, params![player, before.unwrap_or(GameKey(i64::MAX)), limit]).await?, Snapshot::read)
    }

    /// Active ranked games that have moved lately, best first.
    pub(crate) async fn live_games(&self, limit: u32) -> Result<Vec<Snapshot>> {
        let since = self.clock.now() - LIVE_FOR;
        let sql = select_games!(
            "WHERE g.status = 'active' AND g.mode = 'ranked' AND g.listed_at >= $1 AND g.moved_at >= $2 \
             AND g.turn > 0 ORDER BY g.score DESC, g.key LIMIT $3"
        );
        read_rows(self.read().await?.all(sql, params![since - LISTING_LAG, since, limit]).await?, Snapshot::read)
    }

    pub(crate) async fn create_game(&self, mut game: GameRecord) -> Result<GameRecord> {
        self.write(move |db| {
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
        self.write(move |db| {
            Box::pin(async move {
                super::players::require(db, game.player).await?;
                let seed = params![sha256(game.state.seed().as_bytes())];
                if let Some(mut first) = db.optional("SELECT game FROM seeds WHERE sha256 = $1", seed).await? {
                    let earlier = db.optional(select_games!("WHERE g.key = $1"), params![first.next::<i64>()?]).await?;
                    let earlier = Snapshot::read(&mut earlier.ok_or(Error::SeedTaken)?)?.game;
                    let same = (earlier.player, earlier.mode, earlier.state) == (game.player, game.mode, game.state)
                        && moves_of(db, &earlier).await? == moves;
                    return if same { Ok(Stored { game: earlier, is_new: false }) } else { Err(Error::SeedTaken) };
                }
                insert(db, &mut game).await?;
                let chunks = moves[..game.tail_start() as usize].chunks(CHUNK_MOVES as usize).zip(0..);
                let rows = chunks.map(|(chunk, index)| params![game.key, index * CHUNK_MOVES, pack(chunk)]).collect();
                db.insert_rows("INSERT INTO moves (game, first_turn, packed)", rows, "").await?;
                count_finished(db, &game, clock.now()).await?;
                Ok(Stored { game, is_new: true })
            })
        })
        .await
    }

    /// Replaces `before` with `after`, and gives `after` its revision. False if the row had moved on.
    ///
    /// A plain move gives up on a row that another server has locked, unless it is `patient`.
    pub(crate) async fn save(&self, before: &GameRecord, after: &mut GameRecord, patient: bool) -> Result<bool> {
        after.revision = before.revision + 1;
        if !patient && let Some(plain) = after.plain_move(before) {
            return self.writer.play(plain).await;
        }
        let (change, clock) = (Box::new((before.clone(), after.clone())), self.clock.clone());
        self.write(move |db| Box::pin(async move { update(db, &change.0, &change.1, clock.now()).await })).await
    }

    pub(crate) async fn remove_game(&self, id: Uuid) -> Result<Snapshot> {
        let now = self.clock.now();
        self.write(move |db| {
            Box::pin(async move {
                let snapshot = by_id(db, id).await?;
                let game = &snapshot.game;
                db.execute("DELETE FROM games WHERE key = $1", params![game.key]).await?;
                if !game.is_active() && game.mode != Mode::Practice {
                    db.execute("UPDATE players SET games = games - 1 WHERE key = $1", params![game.player]).await?;
                    // A rebuild reads all of the player's games, and only a game that had a rank leaves a gap.
                    let sql = "SELECT COUNT(*) FROM ranks WHERE player = $1 AND game = $2";
                    if db.number(sql, params![game.player, game.key]).await? > 0 {
                        ranks::rebuild(db, game.player, snapshot.player.bot, now).await?;
                    }
                }
                db.events.push(Event::Game(game.key));
                Ok(snapshot)
            })
        })
        .await
    }
}

async fn by_id(db: &mut Db, id: Uuid) -> Result<Snapshot> {
    Snapshot::read(&mut db.optional(select_games!("WHERE g.id = $1"), params![id]).await?.ok_or(NO_GAME)?)
}

pub(super) async fn moves_of(db: &mut Db, game: &GameRecord) -> Result<Vec<Direction>> {
    let mut chunks = Vec::new();
    if game.tail_start() > 0 {
        let rows = db.all("SELECT packed FROM moves WHERE game = $1 ORDER BY first_turn", params![game.key]).await?;
        chunks = read_rows(rows, |row| row.bytes())?;
    }
    game.moves(&chunks)
}

/// Refuses unless the player exists and may have one more active game.
async fn require_room(db: &mut Db, player: PlayerKey) -> Result<()> {
    let sql = "SELECT (SELECT COUNT(*) FROM games WHERE player = $1 AND status = 'active') FROM players WHERE key = $1";
    let active: i64 = db.optional(sql, params![player]).await?.ok_or(Error::UnknownToken)?.int()?;
    if active < MAX_ACTIVE_GAMES { Ok(()) } else { Err(Error::TooManyGames) }
}

/// What [`insert`] and [`update`] both write, as `$1` to `$10`.
fn changing_columns(game: &GameRecord) -> Vec<Value> {
    let state = game.state;
    let mut columns = params![game.status.name(), game.assisted, game.finished_at, game.listed_at, game.revision];
    columns.extend(params![state.board().exponents(), state.score(), state.turn(), game.tail, game.moved_at]);
    columns
}

/// The start of a statement that takes [`all_columns`].
macro_rules! insert_games {
    ($rest:literal) => {
        concat!(
            "INSERT INTO games (status, assisted, finished_at, listed_at, revision, board, score, turn, tail, moved_at, \
             id, player, mode, seed, created_at)",
            $rest
        )
    };
}
pub(super) const INSERT: &str = insert_games!("");

pub(super) fn all_columns(game: &GameRecord) -> Vec<Value> {
    let mut columns = changing_columns(game);
    columns.extend(params![game.id, game.player, game.mode.name(), *game.state.seed().as_bytes(), game.created_at]);
    columns
}

async fn insert(db: &mut Db, game: &mut GameRecord) -> Result<()> {
    let sql = insert_games!(" VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15) RETURNING key");
    game.key = GameKey(db.number(sql, all_columns(game)).await?);
    let sql = "INSERT INTO seeds (sha256, game) VALUES ($1, $2) ON CONFLICT DO NOTHING";
    db.execute(sql, params![sha256(game.state.seed().as_bytes()), game.key]).await.map(drop)
}

async fn update(db: &mut Db, before: &GameRecord, after: &GameRecord, now: jiff::Timestamp) -> Result<bool> {
    if after.is_active() && !before.is_active() {
        require_room(db, after.player).await?;
    }
    let mut columns = changing_columns(after);
    columns.extend(params![after.key, before.revision]);
    let sql = "UPDATE games SET status = $1, assisted = $2, finished_at = $3, listed_at = $4, revision = $5, \
               board = $6, score = $7, turn = $8, tail = $9, moved_at = $10 WHERE key = $11 AND revision = $12";
    if db.execute(sql, columns).await? == 0 {
        return Ok(false);
    }
    if after.tail_start() > before.tail_start() {
        let sql = "INSERT INTO moves (game, first_turn, packed) VALUES ($1, $2, $3)";
        db.execute(sql, params![after.key, before.tail_start(), before.tail]).await?;
    } else if after.tail_start() < before.tail_start() {
        let sql = "DELETE FROM moves WHERE game = $1 AND first_turn >= $2";
        db.execute(sql, params![after.key, after.tail_start()]).await?;
    }
    if before.is_active() && !after.is_active() && after.mode != Mode::Practice {
        count_finished(db, after, now).await?;
    }
    db.events.push(Event::Saved(after.key));
    Ok(true)
}

async fn count_finished(db: &mut Db, game: &GameRecord, now: jiff::Timestamp) -> Result<()> {
    let sql = "UPDATE players SET games = games + 1 WHERE key = $1 RETURNING bot";
    let bot = db.number(sql, params![game.player]).await? != 0;
    ranks::offer(db, game, bot, now).await
}
