//! Reading the games that are being played now.

use std::time::Duration;

use sqlx::AssertSqlSafe;
use strum::VariantArray;

use super::{
    damage::first_sound,
    game_rows::{read_snapshot, select_games},
};
use crate::{
    domain::{
        error::Result,
        game::{LISTING_LAG, Snapshot},
        kind::Kind,
    },
    store::db::{backend::ReadClass::Browse, store::Store, value::params},
};

/// A game is listed as live for this long after its last move.
const LIVE_FOR: Duration = Duration::from_secs(300);

impl Store {
    /// The active games that have moved lately and whose policy lists them, best first. A move in the future was made
    /// while a clock was ahead, and is not a late one.
    pub(crate) async fn live_games(&self, limit: u32) -> Result<Vec<Snapshot>> {
        let now = self.clock.now();
        let since = now - LIVE_FOR;
        let mut db = self.read(Browse).await?;
        let params = |limit| params![since - LISTING_LAG, since, limit, now + LIVE_FOR];
        first_sound(&mut db, AssertSqlSafe(live_games_sql()), limit, params, read_snapshot).await
    }
}

/// The kinds are written into the statement, since a parameter would keep the partial index `live_games` from use.
///
/// A move changes a game's score, so no index holds it. Only the keys are sorted, and only the best are read whole.
fn live_games_sql() -> String {
    let listed = Kind::VARIANTS.iter().filter(|kind| kind.policy().is_listed_live);
    let kinds = listed.map(|kind| format!("g.mode = '{}'", kind.word())).collect::<Vec<_>>().join(" OR ");
    format!(
        "{} (SELECT g.key FROM games g WHERE g.status = 'active' AND ({kinds}) AND g.listed_at >= $1 \
         AND g.moved_at BETWEEN $2 AND $4 AND g.turn > 0 \
         AND g.player NOT IN (SELECT key FROM players WHERE banned_at IS NOT NULL) \
         ORDER BY g.score DESC, g.key LIMIT $3) ORDER BY g.score DESC, g.key",
        select_games!("WHERE g.key IN")
    )
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::{
        clock::Clock,
        store::{Access, ScratchDatabase},
    };

    /// If this fails for a new kind of game, a migration must widen that index.
    #[tokio::test]
    async fn live_games_are_found_through_their_index() {
        let scratch = ScratchDatabase::sqlite();
        let store = Store::open(&scratch.database(), Access::Serve, Clock::default(), Arc::new(drop)).await.unwrap();
        let sql = AssertSqlSafe(format!("EXPLAIN QUERY PLAN {}", live_games_sql()));
        let plan = store.read(Browse).await.unwrap().all(sql, params![0_i64, 0_i64, 1_i64, 0_i64]).await.unwrap();
        let plan: Vec<String> = plan.iter().map(|step| step.get("detail").unwrap()).collect();
        assert!(plan.iter().any(|step| step.contains("USING INDEX live_games")), "{plan:?}");
        store.close().await;
    }
}
