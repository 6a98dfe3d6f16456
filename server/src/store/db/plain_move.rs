//! A *plain move*: one that changes only unindexed columns of its game's own row. Nearly every write is one.

use jiff::Timestamp;

use super::{error::Result, pool::Lent};
use crate::domain::{game::GameRecord, keys::GameKey, packed_moves::Chunk};

pub(crate) struct PlainMove {
    pub(super) game: GameKey,
    /// The revision that the row must still have.
    built_on: i64,
    board: [u8; 16],
    score: i64,
    turn: i64,
    tail: Chunk,
    moved_at: i64,
    scored_at: Option<i64>,
}

impl PlainMove {
    /// A move that goes the way of any other and changes nothing, since no game has its key.
    pub(super) fn in_no_game() -> Self {
        let (board, tail) = ([0; 16], [0; size_of::<Chunk>()]);
        Self { game: GameKey(-1), built_on: 0, board, score: 0, turn: 0, tail, moved_at: 0, scored_at: None }
    }

    /// The change from `before` to `after`, if it is a plain move.
    pub(crate) fn between(before: &GameRecord, after: &GameRecord) -> Option<Self> {
        // Every field is named, so that a new one cannot be left out of the comparison and silently go unsaved.
        let rest = |game: &GameRecord| {
            let GameRecord {
                key,
                id,
                player,
                kind,
                status,
                assisted_by,
                created_at,
                finished_at,
                listed_at,
                contest,
                deadline,
                revision: _,
                state: _,
                tail: _,
                moved_at: _,
                scored_at: _,
            } = *game;
            let times = (created_at, finished_at, listed_at, deadline);
            (key, id, player, kind, status, assisted_by, contest, times, game.tail_start())
        };
        (rest(before) == rest(after)).then(|| Self {
            game: after.key,
            built_on: before.revision,
            board: after.state.board().exponents(),
            score: after.state.score().into(),
            turn: after.state.turn().into(),
            tail: after.tail,
            moved_at: after.moved_at.as_microsecond(),
            scored_at: after.scored_at.map(Timestamp::as_microsecond),
        })
    }
}

/// Runs an `UPDATE` for each move. It returns the games that were written.
pub(super) fn write_to_sqlite(connection: &rusqlite::Connection, moves: &[&PlainMove]) -> Result<Vec<GameKey>> {
    let mut update = connection.prepare_cached(
        "UPDATE games SET revision = ?2 + 1, board = ?3, score = ?4, turn = ?5, tail = ?6, moved_at = ?7, \
         scored_at = ?8 WHERE key = ?1 AND revision = ?2",
    )?;
    let mut written = Vec::with_capacity(moves.len());
    for &&PlainMove { game, built_on, board, score, turn, tail, moved_at, scored_at } in moves {
        if update.execute((game.0, built_on, board, score, turn, tail, moved_at, scored_at))? > 0 {
            written.push(game);
        }
    }
    Ok(written)
}

/// Writes all the moves in one statement, and so in one round trip. It skips a game whose row is locked, and returns
/// the games that were written.
pub(super) async fn write_to_postgres(lent: &mut Lent, moves: &[&PlainMove]) -> Result<Vec<GameKey>> {
    let column = |of: fn(&PlainMove) -> i64| moves.iter().map(|plain| of(plain)).collect::<Vec<_>>();
    let written = sqlx::query_scalar(
        "UPDATE games SET revision = next.built_on + 1, board = next.board, score = next.score, turn = next.turn, \
             tail = next.tail, moved_at = next.moved_at, scored_at = next.scored_at \
         FROM unnest($1, $2, $3, $4, $5, $6, $7, $8) \
                 AS next (key, built_on, board, score, turn, tail, moved_at, scored_at), \
             LATERAL (SELECT ctid FROM games WHERE key = next.key AND revision = next.built_on \
                      FOR NO KEY UPDATE SKIP LOCKED) AS free \
         WHERE games.ctid = free.ctid RETURNING games.key",
    );
    let written = (written.bind(column(|plain| plain.game.0)).bind(column(|plain| plain.built_on)))
        .bind(moves.iter().map(|plain| &plain.board[..]).collect::<Vec<_>>())
        .bind(column(|plain| plain.score))
        .bind(column(|plain| plain.turn))
        .bind(moves.iter().map(|plain| &plain.tail[..]).collect::<Vec<_>>())
        .bind(column(|plain| plain.moved_at))
        .bind(moves.iter().map(|plain| plain.scored_at).collect::<Vec<_>>());
    let (connection, deadline) = lent.parts();
    Ok(deadline.wait(written.fetch_all(connection)).await?.into_iter().map(GameKey).collect())
}
