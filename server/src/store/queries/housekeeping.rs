//! The health check, and deleting what has expired: events, pairing codes and requests, and past days' and weeks' lists.
//!
//! A clock that is far ahead would have today's lists deleted. So the deletions catch up with the clock only a step at
//! a time, and if they are found to be ahead of it, the lists are made again.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use strum::VariantArray;
use tokio::time;

use crate::{
    domain::{
        error::{Error, Result},
        list::{KEPT_AFTER_END, Period},
    },
    store::db::{
        backend::ReadClass::Play,
        connection::Db,
        event_log,
        lock::Lock,
        store::Store,
        value::{Value, params},
    },
};

const HEALTH_WAIT: Duration = Duration::from_secs(2);

/// So few that the moves that share their commit barely wait.
const ROWS_PER_WRITE: i64 = 200;
/// The furthest that one call gets. It is less than `KEPT_AFTER_END`, so one server's wrong clock deletes nothing that
/// is in use while another server keeps setting the time back.
const LONGEST_STEP: SignedDuration = SignedDuration::from_hours(12);

/// Each deletes up to `$3` rows of the lists whose names are from `$1` up to `$2`.
const DELETE_LISTS: [&str; 2] = [
    "DELETE FROM ranks WHERE (player, list_name) IN \
         (SELECT player, list_name FROM ranks WHERE list_name >= $1 AND list_name < $2 LIMIT $3)",
    "DELETE FROM rank_counts WHERE (list_name, shift, bucket) IN \
         (SELECT list_name, shift, bucket FROM rank_counts WHERE list_name >= $1 AND list_name < $2 LIMIT $3)",
];

impl Store {
    /// Succeeds if a token can be checked and a move saved without delay.
    pub(crate) async fn ping(&self) -> Result<()> {
        let read = async { Ok(self.read(Play).await?.optional("SELECT key FROM players LIMIT 1", params![]).await?) };
        let both = async { tokio::try_join!(read, self.try_writing()).map(drop) };
        time::timeout(HEALTH_WAIT, both)
            .await
            .unwrap_or(Err(Error::Unavailable("the database does not answer in time")))
    }

    /// Makes the lists of the day and the week again, if they may have been deleted.
    pub(crate) async fn restore_unexpired(&self) -> Result<()> {
        let now = self.clock.now();
        let found = deleted_until(&mut self.read(Play).await?).await?;
        if found.is_none_or(|until| until <= now) {
            return Ok(());
        }
        tracing::warn!(
            "the clock is over a day behind where a server's has been; restoring the day's and the week's lists"
        );
        self.restore_lists().await?;
        // This comes last, so that a restoration is begun again if it is cut short, or if rows were deleted beside it.
        self.write([Lock::Site], move |db| {
            Box::pin(async move {
                if deleted_until(db).await? == found {
                    set_deleted_until(db, now - KEPT_AFTER_END).await
                } else {
                    Ok(())
                }
            })
        })
        .await
    }

    pub(crate) async fn delete_expired(&self) -> Result<()> {
        let now = self.clock.now();
        let step = self.write([Lock::Site], move |db| {
            Box::pin(async move {
                delete_codes_and_events(db, now).await?;
                let before = deleted_until(db).await?;
                let until = before.map_or(Timestamp::MAX, |before| before + LONGEST_STEP).min(now - KEPT_AFTER_END);
                if before.is_none_or(|before| before <= now) {
                    set_deleted_until(db, until).await?;
                }
                Ok(until)
            })
        });
        self.delete_lists(step.await?).await
    }

    async fn delete_lists(&self, ended_by: Timestamp) -> Result<()> {
        for names in Period::VARIANTS.iter().filter_map(|period| period.names_ended_by(ended_by)) {
            for sql in DELETE_LISTS {
                let params = params![&*names.start, &*names.end, ROWS_PER_WRITE];
                let delete = || {
                    let params = params.clone();
                    self.write_step(move |db| Box::pin(async move { delete_step(db, sql, params, ended_by).await }))
                };
                while delete().await? > 0 {}
            }
        }
        Ok(())
    }
}

/// Returns how many rows it deleted. It leaves a trace in `deleted_until`, and stops if that has been set back.
async fn delete_step(db: &mut Db, sql: &'static str, params: Vec<Value>, ended_by: Timestamp) -> Result<u64> {
    let Some(until) = deleted_until(db).await?.filter(|&until| until >= ended_by) else { return Ok(0) };
    let deleted = db.execute(sql, params).await?;
    if deleted > 0 {
        set_deleted_until(db, until + SignedDuration::from_micros(1)).await?;
    }
    Ok(deleted)
}

/// A code that would last for over a day was made while a clock was ahead.
async fn delete_codes_and_events(db: &mut Db, now: Timestamp) -> Result<()> {
    event_log::delete_old(db, now).await?;
    let times = params![now, now + KEPT_AFTER_END];
    db.send("DELETE FROM pairing_requests WHERE expires_at <= $1 OR expires_at > $2", times.clone()).await?;
    Ok(db.send("DELETE FROM pairings WHERE expires_at <= $1 OR expires_at > $2", times).await?)
}

/// The lists that had ended by this time may have been deleted.
pub(super) async fn deleted_until(db: &mut Db) -> Result<Option<Timestamp>> {
    Ok(db.one("SELECT MAX(deleted_until) AS until FROM expiry", params![]).await?.get("until")?)
}

async fn set_deleted_until(db: &mut Db, until: Timestamp) -> Result<()> {
    let sql = "INSERT INTO expiry (key, deleted_until) VALUES (1, $1) \
               ON CONFLICT (key) DO UPDATE SET deleted_until = excluded.deleted_until";
    Ok(db.send(sql, params![until]).await?)
}
