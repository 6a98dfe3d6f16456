//! The health check, and deleting what has expired: events, pairing codes and requests, and past days' and weeks' lists.

use strum::VariantArray;

use crate::{
    domain::{
        error::Result,
        list::{KEPT_AFTER_END, Period},
    },
    store::db::{backend::ReadClass::Play, event_log, store::Store, value::params},
};

/// So few that the moves that share their commit barely wait.
const ROWS_PER_WRITE: i64 = 200;

/// Each deletes up to `$3` rows of the lists whose names are from `$1` up to `$2`.
const DELETE_LISTS: [&str; 2] = [
    "DELETE FROM ranks WHERE (player, list_name) IN \
         (SELECT player, list_name FROM ranks WHERE list_name >= $1 AND list_name < $2 LIMIT $3)",
    "DELETE FROM rank_counts WHERE (list_name, shift, bucket) IN \
         (SELECT list_name, shift, bucket FROM rank_counts WHERE list_name >= $1 AND list_name < $2 LIMIT $3)",
];

impl Store {
    pub(crate) async fn ping(&self) -> Result<()> {
        self.read(Play).await?.optional("SELECT key FROM players LIMIT 1", params![]).await?;
        Ok(())
    }

    pub(crate) async fn delete_expired(&self) -> Result<()> {
        let now = self.clock.now();
        self.write(move |db| {
            Box::pin(async move {
                event_log::delete_old(db, now).await?;
                db.execute("DELETE FROM pairing_requests WHERE expires_at <= $1", params![now]).await?;
                Ok(db.execute("DELETE FROM pairings WHERE expires_at <= $1", params![now]).await?)
            })
        })
        .await?;

        for period in Period::VARIANTS {
            let Some(names) = period.names_ended_by(now - KEPT_AFTER_END) else { continue };
            for sql in DELETE_LISTS {
                loop {
                    let params = params![&*names.start, &*names.end, ROWS_PER_WRITE];
                    if self.write(move |db| Box::pin(async move { Ok(db.execute(sql, params).await?) })).await? == 0 {
                        break;
                    }
                }
            }
        }
        Ok(())
    }
}
