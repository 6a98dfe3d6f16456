//! Working out ranks again from the games, in steps between which play goes on.

use std::collections::BTreeSet;

use futures_util::future::try_join_all;
use sqlx::AssertSqlSafe;

use super::ranks;
use crate::{
    domain::{
        error::Result,
        event::Event,
        keys::PlayerKey,
        list::{KEPT_AFTER_END, List, Period},
        rank::SHIFTS,
    },
    store::db::{backend::ReadClass::Browse, connection::Db, lock::Lock, store::Store, value::params},
};

const PLAYERS_PER_STEP: i64 = 50;
/// How many games one read looks through for those that have finished lately.
const GAMES_PER_READ: i64 = 10_000;

impl Store {
    /// Returns how many players there were. `progress` is told how many are done, and of how many.
    pub(crate) async fn rebuild_ranks(&self, progress: &mut (dyn FnMut(u64, u64) + Send)) -> Result<u64> {
        let sql = "SELECT COUNT(*) AS total FROM players";
        let total: u64 = self.read(Browse).await?.one(sql, params![]).await?.get("total")?;
        let (mut after, mut done) = (PlayerKey(0), 0);
        loop {
            let now = self.clock.now();
            let step = self.write_step(move |db| {
                Box::pin(async move {
                    let sql = "SELECT key, bot FROM players WHERE key > $1 ORDER BY key LIMIT $2";
                    let mut keys = Vec::new();
                    for row in db.all(sql, params![after, PLAYERS_PER_STEP]).await? {
                        keys.push(row.get::<PlayerKey>("key")?);
                        ranks::rebuild(db, row.get("key")?, row.get("bot")?, now).await?;
                    }
                    Ok(keys)
                })
            });
            let keys = step.await?;
            let Some(&last) = keys.last() else { break };
            (after, done) = (last, done + keys.len() as u64);
            progress(done.min(total), total);
        }
        for name in self.list_names().await? {
            self.write_step(move |db| Box::pin(recount(db, name))).await?;
        }
        Ok(done)
    }

    /// Makes the lists of the day and the week again, after some of their rows have been deleted too early.
    pub(super) async fn restore_lists(&self) -> Result<()> {
        let now = self.clock.now();
        let (since, mut done) = (Period::Week.start(now - KEPT_AFTER_END), BTreeSet::new());
        let sql = "SELECT COALESCE(MAX(key), 0) AS last FROM games";
        let last: i64 = self.read(Browse).await?.one(sql, params![]).await?.get("last")?;
        // The newest games come first, since nearly all that are sought are among them.
        for first in (0..=last / GAMES_PER_READ).rev().map(|step| step * GAMES_PER_READ) {
            let sql = "SELECT DISTINCT g.player, p.bot FROM games g JOIN players p ON p.key = g.player \
                       WHERE g.key >= $1 AND g.key < $2 AND g.finished_at >= $3 AND g.finished_at < $4";
            let mut players = Vec::new();
            let params = params![first, first + GAMES_PER_READ, since, now + KEPT_AFTER_END];
            let rows = self.read(Browse).await?.all(sql, params).await?;
            for row in rows {
                let (player, bot): (PlayerKey, bool) = (row.get("player")?, row.get("bot")?);
                players.extend(done.insert(player.0).then_some((player, bot)));
            }
            for step in players.chunks(PLAYERS_PER_STEP as usize) {
                let rebuild = |&(player, bot)| {
                    self.write([Lock::Player(player)], move |db| Box::pin(ranks::rebuild(db, player, bot, now)))
                };
                try_join_all(step.iter().map(rebuild)).await?;
            }
        }
        for name in self.list_names().await? {
            if List::named(&name).is_some_and(List::can_end) {
                self.write_step(move |db| Box::pin(recount(db, name))).await?;
            }
        }
        Ok(())
    }

    async fn list_names(&self) -> Result<BTreeSet<String>> {
        let sql = "SELECT DISTINCT list_name FROM ranks UNION SELECT DISTINCT list_name FROM rank_counts";
        self.read(Browse).await?.all(sql, params![]).await?.iter().map(|row| Ok(row.get("list_name")?)).collect()
    }
}

/// Deletes the entries that are nobody's or on no list, and counts the rest afresh.
async fn recount(db: &mut Db, name: String) -> Result<()> {
    let sql = "DELETE FROM ranks WHERE list_name = $1 \
               AND ($2 = 0 OR NOT EXISTS (SELECT 1 FROM players p WHERE p.key = ranks.player))";
    db.execute(sql, params![&*name, List::could_be_named(&name)]).await?;
    db.execute("DELETE FROM rank_counts WHERE list_name = $1", params![&*name]).await?;
    for shift in SHIFTS {
        let sql = format!(
            "INSERT INTO rank_counts (list_name, shift, bucket, players) \
             SELECT list_name, {shift}, (-minus_score) >> {shift}, COUNT(*) FROM ranks WHERE list_name = $1 GROUP BY 1, 3"
        );
        db.execute(AssertSqlSafe(sql), params![&*name]).await?;
    }
    db.events.push(Event::Ranks);
    Ok(())
}
