//! Working out every rank again from the games, in steps between which play goes on.

use std::collections::BTreeSet;

use sqlx::AssertSqlSafe;

use super::ranks;
use crate::{
    domain::{error::Result, event::Event, keys::PlayerKey, list::List, rank::SHIFTS},
    store::db::{backend::ReadClass::Browse, connection::Db, store::Store, value::params},
};

const PLAYERS_PER_STEP: i64 = 50;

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
