//! Keeping `ranks` and `rank_counts` true, in the transaction that changes the games.

use jiff::Timestamp;
use twenty48_protocol::Mode;

use super::{
    Event, GameKey, GameRecord, PlayerKey, Snapshot,
    lists::{self, Bests, Counts, List, PERIODS, Place},
    record::select_games,
    sql::{Db, Row, Value, params, read_rows},
};
use crate::error::Result;

pub(super) fn read_place(row: &mut Row) -> Result<Place> {
    Ok(Place { minus_score: row.int()?, finished_at: row.int()?, game: GameKey(row.int()?) })
}

/// Ranks a game that has just finished, wherever it is its player's best.
pub(super) async fn offer(db: &mut Db, game: &GameRecord, bot: bool, now: Timestamp) -> Result<()> {
    let old = bests_of(db, game.player).await?;
    let mut new = old.clone();
    lists::improve(&mut new, game, bot, List::first_kept(now));
    replace(db, game.player, &old, &new).await
}

/// Works a player's ranks out afresh, after it gained or lost games.
pub(super) async fn rebuild(db: &mut Db, player: PlayerKey, bot: bool, now: Timestamp) -> Result<()> {
    let sql = select_games!(
        "WHERE g.player = $1 AND g.mode = $2 AND g.assisted = $3 AND g.finished_at >= $4 \
         ORDER BY g.score DESC, g.finished_at, g.key LIMIT 1"
    );
    let mut new = Bests::new();
    for (mode, assisted) in [(Mode::Ranked, false), (Mode::Ranked, true), (Mode::Device, false), (Mode::Device, true)] {
        for since in PERIODS.map(|period| lists::start_microsecond(period, now)) {
            let Some(mut row) = db.optional(sql, params![player, mode.name(), assisted, since]).await? else { break };
            lists::improve(&mut new, &Snapshot::read(&mut row)?.game, bot, List::first_current(now));
        }
    }
    let old = bests_of(db, player).await?;
    replace(db, player, &old, &new).await
}

pub(super) async fn clear(db: &mut Db, player: PlayerKey) -> Result<()> {
    let old = bests_of(db, player).await?;
    replace(db, player, &old, &Bests::new()).await
}

async fn bests_of(db: &mut Db, player: PlayerKey) -> Result<Bests> {
    let sql = "SELECT list, minus_score, finished_at, game FROM ranks WHERE player = $1";
    let bests = read_rows(db.all(sql, params![player]).await?, |row| Ok((List(row.int()?), read_place(row)?)))?;
    Ok(bests.into_iter().collect())
}

async fn replace(db: &mut Db, player: PlayerKey, old: &Bests, new: &Bests) -> Result<()> {
    if old == new {
        return Ok(());
    }
    for &list in old.keys().filter(|list| !new.contains_key(list)) {
        db.execute("DELETE FROM ranks WHERE player = $1 AND list = $2", params![player, list]).await?;
    }
    let changed = new.iter().filter(|&(list, place)| old.get(list) != Some(place));
    let or_update = "ON CONFLICT (player, list) DO UPDATE SET minus_score = excluded.minus_score, \
                     finished_at = excluded.finished_at, game = excluded.game";
    db.insert_rows(INSERT, changed.map(|(&list, &place)| row(player, list, place)).collect(), or_update).await?;

    let mut changes = Counts::new();
    old.iter().for_each(|(&list, &place)| lists::count(&mut changes, list, place, -1));
    new.iter().for_each(|(&list, &place)| lists::count(&mut changes, list, place, 1));
    db.events.push(Event::Ranks);
    add_counts(db, changes).await
}

/// The start of a statement that takes [`row`]s.
pub(super) const INSERT: &str = "INSERT INTO ranks (player, list, minus_score, finished_at, game)";

pub(super) fn row(player: PlayerKey, list: List, place: Place) -> Vec<Value> {
    params![player, list, place.minus_score, place.finished_at, place.game]
}

pub(super) async fn add_counts(db: &mut Db, changes: Counts) -> Result<()> {
    let changes = changes.into_iter().filter(|&(_, by)| by != 0);
    db.insert_rows(
        "INSERT INTO rank_counts (list, shift, bucket, players)",
        changes.map(|((list, shift, bucket), by)| params![list, shift, bucket, by]).collect(),
        "ON CONFLICT (list, shift, bucket) DO UPDATE SET players = rank_counts.players + excluded.players",
    )
    .await
}
