//! Reading a player's statistics, and keeping `tile_counts` true in the transaction that changes the games.

use std::cmp::Reverse;

use twenty48_protocol::{GameScore, PlayerStats};
use uuid::Uuid;

use super::{
    damage::{GameColumns, sound},
    players,
};
use crate::{
    domain::{
        error::Result,
        keys::PlayerKey,
        kind::Kind,
        stats::{Tally, TileCounts},
    },
    store::db::{
        backend::ReadClass::Browse,
        connection::Db,
        row::Row,
        store::Store,
        value::{Value, params},
    },
};

const RECENT_SCORES: usize = 1000;
/// Recent scores are sought among this many of a player's newest games, since no index leaves the others out.
const GAMES_SEARCHED: u32 = 2000;

impl Store {
    pub(crate) async fn stats(&self, player: Uuid) -> Result<PlayerStats> {
        let db = &mut self.snapshot(Browse).await?;
        let player = players::key_of(db, player).await?;
        let best_score = players::by_key(db, player).await?.best_score;
        Ok(counts_of(db, player).await?.stats(best_score))
    }

    /// The last game to finish comes first.
    pub(crate) async fn recent_scores(&self, player: Uuid) -> Result<Vec<GameScore>> {
        let sql = "SELECT key, id, mode, assisted, score, finished_at \
                   FROM (SELECT * FROM games WHERE player = $1 ORDER BY key DESC LIMIT $2) AS newest \
                   WHERE status <> 'active' AND turn > 0 ORDER BY key DESC";
        let db = &mut self.read(Browse).await?;
        let player = players::key_of(db, player).await?;
        let bot = players::by_key(db, player).await?.bot;
        let rows = db.all(sql, params![player, GAMES_SEARCHED]).await?;
        let mut scores = Vec::from_iter(sound(&rows, |row| read_score(row, bot))?.into_iter().flatten());
        scores.sort_by_key(|score| Reverse(score.finished_at));
        scores.truncate(RECENT_SCORES);
        Ok(scores)
    }
}

/// `None` for a game that counts for nothing.
fn read_score(row: &Row, bot: bool) -> Result<Option<GameScore>> {
    let row = GameColumns::of(row);
    let policy = row.word::<Kind>("mode")?.policy();
    let counts = policy.leaderboards.best_score(row.get("assisted")?, bot);
    let (game_id, score, finished_at) = (row.get("id")?, row.get("score")?, row.get("finished_at")?);
    Ok(policy.is_counted.then_some(GameScore { game_id, score, counts, finished_at }))
}

pub(super) async fn counts_of(db: &mut Db, player: PlayerKey) -> Result<TileCounts> {
    let sql = "SELECT exponent, games, points FROM tile_counts WHERE player = $1 AND games <> 0";
    db.all(sql, params![player]).await?.iter().map(read_tally).collect::<Result<_>>().map(TileCounts)
}

/// Reads `exponent`, `games` and `points`.
pub(super) fn read_tally(row: &Row) -> Result<(u32, Tally)> {
    Ok((row.get("exponent")?, Tally { games: row.get("games")?, points: row.get("points")? }))
}

pub(super) async fn add(db: &mut Db, player: PlayerKey, counts: &TileCounts) -> Result<()> {
    add_rows(db, rows(player, counts, 1)).await
}

pub(super) async fn subtract(db: &mut Db, player: PlayerKey, counts: &TileCounts) -> Result<()> {
    add_rows(db, rows(player, counts, -1)).await
}

pub(in crate::store) fn rows(player: PlayerKey, counts: &TileCounts, sign: i64) -> Vec<Vec<Value>> {
    counts
        .0
        .iter()
        .map(|(&exponent, tally)| params![player, exponent, sign * tally.games, sign * tally.points])
        .collect()
}

/// Adds [`rows`] to the stored counts.
pub(in crate::store) async fn add_rows(db: &mut Db, rows: Vec<Vec<Value>>) -> Result<()> {
    let or_add = "ON CONFLICT (player, exponent) DO UPDATE \
                  SET games = tile_counts.games + excluded.games, points = tile_counts.points + excluded.points";
    Ok(db.insert_rows("INSERT INTO tile_counts (player, exponent, games, points)", rows, or_add).await?)
}
