//! How servers on one PostgreSQL database tell each other of changes at once, with `NOTIFY` and `LISTEN`.
//!
//! A notification only says what to read again, and it can be lost. The `events` table and a sweep make up for that.

use std::{collections::BTreeSet, time::Duration};

use parking_lot::Mutex;
use sqlx::{PgPool, postgres::PgListener};
use tokio::{sync::Notify, time};

use crate::domain::{
    event::{Event, Listener},
    keys::GameKey,
};

const CHANNEL: &str = "twenty48";
/// The least time between two sends. The changes in between are sent together.
const SEND_PAUSE: Duration = Duration::from_millis(20);
/// A payload holds 8,000 bytes, and a key takes at most 20.
const KEYS_PER_PAYLOAD: usize = 350;
/// A server can die between a commit and its notification, so all watched games are read again this often.
const SWEEP: Duration = Duration::from_secs(5);

pub(super) struct Notifications {
    pool: PgPool,
    /// Each payload starts with this random word, so that a server can skip its own.
    origin: String,
    unsent: Mutex<Unsent>,
    has_unsent: Notify,
}

#[derive(Default)]
struct Unsent {
    games: BTreeSet<GameKey>,
    events: bool,
}

impl Notifications {
    pub(super) fn new(pool: PgPool) -> Self {
        let origin = format!("{:x}", rand::random::<u64>());
        Self { pool, origin, unsent: Mutex::default(), has_unsent: Notify::new() }
    }

    /// Queues a notification that these games changed, and of whether the `events` table has new rows.
    pub(super) fn announce(&self, games: impl Iterator<Item = GameKey>, events: bool) {
        let mut unsent = self.unsent.lock();
        unsent.games.extend(games);
        unsent.events |= events;
        self.has_unsent.notify_one();
    }

    /// Sends and receives for ever. It wakes `has_events` when another server has added rows to `events`.
    pub(super) async fn run(&self, listener: &Listener, has_events: &Notify) {
        let receive = async {
            loop {
                if let Err(error) = self.receive_until_lost(listener, has_events).await {
                    tracing::debug!(%error, "cannot listen for notifications");
                }
                time::sleep(Duration::from_millis(200)).await;
            }
        };
        let sweep = async {
            loop {
                time::sleep(SWEEP).await;
                listener(Event::AnyGame);
            }
        };
        tokio::join!(self.send(), receive, sweep);
    }

    /// Notifications go after the commit, because transactions that hold a `NOTIFY` must commit one at a time.
    async fn send(&self) {
        loop {
            self.has_unsent.notified().await;
            let Unsent { games, events } = std::mem::take(&mut *self.unsent.lock());
            let games = games.iter().map(|game| game.0.to_string()).collect::<Vec<_>>();
            let words =
                games.chunks(KEYS_PER_PAYLOAD).map(|keys| keys.join(" ")).chain(events.then(|| "events".into()));
            let payloads = words.map(|words| format!("{} {words}", self.origin)).collect::<Vec<_>>();
            let notify = sqlx::query("SELECT pg_notify($1, payload) FROM unnest($2) AS payload");
            if let Err(error) = notify.bind(CHANNEL).bind(payloads).execute(&self.pool).await {
                tracing::debug!(%error, "a notification was lost");
            }
            time::sleep(SEND_PAUSE).await;
        }
    }

    async fn receive_until_lost(&self, listener: &Listener, has_events: &Notify) -> Result<(), sqlx::Error> {
        let mut notifications = PgListener::connect_with(&self.pool).await?;
        notifications.eager_reconnect(false);
        notifications.listen(CHANNEL).await?;
        listener(Event::AnyGame);
        while let Some(notification) = notifications.try_recv().await? {
            let mut words = notification.payload().split(' ');
            if words.next() == Some(&self.origin) {
                continue;
            }
            for word in words {
                match word.parse() {
                    Ok(key) => listener(Event::Game(GameKey(key))),
                    Err(_) => has_events.notify_one(),
                }
            }
        }
        Ok(())
    }
}
