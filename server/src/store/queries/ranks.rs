//! Keeping `ranks` and `rank_counts` true, in the transaction that changes the games.
//!
//! Rows of a list that this release does not know are left alone, unless their game or their player is deleted. So a
//! later release can add a list while servers of this one are still running.

use std::collections::BTreeMap;

use jiff::Timestamp;
use strum::VariantArray;

use super::{
    damage::unless_damaged,
    game_rows::{each_sound_game, read_snapshot, select_games},
    housekeeping,
};
use crate::{
    domain::{
        error::Result,
        event::Event,
        game::GameRecord,
        keys::PlayerKey,
        kind::Kind,
        list::{KEPT_AFTER_END, List, Period},
        rank::{self, Bests, Counts, Place},
    },
    store::db::{
        connection::Db,
        row::Row,
        value::{Value, params},
    },
};

/// One player's rows in `ranks`, by the name of the list.
type Entries = BTreeMap<String, Place>;

/// Reads `minus_score`, `finished_at` and `game`.
pub(super) fn read_place(row: &Row) -> Result<Place> {
    Ok(Place { minus_score: row.get("minus_score")?, finished_at: row.get("finished_at")?, game: row.get("game")? })
}

/// Ranks a game that has just finished, on each list where it is its player's best.
pub(super) async fn offer(db: &mut Db, game: &GameRecord, bot: bool, now: Timestamp) -> Result<()> {
    let old = entries_of(db, game.player).await?;
    let mut bests = old.iter().filter_map(|(name, &place)| Some((List::named(name)?, place))).collect();
    rank::improve(&mut bests, game, bot, now - KEPT_AFTER_END);
    replace(db, game.player, &old, &with_bests(&old, bests)).await
}

/// Takes a game that has been deleted off every list, and puts its player's next best in its place.
pub(super) async fn withdraw(db: &mut Db, game: &GameRecord, bot: bool, now: Timestamp) -> Result<()> {
    let old = entries_of(db, game.player).await?;
    let mut others = old.clone();
    others.retain(|_, place| place.game != game.key);
    // Finding the next best reads all of the player's games, so it is done only if this one had a rank.
    if others.len() == old.len() {
        return Ok(());
    }
    let bests = find_bests(db, game.player, bot, now).await?;
    replace(db, game.player, &old, &with_bests(&others, bests)).await
}

/// Works out a player's ranks again from all its games.
pub(super) async fn rebuild(db: &mut Db, player: PlayerKey, bot: bool, now: Timestamp) -> Result<()> {
    let (old, bests) = (entries_of(db, player).await?, find_bests(db, player, bot, now).await?);
    replace(db, player, &old, &with_bests(&old, bests)).await
}

/// Takes a player off every list.
pub(super) async fn clear(db: &mut Db, player: PlayerKey) -> Result<()> {
    let old = entries_of(db, player).await?;
    replace(db, player, &old, &Entries::new()).await
}

/// Games of one kind that are all assisted, or all not, count on the same lists. So only the best of each such group
/// needs to be read: of all time, and of each day whose week is still kept. A clock that was ahead leaves later days too.
async fn find_bests(db: &mut Db, player: PlayerKey, bot: bool, now: Timestamp) -> Result<Bests> {
    let of_all_time = select_games!(
        "WHERE g.player = $1 AND g.mode = $2 AND g.assisted = $3 AND g.finished_at IS NOT NULL \
         ORDER BY g.score DESC, g.finished_at, g.key LIMIT 1"
    );
    let of_each_day = select_games!(
        "WHERE g.key IN (SELECT key FROM (SELECT key, ROW_NUMBER() OVER \
         (PARTITION BY finished_at / 86400000000 ORDER BY score DESC, finished_at, key) AS place FROM games \
         WHERE player = $1 AND mode = $2 AND assisted = $3 AND finished_at >= $4) AS days WHERE place = 1)"
    );
    // A clock that has jumped ahead must not cost the player its place on lists that have not been deleted.
    let kept_at = (now - KEPT_AFTER_END).min(housekeeping::deleted_until(db).await?.unwrap_or(now));
    let mut bests = Bests::new();
    for &kind in Kind::VARIANTS {
        for assisted in [false, true] {
            if kind.policy().leaderboards.of(assisted, bot).is_empty() {
                continue;
            }
            let group = params![player, kind.word(), assisted];
            let mut rows = db.all(of_all_time, group.clone()).await?;
            if !rows.is_empty() {
                rows.extend(db.all(of_each_day, [group, params![Period::Week.start(kept_at)]].concat()).await?);
            }
            for row in rows {
                let Some(best) = unless_damaged(read_snapshot(&row))? else {
                    // A damaged game hides the next best of its group.
                    each_sound_game(db, player, |game| rank::improve(&mut bests, game, bot, kept_at)).await?;
                    return Ok(bests);
                };
                rank::improve(&mut bests, &best.game, bot, kept_at);
            }
        }
    }
    Ok(bests)
}

/// `bests`, and those of `entries` whose lists this release does not know.
fn with_bests(entries: &Entries, bests: Bests) -> Entries {
    let unknown = entries.iter().filter(|(name, _)| List::named(name).is_none());
    let unknown = unknown.map(|(name, &place)| (name.clone(), place));
    unknown.chain(bests.into_iter().map(|(list, place)| (list.to_string(), place))).collect()
}

async fn entries_of(db: &mut Db, player: PlayerKey) -> Result<Entries> {
    let sql = "SELECT list_name, minus_score, finished_at, game FROM ranks WHERE player = $1";
    db.all(sql, params![player]).await?.iter().map(|row| Ok((row.get("list_name")?, read_place(row)?))).collect()
}

pub(super) async fn is_banned(db: &mut Db, player: PlayerKey) -> Result<bool> {
    let sql = "SELECT key FROM players WHERE key = $1 AND banned_at IS NOT NULL";
    Ok(db.optional(sql, params![player]).await?.is_some())
}

/// Every change of a player's entries comes through here, so this is what keeps a banned player off the lists.
async fn replace(db: &mut Db, player: PlayerKey, old: &Entries, new: &Entries) -> Result<()> {
    let new = if !new.is_empty() && is_banned(db, player).await? { &Entries::new() } else { new };
    if old == new {
        return Ok(());
    }
    for name in old.keys().filter(|&name| !new.contains_key(name)) {
        db.send("DELETE FROM ranks WHERE player = $1 AND list_name = $2", params![player, &**name]).await?;
    }
    let changed = new.iter().filter(|&(name, place)| old.get(name) != Some(place));
    let or_update = "ON CONFLICT (player, list_name) DO UPDATE SET minus_score = excluded.minus_score, \
                     finished_at = excluded.finished_at, game = excluded.game";
    db.insert_rows(INSERT, changed.map(|(name, &place)| row(player, &**name, place)).collect(), or_update).await?;

    let mut changes = Counts::new();
    old.iter().for_each(|(name, &place)| rank::count(&mut changes, &**name, place, -1));
    new.iter().for_each(|(name, &place)| rank::count(&mut changes, &**name, place, 1));
    db.events.push(Event::Ranks);
    add_counts(db, count_rows(changes)).await
}

/// The start of a statement that takes [`row`]s.
pub(in crate::store) const INSERT: &str = "INSERT INTO ranks (player, list_name, minus_score, finished_at, game)";

pub(in crate::store) fn row(player: PlayerKey, list: impl Into<Value>, place: Place) -> Vec<Value> {
    params![player, list.into(), place.minus_score, place.finished_at, place.game]
}

pub(in crate::store) fn count_rows(changes: Counts<impl Into<Value>>) -> Vec<Vec<Value>> {
    let changes = changes.into_iter().filter(|&(_, by)| by != 0);
    changes.map(|((list, shift, bucket), by)| params![list.into(), shift, bucket, by]).collect()
}

/// Adds [`count_rows`] to the stored counts. The rows of several writes may go in one statement, so they are summed.
pub(in crate::store) async fn add_counts(db: &mut Db, rows: Vec<Vec<Value>>) -> Result<()> {
    let head = "INSERT INTO rank_counts (list_name, shift, bucket, players) \
                SELECT column1, column2, column3, SUM(column4) FROM (";
    let tail = ") AS changes GROUP BY column1, column2, column3 \
                ON CONFLICT (list_name, shift, bucket) DO UPDATE SET players = rank_counts.players + excluded.players";
    Ok(db.insert_shared_rows(head, rows, tail).await?)
}

#[cfg(test)]
mod tests {
    use std::{sync::Arc, time::Duration};

    use jiff::SignedDuration;
    use twenty48_core::{Game, Seed};
    use twenty48_protocol::AssistedBy;

    use super::*;
    use crate::{
        clock::Clock,
        domain::name::Name,
        store::{Access, ScratchDatabase, Store, db::backend::ReadClass},
    };

    /// A site with one player, whose clock stands on a Sunday.
    async fn site() -> (ScratchDatabase, Store) {
        let (scratch, clock) = (ScratchDatabase::new().await, Clock::manual("2027-01-03T12:00:00Z".parse().unwrap()));
        let store = Store::open(&scratch.database(), Access::Serve, clock, Arc::new(drop)).await.unwrap();
        store.create_player(vec![Name::made_up(8)], false).await.unwrap();
        (scratch, store)
    }

    /// An assisted game, which counts on one leaderboard.
    async fn upload(store: &Store, number: u8, turns: usize) -> GameRecord {
        let (seed, now) = (Seed::new([number; 32]), store.clock.now());
        let mut state = Game::new(seed);
        let play = || state.board().legal_moves().next().inspect(|&direction| _ = state.play(direction));
        let moves: Vec<_> = std::iter::from_fn(play).take(turns).collect();
        let mut game = GameRecord::new(PlayerKey(1), Kind::Uploaded, seed, Some(AssistedBy::Replay), now);
        game.set_moves(state, &moves);
        game.finish(now);
        store.upload(game, moves).await.unwrap().game
    }

    /// The lists that have entries. It checks that they are the lists that have counts.
    async fn lists(store: &Store) -> Vec<String> {
        let read = async |sql| -> Vec<String> {
            let rows = store.read(ReadClass::Browse).await.unwrap().all(sql, params![]).await.unwrap();
            rows.iter().map(|row| row.get("list_name").unwrap()).collect()
        };
        let lists = read("SELECT DISTINCT list_name FROM ranks ORDER BY list_name").await;
        assert_eq!(
            read("SELECT DISTINCT list_name FROM rank_counts WHERE players <> 0 ORDER BY list_name").await,
            lists
        );
        lists
    }

    #[tokio::test]
    async fn a_list_of_a_later_release_keeps_its_entry_until_that_game_is_deleted() {
        let (scratch, store) = site().await;
        let first = upload(&store, 1, 20).await;
        scratch.tamper("UPDATE ranks SET list_name = 'all/future' WHERE list_name = 'all/assisted'").await;
        scratch.tamper("UPDATE rank_counts SET list_name = 'all/future' WHERE list_name = 'all/assisted'").await;
        store.remove_game(upload(&store, 2, 60).await.id).await.unwrap();
        store.delete_expired().await.unwrap();
        let known_and_unknown = ["all/assisted", "all/future", "day/2027-01-03/assisted", "week/2026-12-28/assisted"];
        assert_eq!(lists(&store).await, known_and_unknown);
        assert_eq!(store.verify(&mut |_, _| {}).await.unwrap().faults, [""; 0]);

        store.remove_game(first.id).await.unwrap();
        assert_eq!(lists(&store).await, [""; 0]);
        store.close().await;
    }

    #[tokio::test]
    async fn a_list_is_deleted_a_day_after_it_ends() {
        let (_scratch, store) = site().await;
        upload(&store, 1, 20).await;
        store.delete_expired().await.unwrap();
        store.clock.step(SignedDuration::from_hours(365 * 24));
        store.delete_expired().await.unwrap();
        store.rebuild_ranks(&mut |_, _| {}).await.unwrap();
        assert_eq!(lists(&store).await.len(), 3, "a minute with a wrong clock deletes nothing");
        store.clock.step(SignedDuration::from_hours(-365 * 24));

        for (seconds, left) in [(12 * 3600, 3), (12 * 3600, 3), (12 * 3600 - 1, 3), (1, 1)] {
            store.clock.advance(Duration::from_secs(seconds));
            store.delete_expired().await.unwrap();
            assert_eq!(lists(&store).await.len(), left);
        }
        assert_eq!(lists(&store).await, ["all/assisted"]);
        store.close().await;
    }
}
