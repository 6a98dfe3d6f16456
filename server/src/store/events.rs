//! News of changes, within this process and from others.

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;
use tokio::{
    sync::Notify,
    time::{self, Instant},
};

use super::{
    GameKey, PlayerKey, Store,
    database::Backend,
    sql::{Db, params},
};
use crate::error::Result;

/// Often enough that a server obeys an admin command well within a second.
const POLL: Duration = Duration::from_millis(200);
pub(super) const KEPT_FOR: Duration = Duration::from_secs(300);
/// A server that has not read `events` for this long may have missed rows that were since pruned.
const OUT_OF_TOUCH: Duration = Duration::from_secs(60);

/// A reason to look at the database again. It may come twice, and never carries the truth itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Event {
    /// The player was renamed, merged or deleted, or lost a token.
    Player(PlayerKey),
    /// The game was deleted, or another server changed it.
    Game(GameKey),
    /// This server changed the game. Only other servers need telling.
    Saved(GameKey),
    /// A leaderboard changed.
    Ranks,
    /// Another server may have changed any game.
    AnyGame,
    /// Anything may have changed.
    Anything,
}

pub(crate) type Listener = Arc<dyn Fn(Event) + Send + Sync>;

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
    db.insert_rows("INSERT INTO events (kind, subject, created_at)", rows, "").await?;
    Ok(any)
}

impl Store {
    /// Passes other processes' events to the listener, for ever.
    pub(crate) async fn follow(&self) {
        let has_events = Notify::new();
        let nudges = async {
            if let Backend::Postgres(postgres) = &*self.backend {
                tokio::join!(postgres.send_nudges(), postgres.hear_nudges(&self.listener, &has_events));
            }
        };
        let polls = async {
            let (mut seen, mut heard_at) = (None, Instant::now());
            loop {
                if heard_at.elapsed() > OUT_OF_TOUCH {
                    seen = None;
                }
                match self.poll(seen).await {
                    Ok(newest) => (seen, heard_at) = (Some(newest), Instant::now()),
                    Err(error) => tracing::debug!(%error, "cannot read events"),
                }
                drop(time::timeout(POLL, has_events.notified()).await);
            }
        };
        tokio::join!(nudges, polls);
    }

    /// Returns the key of the newest event. With no key to start after, anything may have changed.
    async fn poll(&self, seen: Option<i64>) -> Result<i64> {
        let mut db = self.read().await?;
        let Some(mut seen) = seen else {
            let newest = db.number("SELECT COALESCE(MAX(key), 0) FROM events", params![]).await?;
            (self.listener)(Event::Anything);
            return Ok(newest);
        };
        for mut row in
            db.all("SELECT key, kind, subject FROM events WHERE key > $1 ORDER BY key", params![seen]).await?
        {
            seen = row.int()?;
            (self.listener)(match (&*row.next::<String>()?, row.int()?) {
                ("player", key) => Event::Player(PlayerKey(key)),
                ("game", key) => Event::Game(GameKey(key)),
                ("ranks", _) => Event::Ranks,
                _ => Event::Anything,
            });
        }
        Ok(seen)
    }
}
