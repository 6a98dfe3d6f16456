//! Keeping each entrant's tally of finished games true, in the transaction that changes the games.

use twenty48_core::{Board, Tile};
use uuid::Uuid;

use super::damage::{GameColumns, sound};
use crate::{
    domain::{
        error::Result,
        game::GameRecord,
        keys::{EntrantKey, PlayerKey},
        tally::{Scored, Tally},
    },
    store::db::{connection::Db, row::Row, value::params},
};

/// The columns of `entrants e` that [`read_tally`] reads.
macro_rules! tally_columns {
    () => {
        "e.assisted_games, e.points, e.scored_at, e.best_game, e.best_score, e.best_tile, e.best_scored_at"
    };
}
pub(super) use tally_columns;

/// The columns of `games g` that [`read_scored`] reads.
macro_rules! scored_columns {
    () => {
        "g.key AS game, g.id AS game_id, g.score, g.board, g.scored_at AS game_scored_at, g.assisted"
    };
}
pub(super) use scored_columns;

pub(super) fn read_tally(row: &Row) -> Result<Tally> {
    let best = |id| -> Result<_> {
        Ok(Scored {
            id,
            score: row.get("best_score")?,
            max_tile: row.get("best_tile")?,
            at: row.get("best_scored_at")?,
        })
    };
    Ok(Tally {
        assisted_games: row.get("assisted_games")?,
        points: row.get("points")?,
        scored_at: row.get("scored_at")?,
        best: row.get::<Option<Uuid>>("best_game")?.map(best).transpose()?,
    })
}

/// A game, and whether it is assisted.
pub(super) fn read_scored(row: &Row) -> Result<(Scored, bool)> {
    let row = GameColumns::joined(row);
    let max_tile = row.get::<Board>("board")?.max_tile().map_or(0, Tile::value);
    let game = Scored { id: row.get("game_id")?, score: row.get("score")?, max_tile, at: row.get("game_scored_at")? };
    Ok((game, row.get("assisted")?))
}

/// Adds a game that has just finished to its entrant's tally, if it has an entrant.
pub(super) async fn add(db: &mut Db, game: &GameRecord, bot: bool) -> Result<()> {
    let Some(contest) = game.contest else { return Ok(()) };
    let sql = concat!(
        "SELECT e.key, ",
        tally_columns!(),
        ", ",
        scored_columns!(),
        " FROM games g, entrants e WHERE g.key = $1 AND g.voided = 0 \
          AND e.contest = (SELECT key FROM contests WHERE id = $2) AND e.player = $3"
    );
    let Some(row) = db.optional(sql, params![game.key, contest, game.player]).await? else { return Ok(()) };
    let mut tally = read_tally(&row)?;
    let (scored, assisted) = read_scored(&row)?;
    tally.add(scored, assisted, bot);
    save(db, row.get("key")?, tally).await
}

/// Works out the tally of a game's entrant again, after that game has been deleted or has changed whether it is
/// assisted. It does nothing for a game outside contests.
pub(super) async fn recount(db: &mut Db, game: &GameRecord) -> Result<()> {
    let Some(contest) = game.contest else { return Ok(()) };
    let sql = "SELECT e.key, c.bots FROM contests c JOIN entrants e ON e.contest = c.key \
               WHERE c.id = $1 AND e.player = $2";
    let Some(row) = db.optional(sql, params![contest, game.player]).await? else { return Ok(()) };
    let tally = count(db, contest, game.player, row.get("bots")?).await?;
    save(db, row.get("key")?, tally).await
}

/// Works out a player's tallies in all its contests again.
pub(super) async fn recount_player(db: &mut Db, player: PlayerKey) -> Result<()> {
    let sql = "SELECT e.key, c.id, c.bots FROM entrants e JOIN contests c ON c.key = e.contest WHERE e.player = $1";
    for row in db.all(sql, params![player]).await? {
        let tally = count(db, row.get("id")?, player, row.get("bots")?).await?;
        save(db, row.get("key")?, tally).await?;
    }
    Ok(())
}

/// The tally of a player's finished games in a contest, from those of the games themselves that can be read.
pub(super) async fn count(db: &mut Db, contest: Uuid, player: PlayerKey, bot: bool) -> Result<Tally> {
    let sql = concat!(
        "SELECT ",
        scored_columns!(),
        " FROM games g WHERE g.contest = $1 AND g.player = $2 AND g.status <> 'active' AND g.voided = 0"
    );
    let mut tally = Tally::default();
    for (scored, assisted) in sound(&db.all(sql, params![contest, player]).await?, read_scored)? {
        tally.add(scored, assisted, bot);
    }
    Ok(tally)
}

async fn save(db: &mut Db, entrant: EntrantKey, tally: Tally) -> Result<()> {
    let sql = "UPDATE entrants SET assisted_games = $2, points = $3, scored_at = $4, best_game = $5, best_score = $6, \
               best_tile = $7, best_scored_at = $8 WHERE key = $1";
    let (id, score, tile, at) =
        tally.best.map_or((None, 0, 0, None), |best| (Some(best.id), best.score, best.max_tile, best.at));
    db.send(sql, params![entrant, tally.assisted_games, tally.points, tally.scored_at, id, score, tile, at]).await?;
    Ok(())
}
