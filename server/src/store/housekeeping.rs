//! Deleting what has expired: events, pairing codes, and the ranks of past days and weeks.

use super::{Store, events, lists::List, sql::params};
use crate::error::Result;

/// Few enough that the moves behind one batch of deletions barely wait.
const RANKS_A_BATCH: i64 = 200;

impl Store {
    pub(crate) async fn prune(&self) -> Result<()> {
        let now = self.clock.now();
        self.write(move |db| {
            Box::pin(async move {
                db.execute("DELETE FROM events WHERE created_at < $1", params![now - events::KEPT_FOR]).await?;
                db.execute("DELETE FROM pairings WHERE expires_at <= $1", params![now]).await
            })
        })
        .await?;

        let first_kept = List::first_kept(now);
        for sql in [
            "DELETE FROM ranks WHERE (player, list) IN (SELECT player, list FROM ranks WHERE list < $1 LIMIT $2)",
            "DELETE FROM rank_counts WHERE (list, shift, bucket) IN \
                 (SELECT list, shift, bucket FROM rank_counts WHERE list < $1 LIMIT $2)",
        ] {
            while self.write(move |db| Box::pin(db.execute(sql, params![first_kept, RANKS_A_BATCH]))).await? > 0 {}
        }
        Ok(())
    }
}
