//! The `events` table, through which each process learns what other processes have changed.
//!
//! An event is written in the transaction that causes it, and every server reads the new rows five times a second.

use std::time::Duration;

use jiff::Timestamp;
use tokio::{
    sync::Notify,
    time::{self, Instant},
};

use super::{
    backend::{Backend, ReadClass},
    connection::Db,
    error::Result,
    value::params,
};
use crate::domain::event::{Event, Listener};

/// This is often enough for a server to obey an admin command well within a second.
const POLL: Duration = Duration::from_millis(200);
const KEPT_FOR: Duration = Duration::from_secs(300);
/// A server that has not read the table for this long may have missed rows that have since been deleted.
const OUT_OF_TOUCH: Duration = Duration::from_secs(60);

/// Writes the events that other processes must not miss, and says whether there were any.
pub(super) async fn record(db: &mut Db, events: &[Event], now: Timestamp) -> Result<bool> {
    let row = |event: &Event| match *event {
        Event::Player(player) => Some(params!["player", player, now]),
        Event::Game(game) => Some(params!["game", game, now]),
        Event::Ranks => Some(params!["ranks", 0_i64, now]),
        Event::Saved(_) | Event::AnyGame | Event::Anything => None,
    };
    let rows = events.iter().filter_map(row).collect::<Vec<_>>();
    let any = !rows.is_empty();
    db.insert_shared_rows("INSERT INTO events (kind, subject, created_at)", rows, "").await?;
    Ok(any)
}

pub(crate) async fn delete_old(db: &mut Db, now: Timestamp) -> Result<()> {
    db.send("DELETE FROM events WHERE created_at < $1", params![now - KEPT_FOR]).await
}

/// Passes other processes' events to the listener, for ever.
pub(super) async fn follow(backend: &Backend, listener: &Listener) {
    let has_events = Notify::new();
    let notifications = async {
        if let Some(postgres) = backend.postgres() {
            postgres.notifications.run(listener, &has_events).await;
        }
    };
    let polls = async {
        let (mut seen, mut read_at) = (None, Instant::now());
        loop {
            if read_at.elapsed() > OUT_OF_TOUCH {
                seen = None;
            }
            match poll(backend, listener, seen).await {
                Ok(newest) => (seen, read_at) = (Some(newest), Instant::now()),
                Err(error) => tracing::debug!(%error, "cannot read events"),
            }
            drop(time::timeout(POLL, has_events.notified()).await);
        }
    };
    tokio::join!(notifications, polls);
}

/// Returns the key of the newest event. With no key to start after, it reports that anything may have changed.
async fn poll(backend: &Backend, listener: &Listener, seen: Option<i64>) -> Result<i64> {
    let mut db = backend.reader(ReadClass::Play).await?;
    let Some(mut seen) = seen else {
        let newest = db.one("SELECT COALESCE(MAX(key), 0) AS newest FROM events", params![]).await?.get("newest")?;
        listener(Event::Anything);
        return Ok(newest);
    };
    for row in db.all("SELECT key, kind, subject FROM events WHERE key > $1 ORDER BY key", params![seen]).await? {
        seen = row.get("key")?;
        listener(match &*row.get::<String>("kind")? {
            "player" => Event::Player(row.get("subject")?),
            "game" => Event::Game(row.get("subject")?),
            "ranks" => Event::Ranks,
            _ => Event::Anything,
        });
    }
    Ok(seen)
}
