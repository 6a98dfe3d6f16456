//! Working out again all that is derived from games, where damage has left no other way to know what it should be.

use jiff::Timestamp;

use super::{
    damage::sound,
    game_rows::{each_sound_game, read_snapshot, select_games},
    games, players, ranks, stats, tallies,
};
use crate::{
    domain::{
        error::Result,
        keys::{GameKey, PlayerKey},
        stats::TileCounts,
    },
    store::db::{connection::Db, lock::Lock, store::Store, value::params},
};

impl Store {
    /// Marks every game's seed as taken, and recounts every player. It is for a database that no server is using.
    pub(crate) async fn recount_all(&self) -> Result<()> {
        let (now, mut games_done, mut players_done) = (self.clock.now(), GameKey(0), PlayerKey(0));
        while let Some(last) = self.write([Lock::Site], move |db| Box::pin(take_seeds(db, games_done))).await? {
            games_done = last;
        }
        while let Some(last) = self.write([Lock::Site], move |db| Box::pin(some_players(db, players_done, now))).await?
        {
            players_done = last;
        }
        Ok(())
    }
}

/// Does the next games after `after`, and returns the key of the last.
async fn take_seeds(db: &mut Db, after: GameKey) -> Result<Option<GameKey>> {
    let rows = db.all(select_games!("WHERE g.key > $1 ORDER BY g.key LIMIT 10000"), params![after]).await?;
    for snapshot in sound(&rows, read_snapshot)? {
        games::take_seed(db, &snapshot.game).await?;
    }
    Ok(rows.last().map(|row| row.get("key")).transpose()?)
}

/// Does the next players after `after`, and returns the key of the last.
async fn some_players(db: &mut Db, after: PlayerKey, now: Timestamp) -> Result<Option<PlayerKey>> {
    let mut last = None;
    for row in db.all("SELECT key FROM players WHERE key > $1 ORDER BY key LIMIT 1000", params![after]).await? {
        player(db, *last.insert(row.get("key")?), now).await?;
    }
    Ok(last)
}

/// Sets a player's count, statistics, ranks and standings from those of its games that can be read.
pub(super) async fn player(db: &mut Db, key: PlayerKey, now: Timestamp) -> Result<()> {
    let bot = players::by_key(db, key).await?.bot;
    let (mut counted, mut tiles) = (0_i64, TileCounts::default());
    each_sound_game(db, key, |game| {
        counted += i64::from(game.is_counted());
        tiles.include(game, bot);
    })
    .await?;
    db.send("UPDATE players SET games = $2 WHERE key = $1", params![key, counted]).await?;
    db.send("DELETE FROM tile_counts WHERE player = $1", params![key]).await?;
    stats::add(db, key, &tiles).await?;
    tallies::recount_player(db, key).await?;
    ranks::rebuild(db, key, bot, now).await
}
