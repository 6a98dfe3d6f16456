//! The columns of a game's row: how they are read into a record, and written from one.

use std::sync::Arc;

use strum::VariantArray;
use twenty48_core::{Direction, Game, Seed};
use twenty48_protocol::{AssistedBy, PlayerSummary};

use super::damage::{GameColumns, damaged, sound};
use crate::{
    domain::{
        error::Result,
        game::{GameRecord, Snapshot},
        keys::{GameKey, PlayerKey},
        kind::{Kind, Policy},
    },
    store::db::{
        connection::Db,
        row::Row,
        value::{Value, params},
    },
};

/// The start of a query whose rows [`read_snapshot`] reads.
macro_rules! select_games {
    ($rest:literal) => {
        concat!(
            "SELECT g.key, g.id, g.player, g.mode, g.status, g.assisted, g.created_at, g.finished_at, g.revision, \
             g.seed, g.board, g.score, g.turn, g.listed_at, g.tail, g.moved_at, g.assisted_by, g.deadline, \
             g.scored_at, g.voided, (SELECT id FROM contests WHERE id = g.contest) AS contest, \
             p.id AS player_id, p.name, p.bot FROM games g JOIN players p ON p.key = g.player ",
            $rest
        )
    };
}
pub(in crate::store) use select_games;

/// A condition that holds for the games `g` whose policy passes `test`.
pub(super) fn of_kinds(test: impl Fn(Policy) -> bool) -> String {
    let words = Kind::VARIANTS.iter().filter(|kind| test(kind.policy())).map(|kind| format!("'{}'", kind.word()));
    format!("g.mode IN ({})", words.collect::<Vec<_>>().join(", "))
}

/// It fails with `Error::Damaged` if any of the game's columns is.
pub(in crate::store) fn read_snapshot(whole: &Row) -> Result<Snapshot> {
    let row = GameColumns::of(whole);
    let game = GameRecord {
        key: row.get("key")?,
        id: row.get("id")?,
        player: row.get("player")?,
        kind: row.word("mode")?,
        status: row.word("status")?,
        assisted_by: read_assisted_by(row)?,
        created_at: row.get("created_at")?,
        finished_at: row.get("finished_at")?,
        revision: row.get("revision")?,
        state: Game::resume(Seed::new(row.get("seed")?), row.get("board")?, row.get("score")?, row.get("turn")?),
        tail: row.get("tail")?,
        moved_at: row.get("moved_at")?,
        listed_at: row.get("listed_at")?,
        contest: row.get("contest")?,
        deadline: row.get("deadline")?,
        scored_at: row.get("scored_at")?,
    };
    // The record has no use for it, but SQLite would refuse every change to a row in which it was damaged.
    row.get::<bool>("voided")?;
    if game.is_active() == game.finished_at.is_some() {
        return Err(damaged(game.id, "its `status` and its `finished_at` disagree"));
    }
    Ok(Snapshot { game, player: Arc::new(read_player_summary(whole)?) })
}

/// Reads `assisted` and `assisted_by`. The second is null in a game that was stored before reasons were.
fn read_assisted_by(row: GameColumns) -> Result<Option<AssistedBy>> {
    Ok(match (row.get("assisted")?, row.get::<Option<String>>("assisted_by")?) {
        (false, _) => None,
        (true, None) => Some(AssistedBy::Unrecorded),
        (true, Some(_)) => Some(row.word("assisted_by")?),
    })
}

/// It leaves out the games that are damaged.
pub(super) fn read_snapshots(rows: &[Row]) -> Result<Vec<Snapshot>> {
    sound(rows, read_snapshot)
}

/// Goes through all of a player's games that are not damaged.
pub(super) async fn each_sound_game(db: &mut Db, player: PlayerKey, mut visit: impl FnMut(&GameRecord)) -> Result<()> {
    let (sql, mut after) = (select_games!("WHERE g.player = $1 AND g.key > $2 ORDER BY g.key LIMIT 1000"), GameKey(0));
    loop {
        let rows = db.all(sql, params![player, after]).await?;
        read_snapshots(&rows)?.iter().for_each(|snapshot| visit(&snapshot.game));
        let Some(last) = rows.last() else { return Ok(()) };
        after = last.get("key")?;
    }
}

/// Reads `player_id`, `name` and `bot`.
pub(super) fn read_player_summary(row: &Row) -> Result<PlayerSummary> {
    Ok(PlayerSummary { id: row.get("player_id")?, name: row.get("name")?, bot: row.get("bot")? })
}

/// All of a game's moves: those in the `moves` table, and then its tail.
pub(super) async fn moves_of(db: &mut Db, game: &GameRecord) -> Result<Vec<Direction>> {
    let mut chunks = Vec::new();
    if game.tail_start() > 0 {
        chunks = db.all("SELECT packed FROM moves WHERE game = $1 ORDER BY first_turn", params![game.key]).await?;
    }
    read_moves(game, &chunks)
}

/// Reads `packed` in a game's rows of `moves`, and adds its tail.
pub(super) fn read_moves(game: &GameRecord, chunks: &[Row]) -> Result<Vec<Direction>> {
    let chunks: Option<Vec<_>> = chunks.iter().map(|row| row.get("packed").ok()).collect();
    chunks.and_then(|chunks| game.moves(&chunks)).ok_or_else(|| damaged(game.id, "its list of moves is not whole"))
}

/// The start of a statement that takes [`all_columns`].
macro_rules! insert_games {
    ($rest:literal) => {
        concat!(
            "INSERT INTO games (status, assisted, finished_at, listed_at, revision, board, score, turn, tail, moved_at, \
             assisted_by, scored_at, id, player, mode, seed, created_at, contest, deadline)",
            $rest
        )
    };
}
pub(in crate::store) const INSERT_MANY: &str = insert_games!("");
pub(super) const INSERT_ONE: &str = insert_games!(
    " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19) \
 RETURNING key"
);

/// Takes [`changing_columns`], then the game's key, and then the revision that the row must still have.
pub(super) const UPDATE: &str = "UPDATE games SET status = $1, assisted = $2, finished_at = $3, listed_at = $4, \
    revision = $5, board = $6, score = $7, turn = $8, tail = $9, moved_at = $10, assisted_by = $11, scored_at = $12 \
    WHERE key = $13 AND revision = $14";

pub(super) fn changing_columns(game: &GameRecord) -> Vec<Value> {
    let state = game.state;
    let mut columns = params![game.status.name(), game.is_assisted(), game.finished_at, game.listed_at, game.revision];
    columns.extend(params![state.board().exponents(), state.score(), state.turn(), game.tail, game.moved_at]);
    columns.extend(params![game.assisted_by.map(AssistedBy::name), game.scored_at]);
    columns
}

pub(in crate::store) fn all_columns(game: &GameRecord) -> Vec<Value> {
    let mut columns = changing_columns(game);
    columns.extend(params![game.id, game.player, game.kind.word(), *game.state.seed().as_bytes(), game.created_at]);
    columns.extend(params![game.contest, game.deadline]);
    columns
}
